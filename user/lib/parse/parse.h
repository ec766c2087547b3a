/* SPDX-License-Identifier: GPL-2.0 */
/* Reads events in any spelling that users paste. */
#ifndef PMCCTL_PARSE_H
#define PMCCTL_PARSE_H

#include "event/events.h"

/* Both append comma-separated events and {groups}, or nothing if one of them is bad. */
int event_list_parse(struct event_list *list, const char *text, struct notes *notes,
		     struct pmcctl_error *err);
int event_list_read_file(struct event_list *list, const char *path, struct notes *notes,
			 struct pmcctl_error *err);
/* Adds the PMC4 event that POWER9's L2 and L3 events, from @first on, need beside them. */
int list_add_partner(struct event_list *list, size_t first, struct notes *notes,
		     struct pmcctl_error *err);

/* Keeps later inputs to the core type that perf calls @name, such as cpu_atom or atom. */
int event_list_choose_core_type(struct event_list *list, const char *name,
				struct pmcctl_error *err);

/* The raw codes in a list whose bytes look swapped. All zeros is none. */
struct swapped_codes {
	unsigned int nr;
	struct pmcctl_error first;
	char others[PMCCTL_TEXT_LEN / 2];
};

/* Returns 0 if there are none, and otherwise one refusal for them all. */
int swapped_codes_refuse(const struct swapped_codes *swapped, struct pmcctl_error *err);

#endif /* PMCCTL_PARSE_H */
