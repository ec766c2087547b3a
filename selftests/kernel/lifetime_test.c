// SPDX-License-Identifier: GPL-2.0
/* Sessions, leases, mappings and the module itself, ended at the worst moments. */
#include <fcntl.h>
#include <sys/mman.h>

#include <netlink/genl/genl.h>

#include "fixture.h"
#include "spin.h"
#include "stress.h"

#define DEBUGFS "/sys/kernel/debug/"

SESSION_FIXTURE(lifetime)

static bool is_debug_kernel(void)
{
	return !access(DEBUGFS "failslab", F_OK);
}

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

LONG_CASE(lifetime, each_allocation_of_a_start_can_fail)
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

CASE(lifetime, each_allocation_of_a_lease_can_fail)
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

LONG_CASE(lifetime, unloading_stops_timers_and_hooks)
{
	const struct order orders[] = {
		{ .extra_sets = 2 },
		{ .extra_sets = 2, .scope = PMCMOD_SCOPE_PROCESS, .flags = PMCMOD_SESSION_INHERIT },
	};
	pid_t breeder;
	char *before;

	NEEDS(getenv("PMCMOD_KO"), "PMCMOD_KO, the module's path");
	make_watchdog_yield();
	before = all_registers();
	dice_seed(0);
	breeder = repeat_in_child(breed);
	for (u64 i = setting("UNLOADS", is_debug_kernel() ? 20 : 2); i; i--) {
		const struct raw raw = raw_open();
		struct order order = orders[i % 2];

		order.pid = order.scope ? breeder : 0;
		ASSERT_EQ(0, order_place(&raw, &order).error);
		usleep(dice(10000));
		ASSERT_EQ(0, module_unload());
		ASSERT_STREQ(before, all_registers());
		ASSERT_EQ(0, module_load());
		nl_socket_free(raw.sock);
	}
	EXPECT_TRUE(end_child(breeder));
	EXPECT_TRUE(perf_counts_right());
}

enum stage {
	LEASED,
	CREATED,
	STARTED,
	MAPPED,
	NR_STAGES
};

/* Goes as far as @stage, starts a workload that lasts as long as @input, and stops itself. */
static void client_until(enum stage stage, int input)
{
	const struct raw raw = raw_open();
	const struct order order = { .flags = PMCMOD_SESSION_STOPPED, .lease = lease_open() };
	const u64 id = stage >= CREATED ? order_place(&raw, &order).id : 0;
	int execed[2];
	char byte;

	if (stage >= STARTED && session_act(&raw, id, PMCMOD_ACTION_START).error)
		_exit(1);
	if (stage >= MAPPED && mmap(NULL, 1, PROT_READ, MAP_SHARED, order.lease, 0) == MAP_FAILED)
		_exit(1);
	if (pipe2(execed, O_CLOEXEC))
		_exit(1);
	if (!fork()) {
		dup2(input, STDIN_FILENO);
		execlp("cat", "cat", NULL);
		_exit(1);
	}
	close(execed[1]);
	if (!read(execed[0], &byte, 1))
		raise(SIGSTOP);
	_exit(1);
}

CASE(lifetime, sigkill_frees_the_pmu_while_the_workload_lives)
{
	const struct raw raw = raw_open();
	int workloads[2], status;

	make_watchdog_yield();
	ASSERT_EQ(0, pipe2(workloads, O_CLOEXEC));
	for (enum stage stage = 0; stage < NR_STAGES; stage++) {
		const pid_t client = fork();

		if (!client)
			client_until(stage, workloads[0]);
		ASSERT_EQ(client, waitpid(client, &status, WUNTRACED));
		ASSERT_TRUE(WIFSTOPPED(status));
		EXPECT_EQ(stage >= CREATED, sessions_alive(&raw));
		EXPECT_TRUE(end_child(client));
		EXPECT_EQ(0, sessions_alive(&raw));
		EXPECT_EQ(0, read_number("/sys/module/pmcmod/refcnt"));
	}
	EXPECT_TRUE(perf_counts_right());
}

CASE(lifetime, a_port_owns_nothing)
{
	struct raw raw = raw_open();
	const u32 port = nl_socket_get_local_port(raw.sock);
	struct answer made;

	make_watchdog_yield();
	made = order_place(&raw, &(struct order){ .lease = lease_open() });
	ASSERT_EQ(0, made.error);
	nl_socket_free(raw.sock);

	ASSERT_EQ(0, seteuid(65534));
	raw.sock = nl_socket_alloc();
	nl_socket_set_local_port(raw.sock, port);
	ASSERT_EQ(0, genl_connect(raw.sock));
	EXPECT_EQ(EPERM, raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id).error);
	nl_socket_free(raw.sock);
	ASSERT_EQ(0, seteuid(0));

	raw = raw_open();
	spin(SPIN_LONG / 100);
	EXPECT_GE(session_counts(&raw, made.id).first_value, SPIN_LONG / 100);
}

static bool is_mapped_in_child(void *page)
{
	const pid_t pid = fork();
	int status;

	if (!pid)
		_exit(!msync(page, 1, MS_ASYNC));
	return waitpid(pid, &status, 0) != pid || status;
}

CASE(lifetime, a_mapping_outlives_its_descriptor_and_session)
{
	const struct raw raw = raw_open();
	const struct order order = {
		.scope = PMCMOD_SCOPE_SELF,
		.flags = PMCMOD_SESSION_USER_READ,
		.lease = open("/dev/" PMCMOD_DEVICE_NAME, O_RDWR),
	};
	struct pmcmod_record *record = mmap(NULL, 1, PROT_READ, MAP_SHARED, order.lease, 0);
	struct answer made;

	ASSERT_NE(MAP_FAILED, record);
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 1, PROT_WRITE, MAP_SHARED, order.lease, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, getpagesize() + 1, PROT_READ, MAP_SHARED, order.lease, 0));
	EXPECT_NE(0, mprotect(record, 1, PROT_READ | PROT_WRITE));
	EXPECT_FALSE(is_mapped_in_child(record));

	make_watchdog_yield();
	made = order_place(&raw, &order);
	ASSERT_EQ(0, made.error);
	close(order.lease);
	spin(SPIN_LONG / 100);
	EXPECT_EQ(1, record->nr_direct);
	ASSERT_EQ(0, raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id).error);
	EXPECT_EQ(0, record->nr_direct);
	EXPECT_GE(record->events[0].total, SPIN_LONG / 100);

	EXPECT_EQ(EWOULDBLOCK, module_unload());
	munmap(record, 1);
	EXPECT_EQ(0, read_number("/sys/module/pmcmod/refcnt"));
}

#ifdef __x86_64__
/* The thread had just been told that it may read. */
CASE(lifetime, a_late_rdpmc_does_not_fault)
{
	const struct raw raw = raw_open();
	const struct order order = {
		.scope = PMCMOD_SCOPE_SELF,
		.flags = PMCMOD_SESSION_USER_READ,
		.lease = lease_open(),
	};

	make_watchdog_yield();
	run_on(0);
	ASSERT_EQ(0, raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, order_place(&raw, &order).id).error);
	/* A change of address space makes the kernel look at the grant again. */
	run("true");
	asm volatile("rdpmc" : : "c"(0) : "eax", "edx", "cc");
}
#endif

/* A thread in uninterruptible sleep raises the load average and is reported as hung. */
CASE(lifetime, a_session_leaves_no_thread_blocked)
{
	ASSERT_EQ(0, pmcctl("program cycles").status);
	EXPECT_STREQ("", run("cat /proc/[0-9]*/stat | grep -F '(pmcmod) D'").out);
}

static bool interrupts_are_armed(void)
{
	/* MMCR0's PMXE, EBE, PMC1CE and PMCjCE */
	if (ON_POWER)
		return reg_get(0, "MMCR0") &
		       (BIT_ULL(26) | BIT_ULL(20) | BIT_ULL(15) | BIT_ULL(14));
	if (is_intel() && (reg_get(0, "FIXED_CTR_CTRL") & 0x8888))
		return true;
	for (char name[] = "PERFEVTSEL0"; name[10] < '4'; name[10]++) {
		const u64 select = reg_get(0, name);

		if ((select & BIT_ULL(22)) && (select & BIT_ULL(20)))
			return true;
	}
	return false;
}

CASE(lifetime, no_accepted_code_arms_an_interrupt)
{
	const struct raw raw = raw_open();
	unsigned int accepted = 0;

	NEEDS(can_see_registers(), "a view of the registers");
	make_watchdog_yield();
	dice_seed(0);
	for (unsigned int tries = 0; tries < 1000 && accepted < 8; tries++) {
		struct nl_msg *msg = raw_request(&raw, PMCMOD_CMD_SESSION_NEW, 0);
		struct answer made;

		raw_put_set(msg, raw_instructions_code() | BIT_ULL(dice(64)) | BIT_ULL(dice(32)), 0,
			    1);
		nla_put_u32(msg, PMCMOD_A_FLAGS, PMCMOD_SESSION_NO_TRIAL);
		made = raw_call(&raw, msg);
		if (made.error)
			continue;
		accepted++;
		EXPECT_FALSE(interrupts_are_armed());
		raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id);
	}
	EXPECT_EQ(8, accepted);
}

/* On the debug and real-time kernels, a hook that could sleep is reported. */
CASE(lifetime, a_fork_storm_is_counted_whole)
{
	const unsigned int nr_children = 24;
	const u64 each = SPIN_LONG / 200;
	const struct raw raw = raw_open();
	struct answer made, counts;

	make_watchdog_yield();
	made = order_place(&raw, &(struct order){ .scope = PMCMOD_SCOPE_PROCESS,
						  .flags = PMCMOD_SESSION_INHERIT,
						  .pid = getpid() });
	ASSERT_EQ(0, made.error);
	for (unsigned int i = 0; i < nr_children; i++) {
		if (fork())
			continue;
		spin(each);
		_exit(0);
	}
	while (wait(NULL) > 0)
		;
	counts = session_counts(&raw, made.id);
	EXPECT_GE(counts.first_value, nr_children * each);
	EXPECT_EQ(0, counts.first_flags & (PMCMOD_COUNT_INCOMPLETE | PMCMOD_COUNT_CLOBBERED));
	if (!ON_POWER)
		EXPECT_NEAR(nr_children * each, counts.first_value, 0.05);
}

TEST_HARNESS_MAIN
