/* SPDX-License-Identifier: GPL-2.0 */
/* Has the kernel's perf driver and pmcmod count the same events, in turn. See docs/perf.md. */
#ifndef SELFTESTS_ORACLE_H
#define SELFTESTS_ORACLE_H

#include <linux/perf_event.h>

#include "client/session.h"
#include "machine.h"

#define TRIAL_MAX 16

/* The source of our tables and rules */
#define OUR_LINUX LINUX(7, 3)

/* One core type, on whose first CPU the test runs */
struct oracle {
	struct client *client;
	struct event_list list; /* all that has been parsed */
	const struct target_pmu *pmu;
	const struct catalog *catalog;
	unsigned int core;
	unsigned int cpu;
	u32 type; /* perf's number for the PMU */
};

/* Events that count together, as each side is asked for them */
struct trial {
	struct event events[TRIAL_MAX];
	struct perf_event_attr attrs[TRIAL_MAX];
	unsigned int nr;
	bool per_task;
};

/* What the live registers say about one event, wherever it was placed */
struct sighting {
	unsigned int counter;
	u64 code;   /* on POWER, only the unit, combine and selector fields */
	u64 extra;  /* the companion register, or the event's part of MMCR3 */
	u64 levels; /* the privilege filter */
	u64 count;
};

struct outcome {
	bool accepted;
	struct pmcctl_error refusal;
	struct sighting events[TRIAL_MAX];
	u64 placed[TRIAL_MAX]; /* the codes that pmcmod chose */
	u64 shared[3];	       /* the rest of MMCR1, MMCR2 and MMCRA */
};

/* Whether the registers can be seen, and perf has a driver made for this model. */
bool oracle_is_available(void);
/* Pauses the watchdog until machine_clean_up(). False past the last core type. */
bool oracle_open(struct oracle *oracle, unsigned int core);
void oracle_close(struct oracle *oracle);

/* False if the parser refuses @text. */
bool oracle_parse(struct oracle *oracle, const char *text, struct event *event);
/* By the kernel's own description of the terms in the event's perf spelling. */
struct perf_event_attr oracle_attr(const struct oracle *oracle, const struct pmc_event *hw);

/* Empty on POWER. On x86 it counts instructions, which the other counts are measured against. */
void trial_init(struct oracle *oracle, struct trial *trial);
void trial_add(const struct oracle *oracle, struct trial *trial, const struct event *event);
void trial_by_perf(const struct oracle *oracle, const struct trial *trial, struct outcome *perf);
void trial_by_pmcmod(const struct oracle *oracle, const struct trial *trial, struct outcome *ours);
/* In verdict, registers and counts */
bool outcomes_agree(const struct trial *trial, const struct outcome *perf,
		    const struct outcome *ours);
void outcomes_log(const struct trial *trial, const struct outcome *perf,
		  const struct outcome *ours);

/* In oracle_view.c: the architectures' registers, and what their counts must be. */
#define ORACLE_LOOP (ON_POWER ? 100000000 : 1000000)
void oracle_loop(void);

void view_registers(const struct oracle *oracle, unsigned int nr, struct outcome *outcome);
bool counts_agree(const struct outcome *perf, const struct outcome *ours, unsigned int index);

#endif /* SELFTESTS_ORACLE_H */
