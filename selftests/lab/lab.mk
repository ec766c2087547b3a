# SPDX-License-Identifier: GPL-2.0
# The lab's targets; docs/dev/testing.md describes them. Make passes its variables to the scripts in
# their environment.

LAB := selftests/lab

# For other targets' recipes: $(call lab-piece,NAME) is the folder of one of $(LAB)/fetch's pieces,
# and $(LAB)/enter runs a command with the lab's tools.
lab-piece = $(or $(shell $(LAB)/fetch $(1)),$(error cannot fetch $(1)))

export LAB_OUT := $(abspath $(O))/lab

.PHONY: lab demo compare access-table test test-host test-all test-defences torture fuzz deb lint format
.PHONY: test-deb test-rpm test-port test-released differential
lab:
	@$(LAB)/boot

demo:
	@$(LAB)/demo

compare:
	@$(LAB)/compare

access-table:
	@$(LAB)/access-table

test:
	@$(LAB)/test matrix

test-host:
	@$(LAB)/test host

test-all:
	@$(LAB)/test all

test-defences:
	@$(LAB)/defences/run

# To bash, SECONDS in the environment would mean something else.
torture:
	@$(LAB)/debug/torture '$(SECONDS)'

differential:
	@$(LAB)/differential

deb:
	@$(LAB)/deb/build '$(O)/deb'

test-deb: deb
	@$(LAB)/deb/test '$(O)/deb'

test-rpm: rpm
	@$(LAB)/rpm/test '$(O)/rpm'

test-port:
	@$(LAB)/port/test

test-released:
	@$(LAB)/released/test

fuzz:
	@selftests/fuzz/run '$(SECONDS)'

lint:
	@$(LAB)/lint

format:
	@$(LAB)/lint --format
