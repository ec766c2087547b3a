/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of one binary, by address. */
#ifndef PMCCTL_SYMBOLS_SYMTAB_H
#define PMCCTL_SYMBOLS_SYMTAB_H

#include <pmcmod/types.h>

/* Of several names for one address, the last of these is shown, as in perf. */
enum symbol_binding {
	SYMBOL_WEAK,
	SYMBOL_LOCAL,
	SYMBOL_GLOBAL,
};

struct symbol {
	u64 start;
	u64 end; /* without a size, the furthest that it could reach */
	char *name;
	u8 binding;
	bool has_size;
	bool demangled;
};

/* All zeros is the empty table. */
struct symtab {
	struct symbol *symbols;
	size_t nr;
};

/* Copies @symbol and @name. */
void symtab_add(struct symtab *symtab, const struct symbol *symbol, const char *name);
/* Sorts the table and leaves one symbol for each address, after which it can be searched. */
void symtab_finish(struct symtab *symtab);
struct symbol *symtab_find(const struct symtab *symtab, u64 address);
void symtab_free(struct symtab *symtab);

/* Returns the symbol's name, demangled if it is C++. */
const char *symbol_name(struct symbol *symbol);

#endif /* PMCCTL_SYMBOLS_SYMTAB_H */
