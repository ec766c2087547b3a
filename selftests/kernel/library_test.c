// SPDX-License-Identifier: GPL-2.0
/* Sessions, through the public library. */
#include <pthread.h>

#include "fixture.h"
#include "region.h"
#include "spin.h"

#define LENGTH (SPIN_LONG / 10)

SESSION_FIXTURE(library)

static struct pmcctl_options options_with(u64 flags)
{
	struct pmcctl_options options = PMCCTL_OPTIONS_INIT;

	options.flags = flags | PMCCTL_PAUSE_WATCHDOG;
	return options;
}

static const struct pmcctl_count *first_count(struct pmcctl_session *session)
{
	return pmcctl_reading_at(pmcctl_session_read(session, 0, NULL), 0);
}

CASE(library, counts_a_task_between_start_and_stop)
{
	struct pmcctl_options options = options_with(PMCCTL_STOPPED | PMCCTL_THREADS);
	struct pmcctl_report *report = pmcctl_report_new();
	const bool watchdog = watchdog_is_on();
	struct pmcctl_session *session;
	const pid_t pid = getpid();

	options.pids = &pid;
	options.nr_pids = 1;
	session = pmcctl_session_open("instructions:u", &options, report);
	ASSERT_NE(NULL, session) TH_LOG("%s", pmcctl_report_message(report));
	EXPECT_STREQ("not-counted", pmcctl_status_name(first_count(session)->status));
	EXPECT_HAS(first_count(session)->note, "nothing in its scope ran");

	EXPECT_EQ(0, pmcctl_session_start(session, report));
	spin(LENGTH);
	EXPECT_EQ(0, pmcctl_session_stop(session, report));
	spin(LENGTH);
	EXPECT_STREQ("instructions:u", first_count(session)->label);
	EXPECT_EQ(0, but_stalls(first_count(session)->status));
	/* Emulated POWER also counts the kernel, as it waits for the other CPUs. */
	EXPECT_NEAR(LENGTH, first_count(session)->value, ON_POWER ? 0.2 : 0.001);
	EXPECT_EQ(0, pmcctl_session_reset(session, report));
	EXPECT_EQ(0, first_count(session)->value);

	pmcctl_session_close(session);
	EXPECT_EQ(watchdog, watchdog_is_on());
	EXPECT_EQ(0, first_session());
}

CASE(library, a_detached_session_reads_as_the_tool_reads_it)
{
	const struct pmcctl_options options = options_with(PMCCTL_DETACHED);
	struct pmcctl_session *session = pmcctl_session_open(REGION_EVENTS, &options, NULL);
	struct pmcctl_report *report = pmcctl_report_new();
	const struct pmcctl_count *count;
	struct pmcctl_reading *reading;
	struct output tool;
	char path[32];
	size_t i;

	ASSERT_NE(NULL, session);
	pmcctl_session_close(session);
	pmcctl("stop");
	tool = pmcctl("read");

	session = session_attach_only();
	reading = pmcctl_session_read(session, PMCCTL_PER_CPU, NULL);
	EXPECT_EQ(int_at(&tool, "counts.0.count"), first_count(session)->value);
	EXPECT_EQ(-1, first_count(session)->cpu);
	for (i = 0; i < 2; i++) {
		u64 sum = 0;

		for (int cpu = 0; cpu < nr_cpus(); cpu++) {
			count = pmcctl_reading_at(reading, i * nr_cpus() + cpu);
			ASSERT_NE(NULL, count);
			EXPECT_EQ(cpu, count->cpu);
			sum += count->value;
		}
		snprintf(path, sizeof(path), "counts.%zu.count", i);
		EXPECT_EQ(int_at(&tool, path), sum);
	}
	EXPECT_EQ(NULL, pmcctl_reading_at(reading, 2 * nr_cpus()));

	tool = pmcctl("program no_such_event");
	EXPECT_EQ(NULL, pmcctl_session_open("no_such_event", &options, report));
	EXPECT_STREQ(text_at(&tool, "reason"), pmcctl_report_reason(report));
	EXPECT_STREQ(text_at(&tool, "message"), pmcctl_report_message(report));

	EXPECT_EQ(0, pmcctl_session_release(session, report));
	EXPECT_EQ(NULL, pmcctl_session_read(session, 0, report));
	EXPECT_STREQ("not-found", pmcctl_report_reason(report));
}

CASE(library, a_child_cannot_disturb_a_handle)
{
	struct pmcctl_options options = options_with(0);
	struct pmcctl_session *session;
	int status;

	options.cpus = "0";
	session = pmcctl_session_open("cycles", &options, NULL);
	ASSERT_NE(NULL, session);
	if (!fork()) {
		status = pmcctl_session_stop(session, NULL);
		pmcctl_session_close(session);
		_exit(status != -1);
	}
	wait(&status);
	EXPECT_EQ(0, status);
	EXPECT_GT(first_count(session)->value, 0);
	EXPECT_EQ(NULL, pmcctl_reading_at(pmcctl_session_read(session, PMCCTL_PER_CPU, NULL), 1));
}

static void *read_for_ever(void *session)
{
	for (;;)
		pmcctl_reading_free(pmcctl_session_read(session, 0, NULL));
	return NULL;
}

static void *open_for_ever(void *unused)
{
	for (;;)
		pmcctl_region_close(region_open(REGION_EVENTS, PMCCTL_NO_DIRECT));
	return NULL;
}

static void *close_when_cancelled(void *session)
{
	pthread_cancel(pthread_self());
	pmcctl_session_close(session);
	return NULL;
}

/* The delay only varies where the cancellation finds the thread. */
static bool ends_by_cancellation(void *(*fn)(void *), void *arg, unsigned int delay_us)
{
	pthread_t thread;
	void *result;

	pthread_create(&thread, NULL, fn, arg);
	usleep(delay_us);
	pthread_cancel(thread);
	return !pthread_join(thread, &result) && result == PTHREAD_CANCELED;
}

CASE(library, a_cancelled_thread_leaves_no_lock_and_no_session)
{
	const struct pmcctl_options options = options_with(0);
	const bool watchdog = watchdog_is_on();
	struct pmcctl_session *session;
	pthread_t thread;

	for (unsigned int i = 0; i < 5; i++) {
		EXPECT_TRUE(ends_by_cancellation(open_for_ever, NULL, 7000 * i));
		EXPECT_EQ(0, first_session());
	}
	EXPECT_EQ(0, run("true").status);

	session = pmcctl_session_open("cycles", &options, NULL);
	ASSERT_NE(NULL, session);
	for (unsigned int i = 0; i < 5; i++) {
		EXPECT_TRUE(ends_by_cancellation(read_for_ever, session, 7000 * i));
		EXPECT_GT(first_count(session)->value, 0);
	}
	pthread_create(&thread, NULL, close_when_cancelled, session);
	pthread_join(thread, NULL);
	EXPECT_EQ(0, first_session());
	EXPECT_EQ(watchdog, watchdog_is_on());
}

/* Whether a child could open a region, or a session with @flags, and then exit. */
static bool exits_with_open(bool region, u64 flags)
{
	const struct pmcctl_options options = options_with(flags);
	int status;

	if (fork())
		return wait(&status) > 0 && !status;
	if (region)
		exit(!pmcctl_region_open(REGION_EVENTS, &options, NULL));
	exit(!pmcctl_session_open(REGION_EVENTS, &options, NULL));
}

CASE(library, an_exit_restores_the_watchdog_unless_a_session_stays)
{
	const bool watchdog = watchdog_is_on();
	struct pmcctl_region *region;
	uint64_t totals[2];

	EXPECT_TRUE(exits_with_open(true, 0));
	EXPECT_EQ(watchdog, watchdog_is_on());
	EXPECT_TRUE(exits_with_open(false, 0));
	EXPECT_EQ(watchdog, watchdog_is_on());

	/* The child's exit leaves the parent's session alone. */
	region = region_open(REGION_EVENTS, 0);
	EXPECT_TRUE(exits_with_open(false, 0));
	EXPECT_EQ(0, but_stalls(pmcctl_region_read(region, totals)));
	pmcctl_region_close(region);

	EXPECT_TRUE(exits_with_open(false, PMCCTL_DETACHED));
	EXPECT_NE(0, first_session());
}

TEST_HARNESS_MAIN
