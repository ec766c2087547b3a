// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "sample.h"

/* The bits of a POWER8 code that go into MMCRC */
#define CACHE_SELECTOR GENMASK_ULL(22, 20)

/* The start of each stack frame. A function saves its return address in its caller's. */
struct frame {
	u64 back_chain;
	u64 condition_register;
	u64 link_register;
};

/* perf has noted in the result field whether SIAR is more exact than the interrupted address. */
u64 pmcmod_hw_sample_ip(struct pt_regs *regs)
{
	const u64 siar = regs->result ? mfspr(SPRN_SIAR) : 0;

	return siar ?: regs->nip;
}

static bool read_frame(u64 address, bool kernel, struct frame *frame)
{
	if (!address || !IS_ALIGNED(address, sizeof(u64)) ||
	    pmcmod_hw_is_kernel_address(address) != kernel)
		return false;
	if (kernel)
		return !copy_from_kernel_nofault(frame, (void *)address, sizeof(*frame));
	return !copy_from_user_nofault(frame, u64_to_user_ptr(address), sizeof(*frame));
}

/*
 * A leaf function has its return address only in the link register, and any other
 * may have a stale one there. As in perf's samples it comes first regardless, and
 * the reader decides by the function's unwind tables.
 */
static unsigned int walk(struct pt_regs *regs, bool kernel, u64 *ips, unsigned int room)
{
	unsigned int nr = 0;
	struct frame frame;

	if (!room || pmcmod_hw_is_kernel_address(regs->link) != kernel)
		return 0;
	ips[nr++] = regs->link;
	if (!(kernel || (regs->msr & MSR_64BIT)) || !read_frame(regs->gpr[1], kernel, &frame))
		return nr;
	while (nr < room && read_frame(frame.back_chain, kernel, &frame) &&
	       pmcmod_hw_is_kernel_address(frame.link_register) == kernel)
		ips[nr++] = frame.link_register;
	return nr;
}

unsigned int pmcmod_hw_kernel_callers(struct pt_regs *regs, u64 *ips, unsigned int room)
{
	return walk(regs, true, ips, room);
}

unsigned int pmcmod_hw_user_callers(struct pt_regs *regs, u64 *ips, unsigned int room)
{
	return walk(regs, false, ips, room);
}

/* perf refuses a code that needs MMCRC, so the sampler sets that register itself. */
void pmcmod_hw_perf_code(const struct pmc_pmu *pmu, const struct pmcmod_set *set,
			 unsigned int event, struct perf_event_attr *attr)
{
	struct pmc_event_info info;

	pmc_event_info(pmu, &set->events[event], 0, &info);
	attr->config = set->plan.slots[event].code;
	if (info.companion == PMC_REG_MMCRC)
		attr->config &= ~CACHE_SELECTOR;
}
