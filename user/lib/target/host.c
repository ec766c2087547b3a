// SPDX-License-Identifier: GPL-2.0
/* This machine, as far as an unprivileged process can tell. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/libc.h"
#include "base/sysfs.h"
#include "host.h"

/* A device tree property is a list of strings, so look past the first NUL. */
static bool file_contains(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	char content[256];
	size_t len;

	if (!file && errno == ENOMEM)
		memory_note_failure();
	if (!file)
		return false;
	len = fread(content, 1, sizeof(content), file);
	fclose(file);
	return memmem(content, len, text, strlen(text));
}

/*
 * The perf and the buddy lockup detectors share one sysctl, so only their functions' names
 * tell them apart. Anyone may read those in /proc/kallsyms, where they come early.
 */
bool host_watchdog_is_buddy(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	bool buddy = false;
	char line[256];

	if (!symbols)
		return false;
	while (!buddy && fgets(line, sizeof(line), symbols)) {
		if (strstr(line, " hardlockup_detector_perf_"))
			break;
		buddy = strstr(line, " watchdog_buddy_");
	}
	fclose(symbols);
	return buddy;
}

bool host_has_mediated_vpmu(void)
{
	return file_contains("/sys/module/kvm_intel/parameters/enable_mediated_pmu", "Y") ||
	       file_contains("/sys/module/kvm_amd/parameters/enable_mediated_pmu", "Y");
}

/* Each guest holds a reference to the module. */
static bool runs_power_guests(void)
{
	char references[16];

	if (sysfs_read(references, sizeof(references), "/sys/module/kvm_hv/refcnt"))
		return false;
	return *references >= '1' && *references <= '9';
}

void host_warn_of_guests(const struct target *target, bool sets_mmcrc, struct notes *notes)
{
	if (target->pmus[0].hw.vendor != PMCMOD_VENDOR_POWER) {
		if (host_has_mediated_vpmu())
			notes_add(notes, "%s", MEDIATED_VPMU_EFFECT);
		return;
	}
	if (!runs_power_guests())
		return;
	notes_add(
		notes,
		"KVM guests are running, and their work is left out: POWER's counters stop while a guest has the CPU. Count it in the guest");
	if (sets_mmcrc)
		notes_add(
			notes,
			"MMCRC is shared with the KVM guests on these cores, so until the session ends their own L2 and L3 events count something else");
}

#if defined(__x86_64__) || defined(__powerpc64__)

/* Only the module can try the companion registers. Guests seldom get them. */
static void add_host_pmu(struct target *target, struct pmc_pmu *hw, int cpu, bool emulated)
{
	char path[80];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list",
		 cpu);
	if (file_contains(path, ",") || file_contains(path, "-"))
		hw->features |= PMCMOD_FEATURE_SMT;
	if (emulated)
		hw->features |= PMCMOD_FEATURE_EMULATED;
	if (hw->env == PMCMOD_ENV_METAL && hw->counters)
		hw->companions = pmc_model_companions(hw);
	target_add_pmu(target, hw);
}

#endif

#if defined(__x86_64__)

#include <cpuid.h>

#define MAX_CPUS      8192
#define EVENT_SOURCES "/sys/bus/event_source/devices/"

static void host_cpuid(u32 leaf, u32 subleaf, u32 regs[4])
{
	__cpuid_count(leaf, subleaf, regs[0], regs[1], regs[2], regs[3]);
}

/*
 * AMD's CPUID has no way to say that there is no PMU. But the kernel tries a
 * register at boot, and registers "cpu" beside "software" only if that works.
 */
static bool kernel_found_no_pmu(void)
{
	return !access(EVENT_SOURCES "software", F_OK) && access(EVENT_SOURCES "cpu", F_OK) &&
	       errno == ENOENT;
}

static void add_x86_pmu(struct target *target, struct pmc_pmu *hw, int cpu)
{
	if (hw->vendor == PMCMOD_VENDOR_AMD && kernel_found_no_pmu())
		hw->counters = 0;
	for (unsigned int i = 0; i < target->nr_pmus; i++) {
		if (target->pmus[i].hw.core_id == hw->core_id)
			return;
	}
	add_host_pmu(target, hw, cpu, file_contains("/sys/class/dmi/id/product_name", "TCG"));
}

/* CPUID answers for the core that runs it, so visit each CPU that we may run on. */
static int visit_cpus(struct target *target, struct pmcctl_error *err)
{
	cpu_set_t saved[MAX_CPUS / CPU_SETSIZE], one[MAX_CPUS / CPU_SETSIZE];
	const long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	struct pmc_pmu hw;

	if (sched_getaffinity(0, sizeof(saved), saved))
		return error_errno(err, "cannot read this thread's CPU affinity");
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		CPU_ZERO_S(sizeof(one), one);
		CPU_SET_S(cpu, sizeof(one), one);
		if (sched_setaffinity(0, sizeof(one), one))
			continue;
		pmc_describe_x86(host_cpuid, &hw);
		add_x86_pmu(target, &hw, cpu);
	}
	if (sched_setaffinity(0, sizeof(saved), saved))
		return error_errno(err, "cannot restore this thread's CPU affinity");
	return 0;
}

int target_from_host(struct target *target, struct pmcctl_error *err)
{
	struct pmc_pmu hw;

	*target = (struct target){};
	pmc_describe_x86(host_cpuid, &hw);
	if (hw.core_id && visit_cpus(target, err))
		return -1;
	if (!target->nr_pmus)
		add_x86_pmu(target, &hw, sched_getcpu());
	return 0;
}

#elif defined(__powerpc64__)

#define DEVICE_TREE "/proc/device-tree/"

static enum pmcmod_env power_env(void)
{
	if (file_contains(DEVICE_TREE "compatible", "ibm,powernv"))
		return PMCMOD_ENV_METAL;
	if (file_contains(DEVICE_TREE "hypervisor/compatible", "linux,kvm"))
		return PMCMOD_ENV_KVM;
	if (!access(DEVICE_TREE "ibm,powervm-partition", F_OK) ||
	    !access(DEVICE_TREE "ibm,fw-net-version", F_OK))
		return PMCMOD_ENV_POWERVM;
	return PMCMOD_ENV_GUEST;
}

static u32 isa_generation(void)
{
	const unsigned long hwcap = getauxval(AT_HWCAP2);

	if (hwcap & PPC_FEATURE2_ARCH_3_1)
		return 10;
	if (hwcap & PPC_FEATURE2_ARCH_3_00)
		return 9;
	return hwcap & PPC_FEATURE2_ARCH_2_07 ? 8 : 7;
}

int target_from_host(struct target *target, struct pmcctl_error *err)
{
	struct pmc_pmu hw;
	unsigned long pvr;

	(void)err;
	/* The register is privileged, but Linux emulates the read. */
	asm volatile("mfpvr %0" : "=r"(pvr));
	*target = (struct target){};
	pmc_describe_power(pvr, isa_generation(), power_env(), &hw);
	add_host_pmu(target, &hw, sched_getcpu(),
		     hw.env != PMCMOD_ENV_KVM && file_contains(DEVICE_TREE "compatible", "qemu,"));
	return 0;
}

#else

int target_from_host(struct target *target, struct pmcctl_error *err)
{
	*target = (struct target){};
	error_format(err, PMCMOD_REASON_UNSUPPORTED, "pmcmod counts on x86-64 and POWER only");
	return error_hint(err, "Count with perf here. The offline commands work with --model.");
}

#endif
