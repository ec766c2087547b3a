# SPDX-License-Identifier: GPL-2.0
#
# O      where the user side is built
# KDIR   the kernel headers that pmcmod.ko is built for

O	?= build
KDIR	?= /lib/modules/$(shell uname -r)/build

.PHONY: all user module clean
all: user
ifeq ($(filter x86_64-% powerpc64% ppc64%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
all:
	@echo "pmcmod.ko was not built: it runs on x86-64 and 64-bit POWER only."
else ifneq ($(wildcard $(KDIR)/Makefile),)
all: module
else
all:
	@echo "pmcmod.ko was not built: there are no kernel headers in $(KDIR)."
	@echo "Set KDIR, or install them. $(GET_WITH) $(GET_HEADERS)"
endif

module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

clean:
	rm -rf $(O) pmcmod.ko pmcmod.mod* pmcmod.o Module.symvers modules.order
	rm -f .*.cmd .*.o kmod/features.h
	find kmod \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete

include user/user.mk
include user/rpm.mk
-include events/events.mk
include events/libpfm4/libpfm4.mk
include selftests/bench/bench.mk
-include selftests/lab/lab.mk
