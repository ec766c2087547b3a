/* SPDX-License-Identifier: GPL-2.0 */
/* Checks what pmcctl says of markers/marked.c. */
#ifndef SELFTESTS_MARKER_CHECKS_H
#define SELFTESTS_MARKER_CHECKS_H

#include "fixture.h"
#include "markers/marked.h"

static inline struct output stat_markers(const char *arguments)
{
	return run("exec pmcctl stat --markers --json -o /dev/stdout %s", arguments);
}

static inline struct output find_marker(const struct output *result, const char *name)
{
	struct output marker = *result;
	size_t i;

	json_array_foreach(at(result, "markers"), i, marker.json) {
		if (!strcmp(text_at(&marker, "name"), name))
			return marker;
	}
	fprintf(stderr, "# no marker '%s' in: %.1500s%s\n", name, result->out, result->err);
	marker.json = NULL;
	return marker;
}

/* A row's count, less the cost that is stated beside it */
static inline s64 net_count(const struct output *marker, int row)
{
	const struct output count = { .json = json_array_get(at(marker, "counts"), row) };

	return int_at(&count, "count") - int_at(&count, "marker_cost");
}

/* Emulated POWER counts the kernel too. */
#define EXPECT_COUNT(expected, marker, row)                                        \
	do {                                                                       \
		EXPECT_NEAR(expected, net_count(marker, row), ON_POWER ? 0.1 : 0); \
		EXPECT_STREQ("ok", status_at(marker, row));                        \
	} while (0)

/* The first event is instructions, and @threads have run their rounds. */
static inline void expect_rounds(struct __test_metadata *_metadata, const struct output *result,
				 s64 threads)
{
	const struct output outer = find_marker(result, "outer");
	const struct output inner = find_marker(result, "inner");
	const s64 calls = threads * NR_ROUNDS;

	EXPECT_EQ(calls, int_at(&outer, "calls"));
	EXPECT_EQ(calls * NR_INNER, int_at(&inner, "calls"));
	EXPECT_EQ(threads, int_at(&outer, "nr_threads"));
	EXPECT_COUNT(calls * OUTER_INSTRUCTIONS, &outer, 0);
	EXPECT_COUNT(calls * NR_INNER * INNER_INSTRUCTIONS, &inner, 0);
	EXPECT_GT(int_at(&inner, "time_ns"), 0);
	EXPECT_GT(int_at(&outer, "time_ns"), int_at(&inner, "time_ns"));
}

#endif /* SELFTESTS_MARKER_CHECKS_H */
