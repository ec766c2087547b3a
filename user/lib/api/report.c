// SPDX-License-Identifier: GPL-2.0
/* Refusals, warnings and statuses, as callers see them. */
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

#include <pmcmod/version.h>

#include "api.h"
#include "base/count.h"

#define SAME_BIT(a, b) static_assert((u32)(a) == (u32)(b), #a)

SAME_BIT(PMCCTL_CLOBBERED, PMCMOD_COUNT_CLOBBERED);
SAME_BIT(PMCCTL_MAY_HAVE_WRAPPED, PMCMOD_COUNT_MAY_HAVE_WRAPPED);
SAME_BIT(PMCCTL_INTERRUPTED, PMCMOD_COUNT_INTERRUPTED);
SAME_BIT(PMCCTL_INCOMPLETE, PMCMOD_COUNT_INCOMPLETE);
SAME_BIT(PMCCTL_UNCONFIRMED, PMCMOD_COUNT_UNCONFIRMED);
SAME_BIT(PMCCTL_UNDERCOUNTING, PMCMOD_COUNT_UNDERCOUNTING);
SAME_BIT(PMCCTL_YIELDED, PMCMOD_COUNT_YIELDED);
SAME_BIT(PMCCTL_ESTIMATED, COUNT_ESTIMATED);
SAME_BIT(PMCCTL_NOT_COUNTED, COUNT_NOT_COUNTED);
SAME_BIT(PMCCTL_FILTERED, COUNT_FILTERED);
SAME_BIT(PMCCTL_INEFFECTIVE, COUNT_INEFFECTIVE);

const char *pmcctl_version(void)
{
	return PMCMOD_VERSION;
}

struct pmcctl_report *pmcctl_report_new(void)
{
	return calloc(1, sizeof(struct pmcctl_report));
}

void pmcctl_report_free(struct pmcctl_report *report)
{
	if (report)
		notes_free(&report->notes);
	free(report);
}

const char *pmcctl_report_reason(const struct pmcctl_report *report)
{
	return report && report->err.reason ? pmc_reason_name(report->err.reason) : "";
}

const char *pmcctl_report_message(const struct pmcctl_report *report)
{
	return report ? report->err.message : "";
}

const char *pmcctl_report_hint(const struct pmcctl_report *report)
{
	return report ? report->err.hint : "";
}

const char *pmcctl_report_warning(const struct pmcctl_report *report, size_t index)
{
	return report && index < report->notes.nr ? report->notes.lines[index] : NULL;
}

void api_begin(struct pmcctl_report *own)
{
	*own = (struct pmcctl_report){};
	pthread_testcancel();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &own->cancel_state);
	memory_forget_failure();
}

int api_end(struct pmcctl_report *own, struct pmcctl_report *report, int ret)
{
	if (memory_check(&own->err))
		ret = -1;
	/* A success may have had a first attempt refused. */
	if (!ret)
		own->err = (struct pmcctl_error){};
	notes_free(report ? &report->notes : &own->notes);
	if (report)
		*report = *own;
	pthread_setcancelstate(own->cancel_state, NULL);
	return ret;
}

const char *pmcctl_status_name(uint32_t status)
{
	return count_status(&(struct count){ .flags = status });
}

int pmcctl_status_has_value(uint32_t status)
{
	return count_has_value(&(struct count){ .flags = status });
}
