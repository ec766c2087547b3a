/* SPDX-License-Identifier: GPL-2.0 */
/* For a test in a KVM guest of the lab: makes the host act, through the lab's on-host command. */
#ifndef SELFTESTS_KVM_HOST_H
#define SELFTESTS_KVM_HOST_H

#include "command.h"

/* Whether this is such a guest. */
bool has_kvm_host(void);
/* Runs one line of shell on the host. Its errors are part of the output. */
struct output on_host(const char *fmt, ...) __printf(1, 2);
/* "pmcctl ... --json" on the host, which loads pmcmod.ko first if need be. */
struct output host_pmcctl(const char *args);

/*
 * A shell command for the guest that starts perf on the host, with @nr events pinned to each CPU,
 * and ends once they count. They take precedence over the events that back a guest's counters.
 */
char *host_take_counters_command(int nr);
/* Ends that perf, and waits until it has gone. */
void host_give_back_counters(void);
/* Ends whatever these functions started on the host. */
void host_clean_up(void);

#endif /* SELFTESTS_KVM_HOST_H */
