// SPDX-License-Identifier: GPL-2.0
/* Making and starting sessions, which needs the PMU and so may need the watchdog paused. */
#include <stdio.h>
#include <stdlib.h>
#include <netlink/attr.h>

#include "probe_cache.h"
#include "perf_users.h"
#include "session.h"
#include "target/host.h"
#include "watchdog.h"

/* Upper bounds, attribute headers included */
#define ATTR_SIZE  16
#define EVENT_SIZE (7 * ATTR_SIZE + PMCMOD_MAX_LABEL + 1)

struct creation {
	const struct session_request *request;
	struct packing packing;
	struct session *session;
};

typedef int claim_fn(struct client *client, void *arg, struct pmcctl_error *err);

bool session_blames_perf(const struct client *client, const struct pmcctl_error *err)
{
	return err->reason == PMCMOD_REASON_BUSY && !client->refusal.session &&
	       !client->refusal.avoided;
}

/* Calls @fn, which claims the PMU, and once more if the watchdog had to be paused for it. */
static int claim_pmu(struct client *client, claim_fn *fn, void *arg, bool keep_watchdog,
		     struct notes *notes, struct pmcctl_error *err)
{
	int pause, ret = fn(client, arg, err);

	if (ret && session_blames_perf(client, err) && watchdog_holds_pmu(&client->target)) {
		if (keep_watchdog) {
			error_format(err, PMCMOD_REASON_BUSY,
				     "the NMI watchdog holds the counters");
			return error_hint(err,
					  "Let pmcctl pause it, by leaving out --keep-watchdog.");
		}
		pause = watchdog_pause(err);
		if (pause < 0)
			return -1;
		ret = fn(client, arg, err);
		watchdog_end_pause(pause, notes, !ret);
	}
	if (ret && session_blames_perf(client, err))
		perf_users_name(err);
	return ret;
}

static int send_start(struct client *client, void *id, struct pmcctl_error *err)
{
	return session_send_action(client, *(const u64 *)id, PMCMOD_ACTION_START, err);
}

int session_start(struct client *client, u64 id, bool keep_watchdog, struct notes *notes,
		  struct pmcctl_error *err)
{
	return claim_pmu(client, send_start, &id, keep_watchdog, notes, err);
}

static void put_set(struct nl_msg *msg, const struct event_list *list, const struct event_set *set)
{
	struct nlattr *set_nest = nla_nest_start(msg, PMCMOD_A_SET | NLA_F_NESTED);

	nla_put_u32(msg, PMCMOD_A_SET_PMU, set->pmu);
	for (unsigned int i = 0; i < set->nr; i++) {
		struct nlattr *nest = nla_nest_start(msg, PMCMOD_A_SET_EVENT | NLA_F_NESTED);
		const struct event *event = &list->events[set->members[i]];
		char label[PMCMOD_MAX_LABEL + 1];

		snprintf(label, sizeof(label), "%s", event->label);
		nla_put_u64(msg, PMCMOD_A_EVENT_CODE, event->hw.code);
		nla_put_u64(msg, PMCMOD_A_EVENT_EXTRA, event->hw.extra);
		nla_put_u64(msg, PMCMOD_A_EVENT_COUNTERS, event->hw.counters);
		nla_put_u32(msg, PMCMOD_A_EVENT_FLAGS, event->hw.flags);
		nla_put_u32(msg, PMCMOD_A_EVENT_TAG, event->tag);
		nla_put_string(msg, PMCMOD_A_EVENT_LABEL, label);
		nla_nest_end(msg, nest);
	}
	nla_nest_end(msg, set_nest);
}

static size_t request_size(const struct creation *creation)
{
	const struct session_request *request = creation->request;
	size_t attrs = 5 + request->nr_pids + 2 * creation->packing.nr;
	unsigned int cpu;

	if (request->cpus) {
		cpulist_for_each(cpu, request->cpus)
			attrs++;
	}
	return attrs * ATTR_SIZE + request->list->nr * EVENT_SIZE;
}

/* The module knows an event only by its place in a set. */
static void name_refused_event(const struct client *client, const struct creation *creation,
			       struct pmcctl_error *err)
{
	const struct client_refusal *refusal = &client->refusal;
	const struct event_set *set;

	if (refusal->avoided || (size_t)refusal->set >= creation->packing.nr)
		return;
	set = &creation->packing.sets[refusal->set];
	if ((unsigned int)refusal->event < set->nr)
		error_format_context(
			err, "%s",
			creation->request->list->events[set->members[refusal->event]].input);
}

static int send_new(struct client *client, void *arg, struct pmcctl_error *err)
{
	const struct creation *creation = arg;
	const struct session_request *request = creation->request;
	struct nl_msg *msg =
		client_request(client, PMCMOD_CMD_SESSION_NEW, 0, request_size(creation));
	unsigned int cpu;

	if (!msg)
		return error_nomem(err);
	nla_put_u32(msg, PMCMOD_A_SCOPE, request->scope);
	nla_put_u32(msg, PMCMOD_A_FLAGS, request->flags);
	if (request->lease)
		nla_put_u32(msg, PMCMOD_A_LEASE_FD, *request->lease);
	if (request->max_tasks)
		nla_put_u32(msg, PMCMOD_A_MAX_TASKS, request->max_tasks);
	if (request->cpus) {
		cpulist_for_each(cpu, request->cpus)
			nla_put_u32(msg, PMCMOD_A_CPU, cpu);
	}
	for (size_t i = 0; i < request->nr_pids; i++)
		nla_put_u32(msg, PMCMOD_A_PID, request->pids[i]);
	for (size_t i = 0; i < creation->packing.nr; i++)
		put_set(msg, request->list, &creation->packing.sets[i]);

	if (!client_call(client, msg, session_from_reply, creation->session, err))
		return 0;
	name_refused_event(client, creation, err);
	return -1;
}

static u32 plan_flags(const struct session_request *request)
{
	return request->scope == PMCMOD_SCOPE_CPU ? 0 : PMC_PLAN_PER_TASK;
}

static int pack_without(struct creation *creation, u64 avoided, struct notes *notes,
			struct pmcctl_error *err)
{
	const struct session_request *request = creation->request;
	struct event_list list = *request->list;
	struct target target = *list.target;

	for (unsigned int i = 0; i < target.nr_pmus; i++)
		target.pmus[i].hw.counters &= ~avoided;
	list.target = &target;
	return pack_events(&list, request->mode, plan_flags(request), &creation->packing, notes,
			   err);
}

/* If the sets do not fit the counters that work, more and smaller sets may. */
static int send_new_or_repack(struct client *client, void *arg, struct pmcctl_error *err)
{
	struct creation smaller = *(const struct creation *)arg;
	struct pmcctl_error ignored;
	int ret = send_new(client, arg, err);

	if (!ret || !client->refusal.avoided ||
	    pack_without(&smaller, client->refusal.avoided, NULL, &ignored))
		return ret;
	ret = send_new(client, &smaller, err);
	packing_free(&smaller.packing);
	return ret;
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

static int create(struct client *client, const struct session_request *request,
		  struct session *session, struct notes *notes, struct pmcctl_error *err)
{
	struct creation creation = { .request = request, .session = session };
	char names[PMC_TEXT_LEN];
	int ret;

	if ((request->cpus && check_cpus(client, request, err)) ||
	    pack_without(&creation, 0, notes, err))
		return -1;
	ret = claim_pmu(client, send_new_or_repack, &creation, request->keep_watchdog, notes, err);
	if (!ret)
		host_warn_of_guests(&client->target, sets_mmcrc(&creation.packing), notes);
	packing_free(&creation.packing);
	if (!ret && session->avoided)
		notes_add(notes, "not using %s: either dead, or switched on by something else",
			  pmc_counters_text(session->avoided, names, sizeof(names)));
	return ret;
}

int session_create(struct client *client, const struct session_request *request,
		   struct session *session, struct notes *notes, struct pmcctl_error *err)
{
	struct session_request steered = *request;
	struct event_list list;
	int ret;

	if (request->flags & PMCMOD_SESSION_NO_TRIAL)
		return create(client, request, session, notes, err);
	if (probe_cache_steer(request->list, plan_flags(request), &list, notes, err))
		return -1;
	steered.list = &list;
	ret = create(client, &steered, session, notes, err);
	free(list.events);
	return ret;
}
