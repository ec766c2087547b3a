// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <limits.h>
#include <stdlib.h>

#include "../memory.h"
#include "base/lines.h"
#include "base/text.h"
#include "kernel.h"

/* kallsyms has no sizes. An address this far from any symbol is in code that it does not list. */
#define MAX_FUNCTION_SIZE (64 << 10)
/* More than the longest symbol, with its address and module */
#define LINE_SIZE 1024

struct kallsyms_line {
	char text[LINE_SIZE];
	u64 address;
	char type;
	const char *name;
	const char *module;
};

struct kernel_module *kernel_modules(size_t *nr)
{
	FILE *file = fopen("/proc/modules", "re");
	struct kernel_module *modules = NULL;
	size_t size = 0;
	char *line = NULL;

	*nr = 0;
	while (file && getline(&line, &size, file) > 0) {
		struct kernel_module module;
		char name[MODULE_NAME_SIZE - 2];

		if (sscanf(line, "%69s %llu %*s %*s %*s %llx", name, &module.size, &module.start) !=
		    3)
			continue;
		snprintf(module.name, sizeof(module.name), "[%s]", name);
		*array_push(modules, *nr) = module;
	}
	free(line);
	if (file)
		fclose(file);
	return modules;
}

/* sysfs has the notes without an ELF file around them. */
static struct build_id find_build_id(FILE *notes)
{
	struct build_id id = {};
	char owner[sizeof(ELF_NOTE_GNU)];
	Elf32_Nhdr note;

	for (long at = 0; !fseek(notes, at, SEEK_SET) && fread(&note, sizeof(note), 1, notes);) {
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(owner) &&
		    fread(owner, sizeof(owner), 1, notes) &&
		    !memcmp(owner, ELF_NOTE_GNU, sizeof(owner))) {
			id.size = fread(id.bytes, 1,
					note.n_descsz < BUILD_ID_MAX ? note.n_descsz : BUILD_ID_MAX,
					notes);
			break;
		}
		at += sizeof(note) + ((note.n_namesz + 3) & ~3) + ((note.n_descsz + 3) & ~3);
	}
	return id;
}

struct build_id kernel_build_id(const char *name)
{
	char path[PATH_MAX] = "/sys/kernel/notes";
	struct build_id id = {};
	FILE *notes;

	if (strcmp(name, KERNEL_NAME) != 0)
		snprintf(path, sizeof(path), "/sys/module/%.*s/notes/.note.gnu.build-id",
			 (int)strcspn(name + 1, "]/"), name + 1);
	notes = fopen(path, "re");
	if (notes) {
		id = find_build_id(notes);
		fclose(notes);
	}
	return id;
}

static bool next_line(FILE *file, struct kallsyms_line *line)
{
	while (fgets_unlocked(line->text, sizeof(line->text), file)) {
		char *rest = lines_trim(line->text);

		if (!text_to_u64(lines_word(&rest), 16, &line->address))
			continue;
		line->type = *lines_word(&rest);
		line->name = lines_word(&rest);
		line->module = *rest ? lines_word(&rest) : KERNEL_NAME;
		return true;
	}
	return false;
}

u64 kallsyms_address(const char *path, const char *name)
{
	FILE *file = fopen(path, "re");
	struct kallsyms_line line;
	bool found = false;

	if (!file)
		return 0;
	while (!found && next_line(file, &line))
		found = !strcmp(line.name, name);
	fclose(file);
	return found ? line.address : 0;
}

void kallsyms_load(const char *path, struct dict *symtabs)
{
	FILE *file = fopen(path, "re");
	struct kallsyms_line line;

	if (!file)
		return;
	while (next_line(file, &line)) {
		struct symbol symbol = { .start = line.address,
					 .end = line.address + MAX_FUNCTION_SIZE };

		if (!line.address || !*line.name || !strchr("TtWw", line.type))
			continue;
		if (line.type == 'T' || line.type == 't')
			symbol.binding = line.type == 'T' ? SYMBOL_GLOBAL : SYMBOL_LOCAL;
		symtab_add(dict_get(symtabs, line.module, strlen(line.module) + 1,
				    sizeof(struct symtab)),
			   &symbol, line.name);
	}
	fclose(file);
	for (size_t i = 0; i < symtabs->nr; i++)
		symtab_finish(symtabs->values[i]);
}
