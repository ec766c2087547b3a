/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's constants that glibc 2.28 has no names for. */
#ifndef PMCCTL_LIBC_H
#define PMCCTL_LIBC_H

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* Newer system calls have one number on x86 and POWER. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

#if defined(__powerpc64__) && !defined(PPC_FEATURE2_ARCH_3_1)
#define PPC_FEATURE2_ARCH_3_1 0x00040000
#endif

#endif /* PMCCTL_LIBC_H */
