// SPDX-License-Identifier: GPL-2.0
/* Sampling harms neither the machine nor perf, whatever is asked of it or done to it. */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "cgroups.h"
#include "sampling.h"
#include "tricks.h"

#define CGROUP	"pmcmod-rings"
#define TALLY	(self->rings.tally)
#define NR_NMIS 3

static void loop_briefly(void)
{
	sampled_loop(PERIOD / 100);
}

/* FLOOD_SECONDS says for how long. The test's own progress shows that the machine is usable. */
LONG_CASE(sampling, a_period_of_one_is_throttled)
{
	const time_t end = time(NULL) + setting("FLOOD_SECONDS", 1);
	const pid_t looper = repeat_in_child(loop_briefly);
	struct answer counts;

	EXPECT_EQ(0, run("taskset -p %x %d", 1 << (nr_cpus() - 1), looper).status);
	perf_reset_sample_rate(true);
	/* perf's Intel driver would overflow before it has unmasked the interrupt, and get no more. */
	START_SAMPLING(.flags = PMCMOD_SESSION_STACKS,
		       .sampling = { .period = 1,
				     .with_kernel =
					     uses_own_handler(variant->flags) || !is_intel() });
	do {
		loop_briefly();
		rings_drain(&self->rings);
	} while (time(NULL) <= end);
	counts = rings_stop(&self->rings);
	rings_close(&self->rings);
	EXPECT_TRUE(end_child(looper));

	TH_LOG("%llu samples, %llu lost, %llu throttled in %llu pauses", TALLY.samples,
	       counts.first_account.lost, counts.first_account.throttled,
	       counts.first_account.throttles);
	EXPECT_GT(TALLY.samples, 0);
	EXPECT_GT(counts.first_account.throttles, 0);
	EXPECT_EQ(0, TALLY.malformed);
	if (uses_own_handler(variant->flags))
		EXPECT_NEAR(counts.first_value,
			    TALLY.samples + counts.first_account.lost +
				    counts.first_account.throttled,
			    0.001);
	EXPECT_TRUE(perf_counts_right());
}

static void enter_kernel_often(void)
{
	for (int i = 0; i < 20000; i++)
		syscall(SYS_getppid);
}

CASE(sampling, user_mode_samples_hold_no_kernel_address)
{
	const u64 period = ON_POWER ? 50021 : 1009;

	for (int kernel = 0; kernel < 2; kernel++) {
		START_SAMPLING(
			THIS_THREAD, .flags = PMCMOD_SESSION_STACKS,
			.sampling = { .period = kernel ? 50021 : period, .with_kernel = kernel });
		enter_kernel_often();
		rings_stop(&self->rings);
		EXPECT_GT(TALLY.samples, 10);
		EXPECT_EQ(0, TALLY.malformed);
		EXPECT_EQ(kernel, TALLY.in_kernel > 0);
		/* Each kernel sample has its address twice. The rest are its callers. */
		EXPECT_EQ(kernel, TALLY.kernel_addresses > 2 * TALLY.in_kernel);
		rings_close(&self->rings);
	}
}

/* Runs the loop while this function's saved return address looks like one of the kernel's. */
static __attribute__((noinline)) void loop_under_a_false_frame(void)
{
	volatile u64 **frame = __builtin_frame_address(0);
	/* POWER saves it in the caller's frame. */
	volatile u64 *saved = ON_POWER ? frame[0] + 2 : (volatile u64 *)frame + 1;
	const u64 return_address = *saved;

	*saved = -BIT_ULL(24);
	sampled_loop(WHOLE_RUN / 4);
	*saved = return_address;
}

CASE(sampling, a_user_stack_ends_at_a_word_like_a_kernel_address)
{
	START_SAMPLING(THIS_THREAD, .flags = PMCMOD_SESSION_STACKS, .sampling.period = PERIOD);
	loop_under_a_false_frame();
	rings_stop(&self->rings);
	EXPECT_GT(TALLY.from_caller, 10);
	EXPECT_EQ(0, TALLY.kernel_addresses);
}

CASE(sampling, a_foreign_nmi_is_not_swallowed)
{
	long before;

	NEEDS(!ON_POWER && getenv("LAB_PROFILE"), "the x86 lab, to raise NMIs");
	START_SAMPLING(THIS_THREAD, .sampling.period = PERIOD);
	sampled_loop(WHOLE_RUN / 4 + PERIOD / 2);
	/* On AMD an NMI can be that late, so like perf the module claims any until then. */
	usleep(200000);
	before = unclaimed_nmis();
	raise_foreign_nmis(NR_NMIS, SPIN_BLOCK);
	EXPECT_EQ(before + NR_NMIS, unclaimed_nmis());
	rings_stop(&self->rings);
	EXPECT_NEAR(NR_SAMPLES / 4, TALLY.in_loop, TOLERANCE + 0.01);
}

CASE(sampling, a_cpu_that_returns_is_sampled_again)
{
	NEEDS(nr_cpus() > 1, "a CPU that can go offline");
	START_SAMPLING(.sampling.period = PERIOD);
	for (int i = 0; i < 2; i++) {
		ASSERT_TRUE(set_cpu_online(1, false));
		ASSERT_TRUE(set_cpu_online(1, true));
		/* The counters that perf keeps are opened again by a worker. */
		usleep(500000);
		run_on(1);
		sampled_loop(WHOLE_RUN / 4);
		run_on(0);
	}
	rings_stop(&self->rings);
	EXPECT_NEAR(NR_SAMPLES / 2, TALLY.in_loop, TOLERANCE + 0.01);
	rings_close(&self->rings);
	EXPECT_TRUE(perf_counts_right());
}

CASE(sampling, a_suspend_is_flagged_and_sampling_resumes)
{
	NEEDS(!ON_POWER && getenv("LAB_PROFILE"), "the x86 lab, to suspend");
	START_SAMPLING(.sampling.period = PERIOD);
	ASSERT_TRUE(rehearse_suspend());
	usleep(500000);
	for (int cpu = 0; cpu < 2; cpu++) {
		run_on(cpu);
		sampled_loop(WHOLE_RUN / 4);
	}
	EXPECT_EQ(PMCMOD_COUNT_INTERRUPTED, rings_stop(&self->rings).first_flags);
	EXPECT_NEAR(NR_SAMPLES / 2, TALLY.in_loop, TOLERANCE + 0.01);
	rings_close(&self->rings);
	EXPECT_TRUE(perf_counts_right());
}

CASE(sampling, a_killed_recorder_leaves_nothing)
{
	const struct raw raw = raw_open();
	const bool own = uses_own_handler(variant->flags) && can_see_registers();
	const char *before = own ? all_registers() : "";
	const pid_t pid = fork();
	int status;

	if (!pid) {
		const struct order order = { .flags = variant->flags,
					     .sampling.period = PERIOD / 1000 };

		if (rings_open(&self->rings, order).error)
			_exit(EXIT_FAILURE);
		loop_briefly();
		raise(SIGKILL);
	}
	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	EXPECT_EQ(SIGKILL, status);
	EXPECT_EQ(0, sessions_alive(&raw));
	EXPECT_STREQ(before, own ? all_registers() : "");
	EXPECT_TRUE(perf_counts_right());
}

CASE(sampling, a_mapping_keeps_the_module_and_outlasts_its_session)
{
	NEEDS(getenv("PMCMOD_KO"), "PMCMOD_KO");
	START_SAMPLING(THIS_THREAD, .sampling.period = PERIOD);
	sampled_loop(WHOLE_RUN / 10);
	close(self->rings.lease);
	EXPECT_EQ(0, raw_id(&self->rings.raw, PMCMOD_CMD_SESSION_DEL, 0, self->rings.id).error);
	EXPECT_EQ(EWOULDBLOCK, module_unload());
	rings_drain(&self->rings);
	EXPECT_GE(TALLY.in_loop, NR_SAMPLES / 10 - 2);

	self->rings.lease = -1;
	rings_close(&self->rings);
	ASSERT_EQ(0, module_unload());
	EXPECT_TRUE(perf_counts_right());
	ASSERT_EQ(0, module_load());
}

CASE(sampling, a_reader_can_only_lose_its_own_samples)
{
	struct answer counts;

	dice_seed(0);
	START_SAMPLING(THIS_THREAD, .sampling = { .period = PERIOD, .ring_size = getpagesize() });
	for (int i = 0; i < 20; i++) {
		self->rings.headers[0]->head = dice_bits();
		self->rings.headers[0]->lost = dice_bits();
		self->rings.headers[0]->tail = dice_bits() >> dice(64);
		sampled_loop(WHOLE_RUN / 40);
	}
	session_act(&self->rings.raw, self->rings.id, PMCMOD_ACTION_STOP);
	counts = session_counts(&self->rings.raw, self->rings.id);
	EXPECT_NEAR(NR_SAMPLES / 2, counts.first_account.samples + counts.first_account.lost,
		    TOLERANCE);
}

CASE(sampling, rings_are_charged_to_their_owner)
{
	const char *current = "/sys/fs/cgroup/" CGROUP "/memory.current";
	const u32 size = 4 << 20;
	long before;

	NEEDS(rings_are_charged(), "the memory controller of cgroup v2, and Linux 5.11");
	close(cgroup_open(CGROUP));
	ASSERT_TRUE(cgroup_enter(CGROUP, getpid()));
	before = read_number(current);
	START_SAMPLING(THIS_THREAD, .sampling = { .period = PERIOD, .ring_size = size });
	EXPECT_GE(read_number(current) - before, (long)size * nr_cpus() - size / 2);
	rings_close(&self->rings);
	EXPECT_LE(read_number(current) - before, size / 2);
	cgroup_enter("", getpid());
	cgroup_remove(CGROUP);
}

CASE(sampling, bad_requests_are_refused_with_their_cause)
{
	const struct {
		struct order order;
		const char *cause;
	} cases[] = {
		{ { .sampling = { .period = 1, .frequency = 1 } }, "not both" },
		{ { .sampling.period = BIT_ULL(39) }, "below 2^39" },
		{ { .sampling.frequency = PMCMOD_MAX_FREQUENCY + 1 }, "at most" },
		{ { .sampling = { .period = PERIOD, .ring_size = 3 << 16 } }, "power of two" },
		{ { .sampling = { .period = PERIOD, .ring_size = 512 } }, "power of two" },
		{ { .sampling = { .period = PERIOD, .ring_size = 1U << 31 } }, "power of two" },
		{ { .flags = PMCMOD_SESSION_STACKS }, "need events with a period" },
		{ { .scope = PMCMOD_SCOPE_SELF, .sampling.period = PERIOD }, "counting only" },
		{ { .extra_sets = 1, .sampling.period = PERIOD }, "cannot rotate" },
	};
	const struct raw raw = raw_open();

	for (unsigned int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct order order = cases[i].order;
		struct answer made;

		order.flags |= variant->flags;
		made = rings_open(&self->rings, order);
		EXPECT_NE(0, made.error);
		EXPECT_HAS(made.message[0] ? made.message : made.extack, cases[i].cause);
		rings_close(&self->rings);
	}
	EXPECT_HAS(order_place(&raw, &(struct order){ .sampling.period = PERIOD }).extack,
		   "needs a lease");
	EXPECT_EQ(0, sessions_alive(&raw));

	START_SAMPLING(THIS_THREAD, .sampling.period = PERIOD);
	EXPECT_HAS(session_act(&raw, self->rings.id, PMCMOD_ACTION_RESET).message,
		   "cannot be reset");
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 2 * self->rings.size, PROT_READ, MAP_SHARED,
				   self->rings.lease, PMCMOD_RING_OFFSET(0)));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, self->rings.size + getpagesize(), PROT_READ, MAP_SHARED,
				   self->rings.lease, PMCMOD_RING_OFFSET(RINGS_MAX_CPUS * 16)));
}

/* Through perf there is no trial, and the count without samples is what tells. */
CASE(sampling, missing_interrupts_do_not_go_unnoticed)
{
	const struct order order = { THIS_THREAD, .flags = variant->flags,
				     .sampling.period = PERIOD };
	struct answer answer;

	NEEDS(!ON_POWER && getenv("LAB_PROFILE"), "the x86 lab, to lose interrupts");
	lab_trick(LAB_LOSE_INTERRUPTS, 1);
	answer = rings_open(&self->rings, order);
	if (!answer.error) {
		sampled_loop(WHOLE_RUN / 4);
		answer = rings_stop(&self->rings);
	}
	lab_trick(LAB_LOSE_INTERRUPTS, 0);
	if (uses_own_handler(variant->flags)) {
		EXPECT_EQ(PMCMOD_REASON_NOT_EXPOSED, answer.reason);
		EXPECT_HAS(answer.message, "no interrupt came");
	} else {
		EXPECT_NEAR(WHOLE_RUN / 4, answer.first_value, TOLERANCE);
		EXPECT_EQ(0, answer.first_account.covered + answer.first_account.pending);
	}
	rings_close(&self->rings);
	EXPECT_TRUE(perf_counts_right());
}

TEST_HARNESS_MAIN
