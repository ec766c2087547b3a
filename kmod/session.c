// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/pid.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "compat.h"
#include "grant.h"
#include "group.h"
#include "pmu.h"
#include "quota.h"
#include "sample/ring.h"
#include "sample/sampler.h"
#include "scope/scope.h"
#include "scope/task_pool.h"
#include "session.h"
#include "smp.h"

DEFINE_MUTEX(pmcmod_session_lock);
static DEFINE_XARRAY(sessions);
static unsigned int nr_sessions;
static u64 last_id;

/* The CPU scope needs no operations: its contexts are in scope from the start. */
static const struct pmcmod_scope_ops *const scopes[] = {
	[PMCMOD_SCOPE_PROCESS] = &pmcmod_pids_scope,
	[PMCMOD_SCOPE_THREAD] = &pmcmod_pids_scope,
	[PMCMOD_SCOPE_SELF] = &pmcmod_self_scope,
	[PMCMOD_SCOPE_CGROUP] = &pmcmod_cgroup_scope,
};

struct pmcmod_session *pmcmod_session_draft(unsigned int nr_sets)
{
	struct pmcmod_session *draft = kzalloc_obj(*draft, GFP_KERNEL_ACCOUNT);

	if (!draft)
		return NULL;
	if (pmcmod_config_init(&draft->config, nr_sets)) {
		pmcmod_session_discard(draft);
		return NULL;
	}
	INIT_LIST_HEAD(&draft->kernel_counters);
	draft->owner = current_euid();
	draft->quota_user = pmcmod_quota_user();
	draft->creator = get_pid(task_tgid(current));
	return draft;
}

void pmcmod_session_discard(struct pmcmod_session *draft)
{
	pmcmod_pool_destroy(draft->tasks);
	pmcmod_smp_detach(draft);
	pmcmod_rings_free(draft->rings);
	if (draft->mm)
		mmdrop(draft->mm);
	put_pid(draft->creator);
	pmcmod_config_free(&draft->config);
	kfree(draft);
}

struct pmcmod_session *pmcmod_session_next(u64 id)
{
	unsigned long index = id;

	lockdep_assert_held(&pmcmod_session_lock);
	return xa_find(&sessions, &index, ULONG_MAX, XA_PRESENT);
}

struct pmcmod_session *pmcmod_session_find(u64 id)
{
	lockdep_assert_held(&pmcmod_session_lock);
	return xa_load(&sessions, id);
}

static int session_start(struct pmcmod_session *session, bool wait, struct pmcmod_refusal *refusal)
{
	if (pmcmod_is_locked_down())
		return pmcmod_refuse(refusal, PMCMOD_REASON_PERMISSION,
				     "Boot with lockdown=integrity, which allows counting.",
				     "the kernel is locked down for confidentiality");
	return pmcmod_smp_start(session, wait, refusal);
}

int pmcmod_session_act(struct pmcmod_session *session, enum pmcmod_action action, bool wait,
		       struct pmcmod_refusal *refusal)
{
	lockdep_assert_held(&pmcmod_session_lock);
	if (action == PMCMOD_ACTION_START)
		return session_start(session, wait, refusal);
	if (action == PMCMOD_ACTION_STOP) {
		session->stops += session->running;
		pmcmod_smp_stop(session);
		return 0;
	}
	if (session->sampling)
		return pmcmod_refuse(refusal, PMCMOD_REASON_INVALID, "Make a new session.",
				     "a sampling session cannot be reset");
	session->resets++;
	pmcmod_smp_reset(session);
	if (session->config.flags & PMCMOD_SESSION_PER_THREAD)
		pmcmod_tasks_reset_threads(session);
	return 0;
}

/* A thread's record has one place for each event, on whichever core it runs. */
static bool suits_record(const struct pmcmod_config *config)
{
	for (unsigned int i = 0; i < config->nr_sets; i++) {
		if (config->sets[i].nr_events != config->sets[0].nr_events)
			return false;
	}
	return config->nr_sets == config->nr_known_pmus &&
	       hweight32(config->pmus) == config->nr_sets;
}

static int session_validate(struct pmcmod_session *draft, struct pmcmod_refusal *refusal)
{
	int err;

	err = pmcmod_config_plan(&draft->config, refusal);
	if (!err && draft->config.restricted)
		err = pmcmod_group_check_plan(&draft->config, refusal);
	if (err)
		return err;
	if (draft->config.scope == PMCMOD_SCOPE_SELF && !suits_record(&draft->config))
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_INVALID,
			"Give each core type one set, all of the same length.",
			"a thread that measures itself cannot rotate sets or skip a core type");
	if (pmcmod_config_samples(&draft->config) &&
	    hweight32(draft->config.pmus) != draft->config.nr_sets)
		return pmcmod_refuse(refusal, PMCMOD_REASON_CONFLICT,
				     "Sample only as many events as fit the counters together.",
				     "a sampling session cannot rotate sets");
	return 0;
}

int pmcmod_session_prepare(struct pmcmod_session *draft, struct pmcmod_lease *lease,
			   struct pmcmod_refusal *refusal)
{
	const struct pmcmod_scope_ops *scope = scopes[draft->config.scope];
	int err = session_validate(draft, refusal);

	/* A thread that joins its process's session takes nothing more, so skip its quota. */
	if (!err && draft->config.restricted && draft->config.scope != PMCMOD_SCOPE_SELF) {
		mutex_lock(&pmcmod_session_lock);
		err = pmcmod_quota_check(draft, refusal);
		mutex_unlock(&pmcmod_session_lock);
	}
	if (!err)
		err = pmcmod_smp_attach(draft);
	if (!err && pmcmod_config_samples(&draft->config))
		err = pmcmod_samplers_attach(draft, lease, refusal);
	if (!err && scope && scope->prepare)
		err = scope->prepare(draft, refusal);
	return err;
}

/* Makes a session of @draft, or leaves it a draft. */
static int session_set_up(struct pmcmod_session *draft, const struct pmcmod_target *target,
			  struct pmcmod_refusal *refusal)
{
	const struct pmcmod_scope_ops *scope = scopes[draft->config.scope];
	int err;

	if (nr_sessions == PMCMOD_MAX_SESSIONS)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_CONFLICT,
			"Wait for some to end. 'pmcctl status' lists them.",
			"the machine has %u sessions, which is the most that pmcmod allows",
			nr_sessions);
	err = draft->config.restricted ? pmcmod_quota_check(draft, refusal) : 0;
	if (err)
		return err;
	draft->id = last_id + 1;
	err = xa_insert(&sessions, draft->id, draft, GFP_KERNEL);
	if (err)
		return err;
	err = scope ? scope->attach(draft, target, refusal) : 0;
	if (err)
		goto erase;

	if (draft->config.flags & PMCMOD_SESSION_STOPPED)
		err = pmcmod_smp_check_fit(draft, target->wait, refusal);
	else
		err = session_start(draft, target->wait, refusal);
	if (err)
		goto detach_scope;
	last_id = draft->id;
	nr_sessions++;
	return 0;

detach_scope:
	if (scope)
		scope->detach(draft);
erase:
	xa_erase(&sessions, draft->id);
	return err;
}

/* The session in which other threads of the caller's process measure themselves, or NULL. */
static struct pmcmod_session *find_own_process(void)
{
	struct pmcmod_session *session;
	unsigned long id;

	xa_for_each(&sessions, id, session) {
		if (session->mm == current->mm)
			return session;
	}
	return NULL;
}

static int session_join(struct pmcmod_session *session, const struct pmcmod_session *draft,
			struct pmcmod_lease *lease, struct pmcmod_refusal *refusal)
{
	if (session->config.flags == draft->config.flags &&
	    session->config.restricted == draft->config.restricted &&
	    pmcmod_config_same_events(&session->config, &draft->config))
		return pmcmod_tasks_join(session, lease->record, refusal);

	refusal->session = session->id;
	return pmcmod_refuse(
		refusal, PMCMOD_REASON_BUSY,
		"Give all threads the same events, in the same order, with the same options.",
		"another thread of this process counts something else, in session %llu",
		session->id);
}

/* Has the calling thread measure itself, in *@session: its process's, or else @draft. */
static int session_add_self(struct pmcmod_session *draft, const struct pmcmod_target *target,
			    struct pmcmod_session **session, struct pmcmod_refusal *refusal)
{
	struct pmcmod_session *existing = find_own_process();
	struct pmcmod_lease *lease = target->lease;
	struct pmcmod_grant *grant = NULL;
	int err;

	if (draft->config.flags & PMCMOD_SESSION_USER_READ)
		grant = pmcmod_grant_get(current->mm, refusal);
	if (IS_ERR(grant))
		return PTR_ERR(grant);

	if (existing) {
		*session = existing;
		err = session_join(existing, draft, lease, refusal);
	} else {
		draft->mm = current->mm;
		mmgrab(draft->mm);
		err = session_set_up(draft, target, refusal);
	}
	if (err) {
		pmcmod_grant_put(grant);
		return err;
	}
	lease->thread = current;
	lease->grant = grant;
	return 0;
}

struct pmcmod_session *pmcmod_session_create(struct pmcmod_session *draft,
					     const struct pmcmod_target *target,
					     struct pmcmod_refusal *refusal)
{
	struct pmcmod_session *session = draft;
	int err;

	lockdep_assert_held(&pmcmod_session_lock);
	if (target->lease && target->lease->session)
		err = pmcmod_refuse(refusal, PMCMOD_REASON_INVALID, "Open /dev/pmcmod again.",
				    "the lease has served session %llu already",
				    target->lease->session);
	else if (draft->config.scope == PMCMOD_SCOPE_SELF)
		err = session_add_self(draft, target, &session, refusal);
	else
		err = session_set_up(draft, target, refusal);
	if (err || session != draft)
		pmcmod_session_discard(draft);
	if (err)
		return ERR_PTR(err);

	if (target->lease) {
		session->nr_leases++;
		target->lease->session = session->id;
		if (session->rings && session->config.restricted)
			pmcmod_quota_add_rings(target->lease, session);
		/* Pairs with the acquires of mmap and poll, which take no lock. */
		smp_store_release(&target->lease->rings, session->rings);
		session->rings = NULL;
	}
	return session;
}

void pmcmod_session_destroy(struct pmcmod_session *session)
{
	const struct pmcmod_scope_ops *scope = scopes[session->config.scope];

	lockdep_assert_held(&pmcmod_session_lock);
	xa_erase(&sessions, session->id);
	nr_sessions--;
	pmcmod_smp_stop(session);
	if (scope)
		scope->detach(session);
	pmcmod_session_discard(session);
}

/*
 * The grant lasts as long as the lease, even if someone has deleted the session:
 * a thread may be about to read a counter, and that must not fault.
 */
void pmcmod_session_end_lease(struct pmcmod_lease *lease)
{
	struct pmcmod_session *session = pmcmod_session_find(lease->session);

	pmcmod_quota_remove_rings(lease);
	pmcmod_grant_put(lease->grant);
	if (session && !--session->nr_leases)
		pmcmod_session_destroy(session);
	else if (session)
		pmcmod_tasks_leave(session, lease->thread, lease->record);
	else if (lease->grant && !pmcmod_grants_exist())
		pmcmod_smp_replan(cpu_possible_mask);
}

void pmcmod_sessions_exit(void)
{
	struct pmcmod_session *session;

	mutex_lock(&pmcmod_session_lock);
	while ((session = pmcmod_session_next(0)))
		pmcmod_session_destroy(session);
	mutex_unlock(&pmcmod_session_lock);
}
