// SPDX-License-Identifier: GPL-2.0
/* Metrics in detached sessions, and --metric-only. The x86 lab has 1.5 cycles for each instruction. */
#include <unistd.h>

#include "fixture.h"
#include "measure.h"

#define METRICS_FILE "/tmp/metric_output_metrics"

#define NEEDS_LAB() NEEDS(!ON_POWER && is_emulated(), "the x86 lab")

SESSION_FIXTURE(metric_output)

static s64 thousandths(const struct output *out, const char *path)
{
	return 1000 * json_number_value(at(out, path)) + 0.5;
}

CASE(metric_output, program_feeds_read)
{
	struct output out;
	char path[64];

	NEEDS_LAB();
	run("echo 'twice = 2 * cycles:u / instructions:u' >" METRICS_FILE);
	out = pmcctl("program --metrics-file " METRICS_FILE " -M 'twice,ipc:u,wall=duration_time'");
	ASSERT_EQ(0, out.status);
	EXPECT_STREQ("cycles:u", text_at(&out, "metrics.0.events.0"));
	snprintf(path, sizeof(path), "/run/pmcctl/session-%lld.metrics", int_at(&out, "session"));
	run("rm " METRICS_FILE " && ./exact && pmcctl stop");

	out = pmcctl("read");
	EXPECT_STREQ("twice", text_at(&out, "metrics.0.metric"));
	EXPECT_EQ(3000, thousandths(&out, "metrics.0.value"));
	EXPECT_EQ(667, thousandths(&out, "metrics.1.value"));
	EXPECT_NEAR(count_int(&out, 0, "enabled_ns") / nr_cpus(),
		    1e9 * json_number_value(at(&out, "metrics.2.value")), 0.5);
	out = run("pmcctl read --prometheus");
	EXPECT_HAS(out.out, "metric=\"ipc:u\",unit=\"ratio\"} 0.66");
	EXPECT_HAS(out.out, "metric=\"twice\",unit=\"ratio\",status=\"ok\"} 1\n");
	EXPECT_EQ(NULL, strstr(out.out, "event=\"twice\""));

	run("truncate -s 200 %s", path);
	out = pmcctl("read");
	EXPECT_TRUE(warns(&out, "damaged"));
	EXPECT_EQ(0, json_array_size(at(&out, "metrics")));
	EXPECT_STREQ("ok", count_text(&out, 0, "status"));
	pmcctl("release");
	EXPECT_NE(0, access(path, F_OK));
}

CASE(metric_output, a_session_ignores_the_metrics_of_an_earlier_one)
{
	struct output out = pmcctl("program -M ipc");
	const s64 old = int_at(&out, "session");

	run("cp /run/pmcctl/session-%lld.metrics " METRICS_FILE " && pmcctl release", old);
	out = pmcctl("program cycles instructions");
	ASSERT_EQ(0, run("mv " METRICS_FILE " /run/pmcctl/session-%lld.metrics",
			 int_at(&out, "session"))
			     .status);
	out = pmcctl("read");
	EXPECT_EQ(2, json_array_size(at(&out, "counts")));
	EXPECT_EQ(0, json_array_size(at(&out, "metrics")));
}

CASE(metric_output, metric_only_has_a_column_for_each)
{
	static const char metrics[] = "--metric-only -M 'cpi:u,none=cycles:u/0'";
	struct output out;

	NEEDS_LAB();
	out = run("pmcctl stat %s -x';' --log-fd 1 ./exact", metrics);
	EXPECT_STREQ("cpi:u;none;status;warnings\n1.5000;;ok undefined;\n", out.out);
	out = run("pmcctl stat %s --csv --log-fd 1 ./exact", metrics);
	EXPECT_STREQ("time,place,cgroup,cpi:u,none,status,warnings\r\n,,,1.5000,,ok undefined,\r\n",
		     out.out);
	out = run("pmcctl stat %s ./exact", metrics);
	EXPECT_HAS(out.err,
		   "         cpi:u             none\n        1.5000                - [1]\n");
	EXPECT_HAS(out.err, "[1] undefined: ");
	out = measure("%s ./exact", metrics);
	EXPECT_EQ(0, json_array_size(at(&out, "counts")));
	EXPECT_EQ(1500, thousandths(&out, "metrics.0.value"));

	out = run(
		"pmcctl stat --metric-only -M cpi -a -A -I 50 --interval-count 3 -x, 2>&1 | wc -l");
	EXPECT_EQ(1 + 3 * nr_cpus(), strtol(out.out, NULL, 10));
	out = run("pmcctl stat --metric-only -e cycles ./exact");
	EXPECT_HAS(out.err, "usage: --metric-only would show nothing");
}

/* The margin of a multiple is that of its input, in percent. */
CASE(metric_output, a_margin_follows_from_the_inputs)
{
	struct output out;

	NEEDS_LAB();
	out = measure(
		"-a -e rc4:u,r1,r2,r3,r4,r5,r6,r7,r8,r9 --force -M 'x=3*rc4:u' -- sh -c './exact; sleep 1'");
	ASSERT_STREQ("estimated", text_at(&out, "metrics.0.status"));
	EXPECT_GT(thousandths(&out, "counts.0.margin_percent"), 0);
	EXPECT_GE(thousandths(&out, "metrics.0.margin_percent") + 1,
		  thousandths(&out, "counts.0.margin_percent"));
	EXPECT_LE(thousandths(&out, "metrics.0.margin_percent") - 1,
		  thousandths(&out, "counts.0.margin_percent"));
}

TEST_HARNESS_MAIN
