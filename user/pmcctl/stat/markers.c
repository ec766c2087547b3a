// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "marker/description.h"
#include "markers.h"

struct collection {
	struct stat_markers *markers;
	struct cli *cli;
	u32 unverified_flags;
};

static int check_passes(const struct passes *passes, struct pmcctl_error *err)
{
	if (!passes->nr_shown)
		return error_set(err, PMCMOD_REASON_USAGE,
				 "--markers needs an event of the CPU's own counters");
	for (size_t i = 0; i < passes->nr; i++) {
		if (!subset_check(&passes->events, &passes->subsets[i], PMC_PLAN_PER_TASK, err))
			continue;
		if (err->reason == PMCMOD_REASON_CONFLICT)
			error_format_hint(
				err,
				"Markers take no turns on the counters. Name fewer events, or add --passes.");
		return -1;
	}
	return 0;
}

static char *make_dir(const char *parent, mode_t mode, struct pmcctl_error *err)
{
	char *path;

	if (asprintf(&path, "%s/pmcctl-XXXXXX", parent) < 0) {
		error_format_nomem(err);
		return NULL;
	}
	if (mkdtemp(path) && !chmod(path, mode))
		return path;
	error_format_errno(err, "cannot make a folder for the markers in %s", parent);
	error_format_hint(err, "Set TMPDIR to a folder that you may write to.");
	free(path);
	return NULL;
}

/*
 * The command may become another user, so anyone may write to the inner folder. Its name is
 * random and the outer folder cannot be listed, so others cannot find it.
 */
int stat_markers_open(struct stat_markers *markers, const struct passes *passes, bool by_thread,
		      struct pmcctl_error *err)
{
	const char *tmp = secure_getenv("TMPDIR");

	if (check_passes(passes, err))
		return -1;
	markers->totals.nr_tags = passes->nr_shown;
	markers->totals.by_thread = by_thread;
	markers->runs_by_tag = calloc(passes->nr_shown, sizeof(*markers->runs_by_tag));
	if (!markers->runs_by_tag)
		return error_nomem(err);
	markers->root = make_dir(tmp && *tmp == '/' ? tmp : "/tmp", 0711, err);
	if (markers->root)
		markers->dir = make_dir(markers->root, 01733, err);
	return markers->dir ? 0 : -1;
}

static int remove_file(const char *path, void *unused)
{
	(void)unused;
	unlink(path);
	return 0;
}

void stat_markers_close(struct stat_markers *markers)
{
	struct pmcctl_error ignored;

	if (markers->dir) {
		marker_files_visit(markers->dir, remove_file, NULL, &ignored);
		rmdir(markers->dir);
	}
	if (markers->root)
		rmdir(markers->root);
	free(markers->dir);
	free(markers->root);
	free(markers->runs_by_tag);
	marker_view_close(&markers->view);
	marker_totals_free(&markers->totals);
}

int stat_markers_export(const struct stat_markers *markers, const struct passes *passes,
			size_t pass, struct pmcctl_error *err)
{
	struct subset subset = passes->subsets[pass];
	struct event_list events;
	json_t *json;
	char *codes;
	int ret;

	subset_remove(&subset, passes->nr_shown);
	if (subset_view(&passes->events, &subset, &events, err))
		return -1;
	json = marker_describe_events(&events);
	codes = json_dumps(json, JSON_COMPACT);
	ret = !codes || setenv(MARKER_ENV_CODES, codes, 1) ||
	      setenv(MARKER_ENV_DIR, markers->dir, 1);
	free(codes);
	json_decref(json);
	free(events.events);
	return ret ? error_nomem(err) : 0;
}

void stat_markers_unexport(void)
{
	unsetenv(MARKER_ENV_CODES);
	unsetenv(MARKER_ENV_DIR);
}

/*
 * Returns the flags for the markers of a process that ended without exit(), and so did not
 * verify its counts. stat's own session, @whole, counted that process on the same counters, so
 * it shows any loss.
 */
static u32 flags_for_unverified(const struct reading *whole)
{
	const u32 losses = PMCMOD_COUNT_CLOBBERED | PMCMOD_COUNT_YIELDED | PMCMOD_COUNT_INCOMPLETE;
	u32 flags = 0;

	for (size_t i = 0; i < whole->nr; i++) {
		const struct count *count = &whole->counts[i].count;

		flags |= count->flags & PMCMOD_COUNT_UNDERCOUNTING;
		if ((count->flags & losses) || count->running_ns != count->enabled_ns)
			flags |= COUNT_UNVERIFIED;
	}
	return flags;
}

/* A process that was killed as it made its file must not cost the results of all others. */
static int collect_file(const char *path, void *arg)
{
	const struct collection *collection = arg;
	struct marker_totals *totals = &collection->markers->totals;
	struct cli *cli = collection->cli;
	struct marker_file file;
	struct pmcctl_error why;
	int ret = 0;

	if (marker_file_open(&file, path, &why)) {
		notes_add(&cli->notes, "the markers of a process are lost: %s", why.message);
		totals->flags |= PMCMOD_COUNT_INCOMPLETE;
	} else {
		ret = marker_totals_add(totals, &file, collection->unverified_flags, &cli->notes,
					&cli->err);
	}
	marker_file_close(&file);
	unlink(path);
	return ret;
}

int stat_markers_collect(struct stat_markers *markers, const struct passes *passes, size_t pass,
			 const struct reading *whole, struct cli *cli)
{
	struct collection collection = { markers, cli, flags_for_unverified(whole) };

	if (marker_files_visit(markers->dir, collect_file, &collection, &cli->err))
		return -1;
	marker_totals_end_run(&markers->totals);
	for (unsigned int tag = 0; tag < passes->nr_shown; tag++)
		markers->runs_by_tag[tag] += subset_has(&passes->subsets[pass], tag);
	return 0;
}

int stat_markers_finish(struct stat_markers *markers, const struct passes *passes, u32 *flags,
			struct cli *cli)
{
	struct marker_totals *totals = &markers->totals;

	if (!totals->nr_processes && !totals->nr_refused)
		notes_add(&cli->notes,
			  "the command called no marker, or did so without " MARKER_ENV_DIR
			  " in its environment, or where that folder cannot be reached");
	if (passes->foreign.nr)
		notes_add(&cli->notes, "markers count only the events of the CPU's own counters");
	*flags = marker_totals_finish(totals, markers->runs_by_tag, &cli->notes);
	return marker_view_open(&markers->view, totals, &passes->events, &passes->metrics,
				&cli->notes, &cli->err);
}
