/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of events, each resolved for the core types of a target. */
#ifndef PMCCTL_EVENTS_H
#define PMCCTL_EVENTS_H

#include "catalog/catalog.h"

/*
 * One event on one core type. On a hybrid CPU an input gives an event for each
 * core type that it applies to, one after another, with the same tag.
 */
struct event {
	struct pmc_event hw;
	char *input;	    /* as typed, with its group's modifiers */
	char *label;	    /* what results are headed with: the input, or its name= */
	char *name;	    /* the vendor's name for it, or NULL */
	unsigned int pmu;   /* index in the target */
	unsigned int tag;   /* the input's position in the list, from 0 */
	unsigned int group; /* events with the same nonzero value count together */
	u32 catalog_flags;
	u64 period; /* to sample it, one of these two is set */
	u32 frequency;
	u64 all_counters; /* replaces hw.counters if its group does not fit otherwise */
	const struct catalog_entry *entry; /* what it is, or is a variation of; or NULL */
};

enum foreign_kind {
	FOREIGN_SOFTWARE,
	FOREIGN_TRACEPOINT,
	FOREIGN_BREAKPOINT,
	FOREIGN_UNCORE,
	FOREIGN_OTHER_PMU,
	FOREIGN_PRESET,
	FOREIGN_TOPDOWN,
	FOREIGN_PRECISE,
	FOREIGN_UNCOUNTABLE,
	FOREIGN_KEPT, /* by the list's keeps() */
	NR_FOREIGN_KINDS
};

/* An input that other tools know, but that no core counter counts */
struct foreign_event {
	char *input;
	char *label;
	unsigned int before; /* the tag of the next event */
	enum foreign_kind kind;
	bool is_metric;		      /* a metric stands in for it */
	const char *perf_name;	      /* perf's name for one of LIKWID's, or NULL */
	const char *why;	      /* "an uncore event, and ..." */
	const char *instead;	      /* a sentence of advice */
	struct pmcctl_error *refusal; /* what it would have been refused with */
};

enum event_list_flag {
	EVENT_LIST_FORCE = 1 << 0,	    /* take a raw code even if it looks mistyped */
	EVENT_LIST_EXPLAIN = 1 << 1,	    /* also take what can be described but not counted */
	EVENT_LIST_LONG = 1 << 2,	    /* the list is for several sessions */
	EVENT_LIST_FOREIGN = 1 << 3,	    /* keep foreign events, which the caller will show */
	EVENT_LIST_LIKWID = 1 << 4,	    /* the inputs are from one of LIKWID's group files */
	EVENT_LIST_FOREIGN_INPUTS = 1 << 5, /* a user's formula may name foreign events */
	EVENT_LIST_SAMPLED = 1 << 6,	    /* keep the periods and frequencies that inputs have */
};

/* The most inputs in a list that is long or to be explained, and the most bytes in one */
#define EVENT_LIST_MAX_LONG 16384
#define EVENT_MAX_INPUT	    1023

/* For a formula, a foreign event has this tag plus its index. */
#define FIRST_FOREIGN_TAG EVENT_LIST_MAX_LONG

#define EVENT_LIST_MAX_FORMULAS 1024

/*
 * A formula that came with the events, as a LIKWID group's do. "$N" in it is the input with
 * tag N.
 */
struct event_formula {
	char *label;
	char *text;
};

struct event_list {
	const struct target *target;
	const char *catalog_dir;
	u32 flags;
	struct catalog *catalogs[PMCMOD_MAX_PMUS]; /* opened on first use */
	struct event *events;
	size_t nr;
	unsigned int nr_tags;
	unsigned int nr_groups;
	struct event_formula *formulas;
	size_t nr_formulas;
	struct foreign_event *foreign; /* files fill this even without EVENT_LIST_FOREIGN */
	size_t nr_foreign;
	/* If set, this decides which other uncountable inputs are kept as foreign events. */
	bool (*keeps)(const char *input, const struct pmcctl_error *why);
	u32 core_types; /* those that inputs are for, a bit for each index; 0 is all */
	struct swapped_codes *swapped; /* if set, these are gathered instead of refused */
};

void event_list_init(struct event_list *list, const struct target *target, const char *catalog_dir,
		     u32 flags);
void event_list_free(struct event_list *list);
struct catalog *event_list_catalog(struct event_list *list, unsigned int pmu,
				   struct pmcctl_error *err);
int event_list_add_formula(struct event_list *list, const char *label, const char *text,
			   struct pmcctl_error *err);

/* The end of a list and of its notes, to go back to if what follows fails */
struct list_mark {
	size_t nr;
	size_t nr_notes;
	unsigned int nr_tags;
	unsigned int nr_groups;
	size_t nr_formulas;
	size_t nr_foreign;
};

struct list_mark list_mark(const struct event_list *list, const struct notes *notes);
void list_rewind(struct event_list *list, struct notes *notes, const struct list_mark *mark);

#endif /* PMCCTL_EVENTS_H */
