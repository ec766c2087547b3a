// SPDX-License-Identifier: GPL-2.0
/* The registers of POWER8 and later. */
#include <linux/of.h>
#include <linux/percpu.h>
#include <asm/cputable.h>
#include <asm/hvcall.h>
#include <asm/pmc.h>

#include "hw.h"

static DEFINE_PER_CPU(bool, was_in_use);
static DEFINE_PER_CPU(struct pmcmod_core_hold, frame_holds);

/* Interrupts are off when a CPU is described, so the device tree is read once, before. */
static enum pmcmod_env env __read_mostly;
static bool emulated __read_mostly;

static enum pmcmod_env guest_env(void)
{
	struct device_node *hypervisor = of_find_node_by_path("/hypervisor");
	struct device_node *root = of_find_node_by_path("/");
	enum pmcmod_env found = PMCMOD_ENV_GUEST;

	if (hypervisor && of_device_is_compatible(hypervisor, "linux,kvm"))
		found = PMCMOD_ENV_KVM;
	else if (of_find_property(root, "ibm,powervm-partition", NULL) ||
		 of_find_property(root, "ibm,fw-net-version", NULL))
		found = PMCMOD_ENV_POWERVM;
	of_node_put(root);
	of_node_put(hypervisor);
	return found;
}

/*
 * A guest of KVM cannot see that its host is emulated. Whoever starts it can say so with QEMU's
 * host-model option, as an x86 machine's product name does.
 */
static bool __init host_is_emulated(void)
{
	const char *model;

	return !of_property_read_string(of_root, "host-model", &model) && strstr(model, "TCG");
}

static int __init power_init(void)
{
	static const char *const machines[] __initconst = {
		"qemu,pseries",	 "qemu,powernv",   "qemu,powernv8",
		"qemu,powernv9", "qemu,powernv10", "qemu,powernv11",
	};

	env = pmcmod_power_is_hypervisor() ? PMCMOD_ENV_METAL : guest_env();
	emulated = host_is_emulated();
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		emulated |= env != PMCMOD_ENV_KVM && of_machine_is_compatible(machines[i]);
	return 0;
}

static u32 isa_generation(void)
{
	if (cpu_has_feature(CPU_FTR_ARCH_31))
		return strcmp(cur_cpu_spec->platform, "power10") ? 11 : 10;
	if (cpu_has_feature(CPU_FTR_ARCH_300))
		return 9;
	return cpu_has_feature(CPU_FTR_ARCH_207S) ? 8 : 7;
}

/* A live migration can change the CPU, so this also serves to refresh a description. */
static void power_describe(struct pmc_pmu *pmu)
{
	pmc_describe_power(mfspr(SPRN_PVR), isa_generation(), env, pmu);
	pmu->companions = pmcmod_power_is_hypervisor() ? pmc_model_companions(pmu) : 0;
	if (emulated)
		pmu->features |= PMCMOD_FEATURE_EMULATED;
}

/* The PMU's generation. POWER10 and Power11 differ in their PVR, but have the same PMU. */
static u32 power_generation(void)
{
	struct pmc_pmu pmu = {};

	pmc_describe_power(mfspr(SPRN_PVR), isa_generation(), env, &pmu);
	return min(pmu.version, 10U);
}

/* KVM stops the virtual timebase with the counters. That PowerVM does is not known. */
u64 pmcmod_hw_run_ns(u64 stamp, u64 elapsed_ns)
{
	return env == PMCMOD_ENV_KVM ? tb_to_ns(get_vtb() - stamp) : elapsed_ns;
}

static bool reg_exists(u32 id)
{
	switch (id) {
	case PMC_REG_MMCR0:
	case PMC_REG_MMCR1:
	case PMC_REG_MMCR2:
	case PMC_REG_MMCRA:
		return true;
	case PMC_REG_MMCR3:
		return cpu_has_feature(CPU_FTR_ARCH_31);
	case PMC_REG_MMCRC:
		return pmcmod_power_is_hypervisor();
	default:
		return false;
	}
}

static int power_get_reg(const struct pmc_pmu *pmu, u32 id, u64 *value)
{
	if (!reg_exists(id))
		return -EIO;

	switch (id) {
	case PMC_REG_MMCR0:
		*value = mfspr(SPRN_MMCR0);
		break;
	case PMC_REG_MMCR1:
		*value = mfspr(SPRN_MMCR1);
		break;
	case PMC_REG_MMCR2:
		*value = mfspr(SPRN_MMCR2);
		break;
	case PMC_REG_MMCR3:
		*value = mfspr(SPRN_MMCR3);
		break;
	case PMC_REG_MMCRA:
		*value = mfspr(SPRN_MMCRA);
		break;
	case PMC_REG_MMCRC:
		*value = mfspr(SPRN_MMCRC);
		break;
	}
	return 0;
}

static int power_set_reg(const struct pmc_pmu *pmu, u32 id, u64 value)
{
	if (!reg_exists(id))
		return -EIO;

	switch (id) {
	case PMC_REG_MMCR0:
		mtspr(SPRN_MMCR0, value);
		break;
	case PMC_REG_MMCR1:
		mtspr(SPRN_MMCR1, value);
		break;
	case PMC_REG_MMCR2:
		mtspr(SPRN_MMCR2, value);
		break;
	case PMC_REG_MMCR3:
		mtspr(SPRN_MMCR3, value);
		break;
	case PMC_REG_MMCRA:
		mtspr(SPRN_MMCRA, value);
		break;
	case PMC_REG_MMCRC:
		mtspr(SPRN_MMCRC, value);
		break;
	}
	/* A write is only sure to have taken effect after context synchronisation. */
	isync();
	return 0;
}

static int power_get_count(const struct pmc_pmu *pmu, unsigned int counter, u64 *value)
{
	*value = pmcmod_hw_read(counter);
	return 0;
}

static int power_set_count(const struct pmc_pmu *pmu, unsigned int counter, u64 value)
{
	switch (counter) {
	case 1:
		mtspr(SPRN_PMC1, value);
		break;
	case 2:
		mtspr(SPRN_PMC2, value);
		break;
	case 3:
		mtspr(SPRN_PMC3, value);
		break;
	case 4:
		mtspr(SPRN_PMC4, value);
		break;
	case 5:
		mtspr(SPRN_PMC5, value);
		break;
	case 6:
		mtspr(SPRN_PMC6, value);
		break;
	default:
		return -EIO;
	}
	return 0;
}

/* A counter that is zeroed must fall further than it can step back by itself. */
static u64 power_preset(const struct pmc_pmu *pmu, unsigned int counter)
{
	return 4 * PMCMOD_HW_MAX_REWIND;
}

/* The paca has the flag only in a kernel that can host guests. Others need no flag. */
static bool in_use_flag(void)
{
#ifdef CONFIG_PPC_PSERIES
	if (firmware_has_feature(FW_FEATURE_LPAR))
		return get_lppaca()->pmcregs_in_use;
#endif
#ifdef CONFIG_KVM_BOOK3S_HV_POSSIBLE
	return get_paca()->pmcregs_in_use;
#else
	return true;
#endif
}

/*
 * perf counts with alerts enabled, and we never do. When an alert has frozen the
 * counters and its interrupt is still pending, PMAO shows it instead, and a
 * user of event-based branches sets those bits as it likes. perf sets the in-use
 * flag first; without it, KVM may show an old image of the registers.
 */
static bool perf_is_active(void)
{
	unsigned long mmcr0;

	if (!in_use_flag())
		return false;
	mmcr0 = mfspr(SPRN_MMCR0);
	return (mmcr0 & (MMCR0_FC | MMCR0_PMXE)) == MMCR0_PMXE ||
	       (mmcr0 & (MMCR0_PMAO | MMCR0_EBE));
}

/*
 * Reports all counters as perf's, or none, because one MMCR0 governs all six. No other user
 * can be recognised, since MMCR0 is unfrozen from boot even if nobody counts.
 */
static void power_usage(const struct pmc_pmu *pmu, u64 resources, struct pmcmod_usage *usage)
{
	const u64 perf = perf_is_active() ? resources & pmu->counters : 0;

	*usage = (struct pmcmod_usage){ .enabled = perf, .perf = perf };
}

/* perf clears the in-use flag, and writes no register, when it finds nothing to count. */
static bool power_is_intact(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	return in_use_flag() && !perf_is_active();
}

static u64 power_lost(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	return perf_is_active() ? plan->counters : 0;
}

/* A perf that has come and gone leaves FCECE set, and our plans clear that bit. */
static bool power_perf_intruded(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	return !power_is_intact(pmu, plan) || (mfspr(SPRN_MMCR0) & MMCR0_FCECE);
}

static u64 power_owned_bits(const struct pmc_pmu *pmu, const struct pmc_reg *reg, u64 counters)
{
	return counters ? reg->mask : 0;
}

/*
 * With perf idle, alerts can still look armed: in KVM's old image, or as some
 * kernels leave them. Put back later, that would pass for perf, or raise an
 * interrupt on our counts. perf writes both registers anew when it returns.
 */
static void disarm_alerts(void)
{
	const unsigned long mmcr0 = mfspr(SPRN_MMCR0);
	const unsigned long armed = MMCR0_PMXE | MMCR0_PMAO | MMCR0_EBE;

	if (!(mmcr0 & armed))
		return;
	mtspr(SPRN_MMCR0, (mmcr0 & ~armed) | MMCR0_FC);
	mtspr(SPRN_MMCRA, mfspr(SPRN_MMCRA) & ~MMCRA_SAMPLE_ENABLE);
	isync();
}

static int power_enter(const struct pmc_pmu *pmu, const struct pmc_reg *core)
{
	if (core->mask && pmcmod_power_core_hold(this_cpu_ptr(&frame_holds), core))
		return -EBUSY;

	/* Without the in-use flag, a hypervisor may discard the counters at any exit. */
	__this_cpu_write(was_in_use, in_use_flag());
	ppc_enable_pmcs();
	disarm_alerts();
	return 0;
}

/*
 * KVM saves the registers only at an exit with the in-use flag set, and later
 * brings back what it saved. An H_PERFMON that changes nothing is such an exit.
 */
static void have_kvm_save_registers(void)
{
#ifdef CONFIG_PPC_PSERIES
	if (env == PMCMOD_ENV_KVM)
		plpar_hcall_norets(H_PERFMON, 0UL, 0UL);
#endif
}

static void power_leave(const struct pmc_pmu *pmu, const struct pmc_reg *core)
{
	if (core->mask)
		pmcmod_power_core_release(this_cpu_ptr(&frame_holds));
	if (perf_is_active())
		return;

	/* Marked events leave kernel addresses in these, and user mode can read them. */
	mtspr(SPRN_SIAR, 0);
	mtspr(SPRN_SDAR, 0);
	if (__this_cpu_read(was_in_use))
		return;
	have_kvm_save_registers();
	ppc_set_pmu_inuse(0);
}

/*
 * Whether nobody counts on this CPU. perf and our frames both set the in-use flag, and both
 * write every register before they count again.
 */
static bool is_idle(void)
{
	return !in_use_flag() &&
	       (mfspr(SPRN_MMCR0) & (MMCR0_FC | MMCR0_PMAO | MMCR0_EBE)) == MMCR0_FC;
}

static void power_save_idle(struct pmcmod_idle_regs *idle)
{
	idle->valid = is_idle();
	for (unsigned int i = 0; idle->valid && i < ARRAY_SIZE(idle->values); i++)
		power_get_reg(NULL, PMC_REG_MMCR0 + i, &idle->values[i]);
}

static void power_restore_idle(const struct pmcmod_idle_regs *idle)
{
	if (!idle->valid || !is_idle())
		return;
	for (unsigned int i = 0; i < ARRAY_SIZE(idle->values); i++)
		power_set_reg(NULL, PMC_REG_MMCR0 + i, idle->values[i]);
}

/* There is no grant operation: MMCR0 allows user reads, and serves every process alike. */
const struct pmcmod_hw pmcmod_hw __refconst = {
	.init = power_init,
	.claim = pmcmod_power_claim,
	.release = pmcmod_power_release,
	.refresh = power_describe,
	.generation = power_generation,
	.preset = power_preset,
	.describe = power_describe,
	.usage = power_usage,
	.enter = power_enter,
	.leave = power_leave,
	.hold_core = pmcmod_power_core_hold,
	.release_core = pmcmod_power_core_release,
	.save_idle = power_save_idle,
	.restore_idle = power_restore_idle,
	.is_intact = power_is_intact,
	.lost = power_lost,
	.perf_intruded = power_perf_intruded,
	.owned_bits = power_owned_bits,
	.get_reg = power_get_reg,
	.set_reg = power_set_reg,
	.get_count = power_get_count,
	.set_count = power_set_count,
};
