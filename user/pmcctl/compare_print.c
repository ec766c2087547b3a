// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/text.h"
#include "base/textbuf.h"
#include "compare_print.h"
#include "report/report.h"
#include "target/target.h"

#define NAME_WIDTH    28
#define CELL_WIDTH    16
#define LINE_WIDTH    80
#define FILES_SHOWN   3
#define METRICS_SHOWN 6
#define PHRASE_LEN    160

struct page {
	FILE *out;
	bool markdown;
	bool verbose;
	const json_t *groups;
	const json_t *rows;
};

/* Prints text from a report, sanitized and escaped, since anyone may have written the report. */
static void put(const struct page *page, int width, const char *text)
{
	char *safe;

	if (!page->markdown) {
		cli_print_text(page->out, -width, text);
		return;
	}
	safe = text_sanitize(text);
	for (const char *c = safe ?: "?"; *c; c++) {
		if (strchr("\\`*_[]<>|&~#", *c))
			fputc('\\', page->out);
		fputc(*c, page->out);
	}
	free(safe);
}

/* Prints the first @limit strings of @names, in lines that begin at column @indent. */
static void put_list(const struct page *page, const json_t *names, size_t limit, int indent)
{
	size_t i, column = indent;
	const json_t *name;

	json_array_foreach(names, i, name) {
		if (i == limit) {
			fprintf(page->out, " and %zu more", json_array_size(names) - i);
			break;
		}
		column += json_string_length(name) + 2;
		if (i && !page->markdown && column > LINE_WIDTH) {
			fprintf(page->out, ",\n%*s", indent, "");
			column = indent + json_string_length(name) + 2;
		} else if (i) {
			fputs(", ", page->out);
		}
		put(page, 0, json_string_value(name));
	}
}

static const char *env_title(const json_t *machine)
{
	struct pmcctl_error unknown;
	enum pmcmod_env env;

	if (report_flag(machine, "hidden_hypervisor"))
		return "hidden guest";
	if (target_parse_env(report_text(machine, "env"), &env, &unknown))
		return report_text(machine, "env");
	return env == PMCMOD_ENV_GUEST ? "guest" : pmc_env_title(env);
}

static void print_machine(const struct page *page, size_t column, const json_t *machine)
{
	const json_t *files = json_object_get(machine, "files");

	fprintf(page->out, page->markdown ? "- **%zu** " : "[%zu] ", column + 1);
	put(page, 0, report_text(machine, "title"));
	fputs(", ", page->out);
	put(page, 0, env_title(machine));
	if (report_flag(machine, "emulated"))
		fputs(", emulated", page->out);
	if (!report_flag(machine, "tested"))
		fputs(", by the rules alone (nothing was tried)", page->out);
	fputs(": ", page->out);
	put_list(page, files, page->verbose ? SIZE_MAX : FILES_SHOWN, 4);
	fputc('\n', page->out);
	if (report_flag(machine, "hidden_hypervisor"))
		fputs("    It claims to be bare metal, but a hypervisor probably hides.\n",
		      page->out);
}

static const char *row_name(const json_t *row, const char *name, char buf[PHRASE_LEN])
{
	const char *pmu = report_text(row, "pmu");

	if (!strcmp(pmu, "cpu"))
		return name;
	snprintf(buf, PHRASE_LEN, "%s/%s", pmu, name);
	return buf;
}

static const char *cell_text(const json_t *value, char buf[PHRASE_LEN])
{
	if (!json_is_integer(value))
		return json_string_value(value) ?: "-";
	snprintf(buf, PHRASE_LEN, "%lld", (s64)json_integer_value(value));
	return buf;
}

static void put_cell(const struct page *page, size_t column, const char *text)
{
	fputs(page->markdown ? " | " : " ", page->out);
	put(page, column + 1 < json_array_size(page->groups) ? CELL_WIDTH : 0, text);
}

/* Returns the environment that all machines of @group share, or "several". */
static const char *group_env_title(const json_t *group)
{
	const json_t *machine;
	const char *env = NULL;
	size_t i;

	json_array_foreach(json_object_get(group, "machines"), i, machine) {
		if (env && strcmp(env, env_title(machine)) != 0)
			return "several";
		env = env_title(machine);
	}
	return env;
}

static void print_heading(const struct page *page)
{
	const json_t *group;
	char text[PHRASE_LEN];
	size_t i;

	fputs(page->markdown ? "\n| Access" : "\n", page->out);
	put(page, NAME_WIDTH, "");
	json_array_foreach(page->groups, i, group) {
		struct textbuf heading = textbuf_init(text, sizeof(text));
		const char *env = group_env_title(group);

		textbuf_add(&heading, page->markdown ? "%zu: %s" : "[%zu] %s", i + 1, env);
		put_cell(page, i, text);
	}
	if (page->markdown) {
		fputs(" |\n|---|", page->out);
		for (i = 0; i < json_array_size(page->groups); i++)
			fputs("---|", page->out);
	}
	fputc('\n', page->out);
}

static void print_row(const struct page *page, const json_t *row)
{
	const char *bold = page->markdown && report_flag(row, "differs") ? "**" : "";
	char text[PHRASE_LEN];
	const json_t *value;
	size_t i;

	fprintf(page->out, "%s%s", page->markdown ? "| " : "", bold);
	put(page, NAME_WIDTH, row_name(row, report_text(row, "name"), text));
	fputs(bold, page->out);
	json_array_foreach(json_object_get(row, "values"), i, value)
		put_cell(page, i, cell_text(value, text));
	fputs(page->markdown ? " |\n" : "\n", page->out);
}

/* On a terminal, the rows on which all agree fold into a line for each verdict. */
static bool is_folded(const struct page *page, const json_t *row)
{
	return !page->markdown && !report_flag(row, "differs") &&
	       json_is_string(json_array_get(json_object_get(row, "values"), 0));
}

static void print_folded(const struct page *page)
{
	json_t *verdicts = json_object(), *row, *names;
	char text[PHRASE_LEN];
	const char *verdict;
	size_t i;

	json_array_foreach(page->rows, i, row) {
		if (!is_folded(page, row))
			continue;
		verdict = json_string_value(json_array_get(json_object_get(row, "values"), 0));
		if (!json_object_get(verdicts, verdict))
			json_object_set_new(verdicts, verdict, json_array());
		json_array_append_new(json_object_get(verdicts, verdict),
				      json_text(row_name(row, report_text(row, "name"), text)));
	}
	if (json_object_size(verdicts))
		fputs(json_array_size(page->groups) > 1 ? "\nThe same in all:\n" : "\n", page->out);
	json_object_foreach(verdicts, verdict, names) {
		put(page, CELL_WIDTH, verdict);
		fputc(' ', page->out);
		put_list(page, names, SIZE_MAX, CELL_WIDTH + 1);
		fputc('\n', page->out);
	}
	json_decref(verdicts);
}

static void print_detail(const struct page *page, const char *heading, const char *text)
{
	fprintf(page->out, page->markdown ? "  - %s " : "    %-7s ", heading);
	put(page, 0, text);
}

static void print_problem(const struct page *page, size_t column, const json_t *problem)
{
	const json_t *events = json_object_get(problem, "events");
	const json_t *metrics = json_object_get(problem, "metrics");
	const size_t lost = json_array_size(events);
	char text[PHRASE_LEN];

	fprintf(page->out, page->markdown ? "- **%zu** " : "[%zu] ", column + 1);
	put(page, 0, row_name(problem, "", text));
	put_list(page, json_object_get(problem, "names"), SIZE_MAX, 4);
	fputs(": ", page->out);
	put(page, 0, report_text(problem, "status"));
	if (lost)
		fprintf(page->out, ", %zu event%s lost", lost, lost > 1 ? "s" : "");
	fputc('\n', page->out);

	print_detail(page, "Cause:", report_text(problem, "cause"));
	if (*report_text(problem, "remedy")) {
		fputc('\n', page->out);
		print_detail(page, "Remedy:", report_text(problem, "remedy"));
	}
	if (lost && page->verbose) {
		fputc('\n', page->out);
		print_detail(page, "Lost:", "");
		put_list(page, events, SIZE_MAX, 12);
	}
	if (json_array_size(metrics)) {
		fputc('\n', page->out);
		print_detail(page, "Metrics lost:", "");
		put_list(page, metrics, page->verbose ? SIZE_MAX : METRICS_SHOWN, 18);
	}
	fputc('\n', page->out);
}

static void print_problems(const struct page *page)
{
	const json_t *group, *problem;
	const char *gap = "\n";
	size_t i, j;

	json_array_foreach(page->groups, i, group) {
		json_array_foreach(json_object_get(group, "problems"), j, problem) {
			/*
			 * A problem without a remedy or lost events is a feature that the CPU
			 * never had, so it is not listed.
			 */
			if (!*report_text(problem, "remedy") &&
			    !json_array_size(json_object_get(problem, "events")))
				continue;
			fputs(gap, page->out);
			gap = "";
			print_problem(page, i, problem);
		}
	}
}

void compare_print(FILE *out, const json_t *comparison, const struct compare_style *style)
{
	const struct page page = {
		.out = out,
		.markdown = style->markdown,
		.verbose = style->verbose,
		.groups = json_object_get(comparison, "groups"),
		.rows = json_object_get(comparison, "rows"),
	};
	const json_t *group, *machine, *row;
	size_t i, j;

	json_array_foreach(page.groups, i, group) {
		json_array_foreach(json_object_get(group, "machines"), j, machine)
			print_machine(&page, i, machine);
	}
	print_heading(&page);
	json_array_foreach(page.rows, i, row) {
		if (!is_folded(&page, row))
			print_row(&page, row);
	}
	print_folded(&page);
	print_problems(&page);
}
