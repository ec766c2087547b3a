/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the registers back before a suspend, a hibernation or a reboot. */
#ifndef PMCMOD_SLEEP_H
#define PMCMOD_SLEEP_H

int pmcmod_sleep_init(void);
void pmcmod_sleep_exit(void);

#endif /* PMCMOD_SLEEP_H */
