// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "results.h"

int results_add_subject(struct results *results, const struct subject *subject,
			struct pmcctl_error *err)
{
	struct subject *all =
		reallocarray(results->subjects, results->nr_subjects + 1, sizeof(*all));
	const size_t index = results->nr_subjects;

	if (!all)
		return error_nomem(err);
	results->subjects = all;
	all[results->nr_subjects++] = *subject;
	all[index].beside = -1;
	if (subject->use && all[subject->use->tags[0]].beside < 0) {
		all[index].beside = (int)subject->use->tags[0];
		all[subject->use->tags[0]].beside = (int)index;
	}
	return 0;
}

int results_open(struct results *results, struct pmcctl_error *err)
{
	results->nr = results->places->nr * results->nr_subjects;
	results->rows = reallocarray(NULL, results->nr + 1, sizeof(*results->rows));
	if (!results->rows)
		return error_nomem(err);
	results_clear(results);
	return 0;
}

void results_free(struct results *results)
{
	free(results->rows);
	free(results->subjects);
}

void results_clear(struct results *results)
{
	for (size_t i = 0; i < results->nr; i++) {
		struct row *row = &results->rows[i];

		*row = (struct row){
			.subject = &results->subjects[i % results->nr_subjects],
			.place = &results->places->places[i / results->nr_subjects],
			.total.count = count_nothing(),
		};
		for (size_t pmu = 0; pmu < ARRAY_SIZE(row->shares); pmu++)
			row->shares[pmu].count = count_nothing();
		if (row->subject->lack)
			row->total.count.flags = COUNT_UNSUPPORTED;
	}
}

static void add_run(const struct results *results, struct row *row, const struct reading *reading,
		    unsigned int index, u32 flags)
{
	struct count count;

	row->absent = !reading_sum(reading, index, &row->place->cpus, -1, &count) &&
		      results->places->breakdown != BREAKDOWN_NONE;
	count.flags |= flags;
	/* A run in which its set had no turn says nothing about the mean. */
	if ((count.flags & COUNT_NOT_COUNTED) && count.enabled_ns) {
		row->total.count.flags |= count.flags & ~COUNT_NOT_COUNTED;
		if (!row->spread.nr)
			row->total.count.enabled_ns = count.enabled_ns;
		return;
	}
	if (!row->spread.nr)
		row->total.count.enabled_ns = 0;
	spread_add(&row->spread, (double)count.value);
	count_add(&row->total.count, &count);

	for (unsigned int pmu = 0; results->target->nr_pmus > 1 && pmu < PMCMOD_MAX_PMUS; pmu++) {
		if (!reading_sum(reading, index, &row->place->cpus, (int)pmu, &count))
			continue;
		row->pmus |= BIT_ULL(pmu);
		count.flags |= flags;
		count_add(&row->shares[pmu].count, &count);
	}
}

void results_add_run(struct results *results, size_t subject, const struct reading *reading,
		     unsigned int row, u32 flags)
{
	for (size_t i = subject; i < results->nr; i += results->nr_subjects)
		add_run(results, &results->rows[i], reading, row, flags);
}

static void take_mean(struct count *count, unsigned int runs)
{
	if (runs < 2)
		return;
	count->value = (count->value + runs / 2) / runs;
	count->raw = (count->raw + runs / 2) / runs;
	count->enabled_ns /= runs;
	count->running_ns /= runs;
}

/* @pmu is -1 for the total. */
static struct figure *figure_of(struct row *row, int pmu)
{
	return pmu < 0 ? &row->total : &row->shares[pmu];
}

/* @first is the first row of its place. */
static void work_out(struct row *row, struct row *first)
{
	const struct metric_use *use = row->subject->use;
	struct count inputs[METRIC_MAX_INPUTS];

	row->absent = first[use->tags[0]].absent;
	row->pmus = first[use->tags[0]].pmus;
	for (int pmu = -1; pmu < PMCMOD_MAX_PMUS; pmu++) {
		struct figure *figure = figure_of(row, pmu);

		for (u32 i = 0; i < use->formula.nr_inputs; i++)
			inputs[i] = figure_of(&first[use->tags[i]], pmu)->count;
		figure->value = metric_evaluate(use, inputs, &figure->count);
	}
}

u32 results_finish(struct results *results)
{
	u32 flags = 0;

	for (size_t i = 0; i < results->nr; i++) {
		struct row *row = &results->rows[i];

		for (int pmu = -1; pmu < PMCMOD_MAX_PMUS; pmu++)
			take_mean(&figure_of(row, pmu)->count, row->spread.nr);
		if (row->subject->use)
			work_out(row, row - i % results->nr_subjects);
		flags |= row->total.count.flags;
	}
	return flags;
}

/* A metric's zero is as suspect as the zero count that it comes from. */
static bool has_zero_input(const struct results *results, const struct row *row)
{
	const struct row *first = row - (row->subject - results->subjects);
	const struct metric_use *use = row->subject->use;

	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		if (!first[use->tags[i]].total.count.value)
			return true;
	}
	return false;
}

const char *row_note(const struct results *results, const struct row *row)
{
	const struct pmc_pmu *pmu = &results->target->pmus[0].hw;

	if (row->subject->lack)
		return row->subject->lack->message;
	if (row->subject->use && (row->total.value > 0 || !has_zero_input(results, row)))
		pmu = NULL;
	return count_explain(&row->total.count, pmu);
}

bool row_is_whole(const struct row *row)
{
	return !row->subject->use || !strcmp(row->subject->use->metric->unit, "count");
}

double figure_percent(const struct figure *figure)
{
	const struct count *count = &figure->count;

	return count->enabled_ns ? 100.0 * (double)count->running_ns / (double)count->enabled_ns
				 : 0;
}

bool results_are_emulated(const struct results *results)
{
	return results->target->pmus[0].hw.features & PMCMOD_FEATURE_EMULATED;
}

const char *figure_text(const struct row *row, const struct figure *figure, char buf[FIGURE_LEN])
{
	if (!count_has_value(&figure->count))
		*buf = '\0';
	else if (row->subject->use)
		snprintf(buf, FIGURE_LEN, "%.*f", row_is_whole(row) ? 0 : 4, figure->value);
	else
		snprintf(buf, FIGURE_LEN, "%llu", figure->count.value);
	return buf;
}
