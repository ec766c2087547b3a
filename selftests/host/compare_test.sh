#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Access reports: what the rules say, how reports compare, and what is not a report.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

# These two were written by the first release, and must open for ever.
metal=data/report-v1-bdx-metal.json
guest=data/report-v1-bdx-guest.json

status() {
	pmcctl compare "$@" >/dev/null 2>&1
	echo $?
}

# edited FILTER: the name of a copy of the guest's report that jq has changed.
edited() {
	local file

	file=$(mktemp "$scratch/XXXXXX.json")
	jq "$1" $guest >"$file"
	echo "$file"
}

# refused NAME FILE WORDS
refused() {
	is "$1" "2 false true" "$(status $metal "$2") $(query ".ok, (.message | contains(\"$2\") and
		contains(\"$3\"))" compare $metal "$2")"
}

differing='.rows[] | select(.differs).name'
is "version 1 opens" "OFFCORE_RSP_0 OFFCORE_RSP_1 AnyThread events usable events lost" \
	"$(query "$differing" compare $metal $guest)"
is "differences come first" "true false" \
	"$(query '[.rows[].differs] | .[4], (.[5:] | any)' compare $metal $guest)"
is "columns keep the order given" "hypervisor-only ok" \
	"$(query '.rows[] | select(.name == "AnyThread").values[]' compare $guest $metal)"
is "exits as diff does" "0 1 2 2" \
	"$(status $metal $metal) $(status $metal $guest) $(status $metal) $(status $metal missing)"
is "a full disk is trouble" 2 "$(pmcctl compare $metal $guest >/dev/full 2>&1; echo $?)"
is "and is named as the cause" 1 "$(pmcctl compare $metal $guest 2>&1 >/dev/full | grep -c 'No space left')"
is "only -v names the events" "0 1" "$(pmcctl compare $metal $guest | grep -c LLC-load-misses) $(
	pmcctl compare -v $metal $guest | grep -c LLC-load-misses)"
is "Markdown has the table" "| **AnyThread** | ok | hypervisor-only |" \
	"$(pmcctl compare --markdown $metal $guest | grep '^|.*AnyThread')"

while read -r model lost names; do
	pmcctl probe --model "$model" -o "$scratch/metal.json" >/dev/null
	pmcctl probe --model "$model" --env kvm --json >"$scratch/guest.json"
	is "what a $model guest loses" "$names" \
		"$(query "$differing | select(startswith(\"events\") | not)" \
			compare "$scratch"/{metal,guest}.json)"
	# list asks the planner about each event, without any of the probe's reasoning.
	for env in metal kvm; do
		query '.events[] | select(.available | not).name' list --model "$model" --env $env |
			tr ' ' '\n' | sort >"$scratch/$env"
	done
	is "and which $model events" "$(comm -13 "$scratch"/{metal,kvm} | xargs)" \
		"$(query '.groups[].problems[].events[]' compare "$scratch"/{metal,guest}.json |
			tr ' ' '\n' | sort | xargs)"
	[ "$lost" = - ] || is "$lost on $model" "$lost" \
		"$(jq '.pmus[0].events | .total - .usable' "$scratch/guest.json")"
done <<EOF
power8 103 MMCRC
power9 0
power10 0
bdx - OFFCORE_RSP_0 OFFCORE_RSP_1 AnyThread
spr - fixed3 OFFCORE_RSP_0 OFFCORE_RSP_1 FRONTEND
zen4 0 HostOnly GuestOnly
EOF
is "a withheld fixed counter has one status" not-exposed \
	"$(query '.pmus[0].events.lost[] | select(.name == "fixed3").status' probe --model spr --env kvm)"
is "what was not tried is never ok" "false 0" \
	"$(query '.tested, ([.. | .status? | select(. == "ok")] | length)' probe --model adl)"
is "each core type has its part" "cpu_core cpu_atom" "$(query '.pmus[].pmu' probe --model adl)"
is "the remedy suits the hypervisor" true \
	"$(query '.pmus[0].counters[0].remedy | contains("vpmc.enable")' probe --model adl --env vmware)"
is "a report that cannot be saved is an error" false \
	"$(query .ok probe --model bdx -o "$scratch/no/folder")"

dead=$(edited '.pmus[0].counters[1].status = "dead"')
for i in {1..100}; do
	sed "s/\"host\": .*/\"host\": \"node$i\",/; s/\"count\": .*/\"count\": $i/" $guest \
		>"$scratch/fleet-$i"
	ln -s "$PWD/$metal" "$scratch/fleet-m$i"
done
is "a fleet is grouped by access" "100 100 1" \
	"$(query '.groups[] | [.machines[].files[]] | length' compare "$scratch"/fleet-* "$dead")"
is "the order of lost events is no difference" 0 \
	"$(status $guest "$(edited '.pmus[0].events.lost[].events |= reverse')")"
is "another lost event is one" 1 \
	"$(status $guest "$(edited '.pmus[0].events.lost[0].events[0] = "OTHER"')")"
is "later members are ignored" 0 "$(status $guest "$(edited '.later = 1 | .pmus[0].later = []')")"
is "a row that one side lacks is null" "null ok" \
	"$(query '.rows[] | select(.name == "later").values[]' \
		compare $guest "$(edited '.pmus[0].features += [{name: "later", status: "ok"}]')")"

hostile=$(edited '.title = "\u001b[2J<b>" | .pmus[0].features[0].status = "a|b\nc"')
is "a report's text stays text on a terminal" 0 "$(pmcctl compare $metal "$hostile" | grep -c $'\e')"
is "and in Markdown" 2 \
	"$(pmcctl compare --markdown $metal "$hostile" | grep -cF -e '\<b\>' -e '| a\|b\\x0ac |')"

head -c 500 $guest >"$scratch/cut"
: >"$scratch/empty"
pmcctl info --model bdx --json >"$scratch/info"
pmcctl probe --model nothing --json >"$scratch/refusal"
refused "a report cut short" "$scratch/cut" "not an access report"
refused "an empty file" "$scratch/empty" "not an access report"
refused "a folder" "$scratch" "directory"
refused "other JSON" "$scratch/info" "is not \\\"pmcmod-access-report"
refused "a saved refusal" "$scratch/refusal" "there is no model"
refused "a newer format" "$(edited '.format_version = 2')" "format version 2"
for damage in 'del(.format_version)' 'del(.tested)' '.pmus = []' '.pmus += .pmus' \
	'.pmus[0].features = 1' '.pmus[0].counters[0].status = 1' '.pmus[0].events.usable += 1' \
	'.pmus[0].events.lost[0].events[0] = null' '.pmus[0].counters[0] += {cause: "x", events: [1]}'; do
	refused "damage: $damage" "$(edited "$damage")" damaged
done

finish
