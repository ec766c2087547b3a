// SPDX-License-Identifier: GPL-2.0
/* Claims every NMI and does nothing, so that a benchmark can see what the kernel's own part costs. */
#include <linux/module.h>
#include <asm/nmi.h>

static int claim(unsigned int type, struct pt_regs *regs)
{
	return NMI_HANDLED;
}

static int __init claim_nmi_init(void)
{
	return register_nmi_handler(NMI_LOCAL, claim, 0, KBUILD_MODNAME);
}

static void __exit claim_nmi_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

module_init(claim_nmi_init);
module_exit(claim_nmi_exit);
MODULE_DESCRIPTION("An empty NMI handler, for pmcmod's benchmarks");
MODULE_LICENSE("GPL");
