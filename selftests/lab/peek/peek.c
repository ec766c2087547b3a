// SPDX-License-Identifier: GPL-2.0
/*
 * For the lab only: POWER's PMU registers as /sys/kernel/debug/peek/cpuN/NAME, so that tests can
 * see and disturb them behind pmcmod's back, as msr.ko lets them on x86.
 */
#include <linux/cpumask.h>
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include <asm/firmware.h>
#include <asm/lppaca.h>
#include <asm/paca.h>
#include <asm/pmc.h>
#include <asm/reg.h>

/* A register's number is part of the instruction, so each needs a function of its own. */
#define PEEK_SPR(name)                              \
	static u64 peek_##name(const u64 *value)    \
	{                                           \
		if (value)                          \
			mtspr(SPRN_##name, *value); \
		return mfspr(SPRN_##name);          \
	}

PEEK_SPR(MMCR0)
PEEK_SPR(MMCR1)
PEEK_SPR(MMCR2)
PEEK_SPR(MMCR3)
PEEK_SPR(MMCRA)
PEEK_SPR(MMCRC)
PEEK_SPR(PMC1)
PEEK_SPR(PMC2)
PEEK_SPR(PMC3)
PEEK_SPR(PMC4)
PEEK_SPR(PMC5)
PEEK_SPR(PMC6)

/* A guest's flag is the one in the area that it shares with its hypervisor. */
static u64 peek_in_use(const u64 *value)
{
	if (value)
		ppc_set_pmu_inuse(!!*value);
	if (firmware_has_feature(FW_FEATURE_LPAR))
		return get_lppaca()->pmcregs_in_use;
#ifdef CONFIG_KVM_BOOK3S_HV_POSSIBLE
	return get_paca()->pmcregs_in_use;
#else
	return 0;
#endif
}

/* No register: keeps interrupts off for that many milliseconds, as firmware can. */
static u64 peek_stall(const u64 *value)
{
	if (value)
		mdelay(*value);
	return 0;
}

static const struct peek_register {
	const char *name;
	u64 (*access)(const u64 *value); /* writes the value, if there is one, and reads */
} peek_registers[] = {
	{ "MMCR0", peek_MMCR0 },
	{ "MMCR1", peek_MMCR1 },
	{ "MMCR2", peek_MMCR2 },
	{ "MMCR3", peek_MMCR3 },
	{ "MMCRA", peek_MMCRA },
	{ "MMCRC", peek_MMCRC },
	{ "PMC1", peek_PMC1 },
	{ "PMC2", peek_PMC2 },
	{ "PMC3", peek_PMC3 },
	{ "PMC4", peek_PMC4 },
	{ "PMC5", peek_PMC5 },
	{ "PMC6", peek_PMC6 },
	{ "pmcregs_in_use", peek_in_use },
	{ "stall_ms", peek_stall },
};

struct peek_file {
	const struct peek_register *reg;
	unsigned int cpu;
};

static struct peek_file *peek_files;
static struct dentry *peek_dir;

struct peek_call {
	const struct peek_file *file;
	const u64 *write;
	u64 read;
};

static void peek_on_cpu(void *data)
{
	struct peek_call *call = data;

	call->read = call->file->reg->access(call->write);
}

static int peek_get(void *file, u64 *value)
{
	struct peek_call call = { .file = file };
	int err = smp_call_function_single(call.file->cpu, peek_on_cpu, &call, true);

	*value = call.read;
	return err;
}

static int peek_set(void *file, u64 value)
{
	struct peek_call call = { .file = file, .write = &value };

	return smp_call_function_single(call.file->cpu, peek_on_cpu, &call, true);
}

DEFINE_DEBUGFS_ATTRIBUTE(peek_fops, peek_get, peek_set, "0x%llx\n");

static bool peek_exists(const struct peek_register *reg)
{
	if (reg->access == peek_MMCRC)
		return mfmsr() & MSR_HV;
	return reg->access != peek_MMCR3 || cpu_has_feature(CPU_FTR_ARCH_31);
}

static void peek_add_cpu(unsigned int cpu)
{
	struct peek_file *file = &peek_files[cpu * ARRAY_SIZE(peek_registers)];
	struct dentry *dir;
	char name[16];
	size_t i;

	snprintf(name, sizeof(name), "cpu%u", cpu);
	dir = debugfs_create_dir(name, peek_dir);
	for (i = 0; i < ARRAY_SIZE(peek_registers); i++, file++) {
		const struct peek_register *reg = &peek_registers[i];

		*file = (struct peek_file){ .reg = reg, .cpu = cpu };
		if (peek_exists(reg))
			debugfs_create_file_unsafe(reg->name, 0600, dir, file, &peek_fops);
	}
}

static int __init peek_init(void)
{
	unsigned int cpu;

	peek_files =
		kcalloc(nr_cpu_ids, ARRAY_SIZE(peek_registers) * sizeof(*peek_files), GFP_KERNEL);
	if (!peek_files)
		return -ENOMEM;

	peek_dir = debugfs_create_dir("peek", NULL);
	for_each_possible_cpu(cpu)
		peek_add_cpu(cpu);
	return 0;
}

static void __exit peek_exit(void)
{
	debugfs_remove(peek_dir);
	kfree(peek_files);
}

module_init(peek_init);
module_exit(peek_exit);
MODULE_DESCRIPTION("POWER PMU registers in debugfs, for pmcmod's test lab");
MODULE_LICENSE("GPL");
