#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pmcctl import: each format, files as people save them, and bad files.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

data=$PWD/data/import
bdx=$data/perfmon/BDX/events/bdx_core.json
catalog=$scratch/catalog

# stored ARGUMENT...: what importing puts into a new catalog.
stored() {
	rm -rf "$scratch/new"
	pmcctl import --catalog "$scratch/new" "$@" >/dev/null 2>&1 ||
		echo "failure $BASHPID, unlike any other"
	(cd "$scratch/new" && grep -v '^pmcctl-[a-z]* 1$' -- * /dev/null)
}

# refused NAME PATTERN ARGUMENT...: the import fails with this message, and changes nothing.
refused() {
	local name=$1 pattern=$2 before message status

	shift 2
	before=$(cksum "$catalog"/* && ls -A "$catalog")
	message=$(timeout 60 pmcctl import --catalog "$catalog" "$@" 2>&1)
	status=$?
	[[ ! $message =~ $pattern ]] || message=$pattern
	is "$name" "1 $pattern $before" "$status $message $(cksum "$catalog"/* && ls -A "$catalog")"
}

# refused_text NAME PATTERN MODEL FILE TEXT
refused_text() {
	mkdir -p "$(dirname "$scratch/bad/$4")"
	printf '%b' "$5" >"$scratch/bad/$4"
	refused "$1" "$2" --model "$3" "$scratch/bad/$4"
	rm "$scratch/bad/$4"
}

is "Intel's JSON" 'bdx.txt:L2_RQSTS.RFO_HIT 0x4224 counters=0xf
bdx.txt:T.FIXED 0x200 counters=0x200000000
bdx.txt:T.LATENCY 0x1cd extra=0x20 counters=0x8 taken-alone precise
bdx.txt:T.PLAIN 0x3f24 counters=0xf smt-off=0xff : Two lines, a \x1b[31m colour and a wombat
bdx.txt:T.READ.ANY 0x1b7 extra=0x10001 counters=0xf
bdx.txt:T.STALLS 0xaa4010e counters=0x4 deprecated' "$(stored --model bdx "$bdx")"
is "a mapfile with --model" "$(stored --model bdx "$bdx")" "$(stored --model bdx "$data/perfmon")"
is "a model's folder" "$(stored --model bdx "$bdx")" "$(stored --model bdx "$data/perfmon/BDX")"
is "a mapfile's core types" 'adl-atom.txt:T.BOTH 0x1b7 extra=0x10001
adl-core.txt:T.BOTH 0x12a extra=0x10002' "$(stored "$data/perfmon/mapfile.csv" | grep -v ^bdx)"
is "core types by file name" "$(stored --model adl "$data/perfmon")" \
	"$(stored --model adl "$data"/perfmon/ADL/events/*)"
is "--core-type" adl-atom.txt \
	"$(stored --model adl --core-type cpu_atom "$bdx" | cut -d: -f1 | uniq)"
is "a missing file is a warning" true \
	"$(query '.warnings[0] | test("absent.json")' import --catalog "$scratch/new" "$data/perfmon")"
cp -r "$data/perfmon" "$scratch/typo"
sed -i 's/,core,/,kore,/' "$scratch/typo/mapfile.csv"
is "so is an unknown type" true \
	"$(query '.warnings[0] | test("kore")' import --catalog "$scratch/new" "$scratch/typo")"
is "perf's pmu-events" 'lnl-atom.txt:T.APART 0x100000002c4
lnl-core.txt:T.FOLDED 0x100000002c4
power9.txt:PM_T 0x3e054
zen3.txt:t.three 0x20000048f
zen4.txt:t.four 0xc0' "$(stored "$data/pmu-events" | grep -v '^[^:]*metrics' | grep '^[a-z]')"
is "uncore events are counted" 1 \
	"$(query .skipped import --catalog "$scratch/new" --model lnl "$data/pmu-events")"
is "OProfile's unit masks" 'bdx.txt:issued 0x10e min-period=0x1e8483 : Issued
bdx.txt:issued.any 0x10e min-period=0x1e8483 : Operations issued
bdx.txt:issued.few 0x1080010e min-period=0x1e8483 : Cycles with under 16
bdx.txt:pending 0x148 counters=0x4 min-period=0x1e8483 : Pending' \
	"$(stored --model bdx "$data/oprofile/x86-64/broadwell/unit_masks")"

# Story D: OProfile's POWER8 files import, old names resolve, and ocount's syntax works.
power8=(--model power8 --catalog "$catalog")
is "story D: changed codes are reported" "6 1 CYCLES 0x1e 0x100f0 PM_BR_2PATH 0x20036 0x40036" \
	"$(query '(.tables[] | .events, .new), (.changed[] | .name, .old_code, .code)' \
		import "${power8[@]}" "$data/oprofile/ppc64/power8")"
is "story D: a second import changes nothing" "0 0" \
	"$(query '.tables[].new, (.changed | length)' import "${power8[@]}" "$data/oprofile/ppc64/power8")"
is "story D: the names resolve" "0x100f0 0x40036 0x2000a 0x40002 0x300f0" \
	"$(query '.events[].code' explain "${power8[@]}" cycles PM_BR_2PATH PM_OURS_GRP7 \
		PM_PPC_CMPL:0:0:1 PM_ST_MISS_L1_GRP12)"
is "story D: counters:3 is PMC4" pmc4 "$(query '.events[].counter' plan "${power8[@]}" PM_PPC_CMPL)"
is "story D: an imported event obeys the hypervisor" hypervisor-only \
	"$(query .reason plan "${power8[@]}" --env powervm PM_L2_LD_MISS)"
is "story D: descriptions" 'Done: on "PMC4"' \
	"$(query '.events[].description' list "${power8[@]}" 'PM_PPC_CMP[L]')"

pmcctl import --model bdx "$bdx" >/dev/null
pmcctl import --model bdx "$data/oprofile/x86-64/broadwell" >/dev/null
is "imports add up in the default catalog, and win" "0x4224 0x148 0x3f24" \
	"$(query '.events[].code' explain --model bdx l2_rqsts.rfo_hit pending L2_RQSTS.MISS)"
is "--catalog takes its place" 0xc224 \
	"$(query '.events[].code' explain --model bdx --catalog "$catalog" l2_rqsts.rfo_hit)"
pmcctl import --model GenuineIntel-6-FE-1 "$bdx" >/dev/null
is "an unknown model's events are for all its steppings, and no other model" "1 0" \
	"$(for id in FE-2 FD-1; do query '.events | length' list --model GenuineIntel-6-$id wombat; done | xargs)"

for i in 1 2 3 4 5 6 7 8; do
	pmcctl import --model zen4 --catalog "$scratch/race" \
		<(echo "[{\"EventName\": \"race$i\", \"EventCode\": $i}]") >/dev/null &
done
wait
is "simultaneous imports lose nothing" 8 "$(grep -c ^race "$scratch/race/zen4.txt")"

everything() {
	stored "$1/perfmon" "$1/pmu-events" && stored --model power8 "$1/oprofile/ppc64/power8" &&
		stored --model bdx "$1/oprofile/x86-64/broadwell"
}

plain=$(everything "$data")
while read -r name script; do
	rm -rf "$scratch/saved"
	cp -r "$data" "$scratch/saved"
	find "$scratch/saved" -type f -exec sed -zi "$script" {} +
	is "saved with $name" "$plain" "$(everything "$scratch/saved")"
done <<'END'
CRLF s/\n/\r\n/g
CR s/\n/\r/g
BOM s/^/\xef\xbb\xbf/
blank-lines s/^\|\n/\n\n \n/g
stray-spaces s/\n/ \t\n  /g
no-break-spaces s/ /\xc2\xa0/g
no-last-newline s/\n$//
END

good='{"EventName": "A", "EventCode": "1"}'
refused_text "broken JSON" 'x.json:2: bad JSON' bdx x.json "[$good,\n{]"
refused_text "a bad number" "x.json:3: B: UMask has '0xZ'" bdx x.json \
	"{\"Events\": [\n$good,\n{\"EventName\": \"B\", \"UMask\": \"0xZ\"}]}"
refused_text "one name, two codes" 'x.json:2: a: .*twice' bdx x.json \
	"[$good,\n{\"EventName\": \"a\", \"EventCode\": \"2\"}]"
refused_text "no code" 'x.json:1: A: EventCode is missing' zen4 x.json '[{"EventName": "A"}]'
refused_text "a name that cannot be typed" 'x.json:1: .*is no event name' bdx x.json \
	'[{"EventName": "A 0x1\\nB", "EventCode": "1"}]'
refused_text "no events" 'x.json holds no core events' bdx x.json '[]'
refused_text "UTF-16" 'x.json:1: .*UTF-16' bdx x.json '\xff\xfe[\0]\0'
refused_text "a short row" 'mapfile.csv:2: a row needs' bdx mapfile.csv '\nGenuineIntel-6-4F,v1\n'
refused_text "a pattern that explodes" 'mapfile.csv:1: .*no pattern' bdx mapfile.csv \
	'((a{999}){999}){999},v1,x,core'
# Each level doubles the memory that the pattern takes. These are small enough to fail safely.
for pattern in '((a+)+)+' 'a+?+?+' 'a+*+' '(a+){9}' 'a{9}+' '((a+)?)+'; do
	refused_text "nested repeats, $pattern" 'mapfile.csv:1: .*no pattern' bdx mapfile.csv \
		"$pattern,v1,x,core"
done
refused_text "an optional group is a pattern" 'mapfile.csv:1: cannot open' bdx mapfile.csv \
	'GenuineIntel-6-4F(-[0-9]+)?,v1,x,core'
refused_text "a bad OProfile code" "events:2: 'xyz' is no event code" power8 a/b/events \
	'#\nevent:xyz name:A'
refused_text "an unknown unit mask" "events:1: 'm' is no unit mask" bdx a/b/events \
	'event:1 um:m name:A'
refused_text "an include loop" 'events:1: the includes form a loop' power8 a/b/events 'include:a/b'
refused_text "a missing include" 'events:1: cannot open .*a/c/events' power8 a/b/events 'include:a/c'
refused_text "an include outside the tree" 'events:1: .* is no folder below' power8 a/b/events \
	'include:../a'
refused "Intel's file for POWER" 'bdx_core.json:4: T.PLAIN: .*POWER8 lacks' --model power8 "$bdx"
refused "POWER's file for Intel" 'core.json:1: PM_T: the event code 0x3e054 is too large' \
	--model bdx "$data/pmu-events/arch/powerpc/power9"
refused "a hybrid CPU's file without a core type" 'Add --core-type' --model adl "$bdx"
refused "OProfile's events from a pipe" 'is no JSON.* from a pipe.*name their folder' --model bdx \
	<(cat "$data/oprofile/x86-64/broadwell/events")
refused "a good file, then a missing one" 'cannot open .*nothing' --model bdx "$bdx" "$scratch/nothing"
refused "endless input" 'larger than the limit of 16 MiB' --model bdx /dev/zero
seq -f 'event:1 name:E%.0f' 65537 >"$scratch/many"
refused "too many events" 'many:65537: more events than the limit' --model power9 "$scratch/many"
sed -i '$d' "$scratch/many"
refused "too many beside the built-in ones" 'built-in.*limit of 65536' --model power9 "$scratch/many"
is "which makes no folder" "false no" "$(query .ok import --model power9 --catalog "$scratch/unmade" \
	"$scratch/many") $([ -e "$scratch/unmade" ] || echo no)"
room=$((65536 - $(query '.events | length' list --model power9)))
head -$room "$scratch/many" >"$scratch/most"
pmcctl import --model power9 --catalog "$scratch/full" "$scratch/most" >/dev/null
is "a catalog that is just full can be read" E$room \
	"$(query '.events[0].name' explain --model power9 --catalog "$scratch/full" E$room)"
is "and takes no more" false "$(query .ok import --model power9 --catalog "$scratch/full" \
	<(echo 'event:1 name:LAST'))"
for i in {1..17}; do
	mkdir -p "$scratch/deep/a/$i"
	echo "include:a/$((i + 1))" >"$scratch/deep/a/$i/events"
done
refused "includes too deep" 'limit of 16 levels' --model power8 "$scratch/deep/a/1"

# zen4 is the last table written, so the others have their drafts by then.
echo 'pmcctl-events 2' >"$catalog/zen4.txt"
refused "a newer format" 'zen4.txt:1: .*format version 2' "$data/pmu-events/arch/x86"
is "nor is a newer format read" unsupported "$(query .reason list --model zen4 --catalog "$catalog")"
is "a catalog that does not exist" false "$(query .ok list --model zen4 --catalog "$scratch/nothing")"

finish
