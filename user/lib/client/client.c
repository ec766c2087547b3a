// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "client.h"

/* This holds the request for the largest session, and spares a dump most of its round trips. */
#define SOCKET_BUFFER (256 * 1024)

/* One request's replies, as they arrive */
struct exchange {
	client_reply_fn *fn;
	void *arg;
	int fn_error;
	int error; /* the module's errno */
	bool done;
	bool explained;
};

u32 attr_u32(const struct nlattr *attr)
{
	return attr ? nla_get_u32(attr) : 0;
}

u64 attr_u64(const struct nlattr *attr)
{
	return attr ? nla_get_u64(attr) : 0;
}

const char *attr_string(const struct nlattr *attr)
{
	return attr ? nla_get_string(attr) : "";
}

void reply_cpus(const struct nlmsghdr *nlh, struct cpulist *cpus)
{
	struct nlattr *attr;
	int rem;

	nlmsg_for_each_attr(attr, nlh, GENL_HDRLEN, rem) {
		if (nla_type(attr) == PMCMOD_A_CPU)
			cpulist_add(cpus, nla_get_u32(attr));
	}
}

static int index_or_none(const struct nlattr *attr)
{
	return attr ? (int)nla_get_u32(attr) : -1;
}

static void take_refusal(struct client *client, struct nlattr *const *top, struct pmcctl_error *err)
{
	struct nlattr *attrs[PMCMOD_A_REFUSAL_MAX + 1];

	nla_parse_nested(attrs, PMCMOD_A_REFUSAL_MAX, top[PMCMOD_A_REFUSAL], NULL);
	error_format(err, attr_u32(attrs[PMCMOD_A_REFUSAL_REASON]), "%s",
		     attr_string(attrs[PMCMOD_A_REFUSAL_MESSAGE]));
	error_format_hint(err, "%s", attr_string(attrs[PMCMOD_A_REFUSAL_HINT]));
	client->refusal = (struct client_refusal){
		.set = index_or_none(attrs[PMCMOD_A_REFUSAL_SET]),
		.event = index_or_none(attrs[PMCMOD_A_REFUSAL_EVENT]),
		.other = index_or_none(attrs[PMCMOD_A_REFUSAL_OTHER]),
		.session = attr_u64(attrs[PMCMOD_A_REFUSAL_SESSION]),
		.avoided = attr_u64(top[PMCMOD_A_AVOIDED]),
		.perf_counters = attr_u64(top[PMCMOD_A_PERF_COUNTERS]),
		.for_perf = top[PMCMOD_A_PERF_COUNTERS],
	};
}

static int refuse_privilege(struct pmcctl_error *err)
{
	error_format(err, PMCMOD_REASON_PERMISSION, "counting needs the CAP_PERFMON capability");
	return error_hint(
		err,
		"Run as root, or grant it with 'setcap cap_perfmon=ep' on the program. Root in a container is not enough. To let a group count its own commands, load pmcmod with group=GID.");
}

static int refuse_no_module(struct pmcctl_error *err)
{
	struct target host;

	/* On another architecture there is no module to load. */
	if (target_from_host(&host, err))
		return -1;
	error_format(err, PMCMOD_REASON_NO_MODULE, "the pmcmod kernel module is not loaded");
	return error_hint(
		err,
		"Load it as root: 'insmod pmcmod.ko', or 'modprobe pmcmod' if it is installed.");
}

/*
 * Words an error that came without a refusal. @code decides the reason; the kernel's @text
 * is only displayed.
 */
static void explain_errno(int code, const char *text, struct pmcctl_error *err)
{
	switch (code) {
	case EPERM:
		refuse_privilege(err);
		break;
	case EACCES:
		error_format(err, PMCMOD_REASON_PERMISSION, "the session is another user's");
		error_format_hint(err, "Ask its owner, or run with CAP_SYS_ADMIN.");
		break;
	case ESRCH:
		error_format(err, PMCMOD_REASON_NOT_FOUND, "there is no such session");
		error_format_hint(err, "'pmcctl status' lists the sessions.");
		break;
	case ENOENT:
		refuse_no_module(err);
		break;
	case EINVAL:
	case ERANGE:
		error_format(err, PMCMOD_REASON_INVALID, "%s", *text ? text : "invalid request");
		break;
	default:
		errno = code;
		error_format_errno(err, "%s", *text ? text : "the module could not do it");
	}
}

/* Handles an acknowledgement or the end of a dump. Both start with the error number. */
static void take_end(struct nlmsghdr *nlh, struct exchange *exchange, struct pmcctl_error *err)
{
	const int skip = nlh->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	const struct nlattr *text = NULL;

	exchange->done = true;
	exchange->error = -*(const int *)nlmsg_data(nlh);
	if (nlh->nlmsg_flags & NLM_F_ACK_TLVS)
		text = nlmsg_find_attr(nlh, skip, NLMSGERR_ATTR_MSG);
	if (exchange->error && !exchange->explained)
		explain_errno(exchange->error, attr_string(text), err);
}

static void take_message(struct client *client, struct nlmsghdr *nlh, struct exchange *exchange,
			 struct pmcctl_error *err)
{
	struct nlattr *attrs[PMCMOD_A_MAX + 1];

	if (nlh->nlmsg_type == NLMSG_ERROR || nlh->nlmsg_type == NLMSG_DONE) {
		take_end(nlh, exchange, err);
	} else if (nlmsg_parse(nlh, GENL_HDRLEN, attrs, PMCMOD_A_MAX, NULL)) {
		exchange->fn_error = EBADMSG;
	} else if (attrs[PMCMOD_A_REFUSAL]) {
		take_refusal(client, attrs, err);
		exchange->explained = true;
	} else if (exchange->fn && !exchange->fn_error) {
		/* After a failure the rest is still read, or the next call would meet it. */
		exchange->fn_error = exchange->fn(nlh, attrs, exchange->arg);
	}
}

static int refuse_netlink(int code, struct pmcctl_error *err)
{
	return error_set(err, PMCMOD_REASON_SYSTEM, "netlink failed: %s", nl_geterror(code));
}

/*
 * Receives into the client's own buffer. nl_recv() would allocate for each reply, and if
 * that failed, the request would have taken effect unknown to the caller, and its replies
 * would be taken for those of the next one.
 */
static int receive(struct client *client, struct exchange *exchange, struct pmcctl_error *err)
{
	struct sockaddr_nl from = {};
	socklen_t from_size = sizeof(from);
	int len = (int)TEMP_FAILURE_RETRY(recvfrom(nl_socket_get_fd(client->sock), client->replies,
						   SOCKET_BUFFER, MSG_TRUNC,
						   (struct sockaddr *)&from, &from_size));

	if (len < 0)
		return error_errno(err, "cannot get the module's reply");
	if (!len || len > SOCKET_BUFFER)
		return refuse_netlink(-NLE_MSG_TRUNC, err);
	/* Only the kernel sends from port 0. */
	for (struct nlmsghdr *nlh = client->replies; !from.nl_pid && nlmsg_ok(nlh, len);
	     nlh = nlmsg_next(nlh, &len))
		take_message(client, nlh, exchange, err);
	return 0;
}

struct nl_msg *client_request(const struct client *client, enum pmcmod_cmd cmd, int flags,
			      size_t size)
{
	struct nl_msg *msg = nlmsg_alloc_size(NLMSG_HDRLEN + GENL_HDRLEN + size);

	if (msg)
		genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, client->family, 0, flags, cmd,
			    PMCMOD_FAMILY_VERSION);
	return msg;
}

int client_call(struct client *client, struct nl_msg *msg, client_reply_fn *fn, void *arg,
		struct pmcctl_error *err)
{
	struct exchange exchange = { .fn = fn, .arg = arg };
	int sent;

	client->refusal = (struct client_refusal){ .set = -1, .event = -1, .other = -1 };
	if (!msg)
		return error_nomem(err);
	sent = nl_send_auto(client->sock, msg);
	nlmsg_free(msg);
	if (sent < 0)
		return refuse_netlink(sent, err);

	while (!exchange.done) {
		if (receive(client, &exchange, err))
			return -1;
	}
	if (exchange.error)
		return -1;
	if (!exchange.fn_error)
		return 0;
	errno = exchange.fn_error;
	return error_errno(err, "cannot take in the module's reply");
}

int client_call_id(struct client *client, enum pmcmod_cmd cmd, int flags, u64 id,
		   client_reply_fn *fn, void *arg, struct pmcctl_error *err)
{
	struct nl_msg *msg = client_request(client, cmd, flags, nla_total_size(sizeof(id)));

	if (msg)
		nla_put_u64(msg, PMCMOD_A_ID, id);
	return client_call(client, msg, fn, arg, err);
}

static int take_pmu(const struct nlmsghdr *nlh, struct nlattr *const *top, void *arg)
{
	struct nlattr *attrs[PMCMOD_A_PMU_MAX + 1];
	struct client *client = arg;
	struct pmc_pmu pmu;

	if (!top[PMCMOD_A_PMU] || client->target.nr_pmus == PMCMOD_MAX_PMUS ||
	    nla_parse_nested(attrs, PMCMOD_A_PMU_MAX, top[PMCMOD_A_PMU], NULL))
		return EBADMSG;
	pmu = (struct pmc_pmu){
		.counters = attr_u64(attrs[PMCMOD_A_PMU_COUNTERS]),
		.vendor = attr_u32(attrs[PMCMOD_A_PMU_VENDOR]),
		.cpu_id = attr_u32(attrs[PMCMOD_A_PMU_CPU_ID]),
		.core_id = attr_u32(attrs[PMCMOD_A_PMU_CORE_ID]),
		.version = attr_u32(attrs[PMCMOD_A_PMU_VERSION]),
		.width = attr_u32(attrs[PMCMOD_A_PMU_WIDTH]),
		.fixed_width = attr_u32(attrs[PMCMOD_A_PMU_FIXED_WIDTH]),
		.env = attr_u32(attrs[PMCMOD_A_PMU_ENV]),
		.features = attr_u32(attrs[PMCMOD_A_PMU_FEATURES]),
		.companions = attr_u32(attrs[PMCMOD_A_PMU_COMPANIONS]),
		.absent_events = attr_u32(attrs[PMCMOD_A_PMU_ABSENT_EVENTS]),
	};
	reply_cpus(nlh, &client->cpus[client->target.nr_pmus]);
	target_add_pmu(&client->target, &pmu);
	client->target.user_only = top[PMCMOD_A_RESTRICTED];
	snprintf(client->version, sizeof(client->version), "%s",
		 attr_string(top[PMCMOD_A_VERSION]));
	return 0;
}

bool client_module_loaded(void)
{
	return !access("/sys/module/" PMCMOD_FAMILY_NAME, F_OK);
}

static int client_connect(struct client *client, struct pmcctl_error *err)
{
	const int on = 1;
	const int ret = genl_connect(client->sock);
	const int code = errno;

	if (ret && !client_module_loaded())
		return refuse_no_module(err);
	/* libnl has no code of its own for a lack of descriptors. */
	errno = code;
	if (ret && (code == EMFILE || code == ENFILE))
		return error_errno(err, "cannot open a netlink socket");
	if (ret)
		return refuse_netlink(ret, err);
	/* libnl reports any failure of this as a family that is not found. */
	errno = 0;
	client->family = genl_ctrl_resolve(client->sock, PMCMOD_FAMILY_NAME);
	if (client->family < 0 && errno == ENOMEM)
		return error_nomem(err);
	if (client->family < 0 && !client_module_loaded())
		return refuse_no_module(err);
	if (client->family < 0) {
		error_format(
			err, PMCMOD_REASON_PERMISSION,
			"the pmcmod that is loaded is too old to answer in this network namespace");
		return error_hint(
			err,
			"Load the module of this release, or run in the host's network namespace.");
	}

	nl_socket_set_buffer_size(client->sock, SOCKET_BUFFER, SOCKET_BUFFER);
	client->replies = malloc(SOCKET_BUFFER);
	if (!client->replies)
		return error_nomem(err);
	if (setsockopt(nl_socket_get_fd(client->sock), SOL_NETLINK, NETLINK_EXT_ACK, &on,
		       sizeof(on)) ||
	    setsockopt(nl_socket_get_fd(client->sock), SOL_NETLINK, NETLINK_CAP_ACK, &on,
		       sizeof(on)))
		return error_errno(err, "cannot set up netlink");
	return client_call(client, client_request(client, PMCMOD_CMD_PMU_GET, NLM_F_DUMP, 0),
			   take_pmu, client, err);
}

struct client *client_open(struct pmcctl_error *err)
{
	struct client *client = calloc(1, sizeof(*client));

	if (client)
		client->sock = nl_socket_alloc();
	if (!client || !client->sock) {
		free(client);
		error_format_nomem(err);
		return NULL;
	}
	if (client_connect(client, err)) {
		client_close(client);
		return NULL;
	}
	return client;
}

struct client *client_open_to_count(struct pmcctl_error *err)
{
	struct client *client = client_open(err);
	struct pmcctl_error ignored;
	struct target host;

	if (client && !target_require_pmu(&client->target, err))
		return client;
	/* Where there is no PMU, loading the module would not help. */
	if (!client && err->reason == PMCMOD_REASON_NO_MODULE && !target_from_host(&host, &ignored))
		target_require_pmu(&host, err);
	client_close(client);
	return NULL;
}

void client_close(struct client *client)
{
	if (!client)
		return;
	nl_socket_free(client->sock);
	free(client->replies);
	free(client);
}

/*
 * Describes this machine, through the module if possible. Only the module can try a
 * register, and so detect a hypervisor that hides itself.
 */
static int find_host(struct target *target, struct pmcctl_error *err)
{
	struct pmcctl_error why;
	struct client *client;

	if (!client_module_loaded())
		return target_from_host(target, err);
	client = client_open(&why);
	/*
	 * A system error is reported. After any other refusal, the CPU's own description
	 * must do.
	 */
	if (!client && why.reason == PMCMOD_REASON_SYSTEM) {
		*err = why;
		return -1;
	}
	if (!client)
		return target_from_host(target, err);
	*target = client->target;
	/* What an event is does not depend on who asks. */
	target->user_only = false;
	client_close(client);
	return 0;
}

int client_find_target(const struct target_choice *choice, struct target *target,
		       struct pmcctl_error *err)
{
	if (choice->model)
		return target_from_model(target, choice->model, choice->env,
					 choice->smt || !choice->has_smt, err);
	if (find_host(target, err))
		return -1;
	if (choice->has_smt)
		target_set_smt(target, choice->smt);
	if (choice->has_env)
		target_set_env(target, choice->env);
	return 0;
}

int client_core_type(const struct client *client, unsigned int cpu, struct pmcctl_error *err)
{
	for (int pmu = 0; pmu < PMCMOD_MAX_PMUS; pmu++) {
		if (cpulist_has(&client->cpus[pmu], cpu))
			return pmu;
	}
	error_format(err, PMCMOD_REASON_INVALID, "CPU %u is not online", cpu);
	return error_hint(err, "'pmcctl info' lists the CPUs.");
}

int client_open_lease(struct pmcctl_error *err)
{
	const int fd = open("/dev/" PMCMOD_DEVICE_NAME, O_RDWR | O_CLOEXEC);
	const int code = errno;

	if (fd >= 0)
		return fd;
	if (code == EPERM)
		return refuse_privilege(err);
	error_format_errno(err, "cannot open /dev/" PMCMOD_DEVICE_NAME);
	if (!client_module_loaded())
		return refuse_no_module(err);
	if (code == EMFILE)
		error_format_hint(err, "Raise the limit on open files, with 'ulimit -n'.");
	else if (code == ENOENT || code == ENXIO || code == ENODEV)
		error_format_hint(err, "In a container, pass the device in.");
	return -1;
}
