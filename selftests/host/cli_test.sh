#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What all of pmcctl's commands have in common, and the examples in the README.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

commands=$(pmcctl --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
is "the commands" "compare explain import info list plan probe program read release reset start stat status stop" \
	"$(sort <<<"$commands" | paste -sd' ')"

for command in $commands; do
	is "$command --help" "0 Usage: pmcctl $command" \
		"$(pmcctl "$command" --help >"$scratch/help"; echo $?) $(head -1 "$scratch/help" | cut -d' ' -f1-3)"
	is "$command refuses an unknown option, in JSON" "2 usage" \
		"$(pmcctl "$command" --wombat --json >"$scratch/out" 2>&1; echo $?) $(jq -r .reason "$scratch/out")"
done
is "an unknown command" "false usage" "$(query '.ok, .reason' wombat)"
is "a full disk is a failure" 1 "$(pmcctl info --model bdx >/dev/full 2>/dev/null; echo $?)"

for bad in '' 1- -1 3-1 1,,2 8192 0x1 1:2; do
	is "'$bad' is no list of CPUs" usage "$(query .reason program --cpu="$bad" cycles)"
done

is "an escape in the user's text does not reach the terminal" 0 \
	"$(pmcctl plan --model bdx $'\e[31m\xc2\x9b' 2>&1 | LC_ALL=C grep -c $'\e\\|\x9b')"
is "broken UTF-8 still gives JSON" false "$(query .ok plan --model bdx $'caf\xe9')"

is "info for a guest" "kvm pmc0 OFFCORE_RSP_0 OFFCORE_RSP_1" \
	"$(query '.env, .pmus[0].counters[0], .pmus[0].withheld[]' info --model bdx --env kvm)"

# Each "$ pmcctl ..." in the README, with the lines under it.
# shellcheck disable=SC2016
examples=$(sed -n '/^\$ pmcctl/,/^```/{/^```/!p}' "$PMCMOD_SRC/README.md")
is "the README has examples" true "$([ -n "$examples" ] && echo true)"
is "and they are what pmcctl prints" "$examples" "$(grep '^\$ ' <<<"$examples" | while read -ra words; do
	echo "${words[*]}"
	"${words[@]:1}" 2>&1
done)"

finish
