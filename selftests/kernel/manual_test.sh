#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# The manual's examples for this machine of the lab print what the manual shows.

# shellcheck source=/dev/null
. ./checks.sh
# shellcheck source=selftests/common/manual.sh
. ./manual.sh

if [ -z "${LAB_PROFILE-}" ]; then
	ktap_skip_all "the examples are those of the lab's machines"
	exit "$KSFT_SKIP"
fi

# Counts, times and thread ids vary, and the columns with them. A zero stays a zero.
shape() {
	sed -E 's/[0-9]+\.[0-9]+/N/g; s/\+- */+- /g; s/^([a-z]+)-[0-9]+ /\1-N /; s/(^|[ (])[1-9][0-9,]*([ %]|$)/\1N\2/g; s/ +/ /g; s/^ //'
}

# run PAGE LINE: each example starts with the module freshly loaded.
run() {
	insmod "$PMCMOD_KO"
	[ "$1" != tutorial.md ] || ./bottleneck dram-latency
	example "$1" "$2" | (cd "$scratch" && replay '#')
	[ "$1" != tutorial.md ] || ./bottleneck none
	pmcctl release >/dev/null 2>&1
	[ ! -d /sys/module/pmcmod ] || rmmod pmcmod
}

ln -s "$PWD/slow" "$scratch"
rmmod pmcmod
for page in *.md; do
	for line in $(examples "$page" "$LAB_PROFILE"); do
		# A busy host can stall an emulated POWER CPU for longer than its counters last.
		for _ in 1 2 3 4 5; do
			printed=$(run "$page" "$line")
			echo "$LAB_PROFILE $printed" | tr '\n' ' ' | grep -q '^power.*may-have-wrapped' || break
		done
		echo "$printed" | sed 's/^/# | /'
		is "$page:$line" "$(example "$page" "$line" | shape)" "$(echo "$printed" | shape)"
	done
done
insmod "$PMCMOD_KO"
is 'the manual has examples for this machine' 1 $((KTAP_TESTNO > 1))

sed -n 's/^sudo \(pmcctl .*\)/\1/p' README.md >"$scratch/commands"
is "the README's first commands work" 0 \
	"$([ -s "$scratch/commands" ] && sh -e "$scratch/commands" >/dev/null 2>&1; echo $?)"

finish
