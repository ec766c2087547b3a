// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <pmcmod/version.h>

#include "../memory.h"
#include "writer.h"

/*
 * We write the oldest perf_event_attr that has every field we set, because perf refuses a file
 * whose attrs are larger than its own.
 */
#define ATTR_SIZE PERF_ATTR_SIZE_VER5

/* The table of the features' sections, and what those hold */
struct trailer {
	struct perfdata_section sections[FEATURE_EVENT_DESC + 1];
	struct buffer contents;
};

/* Returns room for @size more bytes, which are zeros. */
static void *extend(struct buffer *buffer, size_t size)
{
	if (buffer->size + size >= buffer->room) {
		buffer->room = 2 * (buffer->size + size) + 1;
		buffer->bytes = memory_resize(buffer->bytes, buffer->room);
	}
	buffer->size += size;
	return memset(buffer->bytes + buffer->size - size, 0, size);
}

static void put(struct buffer *buffer, const void *bytes, size_t size)
{
	if (size)
		memcpy(extend(buffer, size), bytes, size);
}

static void put_u32(struct buffer *buffer, u32 value)
{
	put(buffer, &value, sizeof(value));
}

static void put_u64(struct buffer *buffer, u64 value)
{
	put(buffer, &value, sizeof(value));
}

static size_t padded_size(const char *text)
{
	return text ? PERFDATA_ALIGN(strlen(text) + 1) : 0;
}

static void put_text(struct buffer *buffer, const char *text)
{
	put(buffer, text, strlen(text));
	extend(buffer, padded_size(text) - strlen(text));
}

static void put_string(struct buffer *buffer, const char *text)
{
	put_u32(buffer, padded_size(text));
	put_text(buffer, text);
}

static void put_record(struct buffer *buffer, const void *record, size_t size, const char *text,
		       const struct record_id *id)
{
	struct perf_event_header header;

	memcpy(&header, record, sizeof(header));
	header.size = size + padded_size(text) + (id ? sizeof(*id) : 0);
	put(buffer, &header, sizeof(header));
	put(buffer, (const char *)record + sizeof(header), size - sizeof(header));
	if (text)
		put_text(buffer, text);
	if (id)
		put(buffer, id, sizeof(*id));
}

static void write_at(struct writer *writer, u64 offset, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size && !writer->error;) {
		const ssize_t len = pwrite(writer->fd, (const char *)bytes + done, size - done,
					   (off_t)(offset + done));

		if (len < 0)
			writer->error = errno;
		else
			done += len;
	}
}

static void write_at_end(struct writer *writer, const void *bytes, size_t size)
{
	write_at(writer, writer->end, bytes, size);
	writer->end += size;
}

static void write_records(struct writer *writer)
{
	write_at_end(writer, writer->records.bytes, writer->records.size);
	writer->records.size = 0;
}

/* Writes all that precedes the records. It is one write, so that a kill cannot leave half. */
static void write_head(struct writer *writer)
{
	struct perfdata_header *header = &writer->header;
	struct buffer head = {};
	u64 ids;

	extend(&head, sizeof(*header));
	put(&head, &writer->own, sizeof(writer->own));
	for (size_t i = 0; i < writer->nr_events; i++)
		put(&head, &writer->events[i].totals, sizeof(writer->events[i].totals));
	ids = head.size;
	for (size_t i = 0; i < writer->nr_events; i++)
		put_u64(&head, WRITER_FIRST_ID + i);
	header->attrs =
		(struct perfdata_section){ head.size, writer->nr_events * header->attr_size };
	for (size_t i = 0; i < writer->nr_events; i++) {
		put(&head, &writer->events[i].attr, ATTR_SIZE);
		put_u64(&head, ids + i * sizeof(u64));
		put_u64(&head, sizeof(u64));
	}
	header->data.offset = head.size;
	memcpy(head.bytes, header, sizeof(*header));
	write_at(writer, 0, head.bytes, head.size);
	free(head.bytes);
}

static int check_writes(const struct writer *writer, struct pmcctl_error *err)
{
	if (!writer->error)
		return 0;
	errno = writer->error;
	error_format_errno(err, "cannot write %s", writer->path);
	return error_hint(
		err,
		"The samples up to that point can be read. Name another place with -o, or sample less often.");
}

/* An existing file may be readable by others, so it is renamed and a private one is created. */
static int create_file(const char *path, struct pmcctl_error *err)
{
	char old[PATH_MAX + sizeof(".old")];
	int fd, flags = O_CREAT | O_EXCL;
	struct stat st;

	snprintf(old, sizeof(old), "%s.old", path);
	if (!stat(path, &st) && !S_ISREG(st.st_mode))
		flags = O_NONBLOCK | O_NOCTTY;
	else if (rename(path, old) && errno != ENOENT)
		return error_errno(err, "cannot rename %s to %s", path, old);
	fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0600);
	if (fd < 0)
		return error_errno(err, "cannot write %s", path);
	if (!isatty(fd) && lseek(fd, 0, SEEK_SET) >= 0)
		return fd;
	close(fd);
	return error_set(err, PMCMOD_REASON_INVALID, "cannot record into %s, a pipe or a terminal",
			 path);
}

int writer_open(struct writer *writer, const char *path, struct pmcctl_error *err)
{
	writer->path = path;
	writer->fd = create_file(path, err);
	if (writer->fd < 0)
		return error_hint(err, "Name another file with -o.");
	writer->is_open = true;
	writer->header = (struct perfdata_header){
		.magic = PERFDATA_MAGIC,
		.size = sizeof(writer->header),
		.attr_size = ATTR_SIZE + sizeof(struct perfdata_section),
	};
	memcpy(writer->own.magic, OWN_MAGIC, sizeof(writer->own.magic));
	writer->own.version = OWN_VERSION;

	/* The trailer names the events too, but a recording that is killed has none. */
	for (size_t i = 0; i < writer->nr_events; i++) {
		const struct record_event_update update = { .header.type = RECORD_EVENT_UPDATE,
							    .type = EVENT_UPDATE_NAME,
							    .id = WRITER_FIRST_ID + i };

		writer->events[i].attr.size = ATTR_SIZE;
		writer_add(writer, &update, sizeof(update), writer->events[i].name, NULL);
	}
	write_head(writer);
	writer->end = writer->header.data.offset;
	return writer_commit(writer, err);
}

void writer_close(struct writer *writer)
{
	if (writer->is_open)
		close(writer->fd);
	free(writer->records.bytes);
	free(writer->build_ids.bytes);
}

void writer_add(struct writer *writer, const void *record, size_t size, const char *text,
		const struct record_id *id)
{
	put_record(&writer->records, record, size, text, id);
}

void writer_append(struct writer *writer, const struct iovec *parts, size_t nr)
{
	write_records(writer);
	for (size_t i = 0; i < nr; i++)
		write_at_end(writer, parts[i].iov_base, parts[i].iov_len);
}

void writer_add_build_id(struct writer *writer, u32 mode, const char *name,
			 const struct build_id *id)
{
	struct record_build_id entry = { .header.misc = mode | RECORD_MISC_BUILD_ID_SIZE,
					 .pid = -1,
					 .size = id->size };

	memcpy(entry.bytes, id->bytes, sizeof(entry.bytes));
	if (id->size)
		put_record(&writer->build_ids, &entry, sizeof(entry), name, NULL);
}

int writer_commit(struct writer *writer, struct pmcctl_error *err)
{
	/* perf sorts the records by time, and needs this mark to know when it may let some go. */
	const struct perf_event_header round = { .type = RECORD_FINISHED_ROUND };
	struct perfdata_section *data = &writer->header.data;

	if (writer->records.size || writer->end != data->offset + data->size) {
		writer_add(writer, &round, sizeof(round), NULL, NULL);
		write_records(writer);
		data->size = writer->end - data->offset;
		write_head(writer);
	}
	return check_writes(writer, err);
}

/* Features come in the order of their numbers. Returns the buffer for this one's contents. */
static struct buffer *begin_feature(struct writer *writer, struct trailer *trailer,
				    enum perfdata_feature feature)
{
	trailer->sections[hweight64(writer->header.features[0])].offset = trailer->contents.size;
	writer->header.features[0] |= BIT_ULL(feature);
	return &trailer->contents;
}

static void put_command_line(struct buffer *buffer, char *const *argv)
{
	u32 nr = 0;

	while (argv[nr])
		nr++;
	put_u32(buffer, nr);
	while (*argv)
		put_string(buffer, *argv++);
}

static void put_event_names(struct buffer *buffer, const struct writer *writer)
{
	put_u32(buffer, writer->nr_events);
	put_u32(buffer, ATTR_SIZE);
	for (size_t i = 0; i < writer->nr_events; i++) {
		put(buffer, &writer->events[i].attr, ATTR_SIZE);
		put_u32(buffer, 1);
		put_string(buffer, writer->events[i].name);
		put_u64(buffer, WRITER_FIRST_ID + i);
	}
}

static void describe(struct writer *writer, struct trailer *trailer, char *const *argv)
{
	struct utsname host = {};

	uname(&host);
	put(begin_feature(writer, trailer, FEATURE_BUILD_ID), writer->build_ids.bytes,
	    writer->build_ids.size);
	put_string(begin_feature(writer, trailer, FEATURE_HOSTNAME), host.nodename);
	put_string(begin_feature(writer, trailer, FEATURE_OSRELEASE), host.release);
	put_string(begin_feature(writer, trailer, FEATURE_VERSION), "pmcctl " PMCMOD_VERSION);
	put_string(begin_feature(writer, trailer, FEATURE_ARCH), host.machine);
	put_u32(begin_feature(writer, trailer, FEATURE_NRCPUS), sysconf(_SC_NPROCESSORS_CONF));
	put_u32(&trailer->contents, sysconf(_SC_NPROCESSORS_ONLN));
	put_command_line(begin_feature(writer, trailer, FEATURE_CMDLINE), argv);
	put_event_names(begin_feature(writer, trailer, FEATURE_EVENT_DESC), writer);
}

static void write_trailer(struct writer *writer, char *const *argv)
{
	struct trailer trailer = {};
	size_t nr, end;

	describe(writer, &trailer, argv);
	nr = hweight64(writer->header.features[0]);
	end = trailer.contents.size;
	for (struct perfdata_section *section = trailer.sections + nr;
	     section-- > trailer.sections;) {
		section->size = end - section->offset;
		end = section->offset;
		section->offset += writer->end + nr * sizeof(*section);
	}
	write_at_end(writer, trailer.sections, nr * sizeof(*trailer.sections));
	write_at_end(writer, trailer.contents.bytes, trailer.contents.size);
	free(trailer.contents.bytes);
}

int writer_finish(struct writer *writer, char *const *argv, struct pmcctl_error *err)
{
	/* perf takes its total of lost samples from these. */
	for (size_t i = 0; i < writer->nr_events; i++) {
		const struct record_lost_samples lost = { .header.type = PERF_RECORD_LOST_SAMPLES,
							  .lost = writer->events[i].totals.lost };

		if (lost.lost)
			writer_add(writer, &lost, sizeof(lost), NULL,
				   &(struct record_id){ .id = WRITER_FIRST_ID + i });
	}
	if (writer_commit(writer, err))
		return -1;
	write_trailer(writer, argv);
	writer->own.flags |= OWN_FINISHED;
	write_head(writer);

	/* A file system across the network may tell of a full disk only now. */
	writer->is_open = false;
	if (close(writer->fd) && !writer->error)
		writer->error = errno;
	return check_writes(writer, err);
}
