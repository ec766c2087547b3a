// SPDX-License-Identifier: GPL-2.0
/* Each allocation fails in turn while the library or the tool counts. */
#include "failing_malloc.h"
#include "fixture.h"
#include "region.h"
#include "stress.h"

#define MARK "/tmp/session_memory_test.failed"

SESSION_FIXTURE(memory)

/* Opens and closes something, with allocation @number failing. Returns whether that worked. */
typedef bool attempt_fn(unsigned long number, struct pmcctl_report *report);

static struct pmcctl_options options = PMCCTL_OPTIONS_INIT;
static bool reached;

static void stop_failing(void)
{
	reached = !allocations_to_failure;
	allocations_to_failure = 0;
}

static bool try_region(unsigned long number, struct pmcctl_report *report)
{
	struct pmcctl_region *region;

	options.flags = PMCCTL_NO_DIRECT;
	allocations_to_failure = number;
	region = pmcctl_region_open(REGION_EVENTS, &options, report);
	stop_failing();
	pmcctl_region_close(region);
	return region;
}

static bool try_detached(unsigned long number, struct pmcctl_report *report)
{
	struct pmcctl_session *session;

	options.flags = PMCCTL_DETACHED;
	allocations_to_failure = number;
	session = pmcctl_session_open(REGION_EVENTS, &options, report);
	stop_failing();
	if (session)
		pmcctl_session_release(session, NULL);
	pmcctl_session_close(session);
	return session;
}

static bool blames_memory(const char *reason, const char *message)
{
	return !strcmp(reason, "system") && strstr(message, "memory");
}

static void sweep(struct __test_metadata *_metadata, attempt_fn *attempt)
{
	struct pmcctl_report *report = pmcctl_report_new();
	unsigned long number = 0;

	watchdog_turn_off();
	do {
		const bool worked = attempt(++number, report);
		const char *message = pmcctl_report_message(report);

		EXPECT_TRUE(worked ||
			    (reached && blames_memory(pmcctl_report_reason(report), message)))
		TH_LOG("allocation %lu: %s", number, message);
		ASSERT_EQ(0, first_session()) TH_LOG("allocation %lu left a session", number);
	} while (reached);
	EXPECT_GT(number, 20);
}

CASE(memory, a_region_opens_or_says_why_not)
{
	sweep(_metadata, try_region);
}

CASE(memory, a_detached_session_opens_or_is_not_made)
{
	sweep(_metadata, try_detached);
}

CASE(memory, a_handle_reads_on_after_a_failed_reading)
{
	struct pmcctl_report *report = pmcctl_report_new();
	struct pmcctl_session *session;
	unsigned long number = 0;

	watchdog_turn_off();
	session = pmcctl_session_open(REGION_EVENTS, NULL, NULL);
	ASSERT_NE(NULL, session);
	do {
		struct pmcctl_reading *reading;

		allocations_to_failure = ++number;
		reading = pmcctl_session_read(session, PMCCTL_PER_CPU, report);
		stop_failing();
		if (!reading) {
			EXPECT_HAS(pmcctl_report_message(report), "memory");
			reading = pmcctl_session_read(session, PMCCTL_PER_CPU, report);
		}
		ASSERT_NE(NULL, reading) TH_LOG("%s", pmcctl_report_message(report));
		EXPECT_NE(NULL, pmcctl_reading_at(reading, 2 * nr_cpus() - 1));
		EXPECT_EQ(NULL, pmcctl_reading_at(reading, 2 * nr_cpus()));
		/* What a failure left unread must not pass for the answer to the next request. */
		EXPECT_EQ(0, pmcctl_session_stop(session, NULL));
		EXPECT_EQ(0, pmcctl_session_start(session, NULL));
	} while (reached);
	EXPECT_GT(number, 3);
}

/* A run takes a tenth of a second in the lab, so ALLOCATION_STEP can thin the sweep out. */
CASE(memory, stat_gives_all_its_rows_or_none)
{
	const bool watchdog = watchdog_is_on();
	unsigned long number = 1;

	do {
		const struct output stat =
			run("FAIL_ALLOCATION=%lu FAIL_MARK=" MARK " LD_PRELOAD=./failing_malloc.so "
			    "exec pmcctl stat --json -e cycles,instructions true 2>&1",
			    number);

		if (stat.status) {
			EXPECT_HAS(stat.out, "memory");
		} else {
			EXPECT_GT(int_at(&stat, "counts.1.count"), 0) TH_LOG("%s", stat.out);
			EXPECT_STREQ("ipc", text_at(&stat, "metrics.0.metric"));
		}
		EXPECT_LE(stat.status, 125) TH_LOG("allocation %lu", number);
		EXPECT_EQ(watchdog, watchdog_is_on()) TH_LOG("allocation %lu", number);
		number += setting("ALLOCATION_STEP", 11);
	} while (!unlink(MARK));
	EXPECT_GT(number, 100);
}

TEST_HARNESS_MAIN
