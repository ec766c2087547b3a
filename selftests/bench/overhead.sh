#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# overhead.sh [PART...]: what counting costs beside perf and PAPI. It runs as root, on an idle
# machine, in a folder with overhead, overhead_papi and pmcmod.ko, which is not loaded.
# The parts are read, markers, switch, crowd, stat, threads, cpus, idle, wall and, on zen4-kvm,
# exits. The targets are judged in the x86 lab only.
# shellcheck disable=SC2329 # the parts are called by name

set -eu
unit=$(./overhead unit)
missed=0
watchdog=/proc/sys/kernel/nmi_watchdog

# row WORK OURS PEER_NAME PEER TARGET [CONDITION]: the condition is awk's, on "ours" and "peer".
row() {
	[ "$unit" = instructions ] && condition=${6:-1} || condition=1
	awk -v work="$1" -v ours="$2" -v name="$3" -v peer="$4" -v target="$5" "BEGIN {
		held = $condition
		ratio = peer + 0 > 0 ? sprintf(\"%.3f\", ours / peer) : \"\"
		printf \"%-42s %9s  %-14s %9s %6s  %s%s\\n\", work, ours, name, peer, ratio, target,
			held ? \"\" : \"  MISSED\"
		exit !held
	}" || missed=1
}

# measure ARGUMENT...: sets a, b and c to a measurement's figures.
measure() {
	figures=$(./overhead "$@")
	read -r a b c <<-END
		$figures
	END
}

part_read() {
	measure read region
	ours=$a own=$b
	measure read perf
	if [ "$(uname -m)" != x86_64 ]; then
		row 'In-process read, in instructions' "$own" 'perf read(2)' "$b" ''
		return
	fi
	row 'In-process read' "$ours" 'perf read(2)' "$a" ''
	# PAPI gives up at Debian's 3, even as root.
	[ -z "${LAB_PROFILE-}" ] || echo 2 >/proc/sys/kernel/perf_event_paranoid
	papi=$(LD_LIBRARY_PATH=. ./overhead_papi)
	row '' "$ours" PAPI "${papi% *}" ''
	measure read perf-page
	row '' "$ours" "perf's page" "$a" 'at most 44' 'ours <= 44'
}

# Markers that could not count would cost next to nothing, so their result is checked.
part_markers() {
	folder=$(mktemp -d)
	measure markers "$folder"
	counted=$(pmcctl markers --csv "$folder" | grep -c ',ok,.*,event,.*,solve,2000,')
	rm -r "$folder"
	[ "$counted" = 4 ] || { echo 'The markers did not count.' >&2 && exit 1; }
	[ -z "${LAB_PROFILE-}" ] || echo 2 >/proc/sys/kernel/perf_event_paranoid
	papi=$(LD_LIBRARY_PATH=. ./overhead_papi region)
	row "A marker's begin and end" "$a" PAPI "$papi" 'a tenth' 'ours * 10 <= peer'
}

part_switch() {
	measure switch perf
	perf=$((a - bare)) perf_writes=$b
	# perf's own hook in the scheduler stays for a second after its last event.
	sleep 2
	for how in session region; do
		measure switch "$how"
		row "Added to a switch out and in, $how" $((a - bare)) perf "$perf" 'a tenth' 'ours * 10 <= peer'
		[ "$how" != session ] || row '' $((a - bare)) '' '' 'at most 400' 'ours <= 400'
		[ "$unit" != instructions ] || row '  MSR writes' "$b" perf "$perf_writes" none 'ours == 0'
	done
	measure switch bystander
	row 'Added to a switch of uncounted tasks' $(((a - bare + 1) / 2)) '' '' 'at most 80' 'ours <= 80'
	pmcctl program cycles >/dev/null
	timers=$(grep -c pmcmod /proc/timer_list)
	pmcctl release >/dev/null
	# Hooks are patched out a moment after their last user has gone.
	sleep 1
	measure switch none
	row 'Added to two switches, with no session' $((a - bare)) '' '' nothing 'ours == 0'
	row '  Timers' "$(grep -c pmcmod /proc/timer_list || true)" 'with a session' "$timers" none 'ours == 0'
}

# beside WHAT: the row of the last measurement, which was made beside 63 sessions of WHAT.
beside() {
	row "Switch beside 63 sessions of $1" $((a - bare)) alone "$alone" '10% more' 'ours <= peer * 1.1'
}

# program OPTION...: a detached session of the four events, which release_all ends.
program() {
	events=$(./overhead events)
	sessions="${sessions-} $(pmcctl program "$@" "$events" | awk '$1 == "Session" { print $2 }')"
}

release_all() {
	for session in $sessions; do
		pmcctl release "$session" >/dev/null
	done
	sessions=
}

part_crowd() {
	measure switch session
	alone=$((a - bare))
	measure switch session 63
	beside tasks

	for n in $(seq 63); do
		program
	done
	measure switch session
	release_all
	beside CPUs

	for n in $(seq 63); do
		mkdir "/sys/fs/cgroup/pmcmod-bench-$n"
		program -G "pmcmod-bench-$n"
	done
	measure switch session
	release_all
	rmdir /sys/fs/cgroup/pmcmod-bench-*
	beside cgroups
}

part_exits() {
	measure exits none
	none=$a
	measure exits perf
	perf=$((a - none)) perf_pmu=$b
	sleep 2
	measure exits session
	row 'VM exits of a switch out and in' $((a - none)) perf "$perf" 'at most 0.3' 'ours <= peer * 0.3'
	row '  For the PMU' "$b" perf "$perf_pmu" 'at most 0.3' 'ours <= peer * 0.3'
}

# While a task with rotating sets runs on CPU 0, the kernel traces the timers and calls that it runs.
part_idle() {
	trace=/sys/kernel/tracing/instances/pmcmod-bench
	events=$(./overhead events)
	mkdir "$trace"
	echo 0 >"$trace/tracing_on"
	echo 1 >"$trace/events/timer/hrtimer_expire_entry/enable"
	echo 1 >"$trace/events/csd/csd_function_entry/enable"
	taskset 1 pmcctl stat -e "$events,$events,$events" sh -c "echo 1 >$trace/tracing_on
		timeout 3 sh -c 'while :; do :; done'; echo 0 >$trace/tracing_on" 2>/dev/null
	busy=$(grep -cF '[pmcmod]' "$trace/per_cpu/cpu0/trace" || true)
	idle=$(grep -cF '[pmcmod]' "$trace/per_cpu/cpu1/trace" || true)
	rmdir "$trace"
	row 'Interrupts of an idle CPU in 3 s' "$idle" "the task's CPU" "$busy" none 'ours == 0 && peer > 0'
}

part_wall() {
	measure wall instructions,cycles /bin/true
	row "stat's microseconds on $(nproc) CPUs" "$a" perf "$b" 'under a quarter' 'ours * 4 < peer'
}

part_stat() {
	measure command /bin/true
	cost=$a
	measure command perf stat -e instructions,cycles /bin/true
	perf=$((a - cost)) perf_us=$b
	measure command pmcctl stat -e instructions,cycles /bin/true
	row 'Added to /bin/true by stat' $((a - cost)) perf "$perf" 'a tenth' 'ours * 10 <= peer'
	row '  Wall time, microseconds' "$b" perf "$perf_us" 'under half' 'ours * 2 < peer'
}

part_threads() {
	[ -z "${LAB_PROFILE-}" ] || echo 20000 >/proc/sys/kernel/threads-max
	measure threads 1000
	few=$((a - bare)) bytes=$c
	measure threads 10000
	row 'Switch out and in, 10,000 regions' $((a - bare)) '1,000 regions' "$few" flat 'ours <= peer * 1.1'
	row '  Bytes a region' "$c" '1,000 regions' "$bytes" linear 'ours <= peer * 1.1'
}

part_cpus() {
	for n in 2 5 10 20; do
		[ "$n" -le "$(nproc)" ] || break
		measure cpus perf "$n"
		perf_requests=$a perf_calls=$b
		measure cpus pmcmod "$n"
		row "Read of $n CPUs: requests" "$a" perf "$perf_requests" one 'ours == 1'
		[ "$(uname -m)" != x86_64 ] || row '  Interrupts' "$b" perf "$perf_calls" 'one round' "ours < $n"
		[ "$n" != 2 ] || first=$((c / 2))
		row '  Cost for each CPU' $((c / n)) '2 CPUs' "$first" linear 'ours <= peer'
	done
}

# perf needs all four counters, and pausing the watchdog is no part of any cost here.
was=$(cat $watchdog 2>/dev/null || echo 0)
[ "$was" = 0 ] || echo 0 >$watchdog
trap '[ "$was" = 0 ] || echo "$was" >$watchdog' EXIT
# shellcheck disable=SC2046
[ $# -gt 0 ] || set -- $(cat parts 2>/dev/null || echo read markers switch crowd stat threads cpus idle wall)
case " $* " in
*' switch '* | *' crowd '* | *' threads '*)
	measure switch none
	bare=$a
	;;
esac
insmod pmcmod.ko
trap 'rmmod pmcmod; [ "$was" = 0 ] || echo "$was" >$watchdog' EXIT

echo "Four events on ${LAB_PROFILE:+emulated }${LAB_PROFILE:-this machine}, Linux $(uname -r), in $unit"
printf '%-42s %9s  %-14s %9s %6s  %s\n' Work pmcmod Peer '' Ratio Target
for part; do
	"part_$part"
done
exit $missed
