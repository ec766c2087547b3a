// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>

#include "context.h"
#include "quota.h"
#include "sample/sampler.h"
#include "scope/scope.h"

#define USER_SESSIONS	   256
#define ALL_USERS_SESSIONS (PMCMOD_MAX_SESSIONS - USER_SESSIONS)

/* Each different set can take a turn from everybody else, and each set takes time to schedule. */
#define USER_DIFFERENT_SETS PMCMOD_MAX_SETS
#define USER_SETS	    1024

#define USER_BYTES	 SZ_64M
#define USER_BYTES_A_CPU SZ_4M

#define QUOTA_HINT "End some of your sessions, which 'pmcctl status' lists, or ask for less."

/**
 * struct usage - what one user has, with the session that is asked for
 * @all_sessions: the restricted sessions of all users
 * @sessions: the user's
 * @sets: their sets
 * @bytes: their memory, and that of the user's rings
 * @nr_different: the length of @different, or one more if that is too short
 * @different: one of each of the sets that are equal
 */
struct usage {
	unsigned int all_sessions;
	unsigned int sessions;
	unsigned int sets;
	u64 bytes;
	unsigned int nr_different;
	const struct pmcmod_set *different[USER_DIFFERENT_SETS];
};

static LIST_HEAD(leases_with_rings);

static void add_set(struct usage *usage, const struct pmcmod_set *set)
{
	if (usage->nr_different > USER_DIFFERENT_SETS)
		return;
	for (unsigned int i = 0; i < usage->nr_different; i++) {
		if (pmcmod_sets_equal(usage->different[i], set))
			return;
	}
	if (usage->nr_different < USER_DIFFERENT_SETS)
		usage->different[usage->nr_different] = set;
	usage->nr_different++;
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
	for (unsigned int i = 0; i < config->nr_sets; i++)
		add_set(usage, &config->sets[i]);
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
		if (session->config.restricted && uid_eq(session->owner, draft->owner))
			add_session(usage, session);
	}
	list_for_each_entry(lease, &leases_with_rings, quota_link) {
		if (uid_eq(lease->quota_user, draft->owner))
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
	if (usage.nr_different > USER_DIFFERENT_SETS)
		return refuse(refusal, USER_DIFFERENT_SETS, "different sets of events");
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
	lease->quota_user = session->owner;
	lease->quota_bytes = pmcmod_config_ring_bytes(&session->config);
	list_add(&lease->quota_link, &leases_with_rings);
}

void pmcmod_quota_remove_rings(struct pmcmod_lease *lease)
{
	lockdep_assert_held(&pmcmod_session_lock);
	if (lease->quota_bytes)
		list_del(&lease->quota_link);
}
