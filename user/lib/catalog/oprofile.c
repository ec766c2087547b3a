// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "base/words.h"
#include "oprofile.h"

static const struct oprofile_event architectural[] = {
	{ "CPU_CLK_UNHALTED", 0x3c, "cycles" },
	{ "INST_RETIRED", 0xc0, "instructions" },
	{ "UNHALTED_REFERENCE_CYCLES", 0x13c, NULL },
	{ "LLC_MISSES", 0x412e, NULL },
	{ "LLC_REFS", 0x4f2e, NULL },
	{ "BR_INST_RETIRED", 0xc4, NULL },
	{ "BR_MISS_PRED_RETIRED", 0xc5, NULL },
};

static const struct {
	const char *tables;
	const char *folder;
} folders[] = {
	{ "snb jkt", "i386/sandybridge" },
	{ "ivb ivt", "i386/ivybridge" },
	{ "hsw hsx", "i386/haswell" },
	{ "bdw bdx bdw-de", "i386/broadwell" },
	{ "skl skx clx", "i386/skylake" },
	{ "slm", "i386/silvermont" },
	{ "knl", "i386/knightslanding" },
	{ "glm", "i386/goldmont" },
	{ "glp", "i386/goldmontplus" },
	{ "zen* amd-generic", "x86-64/generic" },
	{ "power8", "ppc64/power8" },
	{ "power9", "ppc64/power9" },
	{ "power10 power-generic", "ppc64/architected_events_v1" },
};

const struct oprofile_event *oprofile_architectural(const struct target_pmu *pmu, const char *name)
{
	for (size_t i = 0; pmu->hw.vendor == PMCMOD_VENDOR_INTEL && i < ARRAY_SIZE(architectural);
	     i++) {
		if (!strcasecmp(name, architectural[i].name))
			return &architectural[i];
	}
	return NULL;
}

const char *oprofile_folder(const struct target_pmu *pmu)
{
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		if (word_in(pmu->table, folders[i].tables))
			return folders[i].folder;
	}
	return NULL;
}
