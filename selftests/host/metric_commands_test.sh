#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Metrics in the commands that need no module: explain, plan, import and compare.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

is "explain takes a metric" \
	"tma_memory_bound linux tma_backend_bound TOPDOWN.MEMORY_BOUND_SLOTS TOPDOWN.SLOTS_P" \
	"$(query '.metrics[] | .name, .source, .parent, .events[]' explain --model spr TMA_memory_bound)"
is "beside events" "0x3c ipc" "$(query '.events[].code, .metrics[].name' explain --model bdx ipc cycles)"
is "a mistyped event beside it is still named" "unknown-event true" \
	"$(query '.reason, (.message | startswith("wombat"))' explain --model bdx ipc wombat)"
is "explain says why a guest lacks one" "false not-exposed" \
	"$(query '.metrics[] | .available, .reason' explain --model spr --env kvm llc_miss_rate)"

is "plan takes metrics without events" "0xc0 0x76" "$(query '.events[].code' plan --model zen4 -M ipc)"
is "and formulas" "x branches cycles:u" \
	"$(query '.metrics[] | .metric, .events[]' plan --model bdx -M 'x=max(branches, 1)/cycles:u')"
is "metrics may take several sets, and events alone may not" "true conflict" \
	"$(query '.sets | length > 1' plan --model spr -M TopdownL3) $(
		query .reason plan --model zen4 r1,r2,r3,r4,r5,r6,r7)"
is "top-down needs no fixed counter for the slots in a guest" "true 0" \
	"$(query '.ok, ([.events[] | select(.counter == "fixed3")] | length)' \
		plan --model spr --env kvm -M TopdownL1,TopdownL2)"
is "perf's group of top-down events works in a guest" "0x1a4 0x2c2 0x2a4" \
	"$(query '.events[].code' plan --model spr --env kvm '{slots,topdown-retiring,topdown-be-bound}')"
is "POWER9's L2 events get their partner" "0x26080 0x46080" \
	"$(query '.events[].code' plan --model power9 -M 'x=PM_L2_LD_MISS')"
is "a bad formula has its place" "x: an operator is missing at character 8 of the formula: 'branches'" \
	"$(query .message plan --model bdx -M 'x=cycles branches')"

printf '\xef\xbb\xbf# Mine\r\n\r\none = branches / cycles\r\ntwo = 2 * one' >"$scratch/mine"
is "a file's metrics are all measured" "one two" \
	"$(query '.metrics[].metric' plan --model bdx --metrics-file "$scratch/mine")"
is "unless -M chooses" two \
	"$(query '.metrics[].metric' plan --model bdx -M two --metrics-file "$scratch/mine")"
printf 'one = cycles\ntwo = (one\n' >"$scratch/bad"
is "a mistake in a file has its line" true "$(query ".message | startswith(\"$scratch/bad:2: a ')'\")" \
	plan --model bdx -M one --metrics-file "$scratch/bad")"
printf 'EVENTSET\nFIXC0 INSTR_RETIRED_ANY\nPMC0 BR_INST_RETIRED_ALL_BRANCHES\nMETRICS\n%s\n' \
	'Branch rate PMC0/FIXC0' >"$scratch/group"
is "a LIKWID group brings its own" "Branch rate 2" \
	"$(query '.metrics[] | .metric, (.events | length)' plan --model bdx --events-file "$scratch/group")"

is "perf's metrics are imported" "0 2" \
	"$(query '.tables[] | .events, .metrics' import --model spr data/metrics/perf.json)"
is "with their group" "my_mpki my_share" "$(query '.metrics[].metric' plan --model spr -M Mine)"
is "and all else" 'percent 100 my_share < 0.9 branch-misses branches' \
	"$(query '.metrics[] | .unit, .scale + 0, .thresholds.cpu, .events[]' explain --model spr my_share)"
is "so are Intel's, but for those of single uncore units" "2 1" \
	"$(query '.tables[].metrics, .skipped' import --model spr data/metrics/intel.json)"
is "with general events for PERF_METRICS" "Kept > 70 UOPS_RETIRED.SLOTS TOPDOWN.SLOTS_P" \
	"$(query '.metrics[] | .thresholds.cpu, .events[]' explain --model spr --env kvm kept)"
is "and Intel's modifiers" 0x20002c2 "$(query '.events[].code' plan --model spr -M Busy)"
is "imports add up, and are for one model" "true false" \
	"$(query .ok plan --model spr -M my_mpki,Busy) $(query .ok plan --model icx -M my_mpki)"
is "Intel's file for a hybrid needs its core type" true \
	"$(query '.hint | contains("--core-type")' import --model adl data/metrics/intel.json)"

before=$(cksum "$XDG_DATA_HOME"/pmcctl/catalog/*)
echo '[{"MetricName": "odd", "MetricExpr": "cycles * / 2"}]' >"$scratch/odd.json"
problem="$scratch/odd.json: odd: a name or a number is missing at character 10 of the formula: '/ 2'"
is "a bad formula is refused, with its place" "$problem" \
	"$(query .message import --model spr "$scratch/odd.json")"
is "and changes nothing" "$before" "$(cksum "$XDG_DATA_HOME"/pmcctl/catalog/*)"
sed -i 's/]$/, {"MetricName": "even", "MetricExpr": "cycles"}]/' "$scratch/odd.json"
is "beside good ones it is left out, with a note" "1 left out $problem" \
	"$(query '.tables[].metrics, .warnings[]' import --model spr "$scratch/odd.json")"
rm -r "$XDG_DATA_HOME"

for model in snb bdx skx icx spr gnr zen1 zen4 power8 power9; do
	is "$model can count each of PAPI's presets" "true 0" \
		"$(query '.metrics | map(select(.source == "papi")) | length > 5,
			(map(select(.available | not)) | length)' list --model $model papi_)"
done
is "a preset's weights" "1 2 4" "$(query '.metrics[].formulas.cpu | split(" + ")[] | split(" * ")[1] // 1' \
	explain --model snb PAPI_DP_OPS)"
is "the group has each preset once, and a released formula where there is one" "1 1 L1D.REPLACEMENT" \
	"$(query '.metrics | (group_by(.metric) | map(length) | max), (map(select(.metric == "PAPI_L2_DCA")) | length),
		(.[] | select(.metric == "PAPI_L1_DCM").events[])' plan --model bdx -M papi)"

# list asks the planner about each metric, where compare goes by the report's lost events.
for model in spr power8 zen4; do
	for env in metal kvm; do
		pmcctl probe --model $model --env $env --json >"$scratch/$env.json"
		query '.metrics[] | select(.available).name' list --model $model --env $env metrics |
			tr ' ' '\n' | sort >"$scratch/$env"
	done
	is "compare names the metrics that a $model guest loses" \
		"$(comm -23 "$scratch"/{metal,kvm} | xargs)" \
		"$(query '.groups[].problems[].metrics[]' compare "$scratch"/{metal,kvm}.json |
			tr ' ' '\n' | sort -u | xargs)"
done
is "also from the first release's reports" 1 \
	"$(pmcctl compare data/report-v1-bdx-{metal,guest}.json | grep -c 'Metrics lost: llc_miss_rate')"

finish
