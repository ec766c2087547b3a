/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCCTL_CLIENT_EXIT_H
#define PMCCTL_CLIENT_EXIT_H

/*
 * For a process that is about to exit with sessions open. If the watchdog is
 * paused, this ends the leased sessions that the process made, so that the
 * watchdog can be restored. It has a connection of its own and takes no mutex,
 * since other threads may be inside the library.
 */
void client_prepare_exit(void);

#endif /* PMCCTL_CLIENT_EXIT_H */
