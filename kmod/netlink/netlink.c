// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <net/sock.h>

#include "compat.h"
#include "group.h"
#include "lease.h"
#include "netlink.h"
#include "reply.h"
#include "request.h"

/**
 * struct call - one command being served
 * @skb: the request
 * @info: its attributes
 * @reply: allocated first, so that a command that took effect can always say so
 * @refusal: too large for the stack
 */
struct call {
	const struct sk_buff *skb;
	struct genl_info *info;
	struct sk_buff *reply;
	struct pmcmod_refusal refusal;
};

/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, which has nothing to do with counters. */
bool pmcmod_netlink_is_restricted(const struct sk_buff *skb)
{
	return !netlink_capable(skb, CAP_PERFMON) && !netlink_capable(skb, CAP_SYS_ADMIN);
}

/*
 * Whether the message is the sender's own. A set-id program can be tricked into writing to a
 * socket that its caller opened, but not into giving a destination address.
 */
static bool sender_meant_it(const struct sk_buff *skb)
{
	const struct file *file = NETLINK_CB(skb).sk->sk_socket->file;

	return (NETLINK_CB(skb).flags & NETLINK_SKB_DST) ||
	       (uid_eq(file->f_cred->euid, current_euid()) &&
		gid_eq(file->f_cred->egid, current_egid()));
}

int pmcmod_netlink_admit(const struct sk_buff *skb, struct netlink_ext_ack *extack)
{
	if (!pmcmod_netlink_is_restricted(skb) ||
	    (pmcmod_group_has_current() && sender_meant_it(skb)))
		return 0;
	NL_SET_ERR_MSG(extack, "pmcmod needs CAP_PERFMON");
	return -EPERM;
}

struct pmcmod_session *pmcmod_netlink_session(const struct sk_buff *skb, const struct nlattr *id,
					      struct netlink_ext_ack *extack)
{
	struct pmcmod_session *session;

	if (!id) {
		NL_SET_ERR_MSG(extack, "the session's id is missing");
		return ERR_PTR(-EINVAL);
	}
	session = pmcmod_session_find(nla_get_u64(id));
	if (!session) {
		NL_SET_ERR_MSG_ATTR(extack, id, "there is no such session");
		return ERR_PTR(-ESRCH);
	}
	if (!uid_eq(session->owner, current_euid()) && !netlink_capable(skb, CAP_SYS_ADMIN)) {
		NL_SET_ERR_MSG_ATTR(extack, id, "another user's session needs CAP_SYS_ADMIN");
		return ERR_PTR(-EACCES);
	}
	if (!session->config.restricted && pmcmod_netlink_is_restricted(skb)) {
		NL_SET_ERR_MSG_ATTR(extack, id,
				    "the session was made with CAP_PERFMON, and needs it");
		return ERR_PTR(-EACCES);
	}
	return session;
}

static void *reply_begin(struct sk_buff *reply, struct genl_info *info)
{
	return genlmsg_put_reply(reply, info, &pmcmod_family, 0, info->genlhdr->cmd);
}

static int reply_session(struct call *call, const struct pmcmod_session *session, bool with_tasks)
{
	void *header = reply_begin(call->reply, call->info);

	if (!header || pmcmod_reply_session(call->reply, session))
		return -EMSGSIZE;
	if (with_tasks && session->tasks && pmcmod_reply_tasks(call->reply, session))
		return -EMSGSIZE;
	genlmsg_end(call->reply, header);
	return 0;
}

/* Sends a refusal's details as a reply before the error, which has room for a short text only. */
static void reply_refusal(struct call *call)
{
	static const char *const summaries[] = {
		[PMCMOD_REASON_INVALID] = "invalid: the event or its use is not allowed",
		[PMCMOD_REASON_HYPERVISOR_ONLY] = "hypervisor-only: a guest may not set these bits",
		[PMCMOD_REASON_NOT_EXPOSED] = "not-exposed: the hypervisor withholds a register",
		[PMCMOD_REASON_CONFLICT] = "conflict: it does not all fit",
		[PMCMOD_REASON_BUSY] = "busy: someone else has the counters",
		[PMCMOD_REASON_PERMISSION] =
			"permission: the caller may not do that, or the kernel is locked down",
		[PMCMOD_REASON_UNSUPPORTED] = "unsupported: this CPU or kernel cannot do that",
		[PMCMOD_REASON_NOT_FOUND] = "not-found: there is no such task",
		[PMCMOD_REASON_SYSTEM] = "system: there is not enough memory",
	};
	const struct pmcmod_refusal *refusal = &call->refusal;
	struct genl_info *info = call->info;
	void *header = reply_begin(call->reply, info);

	if (refusal->why.reason < ARRAY_SIZE(summaries))
		info->extack->_msg = summaries[refusal->why.reason];
	if (refusal->set >= 0)
		NL_SET_BAD_ATTR(info->extack,
				pmcmod_request_locate(info, refusal->set, refusal->why.event));
	if (header && !pmcmod_reply_refusal(call->reply, refusal))
		genlmsg_end(call->reply, header);
	else
		skb_trim(call->reply, 0);
}

/* A message for each set, as sets-get gives them. */
static int reply_sets(struct call *call, const struct pmcmod_config *config)
{
	struct sk_buff *reply =
		genlmsg_new(pmcmod_reply_sets_size(config), GFP_KERNEL | __GFP_NOWARN);

	if (!reply)
		return -ENOMEM;
	nlmsg_free(call->reply);
	call->reply = reply;
	for (unsigned int i = 0; i < config->nr_sets; i++) {
		void *header = reply_begin(reply, call->info);

		if (!header || pmcmod_reply_set(reply, config, i))
			return -EMSGSIZE;
		genlmsg_end(reply, header);
	}
	return 0;
}

static int serve_plan_check(struct call *call)
{
	struct pmcmod_session *draft = pmcmod_request_draft(call->info);
	int err;

	if (IS_ERR(draft))
		return PTR_ERR(draft);
	err = pmcmod_config_plan(&draft->config, &call->refusal);
	if (!err)
		err = reply_sets(call, &draft->config);
	pmcmod_session_discard(draft);
	return err;
}

static int create_for_target(struct call *call, const struct pmcmod_target *target)
{
	struct pmcmod_session *session, *draft = pmcmod_request_draft(call->info);
	int err;

	if (IS_ERR(draft))
		return PTR_ERR(draft);
	err = pmcmod_request_options(call->info, &draft->config);
	if (!err && pmcmod_netlink_is_restricted(call->skb))
		err = pmcmod_group_restrict(&draft->config, &call->refusal);
	if (!err)
		err = pmcmod_session_prepare(draft, target->lease, &call->refusal);
	if (err) {
		pmcmod_session_discard(draft);
		return err;
	}
	mutex_lock(&pmcmod_session_lock);
	session = pmcmod_session_create(draft, target, &call->refusal);
	err = IS_ERR(session) ? PTR_ERR(session) : reply_session(call, session, false);
	mutex_unlock(&pmcmod_session_lock);
	return err;
}

static int create_session(struct call *call, struct pmcmod_lease *lease)
{
	const struct nlattr *cgroup_fd = call->info->attrs[PMCMOD_A_CGROUP_FD];
	struct pmcmod_target target = {
		.cgroup_fd = cgroup_fd ? nla_get_u32(cgroup_fd) : -1,
		.lease = lease,
		.wait = nla_get_flag(call->info->attrs[PMCMOD_A_WAIT]),
	};
	int err;

	target.pids = pmcmod_request_pids(call->info, &target.nr_pids);
	if (!target.pids)
		return -ENOMEM;
	err = create_for_target(call, &target);
	kvfree(target.pids);
	return err;
}

static int serve_session_new(struct call *call)
{
	const struct nlattr *fd = call->info->attrs[PMCMOD_A_LEASE_FD];
	struct pmcmod_lease *lease;
	struct file *file;
	int err = -EBADF;

	if (!fd)
		return create_session(call, NULL);

	/* Holding the file keeps its release from running before the session exists. */
	file = fget(nla_get_u32(fd));
	lease = file ? pmcmod_lease_of(file) : NULL;
	if (lease)
		err = create_session(call, lease);
	else
		NL_SET_ERR_MSG_ATTR(call->info->extack, fd, "not an open /dev/pmcmod");
	if (file)
		fput(file);
	return err;
}

static int serve_session_set(struct call *call, struct pmcmod_session *session)
{
	struct genl_info *info = call->info;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, PMCMOD_A_ACTION)) {
		NL_SET_ERR_MSG(info->extack, "the action is missing");
		return -EINVAL;
	}
	err = pmcmod_session_act(session, nla_get_u32(info->attrs[PMCMOD_A_ACTION]),
				 nla_get_flag(info->attrs[PMCMOD_A_WAIT]), &call->refusal);
	return err ?: reply_session(call, session, false);
}

static int serve_session_get(struct call *call, struct pmcmod_session *session)
{
	return reply_session(call, session, true);
}

static int serve_session_del(struct call *call, struct pmcmod_session *session)
{
	pmcmod_session_destroy(session);
	return 0;
}

/* A command has one of the two handlers. The second is given the session, under its lock. */
static const struct handler {
	int (*serve)(struct call *call);
	int (*serve_session)(struct call *call, struct pmcmod_session *session);
} handlers[] = {
	[PMCMOD_CMD_PLAN_CHECK] = { .serve = serve_plan_check },
	[PMCMOD_CMD_SESSION_NEW] = { .serve = serve_session_new },
	[PMCMOD_CMD_SESSION_SET] = { .serve_session = serve_session_set },
	[PMCMOD_CMD_SESSION_GET] = { .serve_session = serve_session_get },
	[PMCMOD_CMD_SESSION_DEL] = { .serve_session = serve_session_del },
};

static int serve(struct call *call)
{
	struct genl_info *info = call->info;
	const struct handler *handler = &handlers[info->genlhdr->cmd];
	struct pmcmod_session *session;
	int err;

	if (handler->serve)
		return handler->serve(call);

	mutex_lock(&pmcmod_session_lock);
	session = pmcmod_netlink_session(call->skb, info->attrs[PMCMOD_A_ID], info->extack);
	err = IS_ERR(session) ? PTR_ERR(session) : handler->serve_session(call, session);
	mutex_unlock(&pmcmod_session_lock);
	return err;
}

static int pmcmod_doit(struct sk_buff *skb, struct genl_info *info)
{
	int err = pmcmod_netlink_admit(skb, info->extack);
	struct call *call;

	if (err)
		return err;
	call = kzalloc_obj(*call, GFP_KERNEL);
	if (!call)
		return -ENOMEM;
	call->skb = skb;
	call->info = info;
	call->reply = genlmsg_new(pmcmod_reply_size(), GFP_KERNEL);
	pmcmod_refusal_init(&call->refusal);

	err = call->reply ? serve(call) : -ENOMEM;
	if (err && call->reply)
		skb_trim(call->reply, 0);
	if (err && call->refusal.why.reason)
		reply_refusal(call);
	/* If the sender's queue is full, its socket reports that; the command stands. */
	if (call->reply && call->reply->len)
		genlmsg_reply(call->reply, info);
	else
		nlmsg_free(call->reply);
	kfree(call);
	return err;
}

#define POLICY(name) .policy = (name), .maxattr = ARRAY_SIZE(name) - 1
#define DUMP(fn)     .start = pmcmod_dump_start, .dumpit = (fn), .done = pmcmod_dump_done

static const struct genl_ops pmcmod_ops[] = {
	{ .cmd = PMCMOD_CMD_PMU_GET, DUMP(pmcmod_dump_pmus) },
	{ .cmd = PMCMOD_CMD_PLAN_CHECK, .doit = pmcmod_doit, POLICY(pmcmod_plan_policy) },
	{ .cmd = PMCMOD_CMD_SESSION_NEW, .doit = pmcmod_doit, POLICY(pmcmod_new_policy) },
	{ .cmd = PMCMOD_CMD_SESSION_SET, .doit = pmcmod_doit, POLICY(pmcmod_action_policy) },
	{ .cmd = PMCMOD_CMD_SESSION_GET,
	  .doit = pmcmod_doit,
	  DUMP(pmcmod_dump_sessions),
	  POLICY(pmcmod_id_policy) },
	{ .cmd = PMCMOD_CMD_SESSION_DEL, .doit = pmcmod_doit, POLICY(pmcmod_id_policy) },
	{ .cmd = PMCMOD_CMD_SETS_GET, DUMP(pmcmod_dump_session_parts), POLICY(pmcmod_id_policy) },
	{ .cmd = PMCMOD_CMD_COUNTS_GET, DUMP(pmcmod_dump_session_parts), POLICY(pmcmod_id_policy) },
	{ .cmd = PMCMOD_CMD_REGS_GET, DUMP(pmcmod_dump_session_parts), POLICY(pmcmod_id_policy) },
	{ .cmd = PMCMOD_CMD_THREADS_GET,
	  DUMP(pmcmod_dump_session_parts),
	  POLICY(pmcmod_id_policy) },
};

/* The checks are the same in every network namespace, so a container gains nothing by its own. */
struct genl_family pmcmod_family __ro_after_init = {
	.name = PMCMOD_FAMILY_NAME,
	.version = PMCMOD_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = pmcmod_ops,
	.n_ops = ARRAY_SIZE(pmcmod_ops),
};
