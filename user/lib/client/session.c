// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "session.h"

struct session_array {
	struct session *sessions;
	size_t nr;
};

const char *session_scope_name(const struct session *session)
{
	if (session->scope == PMCMOD_SCOPE_CGROUP)
		return "cgroup";
	return session->scope == PMCMOD_SCOPE_CPU ? "cpu" : "task";
}

int session_from_reply(const struct nlmsghdr *nlh, struct nlattr *const *attrs, void *arg)
{
	const char *cgroup = attr_string(attrs[PMCMOD_A_CGROUP]);
	struct session *session = arg;

	*session = (struct session){
		.id = attr_u64(attrs[PMCMOD_A_ID]),
		.scope = attr_u32(attrs[PMCMOD_A_SCOPE]),
		.flags = attr_u32(attrs[PMCMOD_A_FLAGS]),
		.running = attr_u32(attrs[PMCMOD_A_STATE]) == PMCMOD_STATE_RUNNING,
		.leased = attrs[PMCMOD_A_LEASED],
		.restricted = attrs[PMCMOD_A_RESTRICTED],
		.left_set_id = attrs[PMCMOD_A_SETID],
		.uid = attr_u32(attrs[PMCMOD_A_OWNER_UID]),
		.pid = (pid_t)attr_u32(attrs[PMCMOD_A_OWNER_PID]),
		.avoided = attr_u64(attrs[PMCMOD_A_AVOIDED]),
		.perf_counters = attr_u64(attrs[PMCMOD_A_PERF_COUNTERS]),
		.nr_tasks = attr_u32(attrs[PMCMOD_A_TASKS]),
		.nr_named_tasks = attr_u32(attrs[PMCMOD_A_NAMED_TASKS]),
	};
	/* As perf's users write it: without the first slash */
	if (cgroup[0] == '/' && cgroup[1])
		cgroup++;
	snprintf(session->cgroup, sizeof(session->cgroup), "%s", cgroup);
	reply_cpus(nlh, &session->cpus);
	return 0;
}

static int append_session(const struct nlmsghdr *nlh, struct nlattr *const *attrs, void *arg)
{
	struct session_array *array = arg;
	struct session *sessions = reallocarray(array->sessions, array->nr + 1, sizeof(*sessions));

	if (!sessions)
		return ENOMEM;
	array->sessions = sessions;
	return session_from_reply(nlh, attrs, &sessions[array->nr++]);
}

int session_get(struct client *client, u64 id, struct session *session, struct pmcctl_error *err)
{
	return client_call_id(client, PMCMOD_CMD_SESSION_GET, 0, id, session_from_reply, session,
			      err);
}

int session_list(struct client *client, struct session **sessions, size_t *nr,
		 struct pmcctl_error *err)
{
	struct session_array array = {};

	if (client_call(client, client_request(client, PMCMOD_CMD_SESSION_GET, NLM_F_DUMP, 0),
			append_session, &array, err)) {
		free(array.sessions);
		return -1;
	}
	*sessions = array.sessions;
	*nr = array.nr;
	return 0;
}

static int send_action(struct client *client, u64 id, enum pmcmod_action action, bool wait,
		       struct pmcctl_error *err)
{
	struct nl_msg *msg =
		client_request(client, PMCMOD_CMD_SESSION_SET, 0, 3UL * nla_total_size(sizeof(id)));

	if (msg) {
		nla_put_u64(msg, PMCMOD_A_ID, id);
		nla_put_u32(msg, PMCMOD_A_ACTION, action);
		if (wait)
			nla_put_flag(msg, PMCMOD_A_WAIT);
	}
	return client_call(client, msg, NULL, NULL, err);
}

int session_send_start(struct client *client, u64 id, bool wait, struct pmcctl_error *err)
{
	return send_action(client, id, PMCMOD_ACTION_START, wait, err);
}

int session_stop(struct client *client, u64 id, struct pmcctl_error *err)
{
	return send_action(client, id, PMCMOD_ACTION_STOP, false, err);
}

int session_reset(struct client *client, u64 id, struct pmcctl_error *err)
{
	return send_action(client, id, PMCMOD_ACTION_RESET, false, err);
}

int session_delete(struct client *client, u64 id, struct pmcctl_error *err)
{
	return client_call_id(client, PMCMOD_CMD_SESSION_DEL, 0, id, NULL, NULL, err);
}
