// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include <linux/genetlink.h>

#include "probe_cache.h"
#include "reading.h"

static int take_counts(const struct nlmsghdr *nlh, struct nlattr *const *top, void *arg)
{
	const u32 index = attr_u32(top[PMCMOD_A_SET_INDEX]);
	struct reading *reading = arg;
	const struct layout_set *set;
	struct raw_count *counts;
	struct nlattr *attr;
	size_t nr = 0;
	int rem;

	if (index >= reading->layout->nr_sets || attr_u32(top[PMCMOD_A_CPU]) >= CPULIST_MAX)
		return EBADMSG;
	set = &reading->layout->sets[index];
	counts = reallocarray(reading->counts, reading->nr + set->nr, sizeof(*counts));
	if (!counts)
		return ENOMEM;
	reading->counts = counts;
	reading->history.resets = attr_u32(top[PMCMOD_A_RESETS]);
	reading->history.stops = attr_u32(top[PMCMOD_A_STOPS]);

	nlmsg_for_each_attr(attr, nlh, GENL_HDRLEN, rem) {
		struct nlattr *attrs[PMCMOD_A_COUNT_MAX + 1];

		if (nla_type(attr) != PMCMOD_A_COUNT)
			continue;
		if (nr == set->nr || nla_parse_nested(attrs, PMCMOD_A_COUNT_MAX, attr, NULL))
			return EBADMSG;
		counts[reading->nr++] = (struct raw_count){
			.cpu = attr_u32(top[PMCMOD_A_CPU]),
			.event = set->first + nr,
			.row = reading->layout->events[set->first + nr].row,
			.breaks = attr_u32(top[PMCMOD_A_BREAKS]),
			.count.raw = attr_u64(attrs[PMCMOD_A_COUNT_VALUE]),
			.count.enabled_ns = attr_u64(top[PMCMOD_A_ENABLED_NS]),
			.count.running_ns = attr_u64(top[PMCMOD_A_RUNNING_NS]),
			.count.flags = attr_u32(attrs[PMCMOD_A_COUNT_FLAGS]),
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

int reading_take(struct client *client, const struct session *session, const struct layout *layout,
		 struct reading *reading, struct pmcctl_error *err)
{
	const bool is_probe = session->flags & PMCMOD_SESSION_NO_TRIAL;

	*reading = (struct reading){
		.layout = layout,
		.per_task = session->scope != PMCMOD_SCOPE_CPU,
	};
	if (client_call_id(client, PMCMOD_CMD_COUNTS_GET, NLM_F_DUMP, session->id, take_counts,
			   reading, err) ||
	    (!is_probe && add_probe_flags(reading, &client->target, err))) {
		reading_free(reading);
		return -1;
	}
	if (reading->nr)
		qsort(reading->counts, reading->nr, sizeof(*reading->counts), compare_counts);
	return 0;
}

void reading_free(struct reading *reading)
{
	free(reading->counts);
	reading->counts = NULL;
	reading->nr = 0;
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
	/* An earlier gap says nothing about a time in which the CPU counted without a break. */
	if (raw->breaks && raw->breaks == earlier->breaks && count->enabled_ns)
		count->flags &= ~(before->flags & PMCMOD_COUNT_INTERRUPTED);
}

int reading_since(const struct reading *now, const struct reading *before, struct reading *gain,
		  struct pmcctl_error *err)
{
	*gain = *now;
	gain->counts = reallocarray(NULL, now->nr + 1, sizeof(*gain->counts));
	if (!gain->counts)
		return error_nomem(err);
	for (size_t i = 0; i < now->nr; i++) {
		const size_t old = find_count(before, &now->counts[i]);

		gain->counts[i] = now->counts[i];
		/* A CPU may have come online meanwhile. */
		if (old == before->nr || compare_counts(&before->counts[old], &now->counts[i]))
			continue;
		/* After a reset, the totals are what is left of the gain. */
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
 * Each CPU has a load of its own, and is scaled alone. A task carries its load
 * with it, so its time on all CPUs of a type is pooled first.
 */
void count_sum_add(struct count_sum *sum, const struct reading *reading,
		   const struct raw_count *raw)
{
	const unsigned int pmu = reading->layout->events[raw->event].pmu;
	struct count part = raw->count;

	if (!reading->per_task)
		count_scale(&part);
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
		if (reading->per_task)
			count_scale(&part);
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

/* On a hybrid CPU, a row may be for some core types only. */
u64 reading_enabled_ns(const struct reading *reading)
{
	struct cpulist seen = {};
	u64 sum = 0;

	for (size_t i = 0; i < reading->nr; i++) {
		if (!cpulist_has(&seen, reading->counts[i].cpu))
			sum += reading->counts[i].count.enabled_ns;
		cpulist_add(&seen, reading->counts[i].cpu);
	}
	return sum;
}
