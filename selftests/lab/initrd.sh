# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# For ./boot: the files that a machine finds in its initrd.

# Each test holds the event tables, so a machine carries only those that it is to run.
stage_tests() {
	local file name

	for file in "$OUT/$arch/tests"/*; do
		name=${file##*/}
		[[ -n $CARRY && $name == *_test* && " $CARRY " != *" ${name%%_test*} "* ]] || cp -r "$file" "$1"
	done
}

# stage ROOT PROFILE KERNEL MARKER: what every machine holds: /init, /usr/bin/pmcctl, the modules and
# /root, its working directory.
stage() (
	local root=$1 module=$OUT/module-$3-$arch linux

	linux=$("$LAB/fetch" "kernel-$3-$arch")
	lock "$OUT/lock"
	mkdir -p "$root"/{etc,lab,root/selftests,usr/bin}
	cp "$LAB/guest/init" "$root/"
	cp "$LAB/run-tests" "$OUT/$arch/pmcctl" "$root/usr/bin/"
	cp -r "$linux/modules" "$root/lab/"
	[ -n "$vpmu" ] || cp "$module-peek/peek.ko" "$root/lab/modules/"
	cp "$module/pmcmod.ko" "$root/root/"
	[ "$BUILD" = product ] || stage_tests "$root/root/selftests"
	[ "$3" != debug ] || cp "$LAB/debug/verdict" "$root/lab/"
	# shellcheck disable=SC2086
	[ -z "$FILES" ] || cp -rL $FILES "$root/root/"
	cat >"$root/lab/config" <<-END
		export LAB_PROFILE=$2 LAB_KERNEL=$3 LAB_FAULT=$FAULT
		marker=$4
	END
)

# archive ROOT PIECE...: prints an initrd of the pieces that every machine has, these, and ROOT.
archive() {
	local layers layer

	# shellcheck disable=SC2086
	layers=$("$LAB/fetch" "guest-$arch" ${PIECES-} "${@:2}")
	while read -r layer; do
		(cd "$layer" && find . | "$LAB/enter" cpio --quiet -o -H newc -R 0:0)
	done <<<"$layers"$'\n'"$1"
}

# script_initrd MARKER: prints the initrd of the machine that runs RUN.
script_initrd() {
	local root=$work/root

	# shellcheck disable=SC2153 # The environment has KERNEL.
	stage "$root" "$PROFILE" "$KERNEL" "$1"
	[ -z "$RUN" ] || install -m755 "$RUN" "$root/lab/script"
	[ -z "$host_kernel" ] || cp "$LAB/guest/on-host" "$root/usr/bin/"
	archive "$root"
}

# Prints the initrd of a KVM host, which holds its guest's kernel and initrd.
kvm_host_initrd() {
	local root=$work/host

	stage "$root" "${PROFILE%-kvm}-metal" "$host_kernel" "$marker"
	cp "$kernel"/kvm/* "$root/lab/modules/"
	cp "$LAB/guest/kvm-host" "$root/lab/"
	[ -z "$RUN" ] || ln -s kvm-host "$root/lab/script"
	[ -z "$HOST" ] || cp "$HOST" "$root/lab/host-script"

	mkdir "$root/lab/guest"
	cp "$("$LAB/fetch" "kernel-$KERNEL-$arch")/vmlinux" "$root/lab/guest/"
	script_initrd "$marker-guest" >"$root/lab/guest/initrd"
	kvm_guest_options >"$root/lab/guest/options"
	archive "$root" "vmm-$arch"
}

# Prints the initrd of the machine that QEMU emulates. POWER's bare-metal machines take at most
# 128 MiB; the long window finds the files that a host and its guest have in common.
initrd() {
	if [ -z "$host_kernel" ]; then
		script_initrd "$marker"
	elif [ "$arch" = ppc64el ]; then
		kvm_host_initrd | "$LAB/enter" zstd --fast --long=27 --no-check
	else
		kvm_host_initrd
	fi
}
