/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzz targets share. Each runs in a scratch folder; see ./run. */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <stdlib.h>

#include "catalog/table.h"
#include "parse/parse.h"

/* Each target defines this. @text is the input after its first line, which named @target. */
void fuzz_one(const struct target *target, char *text, size_t size);

typedef int event_reader(struct event_list *list, const char *source, struct notes *notes,
			 struct pmcctl_error *err);

void write_file(const char *path, const char *text, size_t size);
void check_refusal(const struct pmcctl_error *err);
/* What is written reads back the same. */
void check_table(const struct table *table);
/* A refusal adds no event, and what is accepted gets only safe plans. */
void check_events(const struct target *target, event_reader *reader, const char *source);
void check_import(const struct target *target, const char *path);

#endif /* FUZZ_H */
