// SPDX-License-Identifier: GPL-2.0
/* A set of x86 events: their counters, their companion registers and the register image. */
#include "x86.h"

/* Occupancy events add up to 255 in a cycle, and no core runs at 8 GHz. */
#define X86_MAX_RATE 2048
/* Cores with 40-bit counters have at most 32 entries in a queue, and are slower. */
#define X86_NARROW_WIDTH    40
#define X86_NARROW_MAX_RATE 256

#define NOBODY 0xff

/**
 * struct matching - gives each of some items a resource of its own
 * @allowed: the resources that each item can use
 * @got: the resource of each item placed so far
 * @owner: the item that has each resource
 * @taken: the resources that have an owner
 * @competitors: after a failure, items that have too few resources between them
 * @scarce: those resources
 * @from_top: prefer general counters, from the highest down, because perf fills from the lowest
 */
struct matching {
	u64 allowed[PMCMOD_MAX_SET_EVENTS];
	u8 got[PMCMOD_MAX_SET_EVENTS];
	u8 owner[64];
	u64 taken;
	u32 competitors;
	u64 scarce;
	bool from_top;
};

static unsigned int pick_resource(const struct matching *m, u64 vacant)
{
	/* perf rewrites the control register of all fixed counters whenever it uses one. */
	if (m->from_top)
		return fls64(vacant & ~PMC_FIXED_COUNTERS ?: vacant) - 1;
	/* A fixed counter is of no use to most other events. */
	return __ffs64(vacant & PMC_FIXED_COUNTERS ?: vacant);
}

/* Hands @resource to the item that reached it, that item's old one to the one before, and so on. */
static void shift_owners(struct matching *m, const u8 *reached_by, unsigned int resource)
{
	m->taken |= BIT_ULL(resource);
	while (resource != NOBODY) {
		const unsigned int item = reached_by[resource], old = m->got[item];

		m->got[item] = resource;
		m->owner[resource] = item;
		resource = old;
	}
}

/* A breadth-first search for an augmenting path, among the resources in @usable. */
static bool match_item(struct matching *m, unsigned int item, u64 usable)
{
	u8 queue[PMCMOD_MAX_SET_EVENTS], reached_by[64];
	unsigned int head = 0, tail = 0, resource;

	m->got[item] = NOBODY;
	m->competitors = 0;
	m->scarce = 0;
	queue[tail++] = item;
	while (head < tail) {
		const unsigned int competitor = queue[head++];
		const u64 fresh = m->allowed[competitor] & usable & ~m->scarce;
		const u64 vacant = fresh & ~m->taken;

		m->competitors |= BIT(competitor);
		m->scarce |= fresh;
		if (vacant) {
			resource = pick_resource(m, vacant);
			reached_by[resource] = competitor;
			shift_owners(m, reached_by, resource);
			return true;
		}
		pmc_for_each_bit(resource, fresh) {
			reached_by[resource] = competitor;
			queue[tail++] = m->owner[resource];
		}
	}
	return false;
}

static bool match_items(struct matching *m, u32 items, u64 usable)
{
	unsigned int item;

	m->taken = 0;
	pmc_for_each_bit(item, items) {
		if (!match_item(m, item, usable))
			return false;
	}
	return true;
}

/* An AMD pair also takes the next counter. Try each choice of even counters for the pairs. */
static bool match_with_pairs(const struct pmc_request *req, struct matching *m, u32 pairs)
{
	u64 candidates = 0, evens = 0;
	unsigned int i;

	pmc_for_each_bit(i, pairs)
		candidates |= m->allowed[i];
	/* This steps through the subsets of @candidates, in ascending or descending order. */
	while ((evens = (m->from_top ? evens - 1 : evens - candidates) & candidates)) {
		if (hweight64(evens) == hweight32(pairs) && match_items(m, pairs, evens) &&
		    match_items(m, pmc_all_events(req) & ~pairs, ~(evens | evens << 1)))
			return true;
	}
	return pmc_refuse_conflict(req, pmc_all_events(req), CAUSE_PAIRS, req->pmu->counters);
}

static bool place_counters(const struct pmc_request *req, struct matching *m, struct pmc_plan *plan)
{
	unsigned int i;
	u32 pairs = 0;

	for (i = 0; i < req->nr; i++) {
		m->allowed[i] = pmc_x86_check(req, i);
		if (!m->allowed[i])
			return false;
		if (pmc_amd_is_pair(req->pmu, req->events[i].code))
			pairs |= BIT(i);
	}
	if (!match_items(m, pmc_all_events(req), ~0ULL))
		return pmc_refuse_conflict(req, m->competitors, CAUSE_COUNTERS, m->scarce);
	if (pairs && !match_with_pairs(req, m, pairs))
		return false;

	for (i = 0; i < req->nr; i++) {
		struct pmc_slot *slot = &plan->slots[i];

		slot->counter = m->got[i];
		slot->max_rate =
			req->pmu->width > X86_NARROW_WIDTH ? X86_MAX_RATE : X86_NARROW_MAX_RATE;
		slot->code = req->events[i].code;
		if (slot->counter < PMCMOD_FIXED_BASE)
			slot->code = pmc_x86_general_code(req, slot->code);
		plan->counters |= (pairs & BIT(i) ? 3ULL : 1ULL) << slot->counter;
	}
	return true;
}

/* The companions that event @index can use, as enum pmcmod_companion. */
static u32 companions_for(const struct pmc_request *req, const struct companion_rule *rule,
			  const struct pmc_plan *plan, unsigned int index)
{
	const u32 slots = rule->by_counter
				  ? BIT(plan->slots[index].counter)
				  : pmc_x86_slots(req->pmu, rule, req->events[index].extra);

	return slots << (rule->first - PMC_REG_COMPANION);
}

/* Events with one value share a register, which the first of them holds for all. */
static unsigned int find_holder(const struct pmc_request *req, const struct matching *m,
				unsigned int index)
{
	unsigned int i = 0;

	while (m->allowed[i] != m->allowed[index] ||
	       req->events[i].extra != req->events[index].extra)
		i++;
	return i;
}

static bool place_companions(const struct pmc_request *req, struct matching *m,
			     struct pmc_plan *plan)
{
	const struct intel_core *core = pmc_intel_core(req->model, req->pmu);
	const struct companion_rule *rule;
	u32 users = 0, holders = 0;
	unsigned int i, slot;
	u64 as_typed = 0;

	m->taken = 0;
	for (i = 0; i < req->nr; i++) {
		rule = pmc_companion_rule(core, req->events[i].code, &slot);
		m->allowed[i] = rule ? companions_for(req, rule, plan, i) : 0;
		if (!rule)
			continue;
		users |= BIT(i);
		if (find_holder(req, m, i) != i)
			continue;
		holders |= BIT(i);
		as_typed = BIT_ULL(rule->first + slot - PMC_REG_COMPANION);
		if (!match_item(m, i, as_typed & ~m->taken) && !match_item(m, i, ~0ULL))
			return pmc_refuse_conflict(req, m->competitors, CAUSE_COMPANION_FULL,
						   m->scarce);
	}

	pmc_for_each_bit(i, users) {
		const unsigned int reg = PMC_REG_COMPANION + m->got[find_holder(req, m, i)];

		rule = pmc_companion_rule(core, req->events[i].code, &slot);
		plan->slots[i].code &= ~X86_SELECTOR;
		plan->slots[i].code |= rule->codes[reg - rule->first];
		if (holders & BIT(i))
			pmc_add_reg(plan, reg, req->events[i].extra, ~0ULL);
	}
	return true;
}

static bool is_unconfirmed(const struct pmc_request *req, const struct pmc_slot *slot)
{
	if (slot->counter >= PMCMOD_FIXED_BASE || pmc_x86_is_architectural(req, slot->code))
		return false;
	if (req->pmu->features & PMCMOD_FEATURE_DOUBTFUL_MODEL)
		return true;
	/* Intel's events may need certain counters or a companion, which only the model tells. */
	if (req->pmu->vendor == PMCMOD_VENDOR_INTEL)
		return !req->model;
	return pmc_amd_is_quartered(req->pmu, slot->code) && !pmc_amd_is_pair(req->pmu, slot->code);
}

static bool leaks_to_sibling(const struct pmc_request *req, u64 code)
{
	/* KVM counts through the host's perf, which keeps the sibling's counter empty. */
	if (req->pmu->env == PMCMOD_ENV_KVM || req->pmu->features & PMCMOD_FEATURE_DOUBTFUL_MODEL)
		return false;
	return pmc_intel_core(req->model, req->pmu)->traits & INTEL_SIBLING_LEAK &&
	       (code & 0xfc) == 0xd0;
}

static u16 warnings_for(const struct pmc_request *req, const struct pmc_slot *slot)
{
	u16 warnings = is_unconfirmed(req, slot) ? PMC_WARN_UNCONFIRMED : 0;

	if (!(req->pmu->features & PMCMOD_FEATURE_SMT))
		return warnings;
	if (leaks_to_sibling(req, slot->code))
		warnings |= PMC_WARN_SIBLING_LEAK;
	/* AnyThread is as asked for on a CPU, but for a task it takes in other tasks' work. */
	if (slot->code & INTEL_ANY_THREAD && req->flags & PMC_PLAN_PER_TASK)
		warnings |= PMC_WARN_ANY_THREAD;
	return warnings;
}

static void add_selects(const struct pmc_request *req, struct pmc_plan *plan)
{
	u64 fixed_value = 0, fixed_mask = 0;
	unsigned int i;

	for (i = 0; i < req->nr; i++) {
		const bool kernel = !(req->events[i].flags & PMCMOD_EVENT_NO_KERNEL);
		const bool user = !(req->events[i].flags & PMCMOD_EVENT_NO_USER);
		struct pmc_slot *slot = &plan->slots[i];

		slot->warnings = warnings_for(req, slot);
		if (slot->counter >= PMCMOD_FIXED_BASE) {
			const unsigned int shift = 4 * (slot->counter - PMCMOD_FIXED_BASE);
			const u64 field =
				kernel | user << 1 | (slot->code & INTEL_ANY_THREAD ? 4 : 0);

			fixed_value |= field << shift;
			fixed_mask |= 0xfULL << shift;
			continue;
		}
		if (pmc_amd_is_pair(req->pmu, slot->code))
			pmc_add_reg(plan, PMC_REG_EVTSEL + slot->counter + 1,
				    AMD_MERGE | X86_ENABLE, ~0ULL);
		pmc_add_reg(plan, PMC_REG_EVTSEL + slot->counter,
			    slot->code | X86_ENABLE | (user ? X86_USER : 0) |
				    (kernel ? X86_KERNEL : 0),
			    ~0ULL);
	}
	if (fixed_mask)
		pmc_add_reg(plan, PMC_REG_FIXED_CTRL, fixed_value, fixed_mask);
}

bool pmc_x86_plan(const struct pmc_request *req, struct pmc_plan *plan)
{
	struct matching m = { .from_top = req->flags & PMC_PLAN_BESIDE_PERF };

	if (!place_counters(req, &m, plan) || !place_companions(req, &m, plan))
		return false;
	add_selects(req, plan);
	if (req->pmu->version >= 2)
		pmc_add_reg(plan, PMC_REG_GLOBAL_CTRL, plan->counters, plan->counters);
	return true;
}
