// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing an x86 PMU with perf, which also serves the NMI watchdog and KVM.
 *
 * An exclusive session holds perf's reservation. Otherwise perf knows nothing of
 * us and takes what it likes, so we must recognise it in the registers. It starts
 * each counter at minus its period, so a count with the top bit set is perf's.
 * The interrupt bit is a second sign, which precise events lack.
 */
#include <linux/moduleparam.h>
#include <linux/nmi.h>
#include <asm/perf_event.h>

#include <pmcmod/codes.h>

#include "hw.h"

static bool reclaim;
module_param(reclaim, bool, 0644);
MODULE_PARM_DESC(reclaim, "Borrow counters that firmware or a dead tool has left switched on");

/* The sessions that hold the reservation; changed under the session lock */
static unsigned int nr_exclusive;

/*
 * perf reserves every select register for its first hardware event, or fails,
 * so one is enough to tell that it is idle and to keep it out.
 */
static u32 reserved_msr(const struct pmc_pmu *pmu)
{
	if (pmu->vendor == PMCMOD_VENDOR_AMD)
		return pmcmod_amd.reg_msr(pmu, PMC_REG_EVTSEL);
	return MSR_ARCH_PERFMON_EVENTSEL0;
}

int pmcmod_x86_claim(const struct pmc_pmu *pmu, const struct cpumask *cpus, bool exclusive,
		     struct pmcmod_refusal *refusal)
{
	if (!exclusive)
		return 0;
	if (!nr_exclusive && !reserve_evntsel_nmi(reserved_msr(pmu)))
		return pmcmod_refuse_perf_busy(refusal);
	WRITE_ONCE(nr_exclusive, nr_exclusive + 1);
	return 0;
}

void pmcmod_x86_release(const struct pmc_pmu *pmu, const struct cpumask *cpus, bool exclusive)
{
	if (!exclusive)
		return;
	WRITE_ONCE(nr_exclusive, nr_exclusive - 1);
	if (!nr_exclusive)
		release_evntsel_nmi(reserved_msr(pmu));
}

/* A kernel that knows Intel's version 6 addresses reserves nothing. */
bool pmcmod_x86_can_keep_perf_out(const struct pmc_pmu *pmu)
{
	return pmu->vendor != PMCMOD_VENDOR_INTEL || pmu->version < 6;
}

static bool perf_is_kept_out(const struct pmc_pmu *pmu)
{
	return READ_ONCE(nr_exclusive) && pmcmod_x86_can_keep_perf_out(pmu);
}

/* The kernel zeroes perf's old counters before it lets a process use rdpmc, for perf or for us. */
bool pmcmod_x86_kernel_may_zero(const struct pmc_pmu *pmu)
{
	return !perf_is_kept_out(pmu) || pmcmod_rdpmc_is_granted();
}

/* A register that cannot be read holds nothing of anyone's. */
static u64 reg_value(const struct pmc_pmu *pmu, u32 id)
{
	u64 value;

	return pmcmod_hw.get_reg(pmu, id, &value) ? 0 : value;
}

/* Those of @counters whose top bit is set. */
static u64 find_negative(const struct pmc_pmu *pmu, u64 counters)
{
	u64 found = 0, value;
	unsigned int n;

	pmc_for_each_bit(n, counters) {
		if (!pmcmod_hw.get_count(pmu, n, &value) && value > pmcmod_hw_mask(pmu, n) / 2)
			found |= BIT_ULL(n);
	}
	return found;
}

/* Those of @counters that have any of these bits set in their controls. */
static u64 find_controls(const struct pmc_pmu *pmu, u64 counters, u64 select_bits, u64 fixed_bits)
{
	const u64 fixed = counters & PMC_FIXED_COUNTERS ? reg_value(pmu, PMC_REG_FIXED_CTRL) : 0;
	u64 found = 0;
	unsigned int n;

	pmc_for_each_bit(n, counters & PMC_GENERAL_COUNTERS) {
		if (reg_value(pmu, PMC_REG_EVTSEL + n) & select_bits)
			found |= BIT_ULL(n);
	}
	pmc_for_each_bit(n, counters & PMC_FIXED_COUNTERS) {
		if (fixed & pmcmod_fixed_bits(fixed_bits, n))
			found |= BIT_ULL(n);
	}
	return found;
}

static u64 find_enabled(const struct pmc_pmu *pmu, u64 counters)
{
	return find_controls(pmu, counters, X86_ENABLE, PMCMOD_FIXED_RINGS);
}

/* The companion registers on which the events of the general @counters depend. */
static u64 find_companions(const struct pmc_pmu *pmu, u64 counters)
{
	u64 found = 0;
	unsigned int n;

	pmc_for_each_bit(n, counters & PMC_GENERAL_COUNTERS) {
		const struct pmc_event event = {
			.code = reg_value(pmu, PMC_REG_EVTSEL + n) & X86_SELECTOR,
		};
		struct pmc_event_info info;

		pmc_event_info(pmu, &event, 0, &info);
		if (info.companion)
			found |= pmcmod_companion_resource(info.companion);
	}
	return found;
}

void pmcmod_x86_usage(const struct pmc_pmu *pmu, u64 resources, struct pmcmod_usage *usage)
{
	const u64 counters = resources & pmu->counters;
	const u64 negative = find_negative(pmu, counters);

	usage->enabled = find_enabled(pmu, counters);
	usage->stopped = negative & ~usage->enabled;
	usage->perf = negative & usage->enabled;
	if (perf_is_kept_out(pmu)) {
		usage->stopped = 0;
		usage->perf = 0;
	}
	if (READ_ONCE(reclaim))
		usage->enabled = usage->perf;

	/* Our own events are not negative, so only perf's can make a companion busy. */
	if (resources & ~PMCMOD_ALL_COUNTERS && !perf_is_kept_out(pmu)) {
		const u64 perf =
			find_enabled(pmu, find_negative(pmu, pmu->counters & PMC_GENERAL_COUNTERS));
		const u64 companions = find_companions(pmu, perf) & resources;

		usage->enabled |= companions;
		usage->perf |= companions;
	}
}

/* The counters whose controls no longer hold what @plan put there. */
static u64 find_changed(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	u64 found = 0;
	unsigned int n;

	for (unsigned int i = 0; i < plan->nr_regs; i++) {
		const struct pmc_reg *reg = &plan->regs[i];
		u64 changed;

		if (reg->id > PMC_REG_FIXED_CTRL)
			continue;
		changed = (reg_value(pmu, reg->id) ^ reg->value) & reg->mask;
		if (reg->id != PMC_REG_FIXED_CTRL) {
			found |= changed ? BIT_ULL(reg->id - PMC_REG_EVTSEL) : 0;
			continue;
		}
		pmc_for_each_bit(n, plan->counters & PMC_FIXED_COUNTERS) {
			if (changed & pmcmod_fixed_bits(PMCMOD_FIXED_FIELD, n))
				found |= BIT_ULL(n);
		}
	}
	return found;
}

/* A precise event of perf's can have the very controls that we wrote, so the count decides too. */
u64 pmcmod_x86_lost(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	const u64 changed = find_changed(pmu, plan);

	return perf_is_kept_out(pmu) ? changed : changed | find_negative(pmu, plan->counters);
}

bool pmcmod_x86_controls_differ(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_regs; i++) {
		const struct pmc_reg *reg = &plan->regs[i];

		if ((reg_value(pmu, reg->id) & reg->mask) != reg->value)
			return true;
	}
	return false;
}

bool pmcmod_x86_perf_intruded(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	if (perf_is_kept_out(pmu))
		return false;
	if (find_negative(pmu, plan->counters) ||
	    find_controls(pmu, plan->counters, X86_INTERRUPT, PMCMOD_FIXED_INTERRUPT))
		return true;
	if (find_changed(pmu, plan) & PMC_GENERAL_COUNTERS)
		return false;
	/* For an event on any counter, perf rewrites registers that serve several. */
	return pmcmod_x86_controls_differ(pmu, plan) && find_negative(pmu, pmu->counters);
}

u64 pmcmod_x86_owned_bits(const struct pmc_pmu *pmu, const struct pmc_reg *reg, u64 counters)
{
	struct pmcmod_usage usage;
	unsigned int n;
	u64 bits = 0;

	switch (reg->id) {
	case PMC_REG_EVTSEL ... PMC_REG_FIXED_CTRL - 1:
		return counters & BIT_ULL(reg->id - PMC_REG_EVTSEL) ? reg->mask : 0;
	case PMC_REG_FIXED_CTRL:
		pmc_for_each_bit(n, counters & PMC_FIXED_COUNTERS)
			bits |= pmcmod_fixed_bits(PMCMOD_FIXED_FIELD, n);
		return bits;
	case PMC_REG_GLOBAL_CTRL:
		return counters;
	default:
		/* perf may have come to want the same value in a companion register. */
		pmcmod_x86_usage(pmu, pmcmod_companion_resource(reg->id), &usage);
		return usage.enabled ? 0 : reg->mask;
	}
}
