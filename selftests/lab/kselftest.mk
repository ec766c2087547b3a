# SPDX-License-Identifier: GPL-2.0
# The rules that each folder of kselftests includes. Its files decide what is built:
#
#   NAME_test.c         a test, linked with the folder's other C files, common/ and libpmcctl
#   NAME_test.sh        a test; other scripts here and in common/ are installed beside it
#   NAME_test.py        the same in Python
#   workloads/NAME.[cS] a static program, installed beside the tests
#   data/               fixtures
#
# O          where "make user" has built libpmcctl-internal.a
# KSELFTEST  a kernel's tools/testing/selftests (default: the lab's copy)
# TESTS      the tests to build (default: all)

TOP		:= $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../..)
COMMON		:= $(TOP)/selftests/common
O		?= $(TOP)/build
OUTPUT		?= $(O)/$(CURDIR:$(TOP)/%=%)
PKG_CONFIG	?= $(CROSS_COMPILE)pkg-config
ifndef KSELFTEST
KSELFTEST	:= $(shell $(TOP)/selftests/lab/fetch linux-latest)/tools/testing/selftests
endif

WANTED		:= $(if $(TESTS),$(addsuffix _test,$(patsubst %_test,%,$(basename $(TESTS)))),%)
TEST_GEN_PROGS	:= $(filter $(WANTED),$(basename $(wildcard *_test.c)))
TEST_PROGS	:= $(filter $(WANTED:=.sh) $(WANTED:=.py),$(wildcard *_test.sh *_test.py))
TEST_GEN_FILES	+= $(notdir $(basename $(wildcard workloads/*.[cS])))
TEST_FILES	:= $(wildcard data $(COMMON)/*.sh $(COMMON)/*.py) $(filter-out %_test.sh,$(wildcard *.sh)) \
		   $(addprefix $(KSELFTEST)/kselftest/,ktap_helpers.sh ksft.py)
SUPPORT		:= $(patsubst %.c,$(OUTPUT)/%.o,$(filter-out %_test.c,$(wildcard *.c))) \
		   $(patsubst $(COMMON)/%.c,$(OUTPUT)/common/%.o,$(wildcard $(COMMON)/*.c))
EXTRA_CLEAN	:= $(OUTPUT)/*.[od] $(OUTPUT)/common

PKGS		:= libnl-genl-3.0 jansson
CFLAGS		+= -std=gnu11 -O2 -pthread -Wall -Wextra -Wno-unused-parameter -MMD -MP \
		   $(addprefix -I$(TOP)/,include include/uapi user/lib selftests/common selftests/lab) \
		   -isystem $(KSELFTEST) $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PKGS)))
# The tests travel in an initrd, which POWER's bare-metal machines limit to 128 MiB.
LDFLAGS		+= -Wl,--strip-debug
LDLIBS		+= $(shell $(PKG_CONFIG) --libs $(PKGS)) -lm

OVERRIDE_TARGETS := 1
include $(KSELFTEST)/lib.mk

$(TEST_GEN_FILES): | $(OUTPUT)

$(OUTPUT):
	@mkdir -p $@

define compile
	@mkdir -p $(@D)
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) $(1) -o $@ $<
endef

$(OUTPUT)/%.o: %.c
	$(call compile,-c)

$(OUTPUT)/common/%.o: $(COMMON)/%.c
	$(call compile,-c)

$(OUTPUT)/%: workloads/%.c
	$(call compile,-static)

# An assembly workload with an entry point of its own runs nothing but its own instructions.
$(OUTPUT)/%: workloads/%.S
	$(call compile,-static $$(grep -qw _start $< && echo -nostdlib))

# For the tests that fail each allocation in turn: scripts preload it, and programs link it.
$(OUTPUT)/failing_malloc.so: $(TOP)/selftests/lab/failing_malloc.c
	$(call compile,-shared -fPIC)

$(OUTPUT)/failing_malloc.o: $(TOP)/selftests/lab/failing_malloc.c
	$(call compile,-c)

$(filter %memory_test,$(TEST_GEN_PROGS)): $(OUTPUT)/failing_malloc.o

$(TEST_GEN_PROGS): %: %.o $(SUPPORT) $(O)/libpmcctl-internal.a
	$(call msg,LD,,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS)

-include $(wildcard $(OUTPUT)/*.d $(OUTPUT)/common/*.d)
