# SPDX-License-Identifier: GPL-2.0

obj-m := pmcmod.o

pmcmod-y := $(addprefix kmod/, main.o pm.o lease.o session.o snapshot.o grant.o smp.o demand.o \
	    availability.o config.o schedule.o scheduler.o rotation.o cpu.o context.o thread.o totals.o \
	    selftest.o regs.o pmu.o tracepoint.o refusal.o group.o quota.o)
pmcmod-y += $(addprefix kmod/netlink/, netlink.o dump.o request.o reply.o)
pmcmod-y += $(addprefix kmod/scope/, hooks.o task.o task_table.o task_pool.o cgroup.o)
pmcmod-y += $(addprefix kmod/sample/, sampler.o ring.o perf.o)
pmcmod-y += $(addprefix kmod/plan/, $(notdir $(patsubst %.c,%.o,$(wildcard $(src)/kmod/plan/*.c))))
pmcmod-$(CONFIG_X86_64) += $(addprefix kmod/hw/, x86.o x86_share.o intel.o amd.o rdpmc.o)
pmcmod-$(CONFIG_X86_64) += $(addprefix kmod/, hw/x86_sample.o hw/x86_overflow.o sample/nmi.o sample/nmi_session.o)
pmcmod-$(CONFIG_PPC_BOOK3S_64) += $(addprefix kmod/hw/, power.o power_claim.o power_core.o power_sample.o)

ccflags-y := -I$(src)/include -I$(src)/include/uapi -I$(src)/kmod -I$(obj)/kmod
# The dialect of Linux 5.18 and later
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11 -Wno-declaration-after-statement)

quiet_cmd_features = PROBE   $@
      cmd_features = $(CONFIG_SHELL) $< $(objtree)/Module.symvers $(CC) $(c_flags) > $@

$(obj)/kmod/features.h: $(src)/kmod/features.sh FORCE
	$(call if_changed,features)

$(addprefix $(obj)/, $(pmcmod-y)): $(obj)/kmod/features.h

targets += kmod/features.h
