#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Dependencies run one way, by the symbols that each object of the library and the tool uses.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

# Lowest first. A folder may use only itself and those before it.
layers='kmod/plan '$(echo user/lib/{base,target,catalog,import,event,parse,pack,metric,marker,client})
layers+=' '$(echo user/lib/{driver,report,probe,api} user/pmcctl)

# From the sources' names, since a build folder may also hold the objects of files that are gone.
mapfile -t objects < <(cd "$PMCMOD_SRC" && find kmod/plan user/lib user/pmcctl -name '*.c' |
	sed 's/c$/o/')

# "USER PROVIDER" for each pair of objects
(cd "$(dirname "$(command -v pmcctl)")" && nm -APg "${objects[@]}") | awk '
	{ sub(/:$/, "", $1) }
	$3 == "U" { needs[$1, $2] }
	$3 != "U" { provider[$2] = $1 }
	END {
		for (pair in needs) {
			split(pair, part, SUBSEP)
			if (part[2] in provider)
				print part[1], provider[part[2]]
		}
	}' | sort -u >"$scratch/uses"

is "every object takes part" ${#objects[@]} "$(tr ' ' '\n' <"$scratch/uses" | sort -u | wc -l)"
is "no files need each other" "" "$(tsort "$scratch/uses" 2>&1 >/dev/null)"
is "no folder uses a higher one, or lacks a place" "" "$(awk -v layers="$layers" '
	function rank(file, i) {
		for (i = split(layers, layer); i && index(file, layer[i] "/") != 1;)
			i--
		return i
	}
	!rank($2) || rank($1) < rank($2)' "$scratch/uses")"

finish
