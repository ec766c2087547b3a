/* SPDX-License-Identifier: GPL-2.0 */
/* A sampling session and a reader of its rings, which share no code with pmcctl. */
#ifndef SELFTESTS_RINGS_H
#define SELFTESTS_RINGS_H

#include "stress.h"

#define RINGS_MAX_CPUS	 2048
#define RINGS_MAX_EVENTS 2

/* The bytes of a sample without a stack */
#define PLAIN_SAMPLE_SIZE 56

/* What the samples that were read had in them */
struct sample_tally {
	u64 samples;
	u64 of_event[RINGS_MAX_EVENTS];
	u64 periods;
	u64 of_pid;	 /* those of the process in struct rings */
	u64 in_loop;	 /* in sampled_loop() */
	u64 from_caller; /* with a stack that shows what called the loop */
	u64 in_kernel;
	u64 kernel_addresses; /* in the stacks too */
	u64 malformed;	      /* of the wrong size, type or CPU, or out of order */
};

struct rings {
	struct raw raw;
	u64 id;
	int lease;
	pid_t pid;
	u32 size;
	bool stacks;
	struct pmcmod_ring *headers[RINGS_MAX_CPUS];
	struct sample_tally tally;
};

/* Makes the session, with a lease of its own, and maps its rings if that worked. */
struct answer rings_open(struct rings *rings, struct order order);
/* Adds what the rings hold to the tally. */
void rings_drain(struct rings *rings);
/* Stops the session, drains it, and returns its counts. */
struct answer rings_stop(struct rings *rings);
/* This ends the session. */
void rings_close(struct rings *rings);

/* Whether a session with these flags takes the interrupt itself, rather than through perf. */
bool uses_own_handler(u32 flags);
/* Turns on the memory controller. False if rings cannot be charged to a cgroup here. */
bool rings_are_charged(void);

/* Retires @instructions in user mode, in a function that samples can be told to be in. */
void sampled_loop(u64 instructions);

#endif /* SELFTESTS_RINGS_H */
