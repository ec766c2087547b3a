// SPDX-License-Identifier: GPL-2.0
#include <pmcmod/codes.h>

#include "libpfm.h"
#include "base/words.h"
#include "table.h"

static const struct {
	const char *name;
	const char *tables;
} pmus[] = {
	{ "snb", "snb" },
	{ "snb_ep", "jkt" },
	{ "ivb", "ivb" },
	{ "ivb_ep", "ivt" },
	{ "hsw", "hsw" },
	{ "hsw_ep", "hsx" },
	{ "bdw", "bdw" },
	{ "bdw_ep", "bdx bdw-de" },
	{ "skl", "skl" },
	{ "skx", "skx" },
	{ "clx", "clx" },
	{ "icl", "icl tgl rkl" },
	{ "icx", "icx" },
	{ "spr", "spr emr" },
	{ "gnr", "gnr" },
	{ "adl_glc", "adl-core" },
	{ "adl_grt", "adl-atom adln" },
	{ "slm", "slm" },
	{ "glm", "glm" },
	{ "tmt", "snr" },
	{ "knl", "knl" },
	{ "amd64_fam17h_zen1", "zen1" },
	{ "amd64_fam17h_zen2", "zen2" },
	{ "amd64_fam19h_zen3", "zen3" },
	{ "amd64_fam19h_zen4", "zen4" },
	{ "amd64_fam1ah_zen5", "zen5" },
	{ "amd64_fam1ah_zen6", "zen6" },
	{ "power8", "power8" },
	{ "power9", "power9" },
	{ "power10", "power10" },
};

const char *libpfm_pmu_name(const struct target_pmu *pmu)
{
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++) {
		if (word_in(pmu->table, pmus[i].tables))
			return pmus[i].name;
	}
	return NULL;
}

bool libpfm_is_pmu(const struct target_pmu *pmu, const char *name)
{
	/* libpfm4 has two more PMUs, each with the same events as one in the table above. */
	if (!strcmp(name, "knm"))
		name = "knl";
	else if (!strcmp(name, "amd64_fam17h"))
		name = "amd64_fam17h_zen1";
	return !strcmp(name, libpfm_pmu_name(pmu) ?: pmu->table) || !strcmp(name, pmu->table);
}

static const char *names_file(const struct target_pmu *pmu, char file[TABLE_KEY_LEN])
{
	snprintf(file, TABLE_KEY_LEN, "libpfm4/%s", libpfm_pmu_name(pmu) ?: "");
	return file;
}

bool libpfm_find_old_name(const struct target_pmu *pmu, const char *name, struct listed_name *found)
{
	char file[TABLE_KEY_LEN];

	return names_find(names_file(pmu, file), pmu->table, name, found);
}

bool libpfm_find_name(const struct target_pmu *pmu, const char *name, struct listed_name *found)
{
	return names_find("libpfm4/newer", pmu->table, name, found) ||
	       libpfm_find_old_name(pmu, name, found);
}

bool libpfm_find_code(const struct target_pmu *pmu, u64 code, u64 extra, const char *preferred,
		      char name[LIBPFM_NAME_LEN])
{
	char file[TABLE_KEY_LEN], values[48];
	const char *text = catalog_builtin(names_file(pmu, file)) ?: "";

	snprintf(values, sizeof(values), extra ? " 0x%llx 0x%llx\n" : " 0x%llx\n", code, extra);
	name[0] = '\0';
	/*
	 * Where libpfm4 has no event select, it often means something else than the fixed
	 * counter.
	 */
	if (!(code & X86_EVENT) && pmu->hw.vendor == PMCMOD_VENDOR_INTEL)
		return false;
	for (const char *end = strstr(text, values); end; end = strstr(end + 1, values)) {
		const char *line = (const char *)memrchr(text, '\n', end - text) + 1;

		/* What looks like the code may be another event's extra. */
		if (strchr(line, ' ') != end)
			continue;
		if (!name[0] || (preferred && name_skip(line, preferred) == end))
			snprintf(name, LIBPFM_NAME_LEN, "%.*s", (int)(end - line), line);
	}
	return name[0];
}
