// SPDX-License-Identifier: GPL-2.0
/* Loading only looks at the PMU. Nothing is claimed, timed or hooked until a session starts. */
#include <linux/cpuhotplug.h>
#include <linux/module.h>

#include <pmcmod/version.h>

#include "cpu.h"
#include "hw/hw.h"
#include "lease.h"
#include "netlink.h"
#include "sleep.h"

static enum cpuhp_state hotplug_state __ro_after_init;

static int __init pmcmod_init(void)
{
	int err;

	pmcmod_hw_init();
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "pmcmod:online", pmcmod_cpu_online,
				pmcmod_cpu_offline);
	if (err < 0)
		return err;
	hotplug_state = err;

	err = pmcmod_sleep_init();
	if (err)
		goto remove_hotplug;
	err = genl_register_family(&pmcmod_family);
	if (err)
		goto exit_sleep;
	/* Last, because an open file cannot be taken back. */
	err = pmcmod_lease_init();
	if (err)
		goto unregister_family;
	return 0;

unregister_family:
	genl_unregister_family(&pmcmod_family);
	pmcmod_sessions_exit();
exit_sleep:
	pmcmod_sleep_exit();
remove_hotplug:
	cpuhp_remove_state_nocalls(hotplug_state);
	return err;
}

static void __exit pmcmod_exit(void)
{
	pmcmod_lease_exit();
	genl_unregister_family(&pmcmod_family);
	pmcmod_sessions_exit();
	pmcmod_sleep_exit();
	cpuhp_remove_state_nocalls(hotplug_state);
}

module_init(pmcmod_init);
module_exit(pmcmod_exit);

MODULE_DESCRIPTION("Direct access to CPU performance counters");
MODULE_LICENSE("GPL");
MODULE_VERSION(PMCMOD_VERSION);
