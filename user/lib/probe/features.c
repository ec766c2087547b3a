// SPDX-License-Identifier: GPL-2.0
/* Everything beside the counters that a hypervisor can take away. */
#include "internal.h"
#include "report/report.h"
#include "target/fields.h"

static const struct modifier {
	enum pmcmod_vendor vendor;
	const char *name;
	u64 bit;
	u32 feature;
} modifiers[] = {
	{ PMCMOD_VENDOR_INTEL, "AnyThread", INTEL_ANY_THREAD, PMCMOD_FEATURE_ANY_THREAD },
	{ PMCMOD_VENDOR_AMD, "HostOnly", AMD_HOST_ONLY, PMCMOD_FEATURE_HOST_GUEST },
	{ PMCMOD_VENDOR_AMD, "GuestOnly", AMD_GUEST_ONLY, PMCMOD_FEATURE_HOST_GUEST },
};

/* Events that every model of a vendor has, and that workload_user() is sure to cause */
static const struct architectural {
	enum pmcmod_vendor vendor;
	const char *name;
	u64 code;
} architectural[] = {
	{ PMCMOD_VENDOR_INTEL, "cycles", 0x3c },
	{ PMCMOD_VENDOR_INTEL, "instructions", 0xc0 },
	{ PMCMOD_VENDOR_INTEL, "ref-cycles", 0x13c },
	{ PMCMOD_VENDOR_INTEL, "cache-references", 0x4f2e },
	{ PMCMOD_VENDOR_INTEL, "cache-misses", 0x412e },
	{ PMCMOD_VENDOR_INTEL, "branches", 0xc4 },
	{ PMCMOD_VENDOR_INTEL, "branch-misses", 0xc5 },
	{ PMCMOD_VENDOR_AMD, "cycles", 0x76 },
	{ PMCMOD_VENDOR_AMD, "instructions", 0xc0 },
	{ PMCMOD_VENDOR_AMD, "branches", 0xc2 },
	{ PMCMOD_VENDOR_AMD, "branch-misses", 0xc3 },
	{ PMCMOD_VENDOR_POWER, "cycles", POWER_PMC6_CYCLES },
	{ PMCMOD_VENDOR_POWER, "instructions", 0x500fa },
};

/* Adds a check, which starts as untested, or as failed if there is no PMU. */
static struct check *add_feature(struct probe *probe, const char *name)
{
	struct check *check = &probe->features[probe->nr_features++];

	snprintf(check->name, sizeof(check->name), "%s", name);
	check->status = ACCESS_UNTESTED;
	if (!probe->pmu->hw.counters)
		check_fail(check, probe_is_guest(probe) ? ACCESS_NOT_EXPOSED : ACCESS_ABSENT,
			   REMEDY_PMU, "no PMU is exposed");
	return check;
}

/* The counters to test features on. A failure on a bad one would say nothing about the feature. */
static u64 best_counters(const struct probe *probe)
{
	return (probe->working & PMC_GENERAL_COUNTERS) ?: probe->counting & PMC_GENERAL_COUNTERS;
}

static struct pmc_event instructions(const struct probe *probe)
{
	struct pmc_event event;
	unsigned int n;

	pmc_for_each_bit(n, best_counters(probe)) {
		if (pmc_instructions_on(&probe->pmu->hw, n, &event))
			return event;
	}
	pmc_instructions_on(&probe->pmu->hw, __ffs64(probe->pmu->hw.counters), &event);
	return event;
}

/* Whether the rules allow @event here. If not, @check says why. */
static bool is_allowed(struct probe *probe, struct check *check, const struct pmc_event *event,
		       enum remedy remedy)
{
	enum access status = probe_is_guest(probe) ? ACCESS_NOT_EXPOSED : ACCESS_ABSENT;
	struct pmc_refusal refusal;
	struct pmc_text text;
	struct pmc_plan plan;

	if (pmc_plan(&probe->pmu->hw, event, 1, 0, &plan, &refusal))
		return true;
	if (refusal.reason == PMCMOD_REASON_HYPERVISOR_ONLY)
		status = ACCESS_HYPERVISOR_ONLY;
	pmc_refusal_text(&probe->pmu->hw, event, &refusal, &text);
	check_fail(check, status, probe_is_guest(probe) ? remedy : REMEDY_NONE, "%s", text.message);
	return false;
}

/* Makes @check ok if @event can be programmed. Only then is @range filled. */
static int try_event(struct probe *probe, struct check *check, struct pmc_event event,
		     workload_fn *workload, struct range *range)
{
	/*
	 * POWER can filter a whole set in MMCR0. Beside unfiltered cycles, an event has
	 * only its own filter in MMCR2, which is the one that may fail.
	 */
	const bool mixed = probe->pmu->hw.vendor == PMCMOD_VENDOR_POWER && event.flags;
	struct pmc_event events[] = { event, { .code = POWER_PMC6_CYCLES } };
	struct range ranges[ARRAY_SIZE(events)];
	struct pmc_event_info info;

	pmc_event_info(&probe->pmu->hw, &event, 0, &info);
	events[0].counters = info.counters & best_counters(probe);
	if (!probe->client || !events[0].counters)
		return 0;
	if (!trial_run(probe, events, mixed ? 2 : 1, workload, ranges)) {
		*range = ranges[0];
		check->status = ACCESS_OK;
		return 0;
	}
	if (!trial_was_refused(probe))
		return -1;
	/*
	 * Real hardware keeps every value that the planner allows, so this is a hidden
	 * hypervisor.
	 */
	if (probe->err->reason == PMCMOD_REASON_NOT_EXPOSED && !probe_is_guest(probe))
		probe->hidden = true;
	check_fail(check, ACCESS_NOT_EXPOSED, REMEDY_METAL,
		   "the write faulted, or the register did not keep it");
	return 0;
}

static void try_fixed_counter(struct probe *probe, const struct check *counter)
{
	struct check *check = add_feature(probe, counter->name);

	if (check_is_loss(check))
		return;
	*check = *counter;
	if (counter->status == ACCESS_DEAD || counter->status == ACCESS_UNDERCOUNTING)
		check->status = ACCESS_INEFFECTIVE;
	else if (counter->status == ACCESS_ABSENT && probe_is_guest(probe))
		check->status = ACCESS_NOT_EXPOSED;
}

/* An event of the catalog, in the form that puts a value in register @reg. */
static bool find_user_of(const struct probe *probe, u32 reg, struct pmc_event *event)
{
	struct pmc_event_info info, other;
	struct pmc_plan plan;

	for (size_t i = 0; i < probe->catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &probe->catalog->entries[i];

		*event = (struct pmc_event){ .code = entry->code, .extra = entry->extra };
		pmc_event_info(&probe->pmu->hw, event, 0, &info);
		for (unsigned int j = 0; info.companion_value && j < info.nr_codes; j++) {
			event->code = info.codes[j];
			pmc_event_info(&probe->pmu->hw, event, 0, &other);
			if (other.companion == reg && other.counters & best_counters(probe) &&
			    pmc_plan(&probe->pmu->hw, event, 1, 0, &plan, NULL))
				return true;
		}
	}
	return false;
}

static int try_companion(struct probe *probe, unsigned int bit)
{
	const u32 reg = PMC_REG_COMPANION + bit;
	char name[PMC_NAME_LEN];
	struct pmc_event event;
	struct range range;
	struct check *check = add_feature(probe, pmc_reg_name(reg, name));

	if (check_is_loss(check))
		return 0;
	check->companion = BIT(bit);
	if (probe->pmu->hw.companions & BIT(bit)) {
		if (find_user_of(probe, reg, &event))
			return try_event(probe, check, event, workload_user, &range);
		/* The module wrote the register and read it back when it was loaded. */
		check->status = probe->client ? ACCESS_OK : ACCESS_UNTESTED;
	} else if (reg == PMC_REG_MMCRC && probe->pmu->hw.env != PMCMOD_ENV_METAL) {
		check_fail(
			check, ACCESS_HYPERVISOR_ONLY, REMEDY_METAL,
			"only a hypervisor may write MMCRC, which selects among L2 and L3 events");
	} else {
		check_fail(check, ACCESS_NOT_EXPOSED, REMEDY_METAL, "%s",
			   probe->client ? "the register faults, or drops what is written to it"
					 : "no hypervisor is known to expose the register");
	}
	return 0;
}

static int try_modifier(struct probe *probe, const struct modifier *modifier)
{
	struct check *check = add_feature(probe, modifier->name);
	struct range range = {};
	struct pmc_event event;

	if (!(probe->metal.hw.features & modifier->feature))
		check_fail(check, ACCESS_ABSENT, REMEDY_NONE, "this model does not have it");
	if (check_is_loss(check))
		return 0;
	check->bits = modifier->bit;
	event = instructions(probe);
	event.code |= modifier->bit;
	if (!is_allowed(probe, check, &event, REMEDY_METAL))
		return 0;
	if (try_event(probe, check, event, workload_user, &range))
		return -1;
	if (check->status != ACCESS_OK)
		return 0;

	/* The loop runs on the host, so GuestOnly must miss it and the others must see it. */
	if (modifier->bit == AMD_GUEST_ONLY ? range.least > LOOP_INSTRUCTIONS / 10 : !range.most) {
		check_fail(check, ACCESS_INEFFECTIVE, REMEDY_SILICON,
			   "the bit is accepted, but does not select what it should");
		probe->result.bits |= modifier->bit;
	}
	return 0;
}

static int try_architectural(struct probe *probe, const struct architectural *known)
{
	const struct pmc_event event = { .code = known->code };
	struct check *check = add_feature(probe, known->name);
	struct range range = {};

	if (check_is_loss(check))
		return 0;
	check->code = known->code;
	if (!is_allowed(probe, check, &event, REMEDY_CPU_MODEL))
		return 0;
	if (try_event(probe, check, event, workload_user, &range))
		return -1;
	if (check->status != ACCESS_OK || range.most)
		return 0;
	check_fail(check, ACCESS_INEFFECTIVE, REMEDY_FILTER,
		   "the event stays at zero on a counter that works%s",
		   probe_is_guest(probe) && known->vendor != PMCMOD_VENDOR_POWER
			   ? ": the host filters events, probably others too"
			   : "");
	probe->result.codes[probe->result.nr_codes++] = known->code;
	return 0;
}

/* @workload runs mostly at the level that @flag excludes, and a little at the other. */
static int try_filter(struct probe *probe, const char *name, u32 flag, workload_fn *workload)
{
	struct check *check = add_feature(probe, name);
	struct range all = {}, filtered = {};
	struct pmc_event event;

	if (check_is_loss(check))
		return 0;
	event = instructions(probe);
	if (try_event(probe, check, event, workload, &all))
		return -1;
	event.flags = flag;
	if (check->status == ACCESS_OK && try_event(probe, check, event, workload, &filtered))
		return -1;
	if (check->status != ACCESS_OK || (filtered.most && filtered.least < all.least / 4 * 3))
		return 0;
	check_fail(check, ACCESS_INEFFECTIVE, REMEDY_SILICON,
		   "the privilege filter is accepted, but %s",
		   filtered.most ? "the counter still counts every level" : "stops the counter");
	probe->result.levels |= flag;
	return 0;
}

static int try_user_reads(struct probe *probe)
{
	struct check *check = add_feature(probe, "user-reads");
	bool allowed = false;

	if (check_is_loss(check) || !probe->client)
		return 0;
	if (trial_user_read(probe, &allowed))
		return -1;
	if (allowed)
		check->status = ACCESS_OK;
	else
		check_fail(check, ACCESS_NOT_EXPOSED, REMEDY_USER_READ,
			   "the kernel does not let user mode read the counters");
	return 0;
}

static int try_interrupts(struct probe *probe)
{
	struct check *check = add_feature(probe, REPORT_INTERRUPTS);
	struct pmc_event event;
	u64 interrupts = 0;

	if (check_is_loss(check) || !probe->client || !(probe->working & PMC_GENERAL_COUNTERS))
		return 0;
	event = instructions(probe);
	event.counters = best_counters(probe);
	if (trial_sample(probe, &event, &interrupts) && !trial_was_refused(probe))
		return -1;
	if (interrupts)
		check->status = ACCESS_OK;
	else
		check_fail(
			check, probe_is_guest(probe) ? ACCESS_NOT_EXPOSED : ACCESS_INEFFECTIVE,
			REMEDY_INTERRUPTS,
			"no interrupt comes when a counter overflows, so nothing can be sampled");
	return 0;
}

int probe_features(struct probe *probe)
{
	const struct pmc_pmu *metal = &probe->metal.hw;
	unsigned int n;

	pmc_for_each_bit(n, metal->companions) {
		if (try_companion(probe, n))
			return -1;
	}
	for (n = 0; n < ARRAY_SIZE(modifiers); n++) {
		if (modifiers[n].vendor == metal->vendor && try_modifier(probe, &modifiers[n]))
			return -1;
	}
	pmc_for_each_bit(n, metal->counters & PMC_FIXED_COUNTERS)
		try_fixed_counter(probe, &probe->counters[n]);
	for (n = 0; n < ARRAY_SIZE(architectural); n++) {
		if (architectural[n].vendor == metal->vendor &&
		    try_architectural(probe, &architectural[n]))
			return -1;
	}
	if (try_filter(probe, "user-only", PMCMOD_EVENT_NO_KERNEL, workload_kernel) ||
	    try_filter(probe, "kernel-only", PMCMOD_EVENT_NO_USER, workload_user))
		return -1;
	return try_user_reads(probe) ?: try_interrupts(probe);
}
