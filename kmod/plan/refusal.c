// SPDX-License-Identifier: GPL-2.0
/* Refusals in words: what stands in the way, and what to do about it. */
#include "power.h"
#include "x86.h"

#define PHRASE_LEN 96

#define say(text, ...)	  snprintf((text)->message, PMC_TEXT_LEN, __VA_ARGS__)
#define advise(text, ...) snprintf((text)->hint, PMC_TEXT_LEN, __VA_ARGS__)

#define USE_TWO_SETS "Count them in separate sets."
#define CHECK_CODE   "Check the code with 'pmcctl explain'."

/* Causes whose text is always the same, and the advice for most others */
static const struct {
	const char *message;
	const char *hint;
} texts[CAUSE_FIELD] = {
	[CAUSE_NO_EVENTS] = { "the set has no events", "Name at least one." },
	[CAUSE_TOO_MANY] = { "there are more events than counters", USE_TWO_SETS },
	[CAUSE_FLAGS] = { "it has flags that this version does not know",
			  "Use a pmcctl and a pmcmod of the same version." },
	[CAUSE_NO_LEVEL] = { "it excludes every privilege level, so it would never count",
			     "Count user mode, kernel mode or both." },
	[CAUSE_RESERVED] = { NULL, CHECK_CODE },
	[CAUSE_EXTRA] = { NULL, CHECK_CODE },
	[CAUSE_WRONG_COUNTER] = { NULL, "Leave the choice of counter to pmcctl." },
	[CAUSE_COUNTERS] = { NULL, USE_TWO_SETS },
	[CAUSE_CONTROL_BITS] = { NULL, "Leave them out, and choose the levels with :u or :k." },
	[CAUSE_PIN_CONTROL] = { "bit 19 (pin control) drives a pin of the package and changes no count",
				"Clear bit 19." },
	[CAUSE_FEATURE] = { NULL, "Leave the modifier out, or choose an event without it." },
	[CAUSE_TSX_ANY_THREAD] = { "AnyThread (bit 21) cannot be combined with in_tx or in_tx_cp",
				   "Leave one of them out." },
	[CAUSE_PSEUDO] = { "event 0 only names a fixed counter, by a umask from 1 and with no other modifier than AnyThread",
			   "To use modifiers, take the general form: 0xc0 for instructions, 0x3c for cycles." },
	[CAUSE_METRICS] = { "it is read from PERF_METRICS, which pmcmod does not use",
			    "Count the same slots on general counters: see 'pmcctl list TOPDOWN'." },
	[CAUSE_MERGE] = { "event 0xfff is Merge, the upper half of a pair of counters",
			  "Leave it out: it is added wherever an event needs it." },
	[CAUSE_PRECISE] = { "load latency events work only with precise sampling",
			    "Sample it with 'perf mem record'." },
	[CAUSE_SNOOP] = { "it needs a SNOOP_RSP register, which pmcmod does not program",
			  "Count it with perf." },
	[CAUSE_ABSENT] = { "CPUID says that this architectural event is not available",
			   "Choose another event. In a guest, only the host can offer more." },
	[CAUSE_UNKNOWN_MODEL] = { "the companion registers of this CPU model are not known",
				  "Use events without a second value, or a newer pmcmod." },
	[CAUSE_COMPANION_BITS] = { NULL, "The value may be another model's. See 'pmcctl list'." },
	[CAUSE_COMPANION_FULL] = { NULL, USE_TWO_SETS },
	[CAUSE_FORCE_ABORT] = { "the TSX force-abort microcode corrupts pmc3",
				"Use another counter, or boot with tsx=off on newer microcode." },
	[CAUSE_USER_ONLY] = { "on Broadwell, pmc4-7 do not count when only user mode is selected",
			      "Use pmc0-3, or count kernel mode too." },
	[CAUSE_PAIRS] = { NULL, USE_TWO_SETS },
	[CAUSE_NOT_ARCHITECTED] = { NULL, "'pmcctl list' shows the architected events." },
	[CAUSE_BAD_PMC] = { "bits 16-19 name no PMC that takes it: PMC5 counts only 0x500fa, and PMC6 only 0x600f4",
			    CHECK_CODE },
	[CAUSE_SAMPLE] = { "the sampling mode in bits 24-28 is reserved", CHECK_CODE },
	[CAUSE_THRESHOLD] = { NULL, CHECK_CODE },
	[CAUSE_BLACKLIST] = { "this revision of POWER9 counts it wrongly, so Linux blacklists it",
			      "Choose another event, or use a later revision of the chip." },
	[CAUSE_MMCRC_HIDDEN] = { "it needs a selector in MMCRC, which does not keep what is written here",
				 "Choose an L2 or L3 event whose bits 20-22 are clear." },

};

/* No setting of a POWER hypervisor governs the core's PMU, and the host's perf takes none of it. */
static const char *power_no_pmu_hint(const struct pmc_pmu *pmu)
{
	if (!pmu->counters && pmu->features & PMCMOD_FEATURE_COMPAT)
		return "pmcmod needs POWER8 or later, running as POWER8 or later. Have the host raise the processor compatibility mode.";
	if (!pmu->counters)
		return "pmcmod needs POWER8 or later, running as POWER8 or later.";
	switch (pmu->env) {
	case PMCMOD_ENV_METAL:
		return "No setting of the firmware reserves POWER's counters. Check the CPU's errata, and update the firmware.";
	case PMCMOD_ENV_KVM:
		return "The host probably runs KVM PR, which discards writes to the PMU. It needs KVM HV (kvm_hv.ko).";
	case PMCMOD_ENV_POWERVM:
		return "No setting of the partition withholds the core's counters. Ask who runs the machine to check its firmware.";
	default:
		return "Ask who runs the host whether its hypervisor gives guests the PMU, or use bare metal.";
	}
}

const char *pmc_no_pmu_hint(const struct pmc_pmu *pmu)
{
	if (pmu->vendor == PMCMOD_VENDOR_UNKNOWN)
		return "pmcmod knows the counters of Intel, AMD and POWER CPUs only.";
	if (pmu->vendor == PMCMOD_VENDOR_POWER)
		return power_no_pmu_hint(pmu);
	switch (pmu->env) {
	case PMCMOD_ENV_METAL:
		return "Check whether the firmware's setup disables or reserves the counters.";
	case PMCMOD_ENV_KVM:
		return "Only the host can change that: QEMU needs '-cpu host' with the PMU on, kvm.enable_pmu=Y and a CPU that is not hybrid. In a cloud, choose an instance type that has a PMU.";
	case PMCMOD_ENV_VMWARE:
		return "Only the host can change that: enable virtualized CPU performance counters (vpmc.enable) for this machine.";
	case PMCMOD_ENV_HYPERV:
		return "Only the host can change that: run 'Set-VMProcessor -Perfmon pmu' for this machine.";
	case PMCMOD_ENV_XEN:
		return "Only the host can change that: boot Xen with vpmu=on.";
	default:
		return "Only the host can change that: ask for a virtual PMU, or use bare metal.";
	}
}

/* "bit 22", "bits 8-10, 21" */
static const char *bits_text(u64 bits, char buf[PHRASE_LEN])
{
	size_t len = snprintf(buf, PHRASE_LEN, "bit%s", bits & (bits - 1) ? "s" : "");
	const char *separator = " ";
	unsigned int first, end;

	for (first = pmc_next_bit(bits, 0); first < 64 && len < PHRASE_LEN;
	     first = pmc_next_bit(bits, end)) {
		end = pmc_next_bit(~bits, first);
		len += snprintf(buf + len, PHRASE_LEN - len, "%s%u", separator, first);
		if (end - first > 1 && len < PHRASE_LEN)
			len += snprintf(buf + len, PHRASE_LEN - len, "-%u", end - 1);
		separator = ", ";
	}
	return buf;
}

static const char *companions_text(u64 companions, char buf[PHRASE_LEN])
{
	char name[PMC_NAME_LEN];
	unsigned int i;
	size_t len = 0;

	buf[0] = '\0';
	pmc_for_each_bit(i, companions) {
		if (len < PHRASE_LEN)
			len += snprintf(buf + len, PHRASE_LEN - len, "%s%s", len ? ", " : "",
					pmc_reg_name(PMC_REG_COMPANION + i, name));
	}
	return buf;
}

static const char *modifier_name(const struct pmc_pmu *pmu, u64 bits)
{
	if (pmu->vendor == PMCMOD_VENDOR_AMD)
		return bits & AMD_HOST_ONLY ? "HostOnly" : "GuestOnly";
	if (bits & INTEL_ANY_THREAD)
		return "AnyThread";
	if (bits & INTEL_UMASK2)
		return "the second unit mask";
	return bits & INTEL_EQ ? "the equality test" : "TSX filtering";
}

static void say_no_counter(const struct pmc_pmu *pmu, u64 counters, struct pmc_text *text)
{
	char needed[PHRASE_LEN] = "a general counter", usable[PHRASE_LEN];

	if ((u32)counters != (u32)PMC_GENERAL_COUNTERS)
		pmc_counters_text(counters, needed, sizeof(needed));
	say(text, "it needs %s, but the counters usable %s %s are %s", needed,
	    pmc_is_guest(pmu) ? "under" : "on", pmc_env_title(pmu->env),
	    pmc_counters_text(pmu->counters, usable, sizeof(usable)));
	if (counters == PMC_FIXED(3))
		advise(text,
		       "Where the core has it, TOPDOWN.SLOTS_P counts the same on a general counter.");
	else
		advise(text,
		       "Choose an event that one of those can count. 'pmcctl probe' tests them.");
}

static void say_field(const struct pmc_refusal *refusal, struct pmc_text *text)
{
	static const char *const names[NR_POWER_FIELDS] = {
		[FIELD_L1_QUALIFIER] = "L1 reload qualifier in MMCR1",
		[FIELD_RADIX_SCOPE] = "radix scope in MMCR1",
		[FIELD_FABRIC_MATCH] = "fabric match value in MMCR1",
		[FIELD_SAMPLE] = "sampling mode in MMCRA",
		[FIELD_THRESHOLD] = "threshold in MMCRA",
		[FIELD_L2L3_SELECT] = "L2/L3 selector in MMCR2",
		[FIELD_BUS_BANK] = "L2/L3 bank that PMC4's selector picks",
		[FIELD_MMCRC] = "L2/L3 selector in MMCRC",
	};
	char phrase[PHRASE_LEN];

	say(text, "they disagree on the %s (%s), which all counters share",
	    names[refusal->cause - CAUSE_FIELD], bits_text(refusal->bits, phrase));
	advise(text, USE_TWO_SETS);
}

static void say_companion(const struct pmc_pmu *pmu, const struct pmc_event *event,
			  const struct pmc_refusal *refusal, struct pmc_text *text)
{
	char phrase[PHRASE_LEN], name[PMC_NAME_LEN];
	struct pmc_event_info info;

	pmc_event_info(pmu, event, 0, &info);
	pmc_reg_name(info.companion, name);
	switch (refusal->cause) {
	case CAUSE_INCOMPLETE:
		say(text, "it is incomplete: a value in %s decides what it counts", name);
		advise(text,
		       "Use the event's name, or add the value as config1. 'pmcctl explain 0x%llx' lists the candidates.",
		       event->code);
		break;
	case CAUSE_COMPANION_BITS:
		say(text, "the value 0x%llx sets %s, where this CPU's %s takes only 0x%llx",
		    event->extra, bits_text(refusal->bits, phrase), name, info.companion_bits);
		break;
	case CAUSE_COMPANION_HIDDEN:
		say(text, "it needs a companion register (%s), which %s does not expose",
		    companions_text(refusal->bits, phrase),
		    pmc_is_guest(pmu) ? pmc_env_title(pmu->env)
				      : "this machine (probably a hidden hypervisor's guest)");
		advise(text, "Count it on bare metal, or use an event without a companion value%s.",
		       info.companion == PMC_REG_FRONTEND ? ""
							  : ", such as LONGEST_LAT_CACHE.MISS");
		break;
	default:
		say(text,
		    "%s on an L2 or L3 event select%s through MMCRC, which only the hypervisor may write, and this is a guest of %s",
		    bits_text(refusal->bits, phrase), hweight64(refusal->bits) > 1 ? "" : "s",
		    pmc_env_title(pmu->env));
		advise(text,
		       "Count it on bare metal (PowerNV): no PowerVM partition or KVM guest can. Clearing bits 20-22 gives a different event.");
	}
}

/* Why @nr events find fewer than the @room counters that they could use one at a time. */
static const char *shortage_note(const struct pmc_pmu *pmu, unsigned int nr, unsigned int room)
{
	if (pmu->features & PMCMOD_FEATURE_FORCE_ABORT)
		return "; the TSX force-abort microcode takes pmc3";
	if (pmu->vendor == PMCMOD_VENDOR_POWER && nr <= room)
		return "; pmc5 can leave the idle loop out only while pmc6 is unused";
	return "";
}

static void say_conflict(const struct pmc_pmu *pmu, const struct pmc_event *event,
			 const struct pmc_refusal *refusal, struct pmc_text *text)
{
	const unsigned int nr = hweight32(refusal->involved), room = hweight64(refusal->bits);
	char phrase[PHRASE_LEN];

	pmc_counters_text(refusal->bits, phrase, sizeof(phrase));
	switch (refusal->cause) {
	case CAUSE_COUNTERS:
		say(text, "%u events compete for %u counter%s (%s)%s", nr, room,
		    room > 1 ? "s" : "", phrase, shortage_note(pmu, nr, room));
		break;
	case CAUSE_PAIRS:
		say(text, "they do not fit on %s, as event %s takes an even counter and the next",
		    phrase, pmc_amd_is_pair(pmu, AMD_ALLOCATED_MABS) ? "0x003 or 0x05f" : "0x003");
		break;
	case CAUSE_COMPANION_FULL:
		say(text, "%u different values compete for %u register%s (%s)", nr, room,
		    room > 1 ? "s" : "", companions_text(refusal->bits, phrase));
		break;
	default:
		say(text,
		    "POWER9 counts an L2 or L3 event only while PMC4 counts one of the same bank");
		advise(text,
		       "Add that bank's event for PMC4 to the set, such as 0x%llx, and keep other events off PMC4.",
		       power_bank_selector(event->code));
	}
}

static void say_bits(const struct pmc_pmu *pmu, const struct pmc_event *event,
		     const struct pmc_refusal *refusal, struct pmc_text *text)
{
	char bits[PHRASE_LEN];

	bits_text(refusal->bits, bits);
	switch (refusal->cause) {
	case CAUSE_RESERVED:
		say(text, "it sets %s, reserved on this CPU", bits);
		break;
	case CAUSE_EXTRA:
		say(text, "event 0x%llx has no use for %s of its second value (config1)",
		    event->code, bits);
		break;
	case CAUSE_CONTROL_BITS:
		say(text, "it sets %s, but the enable, interrupt and privilege bits are pmcmod's",
		    bits);
		break;
	case CAUSE_HOST_BITS:
		say(text,
		    "%s (%s of PERFEVTSEL) belongs to the hypervisor, and this is a guest of %s",
		    modifier_name(pmu, refusal->bits), bits, pmc_env_title(pmu->env));
		advise(text,
		       "Use 0x%llx, which counts this virtual CPU alone, or count on the host.",
		       event->code & ~refusal->bits);
		break;
	case CAUSE_FEATURE:
		say(text, "%s does not offer %s (%s of PERFEVTSEL)",
		    pmc_is_guest(pmu) ? "this virtual CPU" : "this CPU",
		    modifier_name(pmu, refusal->bits), bits);
		if (pmu->vendor == PMCMOD_VENDOR_AMD)
			advise(text,
			       "It works only while KVM has SVM switched on. With no guest running, leave it out: everything is the host.");
		break;
	default:
		say(text, "the threshold setting in %s is reserved", bits);
	}
}

void pmc_refusal_text(const struct pmc_pmu *pmu, const struct pmc_event *events,
		      const struct pmc_refusal *refusal, struct pmc_text *text)
{
	const struct pmc_event *event = refusal->event < 0 ? NULL : &events[refusal->event];
	char phrase[PHRASE_LEN];

	if (refusal->cause >= CAUSE_FIELD) {
		say_field(refusal, text);
		return;
	}
	advise(text, "%s", texts[refusal->cause].hint ?: "");
	if (texts[refusal->cause].message) {
		say(text, "%s", texts[refusal->cause].message);
	} else if (!event) {
		say(text, "%s exposes no PMU",
		    pmc_is_guest(pmu) ? pmc_env_title(pmu->env) : "this CPU");
		advise(text, "%s", pmc_no_pmu_hint(pmu));
	} else if (refusal->reason == PMCMOD_REASON_CONFLICT) {
		say_conflict(pmu, event, refusal, text);
	} else if (refusal->cause == CAUSE_WRONG_COUNTER) {
		say(text, "the counters that can count it are: %s",
		    pmc_counters_text(refusal->bits, phrase, sizeof(phrase)));
	} else if (refusal->cause == CAUSE_NO_COUNTER) {
		say_no_counter(pmu, refusal->bits, text);
	} else if (refusal->cause == CAUSE_NOT_ARCHITECTED) {
		say(text, "it is not an architected event, and no others are known on a CPU %s",
		    pmu->features & PMCMOD_FEATURE_COMPAT ? "in compatibility mode"
							  : "of this model");
	} else if (refusal->cause == CAUSE_INCOMPLETE || refusal->cause == CAUSE_COMPANION_BITS ||
		   refusal->cause == CAUSE_COMPANION_HIDDEN || refusal->cause == CAUSE_MMCRC) {
		say_companion(pmu, event, refusal, text);
	} else {
		say_bits(pmu, event, refusal, text);
	}
}
