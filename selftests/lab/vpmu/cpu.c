// SPDX-License-Identifier: GPL-2.0
/* One emulated CPU's registers and local APIC. While it runs, only its own thread comes here. */
#include "vpmu.h"

#define APIC_BASE	  0xfee00000
#define APIC_LVT_PERF	  (APIC_BASE + 0x340)
#define LVT_VECTOR_MODE	  BITS(10, 0)
#define LVT_NMI		  BIT(10)
#define LVT_MASKED	  BIT(16)
#define MSI_ADDRESS(apic) (APIC_BASE | (apic) << 12)

struct qemu_plugin_scoreboard *cpus;

struct cpu *cpu_get(unsigned int index)
{
	return qemu_plugin_scoreboard_find(cpus, index);
}

static unsigned int counters_held_at_boot(void)
{
	if (machine.fault == FAULT_EXHAUSTED)
		return LAB_ALL_COUNTERS;
	return machine.fault == FAULT_STARVED;
}

static void reset_pmu(struct cpu *cpu)
{
	const struct core *core = machine_core(cpu->index);

	cpu->pmu = (struct pmu){
		.core = core,
		.global_control = BIT(core->general) - 1,
		.svm_enabled = machine_feigns_svm(),
		.host.held = counters_held_at_boot(),
		.msr_writes = cpu->pmu.msr_writes,
	};
}

void cpu_init(unsigned int index, void *unused)
{
	static const char *const names[] = { "rax", "rbx", "rcx", "rdx", "rip", "cr2", "cr4" };
	GArray *all = qemu_plugin_get_registers();
	struct cpu *cpu = cpu_get(index);

	for (size_t i = 0; i < all->len; i++) {
		const qemu_plugin_reg_descriptor *reg = (qemu_plugin_reg_descriptor *)all->data + i;

		for (size_t j = 0; j < NR_REGS; j++)
			if (!strcmp(reg->name, names[j]))
				cpu->regs[j] = reg->handle;
	}
	g_array_free(all, true);

	cpu->index = index;
	cpu->buffer = g_byte_array_new();
	reset_pmu(cpu);
}

/* The first CPU is at its reset vector, as after a suspend to RAM, and the others are halted. */
void cpus_lose_power(unsigned int index, void *unused)
{
	/* A guest of KVM starts at the same address. */
	if (cpu_get(index)->pmu.in_guest)
		return;
	for (int i = 0; i < qemu_plugin_num_vcpus(); i++)
		reset_pmu(cpu_get(i));
}

static uint64_t buffer_get(const struct cpu *cpu)
{
	uint64_t value = 0;

	memcpy(&value, cpu->buffer->data, MIN(cpu->buffer->len, sizeof(value)));
	return value;
}

static GByteArray *buffer_set(struct cpu *cpu, uint64_t value, size_t size)
{
	return g_byte_array_append(g_byte_array_set_size(cpu->buffer, 0), (guint8 *)&value, size);
}

uint64_t cpu_read(struct cpu *cpu, enum reg reg)
{
	if (!qemu_plugin_read_register(cpu->regs[reg], buffer_set(cpu, 0, 0)))
		g_error("vpmu: cannot read register %d", reg);
	return buffer_get(cpu);
}

void cpu_write(struct cpu *cpu, enum reg reg, uint64_t value)
{
	if (!qemu_plugin_write_register(cpu->regs[reg], buffer_set(cpu, value, sizeof(value))))
		g_error("vpmu: cannot write register %d", reg);
}

uint64_t cpu_read_memory(struct cpu *cpu, uint64_t address, size_t size)
{
	if (qemu_plugin_read_memory_hwaddr(address, buffer_set(cpu, 0, 0), size))
		g_error("vpmu: cannot read physical address %#" PRIx64, address);
	return buffer_get(cpu);
}

void cpu_write_memory(struct cpu *cpu, uint64_t address, const void *data, size_t size)
{
	g_byte_array_append(g_byte_array_set_size(cpu->buffer, 0), data, size);
	if (qemu_plugin_write_memory_hwaddr(address, cpu->buffer))
		g_error("vpmu: cannot write to physical address %#" PRIx64, address);
}

static void apic_write(struct cpu *cpu, uint64_t address, uint32_t value)
{
	cpu_write_memory(cpu, address, &value, sizeof(value));
}

/* A plugin cannot raise the APIC's performance line, so it sends the same interrupt as an MSI. */
void cpu_interrupt(struct cpu *cpu)
{
	uint32_t lvt = cpu_read_memory(cpu, APIC_LVT_PERF, sizeof(lvt));

	if ((lvt & LVT_MASKED) || cpu->pmu.loses_interrupts)
		return;
	if (!machine.amd)
		apic_write(cpu, APIC_LVT_PERF, lvt | LVT_MASKED);
	apic_write(cpu, MSI_ADDRESS(cpu->index), lvt & LVT_VECTOR_MODE);
}

void cpu_raise_nmi(struct cpu *cpu)
{
	apic_write(cpu, MSI_ADDRESS(cpu->index), LVT_NMI);
}
