/* SPDX-License-Identifier: GPL-2.0 */
/* --control: another process, or the command itself, switches the counting on and off. */
#ifndef PMCCTL_STAT_CONTROL_H
#define PMCCTL_STAT_CONTROL_H

#include "base/error.h"

enum control_command {
	CONTROL_NONE, /* no whole command has come */
	CONTROL_ENABLE,
	CONTROL_DISABLE,
	CONTROL_OTHER, /* it only wants its answer */
};

/* All zeros is no channel. */
struct control {
	bool listening;
	bool owns_fds;
	int fd;
	int ack_fd; /* or -1 */
	char word[32];
	size_t len;
};

/* @channel is fd:CTL[,ACK] or fifo:CTL[,ACK]. The caller closes @control even on failure. */
int control_open(struct control *control, const char *channel, struct pmcctl_error *err);
void control_close(struct control *control);

/* Never waits. Each command but CONTROL_NONE is due a control_acknowledge() once it is done. */
enum control_command control_read(struct control *control, struct notes *notes);
void control_acknowledge(const struct control *control, struct notes *notes);

#endif /* PMCCTL_STAT_CONTROL_H */
