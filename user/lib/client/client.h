/* SPDX-License-Identifier: GPL-2.0 */
/* A connection to the module. One thread at a time may use it. */
#ifndef PMCCTL_CLIENT_H
#define PMCCTL_CLIENT_H

#include <netlink/attr.h>
#include <netlink/msg.h>

#include "base/cpulist.h"
#include "target/target.h"

/* What the module's last refusal said beyond its text; -1 or 0 where it did not. */
struct client_refusal {
	int set;
	int event;
	int other;
	u64 session;
	u64 avoided;
	u64 perf_counters; /* those of them that perf holds */
	bool for_perf;	   /* perf keeps a shared session from starting */
	bool for_watchdog; /* and pausing the watchdog might have helped */
};

struct client {
	struct nl_sock *sock;
	struct nlmsghdr *replies; /* the buffer to receive in */
	int family;
	char version[32];		      /* the module's */
	struct target target;		      /* this machine, as the module found it */
	struct cpulist cpus[PMCMOD_MAX_PMUS]; /* the online ones of each core type */
	struct client_refusal refusal;
	bool has_warned_of_vms;
};

bool client_module_loaded(void);
struct client *client_open(struct pmcctl_error *err);
/* Like client_open(), but refuses a machine without counters, even if no module is loaded. */
struct client *client_open_to_count(struct pmcctl_error *err);
void client_close(struct client *client);
/* The machine that the user means. All zeros is this one, as it is. */
struct target_choice {
	const char *model;
	enum pmcmod_env env;
	bool has_env;
	bool smt;
	bool has_smt;
};

/*
 * Fills @target for @choice. This machine is described by the module if that answers, and
 * otherwise by the CPU.
 */
int client_find_target(const struct target_choice *choice, struct target *target,
		       struct pmcctl_error *err);
/* The index in the target of @cpu's core type, or -1 if it is not online. */
int client_core_type(const struct client *client, unsigned int cpu, struct pmcctl_error *err);

/* A new lease on /dev/pmcmod, closed on exec, or -1. */
int client_open_lease(struct pmcctl_error *err);

/* One reply: @attrs holds the last of each type, and @nlh all of them. Returns 0 or an errno. */
typedef int client_reply_fn(const struct nlmsghdr *nlh, struct nlattr *const *attrs, void *arg);

/* A request with room for @size bytes of attributes, or NULL. */
struct nl_msg *client_request(const struct client *client, enum pmcmod_cmd cmd, int flags,
			      size_t size);
/*
 * Sends and frees @msg, and passes each reply to @fn, if there is one. A NULL @msg counts
 * as a failed allocation.
 */
int client_call(struct client *client, struct nl_msg *msg, client_reply_fn *fn, void *arg,
		struct pmcctl_error *err);
/* Like client_call(), for a request that holds only a session's id. */
int client_call_id(struct client *client, enum pmcmod_cmd cmd, int flags, u64 id,
		   client_reply_fn *fn, void *arg, struct pmcctl_error *err);

/* A missing attribute reads as 0, or "". */
u32 attr_u32(const struct nlattr *attr);
u64 attr_u64(const struct nlattr *attr);
const char *attr_string(const struct nlattr *attr);
void reply_cpus(const struct nlmsghdr *nlh, struct cpulist *cpus);

#endif /* PMCCTL_CLIENT_H */
