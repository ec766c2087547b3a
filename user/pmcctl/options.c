// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "options.h"
#include "parse/parse.h"

enum {
	OPT_MODEL = OPT_LONG,
	OPT_ENV,
	OPT_SMT,
	OPT_EVENTS_FILE,
	OPT_CATALOG,
	OPT_FORCE,
	OPT_CORE_TYPE,
};

static error_t parse_target(int key, char *arg, struct argp_state *state)
{
	struct target_choice *options = state->input;
	struct pmcctl_error err;

	switch (key) {
	case OPT_MODEL:
		options->model = arg;
		return 0;
	case OPT_ENV:
		options->has_env = true;
		if (target_parse_env(arg, &options->env, &err))
			return cli_usage("%s", err.message);
		return 0;
	case OPT_SMT:
		options->has_smt = true;
		options->smt = !strcasecmp(arg, "on");
		if (!options->smt && strcasecmp(arg, "off") != 0)
			return cli_usage("--smt takes on or off, not '%s'", arg);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp target_argp = {
	.options =
		(const struct argp_option[]){
			{ "model", OPT_MODEL, "MODEL", 0,
			  "Another CPU than this one: a short name (bdx, spr, zen4, power8) or an id as perf prints it",
			  0 },
			{ "env", OPT_ENV, "ENV", 0,
			  "metal, guest, kvm, powervm, vmware, hyperv or xen", 0 },
			{ "smt", OPT_SMT, "on|off", 0,
			  "Whether sibling threads run; on for a --model", 0 },
			{},
		},
	.parser = parse_target,
};

error_t event_options_add(struct event_options *options, const char *text, bool is_file)
{
	struct event_source *sources;

	sources = reallocarray(options->sources, options->nr_sources + 1, sizeof(*sources));
	if (!sources)
		return ENOMEM;
	sources[options->nr_sources++] = (struct event_source){ .text = text, .is_file = is_file };
	options->sources = sources;
	return 0;
}

static error_t parse_event_options(int key, char *arg, struct argp_state *state)
{
	struct event_options *options = state->input;

	switch (key) {
	case OPT_EVENTS_FILE:
		return event_options_add(options, arg, true);
	case OPT_CATALOG:
		options->catalog_dir = arg;
		return 0;
	case OPT_CORE_TYPE:
		options->core_type = arg;
		return 0;
	case OPT_FORCE:
		options->flags |= EVENT_LIST_FORCE;
		return 0;
	case ARGP_KEY_ERROR:
		free(options->sources);
		options->sources = NULL;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static error_t parse_event_args(int key, char *arg, struct argp_state *state)
{
	struct event_options *options = state->input;

	if (key == ARGP_KEY_ARG)
		return event_options_add(options, arg, false);
	if (key == ARGP_KEY_END && !options->nr_sources)
		return cli_usage("no event given");
	return parse_event_options(key, arg, state);
}

static const struct argp_option event_option_table[] = {
	{ "events-file", OPT_EVENTS_FILE, "FILE", 0,
	  "Read events from a plain or PCM list, a nanoBench config or a LIKWID group", 0 },
	{ "catalog", OPT_CATALOG, "DIR", 0, "Use the catalog in DIR, not your own", 0 },
	{ "core-type", OPT_CORE_TYPE, "TYPE", 0,
	  "The events are for one core type of a hybrid CPU: cpu_core, cpu_atom or cpu_lowpower",
	  0 },
	{ "force", OPT_FORCE, NULL, 0, "Take a raw code even if it looks like a slip", 0 },
	{},
};

const struct argp event_options_argp = {
	.options = event_option_table,
	.parser = parse_event_options,
};

const struct argp event_args_argp = {
	.options = event_option_table,
	.parser = parse_event_args,
};

int event_options_read(struct cli *cli, struct event_options *options, struct event_list *list)
{
	struct swapped_codes swapped = {};
	int ret = 0;

	if (options->core_type)
		ret = event_list_choose_core_type(list, options->core_type, &cli->err);
	list->swapped = &swapped;
	for (size_t i = 0; i < options->nr_sources && !ret; i++) {
		struct event_source *source = &options->sources[i];

		if (source->is_file)
			ret = event_list_read_file(list, source->text, &cli->notes, &cli->err);
		else
			ret = event_list_parse(list, source->text, &cli->notes, &cli->err);
		source->end = list_mark(list, NULL);
	}
	list->swapped = NULL;
	return swapped_codes_refuse(&swapped, &cli->err) ?: ret;
}

int event_options_apply(struct cli *cli, struct event_options *options, const struct target *target,
			struct event_list *list)
{
	int ret;

	event_list_init(list, target, options->catalog_dir, options->flags);
	ret = event_options_read(cli, options, list);
	free(options->sources);
	options->sources = NULL;
	options->nr_sources = 0;
	return ret;
}

error_t choose_mode(u32 *mode_flags, u32 flags)
{
	if (*mode_flags && *mode_flags != flags)
		return cli_usage("give --all-user or --all-kernel, not both");
	*mode_flags = flags;
	return 0;
}

void event_list_restrict_modes(struct event_list *list, u32 flags, struct notes *notes)
{
	if (!flags)
		return;
	notes_add(notes, "events that name no mode count %s mode only",
		  flags & PMCMOD_EVENT_NO_USER ? "kernel" : "user");
	if (list->target->pmus[0].hw.vendor == PMCMOD_VENDOR_POWER)
		flags |= PMCMOD_EVENT_NO_HYPERVISOR;
	for (size_t i = 0; i < list->nr; i++)
		list->events[i].hw.flags = list->events[i].hw.flags ?: flags;
}

error_t event_options_qualify(const struct event_options *events, struct qualifiers *list,
			      const char *text)
{
	struct qualifier *all = reallocarray(list->all, list->nr + 1, sizeof(*all));

	if (!all)
		return ENOMEM;
	all[list->nr++] = (struct qualifier){ text, events->nr_sources };
	list->all = all;
	return 0;
}
