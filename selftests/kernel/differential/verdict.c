// SPDX-License-Identifier: GPL-2.0
/* The rule: a count that is marked ok is the known count. */
#include <stdlib.h>

#include "../machine.h"
#include "scenario.h"

/*
 * QEMU's POWER counts the kernel whatever the filters say, and silicon adds a little
 * for each interrupt. These are the most that a count may be high by there, as a
 * share of it and for each system call, and the most that it may be low by.
 */
#define EXCESS_SHARE	0.03
#define EXCESS_PER_CALL (ON_POWER ? 2000000 : 100)
#define SHORTFALL_SHARE 0.0001

struct expectation {
	u64 known;
	u64 least;
	u64 most; /* UINT64_MAX if other tasks are counted too */
};

/* The rows of one event in one place, over all intervals and core types */
struct claim {
	u64 sum; /* of those that are ok */
	unsigned int nr_rows;
	bool flagged;
};

static bool in_scope(const struct scenario *s, const struct stretch *stretch)
{
	if (s->scope->first_task_only && stretch->task)
		return false;
	return s->counted[stretch->phase] && !s->outside[stretch->phase] &&
	       (s->cpus & BIT(stretch->cpu));
}

static bool in_place(const struct scenario *s, const struct stretch *stretch, const char *place)
{
	char name[NAME_LEN];

	s->breakdown->name_place(stretch, name);
	return !strcmp(name, place);
}

/* Outside the lab anything may run anywhere, and on POWER the idle kernel is counted. */
static bool has_company(const struct scenario *s, const char *place)
{
	if (!s->scope->whole_cpus)
		return false;
	if (ON_POWER || !getenv("LAB_PROFILE"))
		return true;
	return (s->cpus & BIT(HOME_CPU)) &&
	       in_place(s, &(struct stretch){ .cpu = HOME_CPU }, place);
}

static struct expectation expect(const struct scenario *s, const char *event, const char *place)
{
	const bool is_exact = !ON_POWER && is_emulated();
	struct expectation e = {};
	u64 calls = 1;

	for (size_t i = 0; i < s->workload.nr_stretches; i++) {
		const struct stretch *stretch = &s->workload.stretches[i];

		/* The kernel's part of a call can be counted on another CPU, or in another phase. */
		calls += stretch->work.calls;
		if (in_scope(s, stretch) && in_place(s, stretch, place))
			e.known += strstr(event, "branches") ? stretch->work.branches
							     : stretch->work.instructions;
	}
	e.least = e.known;
	e.most = e.known;
	if (!is_exact) {
		e.least -= (u64)((double)e.known * SHORTFALL_SHARE);
		e.most += (u64)((double)e.known * EXCESS_SHARE) + calls * EXCESS_PER_CALL;
	}
	if (has_company(s, place))
		e.most = UINT64_MAX;
	return e;
}

static void add_row(const struct scenario *s, const struct row *row, struct claim *claim)
{
	/* If nothing took the counts away, this says that nothing ran, which is a count of 0. */
	const bool was_idle = !strcmp(row->status, "not-counted") && !s->takes_turns &&
			      !s->was_controlled && !s->had_rivals;

	claim->nr_rows++;
	if (!strcmp(row->status, "ok"))
		claim->sum += row->count;
	else if (!was_idle)
		claim->flagged = true;
}

static void add_rows(const struct scenario *s, const struct row *rows, size_t nr_rows,
		     const char *event, const char *place, struct claim *claim)
{
	for (const struct row *row = rows; row < rows + nr_rows; row++) {
		if (!strcmp(row->event, event) && !strcmp(row->place, place))
			add_row(s, row, claim);
	}
}

static void judge_place(const struct scenario *s, const struct row *rows, size_t nr_rows,
			const char *event, const char *place, struct verdict *verdict)
{
	const struct expectation e = expect(s, event, place);
	struct claim claim = {};
	bool has_row;

	add_rows(s, rows, nr_rows, event, place, &claim);
	has_row = claim.nr_rows;
	/* Where all of a core or socket is offline, its CPUs have rows in its stead. */
	for (unsigned int cpu = 0; !has_row && !s->breakdown->by_thread && cpu < usable_cpus();
	     cpu++) {
		const struct stretch stretch = { .cpu = cpu };
		char name[NAME_LEN];

		snprintf(name, sizeof(name), "CPU%u", cpu);
		if (in_place(s, &stretch, place))
			add_rows(s, rows, nr_rows, event, name, &claim);
	}
	/* A missing row says 0. The ok intervals beside flagged ones can only be too high. */
	if (claim.sum > e.most || (!claim.flagged && claim.sum < e.least)) {
		verdict->wrong++;
		fprintf(s->workload.story,
			"WRONG: %s %s is %llu ok in %u rows, and should be %llu\n", event, place,
			claim.sum, claim.nr_rows, e.known);
	} else if (claim.flagged) {
		verdict->flagged++;
	} else if (e.known && e.most != UINT64_MAX) {
		verdict->confirmed++;
	}
}

/* A breakdown goes by CPU or by task, so these stretches reach each of its places. */
static struct stretch nth_stretch(const struct scenario *s, unsigned int n)
{
	return s->breakdown->by_thread ? (struct stretch){ .task = n }
				       : (struct stretch){ .cpu = n };
}

static bool is_first_in_place(const struct scenario *s, unsigned int n, const char *place)
{
	while (n--) {
		const struct stretch stretch = nth_stretch(s, n);

		if (in_place(s, &stretch, place))
			return false;
	}
	return true;
}

struct verdict judge(const struct scenario *s)
{
	const unsigned int nr_stretches =
		s->breakdown->by_thread ? s->workload.nr_tasks : usable_cpus();
	char *events = strdupa(s->events), place[NAME_LEN];
	struct verdict verdict = {};
	size_t nr_rows;
	struct row *rows = parse_rows(s, &nr_rows);

	if (!nr_rows) {
		verdict.wrong++;
		fputs("WRONG: there is no row\n", s->workload.story);
	}
	for (const char *event; nr_rows && (event = strsep(&events, ","));) {
		for (unsigned int n = 0; n < nr_stretches; n++) {
			const struct stretch stretch = nth_stretch(s, n);

			s->breakdown->name_place(&stretch, place);
			if (is_first_in_place(s, n, place))
				judge_place(s, rows, nr_rows, event, place, &verdict);
		}
	}
	free(rows);
	return verdict;
}
