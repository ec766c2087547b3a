// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "../symbols/binary.h"
#include "../symbols/kernel.h"
#include "objects.h"

static const struct {
	const char *name;
	const char *explanation;
} states[] = {
	[OBJECT_UNREAD] = { "unknown", NULL },
	[OBJECT_GOOD] = { "unknown", NULL },
	[OBJECT_STRIPPED] = { "stripped",
			      "is stripped, so only the functions that it exports have names. Install its debug symbols, or build it with them" },
	[OBJECT_DELETED] = { "deleted",
			     "has been deleted, or is on another machine, so its samples have no symbols. Put it back, or name a copy's root folder with --symfs" },
	[OBJECT_CHANGED] = { "changed",
			     "has changed since it was recorded, so its symbols would be wrong. Record again, or name the old one with --symfs or, for a kernel, --kallsyms" },
	[OBJECT_UNREADABLE] = { "unreadable",
				"cannot be read as an ELF file by this user, so its samples have no symbols" },
	[OBJECT_HIDDEN] = { "hidden",
			    "has addresses that were hidden from the recorder, or are from this user, so its samples have no symbols. Run both as root, or see the sysctl kernel.kptr_restrict" },
};

struct object *objects_get(struct objects *objects, enum object_kind kind, const char *name,
			   const struct build_id *id)
{
	struct {
		const char *name;
		struct build_id id;
		size_t kind;
	} key = { .name = dict_intern(&objects->names, name), .kind = kind };
	struct object *object;

	id = id ?: dict_find(&objects->file->build_ids, name, strlen(name) + 1);
	if (id && id->size <= BUILD_ID_MAX) {
		key.id.size = id->size;
		memcpy(key.id.bytes, id->bytes, id->size);
	}
	object = dict_get(&objects->all, &key, sizeof(key), sizeof(*object));
	object->name = key.name;
	object->kind = kind;
	object->build_id = key.id;
	return object;
}

static bool is_newer_than_recording(const struct objects *objects, const char *path)
{
	const struct timespec *written = &objects->file->written;
	struct stat st;

	if (stat(path, &st))
		return false;
	if (st.st_mtim.tv_sec != written->tv_sec)
		return st.st_mtim.tv_sec > written->tv_sec;
	return st.st_mtim.tv_nsec > written->tv_nsec;
}

static enum object_state read_binary(struct object *object, const char *path, int fd)
{
	enum object_state state = OBJECT_CHANGED;
	struct binary binary;

	if (fd < 0 || !binary_open(&binary, path, fd))
		return OBJECT_UNREADABLE;
	if (!object->build_id.size || build_id_equal(&object->build_id, &binary.build_id))
		state = binary_read_symbols(&binary, &object->own_symbols) ? OBJECT_GOOD
									   : OBJECT_STRIPPED;
	binary_close(&binary);
	return state;
}

static enum object_state read_file(const struct objects *objects, struct object *object)
{
	const size_t len = strlen(object->name), mark = strlen(DELETED_MARK);
	const bool was_deleted = mapping_is_deleted(object->name);
	char path[2 * PATH_MAX];
	int fd;

	/* Only a build id can show that the file which now has the name is the same. */
	if (was_deleted && !object->build_id.size)
		return OBJECT_DELETED;
	snprintf(path, sizeof(path), "%s%.*s", objects->symfs ?: "",
		 (int)(was_deleted ? len - mark : len), object->name);
	if (!object->build_id.size && !objects->symfs && is_newer_than_recording(objects, path))
		return OBJECT_CHANGED;
	fd = binary_open_file(path);
	if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
		return OBJECT_DELETED;
	return read_binary(object, path, fd);
}

static enum object_state read_vdso(struct object *object)
{
	if (object->build_id.size &&
	    read_binary(object, "vdso", binary_open_vdso()) == OBJECT_CHANGED)
		return OBJECT_CHANGED;
	return OBJECT_GOOD;
}

/* Finds where a kernel module is now, since its address changes each time that it is loaded. */
static enum object_state locate_module(struct object *object)
{
	enum object_state state = OBJECT_DELETED;
	size_t nr;
	struct kernel_module *modules = kernel_modules(&nr);

	for (size_t i = 0; i < nr; i++) {
		if (!strcmp(modules[i].name, object->name)) {
			object->base = modules[i].start;
			state = OBJECT_GOOD;
		}
	}
	free(modules);
	return state;
}

static enum object_state read_kernel(struct objects *objects, struct object *object)
{
	const char *path = objects->kallsyms ?: KALLSYMS_PATH;
	const struct build_id running = kernel_build_id(object->name);
	const struct symtab *symbols;

	if (!objects->kallsyms && object->build_id.size && running.size &&
	    !build_id_equal(&object->build_id, &running))
		return OBJECT_CHANGED;
	if (object->kind == OBJECT_KERNEL)
		object->base = object->anchor ? kallsyms_address(path, object->anchor) : 0;
	else if (objects->kallsyms)
		object->base = object->start;
	else if (locate_module(object) == OBJECT_DELETED)
		return OBJECT_DELETED;
	if (!object->base)
		return OBJECT_HIDDEN;

	if (!objects->has_read_kallsyms)
		kallsyms_load(path, &objects->kernel_symtabs);
	objects->has_read_kallsyms = true;
	symbols = dict_find(&objects->kernel_symtabs, object->name, strlen(object->name) + 1);
	object->symbols = symbols ?: object->symbols;
	return OBJECT_GOOD;
}

static enum object_state read_object(struct objects *objects, struct object *object)
{
	object->symbols = &object->own_symbols;
	switch (object->kind) {
	case OBJECT_FILE:
		return read_file(objects, object);
	case OBJECT_VDSO:
		return read_vdso(object);
	case OBJECT_KERNEL:
	case OBJECT_MODULE:
		return read_kernel(objects, object);
	default:
		return OBJECT_GOOD;
	}
}

struct symbol *object_symbol(struct objects *objects, struct object *object, u64 offset)
{
	struct symbol *symbol;

	if (object->state == OBJECT_UNREAD)
		object->state = read_object(objects, object);
	symbol = symtab_find(object->symbols, object->base + offset);
	object->unresolved += !symbol;
	return symbol;
}

const char *object_state_name(const struct object *object)
{
	return states[object->state].name;
}

const char *object_short_name(const struct object *object)
{
	return object->kind == OBJECT_FILE ? strrchr(object->name, '/') + 1 : object->name;
}

void objects_explain(const struct objects *objects, struct notes *notes)
{
	for (size_t i = 0; i < objects->all.nr; i++) {
		const struct object *object = objects->all.values[i];

		if (!object->unresolved || !states[object->state].explanation)
			continue;
		if (object->kind == OBJECT_MODULE && object->state == OBJECT_DELETED)
			notes_add(notes,
				  "%s is not loaded, so its samples have no symbols. Load it",
				  object->name);
		else
			notes_add(notes, "%s %s", object->name, states[object->state].explanation);
	}
}

void objects_free(struct objects *objects)
{
	for (size_t i = 0; i < objects->all.nr; i++)
		symtab_free(&((struct object *)objects->all.values[i])->own_symbols);
	for (size_t i = 0; i < objects->kernel_symtabs.nr; i++)
		symtab_free(objects->kernel_symtabs.values[i]);
	dict_free(&objects->kernel_symtabs);
	dict_free(&objects->all);
	dict_free(&objects->names);
}
