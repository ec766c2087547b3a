/* SPDX-License-Identifier: GPL-2.0 */
/* Users' text as a JSON string. */
#ifndef PMCCTL_BASE_JSON_H
#define PMCCTL_BASE_JSON_H

#include <jansson.h>
#include <stdlib.h>

#include "text.h"

/* Jansson refuses invalid UTF-8, so @text is sanitized first. Returns NULL without memory. */
static inline json_t *text_to_json(const char *text)
{
	char *safe = text_sanitize(text);
	json_t *string = json_string(safe);

	free(safe);
	return string;
}

#endif /* PMCCTL_BASE_JSON_H */
