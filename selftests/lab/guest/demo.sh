#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What "make demo" types in each machine.

set -e

show() {
	printf '\n# %s\n' "$*"
	"$@"
}

show insmod pmcmod.ko
case $LAB_PROFILE in
bdx-metal)
	show pmcctl program 0x3f24
	show pmcctl read
	show pmcctl release
	;;
power8-metal)
	show pmcctl program 0x426084
	show pmcctl status -v
	;;
power8-guest)
	status=0
	show pmcctl program 0x426084 || status=$?
	[ $status = 1 ]
	show pmcctl status -v
	;;
esac
