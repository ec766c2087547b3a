/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An x86 PMU as a plugin of QEMU's emulator, which has none.
 *
 * trace.c counts what a CPU retires and insn.c intercepts the PMU's instructions. They drive
 * cpuid.c and the registers in intel.c and amd.c, behind which counter.c and event.c count.
 * host.c models the host of a guest, and svm.c follows a CPU into the guests of a real KVM.
 */
#ifndef VPMU_H
#define VPMU_H

#include <qemu-plugin.h>

#include "../tricks.h"

#define BIT(n)		(UINT64_C(1) << (n))
#define BITS(high, low) ((~UINT64_C(0) >> (63 - (high))) & ~(BIT(low) - 1))

#define FULL_WIDTH  48
#define MAX_GENERAL 10
#define MAX_FIXED   7
/* A counter's number is its bit in the global control register. */
#define FIXED(i)     (32 + (i))
#define FIXED_SLOTS  FIXED(3)
#define MAX_COUNTERS FIXED(MAX_FIXED)

#define SELECT_USER	  BIT(16)
#define SELECT_KERNEL	  BIT(17)
#define SELECT_PIN	  BIT(19)
#define SELECT_INTERRUPT  BIT(20)
#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ENABLE	  BIT(22)
#define SELECT_GUEST_ONLY BIT(40) /* AMD */
#define SELECT_HOST_ONLY  BIT(41) /* AMD */

/* Each fixed counter has four bits of their control register. */
#define FIXED_KERNEL	 BIT(0)
#define FIXED_USER	 BIT(1)
#define FIXED_ANY_THREAD BIT(2)
#define FIXED_INTERRUPT	 BIT(3)

#define INSTRUCTIONS_CODE 0xc0
#define INTEL_CYCLES	  0x3c
#define INTEL_REFERENCE	  0x13c
#define INTEL_BRANCHES	  0xc4
#define AMD_FLOPS	  0x03
#define AMD_EVENT_BITS	  (BITS(35, 32) | BITS(7, 0))

/* Intel's registers that qualify an event from outside its select register. */
enum extra {
	OFFCORE_0,
	OFFCORE_1,
	LOAD_LATENCY,
	FRONTEND,
	NR_EXTRAS
};

/* Events whose code, under the mask, lies in this range count only on these counters. */
struct limit {
	uint16_t first, last, mask, counters;
};

/* What the pipeline's slots are spent on. Some classes are parts of others. */
enum slot_class {
	NO_CLASS,
	RETIRING,
	HEAVY,
	MICROCODE,
	WASTED,
	MISPREDICTED,
	ISSUED, /* retiring and wasted */
	FRONT_END,
	FETCH_LATENCY,
	ICACHE,
	BACK_END,
	MEMORY,
	DRAM,
	DRAM_SATURATED,
	DIVIDER,
	NR_SLOT_CLASSES
};

/* A top-down event counts a class, and @more 128ths of all slots; or the cycles that they take. */
struct share {
	uint64_t code;
	enum slot_class class;
	int more;
	bool in_cycles;
};

struct core {
	unsigned int general; /* how many */
	unsigned int fixed;   /* a bitmap */
	uint32_t hybrid_id;   /* CPUID leaf 0x1a */
	bool topdown;
	uint16_t offcore_events[2];
	uint64_t extra_bits[NR_EXTRAS]; /* zero: no such register */
	const struct limit *limits;	/* the first match decides; ends with no counters */
	unsigned int slots_a_cycle;
	const struct share *shares;    /* ends with no code */
	uint64_t conditional_branches; /* Intel's event for them */
};

enum fault {
	FAULT_NONE,
	FAULT_DEAD_COUNTER,
	FAULT_STARVED,
	FAULT_EXHAUSTED,
	FAULT_INVENTED_MODEL,
	FAULT_IGNORE_MSRS,
	FAULT_EVENT_FILTER,
	FAULT_HIDDEN_HYPERVISOR,
	FAULT_NO_VPMU,
};

struct machine {
	const char *name;
	const char *brand;
	bool amd;
	unsigned int version; /* of Intel's architectural PMU; 2 on AMD means PerfMonV2 */
	bool any_thread;
	bool extended_leaf;	/* CPUID leaf 0x23 */
	struct core big, small; /* only a hybrid has small cores */
	bool guest;
	bool kvm; /* Linux's own KVM may run guests on it */
	enum fault fault;
	unsigned int cpus;

	/* See ../tricks.h. */
	unsigned int width;
	bool no_full_writes, invented_model;
	uint32_t signature;
	enum lab_hypervisor hypervisor;
	enum lab_bottleneck bottleneck;
};

extern struct machine machine;

static inline uint64_t counter_mask(void)
{
	return BIT(machine.width) - 1;
}

enum ring {
	USER,
	KERNEL,
	NR_RINGS
};
enum basis {
	INSTRUCTIONS,
	BRANCHES,
	NR_BASES
};

struct retired {
	uint64_t n[NR_BASES][NR_RINGS];
};

/* An event happens rate / RATE_ONE times for each instruction, or each branch. */
#define RATE_ONE   65536
#define CYCLE_RATE (RATE_ONE * 3 / 2)

static inline uint64_t slot_rate(const struct core *core)
{
	return (uint64_t)CYCLE_RATE * core->slots_a_cycle;
}

struct event {
	enum basis basis;
	uint64_t rate;
};

struct counter {
	uint64_t value;
	struct event event;
	bool rings[NR_RINGS];
	bool interrupts;
	bool watched;		     /* its overflow must be seen when it happens */
	uint64_t config_b, config_c; /* Intel's version 6 */
};

/* The perf event with which the host backs one of its guest's counters. */
struct host_event {
	uint64_t last_written; /* the counter's control bits, enabled or not */
	uint64_t setting;      /* those that the event was created for */
	uint64_t created;      /* which of the host's events it was */
};

struct host {
	unsigned int held;	   /* see LAB_HOST_HOLDS */
	uint64_t enabled, stopped; /* bitmaps of the guest's counters */
	uint64_t events_created;
	struct host_event events[MAX_COUNTERS];
};

struct pmu {
	const struct core *core;
	uint64_t select[MAX_GENERAL];
	uint64_t fixed_control, global_control, global_status;
	uint64_t extra[NR_EXTRAS];
	uint64_t pebs_enable, pebs_base, pebs_index;
	struct counter counters[MAX_COUNTERS];
	uint64_t running;    /* a bitmap of counters */
	struct retired seen; /* the counters are up to date as of this */
	bool svm_enabled, in_guest;
	struct host host;
	uint64_t msr_writes;
	uint64_t faulting_value, dropped_value; /* see ../tricks.h */
	bool rdpmc_faults;
	bool loses_interrupts;
};

static inline uint64_t fixed_field(const struct pmu *pmu, unsigned int counter)
{
	return pmu->fixed_control >> 4 * (counter - FIXED(0)) & 0xf;
}

enum kind {
	PLAIN,
	BRANCH,
	TRAP,
	REPEATED,
	CPUID,
	RDMSR,
	WRMSR,
	RDPMC,
	VMRUN,
};

enum reg {
	RAX,
	RBX,
	RCX,
	RDX,
	RIP,
	CR2,
	CR4,
	NR_REGS
};

struct cpuid {
	uint32_t eax, ebx, ecx, edx;
};

/* A block that starts with the alarm at or above this calls the plugin first. */
#define ALARM_RINGS BIT(63)

struct cpu {
	/* Translated code updates these three as each block starts, for the whole block. */
	struct retired retired;
	uint64_t alarm;
	const struct block *block;

	bool faulting;
	uint64_t fault_address;

	/* What is left to do after QEMU has run an intercepted instruction. */
	void (*finish)(struct cpu *cpu);
	uint64_t saved;

	uint64_t vmcb; /* the physical address that the last VMRUN was given */
	uint64_t vm_exits, pmu_vm_exits;

	unsigned int index;
	struct qemu_plugin_register *regs[NR_REGS];
	GByteArray *buffer;
	struct pmu pmu;
};

/* models.c */
bool machine_select(const char *name);
void machine_virtualise(void);
bool machine_feigns_svm(void);
const struct core *machine_core(unsigned int cpu);
uint64_t core_counters(const struct core *core);

/* cpu.c */
#define CPU_FIELD(member) qemu_plugin_scoreboard_u64_in_struct(cpus, struct cpu, member)
extern struct qemu_plugin_scoreboard *cpus;
struct cpu *cpu_get(unsigned int index);
void cpu_init(unsigned int index, void *unused);
uint64_t cpu_read(struct cpu *cpu, enum reg reg);
void cpu_write(struct cpu *cpu, enum reg reg, uint64_t value);
uint64_t cpu_read_memory(struct cpu *cpu, uint64_t address, size_t size);
void cpu_write_memory(struct cpu *cpu, uint64_t address, const void *data, size_t size);
void cpu_interrupt(struct cpu *cpu);
void cpu_raise_nmi(struct cpu *cpu);
void cpus_lose_power(unsigned int index, void *unused);

/* trace.c */
void trace_install(qemu_plugin_id_t id);
enum ring trace_ring(const struct cpu *cpu);
struct retired trace_before(const struct cpu *cpu, unsigned int insn);
/* Retires an instruction without letting QEMU run it. @host_pc is where its callback returns to. */
void trace_leave_after(struct cpu *cpu, unsigned int insn, const void *host_pc)
	__attribute__((noreturn));
void trace_exit_guest(struct cpu *cpu, uint64_t rip, bool inside_block);

/* svm.c */
void svm_watch_entry(struct qemu_plugin_insn *insn);
void svm_watch_exit(struct qemu_plugin_tb *tb);

/* decode.c */
enum kind decode(const struct qemu_plugin_insn *insn);

/* insn.c */
void insn_intercept(struct qemu_plugin_insn *insn, enum kind kind, enum ring ring, size_t position);
void insn_finish(unsigned int index, void *unused);

/* cpuid.c */
void cpuid_patch(const struct core *core, uint32_t leaf, uint32_t subleaf, struct cpuid *out);

/* msr.c, intel.c and amd.c. An access that returns false raises #GP. */
bool msr_is_pmu(uint32_t msr);
bool msr_read(struct pmu *pmu, uint32_t msr, uint64_t *value);
bool msr_write(struct pmu *pmu, uint32_t msr, uint64_t value);
bool intel_read(struct pmu *pmu, uint32_t msr, uint64_t *value);
bool intel_write(struct pmu *pmu, uint32_t msr, uint64_t value);
bool intel_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value);
bool amd_read(struct pmu *pmu, uint32_t msr, uint64_t *value);
bool amd_write(struct pmu *pmu, uint32_t msr, uint64_t value);

/* counter.c */
void counters_configure(struct pmu *pmu);
void counters_advance(struct cpu *cpu, const struct retired *now);

/* trick.c */
void trick_play(struct cpu *cpu, enum lab_trick trick, uint64_t value);

/* host.c. An update follows the guest's registers, and returns the counters that are stopped. */
uint64_t host_update(struct pmu *pmu);
bool host_count_emulated(struct pmu *pmu, enum ring ring);

/* ignne.c */
void ignne_disable(void);

/* pebs.c */
bool pebs_awaits_overflow(const struct pmu *pmu, unsigned int counter);
bool pebs_overflow(struct cpu *cpu, unsigned int counter);

/* rates.c */
extern const struct share broadwell_shares[], golden_cove_shares[], lion_cove_shares[],
	gracemont_shares[], skymont_shares[], zen4_shares[];
/* The value of Intel's PERF_METRICS register */
uint64_t made_up_metrics(void);
struct event made_up_event(const struct core *core, uint64_t code, uint64_t extra);
struct event made_up_offcore_event(uint64_t code, uint64_t response);

/* event.c */
uint64_t event_code(const struct pmu *pmu, unsigned int counter);
struct event event_of(const struct pmu *pmu, unsigned int counter);

#endif
