#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# From a clone to a pmcctl that needs it no more. This runs on the host, because the lab has no git.

# shellcheck source=selftests/lab/common.sh
. "$(dirname "$0")/common.sh"

cd "$("$LAB/fetch" linux-latest)/tools/testing/selftests/kselftest"
# shellcheck source=selftests/host/checks.sh
. "$TOP/selftests/host/checks.sh"
set +eu
cd "$scratch" || exit
unset MAKEFLAGS MAKELEVEL CC CPPFLAGS LDFLAGS O DESTDIR LIBDIR "${!GIT_@}"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null

# The tree as if it were committed now. It need not be a checkout.
commit_tree() {
	local git=(git -C "$TOP" --git-dir="$scratch/origin" --work-tree=.)

	git init -q --bare origin &&
		"${git[@]}" add Makefile Kbuild dkms.conf events include kmod selftests user &&
		"${git[@]}" -c user.name=test -c user.email=test@localhost commit -qm 'The tree under test'
}

# in_clone TARGET...: makes each in a fresh clone, then deletes that. -O0 only saves time.
in_clone() {
	local target

	git clone -q "file://$scratch/origin" clone || return
	for target; do
		# shellcheck disable=SC2086
		"$LAB/enter" make -s -C clone quiet= CFLAGS=-O0 KDIR=none LDCONFIG=true $target >&2 || return
	done
	rm -rf clone
}

commit_tree && in_clone all "install PREFIX=$scratch/prefix"
is 'a clone builds and installs' 0 $?
is 'the installed pmcctl explains events without it' 'L2_RQSTS.MISS PM_L2_LD_MISS' "$({
	"$LAB/enter" prefix/bin/pmcctl explain --model bdx 0x3f24
	"$LAB/enter" prefix/bin/pmcctl explain --model power8 0x426084
} | awk '$1 == "name" { print $2 }' | xargs)"

in_clone "uninstall PREFIX=$scratch/prefix"
is 'another clone uninstalls it, leaving only the standard folders' 0 \
	"$?$(find prefix -mindepth 1 \( ! -type d -o -name '*pmc*' \))"

finish
