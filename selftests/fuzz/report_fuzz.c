// SPDX-License-Identifier: GPL-2.0
/* An access report, compared with itself and with a fixture. */
#include <ctype.h>

#include "../../user/pmcctl/compare_print.h"
#include "fuzz.h"
#include "report/report.h"

/* Nothing in a report may reach the terminal as a control character. */
static void check_page(const json_t *comparison, bool markdown)
{
	const struct compare_style style = { .markdown = markdown, .verbose = true };
	char *page;
	size_t size;
	FILE *out = open_memstream(&page, &size);

	assert(out);
	compare_print(out, comparison, &style);
	fclose(out);
	for (size_t i = 0; i < size; i++)
		assert(page[i] == '\n' || !iscntrl((unsigned char)page[i]));
	free(page);
}

static json_t *compare(const json_t *first, const json_t *second)
{
	json_t *comparison = comparison_new();
	struct pmcctl_error err;

	if (comparison_add(comparison, json_string("first"), first, &err) ||
	    comparison_add(comparison, json_string("second"), second, &err))
		abort();
	comparison = comparison_finish(comparison);
	assert(comparison);
	check_page(comparison, false);
	check_page(comparison, true);
	return comparison;
}

void fuzz_one(const struct target *target, char *text, size_t size)
{
	static json_t *fixture;
	struct pmcctl_error err = {};
	json_t *report, *comparison;

	(void)target;
	fixture = fixture ?: report_load("report-v1-bdx-metal.json", &err);
	assert(fixture);
	write_file("input", text, size);
	report = report_load("input", &err);
	if (!report) {
		check_refusal(&err);
		return;
	}
	comparison = compare(report, report);
	assert(report_flag(comparison, "same"));
	json_decref(comparison);
	json_decref(compare(fixture, report));
	json_decref(report);
}
