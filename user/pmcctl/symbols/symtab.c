// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <stdlib.h>

#include "../memory.h"
#include "symtab.h"

void symtab_add(struct symtab *symtab, const struct symbol *symbol, const char *name)
{
	struct symbol *added = array_push(symtab->symbols, symtab->nr);

	*added = *symbol;
	added->name = memory_copy_text(name);
}

/* By address, and then the best name first */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->has_size != b->has_size)
		return b->has_size - a->has_size;
	if (a->binding != b->binding)
		return b->binding - a->binding;
	if (strspn(a->name, "_") != strspn(b->name, "_"))
		return strspn(a->name, "_") < strspn(b->name, "_") ? -1 : 1;
	if (strlen(a->name) != strlen(b->name))
		return strlen(a->name) > strlen(b->name) ? -1 : 1;
	return strcmp(a->name, b->name);
}

void symtab_finish(struct symtab *symtab)
{
	struct symbol *last = symtab->symbols;

	if (!symtab->nr)
		return;
	qsort(symtab->symbols, symtab->nr, sizeof(*last), compare_symbols);
	for (struct symbol *next = last + 1; next < symtab->symbols + symtab->nr; next++) {
		if (next->start == last->start || (last->has_size && next->start < last->end))
			free(next->name);
		else
			*++last = *next;
	}
	symtab->nr = last + 1 - symtab->symbols;
}

struct symbol *symtab_find(const struct symtab *symtab, u64 address)
{
	struct symbol *found = symtab->symbols;

	if (!symtab->nr)
		return NULL;
	for (size_t nr = symtab->nr; nr > 1; nr -= nr / 2)
		found += found[nr / 2].start <= address ? nr / 2 : 0;
	return found->start <= address && address < found->end ? found : NULL;
}

void symtab_free(struct symtab *symtab)
{
	for (size_t i = 0; i < symtab->nr; i++)
		free(symtab->symbols[i].name);
	free(symtab->symbols);
	*symtab = (struct symtab){};
}

/* The C++ library takes long to load, and only a profile of C++ code has a use for it. */
static char *demangle(const char *name)
{
	static char *(*cxa_demangle)(const char *name, char *buf, size_t *size, int *status);
	static bool tried;

	if (!tried) {
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

		cxa_demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
		tried = true;
	}
	return cxa_demangle ? cxa_demangle(name, NULL, NULL, NULL) : NULL;
}

const char *symbol_name(struct symbol *symbol)
{
	char *plain = NULL;

	if (!symbol->demangled && !strncmp(symbol->name, "_Z", 2))
		plain = demangle(symbol->name);
	symbol->demangled = true;
	if (plain) {
		free(symbol->name);
		symbol->name = plain;
	}
	return symbol->name;
}
