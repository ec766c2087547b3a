/* SPDX-License-Identifier: GPL-2.0 */
/* Adds vendors' event and metric files to a catalog: all of them, or nothing. */
#ifndef PMCCTL_IMPORT_H
#define PMCCTL_IMPORT_H

#include "catalog/metrics.h"
#include "catalog/table.h"

/* A name that meant something else before */
struct import_change {
	const char *name;
	u64 old_code, old_extra;
	u64 code, extra;
};

/* What was read for one core type */
struct import_table {
	struct import_table *next;
	struct target_pmu pmu;
	char key[TABLE_KEY_LEN];
	struct table events;
	struct metric_definitions metrics;
	size_t nr_new; /* this and the changes are set by import_store() */
	struct import_change *changes;
	size_t nr_changes;
};

/* The caller sets the first five members and zeroes the rest. */
struct import {
	const struct target *target; /* the CPU of files that name none; may be NULL */
	bool only_target;	     /* take no other model from a mapfile */
	const char *core_type;	     /* the core type of files that name none; may be NULL */
	struct notes *notes;
	/* Refuses a metric whose formulas are malformed. It may be NULL. */
	int (*check_metric)(const struct metric *metric, struct pmcctl_error *err);
	struct import_table *tables;
	size_t nr_read;
	size_t nr_skipped;		/* events and metrics of other units than the core */
	struct pmcctl_error bad_metric; /* why this path's last bad metric was left out */
};

/* Reads a file or a folder into memory. Of two files with one name in them, the later wins. */
int import_read(struct import *import, const char *path, struct pmcctl_error *err);
/* Merges what was read into the catalog in @dir, which it makes if need be. */
int import_store(struct import *import, const char *dir, struct pmcctl_error *err);
void import_free(struct import *import);

#endif /* PMCCTL_IMPORT_H */
