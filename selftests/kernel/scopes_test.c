// SPDX-License-Identifier: GPL-2.0
/* Cgroups, threads, and the parts of a machine. */
#include <sched.h>
#include <sys/mman.h>

#include "cgroups.h"
#include "exact.h"
#include "fixture.h"
#include "measure.h"
#include "spin.h"

#define LEFT	    "pmcmod-left"
#define RIGHT	    "pmcmod-right"
#define BELOW	    RIGHT "/be\"low"
#define ENTER(name) "echo $$ >/sys/fs/cgroup/" name "/cgroup.procs"
/* Emulated POWER counts the kernel too, and a move between cgroups is much work there. */
#define SLACK (ON_POWER ? 0.02 : 0.001)

FIXTURE(scopes)
{
	char unused;
};

FIXTURE_SETUP(scopes)
{
	NEEDS(machine_is_ready() && has_cgroups(), "root, pmcmod, a PMU, no session and cgroup v2");
	close(cgroup_open(LEFT));
	close(cgroup_open(RIGHT));
	close(cgroup_open(BELOW));
}

FIXTURE_TEARDOWN_PARENT(scopes)
{
	machine_clean_up();
	cgroup_remove(BELOW);
	cgroup_remove(RIGHT);
	cgroup_remove(LEFT);
}

/* Has stat count both cgroups while @work runs in a child. */
static struct output count_cgroups(void (*work)(void))
{
	const pid_t job = job_start(
		"pmcctl stat --json -o /tmp/scopes.json -e instructions:u --for-each-cgroup " LEFT
		"," RIGHT);
	struct output status;
	pid_t child;

	do {
		status = pmcctl("status");
	} while (json_array_size(at(&status, "sessions")) < 2);
	child = fork();
	if (!child) {
		work();
		_exit(0);
	}
	job_wait(child);
	kill(job, SIGINT);
	job_wait(job);
	return run("cat /tmp/scopes.json; rm /tmp/scopes.json");
}

static void move_itself(void)
{
	for (int i = 0; i < 5; i++) {
		cgroup_enter(LEFT, getpid());
		spin(SPIN_LONG / 5);
		cgroup_enter(i % 2 ? RIGHT : BELOW, getpid());
		spin(SPIN_LONG / 10);
		cgroup_enter("", getpid());
		spin(SPIN_LONG / 20);
	}
}

CASE(scopes, a_loop_is_divided_between_its_cgroups)
{
	const struct output got = count_cgroups(move_itself);

	TH_LOG("%lld and %lld", count_int(&got, 0, "count"), count_int(&got, 1, "count"));
	EXPECT_STREQ(LEFT, count_text(&got, 0, "cgroup"));
	EXPECT_STREQ(RIGHT, count_text(&got, 1, "cgroup"));
	EXPECT_STREQ("ok", status_at(&got, 0));
	EXPECT_NEAR(SPIN_LONG, count_int(&got, 0, "count"), SLACK);
	EXPECT_NEAR(SPIN_LONG / 2, count_int(&got, 1, "count"), SLACK);
}

#define ROUND		20000000LL
#define NR_MOVES	8
#define ROUNDS_PER_MOVE 20

/* Shared by the loop and its mover, since an emulator's speed says nothing of a loop's duration */
static volatile struct progress {
	s64 rounds;
	bool moves_done;
} *progress;

static void await_rounds(s64 rounds)
{
	while (progress->rounds < rounds)
		usleep(1000);
}

/* The loop has a CPU to itself, so no context switch tells the module of a move. */
static void be_moved(void)
{
	pid_t loop;

	run_on(0);
	loop = fork();
	if (!loop) {
		run_on(1);
		cgroup_enter(LEFT, getpid());
		for (; !progress->moves_done; progress->rounds++)
			spin(ROUND);
		_exit(0);
	}
	await_rounds(1);
	for (int i = 0; i < NR_MOVES; i++) {
		cgroup_enter(i % 2 ? LEFT : RIGHT, loop);
		/* The round under way began in the other cgroup. */
		await_rounds(progress->rounds + 1 + ROUNDS_PER_MOVE);
	}
	progress->moves_done = true;
	job_wait(loop);
}

CASE(scopes, nothing_is_lost_when_a_running_loop_is_moved)
{
	const s64 least = NR_MOVES / 2 * ROUNDS_PER_MOVE * ROUND;
	struct output got;

	NEEDS(nr_cpus() > 1, "two CPUs");
	progress = mmap(NULL, sizeof(*progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			-1, 0);
	ASSERT_NE(MAP_FAILED, progress);
	got = count_cgroups(be_moved);
	TH_LOG("%lld and %lld", count_int(&got, 0, "count"), count_int(&got, 1, "count"));
	EXPECT_GT(count_int(&got, 0, "count"), least);
	EXPECT_GT(count_int(&got, 1, "count"), least);
	EXPECT_NEAR(progress->rounds * ROUND,
		    count_int(&got, 0, "count") + count_int(&got, 1, "count"),
		    ON_POWER ? SLACK : 0.00001);
}

CASE(scopes, each_event_goes_to_its_cgroup_as_in_perf)
{
	const char *const line = "-x';' -a -e instructions:u,instructions:u,instructions:u -G " LEFT
				 ",," RIGHT " -- sh -c '" ENTER(LEFT) "; exec ./spin'";
	const char *const columns = "2>&1 | cut -d';' -f2-4 | grep instr";
	struct output got;

	EXPECT_STREQ(run("perf stat %s %s", line, columns).out,
		     run("pmcctl stat %s %s", line, columns).out);
	got = measure("-e instructions:u -G " LEFT
		      " -a -e instructions:u -- sh -c './spin; " ENTER(LEFT) "; exec ./spin'");
	ASSERT_EQ(2, json_array_size(at(&got, "counts")));
	EXPECT_NEAR(SPIN_LONG, count_int(&got, 0, "count"), 0.02);
	EXPECT_EQ(NULL, at(&got, "counts.1.cgroup"));
	EXPECT_GE(count_int(&got, 1, "count"), 2 * SPIN_LONG);
}

CASE(scopes, cgroups_are_found_by_pattern_or_refused)
{
	struct output got = measure("-M ipc --for-each-cgroup '^pmcmod-r' true");

	ASSERT_EQ(2, json_array_size(at(&got, "metrics")));
	EXPECT_STREQ(RIGHT, text_at(&got, "metrics.0.cgroup"));
	EXPECT_STREQ(BELOW, text_at(&got, "metrics.1.cgroup"));
	EXPECT_STREQ("not-counted", count_text(&got, 0, "status"));

	got = measure("-e cycles --for-each-cgroup '^wombat' true");
	EXPECT_STREQ("not-found", text_at(&got, "reason"));
	got = measure("-e cycles -G " LEFT "," RIGHT " true");
	EXPECT_HAS(text_at(&got, "message"), "more cgroups than");
	got = measure("-e cycles -G ../.. true");
	EXPECT_STREQ("invalid", text_at(&got, "reason"));
	got = pmcctl("program --for-each-cgroup " LEFT ",../.. cycles");
	EXPECT_EQ(1, got.status);
	got = pmcctl("status");
	EXPECT_EQ(0, json_array_size(at(&got, "sessions")));
}

CASE(scopes, prometheus_has_each_cgroup_as_a_label)
{
	struct output got;

	ASSERT_EQ(0, pmcctl("program -G /sys/fs/cgroup/" LEFT " instructions:u").status);
	run(ENTER(LEFT) "; exec ./spin");
	got = run("pmcctl read --prometheus | sed -n 's/^pmcmod_events_total.*,cgroup=\"" LEFT
		  "\"} //p'");
	EXPECT_NEAR(SPIN_LONG, atoll(got.out), 0.02);

	ASSERT_EQ(0, pmcctl("program --for-each-cgroup '^" RIGHT "' instructions:u").status);
	got = run("pmcctl read --all --prometheus");
	EXPECT_HAS(got.out, "cgroup=\"" RIGHT "/be\\\"low\"");
	EXPECT_STREQ("3\n",
		     run("pmcctl read --all --prometheus | grep -c ^pmcmod_session_info").out);
	EXPECT_STREQ("", run("pmcctl read --all --prometheus | sort | uniq -d").out);
	EXPECT_STREQ("4\n", run("pmcctl read --all --csv | wc -l").out);
	EXPECT_EQ(0, pmcctl("release --all").status);
	got = pmcctl("status");
	EXPECT_EQ(0, json_array_size(at(&got, "sessions")));
}

CASE(scopes, threads_have_rows_after_they_have_ended)
{
	struct output got = measure(
		"--per-thread -e instructions:u sh -c './threads wait </dev/null >/dev/null; :'");

	ASSERT_EQ(5, json_array_size(at(&got, "counts")));
	EXPECT_STREQ("sh", count_text(&got, 0, "comm"));
	EXPECT_LT(count_int(&got, 1, "count"), SPIN_LONG / 50);
	for (int i = 2; i < 5; i++) {
		EXPECT_STREQ("threads", count_text(&got, i, "comm"));
		EXPECT_GT(count_int(&got, i, "tid"), count_int(&got, i - 1, "tid"));
		EXPECT_NEAR(SPIN_LONG, count_int(&got, i, "count"), 0.01);
	}
	if (ON_POWER || !is_emulated())
		return;
	got = measure("--per-thread -e instructions:u ./exact family");
	ASSERT_EQ(1 + 2 * EXACT_TURNS, json_array_size(at(&got, "counts")));
	EXPECT_EQ(PARENT_INSTRUCTIONS, count_int(&got, 0, "count"));
	for (int i = 1; i <= 2 * EXACT_TURNS; i++)
		EXPECT_EQ(2 + 2 * EXACT_SHORT + 3, count_int(&got, i, "count"));
}

CASE(scopes, a_thread_is_named_as_in_perf_and_its_name_stays_text)
{
	const char *const line =
		"-x, --per-thread -p 1 -e instructions true 2>&1 | cut -d, -f1 | grep -e -1$";

	EXPECT_STREQ(run("perf stat %s", line).out, run("pmcctl stat %s", line).out);
	EXPECT_HAS(
		run("pmcctl stat --per-thread -e cycles sh -c 'printf \"\\033[2J\" >/proc/$$/comm'")
			.err,
		"\\x1b[2J-");
	EXPECT_HAS(
		run("pmcctl stat --csv --per-thread -e cycles sh -c 'printf =1+2 >/proc/$$/comm'")
			.err,
		",'=1+2\r\n");
}

CASE(scopes, places_are_named_as_in_perf_and_add_up)
{
	static const char *const places[] = { "die", "node", "cache", "cache=L1" };
	const char *const columns = "-a -x, -e instructions true 2>&1 | cut -d, -f1,2";
	struct output whole;

	NEEDS(!ON_POWER, "caches that the kernel knows");
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const struct output perf = run("perf stat --per-%s %s", places[i], columns);

		/* Older ones have no --per-cache. */
		if (i < 2 || *perf.out == 'S')
			EXPECT_STREQ(perf.out,
				     run("pmcctl stat --per-%s %s", places[i], columns).out);
	}
	run("pmcctl program instructions; pmcctl stop");
	whole = pmcctl("read");
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const struct output got = pmcctl("read --per-%s", places[i]);
		s64 sum = 0;

		for (int row = 0; row < (int)json_array_size(at(&got, "counts")); row++)
			sum += count_int(&got, row, "count");
		EXPECT_EQ(count_int(&whole, 0, "count"), sum);
	}
	whole = pmcctl("read --per-cache=L9");
	EXPECT_HAS(text_at(&whole, "message"), "no level 9 cache");
}

TEST_HARNESS_MAIN
