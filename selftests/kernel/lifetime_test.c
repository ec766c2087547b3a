// SPDX-License-Identifier: GPL-2.0
/* Sessions, leases, mappings and the module itself, ended at the worst moments. */
#include <fcntl.h>
#include <sys/mman.h>

#include <netlink/genl/genl.h>

#include "fixture.h"
#include "spin.h"
#include "stress.h"

SESSION_FIXTURE(lifetime)

LONG_CASE(lifetime, unloading_stops_timers_and_hooks)
{
	const struct order orders[] = {
		{ .extra_sets = 2 },
		{}, /* its timer is the furthest from expiring */
		{ .extra_sets = 2, .scope = PMCMOD_SCOPE_PROCESS, .flags = PMCMOD_SESSION_INHERIT },
	};
	pid_t breeder;
	char *before;

	NEEDS(getenv("PMCMOD_KO"), "PMCMOD_KO, the module's path");
	make_watchdog_yield();
	before = all_registers();
	dice_seed(0);
	breeder = repeat_in_child(breed);
	for (u64 i = setting("UNLOADS", 4); i; i--) {
		const struct raw raw = raw_open();
		struct order order = orders[i % ARRAY_SIZE(orders)];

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

/* Waits for them all, and returns the id that the first had. */
static pid_t fork_spinners(unsigned int nr, u64 instructions)
{
	pid_t first = 0;

	while (nr--) {
		const pid_t pid = fork();

		if (!pid) {
			spin(instructions);
			_exit(0);
		}
		first = first ?: pid;
	}
	while (wait(NULL) > 0)
		;
	return first;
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
	fork_spinners(nr_children, each);
	counts = session_counts(&raw, made.id);
	EXPECT_GE(counts.first_value, nr_children * each);
	EXPECT_EQ(0, counts.first_flags & (PMCMOD_COUNT_INCOMPLETE | PMCMOD_COUNT_CLOBBERED));
	if (!ON_POWER)
		EXPECT_NEAR(nr_children * each, counts.first_value, 0.05);
}

/* New tasks soon get the memory of dead ones, and the first of these gets a dead one's id too. */
CASE(lifetime, successors_of_dead_tasks_are_not_counted)
{
	const unsigned int nr_tasks = 16;
	const struct raw raw = raw_open();
	struct answer made;
	pid_t parent, heir;
	char last_pid[16];
	bool steered;
	u64 total;

	make_watchdog_yield();
	run_on(0);
	parent = fork();
	if (!parent) {
		raise(SIGSTOP);
		fork_spinners(nr_tasks, SPIN_BLOCK);
		_exit(0);
	}
	ASSERT_EQ(parent, waitpid(parent, NULL, WUNTRACED));
	made = order_place(&raw, &(struct order){ .scope = PMCMOD_SCOPE_PROCESS,
						  .flags = PMCMOD_SESSION_INHERIT,
						  .pid = parent });
	ASSERT_EQ(0, made.error);
	kill(parent, SIGCONT);
	ASSERT_EQ(parent, waitpid(parent, NULL, 0));
	/* Their memory is freed after an RCU grace period. */
	usleep(500000);
	total = session_counts(&raw, made.id).first_value;
	EXPECT_GE(total, nr_tasks * SPIN_BLOCK);

	sprintf(last_pid, "%d", parent - 1);
	steered = write_text("/proc/sys/kernel/ns_last_pid", last_pid);
	heir = fork_spinners(2 * nr_tasks, SPIN_BLOCK);
	if (steered && getenv("LAB_PROFILE"))
		EXPECT_EQ(parent, heir);
	EXPECT_EQ(total, session_counts(&raw, made.id).first_value);
}

TEST_HARNESS_MAIN
