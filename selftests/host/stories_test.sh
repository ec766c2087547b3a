#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The five troubles that pmcmod exists for, as far as they need no hardware.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

for env in kvm powervm; do
	is "POWER8's L2 events are the hypervisor's under $env" "hypervisor-only true" \
		"$(query '.reason, (.message | contains("MMCRC"))' \
			plan --model power8 --env $env PM_L2_LD_MISS)"
	is "explain says so, and shows what they need" "0x426084 hypervisor-only 0x400" \
		"$(query '.events[] | .code, .reason, .registers.MMCRC' \
			explain --model power8 --env $env PM_L2_LD_MISS)"
done
is "bare metal programs them, with a warning" "0x400 1" \
	"$(query '.registers.MMCRC, (.warnings | length)' plan --model power8 PM_L2_LD_MISS)"

is "swapped bytes are caught" "invalid true" \
	"$(query '.reason, (.message | contains("0x3f24 is L2_RQSTS.MISS"))' plan --model bdx r243f)"
is "explain catches them too" "invalid true" \
	"$(query '.reason, (.hint | contains("rff24"))' explain --model bdx r24ff)"
is "--force keeps them as typed" "0x243f 1" \
	"$(query '.events[].code, (.warnings | length)' plan --model bdx --force r243f)"
is "raw codes count beside the fixed counters" "pmc pmc fixed fixed" \
	"$(query '.events[].counter[:-1]' \
		plan --model bdx r3c,rc0,CPU_CLK_UNHALTED.THREAD,INST_RETIRED.ANY)"

is "POWER9's L1 misses count together" "0x400f0 pmc4 0x300f0 pmc3" \
	"$(query '.events[] | .code, .counter' plan --model power9 PM_LD_MISS_L1,PM_ST_MISS_L1)"
is "explain shows the alternative" "0x400f0 pmc3 pmc4" \
	"$(query '.events[] | .alternatives[], .counters[]' explain --model power9 0x3e054)"
is "codes that look alike are different events" "PM_1PLUS_PPC_CMPL PM_1PLUS_PPC_DISP" \
	"$(query '.events[].name' explain --model power9 0x100f2 0x400f2)"

mkdir -p "$scratch"/ppc64/{power8,architected}
echo 'event:0x100f0 counters:0 um:zero minimum:100000 name:OLD_CYCLES : Cycles' \
	>"$scratch/ppc64/architected/events"
printf '%s\n' include:ppc64/architected \
	'event:0x40060 counters:3 um:zero minimum:10000 name:PM_OLD_BR : Branches' \
	>"$scratch/ppc64/power8/events"
printf 'name:zero type:mandatory default:0x0\n\t0x0 none\n' |
	tee "$scratch/ppc64/power8/unit_masks" >"$scratch/ppc64/architected/unit_masks"
pmcctl import --model power8 --catalog "$scratch/catalog" "$scratch/ppc64/power8" >/dev/null
is "OProfile's names resolve in ocount's syntax" \
	"0x100f0 user kernel hypervisor Cycles 0x40060 user Branches" \
	"$(query '.events[] | .code, .modes[], .description' \
		explain --model power8 --catalog "$scratch/catalog" OLD_CYCLES PM_OLD_BR_GRP21:0:0:1)"

while read -r generic name extra; do
	perf=cpu/event=0x2a,umask=0x1,offcore_rsp=$extra/
	is "$generic is $name" "$name 0x12a $extra $perf 0x43012a $extra" \
		"$(query '.events[] | .name, .code, .extra, .perf,
			(.registers | .PERFEVTSEL0, .OFFCORE_RSP_0)' explain --model spr "$generic")"
	is "and back" "$name true" \
		"$(query ".events[] | .name, any(.synonyms[]; . == \"$generic\")" \
			explain --model spr "$perf")"
	is "0x12a lists it" "$extra" \
		"$(query ".events[].candidates[] | select(.name == \"$name\").extra" \
			explain --model spr 0x12a)"
done <<EOF
LLC-loads OCR.DEMAND_DATA_RD.ANY_RESPONSE 0x10001
LLC-load-misses OCR.DEMAND_DATA_RD.L3_MISS 0x3fbfc00001
LLC-stores OCR.DEMAND_RFO.ANY_RESPONSE 0x3f3ffc0002
LLC-store-misses OCR.DEMAND_RFO.L3_MISS 0x3f3fc00002
EOF

finish
