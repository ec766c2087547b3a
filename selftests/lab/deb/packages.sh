#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the guest's Debian root: the packages' life, from installing to purging, as docs/install.md has it.
# shellcheck disable=SC2329

failed=0

# check NAME COMMAND...
check() {
	local name=$1

	shift
	if "$@"; then
		echo "ok $name ($SECONDS s)"
	else
		echo "not ok $name"
		failed=1
	fi
}

# prints REGEX COMMAND...: the command succeeds, and a line of its output matches.
prints() {
	local regex=$1 output status=0

	shift
	output=$("$@") || status=1
	echo "$output"
	grep -Eq "$regex" <<<"$output" && return "$status"
}

# Without the signing key that DKMS makes for itself, logs, caches, and the largest folders.
files() {
	find / -xdev \( -path '/var/lib/dkms/mok.*' -o -path /var/log -o -path /var/cache \
		-o -path /var/lib/dpkg -o -path /usr/include -o -path /usr/src/linux-\* \) -prune \
		-o -print | sort
}

traces() {
	find /usr/include /var/lib/dpkg -name '*pmcmod*' -o -name '*pmcctl*'
	grep -ls pmcmod /usr/lib/modules/*/modules.* /var/lib/dpkg/status
}

build_example() {
	local flags

	read -ra flags < <(pkgconf --cflags --libs libpmcctl)
	gcc -o region /usr/share/doc/libpmcctl-dev/examples/region.c "${flags[@]}" && ./region
}

sign_by_hand() {
	"/lib/modules/$(uname -r)/build/scripts/sign-file" sha256 \
		/var/lib/dkms/mok.key /var/lib/dkms/mok.pub pmcmod.ko && modinfo -F signer pmcmod.ko
}

# As under Secure Boot. There is no way back.
load_enforcing() {
	echo 1 >/sys/module/module/parameters/sig_enforce && ! insmod pmcmod.ko 2>&1
}

load_as_at_boot() {
	echo pmcmod >/etc/modules-load.d/pmcmod.conf
	/usr/lib/systemd/systemd-modules-load
	rm /etc/modules-load.d/pmcmod.conf
	[ -d /sys/module/pmcmod ]
}

# as_user PROGRAM: what a member of the group "users" is told when counting with it.
as_user() {
	setpriv --reuid nobody --regid nogroup --groups users "$1" stat -e instructions:u true 2>&1
	echo "status $?"
}

grant_perfmon() {
	install -m 750 -g users /usr/bin/pmcctl /run/pmcctl-perfmon &&
		setcap cap_perfmon=ep /run/pmcctl-perfmon &&
		echo 0 >/proc/sys/kernel/nmi_watchdog && as_user /run/pmcctl-perfmon
}

zsh_completes() {
	diff - <(timeout 300 zsh complete.zsh 'pmcctl rel' 'pmcctl stat --per-s' 'pmcctl plan --env=vm' \
		'pmcctl list --model arl-' \
		'pmcctl plan --model=power8 pm_l2_ld_mis' 'pmcctl stat -e cycles,l2_rqsts.mi' |
		sed 's/ *$//') <<-END
			pmcctl release
			pmcctl stat --per-socket
			pmcctl plan --env=vmware
			pmcctl list --model arl-s
			pmcctl plan --model=power8 PM_L2_LD_MISS
			pmcctl stat -e cycles,L2_RQSTS.MISS
		END
}

cd /tmp || exit
depmod 2>/dev/null
ldconfig
files >before

check 'the packages install' dpkg --install ./*.deb
[ $failed = 0 ] || tail -n 30 /var/lib/dkms/pmcmod/*/build/make.log
check 'DKMS built the module' prints "^pmcmod/.*: installed" dkms status
check 'and signed it' prints DKMS modinfo -F signer pmcmod
check 'its key signs another build' prints DKMS sign_by_hand
check 'modprobe finds it' modprobe pmcmod
check 'the versions agree' prints '^pmcctl (.+); pmcmod \1$' pmcctl --version
check 'pmcctl programs' prints L2_RQSTS.MISS pmcctl program 0x3f24
check 'pmcctl counts' prints '^ *[1-9][0-9,]* +0x3f24 +ok' pmcctl read
check 'pmcctl releases' pmcctl release
check 'the descriptions are there' prints 'All requests that miss' pmcctl explain 0x3f24
check 'zsh completes' zsh_completes
check 'the example builds and runs' prints '^instructions: 2000001 ' build_example
check 'a user may not count' prints '^pmcctl: permission: ' as_user pmcctl
check 'except with CAP_PERFMON' prints '^ *[1-9][0-9,]* +instructions:u +ok' grant_perfmon
check 'the module unloads' modprobe --remove pmcmod
check 'systemd loads it' load_as_at_boot
check 'it unloads again' modprobe --remove pmcmod

check 'the packages purge' dpkg --purge pmcmod-dkms pmcctl libpmcctl0 libpmcctl-dev
check 'the same files are left' diff before <(files)
check 'nothing names the packages' diff /dev/null <(traces)
check 'a key that is not enrolled is refused' prints 'Key was rejected by service' load_enforcing
exit $failed
