# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The recipe of ../fetch for architectures that pmcmod does not support.

recipe_port_tools() {
	extend_tools qemu-user gcc-{arm-linux-gnueabihf,s390x-linux-gnu} libc6-dev-{armhf,s390x}-cross
	find out/usr/bin -name 'qemu-*' ! -name qemu-arm ! -name qemu-s390x -delete

	# Nothing else needs these architectures' index, so it is kept apart.
	local APT=$PWD/apt

	apt_configure
	sed -i '/^deb .* trixie main/!d' "$APT/sources.list"
	sed -i 's/"ppc64el";/"armhf"; "s390x";/' "$APT/apt.conf"
	lab_apt get -qq --error-on=any update
	printf '%s\n' {libnl{,-genl}-3-{200,dev},libjansson{4,-dev}}:{armhf,s390x} | apt_unpack all
	cp -a all/usr/lib/*-linux-* out/usr/lib/
}
