// SPDX-License-Identifier: GPL-2.0
/* Events that other tools know, but that no core counter counts. */
#include "parse.h"

enum kind { SOFTWARE, TRACEPOINT, BREAKPOINT, UNCORE, OTHER_PMU, PRESET, TOPDOWN };

static const struct {
	const char *what;
	const char *instead;
	const char *names;
	const char *pmus;
} kinds[] = {
	[SOFTWARE] = {
		"a software event, which the kernel counts and no hardware counter does",
		"Use 'perf stat' for it; software events can run beside pmcctl.",
		"cpu-clock task-clock page-faults faults minor-faults major-faults cs "
		"context-switches cpu-migrations migrations alignment-faults emulation-faults "
		"cgroup-switches dummy bpf-output duration_time user_time system_time "
		"perf_count_sw_*",
		"software tool",
	},
	[TRACEPOINT] = {
		"a tracepoint, which no hardware counter counts",
		"Use 'perf stat' or 'perf trace' for it; they can run beside pmcctl.",
		"sched syscalls raw_syscalls irq irq_vectors block kmem kvm net skb tcp power timer "
		"signal workqueue vmscan writeback exceptions tlb ext4 xfs probe probe_* sdt_*",
		"tracepoint kprobe uprobe",
	},
	[BREAKPOINT] = {
		"a breakpoint, which uses the debug registers and no counter",
		"Use 'perf stat' for it.",
		"mem",
		"breakpoint",
	},
	[UNCORE] = {
		"an uncore event, and pmcmod programs only the cores' counters",
		"Use 'perf stat -a' for it, or a core event such as LLC-load-misses.",
		"unc_* uncore_* cas_count_* pwr_*",
		"uncore* imc* cha cha_* cbo* upi* qpi* iio* irp* pcu m2m* ha ha_* ubox "
		"amd_l3 amd_df amd_umc* amd_iommu* nest_* hv_24x7 hv_gpci core_imc thread_imc",
	},
	[OTHER_PMU] = {
		"not an event of the cores' counters",
		"Use 'perf stat -a' for it.",
		"actual_cpu_clock max_cpu_clock temp_core rapl_*",
		"msr power power_core rapl cstate_* intel_pt intel_bts ibs_* i915",
	},
	[PRESET] = {
		"a PAPI preset, which may take several events",
		"Presets are metrics here: give it to 'pmcctl stat -M'.",
		"papi_*",
		"",
	},
	[TOPDOWN] = {
		"a fraction that perf reads from Intel's PERF_METRICS, and not a counter's event",
		"'pmcctl list topdown' shows the events, and the metrics for 'pmcctl stat -M'.",
		"topdown-* perf_metrics",
		"",
	},
};

static int refuse(struct spec *spec, enum kind kind)
{
	error_format(spec->err, PMCMOD_REASON_UNSUPPORTED, "this is %s", kinds[kind].what);
	return error_hint(spec->err, "%s", kinds[kind].instead);
}

int refuse_foreign_name(struct spec *spec, const char *name)
{
	const size_t len = strcspn(name, ":.");
	char first[EVENT_MAX_INPUT + 1];

	snprintf(first, sizeof(first), "%.*s", (int)len, name);
	for (enum kind kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		const bool needs_colon = kind == TRACEPOINT || kind == BREAKPOINT;

		if (word_in(first, kinds[kind].names) && (!needs_colon || name[len] == ':'))
			return refuse(spec, kind);
	}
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
	for (enum kind kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		if (word_in(pmu, kinds[kind].pmus))
			return refuse(spec, kind);
	}
	return strstr(pmu, "_unc_") ? refuse(spec, UNCORE) : 0;
}

/* LIKWID's counters outside the cores: MBOX0C0, CPMC0, PWR0 and so on */
int refuse_foreign_counter(struct spec *spec, const char *word)
{
	if (word_in(word, "tmetric*"))
		return refuse(spec, TOPDOWN);
	if (word_in(word, "cpmc* upmc* dfc0 dfc1 dfc2 dfc3 pwr* tmp0") ||
	    (*word && word_in(word + 1, "box*")))
		return refuse(spec, UNCORE);
	return 0;
}

int refuse_precise(struct spec *spec)
{
	error_format(spec->err, PMCMOD_REASON_UNSUPPORTED,
		     "this needs precise sampling, and pmcmod only counts");
	return error_hint(spec->err, spec->catalog_flags & CATALOG_PRECISE ?
					     "Use 'perf record' or 'perf mem' for this event." :
					     "Leave out :p to count it, or sample with 'perf record'.");
}
