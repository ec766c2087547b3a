/* SPDX-License-Identifier: GPL-2.0 */
/* A netlink client that checks nothing and shares no code with pmcctl. */
#ifndef SELFTESTS_RAW_H
#define SELFTESTS_RAW_H

#include <netlink/attr.h>
#include <netlink/msg.h>

#include <linux/pmcmod.h>
#include <pmcmod/types.h>

struct raw {
	struct nl_sock *sock;
	int family; /* negative if the module does not answer */
};

/* What became of an event's samples. The fields are the count attributes of the same names. */
struct sample_account {
	u64 samples;
	u64 lost;
	u64 throttled;
	u64 throttles;
	u64 covered;
	u64 pending;
};

/* All replies to one request */
struct answer {
	int error; /* an errno, or 0 */
	unsigned int nr_messages;
	u64 id;
	u64 first_value; /* of each counts message, summed */
	u32 first_flags;
	struct sample_account first_account;
	bool restricted;
	bool setid;
	u32 reason;
	u64 bits;
	u64 other_session;
	u32 bad_offset; /* extack's, or 0 */
	char extack[128];
	char message[512];
};

struct raw raw_open(void);
/* One that has never received, and so gets the smallest buffers of a dump. */
struct raw raw_open_unused(int family);
struct nl_msg *raw_request(const struct raw *raw, int cmd, int flags);
/* A set of @nr times @code, in user mode only. */
void raw_put_set(struct nl_msg *msg, u64 code, u64 extra, unsigned int nr);
void raw_put_set_on(struct nl_msg *msg, u32 pmu, u64 code, u64 extra, unsigned int nr);
/* Frees @msg. */
void raw_send(const struct raw *raw, struct nl_msg *msg);
struct answer raw_receive(const struct raw *raw);
struct answer raw_call(const struct raw *raw, struct nl_msg *msg);

/* One event on every CPU. @cmd is session-new or plan-check. */
struct answer raw_event(const struct raw *raw, int cmd, u64 code, u64 extra);
struct answer raw_id(const struct raw *raw, int cmd, int flags, u64 id);

/* A code that counts instructions here */
u64 raw_instructions_code(void);

#endif /* SELFTESTS_RAW_H */
