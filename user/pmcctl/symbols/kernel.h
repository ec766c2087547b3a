/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel and its modules: their addresses, build ids and symbols. */
#ifndef PMCCTL_SYMBOLS_KERNEL_H
#define PMCCTL_SYMBOLS_KERNEL_H

#include "../dict.h"
#include "../perfdata/format.h"
#include "symtab.h"

#define KALLSYMS_PATH "/proc/kallsyms"

/* Modules are named as kallsyms and perf name them: "[ext4]". */
#define MODULE_NAME_SIZE 72

struct kernel_module {
	char name[MODULE_NAME_SIZE];
	u64 start; /* 0 if it is hidden from this user */
	u64 size;
};

/* Returns the loaded modules, in an array that the caller frees. */
struct kernel_module *kernel_modules(size_t *nr);
/* Returns the build id of a module, or of KERNEL_NAME. Its size is 0 if it is unknown. */
struct build_id kernel_build_id(const char *name);

/* The address of the kernel's symbol @name, or 0 if that is hidden or missing. */
u64 kallsyms_address(const char *path, const char *name);
/* Fills @symtabs with a struct symtab for KERNEL_NAME, and one for each module. */
void kallsyms_load(const char *path, struct dict *symtabs);

#endif /* PMCCTL_SYMBOLS_KERNEL_H */
