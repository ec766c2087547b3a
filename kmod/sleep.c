// SPDX-License-Identifier: GPL-2.0
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "session.h"
#include "sleep.h"

static int on_sleep(struct notifier_block *block, unsigned long event, void *unused)
{
	pmcmod_sessions_suspend(event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
				event == PM_RESTORE_PREPARE);
	return NOTIFY_OK;
}

/* kexec keeps the registers, and the next kernel's perf rejects a PMU that is all in use. */
static int on_reboot(struct notifier_block *block, unsigned long event, void *unused)
{
	pmcmod_sessions_suspend(true);
	return NOTIFY_OK;
}

static struct notifier_block sleep_notifier = { .notifier_call = on_sleep };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

int __init pmcmod_sleep_init(void)
{
	int err = register_pm_notifier(&sleep_notifier);

	if (err)
		return err;
	err = register_reboot_notifier(&reboot_notifier);
	if (err)
		unregister_pm_notifier(&sleep_notifier);
	return err;
}

void pmcmod_sleep_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&sleep_notifier);
}
