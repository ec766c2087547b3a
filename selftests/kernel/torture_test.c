// SPDX-License-Identifier: GPL-2.0
/*
 * For TORTURE_SECONDS in all, clients create, read, delete and abandon sessions of
 * every kind, side by side, while CPUs, tasks, cgroups, perf and the module come and
 * go. SEED decides what each process does; the scheduler decides how that interleaves.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#include "cgroups.h"
#include "fixture.h"
#include "rings.h"
#include "spin.h"

/* How long past its time a run may wait for a deed that has not come about yet */
#define GRACE_SECONDS 600

#define CGROUP "pmcmod-torture"
/* Enough to reach the counters of a session, and few enough for any CPU to count at once */
#define MAX_PERF_EVENTS 4

enum deed {
	SESSIONS,
	SIDE_BY_SIDE,
	CGROUP_SESSIONS,
	CGROUP_MOVES,
	THREAD_READS,
	READS,
	KILLS,
	HOTPLUGS,
	RELOADS,
	RECORDINGS, /* this and the next can need perf, so they stay last, as do their actors */
	PERF_EVENTS,
	NR_DEEDS
};

/* Shared by all the processes */
static struct {
	u64 deeds[NR_DEEDS];
	u64 yields;
	u64 samples;
	u64 multiplexed;
	bool failed;
} *score;

/* An eventfd that becomes readable when the time is up */
static int ending;
static pid_t breeder;
static bool perf_allowed;

SESSION_FIXTURE(torture)

static void note(enum deed deed)
{
	__atomic_fetch_add(&score->deeds[deed], 1, __ATOMIC_RELAXED);
}

static bool ends_within(u32 ms)
{
	return poll(&(struct pollfd){ .fd = ending, .events = POLLIN }, 1, ms) > 0;
}

static bool is_over(void)
{
	return ends_within(0);
}

#define fail(...) (score->failed = true, errx(EXIT_FAILURE, __VA_ARGS__))

static void nap(u32 max_ms)
{
	usleep(dice(max_ms * 1000));
}

static u32 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/*
 * Rests in proportion to a step that shut the clients out, or took their CPU. On a slow kernel such
 * steps would leave them no time.
 */
static void give_way(u32 began_ms, u32 max_ms)
{
	ends_within(dice(max_ms + 6 * (now_ms() - began_ms)));
}

/* Returns whether it succeeded. The others take sessions, CPUs, cgroups and the module away. */
static bool check(const char *what, const struct answer answer)
{
	if (!answer.error || answer.error == EBUSY || answer.error == ESRCH ||
	    answer.error == ENOENT || answer.error == EPROTONOSUPPORT ||
	    strstr(answer.extack, "no such CPU") || strstr(answer.message, "live cgroup"))
		return !answer.error;
	fail("%s: %s: %s %s", what, strerror(answer.error), answer.extack, answer.message);
}

static struct order random_order(int *cpu)
{
	struct order order = { .scope = dice(PMCMOD_SCOPE_CGROUP + 1), .extra_sets = dice(3) };

	*cpu = dice(2);
	order.flags =
		(dice(4) ? PMCMOD_SESSION_NO_TRIAL : 0) | (dice(8) ? 0 : PMCMOD_SESSION_STOPPED);
	order.flags |= dice(4) ? PMCMOD_SESSION_SHARED : 0;
	order.wait = (order.flags & PMCMOD_SESSION_SHARED) && dice(2);
	order.cycles = !dice(3);
	order.max_tasks = 1 + dice(64);
	if (order.scope == PMCMOD_SCOPE_SELF || dice(2))
		order.lease = lease_open();

	if (order.scope == PMCMOD_SCOPE_CPU) {
		order.cpu = dice(2) ? cpu : NULL;
	} else if (order.scope == PMCMOD_SCOPE_SELF) {
		order.extra_sets = 0;
		if (!(order.flags & PMCMOD_SESSION_SHARED))
			order.flags |= dice(4) ? PMCMOD_SESSION_USER_READ : 0;
	} else if (order.scope == PMCMOD_SCOPE_CGROUP) {
		order.cgroup = cgroup_open(dice(4) ? CGROUP : "");
	} else {
		order.flags |= dice(2) ? PMCMOD_SESSION_PER_THREAD : 0;
		order.pid = dice(2) ? breeder : getpid();
		order.flags |= dice((PMCMOD_SESSION_INHERIT | PMCMOD_SESSION_ON_EXEC) + 1);
	}
	return order;
}

/* Returns the new total. */
static u64 read_on_from(const struct raw *raw, u64 id, u64 total)
{
	const struct answer counts = session_counts(raw, id);

	if (!check("counts-get", counts))
		return total;
	if (counts.first_value < total)
		fail("a total fell from %llu to %llu", total, counts.first_value);
	if (counts.first_flags & PMCMOD_COUNT_YIELDED)
		__atomic_fetch_add(&score->yields, 1, __ATOMIC_RELAXED);
	note(READS);
	return counts.first_value;
}

/* The threads' counts are parts of the session's, which can only have grown since. */
static void read_threads(const struct raw *raw, u64 id)
{
	const struct answer threads = raw_id(raw, PMCMOD_CMD_THREADS_GET, NLM_F_DUMP, id);
	const struct answer counts = session_counts(raw, id);

	if (!check("threads-get", threads) || !check("counts-get", counts))
		return;
	if (threads.first_value > counts.first_value)
		fail("threads counted %llu of %llu", threads.first_value, counts.first_value);
	note(THREAD_READS);
}

static void use_session(const struct raw *raw, u64 id, const struct order *order)
{
	struct pmcmod_record record;
	u64 total = 0, own = 0;

	for (u32 steps = dice(16); steps; steps--) {
		const u32 step = dice(8);

		if (step <= PMCMOD_ACTION_RESET)
			check("session-set", session_act(raw, id, step));
		else if (step == 3)
			check("regs-get", raw_id(raw, PMCMOD_CMD_REGS_GET, NLM_F_DUMP, id));
		else if (step == 4)
			breed();
		else
			spin(SPIN_LONG / 1000);
		total = read_on_from(raw, id, step == PMCMOD_ACTION_RESET ? 0 : total);

		if (order->flags & PMCMOD_SESSION_PER_THREAD)
			read_threads(raw, id);
		if (order->lease && read(order->lease, &record, sizeof(record)) > 0) {
			if (record.events[0].total < own)
				fail("a thread's total fell from %llu", own);
			own = record.events[0].total;
		}
	}
}

static void be_client(void)
{
	int cpu;
	const struct order order = random_order(&cpu);
	const struct raw raw = raw_open();
	struct answer made;

	if (raw.family < 0 || order.lease < 0 || order.cgroup < 0)
		return;
	made = order_place(&raw, &order);
	if (check("session-new", made)) {
		note(SESSIONS);
		if (order.cgroup)
			note(CGROUP_SESSIONS);
		if (sessions_alive(&raw) > 1)
			note(SIDE_BY_SIDE);
		use_session(&raw, made.id, &order);
		if (dice(4))
			check("session-del", raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id));
	} else if (made.other_session && !dice(3)) {
		check("session-del", raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.other_session));
	}
}

/* Periods go from absurdly short to so long that no sample is due. */
static struct order random_recording(int *cpu)
{
	struct order order = random_order(cpu);

	close(order.lease ?: -1);
	if (order.scope == PMCMOD_SCOPE_SELF)
		order = (struct order){ .scope = PMCMOD_SCOPE_THREAD, .pid = getpid() };
	order.extra_sets = 0;
	order.flags &= ~(PMCMOD_SESSION_PER_THREAD | PMCMOD_SESSION_NO_TRIAL);
	order.flags |= dice(2) ? PMCMOD_SESSION_STACKS : 0;
	if (!perf_allowed)
		order.flags &= ~PMCMOD_SESSION_SHARED;
	order.sampling = (struct sampling_order){
		.ring_size = getpagesize() << dice(4),
		.with_kernel = dice(2),
		.extra_events = dice(2),
	};
	if (dice(4))
		order.sampling.period = 1 + (dice_bits() >> (38 + dice(26)));
	else
		order.sampling.frequency = 1 + dice(PMCMOD_MAX_FREQUENCY >> dice(12));
	return order;
}

static void be_recorder(void)
{
	static struct rings rings;
	int cpu;
	const struct order order = random_recording(&cpu);

	if (order.cgroup < 0 || !check("session-new", rings_open(&rings, order)))
		return;
	for (u32 steps = dice(8); steps; steps--) {
		if (!dice(4))
			check("session-set", session_act(&rings.raw, rings.id, dice(2)));
		if (!dice(4))
			breed();
		sampled_loop(SPIN_LONG / 1000);
		rings_drain(&rings);
		check("counts-get", session_counts(&rings.raw, rings.id));
	}
	if (rings.tally.malformed)
		fail("a ring held a malformed sample");
	if (!order.sampling.with_kernel && rings.tally.kernel_addresses)
		fail("a sample of user mode held a kernel address");
	__atomic_fetch_add(&score->samples, rings.tally.samples, __ATOMIC_RELAXED);
	if (rings.tally.samples)
		note(RECORDINGS);
}

static void run_in_child(void (*act)(void))
{
	const u32 stream = 1 + dice(UINT16_MAX);
	const pid_t pid = fork();
	int status;

	if (!pid) {
		dice_seed(stream);
		act();
		_exit(0);
	}
	if (!dice(3)) {
		nap(100);
		kill(pid, SIGKILL);
	}
	if (pid < 0 || waitpid(pid, &status, 0) != pid || (status && status != SIGKILL))
		fail("a client failed");
	if (status)
		note(KILLS);
	nap(50);
}

static void run_client(void)
{
	run_in_child(be_client);
}

static void run_recorder(void)
{
	run_in_child(be_recorder);
}

static void cycle_cpu(void)
{
	const u32 began = now_ms();

	if (!set_cpu_online(1, false))
		fail("CPU 1 did not go offline: %m");
	nap(200);
	if (!set_cpu_online(1, true))
		fail("CPU 1 did not come back: %m");
	note(HOTPLUGS);
	give_way(began, 500);
}

static void reload_module(void)
{
	const u32 began = now_ms();
	int error = module_unload();

	if (error == EWOULDBLOCK) {
		give_way(began, 20);
		return;
	}
	error = error ?: module_load();
	if (error)
		fail("reloading: %s", strerror(error));
	note(RELOADS);
	give_way(began, 2000);
}

/* A move holds up every fork and exit on the machine. */
static void move_breeder_to(const char *cgroup, u32 max_ms)
{
	const u32 began = now_ms();

	if (!cgroup_enter(cgroup, breeder))
		fail("the breeder did not move to cgroup '%s': %m", cgroup);
	give_way(began, max_ms);
}

/* The cgroup is also removed under its sessions, and made again. */
static void move_breeder(void)
{
	close(cgroup_open(CGROUP));
	move_breeder_to(CGROUP, 300);
	move_breeder_to("", 100);
	note(CGROUP_MOVES);
	if (!dice(3))
		cgroup_remove(CGROUP);
}

/*
 * Whenever perf gets an event, it must count all of a loop, unless perf itself takes it off the
 * counters: a shared recording's events are perf's too, and can make one too many.
 */
static void check_perf_event(int fd)
{
	struct {
		u64 count;
		u64 time_enabled;
		u64 time_running;
	} reading;

	if (read(fd, &reading, sizeof(reading)) != sizeof(reading))
		fail("reading perf's event: %m");
	if (reading.time_running < reading.time_enabled)
		score->multiplexed++;
	else if (reading.count < SPIN_LONG / 100)
		fail("perf counted %llu of %llu instructions", reading.count, SPIN_LONG / 100);
	else
		note(PERF_EVENTS);
}

static void use_perf(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = 1,
	};
	const u32 began = now_ms(), nr = 1 + dice(MAX_PERF_EVENTS);
	int fds[MAX_PERF_EVENTS];

	for (u32 i = 0; i < nr; i++) {
		fds[i] = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
		if (fds[i] < 0 && errno != EBUSY)
			fail("perf_event_open: %m");
	}
	spin(SPIN_LONG / 100);
	for (u32 i = 0; i < nr; i++) {
		if (fds[i] < 0)
			continue;
		check_perf_event(fds[i]);
		close(fds[i]);
	}
	give_way(began, 300);
}

static void breed_and_nap(void)
{
	const u32 began = now_ms();

	breed();
	nap(20 + 2 * (now_ms() - began));
}

/* Unlike the breeder, these must end between two steps. */
static pid_t start_actor(void (*step)(void), unsigned int stream)
{
	const pid_t pid = fork();

	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dice_seed(stream);
	while (!is_over())
		step();
	_exit(0);
}

static bool all_done(unsigned int nr_deeds)
{
	for (unsigned int i = 0; i < nr_deeds; i++) {
		if (!score->deeds[i])
			return false;
	}
	return true;
}

static void torture(struct __test_metadata *_metadata, bool with_perf)
{
	void (*const steps[])(void) = { run_client, run_client,	   run_client,	 move_breeder,
					cycle_cpu,  reload_module, run_recorder, use_perf };
	const unsigned int nr_left_out = with_perf ? 0 : 1 + !uses_own_handler(0);
	const unsigned int nr_actors = ARRAY_SIZE(steps) - nr_left_out;
	const time_t end = time(NULL) + setting("TORTURE_SECONDS", 2) / 2;
	pid_t actors[ARRAY_SIZE(steps)];
	int status;

	score = mmap(NULL, sizeof(*score), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	ASSERT_NE(MAP_FAILED, score);
	ending = eventfd(0, EFD_CLOEXEC);
	ASSERT_GE(ending, 0);
	perf_allowed = with_perf;
	dice_seed(0);
	breeder = repeat_in_child(breed_and_nap);
	for (unsigned int i = 0; i < nr_actors; i++)
		actors[i] = start_actor(steps[i], 1 + i);
	while (!score->failed &&
	       time(NULL) < end + (all_done(NR_DEEDS - nr_left_out) ? 0 : GRACE_SECONDS))
		usleep(500000);

	ASSERT_EQ(0, eventfd_write(ending, 1));
	for (unsigned int i = 0; i < nr_actors; i++) {
		ASSERT_EQ(actors[i], waitpid(actors[i], &status, 0));
		EXPECT_EQ(0, status);
	}
	EXPECT_TRUE(end_child(breeder));
	cgroup_remove(CGROUP);
	TH_LOG("%llu sessions (%llu beside others, %llu of cgroups), %llu reads (%llu of threads, %llu yielded)",
	       score->deeds[SESSIONS], score->deeds[SIDE_BY_SIDE], score->deeds[CGROUP_SESSIONS],
	       score->deeds[READS], score->deeds[THREAD_READS], score->yields);
	TH_LOG("%llu kills, %llu cgroup moves, %llu hotplugs, %llu reloads, %llu perf events (%llu more multiplexed)",
	       score->deeds[KILLS], score->deeds[CGROUP_MOVES], score->deeds[HOTPLUGS],
	       score->deeds[RELOADS], score->deeds[PERF_EVENTS], score->multiplexed);
	TH_LOG("%llu recordings with %llu samples", score->deeds[RECORDINGS], score->samples);
	EXPECT_TRUE(all_done(NR_DEEDS - nr_left_out));

	/* This ends any abandoned session, and fails if a reference has leaked. */
	ASSERT_EQ(0, module_unload());
	ASSERT_EQ(0, module_load());
}

/* A CPU's first return may change its registers, so this makes it before they are noted. */
static bool prepare(void)
{
	make_watchdog_yield();
	return getenv("PMCMOD_KO") && has_cgroups() && set_cpu_online(1, false) &&
	       set_cpu_online(1, true);
}

LONG_CASE(torture, registers_end_as_they_began)
{
	char *before;

	NEEDS(prepare(), "PMCMOD_KO, cgroup v2 and a CPU that can go offline");
	before = all_registers();
	torture(_metadata, false);
	EXPECT_STREQ(before, all_registers());
}

/* perf leaves the registers as it pleases, so here the proof is that both still count. */
LONG_CASE(torture, perf_stays_right)
{
	NEEDS(prepare(), "PMCMOD_KO, cgroup v2 and a CPU that can go offline");
	torture(_metadata, true);
	EXPECT_TRUE(module_counts_right());
	EXPECT_TRUE(perf_counts_right());
}

TEST_HARNESS_MAIN
