// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <elfutils/libdwfl.h>

#include "../memory.h"
#include "binary.h"

#define LIBRARY "libdw.so.1"

#define RESOLVE(library, name) (elfutils.name = dlsym(library, #name))

static struct {
	typeof(&dwfl_begin) dwfl_begin;
	typeof(&dwfl_end) dwfl_end;
	typeof(&dwfl_module_build_id) dwfl_module_build_id;
	typeof(&dwfl_module_getelf) dwfl_module_getelf;
	typeof(&dwfl_module_getsym_info) dwfl_module_getsym_info;
	typeof(&dwfl_module_getsymtab) dwfl_module_getsymtab;
	typeof(&dwfl_report_elf) dwfl_report_elf;
	typeof(&dwfl_report_end) dwfl_report_end;
	typeof(&dwfl_standard_find_debuginfo) dwfl_standard_find_debuginfo;
	typeof(&elf_getscn) elf_getscn;
	typeof(&elf_nextscn) elf_nextscn;
	typeof(&gelf_getphdr) gelf_getphdr;
	typeof(&gelf_getshdr) gelf_getshdr;
} elfutils;

static Dwfl_Callbacks callbacks;

/* The executable segments of a binary */
struct segments {
	GElf_Phdr *headers;
	size_t nr;
	Dwarf_Addr bias; /* of elfutils' addresses over the file's */
};

static bool resolve_all(void *library)
{
	return RESOLVE(library, dwfl_begin) && RESOLVE(library, dwfl_end) &&
	       RESOLVE(library, dwfl_module_build_id) && RESOLVE(library, dwfl_module_getelf) &&
	       RESOLVE(library, dwfl_module_getsym_info) &&
	       RESOLVE(library, dwfl_module_getsymtab) && RESOLVE(library, dwfl_report_elf) &&
	       RESOLVE(library, dwfl_report_end) &&
	       RESOLVE(library, dwfl_standard_find_debuginfo) && RESOLVE(library, elf_getscn) &&
	       RESOLVE(library, elf_nextscn) && RESOLVE(library, gelf_getphdr) &&
	       RESOLVE(library, gelf_getshdr);
}

int elfutils_load(struct pmcctl_error *err)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY);

	if (!library || !resolve_all(library)) {
		error_format(err, PMCMOD_REASON_SYSTEM, "cannot load elfutils: %s", dlerror());
		return error_hint(
			err,
			"Install it (Debian: apt install libdw1). If it is there, memory ran short.");
	}
	callbacks.find_debuginfo = elfutils.dwfl_standard_find_debuginfo;
	return 0;
}

int binary_open_file(const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return -1;
	if (!S_ISREG(st.st_mode)) {
		errno = ENOEXEC;
		return -1;
	}
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

int binary_open_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd;

	if (!image || image->e_ident[EI_CLASS] != ELFCLASS64)
		return -1;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd < 0)
		return -1;
	/* The section headers come last in the image, so their end gives its size. */
	if (write(fd, image, image->e_shoff + image->e_shnum * image->e_shentsize) > 0)
		return fd;
	close(fd);
	return -1;
}

bool binary_open(struct binary *binary, const char *path, int fd)
{
	const unsigned char *bytes;
	GElf_Addr address;
	int size;

	*binary = (struct binary){ .dwfl = elfutils.dwfl_begin(&callbacks) };
	if (binary->dwfl)
		binary->module = elfutils.dwfl_report_elf(binary->dwfl, path, path, fd, 0, true);
	if (!binary->module) {
		close(fd);
		binary_close(binary);
		return false;
	}
	elfutils.dwfl_report_end(binary->dwfl, NULL, NULL);
	size = elfutils.dwfl_module_build_id(binary->module, &bytes, &address);
	if (size > 0) {
		binary->build_id.size = size < BUILD_ID_MAX ? size : BUILD_ID_MAX;
		memcpy(binary->build_id.bytes, bytes, binary->build_id.size);
	}
	return true;
}

void binary_close(struct binary *binary)
{
	elfutils.dwfl_end(binary->dwfl);
}

static void find_segments(Elf *elf, struct segments *segments)
{
	GElf_Phdr header;

	for (int i = 0; elfutils.gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			*array_push(segments->headers, segments->nr) = header;
	}
}

static const GElf_Phdr *find_segment(const struct segments *segments, u64 address)
{
	for (size_t i = 0; i < segments->nr; i++) {
		if (address - segments->headers[i].p_vaddr < segments->headers[i].p_memsz)
			return &segments->headers[i];
	}
	return NULL;
}

static bool has_symbol_table(Elf *elf)
{
	struct Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elfutils.elf_nextscn(elf, section))) {
		if (elfutils.gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			return true;
	}
	return false;
}

/* How far a label of an assembly program, or another symbol without a size, may reach */
static u64 rest_of_section(Elf *elf, GElf_Word index, const GElf_Sym *sym)
{
	GElf_Shdr header;

	if (!elfutils.gelf_getshdr(elfutils.elf_getscn(elf, index), &header) ||
	    !(header.sh_flags & SHF_EXECINSTR) || sym->st_value - header.sh_addr >= header.sh_size)
		return 0;
	return header.sh_addr + header.sh_size - sym->st_value;
}

static enum symbol_binding binding_of(const GElf_Sym *sym)
{
	if (GELF_ST_BIND(sym->st_info) == STB_WEAK)
		return SYMBOL_WEAK;
	return GELF_ST_BIND(sym->st_info) == STB_LOCAL ? SYMBOL_LOCAL : SYMBOL_GLOBAL;
}

/* Returns the file that the symbol came from. */
static Elf *add_symbol(struct binary *binary, int index, const struct segments *segments,
		       struct symtab *symtab)
{
	const GElf_Phdr *segment;
	struct symbol symbol;
	GElf_Word section;
	GElf_Addr address;
	const char *name;
	Elf *elf = NULL;
	GElf_Sym sym;
	int type;

	name = elfutils.dwfl_module_getsym_info(binary->module, index, &sym, &address, &section,
						&elf, NULL);
	if (!name || !*name || section == SHN_UNDEF)
		return elf;
	type = GELF_ST_TYPE(sym.st_info);
	address -= segments->bias;
	segment = find_segment(segments, address);
	if (!segment || (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
		return elf;

	symbol = (struct symbol){
		.start = address - segment->p_vaddr + segment->p_offset,
		.binding = binding_of(&sym),
		.has_size = sym.st_size,
	};
	symbol.end = symbol.start + (sym.st_size ?: rest_of_section(elf, section, &sym));
	if (symbol.end > symbol.start)
		symtab_add(symtab, &symbol, name);
	return elf;
}

bool binary_read_symbols(struct binary *binary, struct symtab *symtab)
{
	const int nr = elfutils.dwfl_module_getsymtab(binary->module);
	struct segments segments = {};
	Elf *elf = elfutils.dwfl_module_getelf(binary->module, &segments.bias);
	bool complete = has_symbol_table(elf);

	find_segments(elf, &segments);
	for (int i = 1; i < nr; i++) {
		const Elf *source = add_symbol(binary, i, &segments, symtab);

		complete |= source && source != elf;
	}
	free(segments.headers);
	symtab_finish(symtab);
	return complete;
}
