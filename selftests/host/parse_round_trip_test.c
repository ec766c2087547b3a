// SPDX-License-Identifier: GPL-2.0
/* What we write for perf reads back, and libpfm4 agrees with what we write and read. */
#include <perfmon/pfmlib.h>

#include "catalog/libpfm.h"
#include "event/spelling.h"
#include "kselftest_harness.h"
#include "parse/parse.h"
#include "parse_check.h"

#define CONTROL_BITS 0x530000ULL

/* perf has no code for the first two fixed counters, but has one for their events. */
static u64 general_code(const struct target_pmu *pmu, u64 code)
{
	if (pmu->hw.vendor != PMCMOD_VENDOR_INTEL || code & 0xff)
		return code;
	return (code & 0xff00) == 0x100	  ? code ^ 0x1c0
	       : (code & 0xff00) == 0x200 ? code ^ 0x23c
					  : code;
}

static const struct event *parse_for(struct parsed *p, unsigned int pmu, const char *text)
{
	const size_t first = p->list.nr;

	if (event_list_parse(&p->list, text, NULL, &p->err))
		return NULL;
	for (size_t i = first; i < p->list.nr; i++) {
		if (p->list.events[i].pmu == pmu)
			return &p->list.events[i];
	}
	return NULL;
}

static void expect_parsed(struct __test_metadata *_metadata, struct parsed *p, unsigned int pmu,
			  const char *text, const struct pmc_event *hw)
{
	const struct event *event = parse_for(p, pmu, text);

	EXPECT_TRUE(event && event->hw.code == hw->code && event->hw.extra == hw->extra &&
		    event->hw.flags == hw->flags)
	TH_LOG("%s on %s, for 0x%llx/0x%llx: 0x%llx/0x%llx %s", text, p->target.pmus[pmu].table,
	       hw->code, hw->extra, event ? event->hw.code : 0, event ? event->hw.extra : 0,
	       event ? "" : p->err.message);
}

typedef void entry_check(struct __test_metadata *_metadata, struct parsed *p, unsigned int pmu,
			 const struct catalog_entry *entry, struct pmc_event hw);

static void check_all_entries(struct __test_metadata *_metadata, entry_check *check)
{
	const char *model;
	size_t nr = 0;

	for (size_t m = 0; (model = target_model_at(m)); m++) {
		struct parsed p;

		parsed_init(&p, model, EVENT_LIST_EXPLAIN);
		for (unsigned int pmu = 0; pmu < p.target.nr_pmus; pmu++) {
			const struct catalog *catalog = event_list_catalog(&p.list, pmu, &p.err);

			ASSERT_NE(NULL, catalog);
			for (size_t i = 0; i < catalog->nr_entries; i++, nr++) {
				const struct catalog_entry *entry = &catalog->entries[i];

				check(_metadata, &p, pmu, entry,
				      (struct pmc_event){ entry->code, entry->extra, 0, i % 3 });
			}
		}
		parsed_free(&p);
	}
	EXPECT_GT(nr, 20000);
}

static void check_perf(struct __test_metadata *_metadata, struct parsed *p, unsigned int pmu,
		       const struct catalog_entry *entry, struct pmc_event hw)
{
	char text[EVENT_SPELLING_LEN];

	expect_parsed(_metadata, p, pmu, entry->name,
		      &(struct pmc_event){ hw.code, hw.extra, 0, 0 });
	event_perf_spelling(&p->target.pmus[pmu], &hw, text);
	hw.code = general_code(&p->target.pmus[pmu], hw.code);
	expect_parsed(_metadata, p, pmu, text, &hw);
}

TEST(names_and_perf_spellings_read_back)
{
	check_all_entries(_metadata, check_perf);
}

static bool libpfm_encode(const char *text, struct pmc_event *hw)
{
	uint64_t codes[2] = {};
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = 2, .size = sizeof(arg) };

	if (pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg))
		return false;
	*hw = (struct pmc_event){ codes[0] & ~CONTROL_BITS, codes[1], 0, ~codes[0] >> 16 & 3 };
	return true;
}

static unsigned int nr_compared;

static void check_libpfm(struct __test_metadata *_metadata, struct parsed *p, unsigned int pmu,
			 const struct catalog_entry *entry, struct pmc_event hw)
{
	char text[EVENT_SPELLING_LEN];
	struct pmc_event theirs = {};

	event_libpfm_spelling(&p->target.pmus[pmu], &hw, entry->name, text);
	hw.code = general_code(&p->target.pmus[pmu], hw.code);
	if (text[0] == 'r')
		expect_parsed(_metadata, p, pmu, text, &hw);
	if (!strstr(text, "::"))
		return;
	nr_compared++;
	EXPECT_TRUE(libpfm_encode(text, &theirs) && theirs.code == hw.code &&
		    theirs.extra == hw.extra && theirs.flags == hw.flags)
	TH_LOG("%s is 0x%llx/0x%llx, not 0x%llx/0x%llx", text, theirs.code, theirs.extra, hw.code,
	       hw.extra);
}

static void start_libpfm(struct __test_metadata *_metadata)
{
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	ASSERT_EQ(PFM_SUCCESS, pfm_initialize());
}

TEST(libpfm4_agrees_with_our_spellings)
{
	start_libpfm(_metadata);
	check_all_entries(_metadata, check_libpfm);
	EXPECT_GT(nr_compared, 5000);
}

TEST(offcore_parts_are_as_in_libpfm4)
{
	static const char *const models[] = { "snb", "jkt", "ivb", "ivt", "hsw", "hsx",
					      "bdw", "bdx", "skl", "skx", "clx" };
	unsigned int compared = 0;

	start_libpfm(_metadata);
	for (size_t m = 0; m < ARRAY_SIZE(models); m++) {
		pfm_event_info_t info = { .size = sizeof(info) };
		char event[64], text[EVENT_SPELLING_LEN];
		struct parsed p;

		parsed_init(&p, models[m], EVENT_LIST_EXPLAIN);
		snprintf(event, sizeof(event), "%s::OFFCORE_RESPONSE_%zu",
			 libpfm_pmu_name(&p.target.pmus[0]), m % 2);
		ASSERT_EQ(0, pfm_get_event_info(pfm_find_event(event), PFM_OS_NONE, &info));
		for (int i = 0; i < 2 * info.nattrs; i++) {
			pfm_event_attr_info_t attr = { .size = sizeof(attr) };
			struct pmc_event theirs;

			pfm_get_event_attr_info(info.idx, i / 2, PFM_OS_NONE, &attr);
			snprintf(text, sizeof(text), "%s:%s%s", event, attr.name,
				 i % 2 ? ":DMND_RFO" : "");
			/* A part that we do not know is refused; none may mean something else. */
			if (attr.type != PFM_ATTR_UMASK || !libpfm_encode(text, &theirs) ||
			    !parse_for(&p, 0, text))
				continue;
			expect_parsed(_metadata, &p, 0, text, &theirs);
			compared++;
		}
		parsed_free(&p);
	}
	EXPECT_GT(compared, 500);
}

TEST_HARNESS_MAIN
