/* SPDX-License-Identifier: GPL-2.0 */
/* stat --markers: the command's processes leave their files in a private folder, run by run. */
#ifndef PMCCTL_STAT_MARKERS_H
#define PMCCTL_STAT_MARKERS_H

#include "../markers/show.h"
#include "passes.h"

/* A zeroed stat_markers is closed. */
struct stat_markers {
	char *root;
	char *dir; /* in @root */
	u64 *runs_by_tag;
	struct marker_totals totals;
	struct marker_view view;
};

/* The caller closes @markers even on failure. */
int stat_markers_open(struct stat_markers *markers, const struct passes *passes, bool by_thread,
		      struct pmcctl_error *err);
void stat_markers_close(struct stat_markers *markers);

/* Turns markers on, with the events of @pass, for the next command that is forked. */
int stat_markers_export(const struct stat_markers *markers, const struct passes *passes,
			size_t pass, struct pmcctl_error *err);
void stat_markers_unexport(void);
/* Adds the files of one run to the totals. @whole is what stat's session counted in that run. */
int stat_markers_collect(struct stat_markers *markers, const struct passes *passes, size_t pass,
			 const struct reading *whole, struct cli *cli);
/* Opens the view. Sets *@flags to those of all the counts. */
int stat_markers_finish(struct stat_markers *markers, const struct passes *passes, u32 *flags,
			struct cli *cli);

#endif /* PMCCTL_STAT_MARKERS_H */
