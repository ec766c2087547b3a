// SPDX-License-Identifier: GPL-2.0
/* Each allocation of an offline call fails in turn. It must give its whole result, or say why not. */
#include <pmcctl.h>

#include "kselftest_harness.h"

#include "base/textbuf.h"
#include "failing_malloc.h"

#define RESULT_LEN 8192

static void describe(const struct pmcctl_events *events, const struct pmcctl_report *report,
		     char result[RESULT_LEN])
{
	struct textbuf out = textbuf_init(result, RESULT_LEN);
	const struct pmcctl_event *event;

	for (size_t i = 0; (event = pmcctl_events_at(events, i)); i++)
		textbuf_add(&out, "%s %s %s %s %s %s\n", event->label, event->name, event->perf,
			    event->description, event->reason, event->counter);
	for (size_t i = 0; pmcctl_report_warning(report, i); i++)
		textbuf_add(&out, "%s\n", pmcctl_report_warning(report, i));
}

static void sweep(struct __test_metadata *_metadata,
		  struct pmcctl_events *(*call)(const char *, const struct pmcctl_options *,
						struct pmcctl_report *),
		  const char *text, u64 flags)
{
	struct pmcctl_options options = PMCCTL_OPTIONS_INIT;
	struct pmcctl_report *report = pmcctl_report_new();
	char whole[RESULT_LEN], result[RESULT_LEN];
	struct pmcctl_events *events;
	unsigned int refused = 0;

	options.model = "adl";
	options.flags = flags;
	events = call(text, &options, report);
	ASSERT_NE(NULL, events) TH_LOG("%s", pmcctl_report_message(report));
	ASSERT_NE(NULL, pmcctl_report_warning(report, 0));
	describe(events, report, whole);

	for (unsigned long number = 1, left = 0; !left; number++) {
		pmcctl_events_free(events);
		allocations_to_failure = number;
		events = call(text, &options, report);
		left = allocations_to_failure;
		allocations_to_failure = 0;
		if (events) {
			describe(events, report, result);
			EXPECT_STREQ(whole, result) TH_LOG("allocation %lu", number);
			continue;
		}
		refused++;
		EXPECT_STREQ("system", pmcctl_report_reason(report));
		EXPECT_NE(NULL, strstr(pmcctl_report_message(report), "memory"));
	}
	EXPECT_NE(NULL, events);
	EXPECT_GT(refused, 10);
}

TEST(explain)
{
	sweep(_metadata, pmcctl_explain, "cycles,L1-icache-loads,rc4", 0);
}

TEST(plan)
{
	sweep(_metadata, pmcctl_plan, "{rc4,rc5}:u,rc4,rc4,rc4,rc4,rc4,rc4,rc4", PMCCTL_MULTIPLEX);
}

TEST_HARNESS_MAIN
