/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests that mistreat the module share. */
#ifndef SELFTESTS_STRESS_H
#define SELFTESTS_STRESS_H

#include <sys/types.h>

#include "raw.h"

/* For a case whose length the environment or a debug kernel decides */
#define LONG_CASE(fixture, name) TEST_F_TIMEOUT(fixture, name, 86400)

/* How a session samples, if it has a period or a frequency */
struct sampling_order {
	u64 period;
	u32 frequency;
	u32 ring_size;
	u64 code; /* in place of the order's event */
	bool with_kernel;
	unsigned int extra_events; /* copies of the first, each with twice the period before it */
};

/* A session that counts user-mode instructions. All zeros asks for a detached one on all CPUs. */
struct order {
	enum pmcmod_scope scope;
	u32 flags;
	unsigned int extra_sets; /* on each core type, to rotate as fast as is allowed */
	pid_t pid;
	int lease;
	int cgroup; /* a descriptor of its directory */
	bool wait;
	bool cycles; /* in place of instructions */
	u32 max_tasks;
	const int *cpu;
	struct sampling_order sampling;
};

struct nl_msg *order_request(const struct raw *raw, const struct order *order);
struct answer order_place(const struct raw *raw, const struct order *order);
struct answer session_act(const struct raw *raw, u64 id, enum pmcmod_action action);
struct answer session_counts(const struct raw *raw, u64 id);
unsigned int sessions_alive(const struct raw *raw);
/* Returns a descriptor, or -1. */
int lease_open(void);

/* Until machine_clean_up(). */
void make_watchdog_yield(void);
/*
 * perf finds an emulator's interrupts so slow that it lowers its limit to a sample for each tick.
 * Either way this puts the limit back, and @adapts says whether perf may lower it again.
 */
void perf_reset_sample_rate(bool adapts);
/* An event for this thread's user-mode instructions, or -1. With a period of 0 it only counts. */
int perf_open_instructions(u64 sample_period);
/* Whether each counts a loop of known length, and perf samples it; if not, they say why. */
bool perf_counts_right(void);
bool module_counts_right(void);

/* In the x86 lab: raises NMIs that no counter caused, each followed by @instructions in a loop. */
void raise_foreign_nmis(unsigned int nr, u64 instructions);
/* Those that the kernel has logged as no handler's */
long unclaimed_nmis(void);

/* These return an errno, or 0. */
int module_load(void);
int module_unload(void);

/* Repeats @step in a child until end_child(), or until this process dies. */
pid_t repeat_in_child(void (*step)(void));
/* Returns whether it was still running. */
bool end_child(pid_t pid);
/* A step that forks, and in the child starts a thread or execs. */
void breed(void);

/* A number from the environment. */
u64 setting(const char *name, u64 otherwise);
/* From SEED, which it logs; a @stream for each process keeps their choices apart. */
void dice_seed(unsigned int stream);
/* From one of a run of seeds. Neighbours give unrelated choices. */
void dice_seed_with(u64 seed);
u64 dice_bits(void);
/* 0 to @sides - 1 */
u32 dice(u32 sides);

#endif /* SELFTESTS_STRESS_H */
