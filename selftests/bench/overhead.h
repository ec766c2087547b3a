/* SPDX-License-Identifier: GPL-2.0 */
/* Each measurement prints its figures on one line, or exits with the reason. */
#ifndef BENCH_OVERHEAD_H
#define BENCH_OVERHEAD_H

#include <linux/perf_event.h>

#include <pmcctl.h>

#include "meter.h"

/* The four events, through each tool */
struct pmcctl_region *open_region(void);
struct pmcctl_session *open_session(struct pmcctl_options *options);
void open_perf_group(pid_t pid, int cpu, int fds[NR_EVENTS]);
int open_perf(const struct perf_event_attr *attr, pid_t pid, int cpu, int leader);
void read_perf_group(int leader, uint64_t values[1 + NR_EVENTS]);

uint64_t median(uint64_t *values, size_t nr);

void bench_read(char **args);
void bench_switch(char **args);
void bench_exits(char **args);
void bench_threads(char **args);
void bench_command(char **args);
void bench_wall(char **args);
void bench_cpus(char **args);

#endif /* BENCH_OVERHEAD_H */
