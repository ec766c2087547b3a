#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# In a machine of the lab: the first release's pmcctl and example, beside today's module.

insmod pmcmod.ko
cd selftests || exit
# shellcheck source=/dev/null
. ./checks.sh

released=/root/released
old=$released/pmcctl
watchdog=/proc/sys/kernel/nmi_watchdog

# The loops' lengths are those of exact.h and spin.h. QEMU's POWER counts the kernel too.
if [ "$(uname -m)" = x86_64 ]; then
	loop=./exact length=2000008 excess=0 raw=rc0
else
	loop=./spin length=2000000000 excess=100000000 raw=r2
fi

# verdicts EXCESS: the different verdicts on the rows that -x, printed. A busy host can stall an
# emulated POWER CPU for longer than its counters last.
verdicts() {
	awk -F, -v least=$length -v excess="$1" '$3 ~ /:u$/ {
		sub(/may-have-wrapped/, "ok")
		print ($1 >= least && $1 <= least + excess ? "right" : $1), $8
	}' | sort -u
}

# count PMCCTL OPTION...
count() {
	local tool=$1

	shift
	$tool stat -x, "$@" $loop 2>&1 | verdicts $excess
}

# example FOLDER: its status, and whether it measured its loop, with the library in that folder.
example() {
	LD_LIBRARY_PATH=$released/$1 $released/example | awk -v excess=$((excess / 2000)) '
		$1 == "status:" { sub(/may-have-wrapped/, "ok"); print $2 }
		$1 == "instructions:" { print ($2 >= 2000000 && $2 <= 2000003 + excess ? "right" : $2) }' | xargs
}

was=$(cat $watchdog)
many=$(yes $raw:u | head -12 | paste -sd,)

is 'stat' 'right ok' "$(count $old -e instructions:u,$raw:u)"
is 'stat in passes' 'right ok' "$(count $old --passes -e "$many")"
is 'stat in turns' estimated "$($old stat -x, -e "$many" sh -c './spin; ./spin; ./spin' 2>&1 |
	verdicts 0 | cut -d' ' -f2 | sort -u)"
is 'the example with its own library' 'ok right' "$(example old)"
is "the example with today's library" 'ok right' "$(example new)"

$old program -C 1 instructions:u >/dev/null
taskset 2 $loop
$old stop >/dev/null
is 'program, stop and read' 'right ok' "$($old read -x, | verdicts $length)"
is "today's pmcctl reads the same" "$($old read -x, | cut -d, -f1)" "$(pmcctl read -x, | cut -d, -f1)"
is 'reset, start and status' 1 "$($old reset >/dev/null && $old start >/dev/null &&
	$old status -v | grep -c running)"
is "today's stat beside its session" 'right ok' "$(count pmcctl -e instructions:u)"
if [ "$(uname -m)" = x86_64 ]; then
	is 'its session keeps perf out' 0 "$(perf stat -x, -e instructions true 2>&1 | grep -c '^[0-9]')"
fi
is 'release' 'No session.' "$($old release >/dev/null && $old status)"

pmcctl program instructions:u >/dev/null
is "stat beside a session of today's" 'right ok' "$(count $old -e instructions:u)"
pmcctl release >/dev/null

$old probe -o old.json >/dev/null
pmcctl probe -o new.json >/dev/null
is 'both probes find the same' true "$(pmcctl compare --json old.json new.json | grep -o '"same": [a-z]*' | cut -d' ' -f2)"
is 'a refusal has its reason' 1 "$($old read 99999 --json | grep -c '"reason": *"not-found"')"
is 'the NMI watchdog is as it was' "$was" "$(cat $watchdog)"

finish
