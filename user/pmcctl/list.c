// SPDX-License-Identifier: GPL-2.0
/* pmcctl list: the events of a CPU, and which of them this environment denies. */
#include <fnmatch.h>
#include <stdlib.h>

#include "commands.h"
#include "event/verdict.h"
#include "metric_view.h"
#include "options.h"

#define NAME_WIDTH 48

enum {
	OPT_CATALOG = OPT_LONG
};

struct list_options {
	struct target_choice target;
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
			return cli_usage("one pattern at most; quote it if it has spaces");
		options->pattern = arg;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp list_argp = {
	.options =
		(const struct argp_option[]){
			{ "catalog", OPT_CATALOG, "DIR", 0, "Use the catalog in DIR, not your own",
			  0 },
			{},
		},
	.parser = parse_option,
	.args_doc = "[PATTERN]",
	.doc = "List events and metrics, and mark those that cannot be counted here.\v"
	       "PATTERN has words to find in names and descriptions, in any case and order. "
	       "With *, ? or [ it is a shell pattern for the whole name.",
	.children = (const struct argp_child[]){ { .argp = &target_argp }, {} },
};

static bool matches(const char *pattern, const char *name, const char *description)
{
	if (!pattern)
		return true;
	if (strpbrk(pattern, "*?[") && !fnmatch(pattern, name, FNM_CASEFOLD))
		return true;
	do {
		const size_t len = strcspn(pattern, " ");
		char word[EVENT_MAX_INPUT + 1];

		if (snprintf(word, sizeof(word), "%.*s", (int)len, pattern) != (int)len ||
		    (!strcasestr(name, word) && !strcasestr(description, word)))
			return false;
		pattern += len;
	} while (*pattern++);
	return true;
}

static json_t *event_json(const struct target_pmu *pmu, const struct catalog_entry *entry,
			  const char *description, const struct verdict *verdict)
{
	json_t *event = json_pack("{s:s, s:s, s:o, s:o*, s:o, s:b, s:b}", "name", entry->name,
				  "pmu", pmu->name, "code", json_hex(entry->code), "extra",
				  entry->extra ? json_hex(entry->extra) : NULL, "description",
				  json_text(description), "generic", entry->flags & CATALOG_GENERIC,
				  "deprecated", entry->flags & CATALOG_DEPRECATED);

	json_add_verdict(event, &verdict->refusal, verdict->partner);
	return event;
}

static void print_refusal(FILE *out, const struct pmcctl_error *refusal)
{
	if (refusal->reason)
		fprintf(out, "  [%s: %s]", pmc_reason_name(refusal->reason), refusal->message);
}

static void print_event(FILE *out, const struct catalog_entry *entry, const char *description,
			const struct verdict *verdict)
{
	fprintf(out, "  %-*s", NAME_WIDTH, entry->name);
	cli_print_code(out, " ", entry->code, entry->extra);
	if (entry->flags & CATALOG_DEPRECATED)
		fputs("  [deprecated]", out);
	print_refusal(out, &verdict->refusal);
	if (verdict->partner)
		fprintf(out, "  [counts beside its bank's PMC4 event, r%llx]", verdict->partner);
	if (*description) {
		fputs("\n      ", out);
		cli_print_text(out, 0, description);
	}
	fputc('\n', out);
}

/* Lists perf's generic events if @generic is CATALOG_GENERIC, and the vendor's if it is 0. */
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
		const struct pmc_event hw = { entry->code, entry->extra, entry->counters, 0 };
		struct verdict verdict;

		if ((entry->flags & CATALOG_GENERIC) != generic ||
		    (entry != alias && !matches(pattern, entry->name, description)))
			continue;
		verdict_for_event(&verdict, &pmu->hw, &hw, entry->flags);
		if (listing->events) {
			json_array_append_new(listing->events,
					      event_json(pmu, entry, description, &verdict));
		} else {
			if (listing->nr == before)
				fprintf(out, "%s%s events of %s (%s, %s):\n", before ? "\n" : "",
					generic ? "Generic" : "Vendor", pmu->title, pmu->name,
					pmc_env_title(pmu->hw.env));
			print_event(out, entry, description, &verdict);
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
		if (!catalog_has_descriptions(catalog))
			notes_add(&listing->cli->notes, CATALOG_NO_DESCRIPTIONS);
		catalog_close(catalog);
	}
	return 0;
}

static bool metric_matches(const struct metric *metric, const char *pattern)
{
	return matches(pattern, metric->name, metric->description) ||
	       matches(pattern, metric->groups, "metrics");
}

static int list_metrics(struct listing *listing)
{
	struct cli *cli = listing->cli;
	struct event_list events;
	struct metric_list list = { .events = &events };
	struct notes names = {};
	int ret;

	event_list_init(&events, &listing->target, listing->options->catalog_dir, 0);
	ret = metric_list_names(&list, metric_matches, listing->options->pattern, &names,
				&cli->err);
	if (names.nr && !listing->metrics)
		fprintf(cli->out, "%sMetrics, for 'pmcctl stat -M':\n", listing->nr ? "\n" : "");
	for (size_t i = 0; i < names.nr; i++) {
		struct metric_info info;

		metric_info_get(&list, names.lines[i], &info);
		if (listing->metrics)
			json_array_append_new(listing->metrics, metric_json(&info));
		else
			metric_print_brief(cli->out, &info);
		metric_info_free(&info);
	}
	listing->nr += names.nr;
	notes_free(&names);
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
	if (client_find_target(&options.target, &listing.target, &cli->err))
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
