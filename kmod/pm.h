/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the registers back before a suspend, a hibernation or a reboot. */
#ifndef PMCMOD_PM_H
#define PMCMOD_PM_H

int pmcmod_pm_init(void);
void pmcmod_pm_exit(void);

#endif /* PMCMOD_PM_H */
