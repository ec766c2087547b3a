/* SPDX-License-Identifier: GPL-2.0 */
/* Build ids and symbols of binaries, through elfutils. */
#ifndef PMCCTL_SYMBOLS_BINARY_H
#define PMCCTL_SYMBOLS_BINARY_H

#include "../perfdata/format.h"
#include "base/error.h"
#include "symtab.h"

struct binary {
	struct Dwfl *dwfl;
	struct Dwfl_Module *module;
	struct build_id build_id;
};

/*
 * Call this before any binary_open(). elfutils is loaded at run time, so that the commands that
 * do not need it start sooner.
 */
int elfutils_load(struct pmcctl_error *err);

/* Takes @fd, which is open on @path. False if that is no ELF file. */
bool binary_open(struct binary *binary, const char *path, int fd);
/* Opens a regular file, and nothing that might block or act when opened. -1 with errno. */
int binary_open_file(const char *path);
/* Returns a descriptor of a copy of this process's vDSO, or -1. */
int binary_open_vdso(void);
void binary_close(struct binary *binary);

/*
 * Adds the functions, by their offsets in the file, from the binary or from its
 * debug file. False if there are only those that it exports.
 */
bool binary_read_symbols(struct binary *binary, struct symtab *symtab);

#endif /* PMCCTL_SYMBOLS_BINARY_H */
