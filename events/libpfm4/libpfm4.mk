# SPDX-License-Identifier: GPL-2.0
# libpfm4's own names for x86 events, from the installed library (libpfm4-dev). A name or a PMU that
# it lacks keeps its old lines, since users' scripts may have them.

LIBPFM_PMUS := snb snb_ep ivb ivb_ep hsw hsw_ep bdw bdw_ep skl skx clx icl icx spr gnr adl_glc \
	       adl_grt slm glm tmt knl amd64_fam17h_zen1 amd64_fam17h_zen2 amd64_fam19h_zen3 \
	       amd64_fam19h_zen4 amd64_fam1ah_zen5 amd64_fam1ah_zen6

$(O)/events/libpfm4/generate: events/libpfm4/generate.c
	@mkdir -p $(@D)
	$(call quiet,CC) $(CC) -D_GNU_SOURCE $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -lpfm

.PHONY: libpfm4-names
libpfm4-names: $(O)/events/libpfm4/generate
	@set -e; for pmu in $(LIBPFM_PMUS); do \
		list=events/libpfm4/$$pmu.txt; \
		$< $$pmu >$<.out || continue; \
		[ ! -e $$list ] || grep -v '^#' $$list >>$<.out; \
		head -n 1 events/libpfm4/libpfm4.mk >$$list; \
		echo "# Generated from libpfm4 (MIT) by 'make $@': NAME CODE [EXTRA]" >>$$list; \
		awk '!seen[$$1]++' $<.out >>$$list; \
	done
