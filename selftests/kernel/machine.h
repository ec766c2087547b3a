/* SPDX-License-Identifier: GPL-2.0 */
/* The machine under test, seen without pmcmod's help wherever that is possible. */
#ifndef SELFTESTS_MACHINE_H
#define SELFTESTS_MACHINE_H

#include "command.h"

#ifdef __powerpc64__
#define ON_POWER true
#else
#define ON_POWER false
#endif

bool machine_is_ready(void);
void machine_clean_up(void);

/* pmcctl's short name for the CPU. */
bool model_is(const char *name);
bool is_amd(void);
bool is_intel(void);
bool is_guest(void);
/* Whether pmcmod takes the hypervisor for KVM. */
bool is_kvm_guest(void);
bool is_emulated(void);
/* Whether this is the lab's machine of that name. */
bool profile_is(const char *name);
/* In the lab, whether it is misbehaving in this way. */
bool fault_is(const char *name);
int nr_cpus(void);

#define LINUX(major, minor) ((major) * 1000 + (minor))
unsigned int running_linux(void);
/* False if perf drives an Intel CPU with its architectural events alone. */
bool perf_knows_the_model(void);

/* Raw codes for retired instructions and for cycles, on any general counter */
const char *raw_instructions(void);
const char *raw_cycles(void);

/*
 * Registers by pmcctl's names, through msr.ko on x86 and the lab's peek.ko on
 * POWER. A failed access ends the test.
 */
bool can_see_registers(void);
u64 reg_get(int cpu, const char *name);
void reg_set(int cpu, const char *name, u64 value);
/* Every control register of every CPU, as text to compare. */
char *all_registers(void);

long read_number(const char *path);
bool write_text(const char *path, const char *text);
bool watchdog_is_on(void);
/* Until machine_clean_up(). */
void watchdog_turn_off(void);
bool set_cpu_online(int cpu, bool online);
/* The kernel's rehearsal of a suspend, which comes back by itself. */
bool rehearse_suspend(void);
void run_on(int cpu);
/* Retires @instructions in user mode on @cpu, and comes back to CPU 0. */
void spin_on(int cpu, u64 instructions);

#endif /* SELFTESTS_MACHINE_H */
