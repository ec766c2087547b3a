#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The lab notices each way in which a run can go wrong. This runs on the host and boots its own guests.

# shellcheck source=selftests/lab/common.sh
. "$(dirname "$0")/common.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
number=0

# check NAME STATUS STDOUT STDERR COMMAND...: the command's status, whole output and a part of its errors.
check() {
	local name=$1 want_status=$2 want_output=$3 want_error=$4 status=0

	shift 4
	number=$((number + 1))
	"$@" >"$work/out" 2>"$work/err" || status=$?
	# shellcheck disable=SC2053
	if [[ $status == "$want_status" && $(cat "$work/out" && echo .) == $want_output. &&
		$(<"$work/err") == *"$want_error"* ]]; then
		echo "ok $number $name"
	else
		sed 's/^/# /' "$work/out" "$work/err"
		echo "not ok $number $name # exit=$status"
	fi
}

# guest SCRIPT [TIMEOUT]
guest() {
	echo "$1" >"$work/script"
	PROFILE=nopmu-guest KERNEL=6.1 SMP=1 FAULT='' FILES='' HOST='' BUILD=none TIMEOUT=${2-120} \
		CARRY=none RUN="$work/script" LOG="$work/console" "$LAB/boot"
}

# kvm HOST-SCRIPT GUEST-SCRIPT
kvm() {
	echo "$1" >"$work/host-script"
	echo "$2" >"$work/script"
	PROFILE=power8-kvm KERNEL=6.1 SMP=1 FAULT='' FILES='' BUILD=none TIMEOUT=600 CARRY=none \
		HOST="$work/host-script" RUN="$work/script" LOG="$work/console" "$LAB/boot"
}

# tally STATUS SKIPS LINE...: the verdict on one test program's output.
tally() {
	local status=$1 skips=$2

	shift 2
	printf '%s\n' '  # Subtest: a_test' "$@" >"$work/log"
	printf '%s\n' '# skips' "$skips" >"$work/skips"
	"$LAB/enter" awk -f "$LAB/tally.awk" -v run=bdx-guest@6.1 -v status="$status" \
		"$work/skips" "$work/log" | tail -1 | tr -d '\n'
}

echo "KTAP version 1"
echo "1..17"
check output_is_exact 0 $'one\ntwo' '' \
	guest 'echo one; echo "<3>noise" >/dev/kmsg; sleep 999 & printf two'
check failing_script 1 $'before\n' 'status 3' guest 'echo before; exit 3'
check kernel_warning 1 '' 'kernel warned' guest 'echo 512 >/proc/sys/kernel/tainted'
check kernel_report 1 '' 'BUG: made up' guest 'echo "<3>BUG: made up" >/dev/kmsg; sleep 1'
check panic 1 '' 'sysrq triggered crash' guest 'echo c >/proc/sysrq-trigger'
check no_end_marker 1 '' 'end marker' guest 'poweroff -f'
check timeout 1 '' 'timed out after 3 s' guest 'sleep 999' 3

# Each boot of a host and its guest is slow, so one also shows the output and on-host.
# shellcheck disable=SC2016
check kvm_guest_warning 1 $'power8-metal\npower8-kvm\nstarted 3\n' 'kernel warned' \
	kvm 'echo $LAB_PROFILE; mkfifo pipe; printf started >pipe &' \
	'echo $LAB_PROFILE; on-host "cat pipe; exit 3"; echo " $?"; echo 512 >/proc/sys/kernel/tainted'
check kvm_guest_does_not_boot 1 '*vmlinux*' 'the guest did not reach' kvm 'rm /lab/guest/vmlinux' true

check tally_pass 0 '1 0 0' '' tally 0 '' '  1..1' '  ok 1 b' 'ok 1 a_test'
check tally_fail 0 '0 1 0' '' tally 1 '' '  1..1' '  not ok 1 b' 'not ok 1 a_test # exit=1'
check tally_crash 0 '1 1 0' '' tally 1 '' '  1..2' '  ok 1 b' 'not ok 1 a_test # exit=139'
check tally_short_plan 0 '1 1 0' '' tally 0 '' '  1..2' '  ok 1 b' 'ok 1 a_test'
check tally_tainted 0 '1 1 0' '' tally 1 '' '  1..1' '  ok 1 b' 'ok 1 a_test' 'lab: the kernel warned'
check tally_listed_skip 0 '0 0 1' '' tally 0 'a:b *-guest@*' '  1..1' '  ok 1 b # SKIP' 'ok 1 a_test'
check tally_unlisted_skip 0 '0 1 0' '' tally 0 'a:b * !bdx*' '  1..1' '  ok 1 b # SKIP' 'ok 1 a_test'
check tally_stale_skip 0 '0 1 0' '' tally 0 'a:* *' '  1..1' '  ok 1 b' 'ok 1 a_test'
