// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "../memory.h"
#include "../symbols/kernel.h"
#include "base/words.h"
#include "history.h"

/* One record, reduced to what it changes */
struct change {
	u64 time;
	u32 order; /* in the file */
	u32 type;  /* PERF_RECORD_MMAP, _COMM or _FORK */
	u32 id;
	union {
		struct {
			u64 start, end;
			struct mapping mapping;
		};
		struct {
			const char *comm;
			bool is_exec;
		};
		struct {
			u32 parent_pid, parent_tid;
			bool copies_space;
		};
	};
};

struct task {
	struct task_state *states; /* in the order of time */
	size_t nr;
};

/* perf names a module by its file: /lib/modules/.../snd-pcm.ko.xz is [snd_pcm]. */
static struct object *get_module(struct objects *objects, const char *path,
				 const struct build_id *id)
{
	const char *file = strrchr(path, '/');
	char name[MODULE_NAME_SIZE];

	if (!file)
		return objects_get(objects, *path == '[' ? OBJECT_MODULE : OBJECT_OTHER, path, id);
	snprintf(name, sizeof(name), "[%.*s]", (int)strcspn(file + 1, "."), file + 1);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	id = id ?: dict_find(&objects->file->build_ids, path, strlen(path) + 1);
	return objects_get(objects, OBJECT_MODULE, name, id);
}

static struct mapping kernel_mapping(struct objects *objects, const struct record_mmap *mmap,
				     const char *path, const struct build_id *id)
{
	const char *anchor = skip_prefix(path, KERNEL_NAME);
	struct object *object;

	if (!anchor) {
		object = get_module(objects, path, id);
		object->start = mmap->start;
		return (struct mapping){ object, mmap->start };
	}
	/* Here the offset is the address of the symbol that the name ends in. */
	object = objects_get(objects, OBJECT_KERNEL, KERNEL_NAME, id);
	if (mmap->offset)
		object->anchor = dict_intern(&objects->names, anchor);
	return (struct mapping){ object, mmap->offset };
}

static struct mapping user_mapping(struct objects *objects, const struct record_mmap *mmap,
				   const char *path, const struct build_id *id)
{
	enum object_kind kind = OBJECT_OTHER;

	if (mapping_is_our_vdso(path, mmap->start))
		kind = OBJECT_VDSO;
	else if (mapping_is_file(path))
		kind = OBJECT_FILE;
	return (struct mapping){ objects_get(objects, kind, path, id), mmap->start - mmap->offset };
}

static int parse_mmap(struct objects *objects, const struct perf_event_header *record,
		      struct change *change)
{
	const bool is_mmap2 = record->type == PERF_RECORD_MMAP2;
	const struct record_mmap2 *mmap2 = (const void *)record;
	const struct record_mmap *mmap = (const void *)record;
	const char *path = perfdata_text(record, is_mmap2 ? sizeof(*mmap2) : sizeof(*mmap));
	const u32 mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const struct build_id *id = NULL;

	if (!path)
		return -1;
	if (is_mmap2 && (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) && mmap2->build_id.size)
		id = &mmap2->build_id;
	change->type = PERF_RECORD_MMAP;
	change->start = mmap->start;
	if (__builtin_add_overflow(mmap->start, mmap->len, &change->end))
		change->end = UINT64_MAX;
	if (mode == PERF_RECORD_MISC_KERNEL) {
		change->id = KERNEL_PID;
		change->mapping = kernel_mapping(objects, mmap, path, id);
	} else if (mode == PERF_RECORD_MISC_USER) {
		change->id = mmap->pid;
		change->mapping = user_mapping(objects, mmap, path, id);
	} else {
		change->end = change->start;
	}
	return 0;
}

static int parse_comm(struct objects *objects, const struct perf_event_header *record,
		      struct change *change)
{
	const struct record_comm *comm = (const void *)record;
	const char *name = perfdata_text(record, sizeof(*comm));

	if (!name)
		return -1;
	change->id = comm->tid;
	change->comm = dict_intern(&objects->names, name);
	change->is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	return 0;
}

static int parse_fork(const struct perf_event_header *record, struct change *change)
{
	const struct record_fork *fork = (const void *)record;

	if (record->size < sizeof(*fork))
		return -1;
	change->id = fork->tid;
	change->parent_pid = fork->ppid;
	change->parent_tid = fork->ptid;
	change->copies_space =
		fork->pid != fork->ppid && !(record->misc & PERF_RECORD_MISC_FORK_EXEC);
	return 0;
}

int history_add(struct history *history, struct objects *objects,
		const struct perf_event_header *record)
{
	struct change change = { .order = history->nr_changes, .type = record->type };
	struct sample id;
	int ret;

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		ret = parse_mmap(objects, record, &change);
		break;
	case PERF_RECORD_COMM:
		ret = parse_comm(objects, record, &change);
		break;
	case PERF_RECORD_FORK:
		ret = parse_fork(record, &change);
		break;
	default:
		return 0;
	}
	if (ret || perfdata_sample_id(objects->file, record, &id))
		return -1;
	change.time = id.time;
	*array_push(history->changes, history->nr_changes) = change;
	return 0;
}

const struct task_state *history_at(const struct history *history, u32 id, u64 time)
{
	static const struct task_state unknown;
	const struct task *task = dict_find(&history->tasks, &id, sizeof(id));
	const struct task_state *state;

	if (!task)
		return &unknown;
	state = task->states;
	for (size_t nr = task->nr; nr > 1; nr -= nr / 2)
		state += state[nr / 2].since <= time ? nr / 2 : 0;
	return state->since <= time ? state : &unknown;
}

static void apply(struct history *history, const struct change *change)
{
	struct task_state state = *history_at(history, change->id, change->time);
	struct task *task;

	if (change->type == PERF_RECORD_MMAP) {
		state.space = maps_add(&history->maps, state.space, change->start, change->end,
				       &change->mapping);
	} else if (change->type == PERF_RECORD_COMM) {
		state.comm = change->comm;
		if (change->is_exec)
			state.space = 0;
	} else {
		state.comm = history_at(history, change->parent_tid, change->time)->comm;
		state.space = change->copies_space
				      ? history_at(history, change->parent_pid, change->time)->space
				      : 0;
	}
	state.since = change->time;
	task = dict_get(&history->tasks, &change->id, sizeof(change->id), sizeof(*task));
	*array_push(task->states, task->nr) = state;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return a->order < b->order ? -1 : a->order > b->order;
}

void history_finish(struct history *history)
{
	if (history->nr_changes)
		qsort(history->changes, history->nr_changes, sizeof(*history->changes),
		      compare_changes);
	for (size_t i = 0; i < history->nr_changes; i++)
		apply(history, &history->changes[i]);
	free(history->changes);
	history->changes = NULL;
	history->nr_changes = 0;
}

void history_free(struct history *history)
{
	for (size_t i = 0; i < history->tasks.nr; i++)
		free(((struct task *)history->tasks.values[i])->states);
	dict_free(&history->tasks);
	maps_free(&history->maps);
	free(history->changes);
}
