/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the lab's x86 emulator has seen this CPU do since reset, whatever the PMU was doing.
 * Any privilege level can ask. The caller stays on one CPU between two readings. A guest of a
 * real KVM can ask too, without an exit, and is told of the host's CPU that runs it.
 */
#ifndef LAB_TOTALS_H
#define LAB_TOTALS_H

#include <stdbool.h>
#include <stdint.h>

/* CPUID with this leaf takes an enum lab_total in ECX. It answers in EDX:EAX, the leaf in EBX. */
#define LAB_TOTALS_LEAF 0x4c414200

enum lab_total {
	LAB_INSTRUCTIONS,
	LAB_USER_INSTRUCTIONS,
	LAB_USER_BRANCHES,
	LAB_PMU_MSR_WRITES,
	/* These two are sums over all CPUs, because a host moves its guests between them. */
	LAB_VM_EXITS,
	LAB_PMU_VM_EXITS, /* those for RDPMC and the PMU's MSRs */
};

#ifdef __x86_64__
#include <cpuid.h>

static inline bool lab_totals_available(void)
{
	uint32_t eax, ebx, ecx, edx;

	__cpuid_count(LAB_TOTALS_LEAF, LAB_INSTRUCTIONS, eax, ebx, ecx, edx);
	return ebx == LAB_TOTALS_LEAF;
}

static inline __attribute__((always_inline)) uint64_t lab_total(enum lab_total which)
{
	uint32_t eax = LAB_TOTALS_LEAF, ecx = which, edx;

	asm volatile("cpuid" : "+a"(eax), "+c"(ecx), "=d"(edx) : : "rbx", "memory");
	return (uint64_t)edx << 32 | eax;
}
#endif

#endif
