#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On an architecture without the module. ./test provides the variables.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

# HEADERS are for amd64, so any attempt at the module would fail.
env -u MAKEFLAGS -u MAKELEVEL -u CFLAGS -u CPPFLAGS -u LDFLAGS \
	PKG_CONFIG_LIBDIR="/usr/lib/$TRIPLET/pkgconfig" make -s -j"$(nproc)" -C "$PMCMOD_SRC" quiet= \
	WERROR=1 O="$BUILT" KDIR="$HEADERS" CC="$TRIPLET-gcc" AR="$TRIPLET-ar" >"$scratch/make" 2>&1
is 'make succeeds, and says why there is no module' \
	"0 pmcmod.ko was not built: it runs on x86-64 and 64-bit POWER only." "$? $(<"$scratch/make")"

refusal='pmcctl: unsupported: pmcmod counts on x86-64 and POWER only'
for command in 'program cycles' read stop start reset release status probe 'stat true' info list \
	'explain cycles' 'plan cycles'; do
	read -ra words <<<"$command"
	pmcctl "${words[@]}" >"$scratch/out" 2>&1
	status=$? expected=1
	[ "${words[0]}" != stat ] || expected=125
	is "$command says why not" "$expected $refusal" "$status $(grep -v '^  ' "$scratch/out")"
done

for model in bdx spr lnl zen4 power8 power9 power10; do
	mapfile -t events < <("$NATIVE" list --json --model $model |
		jq -r '.events[] | select(.available).name' | awk 'NR % 10 == 0')
	for command in info list probe "explain ${events[*]}"; do
		read -ra words <<<"$command --json --model $model"
		is "${words[0]} for $model is as on amd64" "$("$NATIVE" "${words[@]}" | cksum)" \
			"$({ pmcctl "${words[@]}" || echo failed; } | cksum)"
	done
done

finish
