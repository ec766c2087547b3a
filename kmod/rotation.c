// SPDX-License-Identifier: GPL-2.0
#include "rotation.h"

/* After each so many rounds, the mean length of a turn grows by its first value. */
#define ROUNDS_A_STEP 256

/* A number below @limit, from the high bits of Knuth's linear congruential generator. */
static u32 random_below(struct pmcmod_rotation *rotation, u32 limit)
{
	rotation->random = rotation->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return (rotation->random >> 32) * limit >> 32;
}

void pmcmod_rotation_begin(struct pmcmod_rotation *rotation, unsigned int nr_frames, u64 first_ns,
			   u64 last_ns)
{
	rotation->first_ns = first_ns;
	rotation->last_ns = last_ns;
	rotation->nr_rounds = 0;
	rotation->nr_frames = nr_frames;
	rotation->position = nr_frames;
	for (unsigned int i = 0; i < nr_frames; i++)
		rotation->order[i] = i;
}

static void begin_round(struct pmcmod_rotation *rotation)
{
	u64 mean = rotation->first_ns * (1 + rotation->nr_rounds / ROUNDS_A_STEP);

	if (mean > rotation->last_ns)
		mean = rotation->last_ns;
	rotation->turn_ns = mean / 2 + random_below(rotation, mean);
	rotation->position = 0;
	rotation->nr_rounds++;
}

unsigned int pmcmod_rotation_next(struct pmcmod_rotation *rotation)
{
	unsigned int drawn, frame;

	if (rotation->position == rotation->nr_frames)
		begin_round(rotation);
	drawn = rotation->position +
		random_below(rotation, rotation->nr_frames - rotation->position);
	frame = rotation->order[drawn];
	rotation->order[drawn] = rotation->order[rotation->position];
	rotation->order[rotation->position++] = frame;
	return frame;
}
