// SPDX-License-Identifier: GPL-2.0
/* The tree of calls, and its folded form, which flame graph tools read. */
#include <limits.h>
#include <stdlib.h>

#include "../memory.h"
#include "base/text.h"
#include "profile.h"

/* No record has room for more addresses. */
#define MAX_DEPTH (UINT16_MAX / sizeof(u64))

static u32 mode_of_context(u64 context)
{
	switch (context) {
	case PERF_CONTEXT_KERNEL:
		return PERF_RECORD_MISC_KERNEL;
	case PERF_CONTEXT_USER:
		return PERF_RECORD_MISC_USER;
	case PERF_CONTEXT_HV:
		return PERF_RECORD_MISC_HYPERVISOR;
	default:
		return PERF_RECORD_MISC_GUEST_USER;
	}
}

/*
 * On POWER, the second address of a stack is the link register. It is the caller only if the
 * function has neither saved it nor made a call. Once it is saved, the next address repeats it;
 * after a call, it points into the function itself. Returns true in those two cases.
 */
static bool repeats_a_frame(const struct location *link, const struct sample *sample, size_t index)
{
	if (link->symbol && link->symbol == link[-1].symbol)
		return true;
	return index + 1 < sample->chain_len && sample->chain[index + 1] == sample->chain[index];
}

/* Fills @profile->stack, innermost first, and returns its depth. */
static size_t resolve_stack(struct profile *profile, const struct sample *sample)
{
	struct location *stack = profile->stack;
	size_t depth = 0, in_context = 0;
	u32 mode = sample->mode;

	for (size_t i = 0; i < sample->chain_len; i++) {
		const u64 address = sample->chain[i];

		if (address >= (u64)PERF_CONTEXT_MAX) {
			mode = mode_of_context(address);
			in_context = 0;
			continue;
		}
		/* A return address follows its call, which may be its function's last instruction. */
		stack[depth] = profile_locate(profile, sample, mode, address - (in_context > 0));
		in_context++;
		if (profile->file.is_power && in_context == 2 &&
		    repeats_a_frame(&stack[depth], sample, i))
			continue;
		if (address)
			depth++;
	}
	if (!depth)
		stack[depth++] = profile_locate(profile, sample, sample->mode, sample->ip);
	return depth;
}

/*
 * Returns the one copy of a frame's name. Semicolons are replaced, because they separate the
 * frames of a folded stack.
 */
static const char *intern_frame_name(struct profile *profile, const char *text)
{
	char *safe = text_sanitize(text);
	const char *name;

	for (char *semicolon = safe; safe && (semicolon = strchr(semicolon, ';'));)
		*semicolon = ':';
	name = dict_intern(&profile->objects.names, safe ?: "?");
	free(safe);
	return name;
}

/* Where the name of @source, which is a symbol, an object or a task's name, is kept */
static const char **name_slot(struct profile *profile, const void *source)
{
	return dict_get(&profile->frame_names, &source, sizeof(source), sizeof(const char *));
}

static const char *location_name(struct profile *profile, const struct location *location)
{
	const char **name = name_slot(profile, (const void *)location->symbol ?: location->object);
	const char *object;
	char text[NAME_MAX + 3];

	if (*name)
		return *name;
	object = object_short_name(location->object);
	snprintf(text, sizeof(text), "[%s]", object);
	if (location->symbol)
		*name = intern_frame_name(profile, symbol_name(location->symbol));
	else
		*name = intern_frame_name(profile, *object == '[' ? object : text);
	return *name;
}

static const char *task_name(struct profile *profile, const struct sample *sample)
{
	const char *comm = profile_comm(profile, sample, sample->time);
	const char **name = name_slot(profile, comm);

	if (!*name)
		*name = intern_frame_name(profile, comm);
	return *name;
}

static struct frame *enter(struct profile *profile, struct frame *parent, const char *name,
			   const struct sample *sample)
{
	const void *key[] = { parent, name };
	struct frame *frame = dict_get(&profile->frames, key, sizeof(key), sizeof(*frame));

	frame->name = name;
	frame->parent = parent;
	sample_sum_add(&frame->total, sample);
	return frame;
}

void stacks_add(struct profile *profile, const struct sample *sample)
{
	struct frame *frame = enter(profile, &profile->root, task_name(profile, sample), sample);

	if (!profile->stack)
		profile->stack = memory_zeroed(MAX_DEPTH, sizeof(*profile->stack));
	for (size_t depth = resolve_stack(profile, sample); depth--;) {
		const struct location *location = &profile->stack[depth];
		const enum object_kind kind = location->object->kind;

		frame = enter(profile, frame, location_name(profile, location), sample);
		frame->in_kernel = kind == OBJECT_KERNEL || kind == OBJECT_MODULE;
	}
	sample_sum_add(&frame->own, sample);
}

static int compare_frames(const void *left, const void *right)
{
	const struct frame *a = *(void *const *)left, *b = *(void *const *)right;

	return strcmp(a->name, b->name);
}

void stacks_finish(struct profile *profile)
{
	struct dict *frames = &profile->frames;

	profile->root.name = "all";
	profile->root.total = profile->totals[0];
	if (frames->nr)
		qsort(frames->values, frames->nr, sizeof(*frames->values), compare_frames);
	for (size_t i = frames->nr; i--;) {
		struct frame *frame = frames->values[i];

		frame->sibling = frame->parent->child;
		frame->parent->child = frame;
	}
}

static void print_path(const struct frame *frame, FILE *out)
{
	if (frame->parent->parent) {
		print_path(frame->parent, out);
		fputc(';', out);
	}
	fputs(frame->name, out);
}

static void print_children(const struct frame *parent, bool periods, FILE *out)
{
	for (const struct frame *frame = parent->child; frame; frame = frame->sibling) {
		if (frame->own.samples) {
			print_path(frame, out);
			fprintf(out, " %.0f\n",
				periods ? frame->own.events : (double)frame->own.samples);
		}
		print_children(frame, periods, out);
	}
}

void stacks_print_folded(const struct profile *profile, bool periods, FILE *out)
{
	print_children(&profile->root, periods, out);
}
