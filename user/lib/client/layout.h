/* SPDX-License-Identifier: GPL-2.0 */
/* Where the module put a session's events, and what its registers hold. */
#ifndef PMCCTL_LAYOUT_H
#define PMCCTL_LAYOUT_H

#include "client.h"

struct reg_list {
	struct {
		char name[PMC_NAME_LEN];
		u64 value;
	} regs[PMC_MAX_REGS + 1];
	unsigned int nr;
};

struct layout_event {
	char label[PMCMOD_MAX_LABEL + 1];
	struct pmc_event hw; /* the code as placed; no counters */
	unsigned int counter;
	unsigned int set;
	unsigned int pmu;
	unsigned int row; /* events of one tag share a row; rows are in the order of their tags */
};

struct layout_set {
	unsigned int pmu;
	size_t first; /* in the layout's events */
	size_t nr;
	struct reg_list regs;
};

struct layout {
	struct layout_set *sets;
	size_t nr_sets;
	struct layout_event *events;
	size_t nr_events;
	unsigned int nr_rows;
};

int layout_get(struct client *client, u64 id, struct layout *layout, struct pmcctl_error *err);
void layout_free(struct layout *layout);
/* The event of @row on core type @pmu, or on any if that is -1; NULL if there is none. */
const struct layout_event *layout_find(const struct layout *layout, unsigned int row, int pmu);
unsigned int layout_nr_core_types(const struct layout *layout);
/* Whether some core type has more than one set. */
bool layout_rotates(const struct layout *layout);

/* Reads the registers now, and calls @fn for each CPU that is counting. */
typedef void layout_regs_fn(unsigned int cpu, const struct reg_list *regs, void *arg);
int layout_read_regs(struct client *client, u64 id, layout_regs_fn *fn, void *arg,
		     struct pmcctl_error *err);

#endif /* PMCCTL_LAYOUT_H */
