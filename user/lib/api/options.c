// SPDX-License-Identifier: GPL-2.0
/* Checks and applies the options that a caller passes. */
#include "api.h"
#include "base/textbuf.h"
#include "parse/parse.h"

/* The size of the options in the first release. Later releases may append members. */
#define OPTIONS_MIN_SIZE (offsetof(struct pmcctl_options, nr_pids) + sizeof(size_t))
#define OPTIONS_MAX_SIZE 4096

#define FLAG_NAME(flag) { flag, #flag }

static const struct {
	u64 flag;
	const char *name;
} flag_names[] = {
	FLAG_NAME(PMCCTL_EVENTS_FILE), FLAG_NAME(PMCCTL_FORCE),		 FLAG_NAME(PMCCTL_SMT_OFF),
	FLAG_NAME(PMCCTL_MULTIPLEX),   FLAG_NAME(PMCCTL_PAUSE_WATCHDOG), FLAG_NAME(PMCCTL_DETACHED),
	FLAG_NAME(PMCCTL_STOPPED),     FLAG_NAME(PMCCTL_THREADS),	 FLAG_NAME(PMCCTL_INHERIT),
	FLAG_NAME(PMCCTL_ON_EXEC),     FLAG_NAME(PMCCTL_NO_DIRECT),	 FLAG_NAME(PMCCTL_PER_CPU),
	FLAG_NAME(PMCCTL_EXCLUSIVE),
};

int options_refuse_flags(const char *problem, u64 flags, struct pmcctl_error *err)
{
	char buf[PMCCTL_TEXT_LEN];
	struct textbuf names = textbuf_init(buf, sizeof(buf));

	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++) {
		if (flags & flag_names[i].flag)
			textbuf_add(&names, "%s%s", names.len ? " | " : "", flag_names[i].name);
		flags &= ~flag_names[i].flag;
	}
	if (flags)
		textbuf_add(&names, "%s0x%llx, which libpmcctl %s does not know",
			    names.len ? " | " : "", flags, pmcctl_version());
	error_format(err, PMCMOD_REASON_USAGE, "%s %s", problem, buf);
	return error_hint(err, "libpmcctl(3) says where each flag applies.");
}

static int refuse_option(const char *name, struct pmcctl_error *err)
{
	return error_set(err, PMCMOD_REASON_USAGE, "this call does not take %s", name);
}

static int check_size(const struct pmcctl_options *given, struct pmcctl_error *err)
{
	if (given->size < OPTIONS_MIN_SIZE || given->size > OPTIONS_MAX_SIZE) {
		error_format(err, PMCMOD_REASON_USAGE, "the options have a size of %zu",
			     given->size);
		return error_hint(err, "Initialise them with PMCCTL_OPTIONS_INIT.");
	}
	for (size_t i = sizeof(*given); i < given->size; i++) {
		if (((const char *)given)[i]) {
			error_format(err, PMCMOD_REASON_UNSUPPORTED,
				     "an option is newer than libpmcctl %s", pmcctl_version());
			return error_hint(err,
					  "Install the release that the program was built with.");
		}
	}
	return 0;
}

int options_take(struct pmcctl_options *options, const struct pmcctl_options *given, u64 allowed,
		 struct pmcctl_error *err)
{
	const u64 flags = allowed & ~(OPTION_CATALOG | OPTION_TARGET | OPTION_SCOPE);

	*options = (struct pmcctl_options){};
	if (!given)
		return 0;
	if (check_size(given, err))
		return -1;
	memcpy(options, given, given->size < sizeof(*options) ? given->size : sizeof(*options));

	if (options->flags & ~flags)
		return options_refuse_flags("this call does not take", options->flags & ~flags,
					    err);
	if (options->catalog && !(allowed & OPTION_CATALOG))
		return refuse_option("a catalog", err);
	if ((options->model || options->env) && !(allowed & OPTION_TARGET))
		return refuse_option("a model or an environment", err);
	if ((options->cpus || options->pids || options->nr_pids) && !(allowed & OPTION_SCOPE))
		return refuse_option("CPUs or pids", err);
	return 0;
}

int options_add_events(const struct pmcctl_options *options, const char *events,
		       struct event_list *list, struct pmcctl_report *report)
{
	if (!events)
		return error_set(&report->err, PMCMOD_REASON_USAGE, "no event given");
	list->flags &= ~EVENT_LIST_FORCE;
	if (options->flags & PMCCTL_FORCE)
		list->flags |= EVENT_LIST_FORCE;
	if (options->flags & PMCCTL_EVENTS_FILE)
		return event_list_read_file(list, events, &report->notes, &report->err);
	return event_list_parse(list, events, &report->notes, &report->err);
}

int api_refuse_start(const struct client *client, u64 flags, struct pmcctl_error *err)
{
	if (!(flags & PMCCTL_PAUSE_WATCHDOG) && client->refusal.for_watchdog)
		return error_hint(
			err, "Pass PMCCTL_PAUSE_WATCHDOG, or run 'sysctl kernel.nmi_watchdog=0'.");
	return -1;
}
