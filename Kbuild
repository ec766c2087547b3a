# SPDX-License-Identifier: GPL-2.0

obj-m := pmcmod.o

pmcmod-y := $(addprefix kmod/, main.o netlink.o dump.o request.o reply.o lease.o sleep.o \
	    session.o snapshot.o task.o table.o crew.o work.o survey.o cpu.o bank.o pmu.o refusal.o)
pmcmod-y += $(addprefix kmod/plan/, $(notdir $(patsubst %.c,%.o,$(wildcard $(src)/kmod/plan/*.c))))
pmcmod-$(CONFIG_X86_64) += $(addprefix kmod/hw/, x86.o intel.o amd.o rdpmc.o)
pmcmod-$(CONFIG_PPC_BOOK3S_64) += $(addprefix kmod/hw/, power.o power_claim.o)

ccflags-y := -I$(src)/include -I$(src)/include/uapi -I$(obj)/kmod

quiet_cmd_features = PROBE   $@
      cmd_features = $(CONFIG_SHELL) $< $(CC) $(c_flags) > $@

$(obj)/kmod/features.h: $(src)/kmod/features.sh FORCE
	$(call if_changed,features)

$(addprefix $(obj)/, $(pmcmod-y)): $(obj)/kmod/features.h

targets += kmod/features.h
