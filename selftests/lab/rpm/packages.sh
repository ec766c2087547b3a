#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With the lab's RPM tools. ./test provides the variables.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

root=$scratch/root
packages=("${PACKAGES:?}"/*.{x86_64,noarch}.rpm)
version=$(sed -n 's/.*PMCMOD_VERSION "\(.*\)"/\1/p' "$PMCMOD_SRC/include/pmcmod/version.h")

# The root has no packages of a distribution, so it gets their files: a shell and the libraries.
# Its dkms and ldconfig only note how they were called.
make_root() {
	local command

	mkdir -p "$root"/{bin,sbin,lib64,tmp,var/tmp}
	cp /usr/bin/busybox "$root/bin/sh"
	"$PMCMOD_SRC/selftests/lab/copy-libraries" "$root/lib64" /usr/lib/x86_64-linux-gnu \
		libnl-genl-3.so.200 libjansson.so.4 libm.so.6
	for command in dkms ldconfig; do
		printf '#!/bin/sh\necho %s "$@" >>/tmp/calls\n' $command >"$root/sbin/$command"
		chmod +x "$root/sbin/$command"
	done
}

rpm_in_root() {
	: >"$root/tmp/calls"
	rpm --root "$root" --dbpath /var/lib/rpm --nodeps "$@"
}

in_root() {
	LD_LIBRARY_PATH=/lib64 chroot "$root" "$@"
}

dkms_calls() {
	grep ^dkms "$root/tmp/calls" | paste -sd';'
}

files() {
	find "$root" -path "$root/var" -prune -o ! -type d -print | sort
}

is 'there are four packages' 'pmcctl pmcctl-devel pmcctl-runtime pmcmod-dkms' \
	"$(rpm -qp --qf '%{NAME}\n' "${packages[@]}" | sort | xargs)"
rpmlint -r "$PMCMOD_SRC/selftests/lab/rpm/rpmlintrc" "$PACKAGES"/*.rpm >"$scratch/lint" 2>&1
sed -n '/: E: /s/^/# /p' "$scratch/lint"
is 'rpmlint finds no errors' '0 errors' "$(grep -oE '[0-9]+ errors' "$scratch/lint")"
is 'the tool asks for its libraries' 'libjansson.so.4 libnl-3.so.200 libnl-genl-3.so.200' \
	"$(rpm -qp --requires "$PACKAGES"/pmcctl-[0-9]*.x86_64.rpm | grep -oE '^lib(nl|jan)[^(]*' | sort -u | xargs)"

make_root
touch "$root/tmp/calls"
before=$(files)
rpm_in_root --install "${packages[@]}"
is 'they install' 0 $?
is 'DKMS is asked to build the module' "dkms add pmcmod/$version;dkms install pmcmod/$version" "$(dkms_calls)"
is 'the tool has their version' "pmcctl $version" "$(in_root /usr/bin/pmcctl --version | cut -d\; -f1)"
is 'the tool explains an event' 1 \
	"$(in_root /usr/bin/pmcctl explain --model bdx 0x3f24 | grep -cm1 L2_RQSTS.MISS)"
is "and has its vendor's description" true \
	"$(in_root /usr/bin/pmcctl explain --json --model bdx 0x3f24 | jq '[.. | .description? | strings | length > 10] | any')"
# shellcheck disable=SC2016
is 'the library is in lib64' 'libdir=${prefix}/lib64' "$(grep ^libdir "$root/usr/lib64/pkgconfig/libpmcctl.pc")"
gcc -o "$root/tmp/region" "$root"/usr/share/doc/pmcctl-devel*/examples/region.c \
	-I"$root/usr/include" -L"$root/usr/lib64" -lpmcctl
is 'the example builds, and gets an answer from the library' 1 \
	"$(LD_LIBRARY_PATH=/lib64:/usr/lib64 chroot "$root" /tmp/region 2>&1 |
		grep -cE '^(status|no-module|permission|not-exposed|busy): ')"
rm -f "$root/tmp/region"
is "the module's source is whole" '' \
	"$(cd "$PMCMOD_SRC" && diff -r -x '*.o' -x '.*' -x features.h kmod "$root/usr/src/pmcmod-$version/kmod" 2>&1)"

rpm_in_root --upgrade --force "$PACKAGES"/*.noarch.rpm
is 'installing again leaves the module installed' "dkms install pmcmod/$version" \
	"$(dkms_calls | sed 's/.*;//')"
rpm_in_root --erase pmcmod-dkms pmcctl pmcctl-runtime pmcctl-devel
is 'erasing removes the module' "dkms remove pmcmod/$version --all" "$(dkms_calls)"
is 'and every file' "$before" "$(files)"

finish
