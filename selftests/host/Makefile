# SPDX-License-Identifier: GPL-2.0
# Tests that need no module. libpfm4 is their second opinion on encodings.

LDLIBS += -lpfm

TEST_GEN_FILES := failing_malloc.so evaluate_metrics

include ../lab/kselftest.mk

# The parts of the module that ask nothing of the kernel
CFLAGS += -iquote $(TOP)/kmod

$(OUTPUT)/kmod/%.o: $(TOP)/kmod/%.c
	$(call compile,-c)

$(OUTPUT)/scheduler_test: $(OUTPUT)/kmod/scheduler.o
$(OUTPUT)/accounting_test: $(OUTPUT)/kmod/rotation.o $(OUTPUT)/kmod/totals.o

-include $(wildcard $(OUTPUT)/kmod/*.d)

$(OUTPUT)/evaluate_metrics: $(OUTPUT)/tools/evaluate_metrics.o $(O)/libpmcctl-internal.a
	$(call msg,LD,,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

-include $(wildcard $(OUTPUT)/tools/*.d)
