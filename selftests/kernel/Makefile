# SPDX-License-Identifier: GPL-2.0
# Tests that drive pmcmod.ko, in the lab or on a real machine.

TEST_GEN_FILES := example-O0 example-O2 failing_malloc.so

include ../lab/kselftest.mk

# As a user would build it: with the public header and library alone.
$(OUTPUT)/example-%: $(TOP)/user/example/region.c $(O)/libpmcctl.a
	$(call msg,CC,,$@)
	$(Q)$(CC) -$* -I$(TOP)/include -o $@ $^ $(LDLIBS)

# The differential test has a folder of parts.
$(OUTPUT)/differential_test: $(patsubst %.c,$(OUTPUT)/%.o,$(wildcard differential/*.c))
-include $(wildcard $(OUTPUT)/differential/*.d)

# A locale with a decimal comma, which a guest does not have
TEST_FILES += $(shell ../lab/fetch locale)/fr_FR.UTF-8

# All that ynl knows of the module
TEST_FILES += $(TOP)/include/pmcmod.yaml

# The shell tests' helpers, and the manual for its examples
TEST_FILES += ../host/checks.sh $(TOP)/README.md $(wildcard $(TOP)/docs/*.md)
