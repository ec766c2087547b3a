#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pmcctl list: what it finds, and what it marks.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

denied='.events[] | select(.available | not)'

is "part of a name, in any case" "L2_RQSTS.RFO_HIT 0xc224" \
	"$(query '.events[] | .name, .code' list --model bdx rqsts.rfo_h)"
is "a shell pattern" "LLC-load-misses LLC-store-misses" \
	"$(query '.events[].name' list --model spr 'llc-*-misses')"
is "a description" bus-cycles \
	"$(query '.events[] | select(.generic).name' list --model bdx 'CRYSTAL clock')"
is "one of perf's aliases" true "$(query 'any(.events[]; .name == "branches")' \
	list --model zen4 branch-instructions)"
is "each core type" "cpu_core 0x11c4 cpu_atom 0x7ec4" \
	"$(query '.events[] | .pmu, .code' list --model adl 'BR_INST_RETIRED.CON[D]')"
is "nothing found is said, and is no error" "true 0 true" \
	"$(query '.ok, (.events | length), any(.warnings[]; test("wombat"))' list --model bdx wombat)"

is "bare metal allows all of POWER8" "true 0" "$(query ".ok, ([$denied] | length)" list --model power8)"
is "a guest does not" "103 hypervisor-only" \
	"$(query "[$denied.reason] | length, unique[]" list --model power8 --env powervm)"
is "POWER9's L2 and L3 events are available, some with a partner" "0 129" \
	"$(query "([$denied], [.events[].partner | values]) | length" list --model power9)"
is "the text names the partner" 1 "$(pmcctl list --model power9 PM_L2_LD_MISS |
	grep -c '^  PM_L2_LD_MISS  *0x26080  \[counts beside .* PMC4 event, r46080\]')"
is "which is enough" true "$(query .ok plan --model power9 PM_L2_LD_MISS r46080)"
is "offcore events under KVM" "0x3fbfc00001 not-exposed" \
	"$(query "$denied | .extra, .reason" list --model spr --env kvm LLC-load-misses)"
is "AnyThread under KVM" hypervisor-only \
	"$(query "$denied.reason" list --model bdx --env kvm 'CPU_CLK_UNHALTED.THREAD_P_AN[Y]')"
is "precise sampling" unsupported \
	"$(query "$denied.reason" list --model bdx 'MEM_TRANS_RETIRED.LOAD_LATENCY_GT_3[2]')"
is "the text says why" 1 "$(pmcctl list --model power8 --env kvm PM_L2_LD_MISS |
	grep -c '^  PM_L2_LD_MISS  *0x426084  \[hypervisor-only: .*MMCRC')"

# The vendors' descriptions lie beside the program, or in its prefix.
for place in bin/descriptions share/pmcctl/descriptions; do
	prefix=$(mktemp -dp "$scratch")
	mkdir -p "$prefix/bin" "$prefix/$place"
	cp "$(command -v pmcctl)" "$prefix/bin"
	printf 'pmcctl-events 1\nL2_RQSTS.MISS 0x1 : A wombat\n' >"$prefix/$place/bdx.txt"
	is "$place gives descriptions, never codes" "L2_RQSTS.MISS 0x3f24" \
		"$(PATH=$prefix/bin:$PATH query '.events[] | .name, .code' list --model bdx wombat)"
done

is "two patterns" usage "$(query .reason list --model bdx a b)"

finish
