// SPDX-License-Identifier: GPL-2.0
/* A program with known shares gets its known samples, on each kind of PMU, and perf agrees. */
#include "record.h"

#define NR_SAMPLES 200
/* Under real KVM an interrupt takes several emulated VM exits, so there it must be rarer still. */
#define PERIOD ((profile_is("zen4-kvm") ? 800LL : 10LL) * SHARES_UNIT)
#define UNITS  ((int)(NR_SAMPLES / 2 * PERIOD / SHARES_UNIT))

/* The first CPU and the last, which on a hybrid are of different types */
#define WORKLOAD "-e instructions:u -c %lld ./shares %d 0 %d"

CASE(record, three_functions_get_their_shares)
{
	const struct output made = RECORD("-g " WORKLOAD, PERIOD, UNITS, nr_cpus() - 1);
	const struct output report = REPORT("");
	const s64 samples = int_at(&made, "samples");
	const struct {
		const char *name;
		s64 share;
		const char *stack;
	} functions[] = {
		{ "hot", SHARES_HOT, ";main;hot " },
		{ "warm", SHARES_WARM, ";main;outer;warm " },
		{ "cold", SHARES_COLD, ";main;outer;inner;cold " },
	};
	const char *folded = run("pmcctl report -i " DATA " --folded").out;

	ASSERT_EQ(0, made.status) TH_LOG("%s", made.out);
	TH_LOG("%lld samples of %d", samples, NR_SAMPLES);
	EXPECT_STREQ("ok", text_at(&made, "status")) TH_LOG("%s", made.out);
	EXPECT_NEAR(NR_SAMPLES, samples, TOLERANCE);
	EXPECT_NEAR(2LL * UNITS * SHARES_UNIT, int_at(&made, "events.0.count"), TOLERANCE);
	EXPECT_TRUE(json_equal(at(&made, "events"), at(&report, "events")));
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		const s64 seen = samples_in(&report, "symbol", functions[i].name);
		const char *line = strstr(folded, functions[i].stack);

		TH_LOG("%s has %lld", functions[i].name, seen);
		EXPECT_GE((s64)(TOLERANCE * NR_SAMPLES),
			  llabs(seen - NR_SAMPLES * functions[i].share / SHARES_UNIT));
		EXPECT_EQ(seen, line ? atoll(line + strlen(functions[i].stack)) : 0)
		TH_LOG("%s", folded);
	}
	/* Emulated POWER's counts are not exact, so perf is the measure there. */
	if (!ON_POWER)
		return;
	run("perf record -o " DATA " " WORKLOAD, PERIOD, UNITS, nr_cpus() - 1);
	const struct output perfs = REPORT("");

	TH_LOG("perf took %lld", int_at(&perfs, "samples"));
	EXPECT_NEAR(int_at(&perfs, "samples"), samples, TOLERANCE);
}

TEST_HARNESS_MAIN
