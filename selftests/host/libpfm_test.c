// SPDX-License-Identifier: GPL-2.0
/* Every x86 name that libpfm4 also has, against its encoding there. */
#include <perfmon/pfmlib.h>

#include "kselftest_harness.h"

#include "base/lines.h"
#include "catalog/catalog.h"
#include "catalog/libpfm.h"
#include "target/fields.h"

#define DIFFERENCES	"data/libpfm_differences.txt"
#define MAX_DIFFERENCES 1024
#define LINE_LEN	256

struct comparison {
	const char *listed[MAX_DIFFERENCES]; /* NULL once it has been met */
	size_t nr_listed;
	size_t nr_compared;
	size_t nr_different;
	size_t nr_tables;
};

/* libpfm4 writes A.B.C as A:B_C. */
static bool libpfm_encode(const char *pmu, const char *name, struct pmc_event *event)
{
	uint64_t codes[4] = {};
	pfm_pmu_encode_arg_t arg = { .codes = codes,
				     .count = ARRAY_SIZE(codes),
				     .size = sizeof(arg) };
	char text[LINE_LEN], separator = ':';

	snprintf(text, sizeof(text), "%s::%s", pmu, name);
	for (char *dot = text; (dot = strchr(dot, '.')); separator = '_')
		*dot = separator;
	if (pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg) != PFM_SUCCESS)
		return false;
	event->code = codes[0] & ~X86_CONTROL;
	event->extra = arg.count > 1 ? codes[1] : 0;
	return true;
}

/* Crosses the difference off the list, where it is followed by the side that we take. */
static bool take_listed(struct comparison *all, const char *difference)
{
	const size_t len = strlen(difference);

	for (size_t i = 0; i < all->nr_listed; i++) {
		if (all->listed[i] && !strncmp(all->listed[i], difference, len) &&
		    !strncmp(all->listed[i] + len, " follow=", 8)) {
			all->listed[i] = NULL;
			return true;
		}
	}
	return false;
}

static void compare_table(struct __test_metadata *_metadata, struct comparison *all,
			  const struct target_pmu *pmu)
{
	const size_t before = all->nr_compared;
	struct pmcctl_error err;
	struct catalog *catalog = catalog_open(pmu, "", &err);
	char difference[LINE_LEN];
	struct pmc_event theirs;

	ASSERT_TRUE(catalog) TH_LOG("%s", err.message);
	for (size_t i = 0; i < catalog->nr_entries; i++) {
		const struct catalog_entry *ours = &catalog->entries[i];

		if (ours->flags & CATALOG_GENERIC ||
		    !libpfm_encode(libpfm_pmu_name(pmu), ours->name, &theirs))
			continue;
		all->nr_compared++;
		if (ours->code == theirs.code && ours->extra == theirs.extra)
			continue;
		all->nr_different++;
		snprintf(difference, sizeof(difference),
			 "%s %s vendor=0x%llx/0x%llx libpfm4=0x%llx/0x%llx", pmu->table, ours->name,
			 ours->code, ours->extra, theirs.code, theirs.extra);
		EXPECT_TRUE(take_listed(all, difference)) TH_LOG("not listed: %s", difference);
	}
	all->nr_tables += all->nr_compared > before;
	catalog_close(catalog);
}

TEST(each_difference_is_listed)
{
	static struct comparison all;
	struct pmcctl_error err;
	struct target target;
	struct lines lines;
	const char *line;

	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	ASSERT_EQ(PFM_SUCCESS, pfm_initialize());
	ASSERT_EQ(0, lines_open(&lines, DIFFERENCES, &err)) TH_LOG("%s", err.message);
	while ((line = lines_next(&lines)) && all.nr_listed < MAX_DIFFERENCES) {
		if (*line != '#')
			all.listed[all.nr_listed++] = line;
	}
	for (size_t i = 0; target_model_at(i); i++) {
		ASSERT_EQ(0, target_from_model(&target, target_model_at(i), PMCMOD_ENV_METAL, true,
					       &err));
		for (unsigned int core = 0; core < target.nr_pmus; core++) {
			const struct target_pmu *pmu = &target.pmus[core];

			/* Skip models that borrow another's table. */
			if (!strncmp(pmu->table, pmu->model, strlen(pmu->model)) &&
			    libpfm_pmu_name(pmu))
				compare_table(_metadata, &all, pmu);
		}
	}
	for (size_t i = 0; i < all.nr_listed; i++) {
		EXPECT_TRUE(!all.listed[i] || strstr(all.listed[i], " only="))
		TH_LOG("no longer differs: %s", all.listed[i]);
	}
	TH_LOG("%zu names of %zu tables compared, %zu differ", all.nr_compared, all.nr_tables,
	       all.nr_different);
	EXPECT_GE(all.nr_tables, 20);
	EXPECT_GE(all.nr_compared, 4000);
	lines_close(&lines);
}

TEST_HARNESS_MAIN
