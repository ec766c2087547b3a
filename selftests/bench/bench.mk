# SPDX-License-Identifier: GPL-2.0
# make bench runs every bench-NAME. docs/performance.md has the methods and the figures.

BENCH_O := $(O)/selftests/bench

.PHONY: bench bench-explain
bench: bench-explain

$(BENCH_O)/explain_libpfm: BENCH_LIBS := -lpfm
$(BENCH_O)/explain_%: selftests/bench/explain_%.c
	@mkdir -p $(@D)
	$(call quiet,CC) $(CC) -D_GNU_SOURCE $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< $(BENCH_LIBS)

bench-explain: $(BENCH_O)/explain_bench $(O)/pmcctl $(BENCH_O)/explain_libpfm
	@$^
