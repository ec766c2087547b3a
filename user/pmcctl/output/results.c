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

void results_free(struct results *results)
{
	aggr_free(&results->aggr);
	free(results->rows);
	free(results->sums);
	free(results->nr_runs);
	free(results->subjects);
}

static size_t rows_in_group(const struct results *results)
{
	return (results->nr_cgroups ?: 1) * results->nr_subjects;
}

static struct row *first_row(const struct results *results, const struct aggr_group *group)
{
	return &results->rows[group->index * rows_in_group(results)];
}

static void clear_group(struct results *results, const struct aggr_group *group)
{
	for (size_t i = 0; i < rows_in_group(results); i++) {
		struct row *row = first_row(results, group) + i;

		*row = (struct row){
			.subject = &results->subjects[i % results->nr_subjects],
			.group = group,
			.total.count = count_nothing(),
		};
		if (results->nr_cgroups)
			row->cgroup = results->cgroups[i / results->nr_subjects];
		for (size_t pmu = 0; pmu < ARRAY_SIZE(row->shares); pmu++)
			row->shares[pmu].count = count_nothing();
		if (row->subject->refusal)
			row->total.count.flags = COUNT_UNSUPPORTED;
	}
}

void results_clear(struct results *results)
{
	for (size_t i = 0; i < results->aggr.nr; i++)
		clear_group(results, results->aggr.groups[i]);
	for (size_t i = 0; i < results->nr_subjects; i++)
		results->subjects[i].nr_runs = 0;
	for (size_t i = 0; results->nr_runs && i < rows_in_group(results); i++)
		results->nr_runs[i] = 0;
}

/* Gives rows to the groups that were added since the last call, which are the last ones. */
static int add_rows(struct results *results, struct pmcctl_error *err)
{
	const size_t nr = results->aggr.nr * rows_in_group(results);
	struct row *rows;

	if (!results->nr_runs)
		results->nr_runs = calloc(rows_in_group(results) + 1, sizeof(*results->nr_runs));
	if (!results->nr_runs)
		return error_nomem(err);
	if (nr == results->nr)
		return 0;
	free(results->sums);
	results->sums = calloc(results->aggr.nr, sizeof(*results->sums));
	if (!results->sums)
		return error_nomem(err);
	rows = reallocarray(results->rows, nr, sizeof(*rows));
	if (!rows)
		return error_nomem(err);
	results->rows = rows;
	for (size_t i = results->nr / rows_in_group(results); i < results->aggr.nr; i++)
		clear_group(results, results->aggr.groups[i]);
	results->nr = nr;
	return 0;
}

static bool shows_cpu(const struct results *results, unsigned int cpu)
{
	return !results->only_cpus || cpulist_has(results->only_cpus, cpu);
}

int results_add_cpus(struct results *results, const struct cpulist *cpus, struct pmcctl_error *err)
{
	unsigned int cpu;

	cpulist_for_each(cpu, cpus) {
		if (shows_cpu(results, cpu) && !aggr_cpu_group(&results->aggr, cpu, err))
			return -1;
	}
	return add_rows(results, err);
}

static void add_run(const struct results *results, struct row *row, const struct reading *reading,
		    const struct count_sum *sum)
{
	struct count count = count_sum_result(sum, reading, -1);

	row->nr_runs++;
	/*
	 * A run in which the event's set had no turn has no count, so it is left out of the
	 * mean.
	 */
	if ((count.flags & COUNT_NOT_COUNTED) && count.enabled_ns) {
		row->total.count.flags |= count.flags & ~COUNT_NOT_COUNTED;
		if (!row->spread.nr)
			row->total.count.enabled_ns = count.enabled_ns;
		return;
	}
	if (!row->spread.nr)
		row->total.count.enabled_ns = 0;
	spread_add(&row->spread, (double)(results->unscaled ? count.raw : count.value));
	count_add(&row->total.count, &count);

	if (results->target->nr_pmus < 2 || row->subject->driver)
		return;
	row->pmus |= sum->pmus;
	for (int pmu = 0; pmu < PMCMOD_MAX_PMUS; pmu++) {
		count = count_sum_result(sum, reading, pmu);
		count_add(&row->shares[pmu].count, &count);
	}
}

/* Finds the groups of the counts from @first to @end. */
static int add_groups(struct results *results, const struct reading *reading, size_t first,
		      size_t end, struct pmcctl_error *err)
{
	struct cpulist cpus = {};

	if (reading->by_thread)
		return aggr_add_threads(&results->aggr, reading, err) ?: add_rows(results, err);
	for (size_t i = first; i < end; i++)
		cpulist_add(&cpus, reading->counts[i].cpu);
	return results_add_cpus(results, &cpus, err);
}

int results_add_run(struct results *results, size_t subject, size_t cgroup,
		    const struct reading *reading, unsigned int row, struct pmcctl_error *err)
{
	const size_t first = reading_find_row(reading, row);
	const size_t end = reading_find_row(reading, row + 1);
	const size_t offset = cgroup * results->nr_subjects + subject;

	if (add_groups(results, reading, first, end, err))
		return -1;
	for (size_t i = first; i < end; i++) {
		const struct raw_count *raw = &reading->counts[i];

		if (reading->by_thread)
			count_sum_add(&results->sums[raw->thread], reading, raw);
		else if (shows_cpu(results, raw->cpu))
			count_sum_add(&results->sums[results->aggr.by_cpu[raw->cpu]->index],
				      reading, raw);
	}
	for (size_t i = 0; i < results->aggr.nr; i++) {
		struct count_sum *sum = &results->sums[i];

		if (!sum->pmus)
			continue;
		add_run(results, &results->rows[i * rows_in_group(results) + offset], reading, sum);
		*sum = (struct count_sum){};
	}
	results->subjects[subject].nr_runs++;
	results->nr_runs[offset]++;
	return 0;
}

static void flag_row(struct row *row, u32 flags)
{
	row->total.count.flags |= flags;
	for (size_t pmu = 0; pmu < ARRAY_SIZE(row->shares); pmu++)
		row->shares[pmu].count.flags |= flags;
}

void results_flag(struct results *results, size_t subject, u32 flags)
{
	for (size_t i = subject; i < results->nr; i += results->nr_subjects)
		flag_row(&results->rows[i], flags);
}

/* Returns the number of runs in which the event of @row was counted in its cgroup, on any CPU. */
static unsigned int expected_runs(const struct results *results, const struct row *row)
{
	return results->nr_runs[(row - results->rows) % rows_in_group(results)];
}

/*
 * Adds a zero for each run in which all CPUs of the row's group were offline, so that every
 * group's mean is over the same runs.
 */
static void add_missed_runs(const struct results *results, struct row *row)
{
	if (!row->nr_runs)
		return;
	for (; row->nr_runs < expected_runs(results, row); row->nr_runs++) {
		spread_add(&row->spread, 0);
		if (results->session->scope == PMCMOD_SCOPE_CPU)
			row->total.count.flags |= PMCMOD_COUNT_INTERRUPTED;
	}
}

static void take_mean(struct count *count, unsigned int runs)
{
	if (runs < 2)
		return;
	count->value = (count->value + runs / 2) / runs;
	count->raw = (count->raw + runs / 2) / runs;
	count->margin /= runs;
	count->enabled_ns /= runs;
	count->running_ns /= runs;
}

/* @pmu is -1 for the total. */
static struct figure *figure_of(struct row *row, int pmu)
{
	return pmu < 0 ? &row->total : &row->shares[pmu];
}

/* Checks @last and the shares of its level that come before it against each other. */
static void check_level(struct row *first, const struct row *last, int pmu)
{
	const struct metric_use *use = last->subject->use;
	struct metric_level level = {};

	for (struct row *row = first; row <= last; row++) {
		const struct figure *figure = figure_of(row, pmu);

		if (row->subject->use && metrics_share_level(use, row->subject->use))
			metric_level_add(&level, figure->value, &figure->count);
	}
	for (struct row *row = first; row <= last; row++) {
		if (row->subject->use && metrics_share_level(use, row->subject->use))
			metric_level_check(&level, use, &figure_of(row, pmu)->count);
	}
}

static bool is_foreign(const struct results *results, size_t subject)
{
	return subject < results->nr_subjects &&
	       (results->subjects[subject].driver || results->subjects[subject].refusal);
}

/* Computes the metric of @row from its inputs. @first is the first row of its place. */
static void evaluate_metric(const struct results *results, struct row *row, struct row *first)
{
	const struct metric_use *use = row->subject->use;
	struct count inputs[METRIC_MAX_INPUTS];

	row->nr_runs = first[use->tags[0]].nr_runs;
	row->pmus = first[use->tags[0]].pmus;
	/* The kernel's drivers do not tell the core types apart. */
	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		if (is_foreign(results, use->tags[i]))
			row->pmus = 0;
	}
	for (int pmu = -1; pmu < PMCMOD_MAX_PMUS; pmu++) {
		struct figure *figure = figure_of(row, pmu);

		for (u32 i = 0; i < use->formula.nr_inputs; i++)
			inputs[i] = figure_of(&first[use->tags[i]], pmu)->count;
		figure->value = metric_evaluate(use, inputs, results->elapsed_ns, &figure->count);
		if (use->level_size)
			check_level(first, row, pmu);
	}
}

/* Returns the unscaled value of the metric that is input @index of @use's threshold, or NAN. */
static double threshold_input(const struct results *results, const struct row *first,
			      const struct metric_use *use, u32 index)
{
	for (const struct row *row = first; row < first + results->nr_subjects; row++) {
		const struct metric_use *other = row->subject->use;

		if (other && count_has_value(&row->total.count) &&
		    metric_threshold_names(use, index, other))
			return row->total.value / other->metric->scale;
	}
	if (results->find_earlier)
		return results->find_earlier(results->earlier_data, use->pmu,
					     use->threshold.inputs[index]);
	return NAN;
}

/*
 * Holds each metric against its threshold. A threshold may name metrics in later rows, so all
 * metrics must have been evaluated first.
 */
static void judge_metrics(struct results *results)
{
	double values[METRIC_MAX_INPUTS];

	for (struct row *row = results->rows; row < results->rows + results->nr; row++) {
		const struct row *first = row_place(results, row);
		const struct metric_use *use = row->subject->use;

		if (!use || !count_has_value(&row->total.count))
			continue;
		for (u32 i = 0; i < use->threshold.nr_inputs; i++)
			values[i] = threshold_input(results, first, use, i);
		row->verdict = metric_check_threshold(use, values);
	}
}

static bool event_is_shown(const struct results *results, const struct row *row)
{
	if (!row->subject->nr_runs)
		return true;
	/* The event was asked for only in another cgroup. */
	if (!expected_runs(results, row))
		return false;
	/* An interval shows only the threads that ran, or ended ones would fill all later ones. */
	if (results->aggr.mode == AGGR_THREAD && results->time_ns)
		return row->total.count.enabled_ns;
	/* On a hybrid CPU, an event may be for none of a group's CPUs. */
	return row->nr_runs || results->aggr.mode == AGGR_NONE;
}

static bool is_shown(const struct results *results, const struct row *row, const struct row *first)
{
	const struct metric_use *use = row->subject->use;

	if (!use && results->hides_zeros && !row->total.count.value &&
	    count_has_value(&row->total.count))
		return false;
	if (!use)
		return event_is_shown(results, row);
	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		if (!event_is_shown(results, &first[use->tags[i]]))
			return false;
	}
	return true;
}

/*
 * A CPU that was offline when it was first seen has rows of its own, since sysfs no longer
 * tells its core or socket. If it has counts, any of the other groups may be missing them, so
 * those are flagged incomplete.
 */
static void flag_groups_missing_cpus(struct results *results)
{
	if (results->aggr.mode == AGGR_CPU)
		return;
	for (size_t i = 0; i < results->nr; i++) {
		const struct row *row = &results->rows[i];

		if (row->group->keys[AGGR_KEY_CPU] < 0 || !row->total.count.raw)
			continue;
		for (size_t j = i % results->nr_subjects; j < results->nr;
		     j += results->nr_subjects) {
			if (results->rows[j].group->keys[AGGR_KEY_CPU] < 0)
				flag_row(&results->rows[j], PMCMOD_COUNT_INCOMPLETE);
		}
	}
}

/*
 * For --no-scale, replaces an estimate with the raw count. The metrics need the estimates, so
 * they must have been evaluated first.
 */
static void drop_estimate(struct count *count)
{
	if (!(count->flags & COUNT_ESTIMATED))
		return;
	count->value = count->raw;
	count->flags &= ~(COUNT_ESTIMATED | PMCMOD_COUNT_YIELDED);
	count->flags |= PMCMOD_COUNT_INCOMPLETE;
}

static const struct row **show_row(const struct results *results, struct row *first, size_t subject,
				   const struct row **link)
{
	struct row *row = first + subject;

	if (!is_shown(results, row, first))
		return link;
	if (results->unscaled && !row->subject->use) {
		for (int pmu = -1; pmu < PMCMOD_MAX_PMUS; pmu++)
			drop_estimate(&figure_of(row, pmu)->count);
	}
	*link = row;
	return &row->next;
}

/*
 * Links the rows to be shown. Core events and foreign events are stored apart, and are merged
 * here into the order in which they were named.
 */
static void link_rows(struct results *results)
{
	const struct row **link = &results->first;
	size_t nr_core = 0;

	while (nr_core < results->nr_subjects && !is_foreign(results, nr_core) &&
	       !results->subjects[nr_core].use)
		nr_core++;
	for (size_t i = 0; i < results->aggr.nr; i++) {
		struct row *rows = first_row(results, results->aggr.groups[i]);

		for (size_t done = 0; done < rows_in_group(results); done += results->nr_subjects) {
			size_t next = nr_core;

			for (size_t core = 0; core < nr_core; core++) {
				while (is_foreign(results, next) &&
				       results->subjects[next].before <= core)
					link = show_row(results, rows + done, next++, link);
				link = show_row(results, rows + done, core, link);
			}
			while (next < results->nr_subjects)
				link = show_row(results, rows + done, next++, link);
		}
	}
	*link = NULL;
}

u32 results_finish(struct results *results)
{
	u32 flags = 0;

	flag_groups_missing_cpus(results);
	aggr_sort(&results->aggr);
	for (size_t i = 0; i < results->aggr.nr; i++) {
		struct row *rows = first_row(results, results->aggr.groups[i]);

		for (struct row *row = rows; row < rows + rows_in_group(results); row++) {
			struct row *first = row - row_subject_index(results, row);

			add_missed_runs(results, row);
			for (int pmu = -1; pmu < PMCMOD_MAX_PMUS; pmu++)
				take_mean(&figure_of(row, pmu)->count, row->spread.nr);
			if (row->subject->use)
				evaluate_metric(results, row, first);
			flags |= row->total.count.flags;
		}
	}
	judge_metrics(results);
	link_rows(results);
	results->has_estimates |= flags & COUNT_ESTIMATED;
	return flags;
}

const struct row *results_next_place(const struct results *results, const struct row *place)
{
	const struct row *row = results->first;

	/* The last shown row of @place is the only one whose link points outside the place. */
	for (size_t i = 0; place && i < results->nr_subjects; i++) {
		row = place[i].next;
		if (row && (row < place || row >= place + results->nr_subjects))
			break;
		row = NULL;
	}
	return row ? row_place(results, row) : NULL;
}

/* A metric's zero is as suspect as the zero count that it comes from. */
static bool has_zero_input(const struct results *results, const struct row *row)
{
	const struct row *first = row_place(results, row);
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

	if (row->subject->refusal)
		return row->subject->refusal->message;
	if (row->subject->driver && (row->total.count.flags & PMCMOD_COUNT_INCOMPLETE))
		return "a part of the work was not counted. Unless a note names the cause, a CPU went offline or came online, which the kernel's drivers do not follow.";
	if (row->subject->driver)
		pmu = NULL;
	if (row->subject->use && (row->total.value > 0 || !has_zero_input(results, row)))
		pmu = NULL;
	return count_explain(&row->total.count, pmu);
}

const u64 *row_marker_cost(const struct results *results, const struct row *row)
{
	if (!results->marker || row->subject->use || !count_has_value(&row->total.count))
		return NULL;
	return &results->marker->costs[row_subject_index(results, row)];
}

bool row_is_whole(const struct row *row)
{
	return !row->subject->use || !strcmp(row->subject->use->metric->unit, "count");
}

double row_scale(const struct row *row)
{
	return row->subject->driver && row->subject->driver->scale > 0 ? row->subject->driver->scale
								       : 1;
}

const char *row_unit(const struct row *row)
{
	return row->subject->driver ? row->subject->driver->unit : "";
}

double figure_scaled(const struct row *row, const struct figure *figure)
{
	return count_has_value(&figure->count) ? (double)figure->count.value * row_scale(row) : NAN;
}

double figure_percent(const struct figure *figure)
{
	const struct count *count = &figure->count;

	return count->enabled_ns ? 100.0 * (double)count->running_ns / (double)count->enabled_ns
				 : 0;
}

double figure_margin(const struct row *row, const struct figure *figure)
{
	const struct count *count = &figure->count;

	return margin_percent(count, row->subject->use ? figure->value : (double)count->value);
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
	else if (row_scale(row) != 1)
		snprintf(buf, FIGURE_LEN, "%.2f", figure_scaled(row, figure));
	else
		snprintf(buf, FIGURE_LEN, "%llu", figure->count.value);
	return buf;
}
