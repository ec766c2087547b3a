// SPDX-License-Identifier: GPL-2.0
/*
 * Each frame is filled in three steps. First every pinned session gives it a
 * set. Then each other session, oldest first, adds a set that has had no frame
 * yet. Last, sessions that are still outside get any room that is left, which is
 * how equal events come to be in every frame.
 */
#include "scheduler.h"

/*
 * Under KVM, each counter of a guest is a perf event of the host. The host pairs
 * AMD's large-increment events by itself, so our Merge counter is a third.
 */
unsigned int pmcmod_plan_host_overhead(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	if (pmu->env == PMCMOD_ENV_METAL)
		return 0;
	return hweight64(plan->counters) - plan->nr_events;
}

bool pmcmod_plan_around(const struct pmc_pmu *pmu, u64 unusable, const struct pmc_event *events,
			unsigned int nr_events, u32 flags, struct pmc_plan *plan)
{
	struct pmc_pmu left = *pmu;
	unsigned int spare;

	left.counters &= ~unusable;
	left.companions &= ~(u32)(unusable >> PMCMOD_COMPANION_SHIFT);
	if (nr_events > hweight64(left.counters) ||
	    !pmc_plan(&left, events, nr_events, flags, plan, NULL))
		return false;
	spare = hweight64(left.counters & ~plan->counters);
	return pmcmod_plan_host_overhead(pmu, plan) <= spare;
}

static u64 tier_unusable(const struct pmcmod_scheduler *s)
{
	switch (s->tier) {
	case PMCMOD_TIER_FREE:
		return s->busy | s->failed;
	case PMCMOD_TIER_WAITING:
		return s->failed;
	default:
		return 0;
	}
}

static u64 member_sets(const struct pmcmod_scheduler *s, const struct pmcmod_member *member)
{
	u64 sets = 0;

	for (unsigned int i = 0; i < member->nr_sets; i++) {
		if (member->sets[i].pmu == s->pmu_index)
			sets |= BIT_ULL(i);
	}
	return sets;
}

/* The @nth of @sets, counting in a ring. @sets is not empty. */
static unsigned int nth_set(u64 sets, unsigned int nth)
{
	for (nth %= hweight64(sets); nth; nth--)
		sets &= sets - 1;
	return __ffs64(sets);
}

static bool same_event(const struct pmc_event *a, const struct pmc_event *b)
{
	return a->code == b->code && a->extra == b->extra && a->counters == b->counters &&
	       a->flags == b->flags;
}

/*
 * Gives each of @set's events a slot in the frame: that of an equal event of
 * another session, or a new one. Returns the number of slots, or 0 if too many.
 */
static unsigned int merge_events(struct pmcmod_scheduler *s, const struct pmcmod_set *set,
				 u8 *slots)
{
	unsigned int nr = s->nr_events;
	u32 taken = 0;

	for (unsigned int i = 0; i < set->nr_events; i++) {
		unsigned int slot = 0;

		while (slot < nr &&
		       ((taken & BIT(slot)) || !same_event(&s->events[slot], &set->events[i])))
			slot++;
		if (slot == PMCMOD_MAX_SET_EVENTS)
			return 0;
		if (slot == nr)
			s->events[nr++] = set->events[i];
		taken |= BIT(slot);
		slots[i] = slot;
	}
	return nr;
}

/* Adds the member's set @index to @frame, or changes nothing and returns false. */
static bool try_set(struct pmcmod_scheduler *s, struct pmcmod_frame *frame,
		    struct pmcmod_member *member, unsigned int index)
{
	const unsigned int nr = merge_events(s, &member->sets[index], member->placement.slots);
	u32 flags = s->frame_flags | member->plan_flags;

	if (!nr)
		return false;
	/* The planner may ignore idle time only if every session in the frame does. */
	if (!(s->frame_flags & member->plan_flags & PMC_PLAN_PER_TASK))
		flags &= ~PMC_PLAN_PER_TASK;

	if (nr != s->nr_events || flags != s->frame_flags) {
		if (!pmcmod_plan_around(&s->pmu, tier_unusable(s), s->events, nr, flags, &s->trial))
			return false;
		frame->plan = s->trial;
		s->nr_events = nr;
		s->frame_flags = flags;
	}
	member->placed = true;
	member->placement.id = member->id;
	member->placement.set = index;
	return true;
}

static bool add_pinned(struct pmcmod_scheduler *s, struct pmcmod_frame *frame)
{
	for (unsigned int i = 0; i < s->nr_members; i++) {
		struct pmcmod_member *member = &s->members[i];
		const u64 sets = member_sets(s, member);

		member->placed = false;
		if (member->pinned && sets && !try_set(s, frame, member, nth_set(sets, s->phase)))
			return false;
	}
	return true;
}

static void add_pending(struct pmcmod_scheduler *s, struct pmcmod_frame *frame)
{
	bool only_pinned = true;

	for (unsigned int i = 0; i < s->nr_members; i++) {
		struct pmcmod_member *member = &s->members[i];

		while (!member->pinned && member->candidates) {
			const unsigned int index = __ffs64(member->candidates);
			const bool fits = try_set(s, frame, member, index);

			/* A set that fails beside pinned ones alone would fail in any later frame. */
			if (fits || only_pinned)
				member->candidates &= ~BIT_ULL(index);
			if (fits)
				only_pinned = false;
			if (!only_pinned)
				break;
		}
	}
}

static void add_extras(struct pmcmod_scheduler *s, struct pmcmod_frame *frame)
{
	for (unsigned int i = 0; i < s->nr_members; i++) {
		struct pmcmod_member *member = &s->members[i];
		const u64 done = member_sets(s, member) & ~member->pending;

		if (!member->placed && done)
			try_set(s, frame, member, nth_set(done, member->next_extra++));
	}
}

/* Whether the frame holds a set that no earlier frame does. */
static bool makes_progress(const struct pmcmod_scheduler *s)
{
	for (unsigned int i = 0; i < s->nr_members; i++) {
		const struct pmcmod_member *member = &s->members[i];

		if (member->placed && (member->pending & BIT_ULL(member->placement.set)))
			return true;
	}
	return false;
}

/*
 * Whether the frame holds a set that would fit the working counters by itself. In a frame that
 * uses failed counters, such a set would undercount only because of its neighbours.
 */
static bool spoils_a_set(struct pmcmod_scheduler *s)
{
	for (unsigned int i = 0; i < s->nr_members; i++) {
		const struct pmcmod_member *member = &s->members[i];
		const struct pmcmod_set *set = &member->sets[member->placement.set];

		if (member->placed &&
		    pmcmod_plan_around(&s->pmu, s->failed, set->events, set->nr_events,
				       member->plan_flags, &s->trial))
			return true;
	}
	return false;
}

static void finish_frame(struct pmcmod_scheduler *s, struct pmcmod_frame *frame)
{
	frame->tier = s->tier;
	frame->nr_placements = 0;
	for (unsigned int i = 0; i < s->nr_members; i++) {
		struct pmcmod_member *member = &s->members[i];

		if (!member->placed)
			continue;
		if (s->tier == PMCMOD_TIER_WAITING &&
		    (member->pending & BIT_ULL(member->placement.set)))
			member->waits = true;
		member->pending &= ~BIT_ULL(member->placement.set);
		frame->placements[frame->nr_placements++] = member->placement;
	}
}

static bool fill_frame(struct pmcmod_scheduler *s, struct pmcmod_frame *frame)
{
	s->nr_events = 0;
	s->frame_flags = s->plan_flags | PMC_PLAN_PER_TASK;
	if (!add_pinned(s, frame))
		return false;
	add_pending(s, frame);
	if (!makes_progress(s))
		return false;
	if (s->tier == PMCMOD_TIER_FAILED && spoils_a_set(s))
		return false;
	/* A session with a frame of its own gains nothing from one that waits or undercounts. */
	if (s->tier == PMCMOD_TIER_FREE)
		add_extras(s, frame);
	finish_frame(s, frame);
	return true;
}

static void renew_candidates(struct pmcmod_scheduler *s)
{
	for (unsigned int i = 0; i < s->nr_members; i++)
		s->members[i].candidates = s->members[i].pending;
}

void pmcmod_scheduler_begin(struct pmcmod_scheduler *s)
{
	s->tier = PMCMOD_TIER_FREE;
	s->phase = 0;
	s->nr_phases = 1;
	for (unsigned int i = 0; i < s->nr_members; i++) {
		struct pmcmod_member *member = &s->members[i];

		member->pending = member_sets(s, member);
		member->waits = false;
		member->next_extra = 0;
		if (member->pinned && hweight64(member->pending) > s->nr_phases)
			s->nr_phases = hweight64(member->pending);
	}
	renew_candidates(s);
}

static bool any_pending(const struct pmcmod_scheduler *s)
{
	for (unsigned int i = 0; i < s->nr_members; i++) {
		if (s->members[i].pending)
			return true;
	}
	return false;
}

bool pmcmod_scheduler_next(struct pmcmod_scheduler *s, struct pmcmod_frame *frame)
{
	for (; s->tier < PMCMOD_NR_TIERS && any_pending(s); s->tier++) {
		for (unsigned int tries = 0; tries < s->nr_phases; tries++) {
			const bool filled = fill_frame(s, frame);

			/* Beside other pinned sets, a set that has failed may yet fit. */
			if (s->nr_phases > 1)
				renew_candidates(s);
			s->phase++;
			if (filled)
				return true;
		}
		renew_candidates(s);
	}
	return false;
}

const struct pmcmod_placement *pmcmod_frame_find(const struct pmcmod_frame *frame, u64 id)
{
	unsigned int low = 0, high = frame->nr_placements;

	while (low < high) {
		const unsigned int middle = (low + high) / 2;

		if (frame->placements[middle].id == id)
			return &frame->placements[middle];
		if (frame->placements[middle].id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

u64 pmcmod_frame_others(const struct pmcmod_frame *frame, const struct pmcmod_placement *placement,
			unsigned int nr_events)
{
	u64 others = 0;

	for (unsigned int i = 0; i < frame->plan.nr_events; i++)
		others |= BIT_ULL(frame->plan.slots[i].counter);
	for (unsigned int i = 0; i < nr_events; i++)
		others &= ~BIT_ULL(frame->plan.slots[placement->slots[i]].counter);
	return others;
}

void pmcmod_frame_view(const struct pmcmod_frame *frame, const struct pmcmod_placement *placement,
		       unsigned int nr_events, struct pmc_plan *view)
{
	const u64 others = pmcmod_frame_others(frame, placement, nr_events);
	const struct pmc_plan *plan = &frame->plan;

	memset(view, 0, sizeof(*view));
	view->counters = plan->counters & ~others;
	view->core = plan->core;
	view->nr_events = nr_events;
	for (unsigned int i = 0; i < nr_events; i++)
		view->slots[i] = plan->slots[placement->slots[i]];
	for (unsigned int i = 0; i < plan->nr_regs; i++) {
		if (!pmcmod_reg_selects(plan->regs[i].id, others))
			view->regs[view->nr_regs++] = plan->regs[i];
	}
}
