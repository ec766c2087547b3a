// SPDX-License-Identifier: GPL-2.0
/* Events that other tools know, but that no core counter counts. */
#include <stdlib.h>

#include "catalog/names.h"
#include "spec.h"

static const struct {
	const char *what;
	const char *instead;
} kinds[NR_FOREIGN_KINDS] = {
	[FOREIGN_SOFTWARE] = { "a software event, which the kernel counts and no hardware counter does",
			       "'pmcctl stat' counts it, as perf does, through the kernel's driver." },
	[FOREIGN_TRACEPOINT] = { "a tracepoint, which no hardware counter counts",
				 "'pmcctl stat' counts it, as perf does, through the kernel's driver." },
	[FOREIGN_BREAKPOINT] = { "a breakpoint, which uses the debug registers and no counter",
				 "Use 'perf stat' for it." },
	[FOREIGN_UNCORE] = { "an uncore event, and pmcmod programs only the cores' counters",
			     "'pmcctl stat -a' counts it in perf's spelling PMU/TERMS/, which 'perf list --details' gives." },
	[FOREIGN_OTHER_PMU] = { "not an event of the cores' counters",
				"'pmcctl stat' counts it in perf's spelling, such as msr/tsc/ or power/energy-pkg/." },
	[FOREIGN_PRESET] = { "a PAPI preset, which may take several events",
			     "Presets are metrics here: give it to 'pmcctl stat -M'." },
	[FOREIGN_TOPDOWN] = { "a fraction that perf reads from Intel's PERF_METRICS, and no event",
			      "'pmcctl list topdown' shows the events, and the metrics for 'stat -M'." },
	[FOREIGN_PRECISE] = { "an event that needs precise sampling, and pmcmod only counts",
			      "Sample it with 'perf record' or 'perf mem'." },
	[FOREIGN_UNCOUNTABLE] = { "in the vendor's list, but against the rules that Linux and pmcmod have for this CPU",
				  "'pmcctl explain' names the rule." },
};

/* Where in an event's spelling a word stands */
enum place {
	NAME,
	BEFORE_COLON,
	PMU,
	LIKWID_COUNTER
};

static const struct {
	enum foreign_kind kind;
	enum place place;
	const char *words;
} foreign_words[] = {
	{ FOREIGN_SOFTWARE, NAME,
	  "cpu-clock task-clock page-faults faults minor-faults major-faults" },
	{ FOREIGN_SOFTWARE, NAME, "cs context-switches cpu-migrations migrations cgroup-switches" },
	{ FOREIGN_SOFTWARE, NAME,
	  "alignment-faults emulation-faults dummy bpf-output perf_count_sw_*" },
	{ FOREIGN_SOFTWARE, NAME, "duration_time user_time system_time" },
	{ FOREIGN_SOFTWARE, PMU, "software tool" },
	{ FOREIGN_TRACEPOINT, BEFORE_COLON,
	  "sched syscalls raw_syscalls irq irq_vectors block kmem kvm" },
	{ FOREIGN_TRACEPOINT, BEFORE_COLON,
	  "net skb tcp power timer signal workqueue vmscan writeback" },
	{ FOREIGN_TRACEPOINT, BEFORE_COLON, "exceptions tlb ext4 xfs probe probe_* sdt_*" },
	{ FOREIGN_TRACEPOINT, PMU, "tracepoint kprobe uprobe" },
	{ FOREIGN_BREAKPOINT, BEFORE_COLON, "mem" },
	{ FOREIGN_BREAKPOINT, PMU, "breakpoint" },
	{ FOREIGN_UNCORE, NAME, "unc_* uncore_* cas_count_*" },
	{ FOREIGN_UNCORE, PMU,
	  "uncore* imc* cha cha_* cbo* upi* qpi* iio* irp* pcu m2m* ha ha_* ubox" },
	{ FOREIGN_UNCORE, PMU,
	  "amd_l3 amd_df amd_umc* amd_iommu* nest_* hv_* core_imc thread_imc" },
	{ FOREIGN_UNCORE, PMU, "l3 df data_fabric umc m3upi* xpi m2pcie* mdf edc* hbm* cxl* arb" },
	{ FOREIGN_UNCORE, PMU, "r2pcie r3qpi* sbox* powerpc_nest*" },
	{ FOREIGN_UNCORE, LIKWID_COUNTER, "cpmc* upmc* dfc* umc* ubox* wbox* hbm* edbox* eubox*" },
	{ FOREIGN_UNCORE, LIKWID_COUNTER, "mdev* m2m* mdf* upi* irp* iio* pcu* cha* xbox* nbox*" },
	{ FOREIGN_UNCORE, LIKWID_COUNTER, "bbox* cbox* ibox* mbox* pbox* qbox* rbox* sbox*" },
	{ FOREIGN_OTHER_PMU, NAME,
	  "actual_cpu_clock max_cpu_clock temp_core rapl_* pwr_* msr_event" },
	{ FOREIGN_OTHER_PMU, PMU,
	  "msr power power_core rapl cstate_* intel_pt intel_bts ibs_* i915" },
	{ FOREIGN_OTHER_PMU, PMU, "thread_msr package_msr pcicfg mmio tpmi pmt" },
	{ FOREIGN_OTHER_PMU, LIKWID_COUNTER, "pwr* tmp* vtg* aperf mperf pperf purr spurr" },
	{ FOREIGN_PRESET, NAME, "papi_*" },
	{ FOREIGN_TOPDOWN, NAME, "topdown-* perf_metrics" },
	{ FOREIGN_TOPDOWN, LIKWID_COUNTER, "tmetric* tma0 tma1 tma2 tma3 tma4 tma5 tma6 tma7" },
};

/* LIKWID's names for the registers that perf reads through its msr PMU */
static const struct {
	const char *names;
	const char *perf_name;
} clocks[] = {
	{ "actual_cpu_clock aperf", "msr/aperf/" },
	{ "max_cpu_clock mperf", "msr/mperf/" },
	{ "pperf", "msr/pperf/" },
};

/* The generic event of this CPU that comes nearest to memory traffic, or NULL */
static const char *nearest_core_event(const struct spec *spec)
{
	if (catalog_find(spec->catalog, "LLC-load-misses"))
		return "LLC-load-misses";
	return catalog_find(spec->catalog, "cache-misses") ? "cache-misses" : NULL;
}

static int refuse(struct spec *spec, enum foreign_kind kind)
{
	const char *event = kind == FOREIGN_UNCORE ? nearest_core_event(spec) : NULL;

	/* A preset is a mistake in a list of events, and not something to pass over. */
	if (kind != FOREIGN_PRESET)
		spec->foreign = (struct foreign_event){ .kind = kind,
							.why = kinds[kind].what,
							.instead = kinds[kind].instead };
	error_format(spec->err, PMCMOD_REASON_UNSUPPORTED, "this is %s", kinds[kind].what);
	if (event)
		return error_hint(spec->err, "%s The cores have %s.", kinds[kind].instead, event);
	return error_hint(spec->err, "%s", kinds[kind].instead);
}

static int check(struct spec *spec, enum place place, const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(foreign_words); i++) {
		if (foreign_words[i].place == place && word_in(word, foreign_words[i].words))
			return refuse(spec, foreign_words[i].kind);
	}
	return 0;
}

int refuse_foreign_name(struct spec *spec, const char *name)
{
	const size_t len = strcspn(name, ":.");
	char first[EVENT_MAX_INPUT + 1], word[EVENT_MAX_INPUT + 1];

	snprintf(first, sizeof(first), "%.*s", (int)len, name);
	if (check(spec, NAME, first) || (name[len] == ':' && check(spec, BEFORE_COLON, first)))
		return -1;
	/* Most tracepoints repeat their subsystem: "rcu:rcu_utilization". */
	if (name[len] == ':' && len && !strncmp(name + len + 1, name, len) &&
	    name[2 * len + 1] == '_')
		return refuse(spec, FOREIGN_TRACEPOINT);
	for (const char *colon = strchr(name, ':'); colon; colon = strchr(colon + 1, ':')) {
		snprintf(word, sizeof(word), "%.*s", (int)strcspn(colon + 1, ":"), colon + 1);
		if (refuse_foreign_counter(spec, word))
			return -1;
	}
	snprintf(word, sizeof(word), "%.*s", (int)strcspn(name, ":"), name);
	return names_find("uncore", spec->pmu->table, word, NULL) ? refuse(spec, FOREIGN_UNCORE)
								  : 0;
}

int refuse_foreign_pmu(struct spec *spec, const char *pmu)
{
	/* libpfm4's bdx_unc_imc0 and amd64_fam19h_zen3_l3 */
	if (strstr(pmu, "_unc_") || (skip_prefix(pmu, "amd64_") && strstr(pmu, "_l3")))
		return refuse(spec, FOREIGN_UNCORE);
	return check(spec, PMU, pmu);
}

int refuse_foreign_counter(struct spec *spec, const char *word)
{
	return check(spec, LIKWID_COUNTER, word);
}

static const char *perf_name_of(const char *input)
{
	char name[EVENT_MAX_INPUT + 1];

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(input, ":"), input);
	lower_case(name);
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (word_in(name, clocks[i].names))
			return clocks[i].perf_name;
	}
	return NULL;
}

/* The value of a name= term, or else all of @input. The caller frees it. */
static char *label_of(const char *input)
{
	const char *label = strcasestr(input, ",name=") ?: strcasestr(input, "/name=");
	size_t len;

	if (!label)
		return strdup(input);
	label += strlen(",name=");
	len = find_unquoted(label, ",/") - label;
	if (len >= 2 && label[0] == '\'' && label[len - 1] == '\'')
		return strndup(label + 1, len - 2);
	return strndup(label, len);
}

int list_add_foreign(struct event_list *list, const struct spec *spec)
{
	struct foreign_event *event =
		reallocarray(list->foreign, list->nr_foreign + 1, sizeof(*event));

	if (!event)
		return error_nomem(spec->err);
	list->foreign = event;
	event += list->nr_foreign++;
	*event = spec->foreign;
	event->input = strdup(spec->input);
	event->label = *spec->label ? strdup(spec->label) : label_of(spec->input);
	event->before = list->nr_tags;
	event->perf_name = perf_name_of(spec->input);
	event->refusal = malloc(sizeof(*event->refusal));
	if (!event->input || !event->label || !event->refusal)
		return error_nomem(spec->err);
	*event->refusal = *spec->err;
	return 0;
}

void note_foreign_left_out(const struct event_list *list, size_t first, const char *path,
			   struct notes *notes)
{
	for (enum foreign_kind kind = 0; kind < NR_FOREIGN_KINDS; kind++) {
		const char *label = NULL;
		size_t nr = 0;

		for (size_t i = first; i < list->nr_foreign; i++) {
			if (list->foreign[i].kind == kind && !nr++)
				label = list->foreign[i].label;
		}
		if (nr == 1)
			notes_add(notes, "%s: %s is left out: it is %s", path, label,
				  kinds[kind].what);
		else if (nr)
			notes_add(notes, "%s: %s and %zu more are left out: each is %s", path,
				  label, nr - 1, kinds[kind].what);
	}
}

/* A vendor's whole list, as nanoBench has them, holds a few events that no counting can give. */
int refuse_uncountable(struct spec *spec)
{
	struct verdict verdict;

	if (spec->list->flags & EVENT_LIST_EXPLAIN)
		return 0;
	if (spec->catalog_flags & CATALOG_PRECISE) {
		refuse(spec, FOREIGN_PRECISE);
		return event_refuse_precise(spec->err);
	}
	if (!spec->name || !spec->is_nanobench || !(spec->list->flags & EVENT_LIST_FOREIGN))
		return 0;
	verdict_for_event(&verdict, &spec->pmu->hw, &spec->hw, 0);
	return verdict.refusal.reason == PMCMOD_REASON_INVALID ? refuse(spec, FOREIGN_UNCOUNTABLE)
							       : 0;
}
