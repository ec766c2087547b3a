// SPDX-License-Identifier: GPL-2.0
/*
 * Making and starting sessions beside perf and the NMI watchdog. A shared session is packed
 * around the counters that they hold, or else waits for perf. The watchdog is paused for an
 * exclusive session, and for a shared one whose events fit in one set only with its
 * counter.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "perf_users.h"
#include "probe_cache.h"
#include "request.h"
#include "target/host.h"
#include "watchdog.h"

#define DOES_NOT_FIT UINT_MAX

/* One attempt to get counters, for a new session or for a stopped one */
struct claim {
	struct client *client;
	struct notes *notes;
	bool shared;
	bool may_wait; /* for perf to give the counters back */
	bool keep_watchdog;
	int lock; /* from watchdog_lock() */
	int (*send)(struct claim *claim, bool wait, struct pmcctl_error *err);
	bool (*fits_beside_watchdog)(const struct claim *claim);

	/* Only for a new session */
	const struct session_request *request;
	struct packing packing;
	struct session *session;

	/* Only for a stopped session */
	u64 id;
	const struct layout *layout;
};

/*
 * Whether perf caused the refusal. An exclusive session is not told which counters perf
 * holds, so for it the sign is a busy refusal that names no session and no counter.
 */
static bool refused_for_perf(const struct client *client, const struct pmcctl_error *err)
{
	const struct client_refusal *refusal = &client->refusal;

	if (err->reason != PMCMOD_REASON_BUSY)
		return false;
	return refusal->for_perf || (!refusal->session && !refusal->avoided);
}

static bool watchdog_is_in_the_way(const struct claim *claim, const struct pmcctl_error *err)
{
	if (!refused_for_perf(claim->client, err) || !watchdog_holds_pmu(&claim->client->target))
		return false;
	return !claim->shared || !claim->fits_beside_watchdog(claim);
}

static int pause_watchdog(const struct claim *claim, struct pmcctl_error *err)
{
	if (!claim->keep_watchdog)
		return watchdog_pause(claim->lock, err);
	claim->client->refusal.for_watchdog = true;
	error_format(err, PMCMOD_REASON_BUSY, "the NMI watchdog holds the counters");
	return error_hint(err, "Let pmcctl pause it, by leaving out --keep-watchdog.");
}

static void append_message(struct pmcctl_error *err, const char *text)
{
	const size_t len = strlen(err->message);

	snprintf(err->message + len, sizeof(err->message) - len, "%s", text);
}

/*
 * The module gives the id of the session that is in the way. This adds its process, which
 * is what a user will recognise.
 */
static void name_session_owner(struct client *client, struct pmcctl_error *err)
{
	const struct client_refusal refusal = client->refusal;
	char process[64], text[128];
	struct pmcctl_error ignored;
	struct session *sessions = NULL;
	size_t nr = 0;

	session_list(client, &sessions, &nr, &ignored);
	client->refusal = refusal;
	for (size_t i = 0; i < nr; i++) {
		if (sessions[i].id != refusal.session || !sessions[i].leased)
			continue;
		perf_users_describe(sessions[i].pid, process, sizeof(process));
		snprintf(text, sizeof(text), "; that session ends with %s", process);
		append_message(err, text);
	}
	free(sessions);
}

static void name_obstacle(struct client *client, struct pmcctl_error *err)
{
	char users[PMCCTL_TEXT_LEN];

	if (refused_for_perf(client, err)) {
		perf_users_explain(users, sizeof(users));
		append_message(err, users);
	} else if (err->reason == PMCMOD_REASON_BUSY && client->refusal.session) {
		name_session_owner(client, err);
	}
}

static int send_and_wait(struct claim *claim, struct pmcctl_error *err)
{
	char users[PMCCTL_TEXT_LEN];

	if (claim->send(claim, true, err))
		return -1;
	perf_users_explain(users, sizeof(users));
	notes_add(claim->notes, "perf has counters that the events need, so they wait for it%s",
		  users);
	return 0;
}

/*
 * Sends the request. If it is refused, tries again with the watchdog paused, and then again
 * with leave to wait for perf. The caller holds the watchdog's lock.
 */
static int claim_counters(struct claim *claim, struct pmcctl_error *err)
{
	int ret = claim->send(claim, false, err);
	const bool pausing = ret && watchdog_is_in_the_way(claim, err);

	if (pausing) {
		if (pause_watchdog(claim, err))
			return -1;
		ret = claim->send(claim, false, err);
	}
	if (ret && claim->may_wait && refused_for_perf(claim->client, err))
		ret = send_and_wait(claim, err);
	if (ret) {
		name_obstacle(claim->client, err);
		return -1;
	}
	if (pausing)
		notes_add(
			claim->notes,
			"paused the NMI watchdog, %s; it will be restored when no session needs that",
			claim->shared ? "so that the events fit the counters together"
				      : "which held the counters");
	return 0;
}

static int claim_pmu(struct claim *claim, struct pmcctl_error *err)
{
	int ret;

	claim->lock = watchdog_lock();
	ret = claim_counters(claim, err);
	watchdog_unlock(claim->lock);
	/* A pause that did not help ends at once. */
	if (ret)
		watchdog_restore(NULL);
	return ret;
}

static int send_start(struct claim *claim, bool wait, struct pmcctl_error *err)
{
	return session_send_start(claim->client, claim->id, wait, err);
}

static bool layout_fits(const struct claim *claim)
{
	return watchdog_leaves_room(&claim->client->target, claim->layout);
}

int session_start(struct client *client, const struct session *session, const struct layout *layout,
		  bool keep_watchdog, struct notes *notes, struct pmcctl_error *err)
{
	const bool shared = session->flags & PMCMOD_SESSION_SHARED;
	struct claim claim = {
		.client = client,
		.notes = notes,
		.shared = shared,
		.may_wait = shared && session->scope != PMCMOD_SCOPE_SELF,
		.keep_watchdog = keep_watchdog,
		.send = send_start,
		.fits_beside_watchdog = layout_fits,
		.id = session->id,
		.layout = layout,
	};

	if (claim_pmu(&claim, err))
		return -1;
	perf_users_warn_of_vms(&(struct session_request){ .flags = session->flags }, notes);
	return 0;
}

static u32 plan_flags(const struct session_request *request)
{
	return request->scope == PMCMOD_SCOPE_CPU ? 0 : PMC_PLAN_PER_TASK;
}

static int pack_without(const struct session_request *request, u64 avoided, struct packing *packing,
			struct notes *notes, struct pmcctl_error *err)
{
	struct event_list list = *request->list;
	struct target target = *list.target;

	for (unsigned int i = 0; i < target.nr_pmus; i++)
		target.pmus[i].hw.counters &= ~avoided;
	list.target = &target;
	return pack_events(&list, request->mode, plan_flags(request), packing, notes, err);
}

/* The most sets that a core type would have without @avoided, or DOES_NOT_FIT. */
static unsigned int count_sets(const struct session_request *request, u64 avoided)
{
	unsigned int sets[PMCMOD_MAX_PMUS] = {}, most = 0;
	struct pmcctl_error ignored;
	struct packing packing;

	if (pack_without(request, avoided, &packing, NULL, &ignored))
		return DOES_NOT_FIT;
	for (size_t i = 0; i < packing.nr; i++) {
		const unsigned int pmu = packing.sets[i].pmu;

		sets[pmu]++;
		if (sets[pmu] > most)
			most = sets[pmu];
	}
	packing_free(&packing);
	return most;
}

/* Whether to pack for the watchdog's counter, although it is among the @avoided. */
static bool wants_watchdog_counter(const struct claim *claim, u64 avoided)
{
	const u64 counter = watchdog_counter(&claim->client->target);
	unsigned int beside;

	if (!claim->shared || !(avoided & counter))
		return false;
	if (!watchdog_is_paused() && !watchdog_holds_pmu(&claim->client->target))
		return false;
	/* Events that cannot be counted at all without that counter need the pause. */
	if (count_sets(claim->request, counter) == DOES_NOT_FIT)
		return true;
	if (claim->keep_watchdog || claim->lock < 0)
		return false;
	/* A pause is no remedy for perf's other events, which would move into the free counter. */
	avoided &= ~claim->client->refusal.perf_counters | counter;
	beside = count_sets(claim->request, avoided);
	return beside > 1 && count_sets(claim->request, avoided & ~counter) == 1;
}

/* Packs again for the counters that are left, and says whether that is possible. */
static bool repack(struct claim *claim, u64 avoided)
{
	struct pmcctl_error ignored;
	struct packing packing;

	if (wants_watchdog_counter(claim, avoided))
		avoided &= ~watchdog_counter(&claim->client->target);
	if (pack_without(claim->request, avoided, &packing, NULL, &ignored))
		return false;
	packing_free(&claim->packing);
	claim->packing = packing;
	return true;
}

/* The counters that waiting will not free: all that are avoided, except those that perf holds. */
static u64 unavailable_counters(const struct client *client)
{
	u64 avoided = client->refusal.avoided & ~client->refusal.perf_counters;

	if (watchdog_is_paused() || watchdog_holds_pmu(&client->target))
		avoided |= watchdog_counter(&client->target);
	return avoided;
}

static int send_new(struct claim *claim, bool wait, struct pmcctl_error *err)
{
	const struct session_request *request = claim->request;
	struct client *client = claim->client;
	u64 reserved = 0;

	/*
	 * While the watchdog is paused its counter looks free, but a session that used it
	 * would prolong the pause.
	 */
	if (claim->shared && watchdog_is_paused())
		reserved = watchdog_counter(&client->target);
	if (wait)
		repack(claim, unavailable_counters(client));
	else if (reserved)
		repack(claim, reserved);
	if (!request_send(client, request, &claim->packing, wait, claim->session, err))
		return 0;

	/* If the sets do not fit the counters that are left, more and smaller sets may. */
	if (!client->refusal.avoided || !repack(claim, client->refusal.avoided | reserved))
		return -1;
	return request_send(client, request, &claim->packing, wait, claim->session, err);
}

static bool packing_fits(const struct claim *claim)
{
	const u64 counter = watchdog_counter(&claim->client->target);

	return !wants_watchdog_counter(claim, claim->client->refusal.avoided | counter);
}

static int check_cpus(const struct client *client, const struct session_request *request,
		      struct pmcctl_error *err)
{
	bool wanted[PMCMOD_MAX_PMUS] = {}, counted = false;
	const struct event_list *list = request->list;
	unsigned int cpu;

	cpulist_for_each(cpu, request->cpus) {
		const int pmu = client_core_type(client, cpu, err);

		if (pmu < 0)
			return -1;
		wanted[pmu] = true;
	}
	for (size_t i = 0; i < list->nr; i++) {
		counted |= wanted[list->events[i].pmu];
		if (i + 1 < list->nr && list->events[i + 1].tag == list->events[i].tag)
			continue;
		if (!counted) {
			error_format(err, PMCMOD_REASON_INVALID,
				     "%s: none of the CPUs asked for is of its core type",
				     list->events[i].input);
			return error_hint(err, "'pmcctl info' lists the CPUs of each type.");
		}
		counted = false;
	}
	return 0;
}

static bool sets_mmcrc(const struct packing *packing)
{
	for (size_t i = 0; i < packing->nr; i++) {
		if (packing->sets[i].plan.core.value)
			return true;
	}
	return false;
}

static void add_start_notes(const struct claim *claim)
{
	const u64 unusable = claim->session->avoided & ~claim->session->perf_counters;
	struct client *client = claim->client;
	char names[PMC_TEXT_LEN];

	host_warn_of_guests(&client->target, sets_mmcrc(&claim->packing), claim->notes);
	/*
	 * Finding the virtual machines means reading all of /proc, so it is done once for
	 * each client, and not for each thread's region.
	 */
	if (!client->has_warned_of_vms)
		perf_users_warn_of_vms(claim->request, claim->notes);
	client->has_warned_of_vms = true;
	if (unusable)
		notes_add(claim->notes,
			  "not using %s: either dead, or switched on by something else",
			  pmc_counters_text(unusable, names, sizeof(names)));
}

static int create(struct client *client, const struct session_request *request,
		  struct session *session, struct notes *notes, struct pmcctl_error *err)
{
	const bool shared = request->flags & PMCMOD_SESSION_SHARED;
	struct claim claim = {
		.client = client,
		.notes = notes,
		.shared = shared,
		.may_wait = shared && request->scope != PMCMOD_SCOPE_SELF,
		.keep_watchdog = request->keep_watchdog,
		.send = send_new,
		.fits_beside_watchdog = packing_fits,
		.request = request,
		.session = session,
	};
	int ret;

	if (request->cpus && check_cpus(client, request, err))
		return -1;
	if (pack_without(request, 0, &claim.packing, notes, err))
		return -1;
	ret = claim_pmu(&claim, err);
	if (!ret)
		add_start_notes(&claim);
	packing_free(&claim.packing);
	return ret;
}

int session_create(struct client *client, const struct session_request *request,
		   struct session *session, struct notes *notes, struct pmcctl_error *err)
{
	struct session_request restricted = *request;
	struct event_list list;
	int ret;

	if (request->flags & PMCMOD_SESSION_NO_TRIAL)
		return create(client, request, session, notes, err);
	if (probe_cache_avoid_counters(request->list, plan_flags(request), &list, notes, err))
		return -1;
	restricted.list = &list;
	ret = create(client, &restricted, session, notes, err);
	free(list.events);
	return ret;
}
