#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Linux's own PMU driver works on the lab's hardware, so perf can be the other tests' oracle.

# shellcheck source=/dev/null
. ./ktap_helpers.sh

# expect NAME VALUE LOW HIGH
expect() {
	if [ "$2" -ge "$3" ] && [ "$2" -le "$4" ]; then
		ktap_test_pass "$1"
	else
		ktap_test_fail "$1 # got '$2', expected $3 to $4"
	fi
}

# On the first CPU, which is a hybrid's big core and gives the first line.
count() {
	taskset 1 perf stat -x, -e instructions:u ./lab_loop 2>&1 | cut -d, -f1 | head -1
}

samples() {
	taskset 1 perf record --no-bpf-event -c 1000000 -e "$1" -o /tmp/perf.data \
		./lab_loop 2>&1 | sed -n 's/.*(\([0-9]*\) samples).*/\1/p'
}

ktap_print_header
case $LAB_PROFILE in
nopmu-*)
	ktap_set_plan 1
	expect no_pmu "$(count | grep -c 'not supported')" 1 1
	;;
power*)
	# QEMU's POWER counts the kernel's instructions too, and takes all samples for the kernel's.
	ktap_set_plan 2
	expect stat "$(count)" 40000006 80000000
	expect record "$(samples instructions)" 30 80
	;;
*)
	ktap_set_plan 3
	expect stat "$(count)" 40000004 40000004
	expect record "$(samples instructions:u)" 39 40
	watchdog=$(echo "$LAB_PROFILE" | grep -c metal)
	expect watchdog "$(cat /proc/sys/kernel/nmi_watchdog)" "$watchdog" "$watchdog"
	;;
esac
ktap_finished
