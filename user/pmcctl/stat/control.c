// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/words.h"
#include "control.h"

/* A writer that never stops must not keep stat from its signals and intervals. */
#define MOST_BYTES_AT_ONCE 256

/*
 * The FIFO is opened for both reading and writing, so that the open does not wait for the other
 * side, and a read sees no end of file when that side closes.
 */
static int open_fifo(const char *path, struct pmcctl_error *err)
{
	const int fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		return error_errno(err, "cannot open '%s'", path);
	if (!fstat(fd, &status) && S_ISFIFO(status.st_mode))
		return fd;
	close(fd);
	return error_set(err, PMCMOD_REASON_INVALID, "'%s' is not a FIFO; mkfifo makes one", path);
}

/*
 * Accepts only a descriptor that pmcctl inherited. Its own all have FD_CLOEXEC set, which tells
 * them apart.
 */
static int take_fd(const char *text, int wrong_mode, struct pmcctl_error *err)
{
	u64 fd;

	if (text_to_u64(text, 10, &fd) && fd <= INT32_MAX && !fcntl((int)fd, F_GETFD) &&
	    (fcntl((int)fd, F_GETFL) & O_ACCMODE) != wrong_mode)
		return (int)fd;
	return error_set(err, PMCMOD_REASON_INVALID, "'%s' is not a descriptor that is open for %s",
			 text, wrong_mode == O_RDONLY ? "writing" : "reading");
}

static int open_ends(struct control *control, char *ends, struct pmcctl_error *err)
{
	const char *first = strsep(&ends, ",");

	control->fd = control->owns_fds ? open_fifo(first, err) : take_fd(first, O_WRONLY, err);
	if (control->fd < 0)
		return -1;
	control->listening = true;
	if (!ends)
		return 0;
	control->ack_fd = control->owns_fds ? open_fifo(ends, err) : take_fd(ends, O_RDONLY, err);
	return control->ack_fd < 0 ? -1 : 0;
}

int control_open(struct control *control, const char *channel, struct pmcctl_error *err)
{
	const char *fifos = skip_prefix(channel, "fifo:"), *fds = skip_prefix(channel, "fd:");
	char *ends;
	int ret;

	*control = (struct control){ .owns_fds = fifos, .fd = -1, .ack_fd = -1 };
	if (!fifos && !fds)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "--control takes fd:CTL[,ACK] or fifo:CTL[,ACK], not '%s'",
				 channel);
	ends = strdup(fifos ?: fds);
	if (!ends)
		return error_nomem(err);
	ret = open_ends(control, ends, err);
	free(ends);
	return ret ? error_context(err, "--control") : 0;
}

void control_close(struct control *control)
{
	if (control->owns_fds && control->fd >= 0)
		close(control->fd);
	if (control->owns_fds && control->ack_fd >= 0)
		close(control->ack_fd);
}

static bool is_ready(int fd, short events)
{
	return poll(&(struct pollfd){ .fd = fd, .events = events }, 1, 0) > 0;
}

static enum control_command take_word(struct control *control, struct notes *notes)
{
	control->len = 0;
	if (!strcmp(control->word, "enable"))
		return CONTROL_ENABLE;
	if (!strcmp(control->word, "disable"))
		return CONTROL_DISABLE;
	if (strcmp(control->word, "ping") != 0)
		notes_add(notes,
			  "--control takes enable, disable and ping, and ignored another line");
	return CONTROL_OTHER;
}

/* A command ends with a line end or a NUL, or as in perf, with the last byte that was sent. */
enum control_command control_read(struct control *control, struct notes *notes)
{
	for (int i = 0; i < MOST_BYTES_AT_ONCE; i++) {
		char byte;

		if (!control->listening || !is_ready(control->fd, POLLIN)) {
			if (control->len && word_in(control->word, "enable disable ping"))
				return take_word(control, notes);
			return CONTROL_NONE;
		}
		if (read(control->fd, &byte, 1) != 1) {
			control->listening = false;
		} else if (byte == '\n' || byte == '\r' || !byte) {
			if (control->len)
				return take_word(control, notes);
		} else if (control->len + 1 < sizeof(control->word)) {
			control->word[control->len++] = byte;
			control->word[control->len] = '\0';
		}
	}
	return CONTROL_NONE;
}

/* perf sends the NUL too, and programs that talk to it count on that. */
void control_acknowledge(const struct control *control, struct notes *notes)
{
	static const char ack[] = "ack\n";

	if (control->ack_fd < 0)
		return;
	if (!is_ready(control->ack_fd, POLLOUT) || write(control->ack_fd, ack, sizeof(ack)) < 0)
		notes_add(notes, "nothing reads the answers of --control, so some were dropped");
}
