/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of pmcctl record share. */
#ifndef SELFTESTS_RECORD_H
#define SELFTESTS_RECORD_H

#include "fixture.h"
#include "shares.h"
#include "stress.h"

#define DATA "/tmp/pmcmod-test.data"

/* An emulator takes an interrupt so slowly that a shorter period is throttled. */
#define EVERY	       "-e instructions:u -c 10000000"
#define UNITS_A_SAMPLE (10000000 / SHARES_UNIT)

/* QEMU's POWER adds the kernel's instructions, and drops the rest of a block at each overflow. */
#define TOLERANCE (ON_POWER ? 0.05 : 0.01)

FIXTURE(record)
{
	char unused;
};

FIXTURE_SETUP(record)
{
	NEEDS(machine_is_ready(), "root, pmcmod, a PMU and no session");
	perf_reset_sample_rate(false);
}

FIXTURE_TEARDOWN_PARENT(record)
{
	run("rm -f " DATA " " DATA ".old");
	machine_clean_up();
	perf_reset_sample_rate(true);
}

#define RECORD(arguments, ...) \
	run("pmcctl record --json -o " DATA " " arguments " 2>&1", ##__VA_ARGS__)
#define REPORT(arguments) pmcctl("report -i " DATA " " arguments)

/* The samples of the rows whose @key is @text */
static inline s64 samples_in(const struct output *report, const char *key, const char *text)
{
	const json_t *row;
	s64 sum = 0;
	size_t i;

	json_array_foreach(at(report, "rows"), i, row) {
		if (!strcmp(json_string_value(json_object_get(row, key)) ?: "", text))
			sum += json_integer_value(json_object_get(row, "samples"));
	}
	return sum;
}

/* Each stack that @perf finds in the file, as pmcctl folds them */
static inline char *folded_by(const char *perf)
{
	return run("%s script -i " DATA " -F comm,ip,sym 2>/dev/null | awk '"
		   "/^\\t/ { stack = \";\" $2 stack; next }"
		   "NF { comm = $1; next }"
		   "{ seen[comm stack]++; stack = \"\" }"
		   "END { for (s in seen) print s, seen[s] }' | sort",
		   perf)
		.out;
}

/* With stacks in the kernel and in user mode, @perf must see what pmcctl sees. */
static inline void expect_agreement(struct __test_metadata *_metadata, const char *perf)
{
	const struct output made = RECORD("-g -e instructions -c 10000000 ./shares -k 500");
	const struct output ours = REPORT("");
	const struct output theirs =
		run("%s report -i " DATA " --stdio --no-children -g none -n --sort symbol", perf);
	const char *folded = run("pmcctl report -i " DATA " --folded | sort").out;
	const json_t *row;
	size_t i;

	ASSERT_EQ(0, made.status) TH_LOG("%s", made.out);
	EXPECT_EQ(0, theirs.status) TH_LOG("%s", theirs.err);
	EXPECT_LT(3, json_array_size(at(&ours, "rows")));
	json_array_foreach(at(&ours, "rows"), i, row) {
		const char *object = json_string_value(json_object_get(row, "dso"));
		char line[256];

		snprintf(line, sizeof(line), "%.2f%% %13lld  [%c] %s",
			 json_real_value(json_object_get(row, "percent")),
			 json_integer_value(json_object_get(row, "samples")),
			 *object == '[' ? 'k' : '.',
			 json_string_value(json_object_get(row, "symbol")));
		EXPECT_HAS(theirs.out, line);
	}
	EXPECT_HAS(folded, ";main;outer;inner;cold ");
	EXPECT_HAS(folded, "sys_getrandom;");
	EXPECT_STREQ(folded, folded_by(perf));
	EXPECT_HAS(run("%s buildid-list -i " DATA, perf).out, "/shares\n");
}

#endif /* SELFTESTS_RECORD_H */
