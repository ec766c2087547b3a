// SPDX-License-Identifier: GPL-2.0
/* Beside a shared session perf is always right, and the session is exact or says that it yielded. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "fixture.h"
#include "gated.h"
#include "measure.h"
#include "raw.h"
#include "spin.h"

#define OURS	      "/tmp/yield_test.json"
#define PERFS	      "/tmp/yield_test.perf"
#define MOST_EVENTS   16
#define ALLOWED_ERROR (ON_POWER || !is_emulated() ? 0.01 : 0)

SESSION_FIXTURE(yield)

enum tool {
	PMCCTL,
	PERF_STAT,
	PERF_RECORD
};

/* Three and a half periods: so few samples that perf has no cause to throttle them. */
static void add_tool(char *line, enum tool tool, pid_t pid)
{
	line += strlen(line);
	if (tool == PMCCTL)
		sprintf(line, "pmcctl stat --json -o " OURS " -e instructions:u -p %d -- ", pid);
	else if (tool == PERF_STAT)
		sprintf(line, "perf stat -x, -o " PERFS " -e instructions:u -p %d -- ", pid);
	else
		sprintf(line,
			"perf record -N --no-bpf-event --synth=no -o " PERFS
			" -e instructions:u -c %lld -p %d -- ",
			GATED_AFTER * 2LL / 7, pid);
}

/* Attaches @first and then @second to a loop of known length, and only then lets it run. */
static struct output count_with_both(enum tool first, enum tool second)
{
	int gate[2], done[2];
	char line[512] = "";
	struct output got;
	pid_t loop;

	if (pipe(gate) || pipe(done))
		return (struct output){ .status = -1 };
	loop = job_start("taskset 1 ./gated <&%d", gate[0]);
	close(done[1]);
	while (run("grep -q '(gated) S' /proc/%d/stat", loop).status)
		usleep(10000);
	add_tool(line, first, loop);
	add_tool(line, second, loop);
	got = run("%s sh -c 'echo >&%d; cat <&%d'", line, gate[1], done[0]);
	job_wait(loop);
	close(gate[0]);
	close(gate[1]);
	close(done[0]);
	return got;
}

static bool has_yielded(const struct output *got)
{
	return strstr(json_dumps(at(got, "counts.0.flags"), 0) ?: "", "yielded");
}

static void expect_both_right(struct __test_metadata *_metadata, enum tool first, enum tool second)
{
	const struct output both = count_with_both(first, second);
	struct output ours;

	if (first == PERF_RECORD || second == PERF_RECORD) {
		/* If the loop ends before its command, perf record ends both of them with SIGTERM. */
		ASSERT_TRUE(!both.status || both.status == 128 + SIGTERM) TH_LOG("%s", both.err);
		EXPECT_HAS(both.err, "(3 samples)");
	} else {
		ASSERT_EQ(0, both.status) TH_LOG("%s", both.err);
		EXPECT_NEAR(GATED_AFTER, atoll(run("grep -m 1 '^[0-9]' " PERFS).out), 0.01);
	}
	ours = run("cat " OURS "; rm -f " OURS " " PERFS);
	TH_LOG("ours is %s", count_text(&ours, 0, "status"));
	/* x86 has counters enough for both. */
	if (ON_POWER && has_yielded(&ours))
		return;
	EXPECT_STREQ("ok", status_at(&ours, 0));
	EXPECT_NEAR(GATED_AFTER, count_int(&ours, 0, "count"), ALLOWED_ERROR);
}

CASE(yield, perf_stat_in_both_orders)
{
	NEEDS(!run("perf version").status, "perf");
	expect_both_right(_metadata, PMCCTL, PERF_STAT);
	expect_both_right(_metadata, PERF_STAT, PMCCTL);
}

CASE(yield, perf_record_in_both_orders)
{
	NEEDS(!run("perf version").status, "perf");
	expect_both_right(_metadata, PMCCTL, PERF_RECORD);
	expect_both_right(_metadata, PERF_RECORD, PMCCTL);
}

/* A pinned event that found no counter reads as the end of a file. */
static s64 read_event(int fd)
{
	s64 value;

	return read(fd, &value, sizeof(value)) == sizeof(value) ? value : -1;
}

/* Has perf count instructions on CPU 0 with every counter that can. Returns how many. */
static int fill_counters(int fds[MOST_EVENTS])
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = raw_instructions_code(),
		.pinned = 1,
		.exclude_kernel = 1,
	};
	int nr = 0;

	for (; nr < MOST_EVENTS; nr++) {
		fds[nr] = syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
		if (read_event(fds[nr]) < 0) {
			close(fds[nr]);
			break;
		}
	}
	return nr;
}

/* Checks perf's counts of a loop, and closes its events. */
static void expect_perf_exact(struct __test_metadata *_metadata, const int *fds, int nr)
{
	s64 before[MOST_EVENTS];

	EXPECT_GE(nr, 4);
	for (int i = 0; i < nr; i++)
		before[i] = read_event(fds[i]);
	spin(SPIN_LONG);
	for (int i = 0; i < nr; i++)
		EXPECT_NEAR(SPIN_LONG, read_event(fds[i]) - before[i], 0.01);
	for (int i = 0; i < nr; i++)
		close(fds[i]);
}

/* From the session's own clocks, which a busy host does not stretch as it does ours */
static void expect_resumed(struct __test_metadata *_metadata, const struct output *yielded)
{
	struct output before, after;
	s64 lost_ns;

	EXPECT_TRUE(has_yielded(yielded));
	usleep(1100000);
	before = pmcctl("read");
	lost_ns = (count_int(&before, 0, "enabled_ns") - count_int(&before, 0, "running_ns")) -
		  (count_int(yielded, 0, "enabled_ns") - count_int(yielded, 0, "running_ns"));
	TH_LOG("resumed within %lld ms", lost_ns / 1000000);
	EXPECT_LT(lost_ns, 1000000000);
	EXPECT_STREQ("yielded", status_at(&before, 0));
	EXPECT_NE(NULL, at(&before, "counts.0.margin_percent"));

	spin(SPIN_LONG);
	after = pmcctl("read");
	EXPECT_GE(count_int(&after, 0, "raw_count") - count_int(&before, 0, "raw_count"),
		  SPIN_LONG);
	after = pmcctl("read -I 50 --interval-count 1");
	EXPECT_STREQ("ok", status_at(&after, 0));
}

CASE(yield, gives_way_to_perf_and_resumes)
{
	int fds[MOST_EVENTS];
	struct output got;

	run_on(0);
	ASSERT_EQ(0, pmcctl("program -C 0 instructions:u").status);
	expect_perf_exact(_metadata, fds, fill_counters(fds));
	got = pmcctl("read");
	expect_resumed(_metadata, &got);
}

CASE(yield, waits_for_perf_and_names_it)
{
	int fds[MOST_EVENTS], nr;
	struct output got;

	run_on(0);
	nr = fill_counters(fds);
	got = pmcctl("program -C 0 instructions:u");
	ASSERT_EQ(0, got.status);
	EXPECT_TRUE(warns(&got, "yield_test (pid"));
	expect_perf_exact(_metadata, fds, nr);
	got = pmcctl("read");
	expect_resumed(_metadata, &got);
}

TEST_HARNESS_MAIN
