// SPDX-License-Identifier: GPL-2.0
/* The module takes the samples that a loop of known length must give, and accounts for each. */
#include <poll.h>
#include <time.h>

#include "cgroups.h"
#include "sampling.h"

#define CGROUP "pmcmod-sampling"
#define TALLY  (self->rings.tally)

/* POWER8's PM_L2_ST, which needs MMCRC and which perf therefore refuses */
#define L2_STORES 0x426084

CASE(sampling, a_loop_gets_its_samples)
{
	struct answer counts;

	START_SAMPLING(THIS_THREAD, .sampling.period = PERIOD);
	for (int i = 0; i < 4; i++) {
		run_on(i % nr_cpus());
		sampled_loop(WHOLE_RUN / 4);
	}
	counts = rings_stop(&self->rings);

	EXPECT_EQ(0, counts.first_flags);
	EXPECT_NEAR(WHOLE_RUN, counts.first_value, TOLERANCE);
	EXPECT_NEAR(NR_SAMPLES, TALLY.samples, TOLERANCE);
	EXPECT_NEAR(TALLY.samples, TALLY.in_loop, TOLERANCE);
	EXPECT_EQ(TALLY.samples, TALLY.of_pid);
	EXPECT_EQ(0, TALLY.malformed);
	EXPECT_EQ(TALLY.samples, counts.first_account.samples);
	EXPECT_EQ(TALLY.periods, counts.first_account.covered);
	EXPECT_EQ(0, counts.first_account.lost + counts.first_account.throttles);
	if (uses_own_handler(variant->flags))
		EXPECT_EQ(counts.first_value, TALLY.periods + counts.first_account.pending);
}

CASE(sampling, two_events_keep_their_own_periods)
{
	START_SAMPLING(THIS_THREAD, .sampling = { .period = PERIOD, .extra_events = 1 });
	sampled_loop(WHOLE_RUN);
	rings_stop(&self->rings);
	EXPECT_NEAR(NR_SAMPLES, TALLY.of_event[0], TOLERANCE);
	EXPECT_NEAR(NR_SAMPLES / 2, TALLY.of_event[1], TOLERANCE);
}

CASE(sampling, stacks_show_the_caller)
{
	START_SAMPLING(THIS_THREAD, .flags = PMCMOD_SESSION_STACKS, .sampling.period = PERIOD);
	sampled_loop(WHOLE_RUN / 4);
	rings_stop(&self->rings);
	EXPECT_EQ(0, TALLY.malformed);
	EXPECT_GE(TALLY.from_caller, NR_SAMPLES / 4 - 3);
}

static void loop_in_child(const char *cgroup, u64 instructions)
{
	const pid_t pid = fork();

	if (!pid) {
		if (cgroup && !cgroup_enter(cgroup, getpid()))
			_exit(EXIT_FAILURE);
		sampled_loop(instructions);
		_exit(0);
	}
	waitpid(pid, NULL, 0);
}

CASE(sampling, only_inherit_takes_in_children)
{
	for (int inherit = 0; inherit < 2; inherit++) {
		START_SAMPLING(THIS_THREAD, .flags = inherit ? PMCMOD_SESSION_INHERIT : 0,
			       .sampling.period = PERIOD);
		loop_in_child(NULL, WHOLE_RUN / 2 + PERIOD / 2);
		rings_stop(&self->rings);
		EXPECT_NEAR(inherit * NR_SAMPLES / 2, TALLY.samples - TALLY.of_pid, TOLERANCE);
		rings_close(&self->rings);
	}
}

CASE(sampling, a_cgroup_leaves_other_tasks_out)
{
	NEEDS(has_cgroups(), "cgroup v2");
	START_SAMPLING(.scope = PMCMOD_SCOPE_CGROUP, .cgroup = cgroup_open(CGROUP),
		       .sampling.period = PERIOD);
	sampled_loop(WHOLE_RUN / 4);
	loop_in_child(CGROUP, WHOLE_RUN / 2);
	EXPECT_EQ(0, rings_stop(&self->rings).first_account.throttles);
	cgroup_remove(CGROUP);
	EXPECT_EQ(0, TALLY.of_pid);
	EXPECT_NEAR(NR_SAMPLES / 2, TALLY.in_loop, TOLERANCE + 0.01);
}

/* Enough to fill half of a one-page ring five times, and some more */
static u64 samples_to_overfill(void)
{
	return 11UL * getpagesize() / 4 / PLAIN_SAMPLE_SIZE;
}

CASE(sampling, a_full_ring_counts_what_it_loses)
{
	struct answer counts;

	START_SAMPLING(THIS_THREAD, .sampling = { .period = PERIOD, .ring_size = getpagesize() });
	sampled_loop(samples_to_overfill() * PERIOD);
	counts = rings_stop(&self->rings);
	EXPECT_EQ(getpagesize() / PLAIN_SAMPLE_SIZE, TALLY.samples);
	EXPECT_EQ(counts.first_account.lost, self->rings.headers[0]->lost);
	EXPECT_NEAR(samples_to_overfill(), TALLY.samples + counts.first_account.lost, TOLERANCE);
}

CASE(sampling, a_reader_that_polls_loses_nothing)
{
	struct pollfd lease = { .events = POLLIN };
	unsigned int wakeups = 0;

	START_SAMPLING(THIS_THREAD, .sampling = { .period = PERIOD, .ring_size = getpagesize() });
	lease.fd = self->rings.lease;
	for (u64 i = 0; i < samples_to_overfill(); i++) {
		sampled_loop(PERIOD);
		if (poll(&lease, 1, 0) == 1) {
			wakeups++;
			rings_drain(&self->rings);
		}
	}
	EXPECT_EQ(0, rings_stop(&self->rings).first_account.lost);
	EXPECT_EQ(5, wakeups);
	EXPECT_EQ(0, TALLY.malformed);
	EXPECT_NEAR(samples_to_overfill(), TALLY.samples, TOLERANCE);
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

/* A busy host takes time from the machine, so the run lasts until it has its samples. */
CASE(sampling, a_frequency_is_approached_and_the_periods_add_up)
{
	const u32 frequency = 100;
	struct answer counts;
	double began;

	START_SAMPLING(THIS_THREAD, .sampling.frequency = frequency);
	for (began = cpu_seconds(); TALLY.samples < frequency && cpu_seconds() < began + 60;) {
		sampled_loop(PERIOD);
		rings_drain(&self->rings);
	}
	counts = rings_stop(&self->rings);
	EXPECT_GE(TALLY.samples, frequency);
	EXPECT_LE(TALLY.samples, frequency * 3 * (cpu_seconds() - began));
	if (uses_own_handler(variant->flags) && !counts.first_account.throttles)
		EXPECT_EQ(counts.first_value, TALLY.periods + counts.first_account.pending);
}

CASE(sampling, a_stop_leaves_a_gap_and_no_more)
{
	START_SAMPLING(THIS_THREAD, .sampling.period = PERIOD);
	sampled_loop(WHOLE_RUN / 4 + PERIOD / 4);
	rings_stop(&self->rings);
	sampled_loop(WHOLE_RUN / 4);
	ASSERT_EQ(0, session_act(&self->rings.raw, self->rings.id, PMCMOD_ACTION_START).error);
	sampled_loop(WHOLE_RUN / 4 + PERIOD / 4);
	EXPECT_NEAR(WHOLE_RUN / 2 + PERIOD / 2, rings_stop(&self->rings).first_value, TOLERANCE);
	EXPECT_NEAR(NR_SAMPLES / 2, TALLY.samples, TOLERANCE);
}

CASE(sampling, a_count_beside_it_is_right_or_flagged)
{
	const struct raw raw = raw_open();
	const struct answer made =
		order_place(&raw, &(struct order){ THIS_THREAD, .flags = PMCMOD_SESSION_SHARED });
	struct answer sampled, counts;

	ASSERT_EQ(0, made.error);
	START_SAMPLING(THIS_THREAD, .sampling.period = PERIOD);
	sampled_loop(WHOLE_RUN);
	sampled = rings_stop(&self->rings);
	counts = session_counts(&raw, made.id);
	TH_LOG("%llu samples of %llu events, %llu lost, in %llu pauses", TALLY.samples,
	       sampled.first_value, sampled.first_account.lost, sampled.first_account.throttles);
	EXPECT_NEAR(NR_SAMPLES, TALLY.samples, TOLERANCE);
	if (uses_own_handler(variant->flags))
		EXPECT_EQ(0, counts.first_flags);
	EXPECT_EQ(0, counts.first_flags & ~(PMCMOD_COUNT_YIELDED | PMCMOD_COUNT_MAY_HAVE_WRAPPED));
	if (!counts.first_flags)
		EXPECT_NEAR(WHOLE_RUN, counts.first_value, TOLERANCE);
}

CASE(sampling, power8_samples_a_hypervisor_only_event)
{
	const struct order order = { .flags = variant->flags,
				     .sampling = { .code = L2_STORES, .period = PERIOD } };
	struct answer made;
	u64 before;

	NEEDS(model_is("power8") && can_see_registers(), "POWER8 and a view of the registers");
	if (is_guest()) {
		EXPECT_EQ(PMCMOD_REASON_HYPERVISOR_ONLY, rings_open(&self->rings, order).reason);
		return;
	}
	before = reg_get(0, "MMCRC");
	made = rings_open(&self->rings, order);
	ASSERT_EQ(0, made.error) TH_LOG("%s", made.message);
	EXPECT_NE(before, reg_get(0, "MMCRC"));
	rings_close(&self->rings);
	EXPECT_EQ(before, reg_get(0, "MMCRC"));
}

TEST_HARNESS_MAIN
