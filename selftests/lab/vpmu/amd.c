// SPDX-License-Identifier: GPL-2.0
/* AMD's registers. Reserved bits and the read-only status ignore writes, under KVM too. */
#include "vpmu.h"

#define MSR_GLOBAL_STATUS  0xc0000300
#define MSR_GLOBAL_CONTROL 0xc0000301
#define MSR_STATUS_CLEAR   0xc0000302
#define MSR_LEGACY_SELECT  0xc0010000
#define MSR_LEGACY_COUNT   0xc0010004
#define MSR_SELECT	   0xc0010200
#define MSR_COUNT	   0xc0010201
#define LEGACY_COUNTERS	   4

#define SELECT_BITS (BITS(35, 0) & ~(SELECT_PIN | SELECT_ANY_THREAD))

/* Which counter the MSR belongs to in a row with these two addresses, or -1. */
static int find_counter(const struct pmu *pmu, uint32_t msr, uint32_t legacy, uint32_t first)
{
	if (msr - legacy < LEGACY_COUNTERS)
		return msr - legacy;
	if (msr - first < 2 * pmu->core->general && (msr - first) % 2 == 0)
		return (msr - first) / 2;
	return -1;
}

bool amd_read(struct pmu *pmu, uint32_t msr, uint64_t *value)
{
	int select = find_counter(pmu, msr, MSR_LEGACY_SELECT, MSR_SELECT);
	int count = find_counter(pmu, msr, MSR_LEGACY_COUNT, MSR_COUNT);

	if (select >= 0)
		*value = pmu->select[select];
	else if (count >= 0)
		*value = pmu->counters[count].value;
	else if (machine.version < 2 || msr < MSR_GLOBAL_STATUS || msr > MSR_STATUS_CLEAR)
		return false;
	else if (msr == MSR_GLOBAL_CONTROL)
		*value = pmu->global_control;
	else
		*value = msr == MSR_GLOBAL_STATUS ? pmu->global_status : 0;
	return true;
}

/* KVM drops GuestOnly and HostOnly. Xen lets the guest's value reach the CPU, with GuestOnly. */
static uint64_t kept_of_select(uint64_t value)
{
	if (!machine.guest)
		return value & (SELECT_BITS | SELECT_GUEST_ONLY | SELECT_HOST_ONLY);
	return (value & SELECT_BITS) | (machine.hypervisor == LAB_KVM ? 0 : SELECT_GUEST_ONLY);
}

bool amd_write(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	int select = find_counter(pmu, msr, MSR_LEGACY_SELECT, MSR_SELECT);
	int count = find_counter(pmu, msr, MSR_LEGACY_COUNT, MSR_COUNT);

	if (select >= 0)
		pmu->select[select] = kept_of_select(value);
	else if (count >= 0)
		pmu->counters[count].value = value & counter_mask();
	else if (msr == MSR_GLOBAL_CONTROL)
		pmu->global_control = value & core_counters(pmu->core);
	else if (msr == MSR_STATUS_CLEAR)
		pmu->global_status &= ~value;
	return true;
}
