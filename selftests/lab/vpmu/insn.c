// SPDX-License-Identifier: GPL-2.0
/*
 * CPUID, RDMSR, WRMSR and RDPMC. A plugin runs only before an instruction, so it lets QEMU run the
 * first three and corrects their results before whatever runs next, be that an interrupt handler.
 * In a guest of a real KVM they are left alone: QEMU raises the exit, and KVM answers.
 */
#include "../totals.h"
#include "vpmu.h"

#define MSR_EFER  0xc0000080
#define EFER_SVME BIT(12)

#define CR4_PCE BIT(8)
/* QEMU ignores the MSRs that it does not know, but faults on this x2APIC address. */
#define FAULTING_MSR 0x8ff

void insn_finish(unsigned int index, void *unused)
{
	struct cpu *cpu = cpu_get(index);

	if (cpu->finish)
		cpu->finish(cpu);
	cpu->finish = NULL;
}

static void finish_later(struct cpu *cpu, void (*finish)(struct cpu *), uint64_t saved)
{
	cpu->finish = finish;
	cpu->saved = saved;
	cpu->alarm = ALARM_RINGS;
}

static void write_result(struct cpu *cpu, uint64_t value)
{
	cpu_write(cpu, RAX, (uint32_t)value);
	cpu_write(cpu, RDX, value >> 32);
}

static void finish_rdmsr(struct cpu *cpu)
{
	write_result(cpu, cpu->saved);
}

static void finish_efer(struct cpu *cpu)
{
	cpu_write(cpu, RAX, cpu_read(cpu, RAX) | EFER_SVME);
}

static void finish_fault(struct cpu *cpu)
{
	cpu_write(cpu, RCX, cpu->saved);
}

static void raise_fault(struct cpu *cpu)
{
	finish_later(cpu, finish_fault, cpu_read(cpu, RCX));
	cpu_write(cpu, RCX, FAULTING_MSR);
}

/* Brings the counters up to an instruction that a hypervisor would have to emulate. */
static void catch_up(struct cpu *cpu, void *position)
{
	struct retired now = trace_before(cpu, (uintptr_t)position);

	counters_advance(cpu, &now);
	if (host_count_emulated(&cpu->pmu, trace_ring(cpu)))
		cpu->alarm = ALARM_RINGS;
}

static void on_rdmsr(unsigned int index, void *position)
{
	struct cpu *cpu = cpu_get(index);
	uint32_t msr = cpu_read(cpu, RCX);
	uint64_t value;

	if (cpu->pmu.in_guest)
		return;
	if (msr == MSR_EFER && cpu->pmu.svm_enabled)
		finish_later(cpu, finish_efer, 0);
	if (!msr_is_pmu(msr))
		return;
	catch_up(cpu, position);
	if (msr_read(&cpu->pmu, msr, &value))
		finish_later(cpu, finish_rdmsr, value);
	else
		raise_fault(cpu);
}

static void on_wrmsr(unsigned int index, void *position)
{
	struct cpu *cpu = cpu_get(index);
	uint32_t msr = cpu_read(cpu, RCX);
	bool switches_svm = msr == MSR_EFER && machine.kvm;
	uint64_t value;

	if (cpu->pmu.in_guest || !(switches_svm || msr_is_pmu(msr)))
		return;
	catch_up(cpu, position);
	value = cpu_read(cpu, RDX) << 32 | (uint32_t)cpu_read(cpu, RAX);
	if (switches_svm) {
		cpu->pmu.svm_enabled = value & EFER_SVME;
		counters_configure(&cpu->pmu);
	} else if (!msr_write(&cpu->pmu, msr, value)) {
		raise_fault(cpu);
	}
	/* The next overflow may now be nearer. */
	cpu->alarm = ALARM_RINGS;
}

/*
 * QEMU's own RDPMC always faults, so this one is skipped. A counter that does not exist
 * raises #UD where silicon raises #GP.
 */
static void on_rdpmc(unsigned int index, void *position, const void *host_pc)
{
	struct cpu *cpu = cpu_get(index);
	uint32_t counter = cpu_read(cpu, RCX);
	uint64_t value;

	if (cpu->pmu.in_guest)
		return;
	catch_up(cpu, position);
	if (counter < cpu->pmu.core->general)
		value = cpu->pmu.counters[counter].value;
	else if (!intel_rdpmc(&cpu->pmu, counter, &value))
		return;
	write_result(cpu, value);
	trace_leave_after(cpu, (uintptr_t)position, host_pc);
}

static void on_kernel_rdpmc(unsigned int index, void *position)
{
	if (!cpu_get(index)->pmu.rdpmc_faults)
		on_rdpmc(index, position, __builtin_return_address(0));
}

static void on_user_rdpmc(unsigned int index, void *position)
{
	if (cpu_read(cpu_get(index), CR4) & CR4_PCE)
		on_rdpmc(index, position, __builtin_return_address(0));
}

static uint64_t total(const struct cpu *cpu, enum lab_total which, const struct retired *now)
{
	switch (which) {
	case LAB_INSTRUCTIONS:
		return now->n[INSTRUCTIONS][USER] + now->n[INSTRUCTIONS][KERNEL];
	case LAB_USER_INSTRUCTIONS:
		return now->n[INSTRUCTIONS][USER];
	case LAB_USER_BRANCHES:
		return now->n[BRANCHES][USER];
	case LAB_PMU_MSR_WRITES:
		return cpu->pmu.msr_writes;
	case LAB_VM_EXITS:
		return qemu_plugin_u64_sum(CPU_FIELD(vm_exits));
	case LAB_PMU_VM_EXITS:
		return qemu_plugin_u64_sum(CPU_FIELD(pmu_vm_exits));
	}
	return 0;
}

static void finish_cpuid(struct cpu *cpu)
{
	struct cpuid out = { cpu_read(cpu, RAX), cpu_read(cpu, RBX), cpu_read(cpu, RCX),
			     cpu_read(cpu, RDX) };

	cpuid_patch(cpu->pmu.core, (uint32_t)cpu->saved, cpu->saved >> 32, &out);
	cpu_write(cpu, RAX, out.eax);
	cpu_write(cpu, RBX, out.ebx);
	cpu_write(cpu, RCX, out.ecx);
	cpu_write(cpu, RDX, out.edx);
}

static void on_cpuid(unsigned int index, void *position)
{
	struct cpu *cpu = cpu_get(index);
	uint32_t leaf = cpu_read(cpu, RAX), subleaf = cpu_read(cpu, RCX);
	struct retired now = trace_before(cpu, (uintptr_t)position);

	if (leaf == LAB_TOTALS_LEAF) {
		write_result(cpu, total(cpu, subleaf, &now));
		cpu_write(cpu, RBX, LAB_TOTALS_LEAF);
		/* Skipping the instruction spares a guest of KVM the exit. */
		trace_leave_after(cpu, (uintptr_t)position, __builtin_return_address(0));
	}
	if (leaf == LAB_TRICK_LEAF) {
		counters_advance(cpu, &now);
		trick_play(cpu, subleaf, cpu_read(cpu, RDX));
	} else if (!cpu->pmu.in_guest) {
		catch_up(cpu, position);
		finish_later(cpu, finish_cpuid, (uint64_t)subleaf << 32 | leaf);
	}
}

void insn_intercept(struct qemu_plugin_insn *insn, enum kind kind, enum ring ring, size_t position)
{
	/* QEMU itself refuses user mode the MSRs. */
	static const qemu_plugin_vcpu_udata_cb_t handlers[][NR_RINGS] = {
		[CPUID] = { on_cpuid, on_cpuid },
		[RDMSR] = { [KERNEL] = on_rdmsr },
		[WRMSR] = { [KERNEL] = on_wrmsr },
		[RDPMC] = { on_user_rdpmc, on_kernel_rdpmc },
	};

	if (handlers[kind][ring])
		qemu_plugin_register_vcpu_insn_exec_cb(insn, handlers[kind][ring],
						       QEMU_PLUGIN_CB_RW_REGS_PC, (void *)position);
}
