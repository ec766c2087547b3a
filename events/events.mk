# SPDX-License-Identifier: GPL-2.0
# The event data, which is built into the library.

EVENT_FILES	:= $(sort $(wildcard events/*.txt events/*/*.txt))

# The folders are here so that removing a file rebuilds too.
$(O)/user/lib/catalog/builtin.o: $(EVENT_FILES) $(sort $(dir $(EVENT_FILES)))
$(O)/user/lib/catalog/builtin.o: USER_CPPFLAGS += \
	-DBUILTIN_FILES='$(patsubst events/%.txt,BUILTIN("%"),$(EVENT_FILES))'
$(O)/user/lib/catalog/paths.o: USER_CPPFLAGS += -DDATA_DIR='"$(PREFIX)/share/pmcctl"'

.PHONY: events descriptions
# Rewrites the tables and the lists of names from Debian's source packages. LIKWID names a newer
# source tree of that tool, such as likwid-5.5.1.
events: $(O)/pmcctl
	sources=$$(selftests/lab/fetch linux-latest libpfm4 linux-6.1 $(if $(LIKWID),,likwid)) && \
		events/generate tables $< $$sources $(LIKWID)
	events/metrics.py $$(selftests/lab/fetch linux-latest)
	events/presets.py $< $$(selftests/lab/fetch presets)

# The vendors' descriptions, which the repository does not hold. pmcctl looks beside itself.
descriptions: $(O)/pmcctl
	sources=$$(selftests/lab/fetch linux-latest libpfm4) && rm -rf $(O)/descriptions && \
		events/generate descriptions $< $$sources $(O)/descriptions

# Runs other tools' files through pmcctl; docs/catalog.md says where they come from.
.PHONY: check-collections
check-collections: $(O)/pmcctl
	selftests/collections/check $< $(or $(COLLECTIONS),$(error set COLLECTIONS to their folder)) $(KINDS)
