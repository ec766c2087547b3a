// SPDX-License-Identifier: GPL-2.0
/*
 * We read the build ids from the binaries ourselves. The kernel could supply them, but only for
 * files that are in memory, and many kernels then wrongly mark the records of other perf events
 * as having one.
 */
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "../symbols/binary.h"
#include "../symbols/kernel.h"
#include "base/clock.h"
#include "base/sysfs.h"
#include "mappings.h"
#include "proc.h"

/* The kernel's first address, by which a reader finds it again after another boot */
#define KERNEL_ANCHOR "_text"

struct file_version {
	u64 device, inode;
	struct timespec changed;
};

struct known_file {
	bool is_read;
	struct build_id id;
};

/* Takes @fd, which may be -1. */
static struct build_id read_build_id(const char *path, int fd)
{
	struct binary binary;

	if (fd < 0 || !binary_open(&binary, path, fd))
		return (struct build_id){};
	binary_close(&binary);
	return binary.build_id;
}

static struct build_id file_build_id(struct mappings *mappings, const char *path,
				     const struct stat *st)
{
	const struct file_version key = { st->st_dev, st->st_ino, st->st_ctim };
	struct known_file *file = dict_get(&mappings->files, &key, sizeof(key), sizeof(*file));

	if (!file->is_read)
		file->id = read_build_id(path, binary_open_file(path));
	file->is_read = true;
	return file->id;
}

static struct build_id vdso_build_id(struct mappings *mappings)
{
	struct known_file *file =
		dict_get(&mappings->files, VDSO_NAME, sizeof(VDSO_NAME), sizeof(*file));

	if (!file->is_read)
		file->id = read_build_id(VDSO_NAME, binary_open_vdso());
	file->is_read = true;
	return file->id;
}

/* Whether @when, a file's time of day, comes after @time_ns of CLOCK_MONOTONIC. */
static bool is_later(const struct timespec *when, u64 time_ns)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (double)(now.tv_sec - when->tv_sec) + 1e-9 * (double)(now.tv_nsec - when->tv_nsec) <
	       seconds(monotonic_ns() - time_ns);
}

/*
 * Whether @path is still the file that was mapped at @time_ns. Only the low half of the inode
 * number is compared, because Btrfs and overlayfs give stat(2) another device, and overlayfs
 * other high bits.
 */
static bool is_mapped_file(const char *path, const struct record_mmap2 *record, u64 time_ns,
			   struct stat *st)
{
	if (stat(path, st) || (u32)st->st_ino != (u32)record->file.inode)
		return false;
	return !time_ns || !is_later(&st->st_mtim, time_ns) || !is_later(&st->st_ctim, time_ns);
}

/* False if the file that was mapped can no longer be found. */
static bool identify_file(struct mappings *mappings, const struct record_mmap2 *record,
			  const char *path, u64 time_ns, struct build_id *id)
{
	char in_its_root[PATH_MAX + 32];
	struct stat st;

	if (!is_mapped_file(path, record, time_ns, &st)) {
		snprintf(in_its_root, sizeof(in_its_root), "/proc/%u/root%s", record->mmap.pid,
			 path);
		path = in_its_root;
		if (!is_mapped_file(path, record, time_ns, &st))
			return false;
	}
	*id = file_build_id(mappings, path, &st);
	return true;
}

/* Writes the record of a mapping, and enters @name once in the file's list of build ids. */
static void write_mapping(struct mappings *mappings, struct record_mmap2 record, const char *path,
			  const char *name, const struct build_id *build_id,
			  const struct record_id *id)
{
	struct perf_event_header *header = &record.mmap.header;

	header->type = PERF_RECORD_MMAP2;
	header->misc &= PERF_RECORD_MISC_CPUMODE_MASK;
	if (build_id->size) {
		bool *is_listed = dict_get(&mappings->listed, name, strlen(name), sizeof(bool));

		if (!*is_listed)
			writer_add_build_id(mappings->writer, header->misc, name, build_id);
		*is_listed = true;
		header->misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		record.build_id = *build_id;
	}
	writer_add(mappings->writer, &record, sizeof(record), path, id);
}

void mappings_add(struct mappings *mappings, const struct record_mmap2 *record, const char *path,
		  const struct record_id *id)
{
	char marked[PATH_MAX + sizeof(DELETED_MARK)];
	struct build_id build_id = {};

	if (mapping_is_our_vdso(path, record->mmap.start)) {
		build_id = vdso_build_id(mappings);
	} else if (mapping_is_file(path) && !mapping_is_deleted(path) &&
		   !identify_file(mappings, record, path, id->time, &build_id)) {
		/* A reader must not take the symbols of whatever has the name by then. */
		snprintf(marked, sizeof(marked), "%.*s" DELETED_MARK, PATH_MAX, path);
		path = marked;
	}
	write_mapping(mappings, *record, path, path, &build_id, id);
}

static void add_kernel_part(struct mappings *mappings, const char *name, const char *path,
			    struct record_mmap mmap)
{
	const struct build_id build_id = kernel_build_id(name);

	mmap.header.misc = PERF_RECORD_MISC_KERNEL;
	mmap.pid = KERNEL_PID;
	write_mapping(mappings, (struct record_mmap2){ .mmap = mmap }, path, name, &build_id,
		      &(struct record_id){});
}

static int compare_modules(const void *left, const void *right)
{
	const struct kernel_module *a = left, *b = right;

	return a->start < b->start ? -1 : a->start > b->start;
}

/* A module's size includes data that lie elsewhere, so each part ends where the next begins. */
bool mappings_add_kernel(struct mappings *mappings)
{
	const u64 text = kallsyms_address(KALLSYMS_PATH, KERNEL_ANCHOR);
	u64 end = UINT64_MAX, next = UINT64_MAX;
	struct kernel_module *modules;
	size_t nr;

	if (!text)
		return false;
	modules = kernel_modules(&nr);
	if (nr)
		qsort(modules, nr, sizeof(*modules), compare_modules);
	for (size_t i = nr; i--; next = modules[i].start) {
		if (modules[i].size > next - modules[i].start)
			modules[i].size = next - modules[i].start;
		if (modules[i].start > text)
			end = modules[i].start;
	}
	add_kernel_part(mappings, KERNEL_NAME, KERNEL_NAME KERNEL_ANCHOR,
			(struct record_mmap){ .start = text, .len = end - text, .offset = text });
	for (size_t i = 0; i < nr; i++)
		add_kernel_part(
			mappings, modules[i].name, modules[i].name,
			(struct record_mmap){ .start = modules[i].start, .len = modules[i].size });
	free(modules);
	return true;
}

/* Adds the mapping in a line of /proc/PID/maps, if it is executable. */
static void add_maps_line(struct mappings *mappings, pid_t pid, char *line)
{
	struct record_mmap2 record = {
		.mmap = { .header.misc = PERF_RECORD_MISC_USER, .pid = pid, .tid = pid },
		.prot = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
	};
	char access[5];
	int path = 0;
	u64 end;

	line[strcspn(line, "\n")] = '\0';
	if (sscanf(line, "%llx-%llx %4c %llx %x:%x %llu %n", &record.mmap.start, &end, access,
		   &record.mmap.offset, &record.file.major, &record.file.minor, &record.file.inode,
		   &path) != 7 ||
	    access[2] != 'x')
		return;
	record.mmap.len = end - record.mmap.start;
	mappings_add(mappings, &record, line[path] ? line + path : "//anon", &(struct record_id){});
}

/*
 * Adds a thread's mappings. Returns false if it shows none, as happens to a process's first
 * thread when it ends before the others.
 */
static bool add_maps(struct mappings *mappings, pid_t pid, pid_t tid)
{
	char path[64], *line = NULL;
	bool any = false;
	size_t size = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/maps", pid, tid);
	maps = fopen(path, "re");
	if (!maps)
		return false;
	for (; getline(&line, &size, maps) > 0; any = true)
		add_maps_line(mappings, pid, line);
	free(line);
	fclose(maps);
	return any;
}

void mappings_add_name(struct mappings *mappings, pid_t pid, pid_t tid)
{
	const struct record_comm record = { .header.type = PERF_RECORD_COMM,
					    .pid = pid,
					    .tid = tid };
	char name[64];

	if (sysfs_read(name, sizeof(name), "/proc/%d/task/%d/comm", pid, tid))
		return;
	/*
	 * /proc appends a kernel worker's current job to its name, and perf has no room for
	 * that.
	 */
	name[COMM_SIZE - 1] = '\0';
	writer_add(mappings->writer, &record, sizeof(record), name, &(struct record_id){});
}

static void add_process(struct mappings *mappings, pid_t pid)
{
	size_t nr;
	pid_t *tids = proc_threads(pid, &nr);

	for (size_t i = 0; i < nr; i++)
		mappings_add_name(mappings, pid, tids[i]);
	/* The threads share their mappings, so the first that shows any is enough. */
	for (size_t i = 0; i < nr; i++) {
		if (add_maps(mappings, pid, tids[i]))
			break;
	}
	free(tids);
}

void mappings_add_process(struct mappings *mappings, pid_t tid)
{
	add_process(mappings, proc_process_of(tid));
}

void mappings_add_all_processes(struct mappings *mappings)
{
	size_t nr;
	pid_t *pids = proc_processes(&nr);

	for (size_t i = 0; i < nr; i++)
		add_process(mappings, pids[i]);
	free(pids);
}

void mappings_free(struct mappings *mappings)
{
	dict_free(&mappings->files);
	dict_free(&mappings->listed);
}
