// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/lines.h"
#include "base/sysfs.h"
#include "base/text.h"
#include "base/textbuf.h"
#include "base/words.h"
#include "event/events.h"
#include "pmu.h"

/* The kernel writes a page at most, and no list of CPUs or terms comes near that. */
#define FILE_LEN 4096

struct reader {
	const char *dir;
	struct driver_event *event;
	struct driver_part *part;
	struct pmcctl_error *err;
};

static const char *pmu_name(const char *dir)
{
	return strrchr(dir, '/') + 1;
}

int pmu_find(const char *root, const char *name, glob_t *found, struct pmcctl_error *err)
{
	static const char *const prefixes[] = { "", "uncore_" };
	static const char *const suffixes[] = { "", "_[0-9]*", "[0-9]*" };
	char pattern[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(prefixes) * ARRAY_SIZE(suffixes); i++) {
		int ret;

		snprintf(pattern, sizeof(pattern), "%s/%s%s%s", root,
			 prefixes[i / ARRAY_SIZE(suffixes)], name,
			 suffixes[i % ARRAY_SIZE(suffixes)]);
		ret = *name && *name != '.' ? glob(pattern, 0, NULL, found) : GLOB_NOMATCH;
		if (ret != GLOB_NOMATCH)
			return ret ? error_nomem(err) : 0;
	}
	error_format(err, PMCMOD_REASON_UNSUPPORTED, "this machine has no PMU '%s'", name);
	return error_hint(err, "%s lists those that the kernel has a driver for.", root);
}

int pmu_find_by_event(const char *root, const char *name, glob_t *found, struct pmcctl_error *err)
{
	char pattern[PATH_MAX];
	bool is_cores = false;
	int ret;

	snprintf(pattern, sizeof(pattern), "%s/*/events/%s", root, name);
	ret = *name && !strpbrk(name, "/.*?[\\") ? glob(pattern, 0, NULL, found) : GLOB_NOMATCH;
	if (ret && ret != GLOB_NOMATCH)
		return error_nomem(err);
	for (size_t i = 0; !ret && i < found->gl_pathc; i++) {
		char *path = found->gl_pathv[i];

		path[strlen(path) - strlen("/events/") - strlen(name)] = '\0';
		is_cores |= word_in(pmu_name(path), "cpu cpu_*");
	}
	if (!ret && !is_cores)
		return 0;
	if (!ret)
		globfree(found);
	return error_set(err, PMCMOD_REASON_UNKNOWN_EVENT, "the kernel has no such event");
}

static __u64 *find_config(struct perf_event_attr *attr, const char *name)
{
	if (!strcmp(name, "config"))
		return &attr->config;
	if (!strcmp(name, "config1"))
		return &attr->config1;
	return strcmp(name, "config2") ? NULL : &attr->config2;
}

/* @format is like "config:0-7,32-35". The bits of @value fill its ranges from the lowest. */
static int set_field(const struct reader *r, const char *key, char *format, u64 value)
{
	__u64 *config = find_config(&r->part->attr, strsep(&format, ":"));
	struct cpulist bits = {};
	unsigned int bit;

	if (!config || !format || cpulist_parse(&bits, format, r->err) ||
	    cpulist_next(&bits, 64) != CPULIST_MAX)
		return error_set(r->err, PMCMOD_REASON_UNSUPPORTED,
				 "the format of %s's term '%s' is not understood", pmu_name(r->dir),
				 key);
	cpulist_for_each(bit, &bits) {
		*config = (*config & ~BIT_ULL(bit)) | (value & 1) << bit;
		value >>= 1;
	}
	if (value)
		return error_set(r->err, PMCMOD_REASON_INVALID, "%s has only %u bits", key,
				 hweight64(bits.words[0]));
	return 0;
}

/* Adds the names in the PMU's @folder, but for those of an event's scale and unit. */
static void list_names(const struct reader *r, const char *folder, struct textbuf *out)
{
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/%s/*", r->dir, folder);
	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *name = pmu_name(found.gl_pathv[i]);

		if (!strchr(name, '.'))
			textbuf_add(out, "%s%s", out->len ? ", " : "", name);
	}
	globfree(&found);
}

/* A PMU shows only the events that this CPU has, so a missing one of these is no mistake. */
static bool is_optional_event(const char *name)
{
	return word_in(name, "tsc aperf mperf pperf smi ptsc irperf cpu_thermal_margin") ||
	       word_in(name,
		       "energy-cores energy-core energy-pkg energy-ram energy-gpu energy-psys") ||
	       (name[0] == 'c' && strstr(name, "-residency"));
}

static int refuse_term(const struct reader *r, const char *key)
{
	char names[PMCCTL_TEXT_LEN / 2];
	struct textbuf out = textbuf_init(names, sizeof(names));

	list_names(r, "events", &out);
	list_names(r, "format", &out);
	error_format(r->err,
		     is_optional_event(key) ? PMCMOD_REASON_UNSUPPORTED
					    : PMCMOD_REASON_UNKNOWN_EVENT,
		     "%s has no '%s' on this machine", pmu_name(r->dir), key);
	return error_hint(r->err, "Its events and terms are %s.", out.len ? names : "config alone");
}

/* Returns 1 if the PMU has no such field. */
static int read_field(const struct reader *r, const char *key, const char *text)
{
	__u64 *config = find_config(&r->part->attr, key);
	char format[256];
	u64 value = 1;

	if (word_in(key, "name period freq"))
		return 0;
	if (!config && (!*key || sysfs_read(format, sizeof(format), "%s/format/%s", r->dir, key)))
		return 1;
	if (text && !text_to_u64(text, 0, &value))
		return error_set(r->err, PMCMOD_REASON_INVALID, "%s takes a number, not '%s'", key,
				 text);
	if (!config)
		return set_field(r, key, format, value);
	*config = value;
	return 0;
}

/* Cuts the next term off @text. Returns its key, and sets @value, which may be NULL. */
static char *next_term(char **text, char **value)
{
	char *key = *text, *end = find_unquoted(key, ",");

	*text = *end ? end + 1 : NULL;
	*end = '\0';
	*value = key;
	strsep(value, "=");
	if (*value)
		*value = lines_trim(*value);
	return lines_trim(key);
}

/*
 * Reads the terms of an event that sysfs lists for the PMU. The user's own @terms must
 * supply any whose value is "?".
 */
static int read_alias(const struct reader *r, const char *name, const char *terms)
{
	char text[FILE_LEN], *rest = text, *value;

	if (!*name || sysfs_read(text, sizeof(text), "%s/events/%s", r->dir, name))
		return refuse_term(r, name);
	while (rest) {
		const char *key = next_term(&rest, &value);
		const bool is_parameter = value && !strcmp(value, "?");
		int ret;

		if (is_parameter && !strstr(terms, key))
			return error_set(r->err, PMCMOD_REASON_INVALID, "%s needs a value for %s",
					 name, key);
		ret = is_parameter ? 0 : read_field(r, key, value);
		if (ret)
			return ret < 0 ? -1 : refuse_term(r, key);
	}
	sysfs_read(r->event->unit, sizeof(r->event->unit), "%s/events/%s.unit", r->dir, name);
	if (!sysfs_read(text, sizeof(text), "%s/events/%s.scale", r->dir, name))
		r->event->scale = text_to_double(text, NULL);
	return 0;
}

/*
 * Reads @terms once. A second pass with @fields_only lets the user's fields override those
 * of a named event, whatever their order.
 */
static int read_pass(const struct reader *r, const char *terms, bool fields_only)
{
	char copy[EVENT_MAX_INPUT + 1], *rest = copy, *value;

	snprintf(copy, sizeof(copy), "%s", terms);
	while (rest && *terms) {
		const char *key = next_term(&rest, &value);
		int ret = read_field(r, key, value);

		if (ret > 0 && value)
			ret = refuse_term(r, key);
		if (ret > 0 && !fields_only)
			ret = read_alias(r, key, terms);
		if (ret < 0)
			return -1;
	}
	return 0;
}

int pmu_read_terms(const char *dir, const char *terms, struct driver_event *event,
		   struct driver_part *part, struct pmcctl_error *err)
{
	const struct reader reader = { dir, event, part, err };
	char text[FILE_LEN];

	if (sysfs_read(text, sizeof(text), "%s/type", dir))
		return error_errno(err, "cannot read %s/type", dir);
	part->attr.type = strtoul(text, NULL, 10);
	part->is_uncore = !sysfs_read(text, sizeof(text), "%s/cpumask", dir);
	if (part->is_uncore && *text && cpulist_parse(&part->cpus, text, err))
		return -1;
	return read_pass(&reader, terms, false) ?: read_pass(&reader, terms, true);
}
