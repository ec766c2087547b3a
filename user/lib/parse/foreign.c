// SPDX-License-Identifier: GPL-2.0
/* Events that other tools know, but that no core counter counts. */
#include "spec.h"

enum kind {
	SOFTWARE,
	TRACEPOINT,
	BREAKPOINT,
	UNCORE,
	OTHER_PMU,
	PRESET,
	TOPDOWN
};

static const struct {
	const char *what;
	const char *instead;
} kinds[] = {
	[SOFTWARE] = { "a software event, which the kernel counts and no hardware counter does",
		       "Use 'perf stat' for it; software events can run beside pmcctl." },
	[TRACEPOINT] = { "a tracepoint, which no hardware counter counts",
			 "Use 'perf stat' or 'perf trace' for it; they can run beside pmcctl." },
	[BREAKPOINT] = { "a breakpoint, which uses the debug registers and no counter",
			 "Use 'perf stat' for it." },
	[UNCORE] = { "an uncore event, and pmcmod programs only the cores' counters",
		     "Use 'perf stat -a' for it, or a core event such as LLC-load-misses." },
	[OTHER_PMU] = { "not an event of the cores' counters", "Use 'perf stat -a' for it." },
	[PRESET] = { "a PAPI preset, which may take several events",
		     "Presets are metrics here: give it to 'pmcctl stat -M'." },
	[TOPDOWN] = { "a fraction that perf reads from Intel's PERF_METRICS, and no event",
		      "'pmcctl list topdown' shows the events, and the metrics for 'stat -M'." },
};

/* Where in an event's spelling a word stands */
enum place {
	NAME,
	BEFORE_COLON,
	PMU,
	LIKWID_COUNTER
};

static const struct {
	enum kind kind;
	enum place place;
	const char *words;
} signs[] = {
	{ SOFTWARE, NAME, "cpu-clock task-clock page-faults faults minor-faults major-faults" },
	{ SOFTWARE, NAME, "cs context-switches cpu-migrations migrations cgroup-switches" },
	{ SOFTWARE, NAME, "alignment-faults emulation-faults dummy bpf-output perf_count_sw_*" },
	{ SOFTWARE, NAME, "duration_time user_time system_time" },
	{ SOFTWARE, PMU, "software tool" },
	{ TRACEPOINT, BEFORE_COLON, "sched syscalls raw_syscalls irq irq_vectors block kmem kvm" },
	{ TRACEPOINT, BEFORE_COLON, "net skb tcp power timer signal workqueue vmscan writeback" },
	{ TRACEPOINT, BEFORE_COLON, "exceptions tlb ext4 xfs probe probe_* sdt_*" },
	{ TRACEPOINT, PMU, "tracepoint kprobe uprobe" },
	{ BREAKPOINT, BEFORE_COLON, "mem" },
	{ BREAKPOINT, PMU, "breakpoint" },
	{ UNCORE, NAME, "unc_* uncore_* cas_count_* pwr_*" },
	{ UNCORE, PMU, "uncore* imc* cha cha_* cbo* upi* qpi* iio* irp* pcu m2m* ha ha_* ubox" },
	{ UNCORE, PMU, "amd_l3 amd_df amd_umc* amd_iommu* nest_* hv_* core_imc thread_imc" },
	{ UNCORE, LIKWID_COUNTER, "cpmc* upmc* dfc0 dfc1 dfc2 dfc3 pwr* tmp0 ubox* wbox*" },
	{ UNCORE, LIKWID_COUNTER, "bbox* cbox* ibox* mbox* pbox* qbox* rbox* sbox*" },
	{ OTHER_PMU, NAME, "actual_cpu_clock max_cpu_clock temp_core rapl_*" },
	{ OTHER_PMU, PMU, "msr power power_core rapl cstate_* intel_pt intel_bts ibs_* i915" },
	{ PRESET, NAME, "papi_*" },
	{ TOPDOWN, NAME, "topdown-* perf_metrics" },
	{ TOPDOWN, LIKWID_COUNTER, "tmetric*" },
};

static int refuse(struct spec *spec, enum kind kind)
{
	error_format(spec->err, PMCMOD_REASON_UNSUPPORTED, "this is %s", kinds[kind].what);
	return error_hint(spec->err, "%s", kinds[kind].instead);
}

static int check(struct spec *spec, enum place place, const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (signs[i].place == place && word_in(word, signs[i].words))
			return refuse(spec, signs[i].kind);
	}
	return 0;
}

int refuse_foreign_name(struct spec *spec, const char *name)
{
	const size_t len = strcspn(name, ":.");
	char first[EVENT_MAX_INPUT + 1];

	snprintf(first, sizeof(first), "%.*s", (int)len, name);
	if (check(spec, NAME, first) || (name[len] == ':' && check(spec, BEFORE_COLON, first)))
		return -1;
	/* Most tracepoints repeat their subsystem: "rcu:rcu_utilization". */
	if (name[len] == ':' && len && !strncmp(name + len + 1, name, len) &&
	    name[2 * len + 1] == '_')
		return refuse(spec, TRACEPOINT);
	for (name += len; *name; name += strcspn(name, ":")) {
		if (refuse_foreign_counter(spec, ++name))
			return -1;
	}
	return 0;
}

int refuse_foreign_pmu(struct spec *spec, const char *pmu)
{
	return strstr(pmu, "_unc_") ? refuse(spec, UNCORE) : check(spec, PMU, pmu);
}

int refuse_foreign_counter(struct spec *spec, const char *word)
{
	return check(spec, LIKWID_COUNTER, word);
}

int refuse_precise(struct spec *spec)
{
	event_refuse_precise(spec->err);
	return error_hint(spec->err, "Leave out :p to count it, or sample it with 'perf record'.");
}
