// SPDX-License-Identifier: GPL-2.0
/*
 * evaluate_metrics MODEL CORE_TYPE SMT PER_TASK ELAPSED_NS ENABLED_NS CATALOG
 *
 * Reads lines of "CODE EXTRA MODE COUNT" from stdin, where MODE is 0 for both, 1 for user and 2 for
 * kernel. Prints "NAME VALUE" for each of Linux's metrics that can be planned, from those counts.
 * A namesake that was imported into CATALOG takes its place.
 */
#include <math.h>
#include <stdlib.h>

#include "metric/list.h"
#include "metric/machine.h"

#define MAX_COUNTS 8192

static struct given {
	u64 code, extra, mode, value;
} counts[MAX_COUNTS];
static size_t nr_counts;

static void read_counts(void)
{
	struct given *next = counts;

	while (next < counts + MAX_COUNTS && scanf("%llu %llu %llu %llu", &next->code, &next->extra,
						   &next->mode, &next->value) == 4)
		next++;
	nr_counts = next - counts;
}

static struct count count_of(const struct event_list *events, unsigned int tag, u64 enabled_ns)
{
	const struct event *event = events->events;
	u64 mode;

	while (event->tag != tag)
		event++;
	mode = !!(event->hw.flags & PMCMOD_EVENT_NO_KERNEL) +
	       2 * !!(event->hw.flags & PMCMOD_EVENT_NO_USER);
	for (const struct given *given = counts; given < counts + nr_counts; given++) {
		if (given->code == event->hw.code && given->extra == event->hw.extra &&
		    given->mode == mode)
			return (struct count){ .value = given->value, .enabled_ns = enabled_ns };
	}
	/* Our stand-in for the time, or else a wrong event, which then gives a wrong value */
	return (struct count){ .enabled_ns = enabled_ns };
}

static void evaluate(const struct metric_list *list, u64 elapsed_ns, u64 enabled_ns)
{
	const struct metric_use *use = list->uses;
	struct count inputs[METRIC_MAX_INPUTS], status;
	double value;

	for (u32 i = 0; i < use->formula.nr_inputs; i++)
		inputs[i] = count_of(list->events, use->tags[i], enabled_ns);
	value = metric_evaluate(use, inputs, elapsed_ns, &status);
	printf("%s %.17g\n", use->metric->name, count_has_value(&status) ? value : NAN);
}

int main(int argc, char **argv)
{
	struct event_list events;
	struct metric_list list = { .events = &events };
	const struct metric_definitions *defs;
	struct pmcctl_error err;
	struct target target;
	int pmu;

	if (argc != 8 || target_from_model(&target, argv[1], PMCMOD_ENV_METAL, atoi(argv[3]), &err))
		return EXIT_FAILURE;
	pmu = atoi(argv[2]);
	list.plan_flags = atoi(argv[4]) ? PMC_PLAN_PER_TASK : 0;
	event_list_init(&events, &target, argv[7], 0);
	if (metric_list_load(&list, &err))
		return EXIT_FAILURE;
	read_counts();
	printf("#system_tsc_freq %.17g\n", machine_variable(VARIABLE_NOMINAL_HZ));
	defs = &list.defs[pmu];
	for (size_t i = 0; i < defs->nr; i++) {
		struct metric_request request = { .modifiers = "" };

		request.metrics[pmu] = metric_find_in(defs, METRIC_IMPORTED, defs->metrics[i]->name)
					       ?: defs->metrics[i];
		if (defs->metrics[i]->source == METRIC_LINUX &&
		    !metric_list_add(&list, &request, NULL, &err))
			evaluate(&list, atoll(argv[5]), atoll(argv[6]));
		metric_list_clear(&list);
	}
	return EXIT_SUCCESS;
}
