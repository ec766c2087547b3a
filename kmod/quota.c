// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/sizes.h>
#include <linux/user_namespace.h>

#include "context.h"
#include "quota.h"
#include "sample/sampler.h"
#include "scope/scope.h"

#define USER_SESSIONS	   256
#define ALL_USERS_SESSIONS (PMCMOD_MAX_SESSIONS - USER_SESSIONS)

/* Each set can take a turn from everybody else, except that equal sessions share their turns. */
#define USER_TURNS PMCMOD_MAX_SETS
/* Each set takes time to schedule. */
#define USER_SETS 1024
/* For each sampled event, perf keeps over a kilobyte with every task, and charges it to nobody. */
#define USER_SAMPLED_EVENTS 128

#define USER_BYTES	 SZ_64M
#define USER_BYTES_A_CPU SZ_4M

#define QUOTA_HINT "End some of your sessions, which 'pmcctl status' lists, or ask for less."

/**
 * struct usage - what one user has, with the session that is asked for
 * @all_sessions: the restricted sessions of all users
 * @sessions: the user's
 * @sets: their sets
 * @bytes: their memory, and that of the user's rings
 * @sampled_events: those of the sessions that sample
 * @turns: the sets of the sessions in @different, and of any that had no room there
 * @nr_different: the length of @different
 * @different: one configuration for each group of sessions with equal events
 */
struct usage {
	unsigned int all_sessions;
	unsigned int sessions;
	unsigned int sets;
	u64 bytes;
	unsigned int sampled_events;
	unsigned int turns;
	unsigned int nr_different;
	const struct pmcmod_config *different[USER_TURNS];
};

static LIST_HEAD(leases_with_rings);

/*
 * A user with subordinate ids can be many users in a namespace of its own, so the limits are
 * those of the outermost namespace's owner.
 */
kuid_t pmcmod_quota_user(void)
{
	kuid_t user = current_euid();

	for (const struct user_namespace *ns = current_user_ns(); ns->parent; ns = ns->parent)
		user = ns->owner;
	return user;
}

static void add_turns(struct usage *usage, const struct pmcmod_config *config)
{
	for (unsigned int i = 0; i < usage->nr_different; i++) {
		if (pmcmod_config_same_events(usage->different[i], config))
			return;
	}
	usage->turns += config->nr_sets;
	if (usage->turns <= USER_TURNS)
		usage->different[usage->nr_different++] = config;
}

static void add_session(struct usage *usage, const struct pmcmod_session *session)
{
	const struct pmcmod_config *config = &session->config;
	u64 each_cpu = sizeof(struct pmcmod_context) + config->totals_size;

	if (pmcmod_config_samples(config))
		each_cpu += sizeof(struct pmcmod_sampler);
	usage->bytes += each_cpu * cpumask_weight(config->cpus) +
			config->nr_sets * sizeof(*config->sets) + pmcmod_tasks_bytes(config);
	usage->sessions++;
	usage->sets += config->nr_sets;
	if (!pmcmod_config_samples(config))
		add_turns(usage, config);
	for (unsigned int i = 0; i < config->nr_sets && pmcmod_config_samples(config); i++)
		usage->sampled_events += config->sets[i].nr_events;
}

static void find_usage(struct usage *usage, const struct pmcmod_session *draft)
{
	const struct pmcmod_session *session;
	const struct pmcmod_lease *lease;

	add_session(usage, draft);
	usage->all_sessions = 1;
	usage->bytes += pmcmod_config_ring_bytes(&draft->config);
	for (u64 id = 0; (session = pmcmod_session_next(id)); id = session->id + 1) {
		usage->all_sessions += session->config.restricted;
		if (session->config.restricted && uid_eq(session->quota_user, draft->quota_user))
			add_session(usage, session);
	}
	list_for_each_entry(lease, &leases_with_rings, quota_link) {
		if (uid_eq(lease->quota_user, draft->quota_user))
			usage->bytes += lease->quota_bytes;
	}
}

static int refuse(struct pmcmod_refusal *refusal, u64 limit, const char *what)
{
	return pmcmod_refuse(refusal, PMCMOD_REASON_CONFLICT, QUOTA_HINT,
			     "a member of pmcmod's group may have at most %llu %s", limit, what);
}

int pmcmod_quota_check(const struct pmcmod_session *draft, struct pmcmod_refusal *refusal)
{
	const u64 most_bytes = USER_BYTES + (u64)USER_BYTES_A_CPU * num_possible_cpus();
	struct usage usage = {};

	lockdep_assert_held(&pmcmod_session_lock);
	find_usage(&usage, draft);
	if (usage.sessions > USER_SESSIONS)
		return refuse(refusal, USER_SESSIONS, "sessions");
	if (usage.sets > USER_SETS)
		return refuse(refusal, USER_SETS, "sets of events");
	if (usage.turns > USER_TURNS)
		return refuse(refusal, USER_TURNS, "sets of events in sessions that differ");
	if (usage.sampled_events > USER_SAMPLED_EVENTS)
		return refuse(refusal, USER_SAMPLED_EVENTS, "sampled events");
	if (usage.bytes > most_bytes)
		return refuse(refusal, most_bytes / SZ_1M, "MiB of rings, tasks and counts");
	if (usage.all_sessions > ALL_USERS_SESSIONS)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_CONFLICT, "Wait for some to end.",
			"the members of pmcmod's group have %u sessions together, which is the most that they may",
			ALL_USERS_SESSIONS);
	return 0;
}

void pmcmod_quota_add_rings(struct pmcmod_lease *lease, const struct pmcmod_session *session)
{
	lockdep_assert_held(&pmcmod_session_lock);
	lease->quota_user = session->quota_user;
	lease->quota_bytes = pmcmod_config_ring_bytes(&session->config);
	list_add(&lease->quota_link, &leases_with_rings);
}

void pmcmod_quota_remove_rings(struct pmcmod_lease *lease)
{
	lockdep_assert_held(&pmcmod_session_lock);
	if (lease->quota_bytes)
		list_del(&lease->quota_link);
}
