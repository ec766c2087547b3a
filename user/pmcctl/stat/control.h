/* SPDX-License-Identifier: GPL-2.0 */
/* --control: another process, or the command itself, switches the counting on and off. */
#ifndef PMCCTL_STAT_CONTROL_H
#define PMCCTL_STAT_CONTROL_H

#include "base/error.h"

enum control_command {
	CONTROL_NONE, /* no whole command has come */
	CONTROL_ENABLE,
	CONTROL_DISABLE,
	CONTROL_OTHER, /* ping or an unknown word, which is only acknowledged */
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

/*
 * Reads a command without waiting. Unless that is CONTROL_NONE, the caller carries it out and
 * then calls control_acknowledge().
 */
enum control_command control_read(struct control *control, struct notes *notes);
void control_acknowledge(const struct control *control, struct notes *notes);

#endif /* PMCCTL_STAT_CONTROL_H */
