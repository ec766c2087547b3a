/* SPDX-License-Identifier: GPL-2.0 */
/* Groups of options that several subcommands take, as argp children. */
#ifndef PMCCTL_OPTIONS_H
#define PMCCTL_OPTIONS_H

#include "cli.h"
#include "client/client.h"
#include "event/events.h"

/* --model, --env and --smt. Its input is a struct target_choice. */
extern const struct argp target_argp;

struct event_source {
	const char *text;
	bool is_file;
	struct list_mark end; /* where the list ended after this source was read */
};

/* --events-file, --catalog and --force, and the events, in the order given. */
struct event_options {
	struct event_source *sources;
	size_t nr_sources;
	const char *catalog_dir;
	const char *core_type;
	u32 flags;
};

/* The options alone, for a command that has another use for its arguments */
extern const struct argp event_options_argp;
/* The options, and one or more events as arguments */
extern const struct argp event_args_argp;

error_t event_options_add(struct event_options *options, const char *text, bool is_file);
int event_options_read(struct cli *cli, struct event_options *options, struct event_list *list);
/* Initialises @list, which the caller frees even on failure, and uses up the sources. */
int event_options_apply(struct cli *cli, struct event_options *options, const struct target *target,
			struct event_list *list);

/* Parses --all-user or --all-kernel into *@mode_flags. @flags is enum pmcmod_event_flag. */
error_t choose_mode(u32 *mode_flags, u32 flags);
/* Gives the mode @flags, if there are any, to the events that name no mode of their own. */
void event_list_restrict_modes(struct event_list *list, u32 flags, struct notes *notes);

/* The value of an option that applies to the events before it, as -G and --filter do */
struct qualifier {
	const char *text;
	size_t nr_sources; /* how many sources of events came before it */
};

struct qualifiers {
	struct qualifier *all;
	size_t nr;
};

error_t event_options_qualify(const struct event_options *events, struct qualifiers *list,
			      const char *text);

#endif /* PMCCTL_OPTIONS_H */
