// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "writer.h"

#define WINDOW_SIZE (1 << 20)
/* The file grows by this, which is more than the longest record. */
#define GROWTH 4096

static_assert(MARKER_TEXT_LEN == PMCCTL_TEXT_LEN, "the header holds a whole refusal");

/*
 * The name ends in a serial number, since the same pid appears again after an exec, in
 * another container, and in a later run.
 */
static int create_file(struct marker_writer *writer, const char *dir)
{
	struct utsname machine;
	char absolute[PATH_MAX];

	if ((mkdir(dir, 0777) && errno != EEXIST) || !realpath(dir, absolute) || uname(&machine))
		return -1;
	machine.nodename[strcspn(machine.nodename, "/")] = '\0';
	for (unsigned int n = 0;; n++) {
		char *path;
		int fd;

		if (asprintf(&path, "%s/%s-%d-%u" MARKER_SUFFIX, absolute, machine.nodename,
			     getpid(), n) < 0)
			return -1;
		free(writer->path);
		writer->path = path;
		fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		if (fd >= 0 || errno != EEXIST)
			return fd;
	}
}

/*
 * Extends the file by writing to it. On a full disk that merely fails, whereas a store to a
 * mapped hole would kill the program.
 */
static int append(struct marker_writer *writer, int fd, const void *data, size_t size)
{
	while (size) {
		const ssize_t done = pwrite(fd, data, size, (off_t)writer->allocated);

		if (done < 0)
			return -1;
		writer->allocated += done;
		data = (const char *)data + done;
		size -= done;
	}
	return 0;
}

/* A forked child does not inherit the mapping, since it makes a file of its own. */
static void *map(int fd, size_t offset, size_t size)
{
	void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);

	if (start == MAP_FAILED)
		return NULL;
	madvise(start, size, MADV_DONTFORK);
	return start;
}

int marker_writer_open(struct marker_writer *writer, const char *dir, const char *description,
		       u32 nr_events, struct pmcctl_error *err)
{
	static const char padding[MARKER_ALIGN];
	struct marker_header header = {
		.magic = MARKER_MAGIC,
		.version = MARKER_VERSION,
		.state = MARKER_REFUSED,
		.description_size = strlen(description),
		.nr_events = nr_events,
	};
	const int fd = create_file(writer, dir);

	if (fd < 0)
		return error_errno(err, "cannot make a file in %s", dir);
	header.size = marker_first_record(&header);
	if (!append(writer, fd, &header, sizeof(header)) &&
	    !append(writer, fd, description, header.description_size) &&
	    !append(writer, fd, padding, header.size - writer->allocated))
		writer->header = map(fd, 0, sizeof(header));
	if (!writer->header)
		error_format_errno(err, "cannot write %s", writer->path);
	close(fd);
	return writer->header ? 0 : -1;
}

static int grow(struct marker_writer *writer, int fd)
{
	static const char zeros[GROWTH];
	const size_t offset = writer->header->size / getpagesize() * getpagesize();
	char *window;

	if (!writer->window || writer->allocated + GROWTH > writer->window_offset + WINDOW_SIZE) {
		window = map(fd, offset, WINDOW_SIZE);
		if (!window)
			return -1;
		writer->window = window;
		writer->window_offset = offset;
	}
	return append(writer, fd, zeros, GROWTH);
}

static int make_room(struct marker_writer *writer, struct pmcctl_error *err)
{
	const int fd = open(writer->path, O_RDWR | O_CLOEXEC);
	const int ret = fd < 0 ? -1 : grow(writer, fd);

	if (ret)
		error_format_errno(err, "cannot extend %s", writer->path);
	if (fd >= 0)
		close(fd);
	return ret;
}

struct marker_record *marker_writer_add(struct marker_writer *writer, u32 thread, const char *name,
					struct pmcctl_error *err)
{
	struct marker_header *header = writer->header;
	const size_t name_offset = marker_name_offset(header->nr_events);
	const size_t name_size = strlen(name) + 1;
	const size_t size = marker_round_up(name_offset + name_size, MARKER_ALIGN);
	struct marker_record *record;

	if (header->size + size > writer->allocated && make_room(writer, err))
		return NULL;
	record = (void *)(writer->window + (header->size - writer->window_offset));
	record->size = size;
	record->thread = thread;
	record->tid = syscall(SYS_gettid);
	prctl(PR_GET_NAME, record->comm);
	memcpy((char *)record + name_offset, name, name_size);
	/* A process that is killed here leaves either a whole record or none. */
	__atomic_store_n(&header->size, header->size + size, __ATOMIC_RELEASE);
	return record;
}

void marker_writer_set_error(struct marker_writer *writer, const struct pmcctl_error *problem)
{
	struct marker_header *header = writer->header;

	if (header->reason)
		return;
	snprintf(header->message, sizeof(header->message), "%s", problem->message);
	snprintf(header->hint, sizeof(header->hint), "%s", problem->hint);
	header->reason = problem->reason;
}
