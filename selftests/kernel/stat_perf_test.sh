#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# perf stat's options, and the command lines of its manual page with shorter work and times.

# shellcheck source=/dev/null
. ./checks.sh

# The length of ./exact, from exact.h
exact=2000008

# runs ARGUMENT...: stat succeeds, and prints counts or times that are all good.
runs() {
	pmcctl stat "$@" >/dev/null 2>"$scratch/said"
	is "stat $*" '0 good' "$? $(awk '/ (ok|estimated)\>|seconds elapsed/ { good = 1 }
		/unsupported|clobbered/ { bad = 1 } END { print good && !bad ? "good" : "bad" }' "$scratch/said")"
}

counts() {
	pmcctl stat -x, -e instructions:u "$@" 2>&1 | cut -d, -f1 | xargs
}

case ${LAB_PROFILE-} in
spr-metal) ;;
adl-metal)
	for events in cycles cpu_core/cycles/ cpu_atom/cycles/ cpu_core/r1a/ cpu_atom/L1-icache-loads/ \
		cpu_core/cycles/,cpu_atom/instructions/ '{cpu_core/cycles/,cpu_core/instructions/}'; do
		runs -e "$events" -a true
	done
	runs -e cycles -- taskset -c 1 ./exact
	runs --hybrid-merge -e cycles true
	is '--cputype counts on that type alone' "$exact <not counted>" \
		"$(taskset 2 pmcctl stat -x, --cputype atom -e instructions:u ./exact 2>&1 | cut -d, -f1) $(
			taskset 2 pmcctl stat -x, --cputype core -e instructions:u ./exact 2>&1 | cut -d, -f1)"
	finish
	;;
*)
	ktap_skip_all "needs the lab's Sapphire Rapids or Alder Lake"
	exit "$KSFT_SKIP"
	;;
esac

mkdir /sys/fs/cgroup/foo
runs -- ./exact
runs -A -a -e cpu/event=0x3c,percore=1/,instructions true
runs --pfm-events inst_retired:any_p:u:c=1:i ./exact
runs -e cycles -e instructions -G foo,foo true
runs -e cycles -e instructions -G foo true
runs -e cycles -G foo -a -e cycles true
runs -I 100 -e cycles -a sleep 0.3
runs -I 100 --interval-count 2 -e cycles -a
runs --time 200 -e cycles -a
runs -M tma_frontend_bound_group ./exact
rmdir /sys/fs/cgroup/foo

runs --null -r 5 --table true
is '--table has a line for each run' 5 "$(grep -c '#$' "$scratch/said")"
runs --repeat 2 --null --sync --pre "echo pre >>$scratch/order" --post "echo post >>$scratch/order" -- \
	sh -c "echo run >>$scratch/order"
is 'the hooks surround each run' 'pre run post pre run post' "$(xargs <"$scratch/order")"
is 'and are not counted' $exact "$(counts --pre ./spin --post ./spin ./exact)"
pmcctl stat --pre false touch "$scratch/ran" 2>/dev/null
is 'if --pre fails, nothing runs' '125 no' "$? $([ -e "$scratch/ran" ] || echo no)"

is '--log-fd leaves stderr alone' '' "$(counts --log-fd 3 -- ./exact 3>"$scratch/results")$(
	counts --log-fd 3 --append -- ./exact 3>>"$scratch/results")"
is 'and writes there' "$exact $exact" "$(cut -d, -f1 "$scratch/results" | xargs)"
is 'a closed one is refused' 1 "$(pmcctl stat --log-fd 9 true 2>&1 | grep -c 'not open for writing')"

# Of four loops, the second and the fourth are counted.
mkfifo "$scratch/ctl" "$scratch/ack"
exec 7<>"$scratch/ctl" 8<>"$scratch/ack"
# shellcheck disable=SC2016
script='tell() { echo $1 >&7; read -r _ <&8; }
	./spin; tell enable; ./spin; tell disable; ./spin; tell enable; ./spin'
loop=$(counts ./spin)
for channel in fd:7,8 "fifo:$scratch/ctl,$scratch/ack"; do
	is "--control ${channel%%:*}" 2.0 "$(counts -D -1 --control "$channel" -- sh -c "$script" |
		awk -v loop="$loop" '{ printf "%.1f", $1 / loop }')"
done
runs -D -1 -e cpu-cycles -a -I 100 --control fd:7,8 -- sh -c 'echo enable >&7; read -r _ <&8; sleep 0.3'
exec 7>&- 8>&-

is '--summary adds the intervals up' "$loop $loop" "$(pmcctl stat -x, -e instructions:u -I 20 --summary ./spin 2>&1 |
	awk -F, '$1 ~ /summary/ { print sum, $2 } { sum += $2 }')"
is '--no-csv-summary' $exact "$(counts -I 9000 --summary --no-csv-summary ./exact | cut -d' ' -f2)"
is '--interval-clear' 2 "$(pmcctl stat -a -e cycles -I 50 --interval-count 2 --interval-clear 2>&1 | grep -c '\[2J')"
is '--quiet keeps only the status' 3 "$(pmcctl stat --quiet sh -c 'exit 3' 2>&1; echo $?)"
is '-v names the code and the counter' 1 "$(pmcctl stat -v -e r3f24 true 2>&1 | grep -c 'code 0x3f24.* on pmc')"
is '--hide-zero-events' instructions "$(pmcctl stat -x, --hide-zero-events -e instructions,alignment-faults true 2>&1 |
	cut -d, -f3)"

# Eight general counters give these three turns, so together they have counted eight loops.
turns=$(yes rc4:u | head -24 | awk '{ printf "%scpu/event=0xc4,umask=0,cmask=0,name=b%d/u", (NR > 1 ? "," : ""), NR }')
whole=$(pmcctl stat -x, -e rc4:u ./spin 2>&1 | cut -d, -f1)
is '--no-scale gives what was counted, and flags it' "$((8 * whole)) incomplete" \
	"$(pmcctl stat -x, --no-scale -e "$turns" ./spin 2>&1 | awk -F, '{ sum += $1; status = $8 } END { print sum, status }')"

is '--bpf-prog is refused by name' 1 "$(pmcctl stat -e cycles,instructions --bpf-prog 17247 --timeout 1000 2>&1 |
	grep -c "perf's --bpf-prog is not offered: .*BPF")"
is 'and so is stat record' 1 "$(pmcctl stat record -- true 2>&1 | grep -c "'stat record'.* not offered")"

# Each long option of the installed perf is one of ours, or is refused by name.
options() {
	grep -oE '^ +(-[a-zA-Z], )?--[a-z-]+' | sed 's/.*--//' | sort -u
}
pmcctl stat --help | options >"$scratch/ours"
perf stat -h 2>&1 | options >"$scratch/perfs"
is "perf's help was read" 1 $(($(wc -l <"$scratch/perfs") > 50))
is "none of perf's options is unknown" '' "$(grep -vxFf "$scratch/ours" "$scratch/perfs" | xargs)"

finish
