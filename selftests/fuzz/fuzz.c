// SPDX-License-Identifier: GPL-2.0
#include "../host/plan_safety.h"
#include "fuzz.h"
#include "import/import.h"
#include "metric/formula.h"
#include "pack/pack.h"

/* The search for the fewest sets is slow by nature on long lists. */
#define MAX_PACKED 12
#define MAX_KEPT   256

struct catalog *__real_catalog_open(const struct target_pmu *pmu, const char *dir,
				    struct pmcctl_error *err);
typeof(catalog_open) __wrap_catalog_open;
typeof(catalog_close) __wrap_catalog_close;

/* One unknown name opens every model's catalog, which would leave no time for fuzzing. */
struct catalog *__wrap_catalog_open(const struct target_pmu *pmu, const char *dir,
				    struct pmcctl_error *err)
{
	static struct {
		struct pmc_pmu hw;
		struct catalog *catalog;
	} kept[MAX_KEPT];
	size_t i = 0;

	while (kept[i].catalog && memcmp(&kept[i].hw, &pmu->hw, sizeof(pmu->hw)) != 0)
		i++;
	assert(i + 1 < MAX_KEPT && dir && !*dir);
	kept[i].hw = pmu->hw;
	kept[i].catalog = kept[i].catalog ?: __real_catalog_open(pmu, dir, err);
	return kept[i].catalog;
}

void __wrap_catalog_close(struct catalog *catalog)
{
	(void)catalog;
}

static bool is_model(const char *name)
{
	for (size_t i = 0; target_model_at(i); i++) {
		if (!strcmp(name, target_model_at(i)))
			return true;
	}
	return false;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text, *copy = calloc(1, size + 1);
	struct pmcctl_error err;
	struct target target;
	const char *model;

	assert(copy);
	text = memcpy(copy, data, size);
	model = strsep(&text, "\n");
	if (text && is_model(model) &&
	    !target_from_model(&target, model, PMCMOD_ENV_METAL, true, &err))
		fuzz_one(&target, text, copy + size - text);
	free(copy);
	return 0;
}

void write_file(const char *path, const char *text, size_t size)
{
	FILE *file = fopen(path, "w");

	if (!file || fwrite(text, 1, size, file) != size || fclose(file))
		abort();
}

void check_refusal(const struct pmcctl_error *err)
{
	assert(err->reason != PMCMOD_REASON_NONE && err->message[0]);
}

void check_table(const struct table *table)
{
	struct lines lines = { .path = "written" };
	struct pmcctl_error err;
	struct table copy = {};
	size_t size;
	FILE *out = open_memstream(&lines.text, &size);

	if (!out || table_write(table, out, &err) || fclose(out))
		abort();
	lines.next = lines.text;
	if (table_parse(&copy, &lines, 0, &err))
		abort();
	assert(copy.nr == table->nr);
	for (size_t i = 0; i < table->nr; i++) {
		const struct catalog_entry *was = &table->rows[i].entry;
		const struct table_row *row = table_find(&copy, was->name);

		assert(row && row->entry.code == was->code && row->entry.extra == was->extra);
		assert(row->entry.counters == was->counters && row->entry.flags == was->flags);
	}
	table_free(&copy);
}

static void check_packing(const struct event_list *list, struct notes *notes)
{
	struct pmcctl_error err = {};
	struct packing packing;
	size_t placed = 0;

	if (pack_events(list, PACK_ROTATING, 0, &packing, notes, &err)) {
		check_refusal(&err);
		return;
	}
	for (const struct event_set *set = packing.sets; set < packing.sets + packing.nr; set++) {
		assert(plan_is_safe(&list->target->pmus[set->pmu].hw, &set->plan));
		placed += set->nr;
	}
	assert(placed >= list->nr);
	packing_free(&packing);
}

void check_events(const struct target *target, event_reader *reader, const char *source)
{
	struct pmcctl_error err = {};
	struct notes notes = {};
	struct event_list list;

	event_list_init(&list, target, "", 0);
	if (reader(&list, source, &notes, &err)) {
		check_refusal(&err);
		assert(!list.nr && !list.nr_tags && !list.nr_groups && !notes.nr);
	} else if (list.nr <= MAX_PACKED) {
		assert(list.nr);
		check_packing(&list, &notes);
	}
	event_list_free(&list);
	notes_free(&notes);
}

/* What an import would store can be read back. */
static void check_metrics(const struct import_table *table)
{
	struct metric_definitions defs = { .pmu = &table->pmu };
	struct pmcctl_error err = {};
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	fputs(METRICS_HEADER "\n", out);
	for (size_t i = 0; i < table->metrics.nr; i++)
		metric_write(table->metrics.metrics[i], out);
	fclose(out);
	assert(!metric_definitions_parse(&defs, METRIC_IMPORTED, "stored", text, &err));
	assert(defs.nr == table->metrics.nr);
	metric_definitions_free(&defs);
	free(text);
}

void check_import(const struct target *target, const char *path)
{
	struct notes notes = {};
	struct import import = { .target = target,
				 .only_target = true,
				 .notes = &notes,
				 .check_metric = formula_check };
	struct pmcctl_error err = {};

	if (import_read(&import, path, &err)) {
		check_refusal(&err);
	} else {
		assert(import.tables);
		for (const struct import_table *table = import.tables; table; table = table->next) {
			check_table(&table->events);
			check_metrics(table);
		}
	}
	import_free(&import);
	notes_free(&notes);
}
