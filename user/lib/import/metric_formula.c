// SPDX-License-Identifier: GPL-2.0
#include <pmcmod/types.h>
#include <string.h>

#include "base/words.h"
#include "metric_formula.h"

#define DIGITS "0123456789"
#define WORD   "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_." DIGITS

/* Guests lack the fixed counter that this name stands for. */
#define FIXED_SLOTS   "TOPDOWN.SLOTS"
#define GENERAL_SLOTS "TOPDOWN.SLOTS_P"

static const char *const intel_events[][2] = {
	{ "PERF_METRICS.RETIRING", "topdown-retiring" },
	{ "PERF_METRICS.BAD_SPECULATION", "topdown-bad-spec" },
	{ "PERF_METRICS.FRONTEND_BOUND", "topdown-fe-bound" },
	{ "PERF_METRICS.BACKEND_BOUND", "topdown-be-bound" },
	{ "PERF_METRICS.HEAVY_OPERATIONS", "topdown-heavy-ops" },
	{ "PERF_METRICS.BRANCH_MISPREDICTS", "topdown-br-mispredict" },
	{ "PERF_METRICS.FETCH_LATENCY", "topdown-fetch-lat" },
	{ "PERF_METRICS.MEMORY_BOUND", "topdown-mem-bound" },
	{ FIXED_SLOTS ":perf_metrics", GENERAL_SLOTS },
	{ FIXED_SLOTS, GENERAL_SLOTS },
	{ "TSC", "msr@tsc@" },
	{},
};

static const char *const intel_constants[][2] = {
	{ "HYPERTHREADING_ON", "#smt_on" },
	{ "THREADS_PER_CORE", "(1 + #smt_on)" },
	{ "DURATIONTIMEINSECONDS", "duration_time" },
	{ "DURATIONTIMEINMILLISECONDS", "(1000 * duration_time)" },
	{ "SYSTEM_TSC_FREQ", "#system_tsc_freq" },
	{ "SOCKET_COUNT", "#num_packages" },
	{ "CORES_PER_SOCKET", "(#num_cores / #num_packages)" },
	{ "system.sockets[0].cpus.count * system.socket_count", "#num_cpus_online" },
	{},
};

static bool is_word(const char *text, size_t len, const char *word)
{
	return len == strlen(word) && !strncmp(text, word, len);
}

static const char *look_up(const char *const table[][2], const char *text, size_t len)
{
	for (; **table; table++) {
		if (is_word(text, len, (*table)[0]))
			return (*table)[1];
	}
	return NULL;
}

/* The length of the word or number at @text, with the sign of any exponent */
static size_t word_length(const char *text)
{
	const size_t len = strspn(text, WORD);

	if (len > 1 && strspn(text, DIGITS ".") == len - 1 && strchr("eE", text[len - 1]) &&
	    text[len] == '-')
		return len + 1 + strspn(text + len + 1, DIGITS);
	return len;
}

/*
 * Writes one symbol, and returns what follows it. A minus gets a space after it, since in
 * the vendors' formulas it always subtracts. Line ends become spaces, since our formulas
 * are one line.
 */
static const char *write_symbol(const char *text, FILE *out)
{
	if (*text == '\\' && text[1] && !strchr(BLANKS, text[1])) {
		fprintf(out, "%.2s", text);
		return text + 2;
	}
	/* Intel writes "> =". */
	if (strchr("<>", *text) && skip_prefix(text + 1, " =")) {
		fprintf(out, "%c=", *text);
		return text + 3;
	}
	fputc(strchr(BLANKS, *text) ? ' ' : *text, out);
	if (*text == '-' && text[1] != ' ')
		fputc(' ', out);
	return text + 1;
}

void write_perf_formula(const char *text, FILE *out)
{
	while (*text) {
		const size_t len = word_length(text);

		if (!len) {
			text = write_symbol(text, out);
			continue;
		}
		/* The metric is stored for one core type. */
		if (skip_prefix(text, "cpu_core@") || skip_prefix(text, "cpu_atom@"))
			fputs("cpu", out);
		else if (is_word(text, len, FIXED_SLOTS))
			fputs(GENERAL_SLOTS, out);
		else if (is_word(text, len, "TSC"))
			fputs("msr@tsc@", out);
		else
			fprintf(out, "%.*s", (int)len, text);
		text += len;
	}
}

/* The member @key of the object in @list that has this alias, or NULL */
static const char *find_alias(const json_t *list, const char *alias, size_t len, const char *key)
{
	const json_t *item;
	size_t i;

	json_array_foreach(list, i, item) {
		if (is_word(alias, len, member_text(item, "Alias")))
			return member_text(item, key);
	}
	return NULL;
}

/* @rest is what follows its alias in the formula. */
static bool write_intel_event(const char *name, const char *rest, FILE *out)
{
	const char *latency = strstr(name, ":retire_latency");

	/* This is the sum over a core's threads. */
	if (strstr(name, ":percore") || name[strspn(name, WORD ":=")])
		return false;
	/* Intel's formulas take a negative latency to mean that none was sampled. */
	if (latency && skip_prefix(rest, " > = 0"))
		fputs("(0 - 1)", out);
	else if (latency)
		fprintf(out, "%.*s:R", (int)(latency - name), name);
	else
		fputs(look_up(intel_events, name, strlen(name)) ?: name, out);
	return true;
}

static bool write_intel_constant(const json_t *metric, const char *name, FILE *out)
{
	const char *text = look_up(intel_constants, name, strlen(name));

	/*
	 * The top-down formulas divide this by the time: they mean the ticks, and not their
	 * rate.
	 */
	if (!strcmp(name, "SYSTEM_TSC_FREQ") && !strcmp(member_text(metric, "Category"), "TMA"))
		text = "msr@tsc@";
	else if (*name && !name[strspn(name, DIGITS ".")])
		text = name;
	return text && fputs(text, out) >= 0;
}

static bool write_intel_word(const json_t *metric, const char *text, size_t len, FILE *out)
{
	const char *event = find_alias(json_object_get(metric, "Events"), text, len, "Name");
	const char *constant = find_alias(json_object_get(metric, "Constants"), text, len, "Name");
	const char *bare = look_up(intel_constants, text, len);

	/* "a[0]" is the count of one uncore unit. */
	if (text[len] == '[')
		return false;
	if (event)
		return write_intel_event(event, text + len, out);
	if (constant)
		return write_intel_constant(metric, constant, out);
	fprintf(out, "%.*s", bare ? (int)strlen(bare) : (int)len, bare ?: text);
	return true;
}

bool write_intel_formula(const json_t *metric, FILE *out)
{
	for (const char *text = member_text(metric, "Formula"); *text;) {
		const size_t len = word_length(text);

		if (len && !write_intel_word(metric, text, len, out))
			return false;
		text = len ? text + len : write_symbol(text, out);
	}
	return true;
}

bool write_intel_threshold(const json_t *threshold, const json_t *names, FILE *out)
{
	const json_t *aliases = json_object_get(threshold, "ThresholdMetrics");

	for (const char *text = member_text(threshold, "Formula"); *text;) {
		const size_t len = word_length(text);
		const char *legacy = len ? find_alias(aliases, text, len, "Value") : NULL;
		const char *name = legacy ? member_text(names, legacy) : "";

		if (!*name && len && !strchr(DIGITS, *text))
			return false;
		if (*name)
			fputs(name, out);
		else
			fprintf(out, "%.*s", (int)len, text);
		text = len ? text + len : write_symbol(text, out);
	}
	return true;
}
