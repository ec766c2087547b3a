// SPDX-License-Identifier: GPL-2.0
#include <linux/errno.h>

#include "refusal.h"

void pmcmod_refusal_init(struct pmcmod_refusal *refusal)
{
	*refusal = (struct pmcmod_refusal){ .why = { .event = -1, .other = -1 }, .set = -1 };
}

int pmcmod_refusal_errno(const struct pmcmod_refusal *refusal)
{
	switch (refusal->why.reason) {
	case PMCMOD_REASON_HYPERVISOR_ONLY:
		return -EACCES;
	case PMCMOD_REASON_NOT_EXPOSED:
		return -ENODEV;
	case PMCMOD_REASON_CONFLICT:
		return -ENOSPC;
	case PMCMOD_REASON_BUSY:
		return -EBUSY;
	case PMCMOD_REASON_PERMISSION:
		return -EPERM;
	case PMCMOD_REASON_UNSUPPORTED:
		return -EOPNOTSUPP;
	case PMCMOD_REASON_NOT_FOUND:
		return -ESRCH;
	case PMCMOD_REASON_SYSTEM:
		return -ENOMEM;
	default:
		return -EINVAL;
	}
}

int pmcmod_refuse(struct pmcmod_refusal *refusal, enum pmcmod_reason reason, const char *hint,
		  const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(refusal->text.message, sizeof(refusal->text.message), fmt, args);
	va_end(args);
	strscpy(refusal->text.hint, hint, sizeof(refusal->text.hint));
	refusal->why.reason = reason;
	return pmcmod_refusal_errno(refusal);
}

int pmcmod_refuse_perf_busy(struct pmcmod_refusal *refusal)
{
	return pmcmod_refuse(
		refusal, PMCMOD_REASON_BUSY,
		"End whatever has a hardware perf event open: perf, a profiler, a monitoring agent, or a KVM guest that uses its PMU. 'ls -l /proc/*/fd | grep perf_event' finds most.",
		"perf is using the PMU");
}
