// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>
#include <linux/uaccess.h>
#include <asm/unwind.h>

#include <pmcmod/codes.h>

#include "sample.h"

u64 pmcmod_hw_sample_ip(struct pt_regs *regs)
{
	return regs->ip;
}

unsigned int pmcmod_hw_kernel_callers(struct pt_regs *regs, u64 *ips, unsigned int room)
{
	struct unwind_state state;
	unsigned int nr = 0;

	unwind_start(&state, current, regs, NULL);
	for (; nr < room && !unwind_done(&state); unwind_next_frame(&state)) {
		ips[nr] = unwind_get_return_address(&state);
		if (!ips[nr])
			break;
		nr++;
	}
	return nr;
}

/* A frame holds the caller's frame pointer, and above that the return address. */
static bool read_frame(u64 address, bool wide, u64 frame[2])
{
	u32 narrow[2];

	if (wide)
		return !copy_from_user_nmi(frame, u64_to_user_ptr(address), 2 * sizeof(u64));
	if (copy_from_user_nmi(narrow, u64_to_user_ptr(address & U32_MAX), sizeof(narrow)))
		return false;
	frame[0] = narrow[0];
	frame[1] = narrow[1];
	return true;
}

/* A cheaper read_frame(), for use once that has found the task's address space loaded. */
static __always_inline bool read_next_frame(u64 frame[2])
{
	const u64 __user *from = u64_to_user_ptr(frame[0]);

	if (!user_access_begin(from, 2 * sizeof(u64)))
		return false;
	unsafe_get_user(frame[0], from, fault);
	unsafe_get_user(frame[1], from + 1, fault);
	user_access_end();
	return true;
fault:
	user_access_end();
	return false;
}

unsigned int pmcmod_hw_user_callers(struct pt_regs *regs, u64 *ips, unsigned int room)
{
	const bool wide = user_64bit_mode(regs);
	u64 frame[2] = { regs->bp };
	unsigned int nr = 0;

	pagefault_disable();
	/*
	 * A read that faults is slow, and the outermost frame points to 0. Code without frame
	 * pointers leads into any data, and readers would take a negative word for a kernel
	 * address or a PERF_CONTEXT marker.
	 */
	while (nr < room && frame[0] >= PAGE_SIZE &&
	       (nr && wide ? read_next_frame(frame) : read_frame(frame[0], wide, frame)) &&
	       !pmcmod_hw_is_kernel_address(frame[1]))
		ips[nr++] = frame[1];
	pagefault_enable();
	return nr;
}

void pmcmod_hw_perf_code(const struct pmc_pmu *pmu, const struct pmcmod_set *set,
			 unsigned int event, struct perf_event_attr *attr)
{
	const u64 code = set->events[event].code;

	attr->config = code;
	attr->config1 = set->events[event].extra;
	/* With a period of 1, perf would trace branches instead, and never call our handler. */
	if (!attr->freq && attr->sample_period == 1)
		attr->sample_period = 2;
	if (pmu->vendor != PMCMOD_VENDOR_AMD)
		return;
	attr->config &= ~(AMD_GUEST_ONLY | AMD_HOST_ONLY);
	attr->exclude_host = (code & AMD_GUEST_ONLY) && !(code & AMD_HOST_ONLY);
	attr->exclude_guest = (code & AMD_HOST_ONLY) && !(code & AMD_GUEST_ONLY);
}
