#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pmcctl explain, and the troubles with encodings that users of other tools have reported.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

# event FILTER MODEL ARGUMENT...
event() {
	query ".events[] | $1" explain --model "${@:2}"
}

status() {
	pmcctl explain "$@" >/dev/null 2>&1
	echo $?
}

is "a name gives its code and spellings" \
	"0x3f24 cpu/event=0x24,umask=0x3f/u bdw_ep::L2_RQSTS:MISS:u 0x413f24" \
	"$(event '.code, .perf, .libpfm4, .registers.PERFEVTSEL0' bdx l2_rqsts.miss:u)"
is "a code gives its name and fields" "UOPS_ISSUED.STALL_CYCLES 0xe 0x1 0x1 0x1 0x0" \
	"$(event '.name, (.fields | .event, .umask, .cmask, .inv, .edge)' bdx 0x180010e)"
is "events keep their order, and have no extra unless they need one" "rc4 false cycles false" \
	"$(event '.input, has("extra")' bdx rc4 cycles)"
is "counters come from the catalog" "pmc2" "$(event '.counters[]' bdx r148)"
is "a generic name may take a fixed counter" "pmc0 pmc1 pmc2 pmc3 fixed1" \
	"$(event '.counters[]' bdx cycles)"
is "a generic name has a description" true "$(event '.description != ""' bdx cycles)"
is "an unlisted companion value borrows no name or description" "null 0" \
	"$(event '.name, (.description | length)' spr cpu/r12a,config1=0x10003/)"
is "POWER's fields" "0x84 0x6 0x2 0x4" \
	"$(event '.fields | .pmcxsel, .unit, .pmc, .cache_sel' power8 0x426084)"
is "load latency is shown but not available" "0x1cd 0x20 false unsupported" \
	"$(event '.code, .extra, .available, .reason' bdx MEM_TRANS_RETIRED.LOAD_LATENCY_GT_32)"
is "a guest may not use AnyThread" "false hypervisor-only" \
	"$(event '.available, .reason' bdx --env kvm 0x203f24)"

is "a POWER9 L2 event is available with a partner, as list says" "true 0x46080 true 0x46080" \
	"$(event '.available, .partner' power9 PM_L2_LD_MISS) $(query \
		'.events[] | select(.name == "PM_L2_LD_MISS") | .available, .partner' list --model power9)"
is "its registers are those of the pair" \
	"$(query .registers.MMCR1 plan --model power9 PM_L2_LD_MISS r46080)" \
	"$(event .registers.MMCR1 power9 PM_L2_LD_MISS)"
is "the partner needs none" "true null" "$(event '.available, .partner' power9 r46080)"
is "a plan's sets have one shape, hybrid or not" "cpu 0x43003c cpu_core 0x43003c cpu_atom 0x43003c 0 1" \
	"$(query '.sets[] | .pmu, .registers.PERFEVTSEL0' plan --model bdx r3c) $(query \
		'(.sets[] | .pmu, .registers.PERFEVTSEL0), .events[].set' plan --model adl r3c)"

is "the drawing has the bits of each field" "00000001 1 0 0 0 00000001 00001110" \
	"$(pmcctl explain --model bdx 0x180010e | grep -E '^  \| [01]{8}' | tr -d '|' | xargs)"
is "a label cannot reach the terminal's controls" 0 \
	"$(pmcctl explain --model bdx $'cycles/name=\e[2J/' 2>&1 | grep -c $'\e')"
is "a form feed is no event" "invalid true" \
	"$(query '.reason, (.message | contains("is missing"))' explain --model bdx $'{rc1,\f}:u')"
is "exit statuses" "0 1 2" \
	"$(status --model bdx cycles) $(status --model bdx nonsense) $(status --model bdx)"
is "a refusal is JSON" "false unknown-event true" \
	"$(query '.ok, .reason, (.hint | contains("L2_RQSTS.MISS"))' explain --model bdx L2_RQSTS.MSS)"
is "events come from a pipe" "0x3c 0x3f24" \
	"$(printf 'cycles\nr3f24\n' | event .code bdx --events-file /dev/stdin)"

is "a front-end event sets both registers" "0x4301c6 0x12" \
	"$(event '.registers | .PERFEVTSEL0, (to_entries[] | select(.key | test("FRONTEND")).value)' \
		skl FRONTEND_RETIRED.L1I_MISS)"
is "bits that LIKWID's MATCH0 drops are named" "0x10001 true" \
	"$(query '.events[].extra, any(.warnings[]; contains("bits 0x7000 are dropped"))' \
		explain --model bdx OFFCORE_RESPONSE_0_OPTIONS:PMC0:MATCH0=0x7001:MATCH1=0x1)"
is "one name on two core types" "cpu_core 0x11c4 cpu_atom 0x7ec4" \
	"$(event '.pmu, .code' adl BR_INST_RETIRED.COND)"
is "Broadwell's upper counters cannot count user mode alone" false \
	"$(query .ok plan --model bdx --smt off UOPS_EXECUTED_PORT_PORT_4:PMC4)"
is "they can count both modes" pmc4 \
	"$(query '.events[].counter' plan --model bdx --smt off UOPS_EXECUTED_PORT_PORT_4:PMC4:KERNEL)"
is "an offcore event in a guest" "0x1b7 not-exposed" \
	"$(event '.code, .reason' skl --env kvm cpu/config=0x5301b7,config1=0x1f84000001/)"

finish
