/* SPDX-License-Identifier: GPL-2.0 */
/* A session, its events and its registers, as text and as JSON. */
#ifndef PMCCTL_SESSION_VIEW_H
#define PMCCTL_SESSION_VIEW_H

#include "cli.h"
#include "client/layout.h"
#include "client/session.h"

json_t *json_cpus(const struct cpulist *cpus);
void print_cpus(FILE *out, const struct cpulist *cpus);

json_t *json_regs(const struct reg_list *regs);
void print_regs(FILE *out, const struct reg_list *regs);

/* "session", "state", "scope" and "cpus" */
json_t *json_session(const struct session *session);
/* "all tasks on CPUs 0-3" */
void print_scope(FILE *out, const struct session *session);

/* Adds "events", "sets", and with one set "registers". @list has the names, or is NULL. */
void json_add_layout(json_t *object, const struct layout *layout, const struct target *target,
		     const struct event_list *list);
void print_layout(FILE *out, const struct layout *layout, const struct target *target,
		  const struct event_list *list);

#endif /* PMCCTL_SESSION_VIEW_H */
