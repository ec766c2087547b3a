// SPDX-License-Identifier: GPL-2.0
/*
 * Works around a data race in QEMU. Whenever any CPU restores its x87 state, cpu_clear_ignne()
 * rewrites a word of the first CPU's flags without a lock, and can undo that CPU's own change to
 * it. The word also says whether NMIs are blocked and whether nested paging is on. If nested paging
 * comes back just after a VM exit, the CPU exits a second time, and the guest is left with its
 * host's registers. Linux never uses IGNNE#, so the function is made to return at once.
 */
#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "vpmu.h"

#define RET 0xc3

void ignne_disable(void)
{
	uint8_t *code = dlsym(RTLD_DEFAULT, "cpu_clear_ignne");
	void *page = (void *)((uintptr_t)code & -(uintptr_t)getpagesize());

	/* A QEMU without the function has no such race. */
	if (!code)
		return;
	if (mprotect(page, 1, PROT_READ | PROT_WRITE | PROT_EXEC))
		g_error("vpmu: cannot change QEMU's code: %s", g_strerror(errno));
	*code = RET;
	mprotect(page, 1, PROT_READ | PROT_EXEC);
}
