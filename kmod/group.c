// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/moduleparam.h>
#include <linux/sched/signal.h>
#include <linux/user_namespace.h>

#include <pmcmod/codes.h>

#include "compat.h"
#include "group.h"

#define NO_GROUP (-1L)

#define CAPABILITY_HINT "That needs CAP_PERFMON. Count your own commands in user mode, or ask root."

static long group = NO_GROUP;

static int set_group(const char *text, const struct kernel_param *param)
{
	long gid;

	if (kstrtol(text, 10, &gid) || gid < NO_GROUP || gid >= U32_MAX)
		return -EINVAL;
	WRITE_ONCE(group, gid);
	return 0;
}

static const struct kernel_param_ops group_ops = { .set = set_group, .get = param_get_long };
module_param_cb(group, &group_ops, &group, 0644);
MODULE_PARM_DESC(group, "The id of a group whose members may count their own tasks in user mode");

bool pmcmod_group_has_current(void)
{
	const long gid = READ_ONCE(group);

	return gid != NO_GROUP && in_egroup_p(make_kgid(&init_user_ns, gid));
}

static int refuse(struct pmcmod_refusal *refusal, const char *what)
{
	return pmcmod_refuse(refusal, PMCMOD_REASON_PERMISSION, CAPABILITY_HINT,
			     "members of pmcmod's group may not %s", what);
}

static int refuse_event(struct pmcmod_refusal *refusal, unsigned int set, unsigned int event,
			const char *what)
{
	refusal->set = set;
	refusal->why.event = event;
	return refuse(refusal, what);
}

int pmcmod_group_restrict(struct pmcmod_config *config, struct pmcmod_refusal *refusal)
{
	if (config->scope == PMCMOD_SCOPE_CPU || config->scope == PMCMOD_SCOPE_CGROUP)
		return refuse(refusal, "count whole CPUs or cgroups");
	if (pmcmod_config_exclusive(config) || !pmcmod_config_wants_selftest(config))
		return refuse(refusal, "keep the counters from others");

	for (unsigned int i = 0; i < config->nr_sets; i++) {
		for (unsigned int j = 0; j < config->sets[i].nr_events; j++) {
			struct pmc_event *event = &config->sets[i].events[j];

			if (!(event->flags & PMCMOD_EVENT_NO_KERNEL))
				return refuse_event(refusal, i, j, "count in the kernel");
			event->flags |= PMCMOD_EVENT_NO_HYPERVISOR;
		}
	}
	/* POWER would let every process read the counters, so members read through the lease. */
	if (IS_ENABLED(CONFIG_PPC64))
		config->flags &= ~PMCMOD_SESSION_USER_READ;
	config->restricted = true;
	return 0;
}

int pmcmod_group_check_plan(const struct pmcmod_config *config, struct pmcmod_refusal *refusal)
{
	if (config->core.value)
		return refuse(refusal, "set MMCRC, which all threads of a core share");
	for (unsigned int i = 0; i < config->nr_sets; i++) {
		for (unsigned int j = 0; j < config->sets[i].nr_events; j++) {
			if (IS_ENABLED(CONFIG_X86) &&
			    (config->sets[i].events[j].code & INTEL_ANY_THREAD))
				return refuse_event(refusal, i, j, "count sibling threads");
		}
	}
	return 0;
}

static bool has_ids_of(const struct cred *theirs, const struct cred *ours)
{
	return uid_eq(theirs->uid, ours->uid) && uid_eq(theirs->euid, ours->uid) &&
	       uid_eq(theirs->suid, ours->uid) && gid_eq(theirs->gid, ours->gid) &&
	       gid_eq(theirs->egid, ours->gid) && gid_eq(theirs->sgid, ours->gid);
}

/* Whoever makes a user namespace has every capability in it, and in those below. */
static bool has_no_more_capabilities(const struct cred *theirs, const struct cred *ours)
{
	const struct user_namespace *ns = theirs->user_ns;

	if (ns == ours->user_ns)
		return cap_issubset(theirs->cap_permitted, ours->cap_permitted);
	while (ns && ns->parent != ours->user_ns)
		ns = ns->parent;
	return ns && uid_eq(ns->owner, ours->euid);
}

/* This repeats the rule of ptrace_may_access(), which is not exported. */
bool pmcmod_group_owns_task(struct task_struct *task)
{
	const struct cred *theirs = __task_cred(task), *ours = current_cred();

	if (same_thread_group(task, current))
		return true;
	if (!has_ids_of(theirs, ours) || !has_no_more_capabilities(theirs, ours))
		return false;
	/* A task stops being dumpable before it takes on other ids; see commit_creds(). */
	smp_rmb();
	return pmcmod_task_is_dumpable(task);
}

int pmcmod_group_refuse_task(pid_t pid, struct pmcmod_refusal *refusal)
{
	return pmcmod_refuse(refusal, PMCMOD_REASON_PERMISSION, CAPABILITY_HINT,
			     "task %d is another user's, or runs a set-id or undumpable program",
			     pid);
}
