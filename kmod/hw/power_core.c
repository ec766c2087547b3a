// SPDX-License-Identifier: GPL-2.0
/* MMCRC, which all threads of a POWER8 core share. Each field is restored by its last user. */
#include <linux/percpu.h>
#include <linux/spinlock.h>
#include <asm/cputhreads.h>

#include "hw.h"

/**
 * struct core - a core's MMCRC, kept with its first thread
 * @holds: of all its threads
 * @saved: the earlier values of the fields that are held
 */
struct core {
	struct hlist_head holds;
	u64 saved;
};

static DEFINE_PER_CPU(struct core, cores);
static DEFINE_RAW_SPINLOCK(cores_lock);

static struct core *this_core(void)
{
	return per_cpu_ptr(&cores, cpu_first_thread_sibling(smp_processor_id()));
}

static struct pmc_reg held_fields(const struct core *core)
{
	const struct pmcmod_core_hold *hold;
	struct pmc_reg all = {};

	lockdep_assert_held(&cores_lock);
	hlist_for_each_entry(hold, &core->holds, link)
		pmcmod_core_merge(&all, &hold->fields);
	return all;
}

static u64 replace_bits(u64 word, u64 bits, u64 mask)
{
	return (word & ~mask) | (bits & mask);
}

int pmcmod_power_core_hold(struct pmcmod_core_hold *hold, const struct pmc_reg *fields)
{
	struct core *core = this_core();
	struct pmc_reg others;
	int err = 0;

	/* A guest can only rely on the 0 that its hypervisor keeps there. */
	if (!pmcmod_power_is_hypervisor())
		return 0;
	raw_spin_lock(&cores_lock);
	others = held_fields(core);
	if (pmcmod_cores_conflict(&others, fields)) {
		err = -EBUSY;
	} else {
		const u64 now = mfspr(SPRN_MMCRC);

		core->saved = replace_bits(core->saved, now, fields->mask & ~others.mask);
		hold->fields = *fields;
		hlist_add_head(&hold->link, &core->holds);
		mtspr(SPRN_MMCRC, replace_bits(now, fields->value, fields->mask));
	}
	raw_spin_unlock(&cores_lock);
	return err;
}

void pmcmod_power_core_release(struct pmcmod_core_hold *hold)
{
	const struct core *core = this_core();
	u64 now, unused;

	if (!pmcmod_power_is_hypervisor())
		return;
	raw_spin_lock(&cores_lock);
	hlist_del(&hold->link);
	unused = hold->fields.mask & ~held_fields(core).mask;
	now = mfspr(SPRN_MMCRC);
	if (!((now ^ hold->fields.value) & unused))
		mtspr(SPRN_MMCRC, replace_bits(now, core->saved, unused));
	raw_spin_unlock(&cores_lock);
}
