// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a CPU into and out of the guests that Linux's own KVM runs with AMD's SVM. QEMU raises
 * the exits and KVM answers them, so the plugin only has to know on which side the CPU is.
 */
#include <stdatomic.h>

#include "vpmu.h"

/* Offsets in the control block that VMRUN is given. */
#define VMCB_EXIT_CODE	   0x070
#define VMCB_EXIT_INFO_1   0x078
#define VMCB_EXIT_INT_INFO 0x088
#define VMCB_RIP	   0x578

#define EXIT_INTR	  0x060
#define EXIT_VINTR	  0x064
#define EXIT_RDPMC	  0x06f
#define EXIT_MSR	  0x07c
#define EXIT_NESTED_FAULT 0x400

#define FAULT_ON_FETCH BIT(4)
#define INT_INFO_VALID BIT(31)

/*
 * Where every exit lands: straight after KVM's VMRUN. This is an address in QEMU's own memory,
 * because a guest may run the same kernel at the same virtual addresses.
 */
static const char *_Atomic landing;

static void change_side(struct cpu *cpu, bool in_guest)
{
	counters_advance(cpu, &cpu->retired);
	cpu->pmu.in_guest = in_guest;
	counters_configure(&cpu->pmu);
	/* The next overflow may now be nearer. */
	cpu->alarm = ALARM_RINGS;
}

static void on_vmrun(unsigned int index, void *unused)
{
	struct cpu *cpu = cpu_get(index);

	if (cpu->pmu.in_guest || !cpu->pmu.svm_enabled)
		return;
	cpu->vmcb = cpu_read(cpu, RAX);
	change_side(cpu, true);
}

static uint64_t vmcb_read(struct cpu *cpu, unsigned int offset)
{
	return cpu_read_memory(cpu, cpu->vmcb + offset, sizeof(uint64_t));
}

/* Whether the exit came between two blocks, and not from an instruction inside one. */
static bool came_between_blocks(struct cpu *cpu, uint64_t code)
{
	if (code >= EXIT_INTR && code <= EXIT_VINTR)
		return true;
	if (code == EXIT_NESTED_FAULT && vmcb_read(cpu, VMCB_EXIT_INFO_1) & FAULT_ON_FETCH)
		return true;
	return vmcb_read(cpu, VMCB_EXIT_INT_INFO) & INT_INFO_VALID;
}

static void on_exit_landing(unsigned int index, void *unused)
{
	struct cpu *cpu = cpu_get(index);
	uint64_t code;

	if (!cpu->pmu.in_guest)
		return;
	code = vmcb_read(cpu, VMCB_EXIT_CODE);
	cpu->vm_exits++;
	if (code == EXIT_RDPMC || (code == EXIT_MSR && msr_is_pmu(cpu_read(cpu, RCX))))
		cpu->pmu_vm_exits++;
	trace_exit_guest(cpu, vmcb_read(cpu, VMCB_RIP), !came_between_blocks(cpu, code));
	change_side(cpu, false);
}

void svm_watch_entry(struct qemu_plugin_insn *insn)
{
	landing = (const char *)qemu_plugin_insn_haddr(insn) + qemu_plugin_insn_size(insn);
	qemu_plugin_register_vcpu_insn_exec_cb(insn, on_vmrun, QEMU_PLUGIN_CB_R_REGS, NULL);
}

void svm_watch_exit(struct qemu_plugin_tb *tb)
{
	if (landing && qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(tb, 0)) == landing)
		qemu_plugin_register_vcpu_tb_exec_cb(tb, on_exit_landing, QEMU_PLUGIN_CB_R_REGS,
						     NULL);
}
