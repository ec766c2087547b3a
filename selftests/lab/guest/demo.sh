#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What "make demo" types in each machine.

set -e

show() {
	printf '\n# %s\n' "$*"
	"$@"
}

heading() {
	printf '\n== %s ==\n' "$1"
}

case $LAB_PROFILE in
bdx-metal)
	show insmod pmcmod.ko
	show pmcctl program 0x3f24
	show pmcctl read
	show pmcctl release
	;;
power8-metal)
	show insmod pmcmod.ko
	show pmcctl program 0x426084
	show pmcctl status -v
	show pmcctl release
	pmcctl probe -o host.json >/dev/null
	heading "POWER8, that machine's own KVM guest: the same event is refused, with the reason"
	;;
power8-kvm)
	show insmod pmcmod.ko
	status=0
	show pmcctl program 0x426084 || status=$?
	[ $status = 1 ]
	show pmcctl status -v

	heading "POWER8: all that the guest loses, found by 'pmcctl probe' on each side"
	pmcctl probe -o guest.json >/dev/null
	# shellcheck disable=SC2094 # The first is the host's file, and the second the guest's.
	on-host cat host.json >host.json
	show pmcctl compare host.json guest.json || [ $? = 1 ]
	;;
esac
