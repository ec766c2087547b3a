#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual agrees with pmcctl, and none of its examples escapes the tests.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh
# shellcheck source=selftests/common/manual.sh
. ./manual.sh

cd data/import || exit
pages=("$PMCMOD_SRC"/{README.md,docs/*.md,docs/dev/*.md})

for page in "${pages[@]}"; do
	for line in $(examples "$page"); do
		rm -rf "$XDG_DATA_HOME"
		is "${page##*/}:$line" "$(example "$page" "$line")" "$(example "$page" "$line" | replay '$')"
	done
done
is 'there are such examples' 1 $((KTAP_TESTNO > 10))

is 'no command or message is shown outside an example' '' \
	"$(awk '/^```/ { tested = /console/ } !tested && /^ *([$#] pmcctl [a-z]+ -|\$ pmcctl|pmcctl: )/ {
		print FILENAME ":" FNR }' "${pages[@]}")"
is 'the lab runs those that need the module' \
	"$(sed -n 's/^<!-- lab: \(.*\) -->$/\1/p' "${pages[@]}" | sort -u)" \
	"$(awk '!/^#/ && /[ \t]manual( |$)/ { print $1 }' "$PMCMOD_SRC/selftests/lab/matrix" | sort -u)"

# shellcheck disable=SC2016
is 'each reason for a refusal has an example' \
	"$(sed -n '/^### Reasons/,/^### Examples/s/^| `\([a-z-]*\)` |.*/\1/p' "$PMCMOD_SRC/docs/output.md" | sort)" \
	"$(sed -n '/^pmcctl: note/d; s/^pmcctl: \([a-z-]*\): .*/\1/p' "$PMCMOD_SRC/docs/output.md" | sort -u)"

# The table of slips in events.md
while read -r model typed verdict word; do
	is "$typed on $model" "$verdict true" \
		"$(query ".reason // \"warning\", ([.message, .hint, .warnings[]] | join(\" \") |
			contains(\"$word\"))" plan --model "$model" "$typed")"
done <<END
bdx r243f invalid r3f24
zen4 r1c7 warning r1000000c7
power9 0x100f4 warning PM_FLOP
spr r12a invalid explain
bdx L2_RQSTS.MIS unknown-event L2_RQSTS.MISS
bdx PM_LD_MISS_L1 unknown-event power9
bdx stalled-cycles-backend unsupported stalled-cycles-backend
bdx uncore_imc/event=0x4/ unsupported perf
bdx page-faults unsupported perf
bdx sched:sched_switch unsupported perf
bdx cycles:p warning plain
bdx MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4 unsupported perf
bdx PAPI_L1_DCM unsupported -M
END

# As GitHub makes them of headings
anchors() {
	sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\n-'
}

is 'every link leads somewhere' '' "$(for page in "${pages[@]}"; do
	grep -oP '\]\(\K(?!https?:)[^)]+' "$page" | while IFS='#' read -r file anchor; do
		target=${file:+${page%/*}/$file}
		[ -e "${target:=$page}" ] && { [ -z "$anchor" ] || anchors "$target" | grep -qxe "$anchor"; } ||
			echo "${page##*/}: $file#$anchor"
	done
done)"
is 'the README lists every page' '' "$(for page in "${pages[@]:1}"; do
	grep -q "^| .*(${page#"$PMCMOD_SRC"/})" "${pages[0]}" || echo "${page##*/}"
done)"

finish
