/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The planner: (PMU description, events) -> counters and register values, or a
 * refusal. It is compiled into both the module and the library, so it
 * allocates nothing, keeps no state and never asks the CPU it runs on.
 */
#ifndef PMCMOD_PLAN_H
#define PMCMOD_PLAN_H

#include <linux/pmcmod.h>
#include <pmcmod/types.h>

#define PMC_MAX_REGS  24
#define PMC_MAX_CODES 4
#define PMC_NAME_LEN  24
#define PMC_TEXT_LEN  384

#define PMC_GENERAL_COUNTERS 0x00000000ffffffffULL
#define PMC_FIXED_COUNTERS   0xffffffff00000000ULL
#define PMC_FIXED(i)	     BIT_ULL(PMCMOD_FIXED_BASE + (i))

/**
 * struct pmc_pmu - one core type, as seen from where the kernel runs
 * @counters: those that exist; none means that there is no PMU
 * @vendor: enum pmcmod_vendor
 * @cpu_id: CPUID.1:EAX, or the PVR
 * @core_id: CPUID.1AH:EAX on a hybrid CPU, else 0
 * @version: Intel's perfmon version; 2 for AMD's PerfMonV2, else 1; the POWER
 *           generation, or 1 for the architected events alone
 * @width: bits in a general counter
 * @fixed_width: bits in a fixed counter
 * @env: enum pmcmod_env
 * @features: enum pmcmod_feature
 * @companions: enum pmcmod_companion: those that can be written from here
 * @absent_events: Intel's architectural events that CPUID denies, a bit each
 */
struct pmc_pmu {
	u64 counters;
	u32 vendor;
	u32 cpu_id;
	u32 core_id;
	u32 version;
	u32 width;
	u32 fixed_width;
	u32 env;
	u32 features;
	u32 companions;
	u32 absent_events;
};

/**
 * struct pmc_event - something to count
 * @code: perf's config, without enable, interrupt or privilege bits
 * @extra: perf's config1: a companion register's value or POWER10's threshold
 * @counters: those it may use; 0 leaves it to the planner, which then gives an
 *            Intel code a general counter unless it is a fixed pseudo code
 * @flags: enum pmcmod_event_flag
 */
struct pmc_event {
	u64 code;
	u64 extra;
	u64 counters;
	u32 flags;
};

enum pmc_reg_id {
	PMC_REG_EVTSEL, /* plus the counter's number */
	PMC_REG_FIXED_CTRL = PMC_REG_EVTSEL + PMCMOD_FIXED_BASE,
	PMC_REG_GLOBAL_CTRL,
	PMC_REG_MMCR0,
	PMC_REG_MMCR1,
	PMC_REG_MMCR2,
	PMC_REG_MMCR3,
	PMC_REG_MMCRA,
	/* In the order of enum pmcmod_companion */
	PMC_REG_OFFCORE0,
	PMC_REG_OFFCORE1,
	PMC_REG_FRONTEND,
	PMC_REG_OMR0,
	PMC_REG_OMR1,
	PMC_REG_OMR2,
	PMC_REG_OMR3,
	PMC_REG_MMCRC,
};

#define PMC_REG_COMPANION PMC_REG_OFFCORE0

/**
 * struct pmc_reg - a control register's part in a plan
 * @value: what the bits of @mask must hold
 * @mask: the bits that the plan owns; the rest stay as they are found
 * @id: enum pmc_reg_id
 */
struct pmc_reg {
	u64 value;
	u64 mask;
	u32 id;
};

enum pmc_warning {
	PMC_WARN_UNCONFIRMED = 1 << 0,	/* the code may not count what it should */
	PMC_WARN_SIBLING_LEAK = 1 << 1, /* it adds to the sibling's counter of the same number */
	PMC_WARN_ANY_THREAD = 1 << 2,
};

/**
 * struct pmc_slot - where an event went
 * @code: as placed: an alternative code, or that of another companion register
 * @counter: its number
 * @warnings: enum pmc_warning
 * @max_rate: the most that it can count in a nanosecond
 */
struct pmc_slot {
	u64 code;
	u32 counter;
	u16 warnings;
	u16 max_rate;
};

/**
 * struct pmc_plan - a set of events that count together
 * @counters: all that it occupies, the upper half of an AMD pair included
 * @core: the fields that it relies on in MMCRC, which a core's threads share.
 *        The mask may be set with a value of 0. Never among @regs.
 * @nr_events: the length of @slots
 * @nr_regs: the length of @regs
 * @slots: in the order of the events
 * @regs: in the order to write them, so that the last ones start the counting
 */
struct pmc_plan {
	u64 counters;
	struct pmc_reg core;
	u32 nr_events;
	u32 nr_regs;
	struct pmc_slot slots[PMCMOD_MAX_SET_EVENTS];
	struct pmc_reg regs[PMC_MAX_REGS];
};

/**
 * struct pmc_refusal - why there is no plan
 * @bits: the offending bits of the event, or the counters fought over
 * @reason: enum pmcmod_reason
 * @cause: the rule that was broken; private to the planner
 * @involved: all events that share the blame, a bit for each index
 * @event: the index of the event at fault, or -1
 * @other: the index of the one that it conflicts with, or -1
 */
struct pmc_refusal {
	u64 bits;
	u32 reason;
	u32 cause;
	u32 involved;
	s16 event;
	s16 other;
};

/* The message names no event: the caller knows what the user called them. */
struct pmc_text {
	char message[PMC_TEXT_LEN];
	char hint[PMC_TEXT_LEN];
};

enum pmc_plan_flag {
	PMC_PLAN_PER_TASK = 1 << 0,    /* idle time is not counted anyway */
	PMC_PLAN_USER_READ = 1 << 1,   /* POWER: let user mode read the PMCs */
	PMC_PLAN_PARTIAL = 1 << 2,     /* only ask whether a larger set could hold them */
	PMC_PLAN_BESIDE_PERF = 1 << 3, /* x86: prefer the counters that perf takes last */
};

/* @refusal may be NULL, which saves finding out whom to blame. */
bool pmc_plan(const struct pmc_pmu *pmu, const struct pmc_event *events, unsigned int nr_events,
	      u32 flags, struct pmc_plan *plan, struct pmc_refusal *refusal);
void pmc_refusal_text(const struct pmc_pmu *pmu, const struct pmc_event *events,
		      const struct pmc_refusal *refusal, struct pmc_text *text);
/* Like a refusal's message, it names no event. */
const char *pmc_warning_text(const struct pmc_pmu *pmu, enum pmc_warning warning);
/* Why a count has PMCMOD_COUNT_UNCONFIRMED, and what to do. No PMU has more than one cause. */
const char *pmc_unconfirmed_text(const struct pmc_pmu *pmu);

/* What to do about a PMU without counters, or whose counters stand still on POWER. */
const char *pmc_no_pmu_hint(const struct pmc_pmu *pmu);

/**
 * struct pmc_event_info - what the planner knows about one event
 * @counters: those that it may use, through any of @codes
 * @codes: its own code, then the others that count the same
 * @nr_codes: the length of @codes
 * @companions: enum pmcmod_companion: the registers of which it needs one. On
 *              x86 they are all that the model has, exposed or not.
 * @companion: enum pmc_reg_id: the one that its own code selects, or 0
 * @companion_bits: the bits that @companion defines, or that the event owns in MMCRC
 * @companion_value: what @companion must hold
 * @partner: the code of an event without which in its set it cannot count, or 0
 */
struct pmc_event_info {
	u64 counters;
	u64 codes[PMC_MAX_CODES];
	u32 nr_codes;
	u32 companions;
	u32 companion;
	u64 companion_bits;
	u64 companion_value;
	u64 partner;
};

/* Works on any event, whether or not pmc_plan() would take it. */
void pmc_event_info(const struct pmc_pmu *pmu, const struct pmc_event *event, u32 flags,
		    struct pmc_event_info *info);

/* Retired instructions in a form that @counter takes; false if it takes none. */
bool pmc_instructions_on(const struct pmc_pmu *pmu, unsigned int counter, struct pmc_event *event);

/* All fields but companions and the SMT and EMULATED features, from CPUID. */
typedef void pmc_cpuid_fn(u32 leaf, u32 subleaf, u32 regs[4]);
void pmc_describe_x86(pmc_cpuid_fn *cpuid, struct pmc_pmu *pmu);
/* Likewise. @isa_generation is the POWER generation that the kernel runs as. */
void pmc_describe_power(u32 pvr, u32 isa_generation, enum pmcmod_env env, struct pmc_pmu *pmu);
/* The companion registers that this model has on bare metal. */
u32 pmc_model_companions(const struct pmc_pmu *pmu);

const char *pmc_reg_name(u32 id, char buf[PMC_NAME_LEN]);
const char *pmc_counter_name(unsigned int counter, char buf[PMC_NAME_LEN]);
const char *pmc_counters_text(u64 counters, char *buf, size_t size); /* "pmc0-3, fixed1" */
const char *pmc_reason_name(enum pmcmod_reason reason);		     /* "hypervisor-only" */
const char *pmc_env_name(enum pmcmod_env env);			     /* "kvm" */
const char *pmc_env_title(enum pmcmod_env env);			     /* "KVM", "bare metal" */

#endif /* PMCMOD_PLAN_H */
