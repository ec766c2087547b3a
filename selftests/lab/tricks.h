/* SPDX-License-Identifier: GPL-2.0 */
/* Misbehaviour that a test can ask of the lab's x86 emulator. */
#ifndef LAB_TRICKS_H
#define LAB_TRICKS_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* CPUID with this leaf takes an enum lab_trick in ECX, and a value in RDX. */
#define LAB_TRICK_LEAF 0x4c414201

/* A trick lasts until it is asked for again with the value 0. */
enum lab_trick {
	/* These act on the CPU that asks. */
	LAB_FAULT_WRITES, /* writes of this value to any PMU register fault */
	LAB_DROP_WRITES,  /* the same writes are dropped without a fault */
	LAB_RAISE_NMI,
	LAB_FAULT_RDPMC, /* RDPMC faults in the kernel, as in a Xen PV guest */
	LAB_SVM_OFF,	 /* an AMD host looks as if KVM were not loaded */
	/*
	 * A modelled guest's host holds this many of its counters. The first is its watchdog's,
	 * which on Intel is fixed counter 1; then come the general ones, then the other fixed ones.
	 */
	LAB_HOST_HOLDS,
	LAB_LOSE_INTERRUPTS, /* counters overflow, and no interrupt comes */

	/*
	 * These change the whole machine, so every counter must be idle. Linux's own driver does
	 * not notice, but a module that is loaded afterwards does.
	 */
	LAB_COUNTER_WIDTH,  /* Intel's counters have this many bits, from 32 to 48 */
	LAB_NO_FULL_WRITES, /* Intel's general counters take only 32 bits in a write */
	LAB_SIGNATURE,	    /* CPUID gives this family, model and stepping */
	LAB_INVENT_MODEL,   /* CPUID gives an older model, under QEMU's generic name for it */
	LAB_HYPERVISOR,	    /* an enum lab_hypervisor serves a modelled guest */
	LAB_BOTTLENECK,	    /* every program suffers from this enum lab_bottleneck */
};

/* For LAB_HOST_HOLDS: more than any host has. */
#define LAB_ALL_COUNTERS 64

enum lab_hypervisor {
	LAB_KVM,
	LAB_XEN,      /* an HVM guest, with vpmu=on */
	LAB_XEN_IPC,  /* with vpmu=ipc */
	LAB_XEN_ARCH, /* with vpmu=arch */
};

/* Golden Cove and Zen 4 show these. */
enum lab_bottleneck {
	LAB_BALANCED,
	LAB_DRAM_LATENCY,
	LAB_DRAM_BANDWIDTH,
	LAB_DIVIDER,
	LAB_ICACHE,
	LAB_MISPREDICTS,
	LAB_MICROCODE,
	LAB_NR_BOTTLENECKS
};

/* The value of LAB_HOST_HOLDS that a test should leave behind. */
static inline uint64_t lab_counters_held_at_boot(void)
{
	const char *fault = getenv("LAB_FAULT") ?: "";

	return !strcmp(fault, "exhausted") ? LAB_ALL_COUNTERS : !strcmp(fault, "starved");
}

static inline void lab_trick(enum lab_trick trick, uint64_t value)
{
#ifdef __x86_64__
	uint32_t eax = LAB_TRICK_LEAF, ecx = trick;

	asm volatile("cpuid" : "+a"(eax), "+c"(ecx), "+d"(value) : : "rbx", "memory");
#endif
}

#endif
