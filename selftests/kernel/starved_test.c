// SPDX-License-Identifier: GPL-2.0
/*
 * A guest sees all of its host's counters, but the host uses some itself. Those of the guest that
 * find no room stop without a word, and none of them may give a wrong count marked ok.
 */
#include "x86_lab.h"

#define LOOP	      10000000
#define LOOP_BRANCHES (LOOP / SPIN_BLOCK)
#define RAW_BRANCHES  (is_amd() ? "rc2:u" : "rc4:u")
#define FLOPS	      "fp_ret_sse_avx_ops.all:u"

X86_LAB_FIXTURE(starved)

/* As the host's watchdog holds a fixed counter on Intel, the general ones come after it there. */
static void host_leaves(int general)
{
	trick_everywhere(LAB_HOST_HOLDS, general_counters() - general + is_intel());
}

static void stock_host(void)
{
	trick_everywhere(LAB_HOST_HOLDS, 1);
}

static bool is_ok(const struct output *out, int row)
{
	return !strcmp(count_text(out, row, "status"), "ok");
}

/* Each row of @out that is ok has the count that its event has alone. Returns how many are ok. */
static size_t expect_ok_rows_right(struct __test_metadata *_metadata, const struct output *out)
{
	size_t nr_ok = 0;

	for (size_t row = 0; row < json_array_size(at(out, "counts")); row++) {
		const char *event = count_text(out, row, "event");
		struct output alone;

		if (!is_ok(out, row))
			continue;
		alone = measure("--all-user -e %s ./exact", event);
		EXPECT_GT(count_int(&alone, 0, "count"), 0) TH_LOG("%s", event);
		/* The lab rounds a made-up count at each context switch. */
		EXPECT_NEAR(count_int(&alone, 0, "count"), count_int(out, row, "count"), 0.002);
		nr_ok++;
	}
	return nr_ok;
}

/* In passes, each of @events must be exact. In one run it may be flagged instead. */
static void expect_right(struct __test_metadata *_metadata, const char *events)
{
	const struct output once = measure("--all-user -e %s ./exact", events);
	const struct output passes = measure("--passes --all-user -e %s ./exact", events);

	EXPECT_EQ(0, once.status);
	expect_ok_rows_right(_metadata, &once);
	ASSERT_EQ(0, passes.status);
	EXPECT_EQ(json_array_size(at(&passes, "counts")), expect_ok_rows_right(_metadata, &passes));
}

CASE(starved, plain_stat_on_a_stock_host)
{
	struct output out;

	stock_host();
	out = measure("--all-user ./exact");
	ASSERT_EQ(0, out.status);
	/* The default events need no turns, so those that are shown are all exact. */
	EXPECT_GE(json_array_size(at(&out, "counts")), 4U);
	EXPECT_EQ(json_array_size(at(&out, "counts")), expect_ok_rows_right(_metadata, &out));
}

CASE(starved, six_named_events_on_a_stock_host)
{
	stock_host();
	expect_right(_metadata,
		     "cycles,instructions,branches,branch-misses,cache-references,cache-misses");
}

CASE(starved, a_group_gets_what_is_left_and_no_more)
{
	const int left = general_counters() - 2;
	struct output out;

	host_leaves(left);
	out = measure("-e '{%s}' ./exact", repeated(RAW_BRANCHES, left));
	EXPECT_ALL_EXACT(&out, left, ALONE_BRANCHES);
	out = measure("-e '{%s}' ./exact", repeated(RAW_BRANCHES, left + 1));
	EXPECT_STREQ("not-exposed", text_at(&out, "reason"));
}

CASE(starved, every_rotating_event_counts)
{
	const int nr = 2 * general_counters();
	struct output read;
	int waiting = nr;

	host_leaves(general_counters() - 1);
	ASSERT_EQ(0, pmcctl("program -C 0 %s", repeated(is_amd() ? "rc2" : "rc4", nr)).status);
	for (int round = 0; waiting && round < 100; round++) {
		spin(SPIN_LONG);
		read = pmcctl("read");
		waiting = 0;
		for (int row = 0; row < nr; row++)
			waiting += count_int(&read, row, "running_ns") <= 0;
	}
	for (int row = 0; row < nr; row++) {
		EXPECT_STREQ("estimated", count_text(&read, row, "status"));
		EXPECT_GT(count_int(&read, row, "count"), 0);
	}
}

/* The host pairs the event by itself, and takes the guest's Merge for one more event. */
CASE(starved, a_merge_pair_costs_three)
{
	struct output out;

	NEEDS(is_amd(), "AMD");
	stock_host();
	out = measure("-e '{" FLOPS ",cycles:u,branches:u}' ./exact");
	EXPECT_EQ(3U, expect_ok_rows_right(_metadata, &out));

	/* Five counters of the guest's would hold these, but the host needs six. */
	out = measure("--all-user -e " FLOPS ",cycles,instructions,branches ./exact");
	EXPECT_EQ(0, out.status);
	EXPECT_LT(expect_ok_rows_right(_metadata, &out), 4U);
}

/* The rows that are ok have at least @least. The host has stopped one, so they cannot all be. */
static void expect_one_flagged(struct __test_metadata *_metadata, s64 least)
{
	const struct output read = pmcctl("read");
	int flagged = 0;

	ASSERT_EQ(general_counters(), (int)json_array_size(at(&read, "counts")));
	for (int row = 0; row < general_counters(); row++) {
		if (is_ok(&read, row))
			EXPECT_GE(count_int(&read, row, "count"), least);
		flagged += !strcmp(count_text(&read, row, "status"), "undercounting");
	}
	EXPECT_GE(flagged, 1);
}

/* Fills the general counters with @event, and lets them count for a while. */
static void start_full(struct __test_metadata *_metadata, const char *event)
{
	host_leaves(general_counters());
	ASSERT_EQ(0, pmcctl("program -C 0 %s", repeated(event, general_counters())).status);
	spin(LOOP);
}

CASE(starved, an_evicted_counter_is_flagged)
{
	start_full(_metadata, RAW_BRANCHES);
	host_leaves(general_counters() - 1);
	/* From here to the next reading, the counter gains nothing at all. */
	pmcctl("read");
	spin(SPIN_LONG);
	expect_one_flagged(_metadata, SPIN_LONG / SPIN_BLOCK);
}

/*
 * The counter has gained something since the last check, and the host has room for it again.
 * Only an event that the module itself can cause shows that it is still stopped.
 */
CASE(starved, an_eviction_outlasts_its_cause)
{
	start_full(_metadata, raw_cycles());
	host_leaves(general_counters() - 1);
	host_leaves(general_counters());
	spin(SPIN_LONG);
	expect_one_flagged(_metadata, SPIN_LONG);
}

/* KVM adds the instructions that it emulates, so the count never quite stands still. */
CASE(starved, evicted_instructions_are_flagged)
{
	start_full(_metadata, "rc0");
	/* On Intel, one of them has the host's fixed counter. */
	host_leaves(general_counters() - 1 - is_intel());
	pmcctl("read");
	spin(SPIN_LONG);
	expect_one_flagged(_metadata, SPIN_LONG);
}

CASE(starved, an_eviction_during_a_command_is_flagged)
{
	const int nr = general_counters();
	struct output out;

	host_leaves(nr);
	out = measure("-e %s ./evict %d", repeated(RAW_BRANCHES, nr), 1 + is_intel());
	ASSERT_EQ(nr, (int)json_array_size(at(&out, "counts")));
	for (int row = 0; row < nr; row++) {
		if (is_ok(&out, row))
			EXPECT_GE(count_int(&out, row, "count"), SPIN_LONG / SPIN_BLOCK);
	}
	EXPECT_HAS(out.out, "\"undercounting\"");
}

/* A count that stands still because nothing happens is no eviction. */
CASE(starved, an_idle_count_stays_ok)
{
	struct output read;

	stock_host();
	ASSERT_EQ(0, pmcctl("program -C 1 %s,instructions:u", RAW_BRANCHES).status);
	for (int i = 0; i < 3; i++) {
		read = pmcctl("read");
		EXPECT_STREQ("ok", count_text(&read, 0, "status"));
		EXPECT_STREQ("ok", count_text(&read, 1, "status"));
	}
	spin_on(1, LOOP);
	read = pmcctl("read");
	EXPECT_STREQ("ok", count_text(&read, 0, "status"));
	EXPECT_NEAR(LOOP_BRANCHES, count_int(&read, 0, "count"), 0.2);
}

TEST_HARNESS_MAIN
