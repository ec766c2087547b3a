/* SPDX-License-Identifier: GPL-2.0 */
/* The fixture of the module's sampling tests. Each case runs in both ways of taking samples. */
#ifndef SELFTESTS_SAMPLING_H
#define SELFTESTS_SAMPLING_H

#include "fixture.h"
#include "rings.h"
#include "spin.h"

FIXTURE(sampling)
{
	struct rings rings;
};

FIXTURE_VARIANT(sampling)
{
	u32 flags;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(sampling, exclusive) { .flags = 0 };
FIXTURE_VARIANT_ADD(sampling, shared) { .flags = PMCMOD_SESSION_SHARED };
/* clang-format on */

FIXTURE_SETUP(sampling)
{
	NEEDS(machine_is_ready(), "root, pmcmod, a PMU and no session");
	if (!variant->flags)
		make_watchdog_yield();
	perf_reset_sample_rate(false);
	run_on(0);
}

FIXTURE_TEARDOWN_PARENT(sampling)
{
	machine_clean_up();
	perf_reset_sample_rate(true);
}

/* Opens self->rings with a struct order of these fields, and the variant's flags too. */
#define START_SAMPLING(...) \
	ASSERT_TRUE(start_sampling(&self->rings, (struct order){ __VA_ARGS__ }, variant->flags))

static inline bool start_sampling(struct rings *rings, struct order order, u32 flags)
{
	struct answer made;

	order.flags |= flags;
	made = rings_open(rings, order);
	if (made.error)
		printf("# %s: %s %s\n", strerror(made.error), made.extack, made.message);
	return !made.error;
}

#define THIS_THREAD .scope = PMCMOD_SCOPE_THREAD, .pid = getpid()

/*
 * An emulator runs the loop quickly and takes an interrupt slowly, so a shorter period is
 * throttled. Under real KVM an interrupt takes several emulated VM exits as well.
 */
#define PERIOD	   (profile_is("zen4-kvm") ? 400000000LL : 10000000LL)
#define NR_SAMPLES 200
#define WHOLE_RUN  (NR_SAMPLES * PERIOD)

/* QEMU's POWER adds the kernel's instructions, and drops the rest of a block at each overflow. */
#define TOLERANCE (ON_POWER ? 0.05 : 0.01)

#endif /* SELFTESTS_SAMPLING_H */
