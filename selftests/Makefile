# SPDX-License-Identifier: GPL-2.0
# The selftests for a real machine. "make install" puts them in INSTALL_PATH with pmcctl and the
# runner, so that the folder can be copied whole.

TOP		:= $(abspath ..)
O		?= $(TOP)/build
INSTALL_PATH	?= $(O)/kselftest_install

.PHONY: all install user
all: user
	$(MAKE) -C kernel O=$(abspath $(O))

install: user
	$(MAKE) -C kernel install O=$(abspath $(O)) INSTALL_PATH=$(abspath $(INSTALL_PATH))
	install -m755 lab/run-tests $(O)/pmcctl $(INSTALL_PATH)

user:
	$(MAKE) -C $(TOP) user O=$(abspath $(O))
