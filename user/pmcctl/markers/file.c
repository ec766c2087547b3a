// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <pmcmod/version.h>

#include "file.h"
#include "marker/description.h"

static int refuse_damage(const char *what, struct pmcctl_error *err)
{
	return error_set(err, PMCMOD_REASON_INVALID, "the marker file is damaged: %s", what);
}

static int read_fully(int fd, char *data, size_t size, struct pmcctl_error *err)
{
	for (size_t done = 0; done < size;) {
		const ssize_t got = pread(fd, data + done, size - done, (off_t)done);

		if (got < 0)
			return error_errno(err, "cannot read it");
		if (!got)
			return refuse_damage("it is cut short", err);
		done += got;
	}
	return 0;
}

static int check_version(const struct marker_header *header, struct pmcctl_error *err)
{
	if (header->version == bswap_32(MARKER_VERSION)) {
		error_format(err, PMCMOD_REASON_UNSUPPORTED,
			     "a machine of the other byte order wrote it");
		return error_hint(err, "Merge the files on such a machine.");
	}
	if (header->version == MARKER_VERSION)
		return 0;
	error_format(err, PMCMOD_REASON_UNSUPPORTED,
		     "its format has version %u, and pmcctl " PMCMOD_VERSION " knows only %d",
		     header->version, MARKER_VERSION);
	return error_hint(err, "Use the pmcctl that came with the program's libpmcctl.");
}

static int read_header(int fd, struct marker_header *header, struct pmcctl_error *err)
{
	const ssize_t got = pread(fd, header->magic, sizeof(header->magic), 0);

	if (got > 0 && memcmp(header->magic, MARKER_MAGIC, got) != 0)
		return error_set(err, PMCMOD_REASON_INVALID, "this is not a marker file");
	if (read_fully(fd, (char *)header, sizeof(*header), err) || check_version(header, err))
		return -1;
	header->message[sizeof(header->message) - 1] = '\0';
	header->hint[sizeof(header->hint) - 1] = '\0';
	if (header->state < MARKER_REFUSED || header->state > MARKER_VERIFIED ||
	    header->reason > PMCMOD_REASON_USAGE || header->nr_events > MARKER_MAX_EVENTS ||
	    header->size < marker_first_record(header) ||
	    (header->state != MARKER_REFUSED && !header->ticks))
		return refuse_damage("its header makes no sense", err);
	return 0;
}

static int read_data(int fd, struct marker_file *file, struct pmcctl_error *err)
{
	struct stat status;

	if (fstat(fd, &status))
		return error_errno(err, "cannot read it");
	if (!S_ISREG(status.st_mode))
		return error_set(err, PMCMOD_REASON_INVALID, "this is not a regular file");
	if (read_header(fd, &file->header, err))
		return -1;
	/* A process that still runs may have added a record meanwhile. */
	if (fstat(fd, &status) || file->header.size > (u64)status.st_size)
		return refuse_damage("it is cut short", err);
	file->data = malloc(file->header.size);
	if (!file->data)
		return error_nomem(err);
	return read_fully(fd, file->data, file->header.size, err);
}

static int take_description(struct marker_file *file, struct pmcctl_error *err)
{
	struct marker_origin *origin = &file->origin;
	json_t *pmus, *events;
	const char *host;

	file->description = json_loadb(file->data + sizeof(file->header),
				       file->header.description_size, 0, NULL);
	if (json_unpack(file->description, "{s:s, s:i, s:i}", "host", &host, "pid", &origin->pid,
			"rank", &origin->rank))
		return refuse_damage("it does not say whose it is", err);
	snprintf(origin->host, sizeof(origin->host), "%s", host);
	if (file->header.state == MARKER_REFUSED)
		return 0;
	if (json_unpack(file->description, "{s:o, s:o, s:s, s:o}", "pmus", &pmus, "events", &events,
			"metrics", &file->metrics, "warnings", &file->warnings))
		return refuse_damage("it does not say what was counted", err);
	event_list_init(&file->events, &file->target, NULL, 0);
	if (marker_take_target(pmus, &file->target, err) ||
	    marker_take_events(events, &file->events, err))
		return -1;
	if (file->events.nr != (size_t)file->header.nr_events * file->target.nr_pmus)
		return refuse_damage("its events and its counts differ in number", err);
	return 0;
}

static int check_records(const struct marker_file *file, struct pmcctl_error *err)
{
	const size_t name_offset = marker_name_offset(file->header.nr_events);
	size_t offset = marker_first_record(&file->header);

	while (offset < file->header.size) {
		const struct marker_record *record = (const void *)(file->data + offset);
		const size_t left = file->header.size - offset;

		if (left < MARKER_ALIGN || record->size > left || record->size % MARKER_ALIGN ||
		    record->size <= name_offset ||
		    !memchr(marker_file_name(file, record), '\0', record->size - name_offset))
			return refuse_damage("a record makes no sense", err);
		offset += record->size;
	}
	return 0;
}

int marker_file_open(struct marker_file *file, const char *path, struct pmcctl_error *err)
{
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	int ret;

	*file = (struct marker_file){};
	if (fd < 0) {
		const bool is_missing = errno == ENOENT;

		error_format_errno(err, "cannot read %s", path);
		if (is_missing)
			err->reason = PMCMOD_REASON_NOT_FOUND;
		return -1;
	}
	ret = read_data(fd, file, err) || take_description(file, err) || check_records(file, err);
	close(fd);
	return ret ? error_context(err, "%s", path) : 0;
}

void marker_file_close(struct marker_file *file)
{
	event_list_free(&file->events);
	json_decref(file->description);
	free(file->data);
	*file = (struct marker_file){};
}

const struct marker_record *marker_file_next(const struct marker_file *file,
					     const struct marker_record *last)
{
	const size_t offset = last ? (size_t)((const char *)last - file->data) + last->size
				   : marker_first_record(&file->header);

	return offset < file->header.size ? (const void *)(file->data + offset) : NULL;
}

static int is_marker_file(const struct dirent *entry)
{
	const char *suffix = strrchr(entry->d_name, '.');

	return suffix && entry->d_name[0] != '.' && !strcmp(suffix, MARKER_SUFFIX);
}

int marker_files_visit(const char *dir, marker_path_fn *fn, void *arg, struct pmcctl_error *err)
{
	struct dirent **entries;
	const int nr = scandir(dir, &entries, is_marker_file, versionsort);
	int ret = 0;

	if (nr < 0)
		return error_errno(err, "cannot read %s", dir);
	for (int i = 0; i < nr; i++) {
		char *path;

		if (!ret && asprintf(&path, "%s/%s", dir, entries[i]->d_name) < 0) {
			ret = error_nomem(err);
		} else if (!ret) {
			ret = fn(path, arg);
			free(path);
		}
		free(entries[i]);
	}
	free(entries);
	return ret;
}
