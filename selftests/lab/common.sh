# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the lab's scripts on the host share.

set -euo pipefail
shopt -s inherit_errexit

LAB=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
TOP=$(realpath "$LAB/../..")
CACHE=$(realpath -m "${PMCMOD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pmcmod}")
OUT=$(realpath -m "${LAB_OUT:-$TOP/build/lab}")

KERNELS=(6.1 6.12 latest)
X86_KERNELS=(5.10)
DEBUG_KERNELS=(debug rt)

say() {
	echo "lab: $*" >&2
}

die() {
	say "$@"
	exit 1
}

# triplet ARCH: the prefix of the tools that build for a Debian architecture.
triplet() {
	case $1 in
	amd64) echo x86_64-linux-gnu ;;
	ppc64el) echo powerpc64le-linux-gnu ;;
	*) die "unknown architecture '$1': use amd64 or ppc64el" ;;
	esac
}

check_kernel() {
	local known="${X86_KERNELS[*]} ${KERNELS[*]} ${DEBUG_KERNELS[*]}"

	[[ $1 != *' '* && " $known " == *" $1 "* ]] ||
		die "unknown KERNEL '$1': use one of $known"
}

# lock FILE: waits for FILE's lock and holds it until this shell or subshell ends.
lock() {
	local fd

	mkdir -p "$(dirname "$1")"
	exec {fd}>"$1"
	flock "$fd"
}

check_jobs() {
	[[ ${JOBS:=2} =~ ^[1-9][0-9]*$ ]] || die "JOBS must be a number, not '$JOBS'"
}

# start COMMAND...: runs it in the background once fewer than JOBS others are running, and counts it in
# "started".
start() {
	while [ "$(jobs -rp | wc -l)" -ge "$JOBS" ]; do
		wait -n || true
	done
	"$@" &
	started=$((${started-0} + 1))
}

# rows FILE: a table's lines, without comments.
rows() {
	sed -E '/^\s*(#|$)/d' "$LAB/$1"
}

# profile NAME: sets arch, machine, cpu, host_kernel and vpmu from the table of profiles. Only a
# machine that runs a KVM guest has a host_kernel.
profile() {
	local name

	while read -r name arch host_kernel machine cpu vpmu; do
		host_kernel=${host_kernel#-}
		[ "$name" != "$1" ] || return 0
	done < <(rows profiles)
	die "unknown PROFILE '$1': use one of $(rows profiles | cut -f1 | xargs)"
}

kvm_profiles() {
	rows profiles | cut -f1 | grep -e '-kvm$' | xargs
}

# machine_parts KERNEL: the parts of ./build, beside user space, that the last profile needs.
machine_parts() {
	printf '%s\n' "module-$1-$arch" ${host_kernel:+"module-$host_kernel-$arch"} ${vpmu:+vpmu} | uniq
}
