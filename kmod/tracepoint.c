// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/smp.h>

#include "tracepoint.h"

static bool ever_registered;

static void match_name(struct tracepoint *tracepoint, void *arg)
{
	struct pmcmod_hook *hook = arg;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

static int hook_register(struct pmcmod_hook *hook, struct pmcmod_refusal *refusal)
{
	int err;

	if (hook->registered)
		return 0;
	if (!hook->tracepoint)
		for_each_kernel_tracepoint(match_name, hook);
	if (!hook->tracepoint)
		return pmcmod_refuse(refusal, PMCMOD_REASON_UNSUPPORTED,
				     "Count whole CPUs instead.",
				     "this kernel has no %s tracepoint", hook->name);
	err = tracepoint_probe_register(hook->tracepoint, hook->probe, NULL);
	hook->registered = !err;
	ever_registered |= !err;
	return err;
}

int pmcmod_hooks_register(struct pmcmod_hook *hooks, size_t nr, struct pmcmod_refusal *refusal)
{
	for (size_t i = 0; i < nr; i++) {
		const int err = hook_register(&hooks[i], refusal);

		if (err) {
			pmcmod_hooks_unregister(hooks, i);
			return err;
		}
	}
	return 0;
}

void pmcmod_hooks_unregister(struct pmcmod_hook *hooks, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (hooks[i].registered)
			tracepoint_probe_unregister(hooks[i].tracepoint, hooks[i].probe, NULL);
		hooks[i].registered = false;
	}
}

static void do_nothing(void *unused)
{
}

void pmcmod_hooks_exit(void)
{
	if (!ever_registered)
		return;
	tracepoint_synchronize_unregister();
	/* A probe may have sent an interrupt without waiting for it. Ours queues behind that. */
	cpus_read_lock();
	on_each_cpu(do_nothing, NULL, true);
	cpus_read_unlock();
}
