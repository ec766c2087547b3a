// SPDX-License-Identifier: GPL-2.0
/* A start that fails at any step leaves the machine as it was. */
#include <fcntl.h>

#include "fixture.h"
#include "stress.h"
#include "tricks.h"

#define DEBUGFS "/sys/kernel/debug/"

SESSION_FIXTURE(unwind)

static bool let_allocations_fail(void)
{
	return write_text(DEBUGFS "failslab/ignore-gfp-wait", "N") &&
	       write_text(DEBUGFS "failslab/verbose", "0") &&
	       write_text(DEBUGFS "fail_usercopy/verbose", "0") &&
	       write_text(DEBUGFS "fail_page_alloc/ignore-gfp-wait", "N") &&
	       write_text(DEBUGFS "fail_page_alloc/min-order", "0") &&
	       write_text(DEBUGFS "fail_page_alloc/verbose", "0");
}

/* Makes this thread's @nth allocation or user copy fail. Returns whether the last such did. */
static bool fail_nth(unsigned int nth)
{
	static int fd;
	char text[16] = "";
	bool failed;

	if (!fd)
		fd = open("/proc/thread-self/fail-nth", O_RDWR | O_CLOEXEC);
	failed = pread(fd, text, sizeof(text) - 1, 0) > 0 && !atoi(text);
	return pwrite(fd, text, sprintf(text, "%u", nth), 0) > 0 && failed;
}

/* Returns whether an allocation failed. The acknowledgement may be the one. */
static bool send_failing(const struct raw *raw, struct nl_msg *msg, unsigned int nth)
{
	const struct nlmsghdr *nlh = nlmsg_hdr(msg);
	const int fd = nl_socket_get_fd(raw->sock);
	bool failed;

	nl_complete_msg(raw->sock, msg);
	fail_nth(nth);
	send(fd, nlh, nlh->nlmsg_len, 0);
	failed = fail_nth(0);
	while (recv(fd, NULL, 0, MSG_DONTWAIT) >= 0 || errno == ENOBUFS)
		;
	nlmsg_free(msg);
	return failed;
}

LONG_CASE(unwind, each_allocation_of_a_start_can_fail)
{
	const struct raw raw = raw_open();
	/* A larger table would only fall back on vmalloc. */
	struct order orders[] = {
		{ .extra_sets = 1 },
		{ .scope = PMCMOD_SCOPE_PROCESS, .pid = getpid(), .max_tasks = 8 },
		{ .scope = PMCMOD_SCOPE_SELF, .flags = PMCMOD_SESSION_USER_READ, .max_tasks = 8 },
	};
	char *before;

	NEEDS(let_allocations_fail(), "fault injection");
	make_watchdog_yield();
	before = all_registers();
	for (struct order *order = orders; order < orders + ARRAY_SIZE(orders); order++) {
		unsigned int nth = 0, refused = 0, made;
		bool failed;

		do {
			order->lease = lease_open();
			failed = send_failing(&raw, order_request(&raw, order), ++nth);
			made = sessions_alive(&raw);
			refused += !made;
			close(order->lease);
			ASSERT_EQ(0, sessions_alive(&raw));
			ASSERT_STREQ(before, all_registers()) TH_LOG("after allocation %u", nth);
		} while (failed);
		TH_LOG("%u of %u failed allocations refused the session", refused, nth - 1);
		EXPECT_EQ(1, made);
		EXPECT_GT(refused, nr_cpus());
	}
	EXPECT_TRUE(module_counts_right());
	EXPECT_TRUE(perf_counts_right());
}

CASE(unwind, each_allocation_of_a_lease_can_fail)
{
	unsigned int nth = 0;
	int lease;

	NEEDS(let_allocations_fail(), "fault injection");
	do {
		close(lease_open());
		fail_nth(++nth);
		lease = lease_open();
		close(lease);
	} while (fail_nth(0));
	EXPECT_GE(lease, 0);
	EXPECT_GT(nth, 2);
	EXPECT_EQ(0, read_number("/sys/module/pmcmod/refcnt"));
}

#define EVENTS "r1c4:u r2c4:k cpu/event=0xb7,umask=1,offcore_rsp=0x3fbfc00001/ cycles:k"

/* What those events put in the registers, by Intel's manual */
static const struct {
	const char *name;
	u64 value;
} writes[] = {
	{ "PERFEVTSEL", 0x4101c4 },	 { "PERFEVTSEL", 0x4202c4 }, { "PERFEVTSEL", 0x4301b7 },
	{ "OFFCORE_RSP", 0x3fbfc00001 }, { "FIXED_CTR_CTRL", 0x10 },
};

static void fail_each_write(struct __test_metadata *_metadata, enum lab_trick trick)
{
	char *before;

	NEEDS(model_is("bdx") && !is_guest() && is_emulated(), "the lab's bdx-metal");
	watchdog_turn_off();
	before = all_registers();
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		char where[32];

		run_on(cpu);
		sprintf(where, " on CPU %d ", cpu);
		for (size_t i = 0; i < ARRAY_SIZE(writes); i++) {
			struct output out;

			lab_trick(trick, writes[i].value);
			out = run("pmcctl program --exclusive --json " EVENTS);
			lab_trick(trick, 0);
			ASSERT_STREQ("not-exposed", text_at(&out, "reason"));
			EXPECT_HAS(text_at(&out, "message"), writes[i].name);
			EXPECT_HAS(text_at(&out, "message"), where);
			EXPECT_STREQ(before, all_registers());
		}
	}
	EXPECT_TRUE(perf_counts_right());
	EXPECT_EQ(0, pmcctl("program --exclusive " EVENTS).status);
}

CASE(unwind, each_write_on_each_cpu_can_fault)
{
	fail_each_write(_metadata, LAB_FAULT_WRITES);
}

CASE(unwind, each_write_on_each_cpu_can_be_dropped)
{
	fail_each_write(_metadata, LAB_DROP_WRITES);
}

TEST_HARNESS_MAIN
