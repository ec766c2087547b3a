// SPDX-License-Identifier: GPL-2.0
/* From what a CPU says about itself to struct pmc_pmu. */
#include "planner.h"

enum {
	EAX,
	EBX,
	ECX,
	EDX
};

/* Each leaf of CPUID that we read, and under it its fields, named for their register */
#define LEAF_SIGNATURE 0x1
#define ECX_HYPERVISOR BIT(31)

#define LEAF_FEATURES	     0x7
#define EBX_HLE		     BIT(4)
#define EBX_RTM		     BIT(11)
#define EDX_RTM_ALWAYS_ABORT BIT(11)
#define EDX_TSX_FORCE_ABORT  BIT(13)
#define EDX_HYBRID	     BIT(15)
#define EAX_PERFMON_EXT	     BIT(8) /* in subleaf 1 */

#define LEAF_PERFMON	  0xa
#define EAX_VERSION	  GENMASK_ULL(7, 0)
#define EAX_NR_GENERAL	  GENMASK_ULL(15, 8)
#define EAX_GENERAL_WIDTH GENMASK_ULL(23, 16)
#define EAX_NR_EVENTS	  GENMASK_ULL(31, 24)
#define EDX_NR_FIXED	  GENMASK_ULL(4, 0)
#define EDX_FIXED_WIDTH	  GENMASK_ULL(12, 5)
#define EDX_NO_ANY_THREAD BIT(15)

#define LEAF_CORE_TYPE 0x1a

#define LEAF_PERFMON_EXT     0x23
#define EAX_COUNTERS_SUBLEAF BIT(1)
#define EBX_UMASK2	     BIT(0)
#define EBX_EQ		     BIT(1)

#define LEAF_HYPERVISOR 0x40000000
#define LEAF_EXTENDED	0x80000000

#define LEAF_AMD_FEATURES 0x80000001
#define ECX_SVM		  BIT(2)
#define ECX_PERFCTR_CORE  BIT(23)

#define LEAF_BRAND 0x80000002

#define LEAF_AMD_PERFMON     0x80000022
#define EAX_PERFMON_V2	     BIT(0)
#define EBX_NR_CORE_COUNTERS GENMASK_ULL(3, 0)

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

	read_leaf(cpuid, LEAF_FEATURES, 1, regs);
	if (!(regs[EAX] & EAX_PERFMON_EXT))
		return false;
	read_leaf(cpuid, LEAF_PERFMON_EXT, 0, regs);
	if (regs[EBX] & EBX_UMASK2)
		pmu->features |= PMCMOD_FEATURE_UMASK2;
	if (regs[EBX] & EBX_EQ)
		pmu->features |= PMCMOD_FEATURE_EQ;
	if (!(regs[EAX] & EAX_COUNTERS_SUBLEAF))
		return false;
	read_leaf(cpuid, LEAF_PERFMON_EXT, 1, regs);
	pmu->counters = regs[EAX] | (u64)regs[EBX] << PMCMOD_FIXED_BASE;
	return true;
}

static void read_perfmon(pmc_cpuid_fn *cpuid, struct pmc_pmu *pmu)
{
	u64 fixed = 0;
	u32 regs[4];

	read_leaf(cpuid, LEAF_PERFMON, 0, regs);
	pmu->version = pmc_field_get(EAX_VERSION, regs[EAX]);
	if (!pmu->version)
		return;
	pmu->width = pmc_field_get(EAX_GENERAL_WIDTH, regs[EAX]);
	pmu->absent_events = regs[EBX] & first_bits(pmc_field_get(EAX_NR_EVENTS, regs[EAX]));
	if (pmu->version >= 2) {
		fixed = first_bits(pmc_field_get(EDX_NR_FIXED, regs[EDX]));
		if (pmu->version >= 5)
			fixed |= regs[ECX];
		pmu->fixed_width = pmc_field_get(EDX_FIXED_WIDTH, regs[EDX]);
	}
	pmu->counters =
		first_bits(pmc_field_get(EAX_NR_GENERAL, regs[EAX])) | fixed << PMCMOD_FIXED_BASE;
	if (pmu->version >= 3 && !(regs[EDX] & EDX_NO_ANY_THREAD))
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

/*
 * Before version 6 the select registers follow each other from 0x186, and run
 * into unrelated MSRs. Leaf 0xa never has more than eight. Arrow Lake-H has ten
 * in leaf 0x23, but a hypervisor can claim anything there.
 */
static u64 addressable_counters(const struct pmc_pmu *pmu, bool from_extension)
{
	if (pmu->version >= 6)
		return X86_COUNTERS;
	if (from_extension && !pmc_is_guest(pmu))
		return first_bits(10) | (X86_COUNTERS & PMC_FIXED_COUNTERS);
	return first_bits(8) | (X86_COUNTERS & PMC_FIXED_COUNTERS);
}

static void describe_intel(pmc_cpuid_fn *cpuid, struct pmc_pmu *pmu)
{
	bool from_extension;
	u32 regs[4];

	read_leaf(cpuid, LEAF_FEATURES, 0, regs);
	if (regs[EBX] & (EBX_HLE | EBX_RTM))
		pmu->features |= PMCMOD_FEATURE_TSX;
	if (regs[EDX] & EDX_TSX_FORCE_ABORT && !(regs[EDX] & EDX_RTM_ALWAYS_ABORT))
		pmu->features |= PMCMOD_FEATURE_FORCE_ABORT;
	if (regs[EDX] & EDX_HYBRID) {
		read_leaf(cpuid, LEAF_CORE_TYPE, 0, regs);
		pmu->core_id = regs[EAX];
	}

	read_perfmon(cpuid, pmu);
	from_extension = pmu->version && read_perfmon_extension(cpuid, pmu);
	if (!from_extension)
		add_unreported_counters(pmu);

	pmu->counters &= addressable_counters(pmu, from_extension);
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
	read_leaf(cpuid, LEAF_AMD_FEATURES, 0, regs);
	if (regs[ECX] & ECX_SVM)
		pmu->features |= PMCMOD_FEATURE_HOST_GUEST;
	if (!(regs[ECX] & ECX_PERFCTR_CORE))
		return;
	pmu->features |= PMCMOD_FEATURE_CORE_MSRS;
	pmu->counters = first_bits(6);
	read_leaf(cpuid, LEAF_AMD_PERFMON, 0, regs);
	if (regs[EAX] & EAX_PERFMON_V2) {
		pmu->version = 2;
		pmu->counters = first_bits(pmc_field_get(EBX_NR_CORE_COUNTERS, regs[EBX]));
	}
}

/*
 * QEMU's named CPU models run on any newer host, and are called as no real part
 * is: "Intel Xeon Processor (Skylake)" without "(R)", "AMD EPYC-Rome Processor".
 */
static bool has_generic_brand(pmc_cpuid_fn *cpuid)
{
	static const char *const prefixes[] = {
		"Intel Atom ", "Intel Core ", "Intel Xeon ", "AMD EPYC-", "AMD EPYC Processor",
	};
	unsigned int i;
	u32 brand[8];

	read_leaf(cpuid, LEAF_BRAND, 0, brand);
	read_leaf(cpuid, LEAF_BRAND + 1, 0, brand + 4);
	for (i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!memcmp(brand, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

/* A hypervisor can hide counters, but those that it offers are the real core's. */
static bool exceeds_model(const struct pmc_pmu *pmu, const struct pmc_model *model)
{
	unsigned int most = model->cores[0].general;

	if (model->flags & PMC_MODEL_SPLIT)
		most *= 2;
	return hweight64(pmu->counters & PMC_GENERAL_COUNTERS) > most ||
	       (pmu->vendor == PMCMOD_VENDOR_AMD && pmu->version > model->version);
}

/* A hypervisor hands event codes to the real core, whichever model it shows its guest. */
static bool model_is_doubtful(pmc_cpuid_fn *cpuid, const struct pmc_pmu *pmu)
{
	const struct pmc_model *model = pmc_model_of(pmu);

	if (!pmu->counters)
		return false;
	/* This gives away even a hypervisor that hides. */
	if (has_generic_brand(cpuid))
		return true;
	if (!model || !pmc_is_guest(pmu))
		return false;
	/* Without the hybrid bit, nothing says which type of core a virtual CPU is on. */
	if (model->cores[1].core_id && !pmu->core_id)
		return true;
	return exceeds_model(pmu, model);
}

bool pmc_assume_model(struct pmc_pmu *pmu, const struct pmc_model *model)
{
	const struct pmc_model *claimed = pmc_model_of(pmu);

	if (model->vendor != pmu->vendor)
		return false;
	if (claimed && claimed != model && !pmc_is_guest(pmu) &&
	    !(pmu->features & PMCMOD_FEATURE_DOUBTFUL_MODEL))
		return false;
	if (claimed != model)
		pmu->cpu_id = pmc_model_cpu_id(model);
	pmu->features &= ~PMCMOD_FEATURE_DOUBTFUL_MODEL;
	return true;
}

void pmc_describe_x86(pmc_cpuid_fn *cpuid, struct pmc_pmu *pmu)
{
	u32 regs[4];

	memset(pmu, 0, sizeof(*pmu));
	pmu->vendor = x86_vendor(cpuid);
	read_leaf(cpuid, LEAF_SIGNATURE, 0, regs);
	pmu->cpu_id = regs[EAX];
	pmu->env = regs[ECX] & ECX_HYPERVISOR ? x86_hypervisor(cpuid) : PMCMOD_ENV_METAL;
	if (pmu->vendor == PMCMOD_VENDOR_INTEL)
		describe_intel(cpuid, pmu);
	else if (pmu->vendor == PMCMOD_VENDOR_AMD)
		describe_amd(cpuid, pmu);
	if (model_is_doubtful(cpuid, pmu))
		pmu->features |= PMCMOD_FEATURE_DOUBTFUL_MODEL;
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
