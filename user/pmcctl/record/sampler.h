/* SPDX-License-Identifier: GPL-2.0 */
/* The module's session of a recording, and its rings. */
#ifndef PMCCTL_RECORD_SAMPLER_H
#define PMCCTL_RECORD_SAMPLER_H

#include "../perfdata/writer.h"
#include "client/handle.h"
#include "options.h"

/* All zeros is a closed sampler. */
struct sampler {
	struct session_handle handle;
	struct sampler_cpu *cpus;
	size_t nr_cpus;
};

/* @command is the pid of the forked command. The caller closes @sampler even on failure. */
int sampler_open(struct sampler *sampler, struct cli *cli, struct client *client,
		 const struct record_options *options, const struct event_list *events,
		 pid_t command);
void sampler_close(struct sampler *sampler);

/* Moves the samples from the rings to the file. */
void sampler_drain(struct sampler *sampler, struct writer *writer);
/* Once the session is stopped, fills in the totals of the writer's events. */
int sampler_read_totals(struct sampler *sampler, struct writer *writer, struct cli *cli);

#endif /* PMCCTL_RECORD_SAMPLER_H */
