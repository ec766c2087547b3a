// SPDX-License-Identifier: GPL-2.0
/* From what a CPU says about itself to struct pmc_pmu. */
#include "planner.h"

enum {
	EAX,
	EBX,
	ECX,
	EDX
};

#define LEAF_HYPERVISOR 0x40000000
#define LEAF_EXTENDED	0x80000000

/* Past the last leaf of a range, a CPU answers with some other leaf's values. */
static void read_leaf(pmc_cpuid_fn *cpuid, u32 leaf, u32 subleaf, u32 regs[4])
{
	cpuid(leaf & LEAF_EXTENDED, 0, regs);
	if (leaf <= regs[EAX])
		cpuid(leaf, subleaf, regs);
	else
		memset(regs, 0, 4 * sizeof(*regs));
}

static u32 x86_vendor(pmc_cpuid_fn *cpuid)
{
	u32 regs[4], name[3];

	cpuid(0, 0, regs);
	name[0] = regs[EBX];
	name[1] = regs[EDX];
	name[2] = regs[ECX];
	if (!memcmp(name, "GenuineIntel", sizeof(name)))
		return PMCMOD_VENDOR_INTEL;
	if (!memcmp(name, "AuthenticAMD", sizeof(name)) ||
	    !memcmp(name, "HygonGenuine", sizeof(name)))
		return PMCMOD_VENDOR_AMD;
	return PMCMOD_VENDOR_UNKNOWN;
}

static u32 hypervisor_at(pmc_cpuid_fn *cpuid, u32 leaf)
{
	static const struct {
		char signature[13];
		u8 env;
	} known[] = {
		{ "KVMKVMKVM", PMCMOD_ENV_KVM },
		{ "VMwareVMware", PMCMOD_ENV_VMWARE },
		{ "Microsoft Hv", PMCMOD_ENV_HYPERV },
		{ "XenVMMXenVMM", PMCMOD_ENV_XEN },
	};
	unsigned int i;
	u32 regs[4];

	cpuid(leaf, 0, regs);
	for (i = 0; i < ARRAY_SIZE(known); i++) {
		if (!memcmp(regs + EBX, known[i].signature, 12))
			return known[i].env;
	}
	return PMCMOD_ENV_GUEST;
}

static u32 x86_hypervisor(pmc_cpuid_fn *cpuid)
{
	/* KVM and Xen move up when they also offer Hyper-V's interface. */
	const u32 env = hypervisor_at(cpuid, LEAF_HYPERVISOR + 0x100);

	return env != PMCMOD_ENV_GUEST ? env : hypervisor_at(cpuid, LEAF_HYPERVISOR);
}

static u64 first_bits(unsigned int nr)
{
	return nr >= 32 ? 0xffffffff : BIT_ULL(nr) - 1;
}

/* Leaf 0x23 describes this very core, where leaf 0xa describes what all cores share. */
static bool read_perfmon_extension(pmc_cpuid_fn *cpuid, struct pmc_pmu *pmu)
{
	u32 regs[4];

	read_leaf(cpuid, 7, 1, regs);
	if (!(regs[EAX] & BIT(8)))
		return false;
	read_leaf(cpuid, 0x23, 0, regs);
	if (regs[EBX] & BIT(0))
		pmu->features |= PMCMOD_FEATURE_UMASK2;
	if (regs[EBX] & BIT(1))
		pmu->features |= PMCMOD_FEATURE_EQ;
	if (!(regs[EAX] & BIT(1)))
		return false;
	read_leaf(cpuid, 0x23, 1, regs);
	pmu->counters = regs[EAX] | (u64)regs[EBX] << PMCMOD_FIXED_BASE;
	return true;
}

static void read_perfmon(pmc_cpuid_fn *cpuid, struct pmc_pmu *pmu)
{
	u64 fixed = 0;
	u32 regs[4];

	read_leaf(cpuid, 0xa, 0, regs);
	pmu->version = regs[EAX] & 0xff;
	if (!pmu->version)
		return;
	pmu->width = regs[EAX] >> 16 & 0xff;
	pmu->absent_events = regs[EBX] & first_bits(regs[EAX] >> 24);
	if (pmu->version >= 2) {
		fixed = first_bits(regs[EDX] & 0x1f) | (pmu->version >= 5 ? regs[ECX] : 0);
		pmu->fixed_width = regs[EDX] >> 5 & 0xff;
	}
	pmu->counters = first_bits(regs[EAX] >> 8 & 0xff) | fixed << PMCMOD_FIXED_BASE;
	if (pmu->version >= 3 && !(regs[EDX] & BIT(15)))
		pmu->features |= PMCMOD_FEATURE_ANY_THREAD;
}

/* Beside E-cores, Alder and Raptor Lake's P-cores report only the E-cores' counters. */
static void add_unreported_counters(struct pmc_pmu *pmu)
{
	const struct pmc_model *model = pmc_model_of(pmu);

	if (model && model->cores[0].kind == PMC_CORE_GOLDEN_COVE &&
	    (pmu->core_id & PMC_CORE_TYPE_MASK) == PMC_CORE_TYPE_P &&
	    pmu->env == PMCMOD_ENV_METAL && pmu->counters == (0x3f | 0x7ULL << PMCMOD_FIXED_BASE))
		pmu->counters |= 0xc0 | PMC_FIXED(3);
}

static bool is_usable_width(u32 width)
{
	return width >= 32 && width <= 64;
}

static void describe_intel(pmc_cpuid_fn *cpuid, struct pmc_pmu *pmu)
{
	u32 regs[4];

	read_leaf(cpuid, 7, 0, regs);
	if (regs[EBX] & (BIT(4) | BIT(11)))
		pmu->features |= PMCMOD_FEATURE_TSX;
	if ((regs[EDX] & (BIT(13) | BIT(11))) == BIT(13))
		pmu->features |= PMCMOD_FEATURE_FORCE_ABORT;
	if (regs[EDX] & BIT(15)) {
		read_leaf(cpuid, 0x1a, 0, regs);
		pmu->core_id = regs[EAX];
	}

	read_perfmon(cpuid, pmu);
	if (pmu->version && !read_perfmon_extension(cpuid, pmu))
		add_unreported_counters(pmu);

	/* A hypervisor can claim anything, and other MSRs follow the eighth select register. */
	pmu->counters &= X86_COUNTERS;
	if (pmu->version < 6)
		pmu->counters &= 0xff | PMC_FIXED_COUNTERS;
	if (!is_usable_width(pmu->width))
		pmu->counters = 0;
	if (!is_usable_width(pmu->fixed_width))
		pmu->counters &= PMC_GENERAL_COUNTERS;
}

static void describe_amd(pmc_cpuid_fn *cpuid, struct pmc_pmu *pmu)
{
	u32 regs[4];

	pmu->version = 1;
	pmu->width = 48;
	pmu->counters = first_bits(4);
	read_leaf(cpuid, 0x80000001, 0, regs);
	if (regs[ECX] & BIT(2))
		pmu->features |= PMCMOD_FEATURE_HOST_GUEST;
	if (!(regs[ECX] & BIT(23)))
		return;
	pmu->features |= PMCMOD_FEATURE_CORE_MSRS;
	pmu->counters = first_bits(6);
	read_leaf(cpuid, 0x80000022, 0, regs);
	if (regs[EAX] & BIT(0)) {
		pmu->version = 2;
		pmu->counters = first_bits(regs[EBX] & 0xf);
	}
}

void pmc_describe_x86(pmc_cpuid_fn *cpuid, struct pmc_pmu *pmu)
{
	u32 regs[4];

	memset(pmu, 0, sizeof(*pmu));
	pmu->vendor = x86_vendor(cpuid);
	read_leaf(cpuid, 1, 0, regs);
	pmu->cpu_id = regs[EAX];
	pmu->env = regs[ECX] & BIT(31) ? x86_hypervisor(cpuid) : PMCMOD_ENV_METAL;
	if (pmu->vendor == PMCMOD_VENDOR_INTEL)
		describe_intel(cpuid, pmu);
	else if (pmu->vendor == PMCMOD_VENDOR_AMD)
		describe_amd(cpuid, pmu);
}

void pmc_describe_power(u32 pvr, u32 isa_generation, enum pmcmod_env env, struct pmc_pmu *pmu)
{
	const struct pmc_model *model;

	memset(pmu, 0, sizeof(*pmu));
	pmu->vendor = PMCMOD_VENDOR_POWER;
	pmu->cpu_id = pvr;
	pmu->env = env;
	pmu->width = 32;
	model = pmc_model_of(pmu);
	pmu->version = model ? model->version : 1;

	/* Later generations have POWER10's PMU, so running as POWER10 takes nothing away. */
	if (model && isa_generation < model->version && isa_generation < 10) {
		pmu->features |= PMCMOD_FEATURE_COMPAT;
		pmu->version = 1;
	}
	/* The architecture has defined events only since POWER9. */
	if (isa_generation >= (model ? 8 : 9))
		pmu->counters = POWER_COUNTERS;
}
