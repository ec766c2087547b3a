// SPDX-License-Identifier: GPL-2.0
/* What Intel's and AMD's PMUs have in common. */
#include <linux/dmi.h>
#include <linux/nmi.h>
#include <asm/perf_event.h>
#include <asm/processor.h>

#include <pmcmod/codes.h>

#include "../compat.h"
#include "hw.h"

#define FIXED_RINGS	0x3
#define FIXED_INTERRUPT 0x8

/* Legal in a select register, where it enables nothing, and in every companion */
#define PROBE_VALUE 0x11

static bool emulated __read_mostly;

static const struct pmcmod_x86_vendor *vendor(const struct pmc_pmu *pmu)
{
	return pmu->vendor == PMCMOD_VENDOR_AMD ? &pmcmod_amd : &pmcmod_intel;
}

int pmcmod_hw_get_reg(const struct pmc_pmu *pmu, u32 id, u64 *value)
{
	return pmcmod_x86_rdmsr(vendor(pmu)->reg_msr(pmu, id), value);
}

int pmcmod_hw_set_reg(const struct pmc_pmu *pmu, u32 id, u64 value)
{
	return pmcmod_x86_wrmsr(vendor(pmu)->reg_msr(pmu, id), value);
}

int pmcmod_hw_get_count(const struct pmc_pmu *pmu, unsigned int counter, u64 *value)
{
	return pmcmod_x86_rdmsr(vendor(pmu)->count_msr(pmu, counter), value);
}

int pmcmod_hw_set_count(const struct pmc_pmu *pmu, unsigned int counter, u64 value)
{
	return pmcmod_x86_wrmsr(vendor(pmu)->count_msr(pmu, counter), value);
}

void pmcmod_hw_clear_overflow(const struct pmc_pmu *pmu, u64 counters)
{
	if (pmu->version >= 2)
		pmcmod_x86_wrmsr(vendor(pmu)->clear_overflow_msr, counters);
}

/*
 * Start high, so that if anyone zeroes the counter the next difference is
 * impossibly large instead of merely too small.
 */
u64 pmcmod_hw_preset(const struct pmc_pmu *pmu, unsigned int counter)
{
	if (!vendor(pmu)->full_width(pmu, counter))
		return S32_MAX;
	return BIT_ULL(pmcmod_hw_width(pmu, counter) - 2);
}

/*
 * A hypervisor, whether or not it admits to being one, either faults on a
 * register that it lacks or reads it as 0 and drops writes. So one that holds a
 * value is real, and we never write one that perf is using.
 */
static bool reg_works(const struct pmc_pmu *pmu, u32 id)
{
	u64 value;
	bool works;

	if (pmcmod_hw_get_reg(pmu, id, &value))
		return false;
	if (value)
		return true;
	if (pmcmod_hw_set_reg(pmu, id, PROBE_VALUE))
		return false;
	works = !pmcmod_hw_get_reg(pmu, id, &value) && value == PROBE_VALUE;
	pmcmod_hw_set_reg(pmu, id, 0);
	return works;
}

static void read_cpuid(u32 leaf, u32 subleaf, u32 regs[4])
{
	cpuid_count(leaf, subleaf, &regs[0], &regs[1], &regs[2], &regs[3]);
}

void __init pmcmod_hw_init(void)
{
	const char *product = dmi_get_system_info(DMI_PRODUCT_NAME);

	emulated = product && strstr(product, "TCG");
}

void pmcmod_hw_describe(struct pmc_pmu *pmu)
{
	unsigned int bit;

	pmc_describe_x86(read_cpuid, pmu);
	if (emulated)
		pmu->features |= PMCMOD_FEATURE_EMULATED;

	/* AMD's CPUID has no way to say that there is no PMU. */
	pmu->counters &= vendor(pmu)->counters(pmu);
	if (!(pmu->counters & PMC_GENERAL_COUNTERS) || pmu->width < 32 ||
	    !reg_works(pmu, PMC_REG_EVTSEL + __ffs64(pmu->counters)))
		pmu->counters = 0;
	if (pmu->fixed_width < 32)
		pmu->counters &= PMC_GENERAL_COUNTERS;

	pmu->companions = 0;
	if (!pmu->counters)
		return;
	pmc_for_each_bit(bit, pmc_model_companions(pmu)) {
		if (reg_works(pmu, PMC_REG_COMPANION + bit))
			pmu->companions |= BIT(bit);
	}
}

/* AMD's HostOnly counts nothing while SVM is off, and KVM turns that on and off. */
static bool svm_is_on(void)
{
	u64 efer;

	return !pmcmod_x86_rdmsr(MSR_EFER, &efer) && (efer & EFER_SVME);
}

void pmcmod_hw_refresh(struct pmc_pmu *pmu)
{
	if ((pmu->features & PMCMOD_FEATURE_HOST_GUEST) && !svm_is_on())
		pmu->features &= ~PMCMOD_FEATURE_HOST_GUEST;
}

bool pmcmod_hw_plan_is_valid(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	for (unsigned int i = 0; pmu->vendor == PMCMOD_VENDOR_AMD && i < plan->nr_events; i++) {
		if (plan->slots[i].code & AMD_HOST_ONLY)
			return svm_is_on();
	}
	return true;
}

/*
 * perf reserves every select register for its first hardware event, or fails,
 * so one is enough to tell that it is idle and to keep it out. A kernel that
 * knows Intel's version 6 addresses reserves nothing; there we yield instead.
 */
static u32 reserved_msr(const struct pmc_pmu *pmu)
{
	if (pmu->vendor == PMCMOD_VENDOR_AMD)
		return pmcmod_amd.reg_msr(pmu, PMC_REG_EVTSEL);
	return MSR_ARCH_PERFMON_EVENTSEL0;
}

int pmcmod_hw_claim(const struct pmc_pmu *pmu, struct pmcmod_refusal *refusal)
{
	return reserve_evntsel_nmi(reserved_msr(pmu)) ? 0 : pmcmod_refuse_perf_busy(refusal);
}

void pmcmod_hw_release(const struct pmc_pmu *pmu)
{
	release_evntsel_nmi(reserved_msr(pmu));
}

/* Those of @counters that are on, and if @interrupting also set to interrupt. */
static u64 find_enabled(const struct pmc_pmu *pmu, u64 counters, bool interrupting)
{
	u64 found = 0, fixed = 0, value;
	unsigned int n;

	pmc_for_each_bit(n, counters & PMC_GENERAL_COUNTERS) {
		if (!pmcmod_hw_get_reg(pmu, PMC_REG_EVTSEL + n, &value) && (value & X86_ENABLE) &&
		    (!interrupting || (value & X86_INTERRUPT)))
			found |= BIT_ULL(n);
	}
	if (counters & PMC_FIXED_COUNTERS)
		pmcmod_hw_get_reg(pmu, PMC_REG_FIXED_CTRL, &fixed);
	pmc_for_each_bit(n, counters & PMC_FIXED_COUNTERS) {
		value = fixed >> 4 * (n - PMCMOD_FIXED_BASE);
		if ((value & FIXED_RINGS) && (!interrupting || (value & FIXED_INTERRUPT)))
			found |= BIT_ULL(n);
	}
	return found;
}

u64 pmcmod_hw_in_use(const struct pmc_pmu *pmu, u64 counters)
{
	return find_enabled(pmu, counters, false);
}

/* perf asks for an interrupt even when it only counts, and we never do. */
bool pmcmod_hw_perf_active(const struct pmc_pmu *pmu)
{
	return pmu->vendor == PMCMOD_VENDOR_INTEL && pmu->version >= 6 &&
	       find_enabled(pmu, pmu->counters, true);
}

/* Since Sandy Bridge, sibling threads share no PMU register. */
int pmcmod_hw_enter(const struct pmc_pmu *pmu, const struct pmc_reg *core)
{
	return 0;
}

void pmcmod_hw_leave(const struct pmc_pmu *pmu, const struct pmc_reg *core)
{
}

bool pmcmod_hw_is_kept(void)
{
	return true;
}
