#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# What stat counts through the kernel's drivers, and the events that a machine lacks.

# shellcheck source=/dev/null
. ./checks.sh

if [ "${LAB_PROFILE-}" != spr-metal ]; then
	ktap_skip_all "needs the lab's Sapphire Rapids"
	exit "$KSFT_SKIP"
fi

devices=/sys/bus/event_source/devices
writes='dd if=/dev/zero of=/dev/null bs=1 count=1000 status=none'
# The length of ./exact, from exact.h
exact=2000008

# fields LIST ARGUMENT...: those columns of -x, with a space between the rows.
fields() {
	local list=$1

	shift
	pmcctl stat -x';' "$@" 2>&1 | cut -d';' -f"$list" | paste -sd' '
}

reason() {
	pmcctl stat --json "$@" 2>&1 | sed -n 's/^{"ok": false.*"reason": "\([a-z-]*\)".*/\1/p'
}

# near PERCENT A B
near() {
	awk -v percent="$1" -v a="$2" -v b="$3" 'BEGIN {
		print (a > 0 && 100 * (a > b ? a - b : b - a) <= a * percent ? "near" : a " and " b) }'
}

# shellcheck disable=SC2086
{
	is 'a tracepoint counts each call' 1000 "$(fields 1 -e syscalls:sys_enter_write $writes)"
	is 'and in children, unless -i' '1000 0' "$(fields 1 -e syscalls:sys_enter_write sh -c "$writes; :") $(
		fields 1 -i -e syscalls:sys_enter_write sh -c "$writes; :")"
	is 'a filter is for the -e before it' '1000 0' "$(fields 1 -e syscalls:sys_enter_write --filter 'fd == 1' \
		-e syscalls:sys_enter_write --filter 'fd == 7' $writes)"
	is 'wildcards give a row each' '1000;syscalls:sys_enter_write 0;syscalls:sys_enter_writev' \
		"$(fields 1,3 -e 'syscalls:sys_enter_write*' $writes)"
	is 'a formula takes them' 500.0000 "$(fields 6 -M 'half=syscalls:sys_enter_write / 2' $writes)"
	is 'the mean of several runs' 1000 "$(fields 1 -r 2 -e syscalls:sys_enter_write $writes)"
}
is 'a run that was killed flags them' '"status": "incomplete"' "$(pmcctl stat --json -r 2 -e page-faults \
	sh -c "[ ! -e $scratch/ran ] || kill -9 \$\$; touch $scratch/ran" 2>&1 | grep -o '"status": "[a-z]*"')"
is 'a formula mixes both kinds' 2000007.0000 \
	"$(fields 6 -M 'rest=instructions:u - raw_syscalls:sys_enter' ./exact | tr -d ' ')"
is 'rows keep their order' "page-faults instructions:u cs r3c:u duration_time" \
	"$(fields 3 -e 'page-faults,{instructions:u,cs},r3c:u,duration_time' ./exact)"
is 'and the counters stay exact' "$exact" "$(fields 1 -e instructions:u,task-clock,cs ./exact | cut -d' ' -f1)"

same='-e page-faults:u,task-clock,duration_time,user_time,system_time ./exact'
# shellcheck disable=SC2086
{
	theirs=$(perf stat -x';' $same 2>&1)
	is "perf's units and names" "$(echo "$theirs" | cut -d';' -f2,3 | paste -sd' ')" "$(fields 2,3 $same)"
	is "perf's page faults" "${theirs%%;*}" "$(fields 1 $same | cut -d' ' -f1)"
	# shellcheck disable=SC2046
	is 'a CPU has one second a second' near "$(near 10 $(fields 1 -C 0 -e duration_time,cpu-clock sleep 2 |
		awk '{ print $1 / 1e6, $2 }'))"
	is 'the default table has the rest' 4 \
		"$(pmcctl stat ./exact 2>&1 | grep -cE ' (CPUs used|GHz|context switches|page faults)')"
}

# The kernel gives cgroups perf's controller only once some controller has been enabled.
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/drivers
is 'a cgroup has its own' '1000;drivers' "$(fields 1,4 -e syscalls:sys_enter_write --filter 'count == 1' \
	-G drivers sh -c "$writes; echo \$\$ >/sys/fs/cgroup/drivers/cgroup.procs; exec $writes")"
rmdir /sys/fs/cgroup/drivers
echo -pids >/sys/fs/cgroup/cgroup.subtree_control

is 'an event that is lacking is a row' "<not supported>;unsupported $exact;ok <not supported>;unsupported" \
	"$(fields 1,8 -e stalled-cycles-backend,instructions:u,amd_l3/event=1/ ./exact)"
is 'with its reason' 1 "$(pmcctl stat -e cycles,amd_l3/event=1/ true 2>&1 | grep -c "has no PMU 'amd_l3'")"
is 'nothing to count is refused' unsupported "$(reason -e stalled-cycles-backend,amd_l3/event=1/ true)"
for typo in task-clok cpuu/event=0x3c/ sched:sched_swich; do
	is "$typo is refused" unknown-event "$(reason -e "cycles,$typo" true)"
done
is 'so is a bad filter' invalid "$(reason -e syscalls:sys_enter_write --filter 'wombat == 1' true)"
is 'precision is dropped, with a note' "$exact 1" "$(fields 1 -e instructions:upp ./exact) $(
	pmcctl stat -e instructions:upp true 2>&1 | grep -c 'note: .*plain event')"

# mock NAME TYPE EVENT TERMS: a PMU whose driver is one of the kernel's own.
mock() {
	mkdir -p "$devices/$1/format" "$devices/$1/events"
	echo "$2" >"$devices/$1/type"
	echo config:0,2-63 >"$devices/$1/format/high"
	echo config:0-63 >"$devices/$1/format/event"
	echo "$4" >"$devices/$1/events/$3"
}

# Tracepoints have the type 2. The uncore PMUs count the calls of sync on CPU 1, twice over.
id=$(cat /sys/kernel/tracing/events/syscalls/sys_enter_sync/id)
mount -t tmpfs mock $devices
for instance in 0 1; do
	mock uncore_box_$instance 2 syncs "event=$id"
	echo 1 >$devices/uncore_box_$instance/cpumask
	echo 0.25 >$devices/uncore_box_$instance/events/syncs.scale
	echo MiB >$devices/uncore_box_$instance/events/syncs.unit
done
mock msr 2 aperf "event=$id"
three='taskset 2 sh -c "sync; sync; sync"'

is "a PMU's instances add up, in its unit" '1.50;MiB' "$(fields 1,2 -a -e box/syncs/ sh -c "$three")"
is 'an event needs no PMU in its name' 1.50 "$(fields 1 -a -e syncs sh -c "$three")"
is '--no-merge keeps them apart' 'CPU1;0.75;syncs [uncore_box_0] CPU1;0.75;syncs [uncore_box_1]' \
	"$(fields 1,2,4 -a --no-merge -e syncs sh -c "$three")"
is 'terms are numbers of the PMU' 3 "$(fields 1 -a -e "uncore_box_1/event=$id/" sh -c "$three")"
is 'an unknown term is refused' unknown-event "$(reason -a -e cycles,box/wombat=1/ true)"
is 'a value that is too wide too' invalid "$(reason -a -e cycles,box/high=0x8000000000000000/ true)"
is 'a formula needs one instance or their sum' invalid "$(reason -a -A -M 'x=box/syncs/' true)"

printf '%s\n' EVENTSET 'FIXC0 INSTR_RETIRED_ANY' 'APERF APERF' METRICS 'Twice APERF*2' >"$scratch/group.txt"
is "LIKWID's APERF is the msr PMU's, also in its metrics" '3;6.0000;Twice' \
	"$(fields 1,6,7 --events-file "$scratch/group.txt" sh -c "$three" | cut -d' ' -f2)"
umount $devices

rmmod pmcmod
# shellcheck disable=SC2086
is 'software events need no module' 1000 "$(fields 1 -e syscalls:sys_enter_write $writes)"
is 'the counters do' no-module "$(reason -e cycles,task-clock true)"
insmod "$PMCMOD_KO"

finish
