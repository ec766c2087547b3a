# SPDX-License-Identifier: GPL-2.0
# make bench runs every bench-NAME. docs/dev/performance.md has the methods and the figures.

BENCH_O := $(O)/selftests/bench

# The benchmarks run one at a time, since each needs an idle machine, and one that misses its
# target does not hide the figures of the others.
.PHONY: bench
bench:
	@$(MAKE) --no-print-directory --keep-going --jobs=1 \
		bench-explain bench-overhead bench-sample bench-report bench-estimates

.PHONY: bench-explain

$(BENCH_O)/explain_libpfm: BENCH_LIBS := -lpfm
$(BENCH_O)/explain_%: selftests/bench/explain_%.c
	@mkdir -p $(@D)
	$(call quiet,CC) $(CC) -D_GNU_SOURCE $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< $(BENCH_LIBS)

# The lab's tools hold the compiler and the libraries, libpfm4 among them.
bench-explain:
	@selftests/bench/explain-lab

.PHONY: bench-overhead bench-hardware

OVERHEAD_CC = $(CC) -D_GNU_SOURCE -Iinclude -Iselftests/lab $(filter-out -fPIC,$(USER_CFLAGS)) \
	      $(CFLAGS) $(LDFLAGS) -o $@

$(BENCH_O)/overhead: $(addprefix selftests/bench/,overhead.c overhead_read.c overhead_task.c \
		overhead.h meter.h) $(O)/libpmcctl.a
	@mkdir -p $(@D)
	$(call quiet,CC) $(OVERHEAD_CC) $(filter-out %.h,$^) $(USER_LIBS)

$(BENCH_O)/overhead_papi: selftests/bench/overhead_papi.c selftests/bench/meter.h
	@mkdir -p $(@D)
	$(call quiet,CC) $(OVERHEAD_CC) $< $(PAPI_FLAGS) -lpapi

bench-overhead:
	@selftests/bench/overhead-lab

# The same on this machine's own counters. It loads and unloads the module, so it needs root.
bench-hardware: all $(BENCH_O)/overhead $(BENCH_O)/overhead_papi
	@cp pmcmod.ko $(BENCH_O)
	@cd $(BENCH_O) && PATH='$(abspath $(O))':$$PATH '$(CURDIR)/selftests/bench/overhead.sh' $(PARTS)

.PHONY: bench-sample bench-report

$(BENCH_O)/sample_cost $(BENCH_O)/usage: $(BENCH_O)/%: selftests/bench/%.c selftests/bench/meter.h
	@mkdir -p $(@D)
	$(call quiet,CC) $(OVERHEAD_CC) $<

bench-sample bench-report:
	@selftests/bench/sampling-lab $(@:bench-%=%)

.PHONY: bench-estimates

$(BENCH_O)/phases: selftests/kernel/workloads/phases.c
	@mkdir -p $(@D)
	$(call quiet,CC) $(CC) $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -static -o $@ $<

bench-estimates:
	@selftests/bench/estimates-lab
