// SPDX-License-Identifier: GPL-2.0
/* What Intel's and AMD's PMUs have in common. x86_share.c tells whose each register is. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/dmi.h>
#include <linux/moduleparam.h>
#include <asm/processor.h>

#include <pmcmod/codes.h>
#include <pmcmod/model.h>

#include "compat.h"
#include "hw.h"

#define INSTRUCTIONS_CODE 0xc0
#define INTEL_CYCLES_CODE 0x3c
#define AMD_CYCLES_CODE	  0x76

/* Legal in every companion register */
#define COMPANION_PROBE 0x11

static char *model;
module_param(model, charp, 0444);
MODULE_PARM_DESC(model, "The CPU's real model, where a hypervisor shows another, such as spr");

static const struct pmc_model *assumed_model __ro_after_init;
static bool emulated __ro_after_init;

static bool is_select(u32 id)
{
	return id < PMC_REG_FIXED_CTRL;
}

static int x86_get_reg(const struct pmc_pmu *pmu, u32 id, u64 *value)
{
	const int err = pmcmod_x86_rdmsr(pmcmod_x86_vendor(pmu)->reg_msr(pmu, id), value);

	/* Xen sets GuestOnly in every select of its guests, and lets them see it. */
	if (!err && is_select(id) && pmu->vendor == PMCMOD_VENDOR_AMD &&
	    pmu->env != PMCMOD_ENV_METAL)
		*value &= ~(AMD_GUEST_ONLY | AMD_HOST_ONLY);
	return err;
}

static int x86_set_reg(const struct pmc_pmu *pmu, u32 id, u64 value)
{
	return pmcmod_x86_wrmsr(pmcmod_x86_vendor(pmu)->reg_msr(pmu, id), value);
}

/* Xen's event filters fault even on a select of 0. The counter must stop all the same. */
static int x86_restore_reg(const struct pmc_pmu *pmu, u32 id, u64 value)
{
	if (!x86_set_reg(pmu, id, value))
		return 0;
	if (!is_select(id) || x86_get_reg(pmu, id, &value))
		return -EIO;
	return x86_set_reg(pmu, id, value & ~X86_ENABLE);
}

static int x86_get_count(const struct pmc_pmu *pmu, unsigned int counter, u64 *value)
{
	return pmcmod_x86_rdmsr(pmcmod_x86_vendor(pmu)->count_msr(pmu, counter), value);
}

static int x86_set_count(const struct pmc_pmu *pmu, unsigned int counter, u64 value)
{
	return pmcmod_x86_wrmsr(pmcmod_x86_vendor(pmu)->count_msr(pmu, counter), value);
}

static void x86_clear_overflow(const struct pmc_pmu *pmu, u64 counters)
{
	if (pmu->version >= 2)
		pmcmod_x86_wrmsr(pmcmod_x86_vendor(pmu)->clear_overflow_msr, counters);
}

/*
 * Our counters stay between a quarter and a half of their range. So one that
 * someone zeroes shows an impossible gain, none looks like perf's, which are in
 * the upper half, and none overflows into perf's handler or a leftover PEBS setting.
 */
static u64 x86_preset(const struct pmc_pmu *pmu, unsigned int counter)
{
	if (!pmcmod_x86_vendor(pmu)->full_width(pmu, counter))
		return S32_MAX;
	return pmcmod_hw_mask(pmu, counter) / 4 + 1;
}

static bool x86_needs_preset(const struct pmc_pmu *pmu, unsigned int counter, u64 value)
{
	return value > pmcmod_hw_mask(pmu, counter) / 8 * 3;
}

static bool x86_always_counts(const struct pmc_pmu *pmu, const struct pmc_plan *plan,
			      unsigned int slot)
{
	const u64 cycles = pmu->vendor == PMCMOD_VENDOR_AMD ? AMD_CYCLES_CODE : INTEL_CYCLES_CODE;
	const unsigned int counter = plan->slots[slot].counter;
	const u64 code = plan->slots[slot].code;
	u64 control;

	if (x86_get_reg(pmu, pmcmod_x86_control_of(counter), &control))
		return false;
	if (counter >= PMCMOD_FIXED_BASE)
		return control & pmcmod_fixed_bits(PMCMOD_FIXED_KERNEL, counter);
	return (control & X86_KERNEL) && (code == INSTRUCTIONS_CODE || code == cycles);
}

static bool x86_can_read(const struct pmc_pmu *pmu)
{
	u64 value;

	return pmcmod_x86_rdpmc(pmcmod_hw_index(__ffs64(pmu->counters)), &value);
}

/*
 * A hypervisor, whether or not it admits to being one, either faults on a
 * register that it lacks or reads it as 0 and drops writes. So one that holds a
 * value is real, and we never write one that perf is using. @probe enables nothing.
 */
static bool reg_works(const struct pmc_pmu *pmu, u32 id, u64 probe)
{
	u64 value;
	bool works;

	if (x86_get_reg(pmu, id, &value))
		return false;
	if (value)
		return true;
	if (x86_set_reg(pmu, id, probe))
		return false;
	works = !x86_get_reg(pmu, id, &value) && value == probe;
	x86_set_reg(pmu, id, 0);
	return works;
}

static void read_cpuid(u32 leaf, u32 subleaf, u32 regs[4])
{
	cpuid_count(leaf, subleaf, &regs[0], &regs[1], &regs[2], &regs[3]);
}

static void x86_describe(struct pmc_pmu *pmu)
{
	unsigned int bit;

	pmc_describe_x86(read_cpuid, pmu);
	if (assumed_model)
		pmc_assume_model(pmu, assumed_model);
	if (emulated)
		pmu->features |= PMCMOD_FEATURE_EMULATED;

	/* AMD's CPUID has no way to say that there is no PMU. */
	pmu->counters &= pmcmod_x86_vendor(pmu)->counters(pmu);
	if (!(pmu->counters & PMC_GENERAL_COUNTERS) || pmu->width < 32 ||
	    !reg_works(pmu, PMC_REG_EVTSEL + __ffs64(pmu->counters), INSTRUCTIONS_CODE))
		pmu->counters = 0;
	if (pmu->fixed_width < 32)
		pmu->counters &= PMC_GENERAL_COUNTERS;

	pmu->companions = 0;
	if (!pmu->counters)
		return;
	pmc_for_each_bit(bit, pmc_model_companions(pmu)) {
		if (reg_works(pmu, PMC_REG_COMPANION + bit, COMPANION_PROBE))
			pmu->companions |= BIT(bit);
	}
}

/* AMD's HostOnly counts nothing while SVM is off, and KVM turns that on and off. */
static bool svm_is_on(void)
{
	u64 efer;

	return !pmcmod_x86_rdmsr(MSR_EFER, &efer) && (efer & EFER_SVME);
}

static void x86_refresh(struct pmc_pmu *pmu)
{
	if ((pmu->features & PMCMOD_FEATURE_HOST_GUEST) && !svm_is_on())
		pmu->features &= ~PMCMOD_FEATURE_HOST_GUEST;
}

static bool x86_is_intact(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	for (unsigned int i = 0; pmu->vendor == PMCMOD_VENDOR_AMD && i < plan->nr_events; i++) {
		if (plan->slots[i].code & AMD_HOST_ONLY)
			return svm_is_on();
	}
	return true;
}

static int __init find_assumed_model(void)
{
	struct pmc_pmu pmu;

	assumed_model = pmc_model_named(model);
	if (!assumed_model) {
		pr_err("there is no model '%s'; 'pmcctl info --model=' lists them\n", model);
		return -EINVAL;
	}
	pmc_describe_x86(read_cpuid, &pmu);
	if (!pmc_assume_model(&pmu, assumed_model)) {
		pr_err("CPUID shows that this CPU is no %s; load without model=\n", model);
		return -EINVAL;
	}
	return 0;
}

static int __init x86_pmu_init(void)
{
	const char *product = dmi_get_system_info(DMI_PRODUCT_NAME);
	const int err = model ? find_assumed_model() : 0;

	if (err)
		return err;
	emulated = product && strstr(product, "TCG");
	pmcmod_intel_init();
	pmcmod_rdpmc_init();
	return 0;
}

const struct pmcmod_hw pmcmod_hw __refconst = {
	.init = x86_pmu_init,
	.exit = pmcmod_rdpmc_exit,
	.claim = pmcmod_x86_claim,
	.release = pmcmod_x86_release,
	.grant = pmcmod_rdpmc_grant,
	.revoke = pmcmod_rdpmc_revoke,
	.prepare = pmcmod_rdpmc_prepare,
	.prepare_online = pmcmod_rdpmc_prepare_online,
	.refresh = x86_refresh,
	.preset = x86_preset,
	.needs_preset = x86_needs_preset,
	.always_counts = x86_always_counts,
	.describe = x86_describe,
	.can_read = x86_can_read,
	.usage = pmcmod_x86_usage,
	.is_intact = x86_is_intact,
	.lost = pmcmod_x86_lost,
	.perf_intruded = pmcmod_x86_perf_intruded,
	.kernel_may_zero = pmcmod_x86_kernel_may_zero,
	.owned_bits = pmcmod_x86_owned_bits,
	.get_reg = x86_get_reg,
	.set_reg = x86_set_reg,
	.restore_reg = x86_restore_reg,
	.get_count = x86_get_count,
	.set_count = x86_set_count,
	.clear_overflow = x86_clear_overflow,
};
