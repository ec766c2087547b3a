// SPDX-License-Identifier: GPL-2.0
/* Verdicts in words, with the remedy for the hypervisor at hand. */
#include <stdarg.h>

#include "internal.h"

#define NR_ENVS (PMCMOD_ENV_XEN + 1)

/* The text for PMCMOD_ENV_GUEST serves wherever there is no better one. */
static const char *const remedies[][NR_ENVS] = {
	[REMEDY_METAL] = {
		[PMCMOD_ENV_GUEST] = "Only on bare metal. In a cloud, choose a metal instance.",
		[PMCMOD_ENV_KVM] = "Only on bare metal: no option of KVM, QEMU or libvirt offers it. Count on the host, or in a cloud choose a metal instance.",
		[PMCMOD_ENV_POWERVM] = "Only on bare metal (PowerNV): no partition gets it, even one that owns the whole machine.",
	},
	[REMEDY_CPU_MODEL] = {
		[PMCMOD_ENV_GUEST] = "Have the host pass its own CPU model through. In a cloud, choose a size that spans a socket, or a metal instance.",
		[PMCMOD_ENV_KVM] = "Give QEMU '-cpu host', or libvirt <cpu mode='host-passthrough'/>. In a cloud, choose a size that spans a socket, or a metal instance.",
		[PMCMOD_ENV_POWERVM] = "Set the partition's processor compatibility mode to that of the machine.",
		[PMCMOD_ENV_VMWARE] = "Take the machine out of any EVC mode, and keep vpmc.enable on.",
	},
	[REMEDY_COUNTER] = {
		[PMCMOD_ENV_METAL] = "Check whether the firmware's setup reserves counters, and update the microcode.",
		[PMCMOD_ENV_GUEST] = "Ask who runs the host to stop whatever holds its counters.",
		[PMCMOD_ENV_KVM] = "On the host, stop whatever pins counters: perf, a monitoring agent, or the NMI watchdog (sysctl kernel.nmi_watchdog=0).",
		[PMCMOD_ENV_VMWARE] = "Ask who runs the host whether ESXi or the firmware holds counters.",
	},
	[REMEDY_FILTER] = {
		[PMCMOD_ENV_METAL] = "Check the CPU's errata, and update the microcode.",
		[PMCMOD_ENV_GUEST] = "Ask who runs the host to lift its event filter. In a cloud, choose a larger size or a metal instance.",
		[PMCMOD_ENV_KVM] = "Ask who runs the host to lift its event filter (KVM_SET_PMU_EVENT_FILTER). In a cloud, choose a larger size or a metal instance.",
		[PMCMOD_ENV_XEN] = "Boot Xen with vpmu=on, not vpmu=ipc or vpmu=arch.",
	},
	[REMEDY_SILICON] = {
		[PMCMOD_ENV_GUEST] = "Count without it, or on real hardware with no hypervisor.",
	},
	[REMEDY_INTERRUPTS] = {
		[PMCMOD_ENV_METAL] = "Count instead of sampling. See whether 'perf record' works, and update the firmware.",
		[PMCMOD_ENV_GUEST] = "Count instead of sampling, or sample on the host. Ask who runs it whether a newer hypervisor delivers the interrupt.",
	},
	[REMEDY_USER_READ] = {
		[PMCMOD_ENV_GUEST] = "Write 1 to /sys/bus/event_source/devices/cpu*/rdpmc. Until then each read takes a system call.",
	},
};

static const char *remedy_text(const struct probe *probe, enum remedy remedy)
{
	const struct pmc_pmu *hw = &probe->pmu->hw;
	u32 env = hw->env;

	if (remedy == REMEDY_PMU)
		return pmc_no_pmu_hint(hw);
	/* A POWER hypervisor lends the PMU whole: it neither shares counters nor filters events. */
	if (hw->vendor == PMCMOD_VENDOR_POWER &&
	    (remedy == REMEDY_COUNTER || remedy == REMEDY_FILTER))
		return pmc_no_pmu_hint(hw);
	if (probe->hidden || env >= NR_ENVS)
		env = PMCMOD_ENV_GUEST;
	return remedies[remedy][env] ?: remedies[remedy][PMCMOD_ENV_GUEST];
}

void check_fail(struct check *check, enum access status, enum remedy remedy, const char *fmt, ...)
{
	va_list args;

	check->status = status;
	check->remedy = remedy;
	va_start(args, fmt);
	vsnprintf(check->cause, sizeof(check->cause), fmt, args);
	va_end(args);
}

json_t *check_to_json(const struct probe *probe, const struct check *check)
{
	static const char *const names[] = {
		[ACCESS_OK] = "ok",
		[ACCESS_UNTESTED] = "untested",
		[ACCESS_ABSENT] = "absent",
		[ACCESS_DEAD] = "dead",
		[ACCESS_UNDERCOUNTING] = "undercounting",
		[ACCESS_HYPERVISOR_ONLY] = "hypervisor-only",
		[ACCESS_NOT_EXPOSED] = "not-exposed",
		[ACCESS_INEFFECTIVE] = "ineffective",
	};

	return json_pack("{s:s, s:s, s:s*, s:s*}", "name", check->name, "status",
			 names[check->status], "cause", *check->cause ? check->cause : NULL,
			 "remedy", remedy_text(probe, check->remedy));
}
