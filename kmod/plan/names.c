// SPDX-License-Identifier: GPL-2.0
/* The names that scripts see. They never change. */
#include <pmcmod/plan.h>

const char *pmc_reg_name(u32 id, char buf[PMC_NAME_LEN])
{
	static const char *const names[] = {
		[PMC_REG_FIXED_CTRL] = "FIXED_CTR_CTRL",
		[PMC_REG_GLOBAL_CTRL] = "GLOBAL_CTRL",
		[PMC_REG_MMCR0] = "MMCR0",
		[PMC_REG_MMCR1] = "MMCR1",
		[PMC_REG_MMCR2] = "MMCR2",
		[PMC_REG_MMCR3] = "MMCR3",
		[PMC_REG_MMCRA] = "MMCRA",
		[PMC_REG_OFFCORE0] = "OFFCORE_RSP_0",
		[PMC_REG_OFFCORE1] = "OFFCORE_RSP_1",
		[PMC_REG_FRONTEND] = "FRONTEND",
		[PMC_REG_OMR0] = "OMR_0",
		[PMC_REG_OMR1] = "OMR_1",
		[PMC_REG_OMR2] = "OMR_2",
		[PMC_REG_OMR3] = "OMR_3",
		[PMC_REG_MMCRC] = "MMCRC",
	};

	/* AMD's registers go by Intel's names, so that scripts need only one. */
	if (id < PMC_REG_FIXED_CTRL)
		snprintf(buf, PMC_NAME_LEN, "PERFEVTSEL%u", id - PMC_REG_EVTSEL);
	else
		snprintf(buf, PMC_NAME_LEN, "%s", id < ARRAY_SIZE(names) ? names[id] : "unknown");
	return buf;
}

const char *pmc_counter_name(unsigned int counter, char buf[PMC_NAME_LEN])
{
	if (counter < PMCMOD_FIXED_BASE)
		snprintf(buf, PMC_NAME_LEN, "pmc%u", counter);
	else
		snprintf(buf, PMC_NAME_LEN, "fixed%u", counter - PMCMOD_FIXED_BASE);
	return buf;
}

const char *pmc_counters_text(u64 counters, char *buf, size_t size)
{
	char name[PMC_NAME_LEN];
	unsigned int first, last;
	size_t len = 0;

	snprintf(buf, size, "none");
	for (first = pmc_next_bit(counters, 0); first < 64 && len < size;
	     first = pmc_next_bit(counters, last + 1)) {
		last = first;
		while ((last + 1) % PMCMOD_FIXED_BASE && counters & BIT_ULL(last + 1))
			last++;
		len += snprintf(buf + len, size - len, "%s%s", len ? ", " : "",
				pmc_counter_name(first, name));
		if (last > first && len < size)
			len += snprintf(buf + len, size - len, "-%u", last % PMCMOD_FIXED_BASE);
	}
	return buf;
}

const char *pmc_reason_name(enum pmcmod_reason reason)
{
	static const char *const names[] = {
		[PMCMOD_REASON_NONE] = "none",
		[PMCMOD_REASON_INVALID] = "invalid",
		[PMCMOD_REASON_HYPERVISOR_ONLY] = "hypervisor-only",
		[PMCMOD_REASON_NOT_EXPOSED] = "not-exposed",
		[PMCMOD_REASON_CONFLICT] = "conflict",
		[PMCMOD_REASON_BUSY] = "busy",
		[PMCMOD_REASON_PERMISSION] = "permission",
		[PMCMOD_REASON_UNSUPPORTED] = "unsupported",
		[PMCMOD_REASON_NOT_FOUND] = "not-found",
		[PMCMOD_REASON_UNKNOWN_EVENT] = "unknown-event",
		[PMCMOD_REASON_NO_MODULE] = "no-module",
		[PMCMOD_REASON_SYSTEM] = "system",
		[PMCMOD_REASON_USAGE] = "usage",
	};

	return (size_t)reason < ARRAY_SIZE(names) ? names[reason] : "unknown";
}

static const struct {
	const char *name;
	const char *title;
} envs[] = {
	[PMCMOD_ENV_METAL] = { "metal", "bare metal" },
	[PMCMOD_ENV_GUEST] = { "guest", "a hypervisor" },
	[PMCMOD_ENV_KVM] = { "kvm", "KVM" },
	[PMCMOD_ENV_POWERVM] = { "powervm", "PowerVM" },
	[PMCMOD_ENV_VMWARE] = { "vmware", "VMware" },
	[PMCMOD_ENV_HYPERV] = { "hyperv", "Hyper-V" },
	[PMCMOD_ENV_XEN] = { "xen", "Xen" },
};

/* A newer module may know more hypervisors than the tool does. */
static unsigned int known_env(enum pmcmod_env env)
{
	return (size_t)env < ARRAY_SIZE(envs) ? env : PMCMOD_ENV_GUEST;
}

const char *pmc_env_name(enum pmcmod_env env)
{
	return envs[known_env(env)].name;
}

const char *pmc_env_title(enum pmcmod_env env)
{
	return envs[known_env(env)].title;
}
