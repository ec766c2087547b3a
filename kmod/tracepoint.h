/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks on the kernel's tracepoints, which are not exported but can be found by name. */
#ifndef PMCMOD_TRACEPOINT_H
#define PMCMOD_TRACEPOINT_H

#include <linux/tracepoint.h>

#include "refusal.h"

/**
 * struct pmcmod_hook - a function to call at a tracepoint
 * @name: the tracepoint's
 * @probe: untyped, so its owner checks it with check_trace_callback_type_NAME()
 * @tracepoint: NULL until it has been looked for
 * @registered: whether @probe is being called
 */
struct pmcmod_hook {
	const char *name;
	void *probe;
	struct tracepoint *tracepoint;
	bool registered;
};

/*
 * Registering skips the hooks that are registered already, and unregistering those that are
 * not. The caller holds the session lock, or is unloading the module.
 */
int pmcmod_hooks_register(struct pmcmod_hook *hooks, size_t nr, struct pmcmod_refusal *refusal);
void pmcmod_hooks_unregister(struct pmcmod_hook *hooks, size_t nr);
/* Waits for the probes that were running as they were unregistered. */
void pmcmod_hooks_exit(void);

#endif /* PMCMOD_TRACEPOINT_H */
