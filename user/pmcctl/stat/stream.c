// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/clock.h"
#include "stream.h"

#define WRITE_LIMIT_MS 50
/* How long a reader may take nothing, once a signal has asked for the end */
#define STALL_LIMIT_NS (2 * NSEC_PER_SEC)

static void on_alarm(int signo)
{
	(void)signo;
}

/*
 * Writes, but gives up after WRITE_LIMIT_MS, when a timer interrupts the call. O_NONBLOCK will
 * not do, since the command shares stderr's flags. Nor will poll() alone, since the command can
 * fill the pipe between that and the write.
 */
static ssize_t write_briefly(int fd, const char *text, size_t len)
{
	const struct timeval limit = { .tv_usec = WRITE_LIMIT_MS * 1000L };
	struct sigaction saved_action;
	struct itimerval saved_timer;
	sigset_t alarm, saved_mask;
	ssize_t written;
	int code;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, &saved_action);
	sigprocmask(SIG_UNBLOCK, &alarm, &saved_mask);
	setitimer(ITIMER_REAL, &(struct itimerval){ limit, limit }, &saved_timer);
	written = write(fd, text, len);
	code = errno;
	setitimer(ITIMER_REAL, &saved_timer, NULL);
	sigprocmask(SIG_SETMASK, &saved_mask, NULL);
	sigaction(SIGALRM, &saved_action, NULL);
	errno = code;
	return written;
}

/* Also true if a write would fail, so that it is tried and its error known. */
static bool has_room(const struct stream *stream, int wait_ms)
{
	struct pollfd fd = { .fd = stream->fd, .events = POLLOUT };

	return stream->regular || poll(&fd, 1, wait_ms);
}

/* Returns how much of @text went out. */
static size_t write_some(struct stream *stream, const char *text, size_t len)
{
	ssize_t written;

	if (stream->error || !has_room(stream, 0))
		return 0;
	if (stream->regular)
		written = write(stream->fd, text, len);
	else
		written = write_briefly(stream->fd, text, len);
	if (written >= 0)
		return written;
	if (errno != EINTR && errno != EAGAIN)
		stream->error = errno;
	return 0;
}

bool stream_is_behind(struct stream *stream)
{
	size_t written;

	if (!stream->len)
		return false;
	written = write_some(stream, stream->backlog, stream->len);
	stream->len -= written;
	memmove(stream->backlog, stream->backlog + written, stream->len);
	return stream->len && !stream->error;
}

static void keep_for_later(struct stream *stream, const char *text, size_t len)
{
	char *backlog = realloc(stream->backlog, stream->len + len);

	if (!backlog) {
		stream->error = ENOMEM;
		return;
	}
	memcpy(backlog + stream->len, text, len);
	stream->backlog = backlog;
	stream->len += len;
}

static ssize_t take_from_stdio(void *cookie, const char *text, size_t len)
{
	struct stream *stream = cookie;
	size_t written = 0;

	stream_begin(stream);
	if (!stream->len)
		written = write_some(stream, text, len);
	if (written < len && !stream->error)
		keep_for_later(stream, text + written, len - written);
	if (!stream->error)
		return (ssize_t)len;
	errno = stream->error;
	return 0;
}

static int open_file(struct stream *stream, bool append)
{
	const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (append ? O_APPEND : 0);
	const int fd = open(stream->path, flags | O_EXCL, 0666);

	stream->created = fd >= 0;
	if (fd >= 0 || errno != EEXIST)
		return fd;
	return open(stream->path, flags, 0666);
}

int stream_open_fd(struct stream *stream, int fd, struct pmcctl_error *err)
{
	struct stat status;

	*stream = (struct stream){ .fd = fd };
	stream->file =
		fopencookie(stream, "w", (cookie_io_functions_t){ .write = take_from_stdio });
	if (!stream->file)
		return error_nomem(err);
	stream->regular = fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode);
	return 0;
}

int stream_open(struct stream *stream, const char *path, bool append, struct pmcctl_error *err)
{
	struct stat status;

	if (stream_open_fd(stream, -1, err))
		return -1;
	stream->path = path;
	stream->fd = open_file(stream, append);
	if (stream->fd < 0) {
		error_format_errno(err, "cannot write to %s", path);
		fclose(stream->file);
		*stream = (struct stream){};
		return -1;
	}
	stream->regular = !fstat(stream->fd, &status) && S_ISREG(status.st_mode);
	stream->stale = !append && stream->regular && status.st_size;
	return 0;
}

void stream_begin(struct stream *stream)
{
	if (stream->stale && ftruncate(stream->fd, 0))
		stream->error = errno;
	stream->stale = false;
	stream->created = false;
}

static void drain(struct stream *stream, struct watch *watch)
{
	u64 progress_ns = monotonic_ns();

	for (size_t len = stream->len; stream_is_behind(stream); len = stream->len) {
		if (stream->len < len || !watch_is_interrupted(watch))
			progress_ns = monotonic_ns();
		if (monotonic_ns() - progress_ns > STALL_LIMIT_NS)
			return;
		has_room(stream, WRITE_LIMIT_MS);
	}
}

int stream_close(struct stream *stream, struct watch *watch, struct pmcctl_error *err)
{
	int ret = 0;

	if (!stream->file)
		return 0;
	fclose(stream->file);
	drain(stream, watch);
	if (stream->created)
		unlink(stream->path);
	if (stream->path && close(stream->fd) && !stream->error)
		stream->error = errno;

	errno = stream->error;
	if (stream->error)
		ret = error_errno(err, "cannot write the result");
	else if (stream->len)
		ret = error_set(err, PMCMOD_REASON_SYSTEM,
				"cannot write the result: nothing is reading it");
	free(stream->backlog);
	*stream = (struct stream){};
	return ret;
}
