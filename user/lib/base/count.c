// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "count.h"

/* The name and the explanation of each flag, gravest first */
static const struct flag_text {
	u32 flag;
	const char *name;
	const char *text;
} flag_texts[] = {
	{ PMCMOD_COUNT_CLOBBERED, "clobbered",
	  "perf, another tool or (on x86) KVM's mediated vPMU wrote the registers while they counted. Stop it, then reset the session or measure again." },
	{ PMCMOD_COUNT_UNDERCOUNTING, "undercounting",
	  "the counters fell short on a loop of known length, or one stopped during the run. In a guest, the host has probably taken counters away, or filters events; ask who runs it." },
	{ COUNT_UNSUPPORTED, "unsupported", "it cannot be counted here." },
	{ COUNT_FILTERED, "filtered",
	  "'pmcctl probe' found that this event stays at zero here, even when it occurs. Run the probe for the remedy." },
	{ COUNT_NOT_COUNTED, "not-counted",
	  "its set never had a turn on the counters. Run for longer, or use 'stat --passes'." },
	{ COUNT_INEFFECTIVE, "ineffective",
	  "'pmcctl probe' found that its privilege filter or modifier does not work here, so this is not the count that was asked for." },
	{ COUNT_UNDEFINED, "undefined", "its formula divides by a count of zero." },
	{ COUNT_INCONSISTENT, "inconsistent",
	  "it is outside its possible range, or its top-down level does not add up to 100%, so the formula does not hold for these counts. Look at the counts of its events instead." },
	{ PMCMOD_COUNT_MAY_HAVE_WRAPPED, "may-have-wrapped",
	  "a CPU stalled for so long that the counter could have wrapped unseen, so the true count may be higher. Measure again." },
	{ PMCMOD_COUNT_INCOMPLETE, "incomplete",
	  "a part of the work was not counted, so the true count is higher. Unless a note names the cause, the tasks were too many: raise 'stat --max-tasks'." },
	{ PMCMOD_COUNT_INTERRUPTED, "interrupted",
	  "a CPU was offline or suspended for part of the time." },
	{ COUNT_UNVERIFIED, "unverified",
	  "a process did not end by exit(), so nothing checked that the counters were still its own in its last moments." },
	{ PMCMOD_COUNT_UNCONFIRMED, "unconfirmed",
	  "it is made from a count that may not be of the event asked for. That count's own note says why." },
	{ COUNT_APPROXIMATE, "approximate",
	  "its formula holds only while the core's other thread is idle. Keep that one free, or turn SMT off." },
	{ PMCMOD_COUNT_YIELDED, "yielded",
	  "perf or a virtual machine had the counters for a part of the time, and this is scaled up from the rest. --exclusive keeps them out where the CPU allows it." },
	{ COUNT_ESTIMATED, "estimated",
	  "the events took turns on the counters, with each other or with other sessions, and this is scaled up from its share of the time. 'stat --passes' needs no turns for its own events." },
};

bool count_has_value(const struct count *count)
{
	return !(count->flags &
		 (PMCMOD_COUNT_CLOBBERED | PMCMOD_COUNT_UNDERCOUNTING | COUNT_NOT_COUNTED |
		  COUNT_UNSUPPORTED | COUNT_WITHHELD | COUNT_UNDEFINED | COUNT_FILTERED));
}

static const struct flag_text *find_flag(const struct count *count, unsigned int index)
{
	for (size_t i = 0; i < ARRAY_SIZE(flag_texts); i++) {
		if ((count->flags & flag_texts[i].flag) && !index--)
			return &flag_texts[i];
	}
	return NULL;
}

const char *count_flag_name(const struct count *count, unsigned int index)
{
	const struct flag_text *found = find_flag(count, index);

	return found ? found->name : NULL;
}

const char *count_status(const struct count *count)
{
	const char *name = count_flag_name(count, 0);

	if (name)
		return name;
	/* A newer module may have a flag that we have no name for. */
	return count->flags ? "flagged" : "ok";
}

static const char *explain_zero(const struct pmc_pmu *pmu)
{
	if (pmu->vendor == PMCMOD_VENDOR_POWER && (pmu->features & PMCMOD_FEATURE_EMULATED))
		return "the counter ran, but an emulated POWER CPU counts only cycles and instructions.";
	if (pmu->env != PMCMOD_ENV_METAL)
		return "the counter ran and saw nothing. Either the event did not occur in this scope and privilege level, or the hypervisor filters it, which a guest cannot detect. Try it on bare metal.";
	return "the counter ran and saw nothing. Either the event did not occur in this scope and privilege level, or its code means nothing on this CPU; 'pmcctl explain' checks that.";
}

const char *count_explain(const struct count *count, const struct pmc_pmu *pmu)
{
	const struct flag_text *found = find_flag(count, 0);

	if (found && found->flag == COUNT_NOT_COUNTED && !count->enabled_ns)
		return "nothing in its scope ran while the session was counting.";
	if (found && found->flag == COUNT_NOT_COUNTED && (count->flags & PMCMOD_COUNT_YIELDED))
		return "perf or a virtual machine had the counters all of the time. Measure again when it has ended.";
	if (pmu && !count->value && !(count->flags & ~COUNT_ESTIMATED))
		return explain_zero(pmu);
	if (pmu && found && found->flag == PMCMOD_COUNT_UNCONFIRMED)
		return pmc_unconfirmed_text(pmu);
	return found ? found->text : NULL;
}

void count_scale(struct count *count)
{
	long double scaled;

	count->value = count->raw;
	if (!count->running_ns) {
		count->flags |= COUNT_NOT_COUNTED;
	} else if (count->running_ns < count->enabled_ns) {
		count->flags |= COUNT_ESTIMATED;
		scaled = (long double)count->raw * count->enabled_ns / count->running_ns + 0.5L;
		count->value = scaled < INT64_MAX ? (u64)scaled : INT64_MAX;
	}
}

void count_add(struct count *sum, const struct count *part)
{
	const struct count *missing = sum->flags & COUNT_NOT_COUNTED ? sum : part;
	u32 flags = sum->flags | part->flags;

	/*
	 * If only one side was counted, the sum has a value. It is incomplete unless the
	 * other side was never enabled.
	 */
	if ((sum->flags ^ part->flags) & COUNT_NOT_COUNTED) {
		flags &= ~COUNT_NOT_COUNTED;
		if (missing->enabled_ns)
			flags |= PMCMOD_COUNT_INCOMPLETE;
	}
	sum->flags = flags;
	sum->value += part->value;
	/* The errors of the parts are independent. */
	sum->margin = hypot(sum->margin, part->margin);
	sum->raw += part->raw;
	sum->enabled_ns += part->enabled_ns;
	sum->running_ns += part->running_ns;
}
