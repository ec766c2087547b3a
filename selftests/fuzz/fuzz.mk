# SPDX-License-Identifier: GPL-2.0
# The fuzz targets. ./run reads this after the top Makefile, with clang and the sanitizers.

FUZZ := $(O)/selftests/fuzz

# These compare a name with thousands of others, a letter at a time.
$(patsubst %,$(O)/user/lib/%.o,parse/suggest base/words catalog/lookup catalog/libpfm): \
	override CFLAGS += -fno-sanitize-coverage=trace-cmp

$(FUZZ)/report_fuzz: $(addprefix $(O)/user/pmcctl/,compare_print.o cli.o examples.o memory.o)
$(FUZZ)/recording_fuzz: $(patsubst %.c,$(O)/%.o,$(filter-out %/report.c, \
	$(wildcard $(addprefix user/pmcctl/,report/*.c perfdata/*.c symbols/*.c cli.c examples.c dict.c memory.c))))

$(FUZZ)/%_fuzz: $(FUZZ)/%_fuzz.o $(FUZZ)/fuzz.o $(O)/libpmcctl-internal.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer -Wl,--wrap=catalog_open,--wrap=catalog_close \
		-o $@ $(filter %.o,$^) $(filter %.a,$^) $(USER_LIBS)

.SECONDARY:
-include $(wildcard $(FUZZ)/*.d)
