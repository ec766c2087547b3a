/* SPDX-License-Identifier: GPL-2.0 */
/* Reads events in any spelling that users paste. */
#ifndef PMCCTL_PARSE_H
#define PMCCTL_PARSE_H

#include "event/events.h"

/* Append comma-separated events and {groups}, or nothing if one of them is bad. */
int event_list_parse(struct event_list *list, const char *text, struct notes *notes,
		     struct pmcctl_error *err);
int event_list_read_file(struct event_list *list, const char *path, struct notes *notes,
			 struct pmcctl_error *err);

#endif /* PMCCTL_PARSE_H */
