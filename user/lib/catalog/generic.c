// SPDX-License-Identifier: GPL-2.0
/* perf's generic and cache events: their names here, their values in events/generic.txt. */
#include <stdlib.h>
#include <strings.h>

#include "table.h"

#define MAX_ALIASES 4

/* The first of the names is the one that perf prints. */
struct term {
	const char *names[MAX_ALIASES];
	const char *description;
};

static const struct term plain_events[] = {
	{ { "cycles", "cpu-cycles" }, "Core clock cycles while not halted" },
	{ { "instructions" }, "Instructions retired" },
	{ { "cache-references" },
	  "Cache accesses: last level on Intel, L2 on AMD, L1 loads on POWER" },
	{ { "cache-misses" }, "Cache misses: last level on Intel, L2 on AMD, L1 loads on POWER" },
	{ { "branches", "branch-instructions" }, "Branch instructions retired" },
	{ { "branch-misses" }, "Branch instructions retired that were mispredicted" },
	{ { "bus-cycles" }, "Ticks of the bus or crystal clock while not halted" },
	{ { "ref-cycles" }, "Cycles at the nominal frequency while not halted" },
	{ { "stalled-cycles-frontend", "idle-cycles-frontend" },
	  "Cycles in which the front end delivered nothing" },
	{ { "stalled-cycles-backend", "idle-cycles-backend" },
	  "Cycles in which the back end made no progress" },
	{ { "slots" }, "Issue slots: cycles times the width of the pipeline" },
	{},
};

static const struct term caches[] = {
	{ { "L1-dcache", "l1-d", "l1d", "L1-data" }, "the level 1 data cache" },
	{ { "L1-icache", "l1-i", "l1i", "L1-instruction" }, "the level 1 instruction cache" },
	{ { "LLC", "L2" }, "the last-level cache" },
	{ { "dTLB", "d-tlb", "Data-TLB" }, "the data TLB" },
	{ { "iTLB", "i-tlb", "Instruction-TLB" }, "the instruction TLB" },
	{ { "branch", "bpu", "btb", "bpc" }, "the branch predictor" },
	{ { "node" }, "the memory of this NUMA node" },
	{},
};

/* The second name is the plural. */
static const struct term operations[] = {
	{ { "load", "loads", "read" }, "Reads" },
	{ { "store", "stores", "write" }, "Writes" },
	{ { "prefetch", "prefetches", "speculative-read", "speculative-load" }, "Prefetches" },
	{},
};

enum {
	ACCESSED,
	MISSED
};

static const struct term results[] = {
	[ACCESSED] = { { "refs", "Reference", "ops", "access" }, "went to" },
	[MISSED] = { { "misses", "miss" }, "missed" },
	{},
};

struct generic_name {
	const struct term *plain;
	const struct term *cache;
	const struct term *operation;
	const struct term *result;
};

/* The term that @text starts with, up to a dash or the end. Moves @text there. */
static const struct term *take_term(const struct term *terms, const char **text)
{
	for (const struct term *term = terms; term->description; term++) {
		for (int i = 0; i < MAX_ALIASES && term->names[i]; i++) {
			const size_t len = strlen(term->names[i]);

			if (!strncasecmp(*text, term->names[i], len) && strchr("-", (*text)[len])) {
				*text += len;
				return term;
			}
		}
	}
	return NULL;
}

/* As in perf, the operation and the result come in either order, and each may be left out. */
static bool parse_name(const char *text, struct generic_name *name)
{
	*name = (struct generic_name){ .plain = take_term(plain_events, &text) };
	if (name->plain)
		return !*text;
	name->cache = take_term(caches, &text);
	if (!name->cache)
		return false;
	while (*text++) {
		const struct term *operation = take_term(operations, &text);
		const struct term **slot = operation ? &name->operation : &name->result;

		if (*slot)
			return false;
		*slot = operation ?: take_term(results, &text);
		if (!*slot)
			return false;
	}
	name->operation = name->operation ?: operations;
	name->result = name->result ?: &results[ACCESSED];
	return true;
}

bool catalog_is_generic_name(const char *name)
{
	struct generic_name parts;

	return parse_name(name, &parts);
}

const char *catalog_generic_name(const char *alias, char buf[TABLE_KEY_LEN])
{
	struct generic_name name;
	bool missed;

	if (!parse_name(alias, &name))
		return NULL;
	if (name.plain)
		return name.plain->names[0];
	missed = name.result == &results[MISSED];
	snprintf(buf, TABLE_KEY_LEN, "%s-%s%s", name.cache->names[0],
		 name.operation->names[!missed], missed ? "-misses" : "");
	return buf;
}

char *catalog_generic_description(const char *alias)
{
	struct generic_name name;
	char *text;

	if (!parse_name(alias, &name))
		return NULL;
	if (name.plain)
		return strdup(name.plain->description);
	if (asprintf(&text, "%s that %s %s", name.operation->description, name.result->description,
		     name.cache->description) < 0)
		return NULL;
	return text;
}

static const char *vendor_word(u32 vendor)
{
	if (vendor == PMCMOD_VENDOR_INTEL)
		return "intel";
	return vendor == PMCMOD_VENDOR_AMD ? "amd" : "";
}

/* Whether the heading "[a b c]" names @pmu's vendor, or its table, or else its model. */
static bool section_applies(char *heading, const struct target_pmu *pmu)
{
	const char *vendor = vendor_word(pmu->hw.vendor);
	const char *table = strcmp(pmu->table, "intel-generic") ? pmu->table : pmu->model;
	const char *word;

	while ((word = strsep(&heading, "[ ]"))) {
		if (*word && (!strcmp(word, table) || !strcmp(word, vendor)))
			return true;
	}
	return false;
}

/*
 * Skips to the next heading without parsing. Every run reads this file, and nearly all of
 * it is for other CPUs.
 */
static void skip_section(struct lines *lines)
{
	for (char *end; *lines->next != '[' && (end = strchr(lines->next, '\n'));) {
		lines->next = end + 1;
		lines->number++;
	}
}

/* A later line for a name replaces an earlier one. */
static int read_values(struct table *values, struct lines *lines, const struct target_pmu *pmu,
		       struct pmcctl_error *err)
{
	struct table_row row;
	bool applies = false;
	char *line;

	if (table_parse_header(lines, err))
		return -1;
	while ((line = lines_next(lines))) {
		if (*line == '[')
			applies = section_applies(line, pmu);
		else if (applies && *line != '#' &&
			 (table_parse_row(line, &row, err) || table_put(values, &row, err)))
			return lines_error_context(lines, err);
		if (!applies)
			skip_section(lines);
	}
	return 0;
}

static void inherit_counters(const struct table *table, struct table_row *row)
{
	for (size_t i = 0; i < table->nr && !row->entry.counters; i++) {
		const struct table_row *same_code = &table->rows[i];

		if (same_code->entry.code == row->entry.code) {
			row->entry.counters = same_code->entry.counters;
			row->counters_smt_off = same_code->counters_smt_off;
		}
	}
}

int catalog_add_generic(struct table *table, const struct target_pmu *pmu, struct pmcctl_error *err)
{
	char *text = strdup(catalog_builtin("generic"));
	struct lines lines = { .path = "generic", .text = text, .next = text };
	struct table values = { .is_small = true };
	int ret;

	if (table_adopt(table, text, err))
		return -1;
	ret = read_values(&values, &lines, pmu, err);
	for (size_t i = 0; i < values.nr && !ret; i++) {
		struct table_row *row = &values.rows[i];

		/* An imported event may have taken the name: OProfile has a CYCLES. */
		if (table_find(table, row->entry.name))
			continue;
		row->entry.flags |= CATALOG_GENERIC;
		inherit_counters(table, row);
		ret = table_put(table, row, err);
	}
	table_free(&values);
	return ret;
}
