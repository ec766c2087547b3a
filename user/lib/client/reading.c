// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include <linux/genetlink.h>

#include "probe_cache.h"
#include "reading.h"

static long double attr_wide(struct nlattr *nest)
{
	struct nlattr *attrs[PMCMOD_A_WIDE_MAX + 1];

	if (!nest || nla_parse_nested(attrs, PMCMOD_A_WIDE_MAX, nest, NULL))
		return 0;
	return 0x1p64L * attr_u64(attrs[PMCMOD_A_WIDE_HIGH]) + attr_u64(attrs[PMCMOD_A_WIDE_LOW]);
}

static int take_thread(struct reading *reading, u32 index, struct nlattr *const *top)
{
	struct thread_info *threads = reading->threads;

	if (index >= reading->nr_threads) {
		threads = reallocarray(threads, index + 1, sizeof(*threads));
		if (!threads)
			return ENOMEM;
		reading->threads = threads;
		while (reading->nr_threads <= index)
			threads[reading->nr_threads++] = (struct thread_info){};
	}
	threads[index].tid = (pid_t)attr_u32(top[PMCMOD_A_TID]);
	snprintf(threads[index].comm, sizeof(threads->comm), "%s", attr_string(top[PMCMOD_A_COMM]));
	return 0;
}

static int take_counts(const struct nlmsghdr *nlh, struct nlattr *const *top, void *arg)
{
	const u32 index = attr_u32(top[PMCMOD_A_SET_INDEX]);
	struct reading *reading = arg;
	const u32 where = attr_u32(top[reading->by_thread ? PMCMOD_A_THREAD : PMCMOD_A_CPU]);
	const struct layout_set *set;
	struct raw_count *counts;
	struct nlattr *attr;
	size_t nr = 0;
	int rem;

	if (index >= reading->layout->nr_sets ||
	    where >= (reading->by_thread ? PMCMOD_MAX_TASKS : CPULIST_MAX))
		return EBADMSG;
	if (reading->by_thread && take_thread(reading, where, top))
		return ENOMEM;
	set = &reading->layout->sets[index];
	counts = reallocarray(reading->counts, reading->nr + set->nr, sizeof(*counts));
	if (!counts)
		return ENOMEM;
	reading->counts = counts;
	reading->history.resets = attr_u32(top[PMCMOD_A_RESETS]);
	reading->history.stops = attr_u32(top[PMCMOD_A_STOPS]);
	reading->has_state = top[PMCMOD_A_STATE];
	reading->history.stopped = attr_u32(top[PMCMOD_A_STATE]) == PMCMOD_STATE_STOPPED;

	nlmsg_for_each_attr(attr, nlh, GENL_HDRLEN, rem) {
		struct nlattr *attrs[PMCMOD_A_COUNT_MAX + 1];

		if (nla_type(attr) != PMCMOD_A_COUNT)
			continue;
		if (nr == set->nr || nla_parse_nested(attrs, PMCMOD_A_COUNT_MAX, attr, NULL))
			return EBADMSG;
		counts[reading->nr++] = (struct raw_count){
			.cpu = where,
			.event = set->first + nr,
			.row = reading->layout->events[set->first + nr].row,
			.breaks = attr_u32(top[PMCMOD_A_BREAKS]),
			.count.raw = attr_u64(attrs[PMCMOD_A_COUNT_VALUE]),
			.count.enabled_ns = attr_u64(top[PMCMOD_A_ENABLED_NS]),
			.count.running_ns = attr_u64(top[PMCMOD_A_RUNNING_NS]),
			.count.flags = attr_u32(attrs[PMCMOD_A_COUNT_FLAGS]),
			.turns.nr = attr_u64(top[PMCMOD_A_TURNS]),
			.turns.xx = attr_wide(attrs[PMCMOD_A_COUNT_SQUARES]),
			.turns.xt = attr_wide(attrs[PMCMOD_A_COUNT_PRODUCTS]),
			.turns.tt = attr_wide(top[PMCMOD_A_TIME_SQUARES]),
			.sampling.samples = attr_u64(attrs[PMCMOD_A_COUNT_SAMPLES]),
			.sampling.lost = attr_u64(attrs[PMCMOD_A_COUNT_LOST]),
			.sampling.throttled = attr_u64(attrs[PMCMOD_A_COUNT_THROTTLED]),
			.sampling.throttles = attr_u64(attrs[PMCMOD_A_COUNT_THROTTLES]),
			.sampling.covered = attr_u64(attrs[PMCMOD_A_COUNT_COVERED]),
			.sampling.pending = attr_u64(attrs[PMCMOD_A_COUNT_PENDING]),
		};
		nr++;
	}
	return 0;
}

static int add_probe_flags(struct reading *reading, const struct target *target,
			   struct pmcctl_error *err)
{
	struct probe_cache cache;

	if (probe_cache_load(&cache, NULL, err))
		return -1;
	for (size_t i = 0; cache.nr && i < reading->nr; i++) {
		const struct layout_event *event =
			&reading->layout->events[reading->counts[i].event];

		reading->counts[i].count.flags |= probe_cache_flags(
			&cache, &target->pmus[event->pmu].hw, &event->hw, event->counter);
	}
	return 0;
}

static int compare_counts(const void *left, const void *right)
{
	const struct raw_count *a = left, *b = right;

	return (int)(a->row - b->row) ?: (int)(a->cpu - b->cpu) ?: (int)(a->event - b->event);
}

static int take(struct client *client, enum pmcmod_cmd cmd, const struct session *session,
		const struct layout *layout, struct reading *reading, struct pmcctl_error *err)
{
	const bool is_probe = session->flags & PMCMOD_SESSION_NO_TRIAL;

	*reading = (struct reading){
		.layout = layout,
		.per_task = session->scope != PMCMOD_SCOPE_CPU,
		.by_thread = cmd == PMCMOD_CMD_THREADS_GET,
	};
	if (client_call_id(client, cmd, NLM_F_DUMP, session->id, take_counts, reading, err) ||
	    (!is_probe && add_probe_flags(reading, &client->target, err))) {
		reading_free(reading);
		return -1;
	}
	if (reading->nr)
		qsort(reading->counts, reading->nr, sizeof(*reading->counts), compare_counts);
	return 0;
}

int reading_take(struct client *client, const struct session *session, const struct layout *layout,
		 struct reading *reading, struct pmcctl_error *err)
{
	return take(client, PMCMOD_CMD_COUNTS_GET, session, layout, reading, err);
}

int reading_take_threads(struct client *client, const struct session *session,
			 const struct layout *layout, struct reading *reading,
			 struct pmcctl_error *err)
{
	return take(client, PMCMOD_CMD_THREADS_GET, session, layout, reading, err);
}

void reading_free(struct reading *reading)
{
	free(reading->counts);
	reading->counts = NULL;
	reading->nr = 0;
	free(reading->threads);
	reading->threads = NULL;
	reading->nr_threads = 0;
}

void reading_flag(struct reading *reading, u32 flags)
{
	for (size_t i = 0; i < reading->nr; i++)
		reading->counts[i].count.flags |= flags;
}

/* The index of the first count that is not before @key. */
static size_t find_count(const struct reading *reading, const struct raw_count *key)
{
	size_t low = 0, high = reading->nr;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (compare_counts(&reading->counts[middle], key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void subtract(struct raw_count *raw, const struct raw_count *earlier)
{
	const struct count *before = &earlier->count;
	struct count *count = &raw->count;

	count->raw -= before->raw;
	count->enabled_ns -= before->enabled_ns;
	count->running_ns -= before->running_ns;
	turn_sums_subtract(&raw->turns, &earlier->turns);
	/*
	 * If the CPU has counted without a break since the earlier reading, an interruption
	 * or a yield from before that does not affect the difference.
	 */
	if (raw->breaks && raw->breaks == earlier->breaks && count->enabled_ns)
		count->flags &=
			~(before->flags & (PMCMOD_COUNT_INTERRUPTED | PMCMOD_COUNT_YIELDED));
}

int reading_since(const struct reading *now, const struct reading *before, struct reading *gain,
		  struct pmcctl_error *err)
{
	*gain = *now;
	gain->counts = reallocarray(NULL, now->nr + 1, sizeof(*gain->counts));
	gain->threads = reallocarray(NULL, now->nr_threads + 1, sizeof(*gain->threads));
	if (!gain->counts || !gain->threads) {
		reading_free(gain);
		return error_nomem(err);
	}
	for (size_t i = 0; i < now->nr_threads; i++)
		gain->threads[i] = now->threads[i];
	for (size_t i = 0; i < now->nr; i++) {
		const size_t old = find_count(before, &now->counts[i]);

		gain->counts[i] = now->counts[i];
		/* A CPU may have come online meanwhile, or a thread begun. */
		if (old == before->nr || compare_counts(&before->counts[old], &now->counts[i]))
			continue;
		/* After a reset, the new totals are all that is known of the increase. */
		if (now->history.resets == before->history.resets)
			subtract(&gain->counts[i], &before->counts[old]);
	}
	if (session_history_differs(&before->history, &now->history))
		reading_flag(gain, PMCMOD_COUNT_INCOMPLETE);
	return 0;
}

size_t reading_find_row(const struct reading *reading, unsigned int row)
{
	return find_count(reading, &(struct raw_count){ .row = row });
}

/*
 * Counts of whole CPUs are scaled one by one, since each CPU has its own load. A task takes
 * its load with it from CPU to CPU, so its counts on one core type are added up first, and
 * count_sum_result() scales the sum.
 */
void count_sum_add(struct count_sum *sum, const struct reading *reading,
		   const struct raw_count *raw)
{
	const unsigned int pmu = reading->layout->events[raw->event].pmu;
	struct count part = raw->count;

	if (reading->per_task) {
		turn_sums_add(&sum->turns[pmu], &raw->turns);
	} else {
		count_scale(&part);
		margin_estimate(&part, &raw->turns);
	}
	if (sum->pmus & BIT_ULL(pmu))
		count_add(&sum->parts[pmu], &part);
	else
		sum->parts[pmu] = part;
	sum->pmus |= BIT_ULL(pmu);
}

struct count count_sum_result(const struct count_sum *sum, const struct reading *reading, int pmu)
{
	struct count result = count_nothing();

	for (int i = 0; i < PMCMOD_MAX_PMUS; i++) {
		struct count part = sum->parts[i];

		if (!(sum->pmus & BIT_ULL(i)) || (pmu >= 0 && i != pmu))
			continue;
		if (reading->per_task) {
			count_scale(&part);
			margin_estimate(&part, &sum->turns[i]);
		}
		count_add(&result, &part);
	}
	return result;
}

bool reading_sum(const struct reading *reading, unsigned int row, const struct cpulist *cpus,
		 int pmu, struct count *result)
{
	struct count_sum sum = {};

	for (size_t i = reading_find_row(reading, row);
	     i < reading->nr && reading->counts[i].row == row; i++) {
		if (!cpus || cpulist_has(cpus, reading->counts[i].cpu))
			count_sum_add(&sum, reading, &reading->counts[i]);
	}
	*result = count_sum_result(&sum, reading, pmu);
	return pmu < 0 ? sum.pmus : sum.pmus & BIT_ULL(pmu);
}

/* All events of a core type are enabled for the same time, so any one stands for the rest. */
u64 reading_enabled_ns(const struct reading *reading)
{
	const struct layout_event *chosen[PMCMOD_MAX_PMUS] = {};
	u64 sum = 0;

	for (size_t i = 0; i < reading->nr; i++) {
		const struct layout_event *event =
			&reading->layout->events[reading->counts[i].event];

		if (!chosen[event->pmu])
			chosen[event->pmu] = event;
		if (chosen[event->pmu] == event)
			sum += reading->counts[i].count.enabled_ns;
	}
	return sum;
}
