# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the benchmarks' scripts share. Source the lab's common.sh first.

# bench_build ARCH ARGUMENT...: builds pmcctl, and then these targets of bench.mk, with the lab's tools.
bench_build() {
	local arch=$1 prefix

	shift
	prefix=$(triplet "$arch")-
	"$LAB/build" "user-$arch"
	env -u MAKEFLAGS -u MAKELEVEL -u CFLAGS -u CPPFLAGS -u LDFLAGS "$LAB/enter" \
		make -s -C "$TOP" quiet= O="$OUT/$arch" CC="${prefix}gcc" AR="${prefix}ar" \
		PKG_CONFIG="${prefix}pkg-config" "$@"
}
