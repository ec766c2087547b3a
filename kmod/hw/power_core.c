// SPDX-License-Identifier: GPL-2.0
/* MMCRC, which all threads of a POWER8 core share. Each field is restored by its last user. */
#include <linux/percpu.h>
#include <linux/spinlock.h>
#include <asm/cputhreads.h>

#include "hw.h"

/* The fields on which each thread relies, and their values */
static DEFINE_PER_CPU(struct pmc_reg, thread_fields);
/* The earlier values of the fields in use, kept with each core's first thread */
static DEFINE_PER_CPU(u64, core_saved);
static DEFINE_RAW_SPINLOCK(cores_lock);

/* The fields on which any thread of this core relies. */
static struct pmc_reg core_fields(void)
{
	const int first = cpu_first_thread_sibling(smp_processor_id());
	struct pmc_reg all = {};

	lockdep_assert_held(&cores_lock);
	for (int cpu = first; cpu < first + threads_per_core; cpu++) {
		if (!cpu_possible(cpu))
			continue;
		all.mask |= per_cpu(thread_fields, cpu).mask;
		all.value |= per_cpu(thread_fields, cpu).value;
	}
	return all;
}

static u64 *this_core_saved(void)
{
	return &per_cpu(core_saved, cpu_first_thread_sibling(smp_processor_id()));
}

static u64 replace_bits(u64 old, u64 new, u64 mask)
{
	return (old & ~mask) | (new &mask);
}

int pmcmod_power_core_get(const struct pmc_reg *core)
{
	u64 *saved = this_core_saved();
	struct pmc_reg others;
	int err = 0;

	raw_spin_lock(&cores_lock);
	others = core_fields();
	if ((others.value ^ core->value) & others.mask & core->mask) {
		err = -EBUSY;
	} else {
		const u64 now = mfspr(SPRN_MMCRC);

		*saved = replace_bits(*saved, now, core->mask & ~others.mask);
		*this_cpu_ptr(&thread_fields) = *core;
		mtspr(SPRN_MMCRC, replace_bits(now, core->value, core->mask));
	}
	raw_spin_unlock(&cores_lock);
	return err;
}

void pmcmod_power_core_put(void)
{
	struct pmc_reg *mine = this_cpu_ptr(&thread_fields);
	const struct pmc_reg core = *mine;
	u64 now, unused;

	raw_spin_lock(&cores_lock);
	*mine = (struct pmc_reg){};
	unused = core.mask & ~core_fields().mask;
	now = mfspr(SPRN_MMCRC);
	if (!((now ^ core.value) & unused))
		mtspr(SPRN_MMCRC, replace_bits(now, *this_core_saved(), unused));
	raw_spin_unlock(&cores_lock);
}
