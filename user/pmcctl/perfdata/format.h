/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of perf.data, and of the block that pmcctl adds to it. docs/sampling.md has both. */
#ifndef PMCCTL_PERFDATA_FORMAT_H
#define PMCCTL_PERFDATA_FORMAT_H

#include <linux/perf_event.h>
#include <pmcmod/types.h>

/* Headers before Linux 5.12 lack this. */
#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID (1 << 14)
#endif

#define PERFDATA_MAGIC	     0x32454c4946524550ULL /* "PERFILE2", if little-endian */
#define PERFDATA_MAX_EVENTS  256
#define PERFDATA_ALIGN(size) (((size) + 7) & ~(size_t)7)

struct perfdata_section {
	u64 offset;
	u64 size;
};

/* Each attr is followed by the section of its ids, and the data by a section for each feature. */
struct perfdata_header {
	u64 magic;
	u64 size;
	u64 attr_size;
	struct perfdata_section attrs;
	struct perfdata_section data;
	struct perfdata_section unused;
	u64 features[4];
};

enum perfdata_feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_STAT = 19,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_COMPRESSED = 27,
};

/* Records that come from perf and not from the kernel */
enum {
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

#define BUILD_ID_MAX 20

/* As in PERF_RECORD_MMAP2. A size of 0 means that there is none. */
struct build_id {
	u8 size;
	u8 reserved[3];
	u8 bytes[BUILD_ID_MAX];
};

static inline bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

/* A path follows each of the next three. */
struct record_mmap {
	struct perf_event_header header;
	u32 pid, tid;
	u64 start, len, offset;
};

struct record_mmap2 {
	struct record_mmap mmap;
	union {
		struct build_id build_id; /* with PERF_RECORD_MISC_MMAP_BUILD_ID */
		struct {
			u32 major, minor;
			u64 inode, generation;
		} file;
	};
	u32 prot, flags;
};

#define VDSO_NAME "[vdso]"
/* How the kernel marks a mapping whose file has no name any more */
#define DELETED_MARK " (deleted)"

/* The kernel's names for anonymous memory begin with two slashes, or with a bracket. */
static inline bool mapping_is_file(const char *path)
{
	return path[0] == '/' && path[1] != '/';
}

static inline bool mapping_is_deleted(const char *path)
{
	const size_t len = strlen(path), mark = strlen(DELETED_MARK);

	return len > mark && !strcmp(path + len - mark, DELETED_MARK);
}

/* A 32-bit task has another vDSO than ours. */
static inline bool mapping_is_our_vdso(const char *path, u64 start)
{
	return !strcmp(path, VDSO_NAME) && start > UINT32_MAX;
}

#define RECORD_MISC_BUILD_ID_SIZE BIT(15)

struct record_build_id {
	struct perf_event_header header;
	s32 pid;
	u8 bytes[BUILD_ID_MAX];
	u8 size; /* with RECORD_MISC_BUILD_ID_SIZE */
	u8 reserved[3];
};

#define KERNEL_PID  UINT32_MAX
#define KERNEL_NAME "[kernel.kallsyms]" /* its mapping's name goes on with a symbol's */

#define COMM_SIZE 16

/* A name follows each of the next two. */
struct record_comm {
	struct perf_event_header header;
	u32 pid, tid;
};

#define EVENT_UPDATE_NAME 2

struct record_event_update {
	struct perf_event_header header;
	u64 type, id;
};

struct record_fork {
	struct perf_event_header header;
	u32 pid, ppid, tid, ptid;
	u64 time;
};

struct record_lost {
	struct perf_event_header header;
	u64 id, lost;
};

struct record_lost_samples {
	struct perf_event_header header;
	u64 lost;
};

/*
 * pmcctl's own block lies between the header and the attrs. No section points
 * there, so other readers pass over it. A struct sample_totals follows for each event.
 */
#define OWN_MAGIC   "pmcctl\0"
#define OWN_VERSION 1

enum own_flag {
	OWN_FINISHED = 1 << 0, /* the totals are there */
	OWN_EMULATED = 1 << 1,
};

struct own_block {
	char magic[8];
	u32 version;
	u32 flags;
	u64 lost_records; /* of mappings, names and forks */
	u64 gaps;	  /* how often a CPU ran for a while without such records */
};

/* The module's figures for one event, summed over the CPUs */
struct sample_totals {
	u64 count;
	u64 samples;
	u64 lost;
	u64 throttled;
	u64 throttles;
	u64 covered;
	u64 pending;
	u32 flags;   /* of the count */
	u32 nr_cpus; /* on which it is not zero */
};

/* An event, as the parts of a file describe it together */
struct perfdata_event {
	struct perf_event_attr attr;
	char *name;
	struct sample_totals totals; /* if the file has them */
};

#endif /* PMCCTL_PERFDATA_FORMAT_H */
