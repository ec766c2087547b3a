// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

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
	{ "spr", "spr" },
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

/* Lines of "NAME CODE [EXTRA]" after a comment. They are searched in place, which is quickest. */
static const char *names_of(const struct target_pmu *pmu)
{
	char file[TABLE_KEY_LEN];

	snprintf(file, sizeof(file), "libpfm4/%s", libpfm_pmu_name(pmu) ?: "");
	return catalog_builtin(file) ?: "";
}

bool libpfm_find_name(const struct target_pmu *pmu, const char *name, struct pmc_event *hw)
{
	for (const char *line = names_of(pmu); *line; line = strchr(line, '\n') + 1) {
		const char *rest = name_skip(line, name);
		char *end;

		if (*line == '#' || !rest || *rest != ' ' || strpbrk(name, BLANKS))
			continue;
		hw->code = strtoull(rest, &end, 16);
		hw->extra = *end == ' ' ? strtoull(end, NULL, 16) : 0;
		return true;
	}
	return false;
}

bool libpfm_find_code(const struct target_pmu *pmu, u64 code, u64 extra, const char *preferred,
		      char name[LIBPFM_NAME_LEN])
{
	const char *text = names_of(pmu);
	char values[48];

	snprintf(values, sizeof(values), extra ? " 0x%llx 0x%llx\n" : " 0x%llx\n", code, extra);
	name[0] = '\0';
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
