// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/client.h"
#include "client/watchdog.h"
#include "machine.h"
#include "spin.h"
#include "stress.h"
#include "tricks.h"

#define LOOP	      (SPIN_LONG / 10)
#define CONSOLE_LEVEL "/proc/sys/kernel/printk"

static unsigned short dice_state[3];

static void put_sampled_set(struct nl_msg *msg, u32 pmu, u64 code, const struct sampling_order *how)
{
	struct nlattr *set = nla_nest_start(msg, PMCMOD_A_SET);

	nla_put_u32(msg, PMCMOD_A_SET_PMU, pmu);
	for (unsigned int i = 0; i <= how->extra_events; i++) {
		struct nlattr *event = nla_nest_start(msg, PMCMOD_A_SET_EVENT);

		nla_put_u64(msg, PMCMOD_A_EVENT_CODE, how->code ?: code);
		nla_put_u32(msg, PMCMOD_A_EVENT_FLAGS,
			    how->with_kernel ? 0 : PMCMOD_EVENT_NO_KERNEL);
		nla_put_u32(msg, PMCMOD_A_EVENT_TAG, i);
		if (how->period)
			nla_put_u64(msg, PMCMOD_A_EVENT_PERIOD, how->period << i);
		if (how->frequency)
			nla_put_u32(msg, PMCMOD_A_EVENT_FREQUENCY, how->frequency);
		nla_nest_end(msg, event);
	}
	nla_nest_end(msg, set);
}

struct nl_msg *order_request(const struct raw *raw, const struct order *order)
{
	/* A module that is being unloaded starts no dump, but still takes commands. */
	const unsigned int nr_pmus =
		raw_call(raw, raw_request(raw, PMCMOD_CMD_PMU_GET, NLM_F_DUMP)).nr_messages ?: 1;
	const u64 code =
		order->cycles ? strtoull(raw_cycles() + 1, NULL, 16) : raw_instructions_code();
	struct nl_msg *msg = raw_request(raw, PMCMOD_CMD_SESSION_NEW, 0);

	for (unsigned int i = 0; i < nr_pmus * (order->extra_sets + 1); i++) {
		if (order->sampling.period || order->sampling.frequency)
			put_sampled_set(msg, i % nr_pmus, code, &order->sampling);
		else
			raw_put_set_on(msg, i % nr_pmus, code, 0, 1 + i / nr_pmus % 2);
	}
	if (order->sampling.ring_size)
		nla_put_u32(msg, PMCMOD_A_RING_SIZE, order->sampling.ring_size);
	nla_put_u32(msg, PMCMOD_A_SCOPE, order->scope);
	nla_put_u32(msg, PMCMOD_A_FLAGS, order->flags);
	nla_put_u32(msg, PMCMOD_A_ROTATE_US, PMCMOD_MIN_ROTATE_US);
	if (order->pid)
		nla_put_u32(msg, PMCMOD_A_PID, order->pid);
	if (order->lease)
		nla_put_u32(msg, PMCMOD_A_LEASE_FD, order->lease);
	if (order->cgroup)
		nla_put_u32(msg, PMCMOD_A_CGROUP_FD, order->cgroup);
	if (order->wait)
		nla_put_flag(msg, PMCMOD_A_WAIT);
	if (order->max_tasks)
		nla_put_u32(msg, PMCMOD_A_MAX_TASKS, order->max_tasks);
	if (order->cpu)
		nla_put_u32(msg, PMCMOD_A_CPU, *order->cpu);
	return msg;
}

struct answer order_place(const struct raw *raw, const struct order *order)
{
	return raw_call(raw, order_request(raw, order));
}

struct answer session_act(const struct raw *raw, u64 id, enum pmcmod_action action)
{
	struct nl_msg *msg = raw_request(raw, PMCMOD_CMD_SESSION_SET, 0);

	nla_put_u64(msg, PMCMOD_A_ID, id);
	nla_put_u32(msg, PMCMOD_A_ACTION, action);
	return raw_call(raw, msg);
}

struct answer session_counts(const struct raw *raw, u64 id)
{
	return raw_id(raw, PMCMOD_CMD_COUNTS_GET, NLM_F_DUMP, id);
}

unsigned int sessions_alive(const struct raw *raw)
{
	return raw_call(raw, raw_request(raw, PMCMOD_CMD_SESSION_GET, NLM_F_DUMP)).nr_messages;
}

int lease_open(void)
{
	struct pmcctl_error error;

	return client_open_lease(&error);
}

void make_watchdog_yield(void)
{
	struct pmcctl_error error;
	int lock;

	if (!watchdog_is_on())
		return;
	lock = watchdog_lock();
	if (watchdog_pause(lock, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	watchdog_unlock(lock);
}

/* Returns the level that the console had. At 0 it shows no message. */
static long set_console_level(long level)
{
	const long before = read_number(CONSOLE_LEVEL);
	char text[24];

	snprintf(text, sizeof(text), "%ld", level);
	write_text(CONSOLE_LEVEL, text);
	return before;
}

void perf_reset_sample_rate(bool adapts)
{
	const char *percent = "/proc/sys/kernel/perf_cpu_time_max_percent";
	long level;

	if (!is_emulated())
		return;
	write_text(percent, "25");
	write_text("/proc/sys/kernel/perf_event_max_sample_rate", "100000");
	if (adapts)
		return;
	/* perf warns of this setting, and on POWER's console that can garble the last result. */
	level = set_console_level(0);
	write_text(percent, "0");
	set_console_level(level);
}

int perf_open_instructions(u64 sample_period)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.sample_period = sample_period,
		.exclude_kernel = 1,
	};

	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* QEMU's POWER adds the kernel's instructions, and a debug kernel has many. */
static bool is_one_loop(const char *who, u64 count)
{
	if (count >= LOOP && (count <= LOOP + LOOP / 20 || (ON_POWER && is_emulated())))
		return true;
	warnx("%s counted %llu of %llu instructions", who, count, LOOP);
	return false;
}

/* Apart from the count, because on a slow machine perf throttles an event that samples. */
static bool perf_samples(void)
{
	const size_t ring_size = 2UL * getpagesize();
	const int fd = perf_open_instructions(LOOP / 3);
	struct perf_event_mmap_page *ring = mmap(NULL, ring_size, PROT_READ, MAP_SHARED, fd, 0);
	bool sampled;

	if (ring == MAP_FAILED)
		err(EXIT_FAILURE, "perf");
	spin(LOOP);
	sampled = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	if (!sampled)
		warnx("perf took no sample");
	munmap(ring, ring_size);
	close(fd);
	return sampled;
}

bool perf_counts_right(void)
{
	u64 count = 0;
	int fd;

	run_on(0);
	fd = perf_open_instructions(0);
	spin(LOOP);
	if (fd < 0 || read(fd, &count, sizeof(count)) < 0)
		warn("perf");
	close(fd);
	return is_one_loop("perf", count) && perf_samples();
}

bool module_counts_right(void)
{
	const struct raw raw = raw_open();
	const struct answer made =
		order_place(&raw, &(struct order){ .scope = PMCMOD_SCOPE_THREAD, .pid = getpid() });
	struct answer counts;

	spin(LOOP);
	session_act(&raw, made.id, PMCMOD_ACTION_STOP);
	counts = session_counts(&raw, made.id);
	raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id);
	nl_socket_free(raw.sock);
	if (made.error)
		warnx("%s: %s", strerror(made.error), made.message);
	return is_one_loop("pmcmod", counts.first_value) &&
	       !(counts.first_flags & PMCMOD_COUNT_CLOBBERED);
}

void raise_foreign_nmis(unsigned int nr, u64 instructions)
{
	/* The lab fails a run whose console shows such an NMI. */
	const long level = set_console_level(0);

	while (nr--) {
		lab_trick(LAB_RAISE_NMI, 0);
		spin(instructions);
	}
	/* Newer kernels print from a thread, which must get past these lines first. */
	sleep(1);
	set_console_level(level);
}

long unclaimed_nmis(void)
{
	return atol(run("dmesg | grep -c 'NMI received for unknown reason'").out);
}

int module_load(void)
{
	const int fd = open(getenv("PMCMOD_KO"), O_RDONLY | O_CLOEXEC);
	const int error = fd < 0 || syscall(SYS_finit_module, fd, "", 0) ? errno : 0;

	close(fd);
	return error;
}

int module_unload(void)
{
	return syscall(SYS_delete_module, PMCMOD_FAMILY_NAME, O_NONBLOCK) ? errno : 0;
}

pid_t repeat_in_child(void (*step)(void))
{
	const pid_t pid = fork();

	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;)
		step();
}

bool end_child(pid_t pid)
{
	int status;

	kill(pid, SIGKILL);
	return waitpid(pid, &status, 0) == pid && WIFSIGNALED(status) &&
	       WTERMSIG(status) == SIGKILL;
}

/* From a thread that is not the leader, exec also takes over the leader's id. */
static void *exec_true(void *unused)
{
	execlp("true", "true", NULL);
	err(EXIT_FAILURE, "true");
}

void breed(void)
{
	const u32 fate = dice(4);
	pthread_t thread;
	const pid_t pid = fork();

	if (pid) {
		waitpid(pid, NULL, 0);
		return;
	}
	if (fate == 0)
		exec_true(NULL);
	if (fate == 1 && !pthread_create(&thread, NULL, exec_true, NULL))
		pthread_join(thread, NULL);
	_exit(0);
}

u64 setting(const char *name, u64 otherwise)
{
	const char *text = getenv(name);
	char *end;
	u64 value;

	if (!text || !*text)
		return otherwise;
	errno = 0;
	value = strtoull(text, &end, 10);
	if (*end || errno || *text == '-')
		errx(EXIT_FAILURE, "%s must be a number, not '%s'", name, text);
	return value;
}

void dice_seed(unsigned int stream)
{
	const u64 seed = setting("SEED", 1);

	if (!stream)
		dprintf(STDOUT_FILENO, "# SEED=%llu\n", seed);
	dice_state[0] = stream;
	dice_state[1] = seed;
	dice_state[2] = seed >> 16;
}

void dice_seed_with(u64 seed)
{
	/* The generator is linear, so seeds in even steps would give choices in even steps. */
	for (int round = 0; round < 2; round++) {
		seed = (seed + 1) * 0x9e3779b97f4a7c15ULL;
		seed ^= seed >> 32;
	}
	memcpy(dice_state, &seed, sizeof(dice_state));
}

u64 dice_bits(void)
{
	const u64 high = jrand48(dice_state);

	return high << 32 | (u32)jrand48(dice_state);
}

u32 dice(u32 sides)
{
	return erand48(dice_state) * sides;
}
