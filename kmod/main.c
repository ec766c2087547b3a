// SPDX-License-Identifier: GPL-2.0
/* Loading only looks at the PMU. Nothing is claimed, timed or hooked until a session starts. */
#include <linux/module.h>

#include <pmcmod/version.h>

#include "lease.h"
#include "netlink/netlink.h"
#include "pm.h"
#include "sample/sampler.h"
#include "scope/hooks.h"
#include "smp.h"
#include "tracepoint.h"

/* Ends all sessions, and removes their hooks and handlers. Netlink must be unregistered. */
static void end_sessions(void)
{
	pmcmod_sessions_exit();
	if (IS_ENABLED(CONFIG_X86_64))
		pmcmod_nmi_sampling_exit();
	pmcmod_scope_hooks_exit();
	if (pmcmod_hw.exit)
		pmcmod_hw.exit();
	pmcmod_hooks_exit();
	pmcmod_table_exit();
}

static int __init pmcmod_init(void)
{
	int err;

	err = pmcmod_hw.init();
	if (err)
		return err;
	err = pmcmod_smp_init();
	if (err)
		return err;
	err = pmcmod_pm_init();
	if (err)
		goto exit_smp;
	err = genl_register_family(&pmcmod_family);
	if (err)
		goto exit_pm;
	/* The device comes last, because a later failure could not close a file that is open. */
	err = pmcmod_lease_init();
	if (err)
		goto unregister_family;
	return 0;

unregister_family:
	genl_unregister_family(&pmcmod_family);
	end_sessions();
exit_pm:
	pmcmod_pm_exit();
exit_smp:
	pmcmod_smp_exit();
	return err;
}

static void __exit pmcmod_exit(void)
{
	pmcmod_lease_exit();
	genl_unregister_family(&pmcmod_family);
	end_sessions();
	pmcmod_pm_exit();
	pmcmod_smp_exit();
}

module_init(pmcmod_init);
module_exit(pmcmod_exit);

MODULE_DESCRIPTION("Direct access to CPU performance counters");
MODULE_LICENSE("GPL");
MODULE_VERSION(PMCMOD_VERSION);
