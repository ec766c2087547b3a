// SPDX-License-Identifier: GPL-2.0
/*
 * sample_cost loop: the instructions that this CPU runs during a loop that is ten frames deep.
 * sample_cost nmi: those that it runs for one NMI. Both are for the x86 lab.
 */
#pragma GCC optimize("no-omit-frame-pointer", "no-optimize-sibling-calls")

#include <inttypes.h>

#include "../kernel/spin.h"
#include "meter.h"
#include "tricks.h"

#define LOOP_INSTRUCTIONS 200000000
/* With main() and its caller, that makes ten. */
#define DEPTH 8

static __attribute__((noipa)) uint64_t loop(int depth)
{
	uint64_t start;

	if (depth > 1)
		return loop(depth - 1);
	start = meter();
	spin(LOOP_INSTRUCTIONS);
	return meter() - start;
}

/* The least of many runs, as a tick may fall into any. */
static uint64_t least_cost(enum lab_trick trick, uint64_t value)
{
	uint64_t least = UINT64_MAX;

	for (int run = 0; run < NR_RUNS; run++) {
		uint64_t spent = meter();

		lab_trick(trick, value);
		spin(10 * SPIN_BLOCK);
		spent = meter() - spent;
		least = spent < least ? spent : least;
	}
	return least;
}

int main(int argc, char **argv)
{
	meter_init();
	/* The recorder must not run meanwhile. */
	if (!in_lab || sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		errx(1, "this needs the x86 lab, and root");
	if (argc > 1 && !strcmp(argv[1], "nmi"))
		printf("%" PRIu64 "\n",
		       least_cost(LAB_RAISE_NMI, 1) - least_cost(LAB_DROP_WRITES, 0));
	else
		printf("%" PRIu64 "\n", loop(DEPTH));
	return 0;
}
