// SPDX-License-Identifier: GPL-2.0
/* The registers of POWER8 and later. */
#include <linux/of.h>
#include <linux/percpu.h>
#include <linux/spinlock.h>
#include <asm/cputable.h>
#include <asm/cputhreads.h>
#include <asm/pmc.h>

#include "hw.h"

/* The threads that rely on a core's MMCRC, and on which of its fields */
struct core_claim {
	unsigned int users;
	u64 mask;
	u64 value;
	u64 saved;
};

/* Kept with each core's first thread, online or not. */
static DEFINE_PER_CPU(struct core_claim, core_claims);
static DEFINE_RAW_SPINLOCK(core_claims_lock);

static DEFINE_PER_CPU(bool, was_in_use);

/* Interrupts are off when a CPU is described, so the device tree is read once, before. */
static enum pmcmod_env env __read_mostly;
static bool emulated __read_mostly;

/* Any other access to MMCRC is an illegal instruction, and so an oops. */
static bool is_hypervisor(void)
{
	return mfmsr() & MSR_HV;
}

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

void __init pmcmod_hw_init(void)
{
	static const char *const machines[] __initconst = {
		"qemu,pseries",	 "qemu,powernv",   "qemu,powernv8",
		"qemu,powernv9", "qemu,powernv10", "qemu,powernv11",
	};

	env = is_hypervisor() ? PMCMOD_ENV_METAL : guest_env();
	emulated = host_is_emulated();
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		emulated |= env != PMCMOD_ENV_KVM && of_machine_is_compatible(machines[i]);
}

static u32 isa_generation(void)
{
	if (cpu_has_feature(CPU_FTR_ARCH_31))
		return strcmp(cur_cpu_spec->platform, "power10") ? 11 : 10;
	if (cpu_has_feature(CPU_FTR_ARCH_300))
		return 9;
	return cpu_has_feature(CPU_FTR_ARCH_207S) ? 8 : 7;
}

void pmcmod_hw_describe(struct pmc_pmu *pmu)
{
	pmc_describe_power(mfspr(SPRN_PVR), isa_generation(), env, pmu);
	pmu->companions = is_hypervisor() ? pmc_model_companions(pmu) : 0;
	if (emulated)
		pmu->features |= PMCMOD_FEATURE_EMULATED;
}

void pmcmod_hw_refresh(struct pmc_pmu *pmu)
{
}

/* After live migration to another generation, our codes mean other events. */
bool pmcmod_hw_plan_is_valid(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	return PVR_VER(mfspr(SPRN_PVR)) == PVR_VER(pmu->cpu_id);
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
		return is_hypervisor();
	default:
		return false;
	}
}

int pmcmod_hw_get_reg(const struct pmc_pmu *pmu, u32 id, u64 *value)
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

int pmcmod_hw_set_reg(const struct pmc_pmu *pmu, u32 id, u64 value)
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

int pmcmod_hw_get_count(const struct pmc_pmu *pmu, unsigned int counter, u64 *value)
{
	*value = pmcmod_hw_read(counter);
	return 0;
}

int pmcmod_hw_set_count(const struct pmc_pmu *pmu, unsigned int counter, u64 value)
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

/* Only a counter's own top bit says so, and that has been restored. */
void pmcmod_hw_clear_overflow(const struct pmc_pmu *pmu, u64 counters)
{
}

u64 pmcmod_hw_preset(const struct pmc_pmu *pmu, unsigned int counter)
{
	return 0;
}

/* ppc_get_pmu_inuse() exists only in a kernel that can host guests. Others need no flag. */
static bool in_use_flag(void)
{
#ifdef CONFIG_PPC_PSERIES
	if (firmware_has_feature(FW_FEATURE_LPAR))
		return get_lppaca()->pmcregs_in_use;
#endif
#ifdef CONFIG_KVM_BOOK3S_HV_POSSIBLE
	return ppc_get_pmu_inuse();
#else
	return true;
#endif
}

/* perf clears the flag, and writes no register, when it finds that it has nothing to count. */
bool pmcmod_hw_is_kept(void)
{
	return in_use_flag();
}

/*
 * perf counts with alerts enabled, and we never do. When an alert has frozen
 * the counters and its interrupt is still pending, PMAO shows it instead.
 */
bool pmcmod_hw_perf_active(const struct pmc_pmu *pmu)
{
	const unsigned long mmcr0 = mfspr(SPRN_MMCR0);

	return (mmcr0 & (MMCR0_FC | MMCR0_PMXE)) == MMCR0_PMXE ||
	       ((mmcr0 & MMCR0_PMAO) && in_use_flag());
}

/* One MMCR0 governs all six, and the boot leaves it unfrozen, so only perf is told apart. */
u64 pmcmod_hw_in_use(const struct pmc_pmu *pmu, u64 counters)
{
	return pmcmod_hw_perf_active(pmu) ? counters : 0;
}

static struct core_claim *this_core(void)
{
	return &per_cpu(core_claims, cpu_first_thread_sibling(smp_processor_id()));
}

static int core_get(const struct pmc_reg *core)
{
	struct core_claim *claim = this_core();
	int err = 0;

	raw_spin_lock(&core_claims_lock);
	if (!claim->users)
		*claim = (struct core_claim){ .saved = mfspr(SPRN_MMCRC) };
	if ((claim->value ^ core->value) & claim->mask & core->mask) {
		err = -EBUSY;
	} else {
		claim->users++;
		claim->mask |= core->mask;
		claim->value |= core->value;
		mtspr(SPRN_MMCRC, (mfspr(SPRN_MMCRC) & ~core->mask) | core->value);
	}
	raw_spin_unlock(&core_claims_lock);
	return err;
}

static void core_put(void)
{
	struct core_claim *claim = this_core();
	u64 now;

	raw_spin_lock(&core_claims_lock);
	now = mfspr(SPRN_MMCRC);
	if (!--claim->users && (now & claim->mask) == claim->value)
		mtspr(SPRN_MMCRC, (now & ~claim->mask) | (claim->saved & claim->mask));
	raw_spin_unlock(&core_claims_lock);
}

int pmcmod_hw_enter(const struct pmc_pmu *pmu, const struct pmc_reg *core)
{
	if (core->mask && is_hypervisor() && core_get(core))
		return -EBUSY;

	/* Without the in-use flag, a hypervisor may discard the counters at any exit. */
	__this_cpu_write(was_in_use, in_use_flag());
	ppc_enable_pmcs();
	return 0;
}

void pmcmod_hw_leave(const struct pmc_pmu *pmu, const struct pmc_reg *core)
{
	if (core->mask && is_hypervisor())
		core_put();
	if (pmcmod_hw_perf_active(pmu))
		return;

	/* Marked events leave kernel addresses in these, and user mode can read them. */
	mtspr(SPRN_SIAR, 0);
	mtspr(SPRN_SDAR, 0);
	if (!__this_cpu_read(was_in_use))
		ppc_set_pmu_inuse(0);
}

/* User reads are a matter of MMCR0, which the plan sets for every process alike. */
void pmcmod_hw_grant(struct mm_struct *mm)
{
}

void pmcmod_hw_revoke(struct mm_struct *mm)
{
}

bool pmcmod_hw_prepare(const struct cpumask *cpus, struct mm_struct *mm)
{
	return mm;
}
