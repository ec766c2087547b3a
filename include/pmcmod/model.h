/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU models that pmcmod knows by name. */
#ifndef PMCMOD_MODEL_H
#define PMCMOD_MODEL_H

#include <pmcmod/plan.h>

#define PMC_MODEL_MAX_CORES 3
#define PMC_MODEL_MAX_IDS   6

/* The top byte of pmc_pmu.core_id */
#define PMC_CORE_TYPE_MASK 0xff000000
#define PMC_CORE_TYPE_E	   0x20000000
#define PMC_CORE_TYPE_P	   0x40000000

/* Intel cores that differ in their counter limits or companion registers */
enum pmc_core_kind {
	PMC_CORE_GENERIC,
	PMC_CORE_SANDY_BRIDGE,
	PMC_CORE_SANDY_BRIDGE_EP,
	PMC_CORE_IVY_BRIDGE,
	PMC_CORE_IVY_BRIDGE_EP,
	PMC_CORE_HASWELL,
	PMC_CORE_BROADWELL,
	PMC_CORE_SKYLAKE,
	PMC_CORE_SUNNY_COVE,
	PMC_CORE_GOLDEN_COVE,
	PMC_CORE_REDWOOD_COVE,
	PMC_CORE_LION_COVE,
	PMC_CORE_PANTHER_COVE,
	PMC_CORE_SILVERMONT,
	PMC_CORE_KNIGHTS,
	PMC_CORE_GOLDMONT,
	PMC_CORE_TREMONT,
	PMC_CORE_GRACEMONT,
	PMC_CORE_CRESTMONT, /* and Skymont and Darkmont */
	PMC_CORE_ARCTIC_WOLF,
};

/**
 * struct pmc_model_core - one core type of a model, as bare metal typically has it
 * @kind: enum pmc_core_kind
 * @general: how many general counters a thread has while SMT is on
 * @fixed: the fixed counters, a bit each
 * @core_id: as in struct pmc_pmu
 */
struct pmc_model_core {
	u8 kind;
	u8 general;
	u8 fixed;
	u32 core_id;
};

enum pmc_model_flag {
	PMC_MODEL_SMT = 1 << 0,	  /* all cores but a hybrid's E-cores have sibling threads */
	PMC_MODEL_SPLIT = 1 << 1, /* without SMT, a thread gets its sibling's counters too */
	PMC_MODEL_TSX = 1 << 2,
	PMC_MODEL_NARROW = 1 << 3, /* 40-bit counters */
	PMC_MODEL_UMASK2 =
		1 << 4, /* the second unit mask and the equality test, before version 6 */
};

/**
 * struct pmc_model - a row of the model table
 * @name: the short name
 * @title: the name for people
 * @tables: the event table of each core type, if it is not @name
 * @vendor: enum pmcmod_vendor
 * @family: x86's family
 * @ids: x86's model numbers, or the PVR's upper half, each alone or as a range.
 *       The first stands for the model when the user gives its name.
 * @stepping: the lowest x86 stepping; on POWER the exact revision, or 0 for any
 * @version: as in struct pmc_pmu
 * @flags: enum pmc_model_flag
 * @cores: the P-core first
 */
struct pmc_model {
	const char *name;
	const char *title;
	const char *tables[PMC_MODEL_MAX_CORES];
	u8 vendor;
	u8 family;
	u8 ids[PMC_MODEL_MAX_IDS][2];
	u16 stepping;
	u8 version;
	u8 flags;
	struct pmc_model_core cores[PMC_MODEL_MAX_CORES];
};

/* NULL past the last. */
const struct pmc_model *pmc_model_at(size_t index);
/* By its short name, in any case. NULL if there is none. */
const struct pmc_model *pmc_model_named(const char *name);
/* The pmc_pmu.cpu_id that stands for @model. */
u32 pmc_model_cpu_id(const struct pmc_model *model);
/* Looks at the vendor, the CPU id and, on POWER, the version. NULL if it is unknown. */
const struct pmc_model *pmc_model_of(const struct pmc_pmu *pmu);
/* The index in @model->cores of the core type @core_id. */
unsigned int pmc_model_core(const struct pmc_model *model, u32 core_id);
/*
 * Takes the user's word that the x86 CPU which @pmu describes is really a @model.
 * False, and no change, if CPUID proves otherwise.
 */
bool pmc_assume_model(struct pmc_pmu *pmu, const struct pmc_model *model);

static inline unsigned int pmc_x86_family(u32 cpu_id)
{
	const unsigned int base = cpu_id >> 8 & 0xf;

	return base == 0xf ? base + (cpu_id >> 20 & 0xff) : base;
}

static inline unsigned int pmc_x86_model(u32 cpu_id)
{
	return (cpu_id >> 4 & 0xf) | (pmc_x86_family(cpu_id) >= 6 ? cpu_id >> 12 & 0xf0 : 0);
}

static inline u32 pmc_x86_cpu_id(u32 family, u32 model, u32 stepping)
{
	const u32 base = family < 0xf ? family : 0xf;

	return (family - base) << 20 | (model & 0xf0) << 12 | base << 8 | (model & 0xf) << 4 |
	       stepping;
}

#endif /* PMCMOD_MODEL_H */
