// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/pid.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "compat.h"
#include "crew.h"
#include "hw/hw.h"
#include "pmu.h"
#include "session.h"
#include "task.h"

DEFINE_MUTEX(pmcmod_session_lock);
static LIST_HEAD(sessions);
static u64 last_id;
static bool asleep;

struct pmcmod_session *pmcmod_session_draft(unsigned int nr_sets)
{
	struct pmcmod_session *draft = kzalloc_obj(*draft, GFP_KERNEL_ACCOUNT);

	if (!draft)
		return NULL;
	if (pmcmod_work_init(&draft->work, nr_sets)) {
		pmcmod_session_discard(draft);
		return NULL;
	}
	draft->owner = current_euid();
	draft->creator = get_pid(task_tgid(current));
	return draft;
}

void pmcmod_session_discard(struct pmcmod_session *draft)
{
	/*
	 * If it was deleted under its leases, a thread may have been about to read
	 * a counter. That must not fault, so the process keeps the right.
	 */
	if (draft->work.reader && !draft->nr_leases)
		pmcmod_hw_revoke(draft->work.reader);
	if (draft->mm)
		mmdrop(draft->mm);
	put_pid(draft->creator);
	pmcmod_work_free(&draft->work);
	kfree(draft);
}

struct pmcmod_session *pmcmod_session_next(u64 id)
{
	struct pmcmod_session *session;

	lockdep_assert_held(&pmcmod_session_lock);
	list_for_each_entry(session, &sessions, link) {
		if (session->work.id >= id)
			return session;
	}
	return NULL;
}

struct pmcmod_session *pmcmod_session_find(u64 id)
{
	struct pmcmod_session *session = pmcmod_session_next(id);

	return session && session->work.id == id ? session : NULL;
}

static int session_start(struct pmcmod_session *session, struct pmcmod_refusal *refusal)
{
	if (security_locked_down(LOCKDOWN_PERF))
		return pmcmod_refuse(refusal, PMCMOD_REASON_PERMISSION,
				     "Boot with lockdown=integrity, which allows counting.",
				     "the kernel is locked down for confidentiality");
	if (asleep)
		return pmcmod_refuse(refusal, PMCMOD_REASON_BUSY, "Try again when it has resumed.",
				     "the machine is going to sleep");
	return pmcmod_crew_start(&session->work, !(session->flags & PMCMOD_SESSION_NO_TRIAL),
				 refusal);
}

int pmcmod_session_act(struct pmcmod_session *session, enum pmcmod_action action,
		       struct pmcmod_refusal *refusal)
{
	lockdep_assert_held(&pmcmod_session_lock);
	if (action == PMCMOD_ACTION_START)
		return session_start(session, refusal);
	if (action == PMCMOD_ACTION_STOP) {
		session->stops += session->work.running;
		pmcmod_crew_stop(&session->work);
	} else {
		session->resets++;
		pmcmod_crew_reset(&session->work);
	}
	return 0;
}

/* A thread's record has one place for each event, on whichever core it runs. */
static bool suits_record(const struct pmcmod_work *work)
{
	unsigned long pmus = 0;

	for (unsigned int i = 0; i < work->nr_sets; i++) {
		if (__test_and_set_bit(work->sets[i].pmu, &pmus) ||
		    work->sets[i].nr_events != work->sets[0].nr_events)
			return false;
	}
	return work->nr_sets == pmcmod_pmu_count();
}

static int session_validate(struct pmcmod_session *session, struct pmcmod_refusal *refusal)
{
	int err;

	cpus_read_lock();
	err = pmcmod_work_plan(&session->work, refusal);
	if (!err && session->scope == PMCMOD_SCOPE_SELF && !suits_record(&session->work))
		err = pmcmod_refuse(
			refusal, PMCMOD_REASON_INVALID,
			"Give each core type one set, all of the same length.",
			"a thread that measures itself cannot rotate sets or skip a core type");
	cpus_read_unlock();
	return err;
}

static int session_add_thread(struct pmcmod_session *session, struct pmcmod_lease *lease,
			      struct pmcmod_refusal *refusal)
{
	memset(lease->record, 0, sizeof(*lease->record));
	lease->record->nr_events = session->work.sets[0].nr_events;
	return pmcmod_tasks_join(lease->record, refusal);
}

static int session_add_tasks(struct pmcmod_session *session, const pid_t *pids,
			     unsigned int nr_pids, struct pmcmod_lease *lease,
			     struct pmcmod_refusal *refusal)
{
	int err = 0;

	if (session->scope == PMCMOD_SCOPE_SELF)
		return session_add_thread(session, lease, refusal);

	for (unsigned int i = 0; i < nr_pids && !err; i++)
		err = pmcmod_tasks_attach(pids[i], session->scope == PMCMOD_SCOPE_PROCESS,
					  session->flags & PMCMOD_SESSION_ON_EXEC, refusal);
	pmcmod_tasks_sync();
	return err;
}

static int session_set_up(struct pmcmod_session *session, const pid_t *pids, unsigned int nr_pids,
			  struct pmcmod_lease *lease, struct pmcmod_refusal *refusal)
{
	struct pmcmod_work *work = &session->work;
	int err;

	work->id = last_id + 1;
	err = session_validate(session, refusal) ?: pmcmod_crew_enlist(work, refusal);
	if (err)
		return err;

	if (work->per_task) {
		err = pmcmod_tasks_begin(session->max_tasks,
					 session->flags & PMCMOD_SESSION_INHERIT, refusal);
		if (err)
			goto dismiss;
		err = session_add_tasks(session, pids, nr_pids, lease, refusal);
		if (err)
			goto end_tasks;
	}
	if (!(session->flags & PMCMOD_SESSION_STOPPED)) {
		err = session_start(session, refusal);
		if (err)
			goto end_tasks;
	}
	last_id = work->id;
	list_add_tail(&session->link, &sessions);
	return 0;

end_tasks:
	if (work->per_task)
		pmcmod_tasks_end();
dismiss:
	pmcmod_crew_dismiss(work);
	return err;
}

static bool same_events(const struct pmcmod_work *a, const struct pmcmod_work *b)
{
	if (a->nr_sets != b->nr_sets)
		return false;
	/* The sets were zeroed, so their padding and unused events are equal. */
	for (unsigned int i = 0; i < a->nr_sets; i++) {
		if (a->sets[i].pmu != b->sets[i].pmu ||
		    a->sets[i].nr_events != b->sets[i].nr_events ||
		    memcmp(a->sets[i].events, b->sets[i].events, sizeof(a->sets[i].events)))
			return false;
	}
	return true;
}

/* The session in which other threads of the caller's process measure themselves */
static struct pmcmod_session *find_own_process(void)
{
	/* It would hold every CPU, and so be the only one. */
	struct pmcmod_session *session = pmcmod_session_next(0);

	return session && session->mm == current->mm ? session : NULL;
}

static int session_join(struct pmcmod_session *session, const struct pmcmod_session *draft,
			struct pmcmod_lease *lease, struct pmcmod_refusal *refusal)
{
	if (session->flags == draft->flags && same_events(&session->work, &draft->work))
		return session_add_thread(session, lease, refusal);

	refusal->session = session->work.id;
	return pmcmod_refuse(
		refusal, PMCMOD_REASON_BUSY,
		"Give all threads the same events, in the same order, with the same options.",
		"another thread of this process counts something else, in session %llu",
		session->work.id);
}

static void session_bind_mm(struct pmcmod_session *session)
{
	session->mm = current->mm;
	mmgrab(session->mm);
	if (session->flags & PMCMOD_SESSION_USER_READ) {
		session->work.reader = session->mm;
		pmcmod_hw_grant(session->mm);
	}
}

struct pmcmod_session *pmcmod_session_create(struct pmcmod_session *draft, const pid_t *pids,
					     unsigned int nr_pids, struct pmcmod_lease *lease,
					     struct pmcmod_refusal *refusal)
{
	const bool self = draft->scope == PMCMOD_SCOPE_SELF;
	struct pmcmod_session *session = self ? find_own_process() : NULL;
	int err;

	lockdep_assert_held(&pmcmod_session_lock);
	if (lease && lease->session) {
		err = pmcmod_refuse(refusal, PMCMOD_REASON_INVALID, "Open /dev/pmcmod again.",
				    "the lease has served session %llu already", lease->session);
	} else if (session) {
		err = session_join(session, draft, lease, refusal);
	} else {
		if (self)
			session_bind_mm(draft);
		err = session_set_up(draft, pids, nr_pids, lease, refusal);
		session = draft;
	}
	if (err || session != draft)
		pmcmod_session_discard(draft);
	if (err)
		return ERR_PTR(err);

	if (lease) {
		session->nr_leases++;
		lease->session = session->work.id;
		lease->thread = self ? current : NULL;
	}
	return session;
}

void pmcmod_session_destroy(struct pmcmod_session *session)
{
	lockdep_assert_held(&pmcmod_session_lock);
	list_del(&session->link);
	pmcmod_crew_stop(&session->work);
	if (session->work.per_task)
		pmcmod_tasks_end();
	pmcmod_crew_dismiss(&session->work);
	pmcmod_session_discard(session);
}

void pmcmod_session_end_lease(struct pmcmod_lease *lease)
{
	struct pmcmod_session *session = pmcmod_session_find(lease->session);

	if (!session)
		return;
	if (!--session->nr_leases)
		pmcmod_session_destroy(session);
	else
		pmcmod_tasks_leave(lease->thread, lease->record);
}

void pmcmod_sessions_suspend(bool suspended)
{
	struct pmcmod_session *session;

	mutex_lock(&pmcmod_session_lock);
	asleep = suspended;
	list_for_each_entry(session, &sessions, link)
		pmcmod_crew_suspend(&session->work, asleep);
	mutex_unlock(&pmcmod_session_lock);
}

void pmcmod_sessions_exit(void)
{
	struct pmcmod_session *session;

	mutex_lock(&pmcmod_session_lock);
	while ((session = pmcmod_session_next(0)))
		pmcmod_session_destroy(session);
	mutex_unlock(&pmcmod_session_lock);
	pmcmod_tasks_exit();
}
