// SPDX-License-Identifier: GPL-2.0
/* Each way in which the lab misbehaves is diagnosed, and none yields a wrong number marked ok. */
#include "client/probe_cache.h"
#include "fixture.h"
#include "spin.h"
#include "verdicts.h"

#define LOOP	 10000000
#define FEATURES "pmus.0.features"

/* Intel's FRONTEND is left out, so that Broadwell and Sapphire Rapids read alike. */
#define NO_OFFCORE "OFFCORE_RSP_0=not-exposed OFFCORE_RSP_1=not-exposed "

SESSION_FIXTURE(fault)

static struct output count_loop(const char *events)
{
	struct output out = pmcctl("program -C 0 %s", events);

	if (out.status)
		return out;
	spin_on(0, LOOP);
	out = pmcctl("read");
	pmcctl("release");
	return out;
}

static void expect_refused(struct __test_metadata *_metadata, const char *event)
{
	const struct output out = count_loop(event);

	EXPECT_EQ(1, out.status);
	EXPECT_STREQ("not-exposed", text_at(&out, "reason"));
}

/* Three events would take pmc0 to pmc2, and a zero would show the one on pmc1. */
static void expect_three_good_counts(struct __test_metadata *_metadata, const char *note)
{
	const struct output out = pmcctl("program -C 0 rc0:u rc0:u rc0:u");
	struct output read;
	json_t *count;
	size_t i;

	ASSERT_EQ(0, out.status);
	EXPECT_TRUE(warns(&out, note));
	spin_on(0, LOOP);
	read = pmcctl("read");
	EXPECT_EQ(3, json_array_size(at(&read, "counts")));
	json_array_foreach(at(&read, "counts"), i, count) {
		EXPECT_STREQ("ok", json_string_value(json_object_get(count, "status")));
		EXPECT_GE(json_integer_value(json_object_get(count, "count")), LOOP);
	}
	ASSERT_EQ(0, pmcctl("release").status);
}

static void dead_counter(struct __test_metadata *_metadata)
{
	struct output report;

	expect_three_good_counts(_metadata, "pmc1: either dead");
	report = pmcctl("probe");
	EXPECT_STREQ("pmc1=dead ", losses_in(at(&report, "pmus.0"), "counters"));
	EXPECT_STRNE("", check_text(&report, "pmus.0.counters", "pmc1", "remedy"));
	expect_three_good_counts(_metadata, "pmc1, which failed 'pmcctl probe'");

	/* Broadwell has this event on pmc1 alone. */
	if (model_is("bdx")) {
		EXPECT_HAS(report.out, "\"INST_RETIRED.PREC_DIST\"");
		expect_refused(_metadata, "INST_RETIRED.PREC_DIST");
	}

	/* The module cannot try a counter that takes no instructions; only findings cover it. */
	ASSERT_EQ(
		0,
		run("echo '{\"version\": 1, \"pmus\": [{\"core_id\": 0, \"counters\": %llu, \"levels\": 0, \"bits\": 0, \"codes\": []}]}' >" PROBE_CACHE_PATH,
		    PMC_FIXED(2))
			.status);
	expect_refused(_metadata, "ref-cycles");
	ASSERT_EQ(0, run("sed -i 's/\"version\": 1/\"version\": 2/' " PROBE_CACHE_PATH).status);
	EXPECT_EQ(0, count_loop("ref-cycles").status);
}

static void exhausted(struct __test_metadata *_metadata)
{
	const struct output report = pmcctl("probe");
	const struct output out = count_loop("rc0:u cycles");
	json_t *counter;
	size_t i;

	EXPECT_HAS(check_text(&report, "pmus.0.counters", "pmc0", "cause"), "host");
	EXPECT_GT(int_at(&report, "pmus.0.counters.0.count"), 0);
	json_array_foreach(at(&report, "pmus.0.counters"), i, counter) {
		const json_t *count = json_object_get(counter, "count");

		if (count)
			EXPECT_STREQ(json_integer_value(count) ? "undercounting" : "dead",
				     json_string_value(json_object_get(counter, "status")));
	}
	/* KVM counts the instructions that it emulates, but adds nothing to cycles. */
	EXPECT_STREQ("dead", check_text(&report, "pmus.0.counters", "fixed1", "status"));
	EXPECT_HAS(check_text(&report, "pmus.0.counters", "fixed1", "cause"), "host");
	EXPECT_EQ(0, int_at(&report, "pmus.0.events.usable"));
	EXPECT_STREQ("undercounting", text_at(&out, "counts.0.status"));
	EXPECT_STREQ("undercounting", text_at(&out, "counts.1.status"));
	EXPECT_TRUE(json_is_null(at(&out, "counts.0.count")));
}

static void dropped_writes(struct __test_metadata *_metadata)
{
	const struct output report = pmcctl("probe");
	const struct output out = count_loop("instructions:u");

	EXPECT_HAS(losses_in(at(&report, "pmus.0"), "features"), NO_OFFCORE);
	EXPECT_TRUE(json_is_false(at(&report, "hidden_hypervisor")));
	expect_refused(_metadata, "LLC-load-misses");
	EXPECT_STREQ("ok", text_at(&out, "counts.0.status"));
	EXPECT_GE(int_at(&out, "counts.0.count"), LOOP);
}

static void event_filter(struct __test_metadata *_metadata)
{
	const struct output before = count_loop("branches"), report = pmcctl("probe");
	const struct output after =
		count_loop(is_amd() ? "branches r864 instructions" : "branches r3f24 instructions");

	/* Nothing tells a filtered event from one that did not occur, short of causing it. */
	EXPECT_EQ(0, int_at(&before, "counts.0.count"));
	EXPECT_HAS(before.out, "hypervisor filters it");

	EXPECT_STREQ("ok", check_text(&report, FEATURES, "instructions", "status"));
	EXPECT_STREQ("ineffective", check_text(&report, FEATURES, "branches", "status"));
	EXPECT_STREQ("ineffective", check_text(&report, FEATURES, "branch-misses", "status"));
	EXPECT_HAS(check_text(&report, FEATURES, "branches", "remedy"), "KVM_SET_PMU_EVENT_FILTER");

	EXPECT_STREQ("filtered", text_at(&after, "counts.0.status"));
	EXPECT_TRUE(json_is_null(at(&after, "counts.0.count")));
	EXPECT_EQ(0, int_at(&after, "counts.1.count"));
	EXPECT_HAS(json_dumps(at(&after, "counts.1"), 0), "hypervisor filters it");
	EXPECT_STREQ("ok", text_at(&after, "counts.2.status"));
}

static void hidden_hypervisor(struct __test_metadata *_metadata)
{
	const struct output report = pmcctl("probe -o /tmp/hidden.json");
	const char *losses = losses_in(at(&report, "pmus.0"), "features");

	EXPECT_STREQ("metal", text_at(&report, "env"));
	EXPECT_TRUE(json_is_true(at(&report, "hidden_hypervisor")));
	EXPECT_HAS(run("pmcctl compare /tmp/hidden.json /tmp/hidden.json").out,
		   "a hypervisor probably hides");
	if (is_amd()) {
		EXPECT_STREQ("HostOnly=not-exposed GuestOnly=not-exposed ", losses);
		expect_refused(_metadata, "0x200000000c0");
	} else {
		EXPECT_HAS(losses, NO_OFFCORE);
		expect_refused(_metadata, "LLC-load-misses");
	}
	if (model_is("bdx"))
		EXPECT_HAS(losses, "AnyThread=not-exposed");
}

CASE(fault, is_diagnosed)
{
	if (fault_is("dead-counter"))
		dead_counter(_metadata);
	else if (fault_is("exhausted"))
		exhausted(_metadata);
	else if (fault_is("ignore-msrs"))
		dropped_writes(_metadata);
	else if (fault_is("event-filter"))
		event_filter(_metadata);
	else if (fault_is("hidden-hypervisor"))
		hidden_hypervisor(_metadata);
	else
		SKIP(return, "needs the lab with a FAULT");
}

TEST(no_pmu_is_diagnosed)
{
	struct output report;

	NEEDS(fault_is("no-vpmu"), "the lab with FAULT=no-vpmu");
	report = pmcctl("probe");
	EXPECT_EQ(0, report.status);
	EXPECT_EQ(NULL, strstr(report.out, "\"status\": \"ok\""));
	EXPECT_STREQ("absent", check_text(&report, "pmus.0.counters", "pmc0", "status"));
	EXPECT_STREQ("not-exposed", check_text(&report, FEATURES, "cycles", "status"));
	EXPECT_HAS(check_text(&report, FEATURES, "cycles", "remedy"), "-cpu host");
	EXPECT_EQ(0, int_at(&report, "pmus.0.events.usable"));
}

TEST_HARNESS_MAIN
