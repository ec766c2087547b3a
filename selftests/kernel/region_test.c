// SPDX-License-Identifier: GPL-2.0
/* Threads that measure themselves, through the public library. */
#include <dirent.h>
#include <glob.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "cgroups.h"
#include "client/client.h"
#include "client/probe_cache.h"
#include "fixture.h"
#include "region.h"
#include "spin.h"

/* On emulated POWER the loop must outweigh work that the kernel has put off, such as an exit's. */
#define LENGTH	   (SPIN_LONG / (ON_POWER ? 4 : 20))
#define NR_THREADS 12

/* Beside the loop, x86 counts a few instructions, and emulated POWER the kernel's too. */
#define SHARE (ON_POWER ? 0.02 : 0.0001)

SESSION_FIXTURE(region)

static u64 measure_spin(struct pmcctl_region *region, u64 length, u32 *status)
{
	uint64_t counts[2];

	pmcctl_region_begin(region);
	spin(length);
	pmcctl_region_end(region);
	*status = but_stalls(pmcctl_region_counts(region, counts));
	return counts[0];
}

#define EXPECT_MEASURES(region)                                                    \
	do {                                                                       \
		u32 status;                                                        \
		EXPECT_NEAR(LENGTH, measure_spin(region, LENGTH, &status), SHARE); \
		EXPECT_EQ(0, status);                                              \
	} while (0)

static int nr_descriptors(void)
{
	DIR *dir = opendir("/proc/self/fd");
	int nr = 0;

	while (readdir(dir))
		nr++;
	closedir(dir);
	return nr;
}

CASE(region, example_measures_its_loop)
{
	static const char *const builds[] = { "./example-O0", "./example-O2" };

	for (size_t i = 0; i < ARRAY_SIZE(builds); i++) {
		const struct output example = run("%s", builds[i]);
		u64 instructions = 0;

		EXPECT_EQ(0, example.status) TH_LOG("%s", example.err);
		EXPECT_EQ(1, sscanf(example.out, "status: ok instructions: %llu", &instructions));
		EXPECT_NEAR(2000001, instructions, ON_POWER ? 0.05 : 0);
	}
}

/* Old kernels cannot map a page that is charged to a cgroup. */
CASE(region, opens_in_a_memory_cgroup)
{
	struct output example;

	NEEDS(has_cgroups() && write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory"),
	      "the memory controller of cgroup v2");
	close(cgroup_open("pmcmod-region"));
	ASSERT_TRUE(cgroup_enter("pmcmod-region", getpid()));
	example = run("./example-O2");
	EXPECT_GT(read_number("/sys/fs/cgroup/pmcmod-region/memory.current"), 0);
	EXPECT_TRUE(cgroup_enter("", getpid()));
	EXPECT_TRUE(cgroup_remove("pmcmod-region"));
	EXPECT_EQ(0, example.status) TH_LOG("%s", example.err);
	EXPECT_HAS(example.out, "instructions: ");
}

static u32 counts_status(struct pmcctl_region *region, uint64_t *counts)
{
	return but_stalls(pmcctl_region_counts(region, counts));
}

CASE(region, counts_need_a_begin_and_then_an_end)
{
	uint64_t counts[2];

	for (int direct = 0; direct < 2; direct++) {
		struct pmcctl_region *region =
			region_open(REGION_EVENTS, direct ? 0 : PMCCTL_NO_DIRECT);

		EXPECT_EQ(PMCCTL_NOT_COUNTED, counts_status(region, counts));
		pmcctl_region_end(region);
		EXPECT_EQ(PMCCTL_NOT_COUNTED, counts_status(region, counts));
		pmcctl_region_begin(region);
		EXPECT_EQ(PMCCTL_NOT_COUNTED, counts_status(region, counts));
		pmcctl_region_cost(region, counts);
		pmcctl_region_end(region);
		EXPECT_TRUE(counts_status(region, counts) & PMCCTL_NOT_COUNTED);
		EXPECT_MEASURES(region);
		pmcctl_region_close(region);
	}
}

CASE(region, an_outer_end_is_flagged_but_laps_and_restarts_are_not)
{
	uint64_t counts[2];

	for (int direct = 0; direct < 2; direct++) {
		struct pmcctl_region *region =
			region_open(REGION_EVENTS, direct ? 0 : PMCCTL_NO_DIRECT);

		pmcctl_region_begin(region);
		for (int lap = 1; lap <= 3; lap++) {
			spin(LENGTH);
			pmcctl_region_end(region);
			EXPECT_EQ(0, counts_status(region, counts));
			EXPECT_NEAR(lap * LENGTH, counts[0], SHARE);
		}

		pmcctl_region_begin(region);
		for (int inner = 0; inner < 3; inner++)
			EXPECT_MEASURES(region);
		for (int lap = 0; lap < 3; lap++) {
			pmcctl_region_end(region);
			EXPECT_EQ(PMCCTL_INCOMPLETE, counts_status(region, counts));
		}
		EXPECT_MEASURES(region);
		pmcctl_region_close(region);
	}
}

CASE(region, reads_survive_migration_after_perf)
{
	struct migrant seen;

	NEEDS(nr_cpus() > 1, "two CPUs");
	ASSERT_EQ(0, run("perf stat -a -e instructions,cycles true").status);
	seen = read_while_migrating(20000);
	EXPECT_SOUND(seen);
}

/* x86's kernel zeroes the counters that perf has used when a reader first comes to their CPU. */
CASE(region, a_first_visit_to_a_cpu_after_perf_loses_nothing)
{
	struct pmcctl_region *region;
	uint64_t counts[2];

	NEEDS(nr_cpus() > 1, "two CPUs");
	watchdog_turn_off();
	run_on(0);
	ASSERT_EQ(0, run("perf stat -a -e instructions,cycles true").status);
	region = region_open(REGION_EVENTS, 0);
	pmcctl_region_begin(region);
	spin_on(1, LENGTH);
	pmcctl_region_end(region);
	EXPECT_EQ(0, but_stalls(pmcctl_region_counts(region, counts)));
	EXPECT_NEAR(LENGTH, counts[0], 0.02);
}

struct worker {
	pthread_t thread;
	pthread_barrier_t *barrier;
	u64 length;
	u64 count;
	u32 status;
};

static void *work(void *arg)
{
	struct pmcctl_region *region = region_open(REGION_EVENTS, 0);
	struct worker *worker = arg;

	pthread_barrier_wait(worker->barrier);
	pthread_barrier_wait(worker->barrier);
	worker->count = measure_spin(region, worker->length, &worker->status);
	pmcctl_region_close(region);
	return NULL;
}

CASE(region, threads_count_their_own_work_on_one_descriptor)
{
	const int descriptors = nr_descriptors();
	struct worker workers[NR_THREADS];
	pthread_barrier_t barrier;

	pthread_barrier_init(&barrier, NULL, NR_THREADS + 1);
	for (int i = 0; i < NR_THREADS; i++) {
		workers[i] = (struct worker){ .barrier = &barrier, .length = LENGTH / 5 * (i + 4) };
		ASSERT_EQ(0, pthread_create(&workers[i].thread, NULL, work, &workers[i]));
	}
	pthread_barrier_wait(&barrier);
	EXPECT_EQ(descriptors + 1, nr_descriptors());
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < NR_THREADS; i++) {
		pthread_join(workers[i].thread, NULL);
		EXPECT_EQ(0, workers[i].status);
		EXPECT_NEAR(workers[i].length, workers[i].count, ON_POWER ? 0.03 : 0.0001);
	}
	EXPECT_EQ(descriptors, nr_descriptors());
	EXPECT_EQ(0, first_session());
}

/* Whether every way of reading @region says that it is not the caller's. */
static bool is_refused(struct pmcctl_region *region)
{
	struct pmcctl_report *report = pmcctl_report_new();
	uint64_t values[2];

	pmcctl_region_begin(region);
	pmcctl_region_end(region);
	return pmcctl_region_counts(region, values) == PMCCTL_NOT_COUNTED &&
	       pmcctl_region_read(region, values) == PMCCTL_NOT_COUNTED &&
	       pmcctl_region_cost(region, values) == PMCCTL_NOT_COUNTED &&
	       pmcctl_region_check(region, report) &&
	       !strcmp(pmcctl_report_reason(report), "usage");
}

static void *in_thread(void *(*fn)(void *), void *arg)
{
	pthread_t thread;
	void *result;

	pthread_create(&thread, NULL, fn, arg);
	pthread_join(thread, &result);
	return result;
}

static void *try_reading(void *region)
{
	return is_refused(region) ? region : NULL;
}

static void *open_and_exit(void *unused)
{
	return region_open(REGION_EVENTS, 0);
}

CASE(region, another_thread_is_refused)
{
	struct pmcctl_region *region = region_open(REGION_EVENTS, 0), *orphan;
	uint64_t totals[2];

	EXPECT_NE(NULL, in_thread(try_reading, region));

	orphan = in_thread(open_and_exit, NULL);
	EXPECT_EQ(PMCCTL_NOT_COUNTED, pmcctl_region_read(orphan, totals));
	/* This thread inherits the stack of the last, and with it the thread pointer. */
	EXPECT_NE(NULL, in_thread(try_reading, orphan));
	pmcctl_region_close(orphan);
	EXPECT_MEASURES(region);
}

static int status_of(pid_t child)
{
	int status = -1;

	waitpid(child, &status, 0);
	return status;
}

CASE(region, a_child_cannot_use_the_parents_region_but_can_open_its_own)
{
	/* Such a perf would stop the counters that it does not know, as the watchdog pauses. */
	if (!perf_knows_the_model())
		watchdog_turn_off();
	for (int round = 0; round < 4; round++) {
		struct pmcctl_region *region =
			region_open(REGION_EVENTS, round & 1 ? PMCCTL_NO_DIRECT : 0);
		/* The system call alone runs no fork handlers. */
		const pid_t child = round & 2 ? syscall(SYS_fork) : fork();

		if (!child) {
			const bool refused = is_refused(region);

			pmcctl_region_close(region);
			_exit(!refused || !region_open(REGION_EVENTS, 0));
		}
		EXPECT_EQ(0, status_of(child));
		EXPECT_MEASURES(region);
		pmcctl_region_close(region);
	}
}

CASE(region, a_child_does_not_hold_the_session_and_can_have_its_own)
{
	struct pmcctl_region *region = region_open(REGION_EVENTS, PMCCTL_NO_DIRECT);
	int ready[2], go[2];
	char byte = 0;
	pid_t child;
	u32 status;

	ASSERT_EQ(0, pipe(ready) || pipe(go));
	child = fork();
	if (!child) {
		if (write(ready[1], &byte, 1) != 1 || read(go[0], &byte, 1) != 1)
			_exit(1);
		_exit(measure_spin(region_open(REGION_EVENTS, 0), LENGTH, &status) < LENGTH ||
		      status || !is_refused(region));
	}
	EXPECT_EQ(1, read(ready[0], &byte, 1));
	pmcctl_region_close(region);
	EXPECT_EQ(0, first_session());
	EXPECT_EQ(1, write(go[1], &byte, 1));
	EXPECT_EQ(0, status_of(child));
}

static void *open_other_events(void *report)
{
	return pmcctl_region_open("cycles:u", NULL, report);
}

static void *open_unknown_event(void *report)
{
	return pmcctl_region_open("cycles,no_such_event", NULL, report);
}

CASE(region, a_process_has_one_set_and_a_thread_one_region)
{
	struct pmcctl_region *region = region_open(REGION_EVENTS, 0);
	struct pmcctl_report *report = pmcctl_report_new();

	EXPECT_EQ(NULL, in_thread(open_other_events, report));
	EXPECT_STREQ("busy", pmcctl_report_reason(report));
	EXPECT_HAS(pmcctl_report_message(report), "counts something else");
	EXPECT_EQ(NULL, pmcctl_region_open(REGION_EVENTS, NULL, report));
	EXPECT_HAS(pmcctl_report_message(report), "measures itself already");
	EXPECT_EQ(NULL, in_thread(open_unknown_event, report));
	EXPECT_STREQ("unknown-event", pmcctl_report_reason(report));
	EXPECT_EQ(0, pmcctl_region_check(region, report));
	EXPECT_STREQ("", pmcctl_report_reason(report));
	EXPECT_MEASURES(region);
}

CASE(region, a_gap_is_flagged)
{
	struct pmcctl_report *report = pmcctl_report_new();
	struct pmcctl_region *region = region_open(REGION_EVENTS, 0);
	struct pmcctl_session *session = session_attach_only();
	uint64_t counts[2];

	pmcctl_region_begin(region);
	EXPECT_EQ(0, pmcctl_session_stop(session, NULL));
	EXPECT_EQ(0, pmcctl_session_start(session, report))
	TH_LOG("%s", pmcctl_report_message(report));
	pmcctl_region_end(region);
	EXPECT_EQ(PMCCTL_INTERRUPTED, but_stalls(pmcctl_region_counts(region, counts)));
}

static void *release_soon(void *session)
{
	usleep(20000);
	pmcctl_session_release(session, NULL);
	return NULL;
}

CASE(region, a_release_under_the_reader_is_flagged)
{
	for (int round = 0; round < 4; round++) {
		struct pmcctl_region *region =
			region_open(REGION_EVENTS, round ? 0 : PMCCTL_NO_DIRECT);
		struct pmcctl_session *session = session_attach_only();
		uint64_t totals[2], last = 0;
		pthread_t thread;
		u32 status;

		pthread_create(&thread, NULL, release_soon, session);
		while (!(status = but_stalls(pmcctl_region_read(region, totals))))
			last = totals[0];
		pthread_join(thread, NULL);
		EXPECT_EQ(PMCCTL_INTERRUPTED, status);
		EXPECT_GE(totals[0], last);
		EXPECT_EQ(-1, pmcctl_region_check(region, NULL));
		pmcctl_session_close(session);
		pmcctl_region_close(region);
	}
}

CASE(region, a_clobbered_register_is_reported)
{
	struct pmcctl_report *report = pmcctl_report_new();
	const char *name = ON_POWER ? "MMCR1" : "PERFEVTSEL0";
	struct pmcctl_region *region;
	uint64_t total;
	u64 before;

	NEEDS(can_see_registers(), "access to the registers");
	region = region_open(raw_instructions(), 0);
	run_on(0);
	before = reg_get(0, name);
	reg_set(0, name, 0);
	EXPECT_NE(0, before);
	EXPECT_EQ(-1, pmcctl_region_check(region, report));
	EXPECT_HAS(pmcctl_report_message(report), "clobbered");
	EXPECT_STREQ("clobbered", pmcctl_status_name(pmcctl_region_read(region, &total)));
}

CASE(region, a_probes_findings_reach_the_status)
{
	struct probe_cache cache = { .nr = 1 };
	struct pmcctl_region *region;
	struct pmcctl_error error;
	struct target target;
	uint64_t values[2];

	ASSERT_EQ(0, client_find_target(&(struct target_choice){}, &target, &error));
	cache.pmus[0].core_id = target.pmus[0].hw.core_id;
	cache.pmus[0].levels = PMCMOD_EVENT_NO_KERNEL;
	ASSERT_EQ(0, probe_cache_save(&cache, &error));
	region = region_open(REGION_EVENTS, 0);
	EXPECT_EQ(PMCCTL_INEFFECTIVE, but_stalls(pmcctl_region_read(region, values)));
	EXPECT_EQ(PMCCTL_INEFFECTIVE, but_stalls(pmcctl_region_cost(region, values)));
}

CASE(region, the_watchdog_is_paused_only_on_request)
{
	struct pmcctl_options options = PMCCTL_OPTIONS_INIT;
	struct pmcctl_report *report = pmcctl_report_new();
	const bool was_on = watchdog_is_on();
	struct pmcctl_region *region = pmcctl_region_open(REGION_EVENTS, NULL, report);

	EXPECT_EQ(was_on, watchdog_is_on());
	EXPECT_EQ(was_on, !region);
	if (!region) {
		EXPECT_STREQ("busy", pmcctl_report_reason(report));
		EXPECT_HAS(pmcctl_report_hint(report), "PMCCTL_PAUSE_WATCHDOG");
		options.flags = PMCCTL_PAUSE_WATCHDOG;
		region = pmcctl_region_open(REGION_EVENTS, &options, report);
		EXPECT_HAS(pmcctl_report_warning(report, 0) ?: "", "paused the NMI watchdog");
		EXPECT_FALSE(watchdog_is_on());
	}
	pmcctl_region_close(region);
	EXPECT_EQ(was_on, watchdog_is_on());
}

#ifdef __x86_64__
#define RDPMC_FILES "/sys/bus/event_source/devices/cpu*/rdpmc"

CASE(region, falls_back_where_rdpmc_is_forbidden)
{
	struct pmcctl_report *report = pmcctl_report_new();
	struct pmcctl_options options = PMCCTL_OPTIONS_INIT;
	struct pmcctl_region *region;
	bool said = false;
	char before[16];
	glob_t files;

	ASSERT_EQ(0, glob(RDPMC_FILES, 0, NULL, &files));
	snprintf(before, sizeof(before), "%ld", read_number(files.gl_pathv[0]));
	ASSERT_TRUE(write_text(files.gl_pathv[0], "0"));
	options.flags = PMCCTL_PAUSE_WATCHDOG;
	region = pmcctl_region_open(REGION_EVENTS, &options, report);
	EXPECT_NE(NULL, region);
	if (region) {
		EXPECT_FALSE(pmcctl_region_is_direct(region));
		EXPECT_MEASURES(region);
	}
	pmcctl_region_close(region);
	EXPECT_TRUE(write_text(files.gl_pathv[0], before));
	for (size_t i = 0; pmcctl_report_warning(report, i); i++)
		said |= !!strstr(pmcctl_report_warning(report, i), "each read is a system call");
	EXPECT_TRUE(said);
}

CASE(region, a_child_does_not_inherit_rdpmc)
{
	pid_t child;

	region_open(REGION_EVENTS, 0);
	child = fork();
	if (!child) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){});
		asm volatile("rdpmc" : : "c"(0) : "rax", "rdx", "cc");
		_exit(0);
	}
	EXPECT_TRUE(WIFSIGNALED(status_of(child)));
}

CASE(region, a_hybrid_counts_each_event_on_every_core_type)
{
	struct pmcctl_report *report = pmcctl_report_new();

	NEEDS(model_is("adl") || model_is("lnl"), "a hybrid CPU");
	/* Each core type would have two events, but not the same two. */
	EXPECT_EQ(NULL, pmcctl_region_open("cpu_core/r3c/,branches,cpu_atom/rc0/", NULL, report));
	EXPECT_HAS(pmcctl_report_message(report),
		   "cpu_core/r3c/: a thread can run on any core type");
}
#endif

TEST_HARNESS_MAIN
