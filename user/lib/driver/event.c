// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "base/words.h"
#include "event/events.h"
#include "pmu.h"

/* PERF_COUNT_SW_CGROUP_SWITCHES, which headers before Linux 5.13 lack */
#define SOFTWARE_CGROUP_SWITCHES 11

static const struct named_event {
	const char *names;
	enum driver_kind kind;
	u64 config;
} named_events[] = {
	{ "cpu-clock", DRIVER_PERF, PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", DRIVER_PERF, PERF_COUNT_SW_TASK_CLOCK },
	{ "page-faults faults", DRIVER_PERF, PERF_COUNT_SW_PAGE_FAULTS },
	{ "context-switches cs", DRIVER_PERF, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cpu-migrations migrations", DRIVER_PERF, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "minor-faults page-faults-min", DRIVER_PERF, PERF_COUNT_SW_PAGE_FAULTS_MIN },
	{ "major-faults page-faults-maj", DRIVER_PERF, PERF_COUNT_SW_PAGE_FAULTS_MAJ },
	{ "alignment-faults", DRIVER_PERF, PERF_COUNT_SW_ALIGNMENT_FAULTS },
	{ "emulation-faults", DRIVER_PERF, PERF_COUNT_SW_EMULATION_FAULTS },
	{ "dummy", DRIVER_PERF, PERF_COUNT_SW_DUMMY },
	{ "bpf-output", DRIVER_PERF, PERF_COUNT_SW_BPF_OUTPUT },
	{ "cgroup-switches", DRIVER_PERF, SOFTWARE_CGROUP_SWITCHES },
	{ "duration-time", DRIVER_DURATION, 0 },
	{ "user-time", DRIVER_USER_TIME, 0 },
	{ "system-time", DRIVER_SYSTEM_TIME, 0 },
};

/* One input, cut up as HEAD/TERMS/MODIFIERS or as HEAD:MODIFIERS */
struct parser {
	struct driver_events *list;
	const char *label;
	struct pmcctl_error *err;
	char head[EVENT_MAX_INPUT + 1];
	const char *terms; /* or NULL */
	char *modifiers;
};

static void cut_input(struct parser *p, const char *input)
{
	char *mark;

	snprintf(p->head, sizeof(p->head), "%s", input);
	mark = p->head + strcspn(p->head, "/:");
	if (*mark == '/') {
		*mark = '\0';
		p->terms = mark + 1;
		mark = find_unquoted(p->terms, "/");
	}
	p->modifiers = *mark ? mark + 1 : mark;
	*mark = '\0';
}

static void drop_events(struct driver_events *list, size_t nr_kept)
{
	while (list->nr > nr_kept) {
		list->nr--;
		free(list->events[list->nr].label);
		free(list->events[list->nr].parts);
	}
}

void driver_events_free(struct driver_events *list)
{
	drop_events(list, 0);
	free(list->events);
	list->events = NULL;
}

static struct driver_event *add_event(const struct parser *p, const char *label, size_t nr_parts)
{
	struct driver_events *list = p->list;
	struct driver_event *event = reallocarray(list->events, list->nr + 1, sizeof(*event));

	if (event) {
		list->events = event;
		event += list->nr++;
		*event = (struct driver_event){
			.label = strdup(label),
			.parts = calloc(nr_parts, sizeof(*event->parts)),
			.nr_parts = nr_parts,
		};
	}
	if (event && event->label && event->parts)
		return event;
	error_format_nomem(p->err);
	return NULL;
}

/* perf's other letters concern sampling or the choice of counters, and change no count here. */
static int apply_modifiers(const struct parser *p, struct perf_event_attr *attr)
{
	const char *letters = p->modifiers;
	const char bad = letters[strspn(letters, ":ukhGHIpPDSWeb")];

	if (bad) {
		error_format(p->err, PMCMOD_REASON_INVALID, "there is no modifier '%c'", bad);
		return error_hint(p->err, "This event takes perf's letters, such as :u and :k.");
	}
	if (strpbrk(letters, "ukh")) {
		attr->exclude_user = !strchr(letters, 'u');
		attr->exclude_kernel = !strchr(letters, 'k');
		attr->exclude_hv = !strchr(letters, 'h');
	}
	if (strpbrk(letters, "GH")) {
		attr->exclude_guest = !strchr(letters, 'G');
		attr->exclude_host = !strchr(letters, 'H');
	}
	attr->exclude_idle = !!strchr(letters, 'I');
	return 0;
}

/* libpfm4 writes PERF_COUNT_SW_TASK_CLOCK for perf's task-clock. */
static const struct named_event *find_named(const char *text)
{
	char name[EVENT_MAX_INPUT + 1];

	snprintf(name, sizeof(name), "%s", name_skip(text, "perf_count_sw_") ?: text);
	lower_case(name);
	for (char *c = name; (c = strchr(c, '_'));)
		*c = '-';
	for (size_t i = 0; i < ARRAY_SIZE(named_events); i++) {
		if (word_in(name, named_events[i].names))
			return &named_events[i];
	}
	return NULL;
}

static int add_named(const struct parser *p, const struct named_event *named)
{
	struct driver_event *event = add_event(p, p->label, 1);

	if (!event)
		return -1;
	event->kind = named->kind;
	event->parts->attr.type = PERF_TYPE_SOFTWARE;
	event->parts->attr.config = named->config;
	if (named->kind != DRIVER_PERF) {
		strcpy(event->unit, "ns");
	} else if (named->config <= PERF_COUNT_SW_TASK_CLOCK) {
		strcpy(event->unit, "msec");
		event->scale = 1e-6;
	}
	return apply_modifiers(p, &event->parts->attr);
}

static int add_instances(const struct parser *p, const char *label, char *const *dirs, size_t nr)
{
	struct driver_event *event = add_event(p, label, nr);

	if (!event)
		return -1;
	for (size_t i = 0; i < nr; i++) {
		if (pmu_read_terms(dirs[i], p->terms ?: p->head, event, &event->parts[i], p->err) ||
		    apply_modifiers(p, &event->parts[i].attr))
			return -1;
	}
	return 0;
}

/* An input without terms may be the bare name of some PMU's event, as energy-pkg is. */
static int find_pmus(const struct parser *p, glob_t *found)
{
	if (!p->terms)
		return pmu_find_by_event(PMU_DEVICES, p->head, found, p->err);
	return pmu_find(PMU_DEVICES, p->head, found, p->err);
}

static bool has_pmu(const struct parser *p)
{
	glob_t found;

	if (find_pmus(p, &found))
		return false;
	globfree(&found);
	return true;
}

static int add_pmu_event(const struct parser *p, bool merge)
{
	char label[2 * EVENT_MAX_INPUT];
	glob_t found;
	int ret = 0;

	if (find_pmus(p, &found))
		return -1;
	if (merge || found.gl_pathc == 1) {
		ret = add_instances(p, p->label, found.gl_pathv, found.gl_pathc);
	} else {
		for (size_t i = 0; i < found.gl_pathc && !ret; i++) {
			snprintf(label, sizeof(label), "%s [%s]", p->label,
				 strrchr(found.gl_pathv[i], '/') + 1);
			ret = add_instances(p, label, &found.gl_pathv[i], 1);
		}
	}
	globfree(&found);
	return ret;
}

/* Sets @dir to the folder of all tracepoints. */
static int find_tracepoints(char dir[PATH_MAX], struct pmcctl_error *err)
{
	const bool mounted = sysfs_find_mount("tracefs", dir);

	if (mounted)
		snprintf(dir + strlen(dir), PATH_MAX - strlen(dir), "/events");
	else
		snprintf(dir, PATH_MAX, "/sys/kernel/debug/tracing/events");
	if (!faccessat(AT_FDCWD, dir, X_OK, AT_EACCESS))
		return 0;
	if (mounted) {
		error_format(err, PMCMOD_REASON_PERMISSION, "the tracepoints in %s may not be read",
			     dir);
		return error_hint(err, "Run as root.");
	}
	error_format(err, PMCMOD_REASON_UNSUPPORTED,
		     "tracefs, which lists the tracepoints, is not mounted");
	return error_hint(err, "Run 'mount -t tracefs none /sys/kernel/tracing'.");
}

/* @path is that of the tracepoint's id. Without @label, it goes by its own name. */
static int add_tracepoint(const struct parser *p, char *path, size_t dir_len, const char *label)
{
	struct driver_event *event;
	char id[24];

	if (sysfs_read(id, sizeof(id), "%s", path))
		return error_errno(p->err, "cannot read %s", path);
	*strrchr(path, '/') = '\0';
	*strrchr(path, '/') = ':';
	event = add_event(p, label ?: path + dir_len + 1, 1);
	if (!event)
		return -1;
	event->parts->attr.type = PERF_TYPE_TRACEPOINT;
	event->parts->attr.config = strtoull(id, NULL, 10);
	return apply_modifiers(p, &event->parts->attr);
}

static int glob_tracepoints(const char *dir, const char *system, const char *name, glob_t *found)
{
	char *pattern;
	int ret;

	if (asprintf(&pattern, "%s/%s/%s/id", dir, system, name) < 0)
		return GLOB_NOSPACE;
	ret = strchr(name, '/') ? GLOB_NOMATCH : glob(pattern, 0, NULL, found);
	free(pattern);
	return ret;
}

static int add_tracepoints(struct parser *p)
{
	const char *name = strsep(&p->modifiers, ":");
	const bool has_wildcards = strpbrk(p->head, "*?[") || strpbrk(name, "*?[");
	char dir[PATH_MAX];
	glob_t found;
	int ret;

	p->modifiers = p->modifiers ?: "";
	if (find_tracepoints(dir, p->err))
		return -1;
	ret = glob_tracepoints(dir, p->head, name, &found);
	if (ret == GLOB_NOMATCH) {
		error_format(p->err, PMCMOD_REASON_UNKNOWN_EVENT,
			     "this kernel has no such tracepoint");
		return error_hint(p->err, "%s lists them.", dir);
	}
	if (ret)
		return error_nomem(p->err);
	for (size_t i = 0; i < found.gl_pathc && !ret; i++)
		ret = add_tracepoint(p, found.gl_pathv[i], strlen(dir),
				     has_wildcards ? NULL : p->label);
	globfree(&found);
	return ret;
}

static int add_input(struct parser *p, bool merge)
{
	const bool is_named = !p->terms || word_in(p->head, "software tool");
	const struct named_event *named = is_named ? find_named(p->terms ?: p->head) : NULL;

	if (named)
		return add_named(p, named);
	if (p->terms || !*p->modifiers || has_pmu(p))
		return add_pmu_event(p, merge);
	return add_tracepoints(p);
}

int driver_events_parse(struct driver_events *list, const char *input, const char *label,
			bool merge, struct pmcctl_error *err)
{
	struct parser parser = { .list = list, .label = label, .err = err };
	const size_t first = list->nr;

	cut_input(&parser, input);
	if (!add_input(&parser, merge))
		return 0;
	drop_events(list, first);
	return error_context(err, "%s", input);
}

bool driver_knows(const char *input)
{
	struct pmcctl_error ignored;
	struct parser parser = { .err = &ignored };
	char dir[PATH_MAX];
	glob_t found;

	cut_input(&parser, input);
	if (!word_in(parser.head, "cpu cpu_* core") && has_pmu(&parser))
		return true;
	if (parser.terms || !*parser.modifiers || find_tracepoints(dir, &ignored) ||
	    glob_tracepoints(dir, parser.head, strsep(&parser.modifiers, ":"), &found))
		return false;
	globfree(&found);
	return true;
}
