/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes that may be using the PMU through perf: those with perf events
 * open, and virtual machines, for whose counters KVM opens events in the kernel.
 */
#ifndef PMCCTL_PERF_USERS_H
#define PMCCTL_PERF_USERS_H

#include "session.h"

/* Each writes "perf (pid 12), top (pid 34)" for those we can see; false if there are none. */
bool perf_users_find(char *text, size_t size);
bool perf_users_find_vms(char *text, size_t size);
/* Writes "top (pid 34)". */
void perf_users_describe(pid_t pid, char *text, size_t size);
/* Writes a clause that names all of them, to follow a statement that perf has the counters. */
void perf_users_explain(char *text, size_t size);

/* On an x86 host with running guests, says what a new session counts of them, and does to them. */
void perf_users_warn_of_vms(const struct session_request *request, struct notes *notes);

#endif /* PMCCTL_PERF_USERS_H */
