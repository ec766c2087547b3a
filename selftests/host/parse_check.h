/* SPDX-License-Identifier: GPL-2.0 */
/* An event list for one model, with all that a test of the parser looks at. */
#ifndef PARSE_CHECK_H
#define PARSE_CHECK_H

#include <stdlib.h>

#include "event/events.h"
#include "parse/parse.h"

#define USER_ONLY   PMCMOD_EVENT_NO_KERNEL
#define KERNEL_ONLY PMCMOD_EVENT_NO_USER

struct parsed {
	struct target target;
	struct event_list list;
	struct notes notes;
	struct pmcctl_error err;
};

static inline void parsed_init(struct parsed *p, const char *model, u32 flags)
{
	*p = (struct parsed){};
	if (target_from_model(&p->target, model, PMCMOD_ENV_METAL, true, &p->err)) {
		fprintf(stderr, "%s\n", p->err.message);
		abort();
	}
	event_list_init(&p->list, &p->target, "", flags);
}

static inline int parsed_add(struct parsed *p, const char *text)
{
	return event_list_parse(&p->list, text, &p->notes, &p->err);
}

static inline bool parsed_has_note(const struct parsed *p, const char *part)
{
	for (size_t i = 0; i < p->notes.nr; i++) {
		if (strstr(p->notes.lines[i], part))
			return true;
	}
	return false;
}

static inline bool parsed_error_has(const struct parsed *p, const char *part)
{
	return strstr(p->err.message, part) || strstr(p->err.hint, part);
}

static inline void parsed_free(struct parsed *p)
{
	event_list_free(&p->list);
	notes_free(&p->notes);
}

#endif /* PARSE_CHECK_H */
