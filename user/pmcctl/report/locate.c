// SPDX-License-Identifier: GPL-2.0
/* Finds the task of a sample, and the function that held an address at the sample's time. */
#include "profile.h"

static struct object *unmapped_object(struct profile *profile, u32 mode, bool has_mappings)
{
	const char *name = "[unknown]";

	/* A recorder writes no mapping for a kernel whose addresses it may not see. */
	if (mode == PERF_RECORD_MISC_KERNEL && !has_mappings)
		return objects_get(&profile->objects, OBJECT_KERNEL, KERNEL_NAME, NULL);
	if (mode == PERF_RECORD_MISC_HYPERVISOR)
		name = "[hypervisor]";
	else if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		name = "[guest]";
	return objects_get(&profile->objects, OBJECT_OTHER, name, NULL);
}

struct location profile_locate(struct profile *profile, const struct sample *sample, u32 mode,
			       u64 address)
{
	struct location location;
	const struct mapping *mapping;
	u32 space = 0;

	if (mode == PERF_RECORD_MISC_KERNEL)
		space = history_at(&profile->history, KERNEL_PID, sample->time)->space;
	else if (mode == PERF_RECORD_MISC_USER)
		space = history_at(&profile->history, sample->pid, sample->time)->space;
	mapping = maps_find(&profile->history.maps, space, address);
	location.object = mapping ? mapping->object : unmapped_object(profile, mode, space);
	/* An object without a mapping has no symbols, and the look-up notes why. */
	location.symbol = object_symbol(&profile->objects, location.object,
					mapping ? address - mapping->bias : 0);
	return location;
}

const char *profile_comm(struct profile *profile, const struct sample *sample, u64 time)
{
	const char *comm = history_at(&profile->history, sample->tid, time)->comm;
	char name[16] = "swapper";

	if (comm)
		return comm;
	if (sample->tid)
		snprintf(name, sizeof(name), ":%d", (int)sample->tid);
	return dict_intern(&profile->objects.names, name);
}
