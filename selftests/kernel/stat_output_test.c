// SPDX-License-Identifier: GPL-2.0
/* stat and read, when their output or their surroundings fail them. */
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "client/probe_cache.h"
#include "fixture.h"
#include "measure.h"

#define STAT   "pmcctl stat -e instructions "
#define RESULT "/tmp/stat_output.out"
#define FIFO   "/tmp/stat_output.fifo"

SESSION_FIXTURE(output)

CASE(output, a_refusal_leaves_the_file_alone)
{
	static const char *const refused[] = { "-e no_such_event true", "-p 4194303",
					       "no-such-command" };

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		unlink(RESULT);
		EXPECT_NE(0, run(STAT "-o " RESULT " %s", refused[i]).status);
		EXPECT_NE(0, access(RESULT, F_OK));
		EXPECT_STREQ("old\n",
			     run("echo old >" RESULT "; " STAT "-o " RESULT " %s; cat " RESULT,
				 refused[i])
				     .out);
	}
	EXPECT_STREQ(
		"1\n",
		run("seq 999 >" RESULT "; " STAT "-x, -o " RESULT " true; wc -l <" RESULT).out);
	EXPECT_STREQ("2\n", run(STAT "-x, --append -o " RESULT " true; wc -l <" RESULT).out);
}

/* Returns the reading end of a full FIFO. */
static int stall_fifo(void)
{
	static const char filler[4096];
	int fd;

	unlink(FIFO);
	mkfifo(FIFO, 0600);
	fd = open(FIFO, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	while (write(fd, filler, sizeof(filler)) > 0)
		continue;
	return fd;
}

CASE(output, a_stalled_reader_holds_nothing_up)
{
	const int fd = stall_fifo();
	pid_t job = job_start(STAT "-a -I 10 2>" FIFO);
	char buffer[4096];

	await_session(true);
	kill(job, SIGTERM);
	EXPECT_EQ(125 << 8, job_wait(job));

	/* The session ends on time, and the result waits for its reader. */
	job = job_start(STAT "-I 10 --timeout 1000 -o " FIFO " sleep 1000");
	await_session(true);
	await_session(false);
	EXPECT_EQ(0, waitpid(job, NULL, WNOHANG));
	while (read(fd, buffer, sizeof(buffer)) > 0)
		continue;
	EXPECT_EQ(0, job_wait(job));
}

CASE(output, a_failed_write_has_its_true_cause)
{
	static const char *const formats[] = { "", "--json", "--csv" };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct output got = run(STAT "%s -a -I 10 -o /dev/full", formats[i]);

		EXPECT_EQ(125, got.status);
		EXPECT_HAS(got.err, "No space left");
	}
	EXPECT_EQ(125, run(STAT "true 2>&-").status);
	/* The command finds its streams as they were. */
	EXPECT_EQ(1, run(STAT "-o /dev/null test -e /proc/self/fd/0 <&-").status);

	pmcctl("program instructions");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct output got = run("pmcctl read %s >&-", formats[i]);

		EXPECT_EQ(1, got.status);
		EXPECT_HAS(got.err, "Bad file descriptor");
		EXPECT_STREQ(
			"1\n",
			run("pmcctl read %s 2>&1 >&- | grep -c 'cannot write'", formats[i]).out);
		EXPECT_HAS(run("pmcctl read %s >/dev/full", formats[i]).err, "No space left");
	}
}

CASE(output, few_descriptors_suffice_for_many_processes)
{
	const pid_t sleeper = job_start("sleep 1000");
	const pid_t job =
		job_start("sh -c 'ulimit -n 32; exec " STAT "-o /dev/null -p %d$(for i in "
			  "$(seq 60); do printf ,%d; done)'",
			  sleeper, sleeper);
	struct output got;

	await_session(true);
	job_kill(sleeper);
	EXPECT_EQ(0, job_wait(job));

	for (int limit = 4; (got = run("ulimit -n %d; exec " STAT "-a true", limit)).status;
	     limit++) {
		EXPECT_HAS(got.err, "open files");
		ASSERT_LT(limit, 32);
	}
}

CASE(output, a_read_only_run_folder_is_named)
{
	struct output got;

	NEEDS(watchdog_is_on(), "the NMI watchdog");
	ASSERT_EQ(0, unshare(CLONE_NEWNS));
	mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL);
	ASSERT_EQ(0, mount("none", "/run", "tmpfs", MS_RDONLY, NULL));
	got = pmcctl("probe");
	EXPECT_HAS(text_at(&got, "message"), RUN_DIR ": Read-only file system");
	EXPECT_EQ(NULL, strstr(text_at(&got, "hint"), "as root"));
}

CASE(output, findings_are_for_all_users_or_refused)
{
	const struct probe_cache cache = { .nr = 1, .pmus[0].bits = BIT_ULL(63) };
	struct probe_cache loaded;
	struct pmcctl_error error;

	umask(077);
	run("mkdir -p " RUN_DIR "; chmod 700 " RUN_DIR);
	ASSERT_EQ(0, probe_cache_save(&cache, &error));
	ASSERT_EQ(0, seteuid(65534));
	EXPECT_EQ(0, probe_cache_load(&loaded, NULL, &error));
	EXPECT_EQ(1, loaded.nr);

	ASSERT_EQ(0, seteuid(0) || chmod(PROBE_CACHE_PATH, 0600) || seteuid(65534));
	EXPECT_EQ(-1, probe_cache_load(&loaded, NULL, &error));
	EXPECT_EQ(PMCMOD_REASON_PERMISSION, error.reason);

	ASSERT_EQ(0, seteuid(0) || truncate(PROBE_CACHE_PATH, 5));
	EXPECT_HAS(run(STAT "true").err, "is damaged");
}

CASE(output, prometheus_says_that_there_is_no_session)
{
	const struct output got = run("pmcctl read --prometheus");

	EXPECT_EQ(1, got.status);
	EXPECT_HAS(got.out, "\npmcmod_read_success{reason=\"not-found\"} 0\n");
	pmcctl("program instructions");
	EXPECT_HAS(run("pmcctl read --prometheus").out, "\npmcmod_read_success{reason=\"\"} 1\n");
}

TEST_HARNESS_MAIN
