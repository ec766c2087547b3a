// SPDX-License-Identifier: GPL-2.0
/* The parts of perf.data around its records, and the walk over those. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../memory.h"
#include "reader.h"

/* The read buffer is larger than any record, and small enough to stay in the cache. */
#define BUFFER_SIZE (128 << 10)
/* The limit on a section of ids or of a feature, since those are read into memory whole */
#define MAX_SECTION (64 << 20)

#ifdef __powerpc64__
#define HOST_IS_POWER true
#else
#define HOST_IS_POWER false
#endif

/* What is left of a section in memory */
struct cursor {
	const char *next;
	size_t left;
};

static int refuse_damage(struct pmcctl_error *err, const char *part)
{
	error_format(err, PMCMOD_REASON_INVALID, "the file is damaged in its %s", part);
	return error_hint(err, "Copy it again, as a binary file, or record again.");
}

static int refuse_short(const struct perfdata *file, struct pmcctl_error *err, const char *part)
{
	error_format(err, PMCMOD_REASON_INVALID,
		     "the file is truncated: it has %llu bytes, and ends within its %s", file->size,
		     part);
	return error_hint(err, "A copy was cut short, or the disk was full. Copy it again.");
}

static int refuse_kind(struct pmcctl_error *err, const char *what, const char *hint)
{
	error_format(err, PMCMOD_REASON_UNSUPPORTED, "the file %s, which pmcctl does not read",
		     what);
	return error_hint(err, "%s", hint);
}

static int refuse_compressed(struct pmcctl_error *err)
{
	return refuse_kind(err, "is compressed", "Use 'perf report', or record without -z.");
}

static int refuse_trace(struct pmcctl_error *err)
{
	return refuse_kind(err, "holds a processor trace", "Use 'perf report'.");
}

static bool holds(const struct perfdata *file, u64 offset, u64 size)
{
	return offset <= file->size && size <= file->size - offset;
}

static int read_at(const struct perfdata *file, void *buf, u64 offset, size_t size,
		   const char *part, struct pmcctl_error *err)
{
	ssize_t len;

	if (!holds(file, offset, size))
		return refuse_short(file, err, part);
	len = pread(file->fd, buf, size, (off_t)offset);
	if (len < 0)
		return error_errno(err, "cannot read the file");
	return (size_t)len == size ? 0 : refuse_short(file, err, part);
}

/* Returns the section's bytes, which the caller frees, or NULL on failure. */
static void *read_section(const struct perfdata *file, const struct perfdata_section *section,
			  const char *part, struct pmcctl_error *err)
{
	void *bytes;

	if (!holds(file, section->offset, section->size)) {
		refuse_short(file, err, part);
		return NULL;
	}
	if (section->size > MAX_SECTION) {
		refuse_damage(err, part);
		return NULL;
	}
	bytes = memory_zeroed(1, section->size + 1);
	if (!read_at(file, bytes, section->offset, section->size, part, err))
		return bytes;
	free(bytes);
	return NULL;
}

static bool has_feature(const struct perfdata *file, unsigned int feature)
{
	return file->header.features[feature / 64] & BIT_ULL(feature % 64);
}

static int check_kind(const struct perfdata *file, struct pmcctl_error *err)
{
	u64 start[2] = {};

	if (pread(file->fd, start, sizeof(start), 0) < 0)
		return error_errno(err, "cannot read the file");
	if (start[0] == __builtin_bswap64(PERFDATA_MAGIC))
		return refuse_kind(err, "comes from a machine of the other byte order",
				   "Use 'perf report', or report on that machine.");
	if (start[0] != PERFDATA_MAGIC) {
		error_format(err, PMCMOD_REASON_INVALID, "%s",
			     file->size ? "not a recording: it does not start with PERFILE2"
					: "the file is empty");
		return error_hint(err, "'pmcctl record' and 'perf record' make recordings.");
	}
	if (start[1] == sizeof(start))
		return refuse_kind(err, "is in perf's format for pipes",
				   "Convert it with 'perf inject -i FILE -o NEW'.");
	return 0;
}

static int read_header(struct perfdata *file, struct pmcctl_error *err)
{
	struct perfdata_header *header = &file->header;

	if (check_kind(file, err) || read_at(file, header, 0, sizeof(*header), "header", err))
		return -1;
	if (header->size != sizeof(*header) ||
	    header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct perfdata_section) ||
	    header->attrs.size < header->attr_size || header->attrs.size % header->attr_size)
		return refuse_damage(err, "header");
	if (has_feature(file, FEATURE_COMPRESSED))
		return refuse_compressed(err);
	if (has_feature(file, FEATURE_DIR_FORMAT))
		return refuse_kind(err, "is a part of a folder from 'perf record --threads'",
				   "Use 'perf report'.");
	if (has_feature(file, FEATURE_STAT))
		return refuse_kind(err, "holds the counts of 'perf stat record'",
				   "Use 'perf stat report'.");
	if (!holds(file, header->attrs.offset, header->attrs.size))
		return refuse_short(file, err, "list of events");
	if (!holds(file, header->data.offset, header->data.size))
		return refuse_short(file, err, "samples");
	/*
	 * perf writes the data's size and the features only as it ends. So a size of 0 means an
	 * unfinished file, whose records run to its end.
	 */
	if (!header->data.size) {
		header->data.size = file->size - header->data.offset;
		memset(header->features, 0, sizeof(header->features));
		file->unfinished = true;
	}
	return 0;
}

static int read_event(struct perfdata *file, size_t index, u64 *id_bytes, struct pmcctl_error *err)
{
	struct perfdata_event *event = &file->events[index];
	const u64 offset = file->header.attrs.offset + index * file->header.attr_size;
	const u64 size = file->header.attr_size - sizeof(struct perfdata_section);
	struct perfdata_section section;
	char name[64];
	u64 *ids;

	if (read_at(file, &event->attr, offset,
		    size < sizeof(event->attr) ? size : sizeof(event->attr), "list of events",
		    err) ||
	    read_at(file, &section, offset + size, sizeof(section), "list of events", err))
		return -1;
	ids = read_section(file, &section, "list of events", err);
	if (!ids)
		return -1;
	for (size_t i = 0; i < section.size / sizeof(*ids); i++)
		*(size_t *)dict_get(&file->ids, &ids[i], sizeof(*ids), sizeof(size_t)) = index;
	free(ids);
	*id_bytes += section.size;
	if (*id_bytes > file->size)
		return refuse_damage(err, "list of events");

	snprintf(name, sizeof(name), "type=%u,config=0x%llx", event->attr.type,
		 (u64)event->attr.config);
	event->name = memory_copy_text(name);
	return 0;
}

static int read_events(struct perfdata *file, struct pmcctl_error *err)
{
	const u64 nr = file->header.attrs.size / file->header.attr_size;
	u64 id_bytes = 0;

	if (nr > PERFDATA_MAX_EVENTS)
		return error_set(err, PMCMOD_REASON_UNSUPPORTED,
				 "the file has %llu events, and the limit is %d", nr,
				 PERFDATA_MAX_EVENTS);
	file->events = memory_zeroed(nr, sizeof(*file->events));
	file->nr_events = nr;
	for (size_t i = 0; i < nr; i++) {
		if (read_event(file, i, &id_bytes, err))
			return -1;
	}
	return 0;
}

static int read_own_block(struct perfdata *file, struct pmcctl_error *err)
{
	u64 offset = sizeof(file->header);
	struct own_block own;

	if (read_at(file, &own, offset, sizeof(own), "header", err))
		return -1;
	if (memcmp(own.magic, OWN_MAGIC, sizeof(own.magic)) != 0)
		return 0;
	if (own.version > OWN_VERSION) {
		error_format(err, PMCMOD_REASON_UNSUPPORTED,
			     "the recording has format version %u, and this pmcctl reads up to %d",
			     own.version, OWN_VERSION);
		return error_hint(err, "Use a newer pmcctl, or 'perf report'.");
	}
	file->own = own;
	file->unfinished |= !(own.flags & OWN_FINISHED);
	offset += sizeof(own);
	for (size_t i = 0; i < file->nr_events; i++, offset += sizeof(struct sample_totals)) {
		if (read_at(file, &file->events[i].totals, offset, sizeof(struct sample_totals),
			    "header", err))
			return -1;
	}
	return 0;
}

/* Passes over @size bytes, and copies them unless @to is NULL. */
static bool take(struct cursor *cursor, void *to, u64 size)
{
	if (size > cursor->left)
		return false;
	if (to)
		memcpy(to, cursor->next, size);
	cursor->next += size;
	cursor->left -= size;
	return true;
}

static const char *take_text(struct cursor *cursor, size_t size)
{
	const char *text = cursor->next;

	return take(cursor, NULL, size) && memchr(text, '\0', size) ? text : NULL;
}

static const char *take_string(struct cursor *cursor)
{
	u32 size;

	return take(cursor, &size, sizeof(size)) ? take_text(cursor, size) : NULL;
}

static bool parse_build_ids(struct perfdata *file, struct cursor *cursor)
{
	while (cursor->left) {
		struct record_build_id entry;
		struct build_id *id;
		const char *path;

		if (!take(cursor, &entry, sizeof(entry)) || entry.header.size < sizeof(entry))
			return false;
		path = take_text(cursor, entry.header.size - sizeof(entry));
		if (!(entry.header.misc & RECORD_MISC_BUILD_ID_SIZE))
			entry.size = BUILD_ID_MAX;
		if (!path || entry.size > BUILD_ID_MAX)
			return false;
		id = dict_get(&file->build_ids, path, strlen(path) + 1, sizeof(*id));
		*id = (struct build_id){ .size = entry.size };
		memcpy(id->bytes, entry.bytes, entry.size);
	}
	return true;
}

static bool parse_arch(struct perfdata *file, struct cursor *cursor)
{
	const char *arch = take_string(cursor);

	file->is_power = arch && !strncmp(arch, "ppc", strlen("ppc"));
	return arch;
}

static void rename_event(struct perfdata_event *event, const char *name)
{
	free(event->name);
	event->name = memory_copy_text(name);
}

static bool parse_event_names(struct perfdata *file, struct cursor *cursor)
{
	u32 nr, attr_size, nr_ids;

	if (!take(cursor, &nr, sizeof(nr)) || !take(cursor, &attr_size, sizeof(attr_size)))
		return false;
	for (size_t i = 0; i < nr && i < file->nr_events; i++) {
		const char *name;

		if (!take(cursor, NULL, attr_size) || !take(cursor, &nr_ids, sizeof(nr_ids)))
			return false;
		name = take_string(cursor);
		if (!name || !take(cursor, NULL, (u64)nr_ids * sizeof(u64)))
			return false;
		rename_event(&file->events[i], name);
	}
	return true;
}

static int read_feature(struct perfdata *file, unsigned int feature,
			const struct perfdata_section *section, struct pmcctl_error *err)
{
	static bool (*const parsers[])(struct perfdata *file, struct cursor *cursor) = {
		[FEATURE_BUILD_ID] = parse_build_ids,
		[FEATURE_ARCH] = parse_arch,
		[FEATURE_EVENT_DESC] = parse_event_names,
	};
	char *bytes;
	bool parsed;

	if (!holds(file, section->offset, section->size))
		return refuse_short(file, err, "trailer");
	if (feature >= ARRAY_SIZE(parsers) || !parsers[feature])
		return 0;
	bytes = read_section(file, section, "trailer", err);
	if (!bytes)
		return -1;
	parsed = parsers[feature](file, &(struct cursor){ bytes, section->size });
	free(bytes);
	return parsed ? 0 : refuse_damage(err, "trailer");
}

static int read_features(struct perfdata *file, struct pmcctl_error *err)
{
	u64 offset = file->header.data.offset + file->header.data.size;
	struct perfdata_section section;

	for (unsigned int feature = 0; feature < 8 * sizeof(file->header.features); feature++) {
		if (!has_feature(file, feature))
			continue;
		if (read_at(file, &section, offset, sizeof(section), "trailer", err) ||
		    read_feature(file, feature, &section, err))
			return -1;
		offset += sizeof(section);
	}
	return 0;
}

static int open_file(struct perfdata *file, struct pmcctl_error *err)
{
	struct stat st;

	file->fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file->fd < 0 && errno == EACCES) {
		error_format_errno(err, "cannot open the file");
		return error_hint(err, "Only whoever made a recording may read it. Try sudo.");
	}
	if (file->fd < 0 || fstat(file->fd, &st)) {
		error_format_errno(err, "cannot open the file");
		return error_hint(err, "'pmcctl record' makes a recording, and -i names one.");
	}
	if (!S_ISREG(st.st_mode)) {
		error_format(err, PMCMOD_REASON_INVALID, "not a regular file");
		return error_hint(err, "A recording is read twice, so save a pipe's to a file.");
	}
	file->size = st.st_size;
	file->written = st.st_mtim;
	return 0;
}

int perfdata_open(struct perfdata *file, const char *path, struct pmcctl_error *err)
{
	*file = (struct perfdata){ .path = path, .is_power = HOST_IS_POWER };
	if (open_file(file, err) || read_header(file, err) || read_events(file, err) ||
	    read_own_block(file, err) || read_features(file, err))
		return error_context(err, "%s", path);
	return 0;
}

void perfdata_close(struct perfdata *file)
{
	if (file->fd >= 0)
		close(file->fd);
	for (size_t i = 0; i < file->nr_events; i++)
		free(file->events[i].name);
	free(file->events);
	dict_free(&file->ids);
	dict_free(&file->build_ids);
}

int perfdata_update_event(struct perfdata *file, const struct perf_event_header *record)
{
	const struct record_event_update *update = (const void *)record;
	const size_t *index;
	const char *name;

	if (record->size < sizeof(*update))
		return -1;
	if (update->type != EVENT_UPDATE_NAME)
		return 0;
	name = perfdata_text(record, sizeof(*update));
	index = dict_find(&file->ids, &update->id, sizeof(update->id));
	if (name && index)
		rename_event(&file->events[*index], name);
	return name ? 0 : -1;
}

static int bad_record(const struct perfdata *file, struct pmcctl_error *err)
{
	char part[64];

	snprintf(part, sizeof(part), "record at byte %llu", file->offset);
	return refuse_damage(err, part);
}

/* Moves @file->offset past the whole records among the @size bytes that were read there. */
static int walk_buffer(struct perfdata *file, const char *next, size_t size, perfdata_record_fn *fn,
		       void *arg, struct pmcctl_error *err)
{
	while (size >= sizeof(struct perf_event_header)) {
		const struct perf_event_header *record = (const void *)next;

		if (record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2)
			return refuse_compressed(err);
		if (record->type == RECORD_AUXTRACE)
			return refuse_trace(err);
		if (!record->size || record->size % sizeof(u64))
			return bad_record(file, err);
		if (record->size > size)
			break;
		if (fn(record, arg))
			return bad_record(file, err);
		file->offset += record->size;
		next += record->size;
		size -= record->size;
	}
	return 0;
}

int perfdata_walk(struct perfdata *file, perfdata_record_fn *fn, void *arg,
		  struct pmcctl_error *err)
{
	const u64 end = file->header.data.offset + file->header.data.size;
	char *buffer = memory_zeroed(1, BUFFER_SIZE);
	int ret = 0;

	for (file->offset = file->header.data.offset; !ret && file->offset < end;) {
		const u64 start = file->offset;
		const size_t size = end - start < BUFFER_SIZE ? end - start : BUFFER_SIZE;

		ret = read_at(file, buffer, start, size, "samples", err);
		if (!ret)
			ret = walk_buffer(file, buffer, size, fn, arg, err);
		/* Only a writer that was killed leaves a part of a record at the end. */
		if (!ret && file->offset == start) {
			ret = file->unfinished ? 0 : bad_record(file, err);
			break;
		}
	}
	free(buffer);
	return ret ? error_context(err, "%s", file->path) : 0;
}
