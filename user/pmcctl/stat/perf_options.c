// SPDX-License-Identifier: GPL-2.0
/* perf stat's options that have nothing to do here, and those that are refused, with the reason. */
#include "options.h"

enum {
	OPT_NO_EFFECT = OPT_LONG,
	OPT_IOSTAT,
	OPT_METRIC_NO_GROUP,
	OPT_METRIC_NO_MERGE,
	OPT_PERCORE_SHOW_THREAD,
	OPT_PMU_FILTER,
	OPT_RECORD_TPEBS,
	OPT_SMI_COST,
	OPT_TPEBS_MODE,
};

/* The help's text is the reason of the refusal. */
#define REFUSED(name, key, why) { name, key, "VALUE", OPTION_ARG_OPTIONAL, why, 0 }

static const struct argp_option option_table[] = {
	/* Sessions share counters anyway, a hybrid CPU's rows are totals, and pmcctl never moves. */
	{ NULL, 0, NULL, 0, "perf's options that change nothing here:", 5 },
	{ "bpf-counters", OPT_NO_EFFECT, NULL, 0, NULL, 0 },
	{ "hybrid-merge", OPT_NO_EFFECT, NULL, 0, NULL, 0 },
	{ "affinity", OPT_NO_EFFECT, NULL, 0, NULL, 0 },
	{ "no-affinity", OPT_NO_EFFECT, NULL, 0, NULL, 0 },
	{ "bpf-attr-map", OPT_NO_EFFECT, "PATH", 0, NULL, 0 },

	{ NULL, 0, NULL, 0, "perf's options that are refused, and why:", 6 },
	REFUSED("bpf-prog", 'b', "pmcmod counts tasks, cgroups and CPUs, but no BPF programs"),
	REFUSED("group", 'g', "put the events in {braces}"),
	REFUSED("iostat", OPT_IOSTAT,
		"it needs perf's map of the I/O stacks. Name uncore_iio's events with -e"),
	REFUSED("metric-no-group", OPT_METRIC_NO_GROUP,
		"a metric's inputs count together wherever they fit. --passes avoids the turns"),
	REFUSED("metric-no-merge", OPT_METRIC_NO_MERGE,
		"metrics always share equal inputs. --passes avoids the turns"),
	REFUSED("percore-show-thread", OPT_PERCORE_SHOW_THREAD,
		"--per-core sums a core's threads, and -A keeps them apart"),
	REFUSED("pmu-filter", OPT_PMU_FILTER,
		"name the PMU in the event, as in uncore_imc_1/.../, or use --cputype"),
	REFUSED("record-tpebs", OPT_RECORD_TPEBS, "retirement latencies need precise sampling"),
	REFUSED("smi-cost", OPT_SMI_COST,
		"it needs freeze_on_smi, a setting of perf's driver. msr/smi/ counts SMIs"),
	REFUSED("tpebs-mode", OPT_TPEBS_MODE, "retirement latencies need precise sampling"),
	{},
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	(void)arg;
	(void)state;
	if (key == OPT_NO_EFFECT)
		return 0;
	for (const struct argp_option *option = option_table; option->name || option->doc;
	     option++) {
		if (option->name && option->key == key)
			return cli_usage("perf's --%s is not offered: %s", option->name,
					 option->doc);
	}
	return ARGP_ERR_UNKNOWN;
}

const struct argp stat_perf_argp = { .options = option_table, .parser = parse };
