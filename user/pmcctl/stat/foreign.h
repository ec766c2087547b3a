/* SPDX-License-Identifier: GPL-2.0 */
/*
 * stat's foreign events, which are those that no session counts. Either the kernel's perf
 * drivers count them, or they cannot be counted here, and their rows say why.
 */
#ifndef PMCCTL_STAT_FOREIGN_H
#define PMCCTL_STAT_FOREIGN_H

#include "driver/event.h"
#include "metric/list.h"
#include "options.h"

/* For a row that is to follow all the events of the sessions */
#define FOREIGN_LAST EVENT_LIST_MAX_LONG

struct foreign_row {
	char *label;
	unsigned int before;	      /* the tag of the event that it is shown before */
	size_t source;		      /* which -e or --events-file it came from */
	size_t input;		      /* among the list's foreign events, or SIZE_MAX */
	int event;		      /* among the drivers' events, or -1 */
	struct pmcctl_error *refusal; /* why it is not counted, or NULL */
	const char *filter;
};

/* All zeros is the empty list. */
struct foreign_rows {
	struct foreign_row *rows;
	size_t nr;
	size_t nr_inputs; /* how many of the list's foreign events have their rows */
	struct driver_events events;
};

static inline const struct driver_event *foreign_event(const struct foreign_rows *foreign,
						       const struct foreign_row *row)
{
	return row->event < 0 ? NULL : &foreign->events.events[row->event];
}

void foreign_free(struct foreign_rows *foreign);

/* Whether a refusal is the machine's doing, and no mistake in the input. */
bool foreign_is_unavailable(const struct pmcctl_error *why);
/* For the parser: whether an input that it refuses gets a row all the same. */
bool foreign_keeps(const char *input, const struct pmcctl_error *why);

/* Adds rows for the new foreign events of @list, which has been read from @options. */
int foreign_add_parsed(struct foreign_rows *foreign, const struct event_list *list,
		       const struct stat_options *options, struct pmcctl_error *err);
/* Adds a last row: for an event of the drivers or, given @why, for one that is not counted. */
int foreign_add_last(struct foreign_rows *foreign, const char *name, const struct pmcctl_error *why,
		     struct pmcctl_error *err);
/* Points the metrics' foreign inputs at their rows. @first is the first foreign row's subject. */
int foreign_resolve_inputs(const struct foreign_rows *foreign, struct metric_list *metrics,
			   unsigned int first, struct pmcctl_error *err);
/* Gives the tracepoints their --filter, and the software events the mode of --all-user. */
int foreign_apply_options(struct foreign_rows *foreign, const struct stat_options *options,
			  struct pmcctl_error *err);

/* Marks @row as not counted, for the reason in @err. @err changes only if memory runs out. */
int foreign_set_refusal(struct foreign_row *row, struct pmcctl_error *err);
/* For a list with nothing to count: fails with the reason of the first row. */
int foreign_refuse_all(const struct foreign_rows *foreign, struct pmcctl_error *err);

#endif /* PMCCTL_STAT_FOREIGN_H */
