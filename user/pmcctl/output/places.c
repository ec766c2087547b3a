// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "places.h"

/* -1 if the CPU is offline. Where the kernel knows of no such level, all are in number 0. */
static int read_topology(unsigned int cpu, const char *name)
{
	char path[96], text[16];
	FILE *file;
	long id = -1;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/topology/%s", cpu, name);
	file = fopen(path, "re");
	if (!file)
		return -1;
	if (fgets(text, sizeof(text), file))
		id = strtol(text, NULL, 10);
	fclose(file);
	return id < 0 ? 0 : (int)id;
}

static void locate(unsigned int cpu, enum breakdown breakdown, struct place *place)
{
	*place = (struct place){ .socket = -1, .die = -1, .core = -1, .cpu = -1 };
	if (breakdown == BREAKDOWN_NONE)
		return;
	if (breakdown != BREAKDOWN_CPU)
		place->socket = read_topology(cpu, "physical_package_id");
	/* An offline CPU belongs nowhere, but may have counts from before. */
	if (place->socket < 0) {
		place->cpu = (int)cpu;
		snprintf(place->name, sizeof(place->name), "CPU%u", cpu);
	} else if (breakdown == BREAKDOWN_SOCKET) {
		snprintf(place->name, sizeof(place->name), "S%d", place->socket);
	} else {
		place->die = read_topology(cpu, "die_id");
		if (place->die < 0)
			place->die = 0;
		place->core = read_topology(cpu, "core_id");
		snprintf(place->name, sizeof(place->name), "S%d-D%d-C%d", place->socket, place->die,
			 place->core);
	}
}

static int compare_places(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return a->socket - b->socket ?: a->die - b->die ?: a->core - b->core ?: a->cpu - b->cpu;
}

int places_find(struct places *places, const struct cpulist *cpus, enum breakdown breakdown,
		struct pmcctl_error *err)
{
	unsigned int cpu;

	*places = (struct places){ .breakdown = breakdown };
	cpulist_for_each(cpu, cpus) {
		struct place *all = reallocarray(places->places, places->nr + 1, sizeof(*all));
		size_t i = 0;

		if (!all)
			return error_nomem(err);
		places->places = all;
		locate(cpu, breakdown, &all[places->nr]);
		while (compare_places(&all[i], &all[places->nr]))
			i++;
		places->nr += i == places->nr;
		all[i].nr_cpus++;
		cpulist_add(&all[i].cpus, cpu);
	}
	if (places->nr)
		qsort(places->places, places->nr, sizeof(*places->places), compare_places);
	return 0;
}
