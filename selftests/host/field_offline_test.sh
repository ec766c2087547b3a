#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The troubles of docs/dev/testing.md, on the models and with the events that were reported.
# shellcheck disable=SC2016

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

is "vm-dead-counter: the twins use different counters" "0x1c4 pmc0 0x2000001c4 pmc2" \
	"$(query '.events[] | .code, .counter' plan --model hsx --env vmware r5101c4,r2005101c4)"

is "vm-offcore: the hypervisor is named" "not-exposed true" \
	"$(query '.reason, (.message | test("OFFCORE_RSP_0.*KVM"))' \
		plan --model skl --env kvm cpu/config=0x5301b7,config1=0x1f84000001/)"

is "watchdog: all four need counters 0 to 3" "pmc0 pmc1 pmc2 pmc3" \
	"$(query '[.events[].counters[]] | unique[]' explain --model icl r08d1,r10d1,re124,r2124)"

broadwell=(plan --model bdx --smt off)
is "erratum: pmc4 is refused, with the reason" "unsupported true" \
	"$(query '.reason, (.message | test("pmc4-7.*only user mode"))' \
		"${broadwell[@]}" UOPS_EXECUTED_PORT_PORT_4:PMC4)"
is "erratum: the last of five events gets a low counter, and keeps its filter" true \
	"$(query '.events[4].counter[3:] as $n | $n < "4" and .registers["PERFEVTSEL" + $n] == "0x4110a1"' \
		"${broadwell[@]}" r1a1,r2a1,r4a1,r8a1,r10a1:u)"
is "erratum: no filter is widened to make room" conflict \
	"$(query .reason "${broadwell[@]}" r{1,2,4,8,10}a1:u)"

is "second-register: both are written" "0x4301c6 0x12" \
	"$(query '.registers | .PERFEVTSEL0, .FRONTEND' plan --model skl FRONTEND_RETIRED.L1I_MISS)"
is "second-register: the bare code is incomplete" "invalid true" \
	"$(query '.reason, (.message | contains("incomplete"))' plan --model skl r01c6)"

is "amd-encoding: the misplaced digit is pointed out" "0xc7 0x1 true" \
	"$(query '(.events[].fields | .event, .umask), (.warnings[0] | contains("r1000000c7"))' \
		explain --model zen4 r1c7)"
is "amd-encoding: a term puts it in place" 0x1000000c7 \
	"$(query '.events[].code' explain --model zen4 cpu/event=0x1c7/)"

is "hybrid: each core type has its own code" "cpu_core 0xc0 cpu_atom 0xc0 cpu_core 0x11c4 cpu_atom 0x7ec4" \
	"$(query '.events[] | .pmu, .code' plan --model adl instructions,BR_INST_RETIRED.COND)"
is "hybrid: a raw code draws a warning" true \
	"$(query 'any(.warnings[]; contains("core types"))' plan --model adl r11c4)"
is "hybrid: but not with a core type" 0 "$(query '.warnings | length' plan --model adl cpu_core/r11c4/)"

finish
