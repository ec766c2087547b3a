// SPDX-License-Identifier: GPL-2.0
/*
 * For the lab only: POWER's PMU registers as /sys/kernel/debug/peek/cpuN/NAME, so that tests can
 * see and disturb them behind pmcmod's back, as msr.ko lets them on x86.
 */
#include <linux/cpumask.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include <asm/firmware.h>
#include <asm/lppaca.h>
#include <asm/paca.h>
#include <asm/pmc.h>
#include <asm/reg.h>

struct peek_access {
	bool write;
	u64 value;
};

/* A register's number is part of the instruction, so each needs a function of its own. */
#define PEEK_SPR(name)                                      \
	static void peek_##name(void *data)                 \
	{                                                   \
		struct peek_access *access = data;          \
                                                            \
		if (access->write)                          \
			mtspr(SPRN_##name, access->value);  \
		else                                        \
			access->value = mfspr(SPRN_##name); \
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
static void peek_in_use(void *data)
{
	struct peek_access *access = data;

	if (access->write)
		ppc_set_pmu_inuse(!!access->value);
	else if (firmware_has_feature(FW_FEATURE_LPAR))
		access->value = get_lppaca()->pmcregs_in_use;
	else
		access->value = get_paca()->pmcregs_in_use;
}

static const struct peek_register {
	const char *name;
	smp_call_func_t access;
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
};

struct peek_file {
	smp_call_func_t access;
	unsigned int cpu;
};

static struct peek_file *peek_files;
static struct dentry *peek_dir;

static int peek_get(void *data, u64 *value)
{
	const struct peek_file *file = data;
	struct peek_access access = {};
	int err = smp_call_function_single(file->cpu, file->access, &access, true);

	*value = access.value;
	return err;
}

static int peek_set(void *data, u64 value)
{
	const struct peek_file *file = data;
	struct peek_access access = { .write = true, .value = value };

	return smp_call_function_single(file->cpu, file->access, &access, true);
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

		*file = (struct peek_file){ .access = reg->access, .cpu = cpu };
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
