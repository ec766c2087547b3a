// SPDX-License-Identifier: GPL-2.0
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "pm.h"
#include "smp.h"

static int on_pm_event(struct notifier_block *block, unsigned long event, void *unused)
{
	pmcmod_smp_suspend(event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
			   event == PM_RESTORE_PREPARE);
	return NOTIFY_OK;
}

/*
 * Gives the registers back before a reboot. kexec keeps their values, and the next kernel's
 * perf rejects a PMU whose counters are all in use.
 */
static int on_reboot(struct notifier_block *block, unsigned long event, void *unused)
{
	pmcmod_smp_suspend(true);
	return NOTIFY_OK;
}

static struct notifier_block pm_notifier = { .notifier_call = on_pm_event };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

int __init pmcmod_pm_init(void)
{
	int err = register_pm_notifier(&pm_notifier);

	if (err)
		return err;
	err = register_reboot_notifier(&reboot_notifier);
	if (err)
		unregister_pm_notifier(&pm_notifier);
	return err;
}

void pmcmod_pm_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&pm_notifier);
}
