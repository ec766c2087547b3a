// SPDX-License-Identifier: GPL-2.0
/* A set of POWER events: a search over their alternative codes and the six PMCs. */
#include "power.h"

#define NR_PMCS 6

/* A choice is a code's index and a PMC. A set of choices has a bit for each. */
#define CHOICE(code, pmc)   ((code) * 8 + (pmc))
#define CHOICE_CODE(choice) ((choice) / 8)
#define CHOICE_PMC(choice)  ((choice) % 8)

enum rules {
	RULES_COUNTERS,
	RULES_FIELDS, /* and those above it */
	RULES_ALL,
};

/**
 * struct search - the state of the backtracking
 * @req: what is being planned
 * @choices: for each event, all that it could take if it were alone
 * @alternatives: for each event, its other codes, which are all small
 * @order: the events being placed. One more than the PMCs is enough to fail.
 * @picked: the choice of each event in @order
 * @best: for each event, its choice in the best placement found
 */
struct search {
	const struct pmc_request *req;
	u32 choices[PMCMOD_MAX_SET_EVENTS];
	u32 alternatives[PMCMOD_MAX_SET_EVENTS][PMC_MAX_CODES - 1];
	u8 order[NR_PMCS + 1];
	u8 picked[NR_PMCS + 1];
	u8 best[PMCMOD_MAX_SET_EVENTS];
};

static u64 code_of(const struct search *s, unsigned int event, unsigned int choice)
{
	return CHOICE_CODE(choice) ? s->alternatives[event][CHOICE_CODE(choice) - 1]
				   : s->req->events[event].code;
}

/* The first field on which two events disagree, and in which bits; or NR_POWER_FIELDS. */
static enum power_field disputed_field(const struct search *s, unsigned int a,
				       unsigned int choice_a, unsigned int b, unsigned int choice_b,
				       u64 *bits)
{
	const struct pmc_request *req = s->req;
	enum power_field field;

	for (field = 0; field < NR_POWER_FIELDS; field++) {
		const struct power_claim x = pmc_power_claim(req->pmu, code_of(s, a, choice_a),
							     req->events[a].extra, field);
		const struct power_claim y = pmc_power_claim(req->pmu, code_of(s, b, choice_b),
							     req->events[b].extra, field);

		*bits = (x.value ^ y.value) & x.mask & y.mask;
		if (*bits)
			break;
	}
	return field;
}

/* The PMCs that the pick at @depth denies to other events. */
static u32 pmcs_taken(const struct search *s, unsigned int depth)
{
	const unsigned int event = s->order[depth], choice = s->picked[depth];

	if (pmc_power_needs_run_latch(s->req, s->req->events[event].code,
				      code_of(s, event, choice)))
		return POWER_FIXED_PMCS;
	return BIT(CHOICE_PMC(choice));
}

static bool fits_earlier_picks(const struct search *s, unsigned int depth, enum rules rules)
{
	unsigned int i;
	u64 bits;

	for (i = 0; i < depth; i++) {
		if (pmcs_taken(s, i) & pmcs_taken(s, depth))
			return false;
	}
	for (i = 0; i < depth && rules >= RULES_FIELDS; i++) {
		if (disputed_field(s, s->order[i], s->picked[i], s->order[depth], s->picked[depth],
				   &bits) != NR_POWER_FIELDS)
			return false;
	}
	return true;
}

/* POWER9's bus events need one of their bank on PMC4. */
static bool obeys_pmc4_rule(const struct search *s, unsigned int nr)
{
	bool needed = false, vacant = true;
	unsigned int i;

	for (i = 0; i < nr && s->req->pmu->version == 9; i++) {
		const bool on_bus = power_is_bus_event(code_of(s, s->order[i], s->picked[i]));

		if (CHOICE_PMC(s->picked[i]) == 4) {
			if (on_bus)
				return true;
			vacant = false;
		}
		needed |= on_bus;
	}
	return !needed || (vacant && s->req->flags & PMC_PLAN_PARTIAL);
}

static unsigned int nr_substitutes(const struct search *s, unsigned int nr)
{
	unsigned int count = 0;

	while (nr--)
		count += CHOICE_CODE(s->picked[nr]) != 0;
	return count;
}

/*
 * Places @events with as few substitute codes as possible. Each pick takes a
 * PMC, and only a code without a PMC of its own has more than three choices,
 * so the tree has a few hundred nodes at most.
 */
static bool search(struct search *s, u32 events, enum rules rules)
{
	unsigned int nr = 0, depth = 0, from = 0, bound = NR_PMCS + 1, i;

	pmc_for_each_bit(i, events) {
		if (nr <= NR_PMCS)
			s->order[nr++] = i;
	}
	while (bound) {
		s->picked[depth] = pmc_next_bit(s->choices[s->order[depth]], from);
		if (s->picked[depth] == 64) {
			if (!depth)
				break;
			from = s->picked[--depth] + 1;
			continue;
		}
		from = s->picked[depth] + 1;
		if (nr_substitutes(s, depth + 1) >= bound || !fits_earlier_picks(s, depth, rules))
			continue;
		if (depth + 1 < nr) {
			depth++;
			from = 0;
		} else if (rules < RULES_ALL || obeys_pmc4_rule(s, nr)) {
			bound = nr_substitutes(s, nr);
			for (i = 0; i < nr; i++)
				s->best[s->order[i]] = s->picked[i];
		}
	}
	return bound <= NR_PMCS;
}

/* Drops each event without which the rest still break @rules. */
static u32 find_culprits(struct search *s, enum rules rules)
{
	u32 culprits = pmc_all_events(s->req);
	unsigned int i = s->req->nr;

	while (i--) {
		if (culprits != BIT(i) && !search(s, culprits & ~BIT(i), rules))
			culprits &= ~BIT(i);
	}
	return culprits;
}

static bool blame_counters(struct search *s)
{
	const u32 culprits = find_culprits(s, RULES_COUNTERS);
	unsigned int event, choice;
	u64 counters = 0;

	pmc_for_each_bit(event, culprits) {
		pmc_for_each_bit(choice, s->choices[event])
			counters |= BIT_ULL(CHOICE_PMC(choice));
	}
	return pmc_refuse_conflict(s->req, culprits, CAUSE_COUNTERS, counters);
}

static bool blame_field(struct search *s)
{
	const u32 culprits = find_culprits(s, RULES_FIELDS);
	enum power_field field = NR_POWER_FIELDS;
	unsigned int a, b;
	u64 bits = 0;

	search(s, culprits, RULES_COUNTERS);
	pmc_for_each_bit(a, culprits) {
		pmc_for_each_bit(b, culprits & (BIT(a) - 1)) {
			if (field == NR_POWER_FIELDS)
				field = disputed_field(s, a, s->best[a], b, s->best[b], &bits);
		}
	}
	return pmc_refuse_conflict(s->req, culprits, CAUSE_FIELD + field, bits);
}

static bool blame(struct search *s)
{
	const struct pmc_request *req = s->req;
	u32 culprits = 0;
	unsigned int i;

	if (!search(s, pmc_all_events(req), RULES_COUNTERS))
		return blame_counters(s);
	if (!search(s, pmc_all_events(req), RULES_FIELDS))
		return blame_field(s);
	for (i = 0; i < req->nr; i++) {
		if (power_is_bus_event(req->events[i].code))
			culprits |= BIT(i);
	}
	return pmc_refuse_conflict(req, culprits, CAUSE_PMC4, BIT(4));
}

static void list_choices(struct search *s, unsigned int index)
{
	const struct pmc_event *event = &s->req->events[index];
	u64 codes[PMC_MAX_CODES];
	unsigned int i = pmc_power_codes(s->req, event->code, codes);

	s->choices[index] = 0;
	while (i--) {
		s->choices[index] |= pmc_power_counters(s->req, event, codes[i]) << CHOICE(i, 0);
		if (i)
			s->alternatives[index][i - 1] = codes[i];
	}
}

bool pmc_power_plan(const struct pmc_request *req, struct pmc_plan *plan)
{
	struct search s = { .req = req };
	unsigned int i;

	for (i = 0; i < req->nr; i++) {
		if (!pmc_power_check(req, i))
			return false;
		list_choices(&s, i);
	}
	if (!search(&s, pmc_all_events(req), RULES_ALL))
		return req->refusal && blame(&s);
	for (i = 0; i < req->nr; i++) {
		plan->slots[i].code = code_of(&s, i, s.best[i]);
		plan->slots[i].counter = CHOICE_PMC(s.best[i]);
		plan->counters |= BIT_ULL(plan->slots[i].counter);
	}
	pmc_power_image(req, plan);
	return true;
}
