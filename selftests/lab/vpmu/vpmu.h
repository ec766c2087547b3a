/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An x86 PMU as a plugin of QEMU's emulator, which has none.
 *
 * trace.c counts what a CPU retires and insn.c intercepts the PMU's instructions. They drive
 * cpuid.c and the registers in intel.c and amd.c, behind which counter.c and event.c count.
 * svm.c follows a CPU into the guests of a real KVM.
 */
#ifndef VPMU_H
#define VPMU_H

#include <qemu-plugin.h>

#define BIT(n)		(UINT64_C(1) << (n))
#define BITS(high, low) ((~UINT64_C(0) >> (63 - (high))) & ~(BIT(low) - 1))

#define COUNTER_WIDTH 48
#define COUNTER_MASK  BITS(COUNTER_WIDTH - 1, 0)
#define MAX_GENERAL   10
#define MAX_FIXED     7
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

struct core {
	unsigned int general; /* how many */
	unsigned int fixed;   /* a bitmap */
	uint32_t hybrid_id;   /* CPUID leaf 0x1a */
	bool topdown;
	uint16_t offcore_events[2];
	uint64_t extra_bits[NR_EXTRAS]; /* zero: no such register */
	const struct limit *limits;	/* the first match decides; ends with no counters */
};

enum fault {
	FAULT_NONE,
	FAULT_DEAD_COUNTER,
	FAULT_STARVED,
	FAULT_IGNORE_MSRS,
	FAULT_EVENT_FILTER,
	FAULT_HIDDEN_HYPERVISOR,
	FAULT_NO_VPMU,
};

struct machine {
	const char *name;
	bool amd;
	unsigned int version; /* of Intel's architectural PMU; 2 on AMD means PerfMonV2 */
	bool any_thread;
	struct core big, small; /* only a hybrid has small cores */
	bool guest;
	bool kvm; /* Linux's own KVM may run guests on it */
	enum fault fault;
	unsigned int cpus;
};

extern struct machine machine;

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
#define RATE_ONE 65536

struct event {
	enum basis basis;
	uint64_t rate;
};

struct counter {
	uint64_t value;
	struct event event;
	bool rings[NR_RINGS];
	bool interrupts;
};

struct pmu {
	const struct core *core;
	uint64_t select[MAX_GENERAL];
	uint64_t fixed_control, global_control, global_status;
	uint64_t extra[NR_EXTRAS];
	struct counter counters[MAX_COUNTERS];
	uint64_t running;    /* a bitmap of counters */
	struct retired seen; /* the counters are up to date as of this */
	bool svm_enabled, in_guest;
	uint64_t msr_writes;
	uint64_t faulting_value, dropped_value; /* see ../tricks.h */
};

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
void cpu_interrupt(struct cpu *cpu);
void cpu_raise_nmi(struct cpu *cpu);
void cpus_lose_power(unsigned int index, void *unused);

/* trace.c */
void trace_install(qemu_plugin_id_t id);
struct retired trace_before(const struct cpu *cpu, unsigned int insn);
void trace_leave_after(struct cpu *cpu, unsigned int insn) __attribute__((noreturn));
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

/* event.c */
struct event event_of(const struct pmu *pmu, unsigned int counter);

#endif
