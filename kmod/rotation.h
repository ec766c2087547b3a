/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The order and length of turns. In each round every frame has one turn, and all
 * are equally long. The order and that length are drawn anew for each round, so
 * that periodic work cannot fall in step. It asks nothing of the kernel, so that
 * the host tests can drive it.
 */
#ifndef PMCMOD_ROTATION_H
#define PMCMOD_ROTATION_H

#include <pmcmod/plan.h>

/**
 * struct pmcmod_rotation - one CPU's way through its frames
 * @random: the state of the generator; any value will do
 * @first_ns: the mean length of a turn in the first rounds
 * @last_ns: the mean length to which it grows
 * @turn_ns: the length in this round
 * @nr_rounds: those that have begun
 * @nr_frames: the length of @order
 * @position: how many turns of this round have begun
 * @order: the frames of those turns, then the rest
 */
struct pmcmod_rotation {
	u64 random;
	u64 first_ns;
	u64 last_ns;
	u64 turn_ns;
	u64 nr_rounds;
	unsigned int nr_frames;
	unsigned int position;
	u8 order[PMCMOD_MAX_FRAMES];
};

/* Starts the rotation of a new schedule. It keeps @rotation->random. */
void pmcmod_rotation_begin(struct pmcmod_rotation *rotation, unsigned int nr_frames, u64 first_ns,
			   u64 last_ns);
/* The index of the frame whose turn is next. There is at least one frame. */
unsigned int pmcmod_rotation_next(struct pmcmod_rotation *rotation);

#endif /* PMCMOD_ROTATION_H */
