// SPDX-License-Identifier: GPL-2.0
/* What CPUID says about the PMU, the model and the hypervisor. */
#include "vpmu.h"

#define LEAF1_ECX_PDCM		      BIT(15)
#define LEAF1_ECX_HYPERVISOR	      BIT(31)
#define LEAF7_EDX_HYBRID	      BIT(15)
#define LEAF7_1_EAX_PERFMON_EXT	      BIT(8)
#define LEAFA_EDX_NO_ANY_THREAD	      BIT(15)
#define LEAF23_EBX_UMASK2_EQ	      BITS(1, 0)
#define LEAF80000001_ECX_SIX_COUNTERS BIT(23)

#define HYPERVISOR_LEAF 0x40000000
#define BRAND_LEAF	0x80000002
#define BRAND_LEAVES	3

/* The subleaves of leaf 0x23 */
enum {
	SUBLEAF_FEATURES,
	SUBLEAF_COUNTERS,
	SUBLEAF_PEBS_FEATURES = 4,
	SUBLEAF_PEBS_COUNTERS,
};

struct identity {
	uint32_t signature; /* 0 leaves QEMU's */
	const char *brand;
};

/* An invented model is one of QEMU's named ones, as on a host that is kept fit for migration. */
static struct identity identity(void)
{
	if (!machine.invented_model)
		return (struct identity){ machine.signature, machine.brand };
	if (machine.amd)
		return (struct identity){ 0x830f10, "AMD EPYC-Rome Processor" };
	return (struct identity){ 0x50654, "Intel Xeon Processor (Skylake)" };
}

static struct cpuid brand_leaf(unsigned int part)
{
	struct cpuid parts[BRAND_LEAVES] = {};

	g_strlcpy((char *)parts, identity().brand, sizeof(parts));
	return parts[part];
}

static bool shows_hypervisor(void)
{
	return machine.guest && machine.fault != FAULT_HIDDEN_HYPERVISOR;
}

/* KVM or Xen, with none of its paravirtual features. */
static struct cpuid hypervisor_leaf(uint32_t leaf)
{
	const char *name = machine.hypervisor == LAB_KVM ? "KVMKVMKVM\0\0" : "XenVMMXenVMM";
	struct cpuid out = {};

	if (leaf == HYPERVISOR_LEAF && shows_hypervisor()) {
		out.eax = HYPERVISOR_LEAF + 1;
		memcpy(&out.ebx, name, 4);
		memcpy(&out.ecx, name + 4, 4);
		memcpy(&out.edx, name + 8, 4);
	}
	return out;
}

/* On a hybrid, this leaf tells only what both kinds of core have. */
static struct cpuid intel_perfmon_leaf(void)
{
	const struct core *big = &machine.big, *small = machine_core(machine.cpus);
	unsigned int fixed = big->fixed & small->fixed;
	unsigned int events = fixed & BIT(3) ? 8 : 7;

	if (!machine.version)
		return (struct cpuid){};
	return (struct cpuid){
		.eax = machine.version | small->general << 8 | machine.width << 16 | events << 24,
		.ecx = machine.version >= 5 ? fixed : 0,
		.edx = __builtin_ctz(~fixed) | machine.width << 5 |
		       (machine.any_thread ? 0 : LEAFA_EDX_NO_ANY_THREAD),
	};
}

static struct cpuid intel_extended_leaf(const struct core *core, uint32_t subleaf)
{
	uint32_t subleaves = BIT(SUBLEAF_FEATURES) | BIT(SUBLEAF_COUNTERS);
	uint32_t general = BIT(core->general) - 1;

	if (machine.version >= 6)
		subleaves |= BIT(SUBLEAF_PEBS_FEATURES) | BIT(SUBLEAF_PEBS_COUNTERS);
	if (subleaf > SUBLEAF_PEBS_COUNTERS || !(subleaves & BIT(subleaf)))
		return (struct cpuid){};

	switch (subleaf) {
	case SUBLEAF_FEATURES:
		return (struct cpuid){ .eax = subleaves, .ebx = LEAF23_EBX_UMASK2_EQ };
	case SUBLEAF_COUNTERS:
		return (struct cpuid){ .eax = general, .ebx = core->fixed };
	case SUBLEAF_PEBS_COUNTERS:
		return (struct cpuid){ .eax = general, .ecx = core->fixed };
	default:
		return (struct cpuid){};
	}
}

static void patch_intel(const struct core *core, uint32_t leaf, uint32_t subleaf, struct cpuid *out)
{
	if (leaf == 1 && machine.version)
		out->ecx |= LEAF1_ECX_PDCM;
	else if (leaf == 7 && subleaf == 0 && core->hybrid_id)
		out->edx |= LEAF7_EDX_HYBRID;
	else if (leaf == 7 && subleaf == 1 && machine.extended_leaf)
		out->eax |= LEAF7_1_EAX_PERFMON_EXT;
	else if (leaf == 0xa)
		*out = intel_perfmon_leaf();
	else if (leaf == 0x1a && core->hybrid_id)
		*out = (struct cpuid){ .eax = core->hybrid_id };
	else if (leaf == 0x23 && machine.extended_leaf)
		*out = intel_extended_leaf(core, subleaf);
}

static void patch_amd(const struct core *core, uint32_t leaf, struct cpuid *out)
{
	if (leaf == 0x80000001 && machine.version)
		out->ecx |= LEAF80000001_ECX_SIX_COUNTERS;
	else if (leaf == 0x80000022 && machine.version == 2)
		*out = (struct cpuid){ .eax = 1, .ebx = core->general };
}

void cpuid_patch(const struct core *core, uint32_t leaf, uint32_t subleaf, struct cpuid *out)
{
	if (leaf == 1 && !shows_hypervisor())
		out->ecx &= ~LEAF1_ECX_HYPERVISOR;
	if (leaf == 1 && identity().signature)
		out->eax = identity().signature;

	if (leaf >> 16 == HYPERVISOR_LEAF >> 16)
		*out = hypervisor_leaf(leaf);
	else if (leaf - BRAND_LEAF < BRAND_LEAVES)
		*out = brand_leaf(leaf - BRAND_LEAF);
	else if (machine.amd)
		patch_amd(core, leaf, out);
	else
		patch_intel(core, leaf, subleaf, out);
}
