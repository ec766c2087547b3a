# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The recipes of ../fetch for the debug kernel, which is built from Debian's source.

recipe_kernel_tools() {
	extend_tools bc bison flex libelf-dev libssl-dev
}

recipe_source() {
	local linux name

	linux=$("$LAB/fetch" "linux-$1")
	read -r name _ <"$linux/origin"
	apt_unpack all <<<"$name"
	mkdir out
	"$LAB/enter" tar -C out -I 'xz -T0' -xf all/usr/src/"$name".tar.xz --no-same-owner \
		--strip-components=1
}

# debug_config ARCH
debug_config() {
	rows debug/common.config
	rows "debug/$1.config"
}

# The objects outlive the recipe, so that a build goes on after an interruption or a new setting.
recipe_debug() {
	local arch=$1 objects=$CACHE/debug-objects-$1 kernel_arch=x86 series=latest source make

	# On POWER, Linux 7.3 upsets lockdep at boot, at the first interrupt that it replays.
	[ "$arch" = amd64 ] || kernel_arch=powerpc series=6.12
	source=$("$LAB/fetch" "source-$series")
	# POWER does not tell lockdep of an NMI. If perf's arrives after interrupts were masked but
	# before lockdep has noted that, this function warns wrongly, so it asks the CPU instead.
	[ "$arch" = amd64 ] || sed -i '/^int perf_event_overflow(/,/^}/ {
		s/lockdep_assert_irqs_disabled()/WARN_ON_ONCE(!irqs_disabled())/
	}' "$source/kernel/events/core.c"
	"$LAB/fetch" kernel-tools >/dev/null
	make=(env -i HOME="$HOME" PATH="$PATH" PMCMOD_CACHE="$CACHE" "$LAB/enter" --kernel
		make -s -C "$source" O="$objects" ARCH="$kernel_arch" LOCALVERSION=-debug
		CROSS_COMPILE="$(triplet "$arch")-" KBUILD_BUILD_USER=lab KBUILD_BUILD_HOST=lab)

	debug_config "$arch" >wanted
	"${make[@]}" KCONFIG_ALLCONFIG="$PWD/wanted" allnoconfig
	! grep -vxFf "$objects/.config" wanted || die "Kconfig refused the settings above"
	say "building the debug kernel for $arch, which takes many minutes"
	"${make[@]}" -j"$(nproc)" vmlinux modules

	mkdir -p out/modules
	cp "$objects/vmlinux" out/
	cp "$objects/include/config/kernel.release" out/release
	find "$objects" -name msr.ko -exec cp -t out/modules {} +
	# With another CC than HOSTCC, this would rebuild kbuild's tools to run on the target.
	"${make[@]}" run-command \
		KBUILD_RUN_COMMAND="CC=\$(HOSTCC) $source/scripts/package/install-extmod-build $PWD/out/headers"
	cp "$objects/.config" out/headers/
	sed -i "1a ARCH := $kernel_arch" out/headers/Makefile
}
