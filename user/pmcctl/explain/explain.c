// SPDX-License-Identifier: GPL-2.0
/* pmcctl explain: one event in every form, or a metric. */
#include <stdlib.h>

#include "../commands.h"
#include "explanation.h"
#include "../metric_view.h"
#include "../options.h"
#include "parse/parse.h"

struct explain_options {
	struct target_choice target;
	struct event_options events;
};

/* The arguments that name metrics */
struct named_metrics {
	struct event_list inputs;
	struct metric_list list;
	struct notes names;
};

static json_t *explain_metrics(struct cli *cli, struct named_metrics *metrics, bool follows)
{
	json_t *all = cli->json ? json_array() : NULL;

	for (size_t i = 0; i < metrics->names.nr; i++) {
		struct metric_info info;

		metric_info_get(&metrics->list, metrics->names.lines[i], &info);
		if (cli->json) {
			json_array_append_new(all, metric_json(&info));
		} else {
			fputs(i || follows ? "\n" : "", cli->out);
			metric_print_full(cli->out, &info);
		}
		metric_info_free(&info);
	}
	return all;
}

static void explain_all(struct cli *cli, const struct event_list *list,
			struct named_metrics *metrics)
{
	json_t *events = cli->json ? json_array() : NULL, *described;

	for (size_t i = 0; i < list->nr; i++) {
		struct explanation x;

		explain_event(&x, list, &list->events[i], &cli->notes);
		if (cli->json) {
			json_array_append_new(events, explain_json(&x));
			continue;
		}
		if (i)
			fputc('\n', cli->out);
		explain_print(cli->out, &x);
	}
	described = explain_metrics(cli, metrics, list->nr);
	if (cli->json)
		cli_emit(cli, json_pack("{s:o, s:o}", "events", events, "metrics", described));
}

/* A name that is both an event and a metric means the event. */
static bool names_metric(struct named_metrics *metrics, const char *name)
{
	struct pmcctl_error ignored;
	bool found = false;

	for (unsigned int pmu = 0; pmu < metrics->inputs.target->nr_pmus; pmu++) {
		const struct metric *metric = metric_find(&metrics->list.defs[pmu], name);

		found |= metric && metric->formula;
	}
	found = found && event_list_parse(&metrics->inputs, name, NULL, &ignored);
	metric_list_clear(&metrics->list);
	return found;
}

/* Moves the arguments that name metrics from @events to @metrics. */
static int take_metrics(struct event_options *events, struct named_metrics *metrics,
			struct pmcctl_error *err)
{
	size_t kept = 0;

	if (metric_list_load_described(&metrics->list, err))
		return -1;
	for (size_t i = 0; i < events->nr_sources; i++) {
		const struct event_source *source = &events->sources[i];

		if (!source->is_file && names_metric(metrics, source->text))
			notes_add(&metrics->names, "%s", source->text);
		else
			events->sources[kept++] = *source;
	}
	events->nr_sources = kept;
	return 0;
}

/* Unlike event_options_apply(), this keeps the sources, since they may be parsed again. */
static int parse_events(struct cli *cli, struct event_options *events, const struct target *target,
			struct event_list *list)
{
	event_list_init(list, target, events->catalog_dir, events->flags);
	return event_options_read(cli, events, list);
}

/* The metrics are loaded only if some argument is no event, so that events do not wait for them. */
static int explain(struct cli *cli, struct explain_options *options)
{
	struct named_metrics metrics = { .list.events = &metrics.inputs };
	struct event_list list = {};
	struct target target;
	int ret;

	if (client_find_target(&options->target, &target, &cli->err))
		return -1;
	event_list_init(&metrics.inputs, &target, options->events.catalog_dir, 0);
	ret = parse_events(cli, &options->events, &target, &list);
	if (ret && cli->err.reason != PMCMOD_REASON_SYSTEM &&
	    !take_metrics(&options->events, &metrics, &cli->err) && metrics.names.nr) {
		event_list_free(&list);
		notes_free(&cli->notes);
		ret = parse_events(cli, &options->events, &target, &list);
	}
	if (!ret)
		explain_all(cli, &list, &metrics);
	event_list_free(&list);
	notes_free(&metrics.names);
	metric_list_free(&metrics.list);
	event_list_free(&metrics.inputs);
	return ret;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct explain_options *options = state->input;

	(void)arg;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = &options->target;
	state->child_inputs[1] = &options->events;
	return 0;
}

int cmd_explain(struct cli *cli, int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ .argp = &target_argp },
		{ .argp = &event_args_argp },
		{},
	};
	static const struct argp argp = {
		.parser = parse_option,
		.args_doc = "EVENT|METRIC...",
		.doc = "Show each event's name, fields, registers, counters and spellings, and whether it can be counted here. For a metric, show its formula, threshold and events.",
		.children = children,
	};
	struct explain_options options = { .events.flags = EVENT_LIST_EXPLAIN };
	int status = cli_parse(cli, &argp, argc, argv, &options);

	if (!status && explain(cli, &options))
		status = cli_fail(cli);
	free(options.events.sources);
	return status;
}
