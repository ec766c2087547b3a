#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Other tools' names and files mean here what they mean there. The codes are from those tools' own
# tables; 'make check-collections' tries all of them.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

code='.reason // (.events[] | .code + if .extra then "/" + .extra else "" end)'

# says NAME TEXT COMMAND ARGUMENT...: a note, the refusal or its hint has TEXT.
says() {
	local name=$1 text=$2 all

	shift 2
	all=$(query '.message, .hint, .warnings[]' "$@")
	[[ $all != *"$text"* ]] || all=$text
	is "$name" "$text" "$all"
}

# file LINE...: the name of a file with these lines.
file() {
	printf '%s\n' "$@" >"$scratch/file"
	echo "$scratch/file"
}

# group LINE...: the same for a LIKWID group.
group() {
	file 'SHORT A group' EVENTSET "$@"
}

while read -r model typed expected; do
	[[ $model == '#' ]] || is "$typed on $model" "$expected" "$(query "$code" explain --model "$model" "$typed")"
done <<'END'
# Intel's files
ptl cpu_core/BR_INST_RETIRED.FAR_BRANCH/ 0x100000000c4
nvl cpu_atom/UOPS_RETIRED.X87/ 0x100000000c2
clx OFFCORE_RESPONSE:request=DEMAND_RFO:response=L3_MISS.SNOOP_MISS:u 0x1b7/0x23c000002
spr TOPDOWN.SLOTS:perf_metrics 0x400
# LIKWID
skx CYCLE_ACTIVITY_CYCLES_LDM_PENDING:PMC1 0x100010a3
snb L3_LAT_CACHE_MISS:PMC0 0x412e
skl L1D_M_EVICT:PMC0 0x451
skl UOPS_EXECUTED_USED_CYCLES:PMC1 0x10001b1
glm CPU_CLK_UNHALTED_REF:FIXC2 0x300
zen4 LS_DISPATCH_LOADS:PMC0 0x129
skl UOPS_ISSUED_ANY:PMC0:THRESHOLD=10 0x1000010e
skl UOPS_ISSUED_ANY:PMC0:EDGEDETECT 0x104010e
skl GENERIC_EVENT:PMC0:CONFIG=0x24:UMASK=0x3f 0x3f24
zen5 RETIRED_SSE_AVX_FLOPS_ALL_DP_PACKED:PMC0 0xaf03
power8 PM_CYC_ALT:PMC0 0x100f0
power9 PM_DATA_FROM_L21_ECO_MOD:PMC3 0x4c046
# OProfile, without an import
ivb UNHALTED_REFERENCE_CYCLES:50000:0x1 0x13c
ivb itlb:50000:0x1 0x1ae
ivb l1d:50000:0x1 0x151
ivb fp_assist:50000:0x2 0x2ca
ivb idq_uops_not_delivered:50000:cycles_0_uops_deliv.core 0x400019c
ivb BR_INST_RETIRED:500 0xc4
ivb br_inst_retired:400000 0x1c4
bdx l2_rqsts:200003:rfo_hit 0x4224
bdx l2_rqsts:255 0xff24
bdx ld_blocks:100003 unknown-event
knl core_reject_l2q:100:0x0 0x31
power8 PM_MRK_BR_MPRED_CMPL:100 0x301e4
power8 PM_L1MISS_LAT_EXC_1024:0x67 0x67200301ea
power8 PM_L1MISS_LAT_EXC_1024:0xde invalid
# libpfm4
zen5 RETIRED_SSE_AVX_FLOPS:ANY 0xf03
zen6 RETIRED_SSE_AVX_FLOPS:ANY 0xf03
zen6 IC_FILLS:LOCAL_CCX 0x20000029c
zen6 DISPATCH_RESOURCE_STALL_CYCLES_2:AL_TOKEN_STALL unknown-event
zen1 amd64_fam17h::RETIRED_UOPS 0xc1
knl knm::INST_RETIRED:ANY_P 0xc0
power10 PM_BR_COND_CMPL 0x4e058
icl ix86arch::LLC_REFERENCES 0x4f2e
ivb ivb::ITLB 0x1ae
spr TOPDOWN_M:SLOTS 0x400
slm OFFCORE_RESPONSE_1:DMND_DATA_RD:ANY_RESPONSE 0x2b7/0x10001
# Linux's drivers
skl topdown-fetch-bubbles 0x19c
skl topdown-total-slots 0x20003c
adl cpu_atom/topdown-fe-bound/ 0x71
spr topdown-be-bound 0x2a4
skx tx-start 0x1c9
skx cycles-t 0x10000003c
skx cycles:t 0x20003c
hsw mem-stores 0x82d0
power8 PM_L1_PREF 0xd8b8
# PerfSpect
spr cpu/event=0xad,umask=0x40,name='INT_MISC.UNKNOWN_BRANCH_CYCLES'/ 0x40ad/0x7
spr cpu/event=0x00,umask=0x83,name='PERF_METRICS.BACKEND_BOUND'/ 0x2a4
spr cpu/event=0xc2,umask=4,cmask=1,name='UOPS_RETIRED.MS:c1'/ 0x10004c2/0x8
icx cpu/event=0x00,umask=0x81/ unsupported
# PCM
skx UOPS_ISSUED.ANY:tx:cp 0x30000010e
skx MSR_EVENT:msr=0x19C:type=STATIC:scope=THREAD unsupported
skx core/fixed,config=0x333/ 0xc0 0x3c 0x300
skx core/fixed,config=0/ invalid
END

is "perf's event for one thread, without SMT" 0x3c \
	"$(query "$code" explain --model skl --smt off topdown-total-slots)"
is "PCM's modes for each fixed counter" "fixed0 user fixed2 kernel" \
	"$(query '.events[] | .counters[], .modes[]' explain --model skx core/fixed,config=0x102/)"

while read -r model typed text; do
	says "$typed on $model is explained" "$text" plan --model "$model" "$typed"
done <<'END'
skl L2_RQSTS_RFO_HIT:PMC0 LIKWID's code, 0x4224, is taken; the vendor's L2_RQSTS.RFO_HIT is 0xc224
skl L1D_M_EVICT LIKWID has that name
bdx l2_rqsts:200003:rfo_hit OProfile's code, 0x4224, is taken; elsewhere that name means 0xc224
power-generic PM_LD_MISS_L1:10000 0x400f0 is taken, since this CPU lacks OProfile's 0x3e054
power10 PM_GCT_NOSLOT_CYC:10000 OPROFILE/events/ppc64/architected_events_v1
bdx ld_blocks:100003 pmcctl import --model bdx OPROFILE/events/i386/broadwell
snb snb::BR_INST_RETIRED:ALL_BRANCHES 0xc4, is taken; libpfm4's code is 0x4c4
icl MEM_LOAD_MISC_RETIRED the newest libpfm4's code, 0x4d4, is taken; older ones have 0x4c4
gnr OFFCORE_RESPONSE_0:DEMAND_RFO_CXL_MEM 0x703c00002, is taken; libpfm4's value is 0x703c000
gnr OCR:SNC_CACHE_HIT_M has the companion value 0x10080000
power9 power9::PM_HWSYNC 0xd0b0, is taken; libpfm4's code is 0x50a0
power9 PM_FXU_FIN:PMC3 IBM's code, 0x40004, is taken; LIKWID's is 0x40040
zen4 L1_TLB_FETCH_HIT_IF_2M:PMC0 its list for Zen 4c has 0x294
skl topdown-total-slots perf multiplies by 2
spr topdown-be-bound where perf reads PERF_METRICS
zen2 l3_misses an uncore event
zen4 l3/event=0x4,umask=0x1/ an uncore event
skx imc/fixed,name=CLOCKS an uncore event
skx UNC_M_CAS_COUNT.RD The cores have LLC-load-misses.
zen2 amd_l3/event=0x1/ The cores have cache-misses.
jkt OFFCORE_RESPONSE_1_OPTIONS:PMC3:MATCH0=0x1:MATCH1=0x6004 has the companion value 0x60040001
spr 0x530283 bit 20
spr r10e here UOPS_ISSUED.ANY is 0x1ae
zen4 r329 ls_dispatch.ld_dispatch + ls_dispatch.store_dispatch
bdx r243f,rc0,r24ff r24ff should be rff24
bdx {r148,r8a3} split the group. The fewest sets that would do are 2: {r148} {r8a3}
END
says "a file's swapped codes are reported together, from the first line" "file:2: r243f" \
	plan --model bdx --events-file "$(file rc0 r243f r24ff)"

placed='.reason // (.events[] | .counter + "=" + .code)'
is "LIKWID numbers POWER's counters from 0" "pmc4=0x4505e pmc5=0x500fa pmc6=0x600f4" \
	"$(query "$placed" plan --model power9 --events-file \
		"$(group 'PMC3 PM_FLOP_CMPL' 'PMC4 PM_RUN_INST_CMPL' 'PMC5 PM_RUN_CYC')")"
is "POWER9's L2 event gets its partner" "pmc1 pmc4" \
	"$(query '.events[].counter' plan --model power9 --events-file "$(group 'PMC0 PM_L2_LD')")"
is "AMD's clocks and Merge take no counter" "pmc0=0xc0 pmc2=0xf03" \
	"$(query "$placed" plan --model zen2 --events-file "$(group 'FIXC1 ACTUAL_CPU_CLOCK' \
		'PMC0 RETIRED_INSTRUCTIONS' 'PMC2 RETIRED_SSE_AVX_FLOPS_ALL' 'PMC3 MERGE')")"
is "and its formulas still have the clocks" "Turbo ACTUAL_CPU_CLOCK:FIXC1 MAX_CPU_CLOCK:FIXC2" \
	"$(query '.metrics[] | .metric, .events[]' plan --model zen2 --events-file "$(group \
		'FIXC1 ACTUAL_CPU_CLOCK' 'FIXC2 MAX_CPU_CLOCK' 'PMC0 RETIRED_INSTRUCTIONS' METRICS 'Turbo FIXC1/FIXC2')")"
is "a group's counter gives way to one that can count the event" "pmc2=0x148 pmc0=0x151" \
	"$(query "$placed" plan --model bdx --events-file \
		"$(group 'PMC0 L1D_PEND_MISS_PENDING' 'PMC2 L1D_REPLACEMENT')")"
is "and so does one that the machine lacks" pmc0=0xc0 \
	"$(query "$placed" plan --model zen4 --events-file "$(group 'PMC7 RETIRED_INSTRUCTIONS')")"
is "a group never takes libpfm4's names" unknown-event \
	"$(query .reason plan --model zen3 --events-file "$(group 'PMC0 RETIRED_OPS')")"
says "a group's uncore lines are left out" "CAS_COUNT_RD:MBOX0C0 and 1 more are left out: each is an uncore" \
	plan --model skx --events-file "$(group 'PMC0 L1D_M_EVICT' 'MBOX0C0 CAS_COUNT_RD' 'MBOX1C0 CAS_COUNT_RD')"
says "and so is a broken formula" "a metric is left out: Rate: 'PMC7'" \
	plan --model skx --events-file "$(group 'PMC0 L1D_M_EVICT' METRICS 'Rate PMC7/time')"
is "a formula of time alone takes no counter" 0x451 "$(query '.events[].code' plan --model skx \
	--events-file "$(group 'PMC0 L1D_M_EVICT' METRICS 'Runtime time')")"
is "a metric over POWER9's L2 event is kept" Loads "$(query '.metrics[].metric' plan --model power9 \
	--events-file "$(group 'PMC0 PM_L2_LD' METRICS 'Loads PMC0')")"
is "TMA's counters are shares of the slots" "UOPS_RETIRED.HEAVY:u TOPDOWN.SLOTS_P:u" \
	"$(query '.metrics[].events[]' plan --model spr --events-file \
		"$(group 'FIXC3 TOPDOWN_SLOTS' 'TMA4 HEAVY_OPS' METRICS 'Heavy TMA4*100')")"
is "a group with metrics may take turns" 2 "$(query '.sets | length' plan --model spr --events-file \
	"$(group 'FIXC3 TOPDOWN_SLOTS' 'TMA1 BAD_SPECULATION' 'TMA5 BR_MISPREDICT' METRICS 'Rest TMA1-TMA5')")"
is "a list keeps its core events" "0x3c 0x151" "$(query '.events[].code' plan --model bdx --events-file \
	"$(file cycles:u, "imc/event=0x4,name='RD'/;" faults:u, 'cpu/event=0x51,umask=1/;')")"
says "a group that ';' ends gives way if it cannot fit" "starts with r148 does not fit" \
	plan --model bdx --events-file "$(file r148, 'r8a3;')"
is "a driver's name is not called libpfm4's" 0 \
	"$(query '.warnings | length' plan --model adl cpu_atom/topdown-fe-bound/)"

typed='.reason // (.events[] | .pmu + "=" + .code)'
is "nanoBench's labels choose the core type" "cpu_core=0xc0 cpu_core=0x2c2" \
	"$(query "$typed" plan --model adl --events-file \
		"$(file 'C0.00 INST_RETIRED.ANY_P' 'C2.02 UOPS_RETIRED.SLOTS')")"
is "so nothing looks swapped" cpu_core=0x820 \
	"$(query "$typed" plan --model mtl '20.08 OFFCORE_REQUESTS_OUTSTANDING.DATA_RD')"
is "--core-type chooses it too" cpu_atom=0x2c2 \
	"$(query "$typed" plan --model adl --core-type cpu_atom --events-file "$(file 'C2.02 UOPS_RETIRED.SLOTS')")"
is "but not one that the CPU lacks" unsupported "$(query .reason plan --model bdx --core-type cpu_atom rc0)"
is "nanoBench's fixed counters start at 32" fixed5=0x600 \
	"$(query "$placed" plan --model arl-s '00.06.CTR=37 TOPDOWN_FE_BOUND.ALL')"
is "what a config cannot count is left out" "0xc4 2" \
	"$(query '.events[].code, ([.warnings[] | select(test("left out"))] | length)' plan --model skl \
		--events-file "$(file 'C4.00 BRANCHES' 'CD.01.MSR_3F6H=0x10 LATENCY' 'C0.01.CMSK=10.INV.CTR=0 CYCLES')")"

for cycles in cpu/event=0x3c,any=1/ cycles/any=1/; do
	is "$cycles takes the fixed counter in a full group" fixed1 \
		"$(query '.events[0].counter' plan --model bdx "{$cycles,r10e,r19c,r120030d,r2c2}")"
done
is "a raw code takes none otherwise" pmc0 "$(query '.events[0].counter' plan --model bdx '{r3c,r10e}')"

# imported MODEL EVENTS UNIT_MASKS: imports OProfile's files into a new default catalog.
imported() {
	rm -rf "$XDG_DATA_HOME"
	mkdir -p "$scratch/op"
	printf '%b\n' "$2" >"$scratch/op/events"
	printf '%b\n' "$3" >"$scratch/op/unit_masks"
	query '.reason, .warnings[] | values' import --model "$1" "$scratch/op"
}

imported power8 'event:0x200301ea um:wait name:PM_SLOW' 'name:wait default:0x67\n0x67 x' >/dev/null
is "POWER's unit mask is the upper half of the code" 0x67200301ea \
	"$(query "$code" explain --model power8 PM_SLOW:10000)"
is "of two codes the first is taken" "PM_TWO is listed twice; as in OProfile, 0x20036 is taken and not 0x40036" \
	"$(imported power9 'event:0x20036 name:PM_TWO\nevent:0x40036 name:PM_TWO' '')"
imported slm 'event:0x24 um:a,b name:FILLS' 'name:a default:0x40\n0x40 x\nname:b default:0x30\n0x30 x' >/dev/null
is "joined unit masks combine" 0x7024 "$(query "$code" explain --model slm FILLS:500)"
is "two names that differ in case import quietly" "" \
	"$(imported skl 'event:0xc4 name:BR_INST_RETIRED\nevent:0xc4 um:br name:br_inst_retired' \
		'name:br default:few\n0x20 extra:cmask=2 few x\n0x8 extra: back x')"
is "and stay two events" "0xc4 0xc4 0x20020c4 0x20020c4 0x20c4 0x8c4" \
	"$(query "$code" explain --model skl BR_INST_RETIRED{,:500} br_inst_retired{,:500,:500:0x20,:500:back})"
rm -rf "$XDG_DATA_HOME"

for pair in nvl:novalake_arcticwolf:nvl-atom arl:arrowlake_skymont:arl-atom arl:arrowlake_crestmont:arl-lowpower; do
	IFS=: read -r model name table <<<"$pair"
	echo '[{"EventName": "A", "EventCode": "0xc4"}]' >"$scratch/${name}_core.json"
	is "${name}_core.json tells its core type" "$table" \
		"$(query '.tables[].table' import --model "$model" --catalog "$scratch/c" "$scratch/${name}_core.json")"
done
is "an import mends a code that is known to be wrong" "0 1" \
	"$(query '(.changed, .warnings) | length' import --model power8 --catalog "$scratch/c" \
		"$(file '[{"EventName": "PM_L1MISS_LAT_EXC_32", "EventCode": "0x200201e6"}]')")"
echo 'GenuineIntel 6 4F,v1,bdx,core' >"$scratch/mapfile.csv"
says "a mapfile's mangled row is reported" "mapfile.csv:1: 'GenuineIntel 6 4F' cannot match" \
	import --catalog "$scratch/c" "$scratch/mapfile.csv"

says "list says where descriptions come from" "make descriptions" list --model bdx miss
is "and so does explain" 1 "$(pmcctl explain --model bdx r3f24 | tr -s ' \n' ' ' | grep -c 'make descriptions')"
mkdir -p "$scratch/src/linux/tools/perf"
cp -r data/import/pmu-events "$scratch/src/linux/tools/perf/"
tar -C "$scratch/src" -czf "$scratch/linux.tar.gz" linux
while read -r place table; do
	rm -rf "$scratch/share"
	"$PMCMOD_SRC/events/describe" pmcctl "$scratch/share" "$scratch/nothing" "$place" >/dev/null
	is "make install takes them from ${place##*/}" "$table" "$(cd "$scratch/share" && ls "$table")"
done <<END
$scratch/src/linux zen4.txt
$scratch/linux.tar.gz zen4.txt
data/import/perfmon bdx.txt
END

mkdir "$scratch/bin"
cp "$(command -v pmcctl)" "$scratch/bin/"
pmcctl import --model spr --catalog "$scratch/bin/descriptions" "$(file \
	'[{"EventName": "LD_BLOCKS.NO_SR", "EventCode": "3", "BriefDescription": "Waits for a quince"},' \
	'{"MetricName": "tma_dtlb_load", "MetricExpr": "1", "BriefDescription": "A quince that waits"}]')" >/dev/null
is "list finds events and metrics by their descriptions' words" "LD_BLOCKS.NO_SR tma_dtlb_load" \
	"$(PATH=$scratch/bin:$PATH query '(.events + .metrics)[].name' list --model spr 'quince waits')"

finish
