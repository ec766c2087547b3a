#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What one sample costs beside perf's, in instructions. ./sampling-lab runs this in the x86 lab.

set -eu
missed=0

# With a steady clock, QEMU cannot raise an NMI on request. So the limit has a boot of its own.
if [ "$LAB_FAULT" != steady-clock ]; then
	insmod claim_nmi.ko
	limit=$(./sample_cost nmi)
	printf '%-28s %7d\n' "The kernel's NMI, the limit" "$limit"
	exit
fi

echo 0 >/proc/sys/kernel/nmi_watchdog
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
insmod pmcmod.ko

# cost TOOL OPTION...: a run with 1,000 samples, less one whose period never ends.
cost() {
	tool=$1
	shift
	idle=$("$tool" record -q -o perf.data -e instructions:u -c 2000000000 "$@" ./sample_cost loop 2>/dev/null)
	busy=$("$tool" record -q -o perf.data -e instructions:u -c 200000 "$@" ./sample_cost loop)
	samples=$(pmcctl report | awk '$NF == "loop" { print $(NF - 2) }')
	[ "$samples" -ge 999 ] || { echo "$tool took $samples samples of 1000" >&2 && exit 1; }
	echo $(((busy - idle) / samples))
}

# row WORK OPTION...
row() {
	work=$1
	shift
	ours=$(cost pmcctl --exclusive "$@")
	perfs=$(cost perf "$@")
	verdict=
	[ $((2 * ours)) -le "$perfs" ] || verdict='  MISSED' missed=1
	printf '%-28s %7d %7d  0.%03d  half%s\n' "$work" "$ours" "$perfs" $((1000 * ours / perfs)) "$verdict"
}

echo "Emulated $LAB_PROFILE, Linux $(uname -r), in instructions"
printf '%-28s %7s %7s  %s  %s\n' Work pmcmod perf Ratio Target
row 'A sample'
row 'With a stack of ten frames' -g
exit $missed
