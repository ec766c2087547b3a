// SPDX-License-Identifier: GPL-2.0
/* The files under events/, inside the library. events/events.mk defines BUILTIN_FILES. */
#include "table.h"

#ifndef BUILTIN_FILES
#define BUILTIN_FILES BUILTIN("generic")
#endif

/*
 * The offsets lie apart from the texts, so that finding one file pages in no
 * other. They are not addresses, so that loading relocates nothing.
 */
#define BUILTIN(name)                          \
	".subsection 1\n"                      \
	".long 1f - catalog_builtin_texts\n"   \
	".subsection 2\n"                      \
	"1: .incbin \"events/" name ".txt\"\n" \
	".byte 0\n"
#define START                                   \
	".pushsection .rodata.catalog, \"a\"\n" \
	".subsection 1\n"                       \
	".balign 4\n"                           \
	"catalog_builtin_offsets:\n"            \
	".subsection 2\n"                       \
	"catalog_builtin_texts:\n"
asm(START BUILTIN_FILES ".popsection");
#undef BUILTIN

extern const u32 catalog_builtin_offsets[] __attribute__((visibility("hidden")));
extern const char catalog_builtin_texts[] __attribute__((visibility("hidden")));

#define BUILTIN(name) name,
static const char names[][32] = { BUILTIN_FILES };

const char *catalog_builtin(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(name, names[i]))
			return catalog_builtin_texts + catalog_builtin_offsets[i];
	}
	return NULL;
}

const char *catalog_builtin_at(size_t index)
{
	return index < ARRAY_SIZE(names) ? names[index] : NULL;
}
