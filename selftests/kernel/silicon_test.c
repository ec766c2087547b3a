// SPDX-License-Identifier: GPL-2.0
/* What only a real cache hierarchy can show: that events count what their names say. */
#include "fixture.h"

/* POWER's cache line, and on x86 the pair that is prefetched together */
#define LINE  128
#define SMALL (16UL << 10)
#define LARGE (1UL << 30)
#define LOADS 1000000

#define NEEDS_SILICON() NEEDS(!is_emulated(), "silicon: an emulated CPU has no caches to miss")

SESSION_FIXTURE(silicon)

/* Sattolo's shuffle makes one cycle through all the lines, which no prefetcher can follow. */
static void **make_chain(size_t size)
{
	const size_t lines = size / LINE, stride = LINE / sizeof(void *);
	void **chain = aligned_alloc(LINE, size);

	if (!chain)
		return NULL;
	srandom(1);
	for (size_t i = 0; i < lines; i++)
		chain[i * stride] = &chain[i * stride];
	for (size_t i = lines - 1; i; i--) {
		void **a = &chain[i * stride], **b = &chain[random() % i * stride], *next = *a;

		*a = *b;
		*b = next;
	}
	return chain;
}

/* What @event counts on CPU 0 for LOADS loads from a working set of @size, or -1. */
static s64 count_loads(const char *event, size_t size)
{
	struct output out;
	void **chain, **link;

	run_on(0);
	chain = make_chain(size);
	if (!chain || pmcctl("program -C 0 %s:u", event).status) {
		free(chain);
		return -1;
	}
	link = chain;
	for (int i = 0; i < LOADS; i++)
		link = __atomic_load_n(link, __ATOMIC_RELAXED);
	asm volatile("" : : "r"(link));
	out = pmcctl("read");
	pmcctl("release");
	free(chain);
	return int_at(&out, "counts.0.count");
}

/* The margins are for pmcctl's own misses, page walks, and the part that the last cache holds. */
static void expect_misses(struct __test_metadata *_metadata, const char *event)
{
	const s64 small = count_loads(event, SMALL), large = count_loads(event, LARGE);

	TH_LOG("%s: %lld in the small set, %lld in the large", event, small, large);
	EXPECT_GE(small, 0);
	EXPECT_LT(small, LOADS / 10);
	EXPECT_GT(large, LOADS / 3);
	EXPECT_LT(large, LOADS * 8);
}

CASE(silicon, a_large_working_set_misses_l2)
{
	const char *event = ON_POWER   ? "PM_DATA_FROM_L2MISS"
			    : is_amd() ? "l2_cache_req_stat.ls_rd_blk_c"
				       : "L2_RQSTS.MISS";

	NEEDS_SILICON();
	NEEDS(!pmcctl("plan %s", event).status, "a model whose L2 miss event is known");
	expect_misses(_metadata, event);
}

CASE(silicon, offcore_sees_dram)
{
	struct output plan;

	NEEDS_SILICON();
	plan = pmcctl("plan LLC-load-misses");
	NEEDS(is_intel() && at(&plan, "events.0.extra"), "OFFCORE_RSP, which guests do not get");
	expect_misses(_metadata, "LLC-load-misses");
}

TEST_HARNESS_MAIN
