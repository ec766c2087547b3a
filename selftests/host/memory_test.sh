#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each allocation of the tool fails in turn. It must give its whole result, or blame memory.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

catalog=$scratch/catalog

# outcome NUMBER ARGUMENT...: sets $status and $said, with the catalog that an import left.
outcome() {
	local number=$1

	shift
	[ "$1" != import ] || rm -rf "$catalog"
	FAIL_ALLOCATION=$number FAIL_MARK=$scratch/failed$tried.$number \
		LD_PRELOAD=$PWD/failing_malloc.so pmcctl "$@" >"$scratch/said" 2>&1
	status=$?
	[ "$1" != import ] || [ $status != 0 ] || cat "$catalog"/* >>"$scratch/said"
	read -rd '' said <"$scratch/said"
}

# In one whole line of JSON with no result in it, or as text before --json has been parsed
blames_memory() {
	local text='pmcctl: system: .*memory'
	local json='^\{"ok": false, "warnings": \[[^{]*"reason": "system", [^{]*memory[^{]*\}$'

	[[ $status == [12] && ($said =~ $text || $said =~ $json) ]]
}

# [step=N] sweep ARGUMENT...: N thins out a run that is mostly thousands of allocations by Jansson.
sweep() {
	local number whole wrong='' refused=0

	tried=$((${tried-0} + 1))
	outcome 0 "$@"
	whole="$status $said"
	for ((number = 1; ; number += ${step-1})); do
		outcome $number "$@"
		[ -e "$scratch/failed$tried.$number" ] || break
		[ "$status $said" != "$whole" ] || continue
		if blames_memory; then
			refused=$((refused + 1))
		else
			wrong+="allocation $number: status $status: ${said:0:200}"$'\n'
		fi
	done
	is "${*//$scratch/.}" 'some refused' "$wrong$([ $refused = 0 ] || echo some refused)"
}

printf '%s\n' cycles r3f24:u >"$scratch/events"

sweep list --model zen4 --json ex_ret_near_ret_mispred
sweep list --model bdx l1d_mpki
sweep explain --model bdx --json cycles:i
sweep explain --model power9 PM_LD_MISS_L1_ALT
sweep explain --model bdx --json ipc
sweep plan --model adl --json 'cycles,{branches,TOPDOWN.SLOTS}'
sweep plan --model bdx --events-file "$scratch/events"
sweep plan --model zen4 --json -M 'ipc,x=ipc*2'
sweep import --catalog "$catalog" --model zen4 data/metrics/perf.json
sweep plan --model bdx r1b7,r148,r148
sweep import --catalog "$catalog" --json --model zen4 data/import/pmu-events/arch/x86/mapfile.csv
sweep import --catalog "$catalog" --model bdx data/import/oprofile/x86-64/broadwell
sweep report -i data/recording-v1.data --symfs data --folded
sweep report -i data/recording-v1.data --symfs data --json
step=41 sweep compare --json data/report-v1-bdx-guest.json data/report-v1-bdx-guest.json

finish
