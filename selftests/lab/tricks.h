/* SPDX-License-Identifier: GPL-2.0 */
/* Misbehaviour that a test can ask of the lab's x86 emulator, for the CPU that it runs on. */
#ifndef LAB_TRICKS_H
#define LAB_TRICKS_H

#include <stdint.h>

/* CPUID with this leaf takes an enum lab_trick in ECX, and a value in RDX. */
#define LAB_TRICK_LEAF 0x4c414201

enum lab_trick {
	LAB_FAULT_WRITES, /* of this value to any PMU register; 0 ends that */
	LAB_DROP_WRITES,  /* the same, without a fault */
	LAB_RAISE_NMI,
};

static inline void lab_trick(enum lab_trick trick, uint64_t value)
{
#ifdef __x86_64__
	uint32_t eax = LAB_TRICK_LEAF, ecx = trick;

	asm volatile("cpuid" : "+a"(eax), "+c"(ecx), "+d"(value) : : "rbx", "memory");
#endif
}

#endif
