// SPDX-License-Identifier: GPL-2.0
/* pmcctl list: the events of a CPU, and which of them this environment denies. */
#include <fnmatch.h>
#include <stdlib.h>

#include "commands.h"
#include "metric/list.h"
#include "options.h"

#define NAME_WIDTH 48

#define POWER_EVENT_BITS 0xffff
#define POWER_ON_PMC4	 0x40000

enum {
	OPT_CATALOG = OPT_LONG
};

struct list_options {
	struct target_options target;
	const char *catalog_dir;
	const char *pattern;
};

struct listing {
	struct cli *cli;
	const struct list_options *options;
	struct target target;
	json_t *events; /* NULL in text mode */
	json_t *metrics;
	size_t nr;
};

/* Why an event cannot be counted here, or not by itself */
struct denial {
	enum pmcmod_reason reason;
	struct pmc_text text;
	u64 partner; /* a code that it needs in its set */
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct list_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->target;
		return 0;
	case OPT_CATALOG:
		options->catalog_dir = arg;
		return 0;
	case ARGP_KEY_ARG:
		if (options->pattern)
			return cli_usage(state, "one pattern at most; quote it if it has spaces");
		options->pattern = arg;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp list_argp = {
	.options =
		(const struct argp_option[]){
			{ "catalog", OPT_CATALOG, "DIR", 0, "Also use the events imported into DIR",
			  0 },
			{},
		},
	.parser = parse_option,
	.args_doc = "[PATTERN]",
	.doc = "List events and metrics, and mark those that cannot be counted here.\v"
	       "PATTERN is text to find in names and descriptions, in any case. "
	       "With *, ? or [ it is a shell pattern for the whole name.",
	.children = (const struct argp_child[]){ { .argp = &target_argp }, {} },
};

static bool matches(const char *pattern, const char *name, const char *description)
{
	if (!pattern)
		return true;
	if (strpbrk(pattern, "*?[") && !fnmatch(pattern, name, FNM_CASEFOLD))
		return true;
	return strcasestr(name, pattern) || strcasestr(description, pattern);
}

static void find_denial(const struct pmc_pmu *pmu, const struct catalog_entry *entry,
			struct denial *denial)
{
	const struct pmc_event event = { entry->code, entry->extra, entry->counters, 0 };
	struct pmc_refusal refusal;
	struct pmc_plan plan;

	*denial = (struct denial){};
	if (entry->flags & CATALOG_PRECISE) {
		denial->reason = PMCMOD_REASON_UNSUPPORTED;
		denial->text = (struct pmc_text){ "it works only with precise sampling",
						  "Sample it with 'perf mem'." };
	} else if (!pmc_plan(pmu, &event, 1, PMC_PLAN_PARTIAL, &plan, &refusal)) {
		denial->reason = refusal.reason;
		pmc_refusal_text(pmu, &event, &refusal, &denial->text);
	} else if (!pmc_plan(pmu, &event, 1, 0, &plan, NULL)) {
		/* Only POWER9's L2 and L3 events need company: the same selector on PMC4. */
		denial->partner = POWER_ON_PMC4 | (entry->code & POWER_EVENT_BITS);
	}
}

static json_t *event_json(const struct target_pmu *pmu, const struct catalog_entry *entry,
			  const char *description, const struct denial *denial)
{
	json_t *event = json_pack("{s:s, s:s, s:o, s:o*, s:o, s:b, s:b, s:b}", "name", entry->name,
				  "pmu", pmu->name, "code", json_hex(entry->code), "extra",
				  entry->extra ? json_hex(entry->extra) : NULL, "description",
				  json_text(description), "generic", entry->flags & CATALOG_GENERIC,
				  "deprecated", entry->flags & CATALOG_DEPRECATED, "available",
				  !denial->reason);

	if (denial->reason)
		json_object_update_new(event,
				       json_pack("{s:s, s:s, s:s}", "reason",
						 pmc_reason_name(denial->reason), "message",
						 denial->text.message, "hint", denial->text.hint));
	if (denial->partner)
		json_object_set_new(event, "partner", json_hex(denial->partner));
	return event;
}

static void print_event(FILE *out, const struct catalog_entry *entry, const char *description,
			const struct denial *denial)
{
	fprintf(out, "  %-*s 0x%llx", NAME_WIDTH, entry->name, entry->code);
	if (entry->extra)
		fprintf(out, " with 0x%llx", entry->extra);
	if (entry->flags & CATALOG_DEPRECATED)
		fputs("  [deprecated]", out);
	if (denial->reason)
		fprintf(out, "  [%s: %s]", pmc_reason_name(denial->reason), denial->text.message);
	if (denial->partner)
		fprintf(out, "  [counts beside its bank's PMC4 event, r%llx]", denial->partner);
	if (*description) {
		fputs("\n      ", out);
		cli_print_text(out, 0, description);
	}
	fputc('\n', out);
}

/* Lists either perf's names or the vendor's. */
static void list_kind(struct listing *listing, const struct target_pmu *pmu,
		      struct catalog *catalog, u32 generic)
{
	const char *pattern = listing->options->pattern;
	const struct catalog_entry *alias = pattern ? catalog_find(catalog, pattern) : NULL;
	const size_t before = listing->nr;
	FILE *out = listing->cli->out;

	for (size_t i = 0; i < catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &catalog->entries[i];
		const char *description = catalog_describe(catalog, entry);
		struct denial denial;

		if ((entry->flags & CATALOG_GENERIC) != generic ||
		    (entry != alias && !matches(pattern, entry->name, description)))
			continue;
		find_denial(&pmu->hw, entry, &denial);
		if (listing->events) {
			json_array_append_new(listing->events,
					      event_json(pmu, entry, description, &denial));
		} else {
			if (listing->nr == before)
				fprintf(out, "%s%s events of %s (%s, %s):\n", before ? "\n" : "",
					generic ? "Generic" : "Vendor", pmu->title, pmu->name,
					pmc_env_title(pmu->hw.env));
			print_event(out, entry, description, &denial);
		}
		listing->nr++;
	}
}

static int list_events(struct listing *listing)
{
	for (unsigned int i = 0; i < listing->target.nr_pmus; i++) {
		const struct target_pmu *pmu = &listing->target.pmus[i];
		struct catalog *catalog =
			catalog_open(pmu, listing->options->catalog_dir, &listing->cli->err);

		if (!catalog)
			return -1;
		list_kind(listing, pmu, catalog, CATALOG_GENERIC);
		list_kind(listing, pmu, catalog, 0);
		catalog_close(catalog);
	}
	return 0;
}

/* Its formula on each core type that has one */
static json_t *formulas_json(const struct metric_list *list, const struct metric *metric)
{
	const struct target *target = list->events->target;
	json_t *formulas = json_object();

	for (unsigned int i = 0; i < target->nr_pmus; i++) {
		const struct metric_line *line =
			metric_line_for(&list->book, metric, &target->pmus[i]);

		if (line)
			json_object_set_new(formulas, target->pmus[i].name,
					    json_string(line->text));
	}
	return formulas;
}

static json_t *metric_json(const struct metric *metric, json_t *formulas,
			   const struct pmcctl_error *denial)
{
	json_t *object = json_pack("{s:s, s:s?, s:s, s:s, s:O, s:b}", "name", metric->name, "group",
				   metric->group, "unit", metric->unit, "description",
				   metric->description, "formulas", formulas, "available", !denial);

	if (denial)
		json_object_update_new(object, json_pack("{s:s, s:o, s:o}", "reason",
							 pmc_reason_name(denial->reason), "message",
							 json_text(denial->message), "hint",
							 json_text(denial->hint)));
	return object;
}

static void print_metric(FILE *out, const struct metric *metric, json_t *formulas,
			 const struct pmcctl_error *denial)
{
	const char *pmu;
	json_t *formula;

	fprintf(out, "  %-*s %s", NAME_WIDTH, metric->name, metric->unit);
	if (metric->group)
		fprintf(out, ", in %s", metric->group);
	if (denial)
		fprintf(out, "  [%s: %s]", pmc_reason_name(denial->reason), denial->message);
	fprintf(out, "\n      %s\n", metric->description);
	json_object_foreach(formulas, pmu, formula)
		fprintf(out, "      %s: %s\n", pmu, json_string_value(formula));
}

static void list_metric(struct listing *listing, struct metric_list *list,
			const struct metric *metric, size_t first)
{
	json_t *formulas = formulas_json(list, metric);
	struct pmcctl_error err, *denial;
	FILE *out = listing->cli->out;

	if (json_object_size(formulas)) {
		denial = metric_list_parse(list, metric->name, NULL, &err) ? &err : NULL;
		if (!listing->metrics && listing->nr == first)
			fprintf(out, "%sMetrics, for 'pmcctl stat -M':\n", first ? "\n" : "");
		if (listing->metrics)
			json_array_append_new(listing->metrics,
					      metric_json(metric, formulas, denial));
		else
			print_metric(out, metric, formulas, denial);
		listing->nr++;
	}
	json_decref(formulas);
}

static int list_metrics(struct listing *listing)
{
	const char *pattern = listing->options->pattern;
	struct event_list events;
	struct metric_list list = { .events = &events };
	const size_t first = listing->nr;
	const int ret = metric_list_load(&list, &listing->cli->err);

	event_list_init(&events, &listing->target, listing->options->catalog_dir, 0);
	for (size_t i = 0; !ret && i < list.book.nr; i++) {
		const struct metric *metric = &list.book.metrics[i];

		if (matches(pattern, metric->name, metric->description) ||
		    matches(pattern, metric->group ?: "", "metrics"))
			list_metric(listing, &list, metric, first);
	}
	metric_list_free(&list);
	event_list_free(&events);
	return ret;
}

int cmd_list(struct cli *cli, int argc, char **argv)
{
	struct list_options options = {};
	struct listing listing = { .cli = cli, .options = &options };
	const int status = cli_parse(cli, &list_argp, argc, argv, &options);

	if (status)
		return status;
	if (target_options_apply(cli, &options.target, &listing.target))
		return cli_fail(cli);
	listing.events = cli->json ? json_array() : NULL;
	listing.metrics = cli->json ? json_array() : NULL;
	if (list_events(&listing) || list_metrics(&listing)) {
		json_decref(listing.metrics);
		json_decref(listing.events);
		return cli_fail(cli);
	}
	if (!listing.nr)
		notes_add(&cli->notes, "nothing on %s matches '%s'", listing.target.pmus[0].title,
			  options.pattern ?: "*");
	if (cli->json)
		cli_emit(cli, json_pack("{s:o, s:o}", "events", listing.events, "metrics",
					listing.metrics));
	return EXIT_SUCCESS;
}
