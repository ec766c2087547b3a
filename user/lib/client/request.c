// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>
#include <netlink/attr.h>

#include "cgroup.h"
#include "request.h"

/* The most bytes that one attribute and one event take in a request, with their headers */
#define ATTR_SIZE  16
#define EVENT_SIZE (8 * ATTR_SIZE + PMCMOD_MAX_LABEL + 1)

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
		if (event->period)
			nla_put_u64(msg, PMCMOD_A_EVENT_PERIOD, event->period);
		else if (event->frequency)
			nla_put_u32(msg, PMCMOD_A_EVENT_FREQUENCY, event->frequency);
		nla_put_string(msg, PMCMOD_A_EVENT_LABEL, label);
		nla_nest_end(msg, nest);
	}
	nla_nest_end(msg, set_nest);
}

static size_t request_size(const struct session_request *request, const struct packing *packing)
{
	size_t attrs = 7 + request->nr_pids + 2 * packing->nr;
	unsigned int cpu;

	if (request->cpus) {
		cpulist_for_each(cpu, request->cpus)
			attrs++;
	}
	return attrs * ATTR_SIZE + request->list->nr * EVENT_SIZE;
}

/* Puts the refused event's name before the message. The module knows only its place in a set. */
static void name_refused_event(const struct client *client, const struct event_list *list,
			       const struct packing *packing, struct pmcctl_error *err)
{
	const struct client_refusal *refusal = &client->refusal;
	const struct event_set *set;

	if (refusal->avoided || (size_t)refusal->set >= packing->nr)
		return;
	set = &packing->sets[refusal->set];
	if ((unsigned int)refusal->event < set->nr)
		error_format_context(err, "%s", list->events[set->members[refusal->event]].input);
}

static int send_with(struct client *client, const struct session_request *request, int cgroup_fd,
		     const struct packing *packing, bool wait, struct session *session,
		     struct pmcctl_error *err)
{
	struct nl_msg *msg =
		client_request(client, PMCMOD_CMD_SESSION_NEW, 0, request_size(request, packing));
	unsigned int cpu;

	if (!msg)
		return error_nomem(err);
	nla_put_u32(msg, PMCMOD_A_SCOPE, request->scope);
	nla_put_u32(msg, PMCMOD_A_FLAGS, request->flags);
	if (request->lease)
		nla_put_u32(msg, PMCMOD_A_LEASE_FD, *request->lease);
	if (wait)
		nla_put_flag(msg, PMCMOD_A_WAIT);
	if (cgroup_fd >= 0)
		nla_put_u32(msg, PMCMOD_A_CGROUP_FD, cgroup_fd);
	if (request->max_tasks)
		nla_put_u32(msg, PMCMOD_A_MAX_TASKS, request->max_tasks);
	if (request->ring_size)
		nla_put_u32(msg, PMCMOD_A_RING_SIZE, request->ring_size);
	if (request->cpus) {
		cpulist_for_each(cpu, request->cpus)
			nla_put_u32(msg, PMCMOD_A_CPU, cpu);
	}
	for (size_t i = 0; i < request->nr_pids; i++)
		nla_put_u32(msg, PMCMOD_A_PID, request->pids[i]);
	for (size_t i = 0; i < packing->nr; i++)
		put_set(msg, request->list, &packing->sets[i]);

	if (!client_call(client, msg, session_from_reply, session, err))
		return 0;
	name_refused_event(client, request->list, packing, err);
	return -1;
}

int request_send(struct client *client, const struct session_request *request,
		 const struct packing *packing, bool wait, struct session *session,
		 struct pmcctl_error *err)
{
	const int cgroup_fd = request->cgroup ? cgroup_open_by_name(request->cgroup, err) : -1;
	int ret;

	if (request->cgroup && cgroup_fd < 0)
		return -1;
	ret = send_with(client, request, cgroup_fd, packing, wait, session, err);
	if (cgroup_fd >= 0)
		close(cgroup_fd);
	return ret;
}
