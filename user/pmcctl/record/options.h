/* SPDX-License-Identifier: GPL-2.0 */
/* record's command line. */
#ifndef PMCCTL_RECORD_OPTIONS_H
#define PMCCTL_RECORD_OPTIONS_H

#include "../options.h"
#include "../scope.h"

struct record_options {
	struct event_options events;
	u32 mode_flags; /* enum pmcmod_event_flag, for events that name no mode */
	u64 period;	/* these two are for events without a rate of their own */
	u64 frequency;
	bool stacks;

	struct scope_options scope;
	const char *cgroup;
	u64 delay_ms;

	const char *path;
	u32 ring_size;
	bool keep_watchdog;
	bool exclusive;
	bool shared;
	bool quiet;
};

extern const struct argp record_argp;

#endif /* PMCCTL_RECORD_OPTIONS_H */
