# SPDX-License-Identifier: GPL-2.0
# Tests that drive pmcmod.ko, in the lab or on a real machine.

TEST_GEN_FILES := example-O0 example-O2 failing_malloc.so marked slow
ifneq ($(filter x86_64-%,$(or $(CROSS_COMPILE),$(shell $(CC) -dumpmachine))),)
TEST_GEN_FILES += benchmark
endif

include ../lab/kselftest.mk

# As a user would build it: with the public header and library alone.
$(OUTPUT)/example-%: $(TOP)/user/example/region.c $(O)/libpmcctl.a
	$(call msg,CC,,$@)
	$(Q)$(CC) -$* -I$(TOP)/include -o $@ $^ $(LDLIBS)

$(OUTPUT)/slow: $(TOP)/user/example/slow.c $(O)/libpmcctl.a
	$(call msg,CC,,$@)
	$(Q)$(CC) -O2 -fno-omit-frame-pointer -Wall -Wextra -pthread -I$(TOP)/include $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(OUTPUT)/marked: markers/marked.c markers/marked.h spin.h $(O)/libpmcctl.a
	$(call msg,CC,,$@)
	$(Q)$(CC) -O2 -Wall -Wextra -pthread -I$(TOP)/include $(LDFLAGS) -o $@ $(filter-out %.h,$^) $(LDLIBS)

$(OUTPUT)/benchmark: BENCHMARK = $(shell ../lab/fetch benchmark)/usr
$(OUTPUT)/benchmark: $(OUTPUT)/benchmark.o $(O)/libpmcctl.a
	$(call msg,LD,,$@)
	$(Q)$(CXX) $(LDFLAGS) -o $@ $^ -L$(BENCHMARK)/lib -lbenchmark $(LDLIBS)

$(OUTPUT)/benchmark.o: $(TOP)/user/example/benchmark.cc $(TOP)/include/pmcctl.h | $(OUTPUT)
	$(call msg,CXX,,$@)
	$(Q)$(CXX) -O2 -Wall -Wextra -I$(TOP)/include -isystem $(BENCHMARK)/include -c -o $@ $<

# The differential test has a folder of parts.
$(OUTPUT)/differential_test: $(patsubst %.c,$(OUTPUT)/%.o,$(wildcard differential/*.c))
-include $(wildcard $(OUTPUT)/differential/*.d)

# A locale with a decimal comma, which a guest does not have
TEST_FILES += $(shell ../lab/fetch locale)/fr_FR.UTF-8

# All that ynl knows of the module
TEST_FILES += $(TOP)/include/pmcmod.yaml

# The shell tests' helpers, and the manual for its examples
TEST_FILES += ../host/checks.sh $(TOP)/README.md $(wildcard $(TOP)/docs/*.md)
