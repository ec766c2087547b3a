/* SPDX-License-Identifier: GPL-2.0 */
/* The binaries that a recording names, and whether today's files are still those. */
#ifndef PMCCTL_REPORT_OBJECTS_H
#define PMCCTL_REPORT_OBJECTS_H

#include "../perfdata/reader.h"
#include "../symbols/symtab.h"

enum object_kind {
	OBJECT_OTHER, /* anonymous memory, a guest, or no mapping at all */
	OBJECT_FILE,
	OBJECT_VDSO,
	OBJECT_KERNEL,
	OBJECT_MODULE,
};

/* Why an address in an object has no symbol */
enum object_state {
	OBJECT_UNREAD,
	OBJECT_GOOD,
	OBJECT_STRIPPED,
	OBJECT_DELETED,
	OBJECT_CHANGED,
	OBJECT_UNREADABLE,
	OBJECT_HIDDEN,
};

struct object {
	const char *name;
	enum object_kind kind;
	enum object_state state;
	struct build_id build_id;
	const char *anchor; /* the kernel's symbol from which its offsets count */
	u64 start;	    /* where a module was */
	struct symtab own_symbols;
	const struct symtab *symbols;
	u64 base;	/* what offset 0 is in @symbols */
	u64 unresolved; /* the addresses that had no symbol */
};

struct objects {
	const struct perfdata *file;
	const char *symfs;    /* the folder that stands for /, or NULL */
	const char *kallsyms; /* instead of the running kernel's, or NULL */
	struct dict all;
	struct dict names;
	struct dict kernel_symtabs;
	bool has_read_kallsyms;
};

/* Finds or adds an object. If @id is NULL, the build id is taken from the recording's list. */
struct object *objects_get(struct objects *objects, enum object_kind kind, const char *name,
			   const struct build_id *id);
/* Returns the symbol at @offset, or NULL. The object's symbols are read on first use. */
struct symbol *object_symbol(struct objects *objects, struct object *object, u64 offset);
/* "stripped", "deleted" or the like; or "unknown" */
const char *object_state_name(const struct object *object);
/* Returns the object's name without its folder. */
const char *object_short_name(const struct object *object);
/* Says why objects left addresses without a symbol, and what to do. */
void objects_explain(const struct objects *objects, struct notes *notes);
void objects_free(struct objects *objects);

#endif /* PMCCTL_REPORT_OBJECTS_H */
