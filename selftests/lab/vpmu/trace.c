// SPDX-License-Identifier: GPL-2.0
/*
 * Counts what each CPU retires. For speed a translated block is counted whole as it starts, and
 * whatever then does not retire is taken back.
 *
 * QEMU reruns the rest of a block after an access to a device, unseen from here, so the kernel's
 * counts are a little high. User mode's are exact.
 */
#include "vpmu.h"

#define PAGE_OFFSET(address) ((address) & 0xfff)
#define MAX_FETCH	     16
#define INT3		     0xcc
#define RESET_VECTOR	     0xfffffff0

/*
 * One block serves every mapping of its page, so only offsets in the page identify instructions.
 * QEMU does not say when it drops a block: these are never freed.
 */
struct block {
	enum ring ring;
	enum kind last; /* branches, traps and repeated instructions all end a block */
	unsigned int length;
	uint16_t offsets[]; /* each instruction's, then that of the block's end */
};

enum ring trace_ring(const struct cpu *cpu)
{
	return cpu->block->ring;
}

/* The totals as they were when the running block reached this instruction. */
struct retired trace_before(const struct cpu *cpu, unsigned int insn)
{
	const struct block *block = cpu->block;
	struct retired retired = cpu->retired;

	retired.n[INSTRUCTIONS][block->ring] -= block->length - insn;
	retired.n[BRANCHES][block->ring] -= block->last == BRANCH;
	return retired;
}

static void abandon_block(struct cpu *cpu, unsigned int insn)
{
	cpu->retired = trace_before(cpu, insn);
	cpu->block = NULL;
}

/* QEMU exports these, although they are no part of its interface for plugins. */
struct CPUState *qemu_get_cpu(int index);
bool cpu_restore_state(struct CPUState *cpu, uintptr_t host_pc);
void queue_tb_flush(struct CPUState *cpu);

/*
 * Leaves the running block at its instruction @insn, and goes on at its instruction @next.
 *
 * Inside a block QEMU keeps RIP and the meaning of the pending arithmetic flags out of date, and
 * qemu_plugin_set_pc() leaves them so. An interrupt would then save an operand as RFLAGS.
 */
static __attribute__((noreturn)) void leave_block(struct cpu *cpu, unsigned int insn,
						  unsigned int next, const void *host_pc)
{
	const uint16_t *offsets = cpu->block->offsets;

	if (!cpu_restore_state(qemu_get_cpu((int)cpu->index), (uintptr_t)host_pc))
		g_error("vpmu: %p is not in translated code", host_pc);
	abandon_block(cpu, next);
	qemu_plugin_set_pc(cpu_read(cpu, RIP) + offsets[next] - offsets[insn]);
}

void trace_leave_after(struct cpu *cpu, unsigned int insn, const void *host_pc)
{
	leave_block(cpu, insn, insn + 1, host_pc);
}

/*
 * Linux patches its text through a temporary INT3. QEMU drops the translations of a byte before
 * it stores the new one, so another CPU can translate the INT3 again in between. That stale block
 * would outlive the patch, and the kernel would die of a breakpoint that is not in its memory.
 */
static void on_kernel_int3(unsigned int index, void *byte)
{
	struct cpu *cpu = cpu_get(index);
	const unsigned int last = cpu->block->length - 1;

	if (*(const volatile uint8_t *)byte == INT3)
		return;
	queue_tb_flush(qemu_get_cpu((int)index));
	leave_block(cpu, last, last, __builtin_return_address(0));
}

static void watch_kernel_int3(struct qemu_plugin_insn *insn)
{
	void *byte = qemu_plugin_insn_haddr(insn);

	if (byte && qemu_plugin_insn_size(insn) == 1)
		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_kernel_int3,
						       QEMU_PLUGIN_CB_RW_REGS_PC, byte);
}

/* A repeated instruction retires once, however often QEMU leaves it and comes back. */
static void resume_repeat(struct cpu *cpu, uint64_t address)
{
	const struct block *block = cpu->block;

	if (block && block->last == REPEATED &&
	    block->offsets[block->length - 1] == PAGE_OFFSET(address))
		abandon_block(cpu, block->length - 1);
}

static void on_repeat(unsigned int index, void *address)
{
	resume_repeat(cpu_get(index), (uintptr_t)address);
}

/* A fault in fetching the next block comes after the last one has retired whole. */
static bool is_fetch_fault(struct cpu *cpu, uint64_t rip)
{
	uint64_t previous = cpu->fault_address;

	cpu->fault_address = cpu_read(cpu, CR2);
	return cpu->fault_address != previous && cpu->fault_address - rip < MAX_FETCH;
}

/* The instruction at this address did not retire, nor did the rest of its block. */
static void stop_at(struct cpu *cpu, uint64_t rip)
{
	const struct block *block = cpu->block;

	if (!block || block->ring != rip >> 63)
		return;
	for (unsigned int i = 0; i < block->length - (block->last == TRAP); i++) {
		if (block->offsets[i] == PAGE_OFFSET(rip)) {
			abandon_block(cpu, i);
			return;
		}
	}
}

static void end_block(struct cpu *cpu, uint64_t rip)
{
	if (!cpu->faulting)
		resume_repeat(cpu, rip);
	else if (!is_fetch_fault(cpu, rip))
		stop_at(cpu, rip);
	cpu->faulting = false;
	cpu->block = NULL;
}

/* QEMU does not report a VM exit. An instruction that causes one is KVM's to count. */
void trace_exit_guest(struct cpu *cpu, uint64_t rip, bool inside_block)
{
	if (inside_block)
		stop_at(cpu, rip);
	end_block(cpu, rip);
}

/* QEMU reports an exception as it is raised, then again, with its true address, as an interrupt. */
static void on_discontinuity(unsigned int index, enum qemu_plugin_discon_type type, uint64_t from,
			     uint64_t to, void *unused)
{
	struct cpu *cpu = cpu_get(index);

	if (type == QEMU_PLUGIN_DISCON_EXCEPTION)
		cpu->faulting = true;
	else
		end_block(cpu, from);
}

static void on_alarm(unsigned int index, void *unused)
{
	struct cpu *cpu = cpu_get(index);

	insn_finish(index, NULL);
	counters_advance(cpu, &cpu->retired);
}

static void add_at_start(struct qemu_plugin_tb *tb, qemu_plugin_u64 field, uint64_t amount)
{
	qemu_plugin_register_vcpu_tb_exec_inline_per_vcpu(tb, QEMU_PLUGIN_INLINE_ADD_U64, field,
							  amount);
}

static void count_block(struct qemu_plugin_tb *tb, const struct block *block)
{
	if (block->length == 1 && block->last == REPEATED)
		qemu_plugin_register_vcpu_tb_exec_cb(tb, on_repeat, QEMU_PLUGIN_CB_NO_REGS,
						     (void *)(uintptr_t)block->offsets[0]);
	qemu_plugin_register_vcpu_tb_exec_cond_cb(tb, on_alarm, QEMU_PLUGIN_CB_RW_REGS,
						  QEMU_PLUGIN_COND_GE, CPU_FIELD(alarm),
						  ALARM_RINGS, NULL);
	add_at_start(tb, CPU_FIELD(alarm), block->length);
	add_at_start(tb, CPU_FIELD(retired.n[INSTRUCTIONS][block->ring]), block->length);
	if (block->last == BRANCH)
		add_at_start(tb, CPU_FIELD(retired.n[BRANCHES][block->ring]), 1);
	qemu_plugin_register_vcpu_tb_exec_inline_per_vcpu(tb, QEMU_PLUGIN_INLINE_STORE_U64,
							  CPU_FIELD(block), (uintptr_t)block);
}

static void on_translate(struct qemu_plugin_tb *tb, void *unused)
{
	size_t length = qemu_plugin_tb_n_insns(tb);
	struct block *block = g_malloc(sizeof(*block) + (length + 1) * sizeof(block->offsets[0]));

	/* Linux keeps the upper half of the address space to itself. */
	*block = (struct block){ .ring = qemu_plugin_tb_vaddr(tb) >> 63, .length = length };
	block->offsets[0] = PAGE_OFFSET(qemu_plugin_tb_vaddr(tb));
	for (size_t i = 0; i < length; i++) {
		struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(tb, i);

		if (block->last == CPUID || block->last == RDMSR)
			qemu_plugin_register_vcpu_insn_exec_cb(insn, insn_finish,
							       QEMU_PLUGIN_CB_RW_REGS, NULL);
		block->last = decode(insn);
		block->offsets[i + 1] = block->offsets[i] + qemu_plugin_insn_size(insn);
		if (block->last == TRAP && block->ring == KERNEL)
			watch_kernel_int3(insn);
		else if (block->last != VMRUN)
			insn_intercept(insn, block->last, block->ring, i);
		else if (machine.kvm)
			svm_watch_entry(insn);
	}
	svm_watch_exit(tb);
	if (qemu_plugin_tb_vaddr(tb) == RESET_VECTOR)
		qemu_plugin_register_vcpu_tb_exec_cb(tb, cpus_lose_power, QEMU_PLUGIN_CB_NO_REGS,
						     NULL);
	count_block(tb, block);
} /* NOLINT(clang-analyzer-unix.Malloc): the translated code holds the block */

void trace_install(qemu_plugin_id_t id)
{
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate, NULL);
	qemu_plugin_register_vcpu_discon_cb(id, QEMU_PLUGIN_DISCON_ALL, on_discontinuity, NULL);
}
