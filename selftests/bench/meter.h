/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What work costs, by a measure that does not depend on the counters: perf stops
 * them while it switches tasks. In the x86 lab it is the instructions that the
 * emulator has seen on this CPU. Elsewhere it is the CPU's constant-rate clock.
 */
#ifndef BENCH_METER_H
#define BENCH_METER_H

#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "totals.h"

#define NR_EVENTS 4
#define NR_READS  100
#define NR_PAIRS  10
#define NR_RUNS	  200

/* Events for four general counters. The first counts instructions. */
#ifdef __powerpc64__
#define RAW_EVENTS	 0x2, 0x1e, 0x200f2, 0x300f2
#define IN_LAB		 false
#define lab_total(which) 0
#define clock_ticks()	 __builtin_ppc_get_timebase()
#else
#define RAW_EVENTS    0xc0, 0xc4, 0xc0, 0xc4
#define IN_LAB	      lab_totals_available()
#define clock_ticks() (__builtin_ia32_lfence(), __builtin_ia32_rdtsc())
#endif

static bool in_lab;

static inline __attribute__((always_inline)) uint64_t meter(void)
{
	return in_lab ? lab_total(LAB_INSTRUCTIONS) : clock_ticks();
}

static inline void meter_init(void)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(0, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot move to CPU 0");
	in_lab = IN_LAB;
}

/*
 * Prints the cost of a read that fills @values, with its loop: by the meter, and
 * by the first event. Each is from the best run, which is short enough to miss the ticks.
 */
#define METER_READS(values, read)                                                       \
	do {                                                                            \
		uint64_t best = UINT64_MAX, own = UINT64_MAX, start, first, spent;      \
		for (int run = 0; run < NR_RUNS; run++) {                               \
			read;                                                           \
			first = (values)[0];                                            \
			start = meter();                                                \
			asm volatile("" : : "r"(values));                               \
			for (int n = 0; n < NR_READS; n++) {                            \
				read;                                                   \
				asm volatile("" : : : "memory");                        \
			}                                                               \
			spent = meter() - start;                                        \
			best = spent < best ? spent : best;                             \
			spent = (values)[0] - first;                                    \
			own = spent < own ? spent : own;                                \
		}                                                                       \
		if (!own)                                                               \
			errx(1, "the counters stood still");                            \
		printf("%.0f %.0f\n", (double)best / NR_READS, (double)own / NR_READS); \
	} while (0)

/* Prints the cost of a marker's begin and end, with their loop, from the best run. */
#define METER_PAIRS(begin, end)                              \
	do {                                                 \
		uint64_t best = UINT64_MAX, spent;           \
		for (int run = 0; run < NR_RUNS; run++) {    \
			spent = meter();                     \
			for (int n = 0; n < NR_PAIRS; n++) { \
				begin;                       \
				end;                         \
			}                                    \
			spent = meter() - spent;             \
			best = spent < best ? spent : best;  \
		}                                            \
		printf("%.0f\n", (double)best / NR_PAIRS);   \
	} while (0)

#endif /* BENCH_METER_H */
