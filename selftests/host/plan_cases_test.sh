#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Event sets with known verdicts and register values, through pmcctl plan. The expected
# values are model-labelled, from Linux's drivers and the vendors' event lists.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

# on MODEL 'ENV...' [OPTION...]: where the checks that follow plan.
on() {
	model=$1 envs=$2
	shift 2
	options=("$@")
}

ask() {
	query "$1" plan --model "$model" --env "$env" "${options[@]}" "${@:2}"
}

# plans 'FACT...' EVENT...: a fact is CODE, CODE@COUNTER, REGISTER=VALUE or "warns".
# Without "warns", the planner must give no warning.
plans() {
	local facts

	facts=$(jq -cn --arg facts "$1" '$facts | split(" ")')
	shift
	for env in $envs; do
		is "$model $env: $*" planned "$(ask "$facts as \$want | if .ok then
			[(.events[] | .code, .code + \"@\" + .counter),
			 (.registers | .. | objects | to_entries[] | \"\(.key)=\(.value)\"),
			 (.warnings[] | select(test(\"MMCRC|SMT|TakenAlone\")) | \"warns\")] as \$got |
			(\$want - \$got)[], (\$got - \$want | .[] | select(. == \"warns\")), \"planned\"
			else .message end" "$@")"
	done
}

# refuses REASON EVENT...
refuses() {
	for env in $envs; do
		is "$model $env refuses ${*:2}" "$1 true" "$(ask '.reason, .hint != ""' "${@:2}")"
	done
}

# says PATTERN EVENT...: what the refusal's message and hint match.
says() {
	for env in $envs; do
		is "$model $env explains ${*:2}" true \
			"$(ask ".message + \" \" + .hint | test(\"$1\")" "${@:2}")"
	done
}

on GenuineIntel-6-4F metal
for spelling in 0x3f24 r3f24 L2_RQSTS.MISS L2_RQSTS:MISS 0x533f24 cpu/event=0x24,umask=0x3f/; do
	plans '0x3f24@pmc0 PERFEVTSEL0=0x433f24 GLOBAL_CTRL=0x1' $spelling
done
says 0x3f24 r243f
says 0xff24 r24ff
plans 0x243f --force r243f
plans 0xff24 rff24
plans '0x3c@pmc0 0xc0@pmc1' r03c r00c0
plans '0x3c@fixed1 0xc0@fixed0 FIXED_CTR_CTRL=0x12 GLOBAL_CTRL=0x300000000' cycles:k instructions:u
plans '0x3c@fixed1 0x3c@pmc0' cycles cycles
plans 0x180010e UOPS_ISSUED.STALL_CYCLES
plans 0xc224 L2_RQSTS.RFO_HIT
plans 0x20003c CPU_CLK_UNHALTED.THREAD_P_ANY
plans '0x3f24 0xff24 0xc0 0x148@pmc2' r3f24 rff24 r00c0 L1D_PEND_MISS.PENDING
refuses conflict r3f24 rff24 r00c0 r003c r00c4
plans '0x1b7 0x1bb OFFCORE_RSP_0=0x3fbfc00091 OFFCORE_RSP_1=0x3fbfc00002' \
	OFFCORE_RESPONSE.{ALL_DATA_RD,DEMAND_RFO}.LLC_MISS.ANY_RESPONSE
refuses unsupported MEM_TRANS_RETIRED.LOAD_LATENCY_GT_32
plans 0x30000003c@pmc2 cpu/event=0x3c,in_tx=1,in_tx_cp=1/
refuses invalid 0x83f24
on bdx metal --smt off
plans '0x3f24 0xff24 0xc0 0x3c 0xc4@pmc4' r3f24 rff24 r00c0 r003c r00c4
refuses conflict r3f24:u rff24:u r00c0:u r003c:u r00c4:u
says 'pmc4-7.*user mode' UOPS_EXECUTED_PORT_PORT_4:PMC4
on bdx 'kvm xen vmware'
plans 0x3f24 0x3f24
refuses hypervisor-only CPU_CLK_UNHALTED.THREAD_P_ANY
refuses hypervisor-only 0x203f24
refuses invalid cpu/event=0x24,umask=0x3f,pc=1/
says 'AnyThread.*bit 21 of PERFEVTSEL.*(KVM|Xen|VMware)' 0x203f24
on GenuineIntel-6-3F metal
plans '0x20d1 warns' MEM_LOAD_UOPS_RETIRED.L3_MISS
on GenuineIntel-6-3F metal --smt off
plans 0x20d1 MEM_LOAD_UOPS_RETIRED.L3_MISS
on GenuineIntel-6-5E metal
plans '0x3f24 0xff24 0xc4 0xc5' r3f24 rff24 r00c4 r00c5
plans 'PERFEVTSEL0=0x4301c6 FRONTEND=0x12' FRONTEND_RETIRED.L1I_MISS
refuses invalid r01c6
on GenuineIntel-6-6A metal
refuses invalid 0x20003c
plans '0x8d1 0x10d1 0xe124 0x2124 GLOBAL_CTRL=0xf' r08d1 r10d1 re124 r2124

on GenuineIntel-6-8F metal
plans '0x12a OFFCORE_RSP_0=0x10001' LLC-loads
plans '0x12a OFFCORE_RSP_0=0x10001' cpu/config=0x12a,config1=0x10001/
for spelling in LLC-load-misses OCR.DEMAND_DATA_RD.L3_MISS \
	cpu/event=0x2a,umask=0x01,offcore_rsp=0x3fbfc00001/; do
	plans 'PERFEVTSEL0=0x43012a OFFCORE_RSP_0=0x3fbfc00001' $spelling
done
plans '0x12a OFFCORE_RSP_0=0x3f3ffc0002' LLC-stores
plans '0x12a OFFCORE_RSP_0=0x3f3ffc0002' OCR.DEMAND_RFO.ANY_RESPONSE
plans '0x12a OFFCORE_RSP_0=0x3f3fc00002' LLC-store-misses
refuses invalid r12a
plans '0x12a@pmc0 0x12a@pmc1 0x12b@pmc2 OFFCORE_RSP_0=0x10001 OFFCORE_RSP_1=0x3fbfc00001' \
	LLC-loads OCR.DEMAND_DATA_RD.ANY_RESPONSE LLC-load-misses
says 'OFFCORE_RSP_0, OFFCORE_RSP_1.*fewest sets that would do are 2' LLC-{load,store}{s,-misses}
refuses invalid cpu/event=0x2a,umask=1,offcore_rsp=0x4000010001/
refuses conflict r3f24 rff24 r2124 r2224 r2424
says '^r3f24, rff24, r2124, r2224, r2424: .*pmc0-3' rc4 r3f24 rff24 r2124 r2224 r2424
plans 0x2a4 TOPDOWN.BACKEND_BOUND_SLOTS
plans '0x1c6 FRONTEND=0x601006' FRONTEND_RETIRED.LATENCY_GE_16
refuses conflict FRONTEND_RETIRED.{DSB_MISS,LATENCY_GE_16}
plans '0x1c6 0x3f24 FRONTEND=0x11 warns' FRONTEND_RETIRED.DSB_MISS L2_RQSTS.MISS
on spr kvm
refuses not-exposed LLC-load-misses
refuses not-exposed TOPDOWN.SLOTS
says TOPDOWN.SLOTS_P TOPDOWN.SLOTS
plans '0x412e 0x3f24' LONGEST_LAT_CACHE.MISS L2_RQSTS.MISS

on GenuineIntel-6-97 metal
plans '0x12a OFFCORE_RSP_0=0x10002' cpu_core/OCR.DEMAND_RFO.ANY_RESPONSE/
plans '0x1b7 0x2b7 OFFCORE_RSP_0=0x3f84400001 OFFCORE_RSP_1=0x10001' \
	cpu_atom/OCR.DEMAND_DATA_RD.{L3_MISS,ANY_RESPONSE}/
plans '0x1b7 OFFCORE_RSP_0=0x800000010000' cpu_atom/OCR.FULL_STREAMING_WR.ANY_RESPONSE/
refuses unknown-event cpu_atom/TOPDOWN.SLOTS/
is 'each core type has its own code and registers' 'cpu_core 0x11c4 cpu_atom 0x7ec4 0x437ec4' \
	"$(ask '(.events[] | .pmu, .code), .registers.cpu_atom.PERFEVTSEL0' BR_INST_RETIRED.COND)"
on adl kvm
refuses not-exposed instructions
on GenuineIntel-6-BD metal
plans 0x100000000c4 cpu_core/BR_INST_RETIRED.COND_TAKEN_FWD/
on GenuineIntel-18-1 metal
plans '0x1d6 OMR_0=0xff03f000000001' cpu_core/MEM_LOAD_L2_MISS_RETIRED.L3_MISS/
plans '0x1b7@pmc0 0x2b7@pmc1 OMR_0=0x5 OMR_1=0x5' cpu_atom/config=0x1b7,config1=5/{,}

on AuthenticAMD-25-1 metal
plans 0xc0 ex_ret_instr
plans 0x20000048f cpu/event=0x28f,umask=0x04/
plans '0xff03@pmc0 PERFEVTSEL1=0xf004000ff' fp_ret_sse_avx_ops.all
refuses invalid 0x2000c0
plans 0x100000000c0 0x100000000c0
on zen3 kvm
refuses hypervisor-only 0x200000000c0
on AuthenticAMD-25-11 metal
plans 'PERFEVTSEL0=0x4300c0 GLOBAL_CTRL=0x1' ex_ret_instr

on power8 guest
refuses hypervisor-only 0x426084
on power8 metal
plans '0x426084@pmc2 MMCR1=0x600000000840000 MMCRC=0x400 warns' 0x426084
on power8 'metal guest'
plans '0x26084@pmc2 MMCR1=0x600000000840000 MMCRA=0x40000000000 MMCR2=0x0' 0x26084
on power8 guest
refuses hypervisor-only 0x226084
on power8 metal
plans 'MMCRC=0x200 warns' 0x226084
on power8 guest
refuses hypervisor-only 0x118080
on power8 metal
plans 'MMCRC=0x4000 warns' 0x118080
on power8 'metal guest'
plans '0x819080@pmc1 MMCR1=0x9000000080000000 MMCRA=0x40000000000 MMCR2=0x0' 0x819080
plans '0x17080@pmc1 0x2000a@pmc2 MMCR1=0x70000000800a0000 MMCRA=0x40000000000 MMCR2=0x0' \
	0x17080 0x2000a
plans '0x61c042@pmc1 MMCR1=0xc000800042000000 MMCRA=0x40000000000 MMCR2=0x0' 0x61c042
refuses conflict 0x61c042 0x42c042
refuses conflict 0x61c042 0x2c042
plans '0x100f2@pmc1 0x400f2@pmc4 MMCR1=0xf20000f2 MMCRA=0x40000000000 MMCR2=0x0' 0x100f2 0x400f2
refuses conflict 0x1c042 0x1c040
plans '0x10002@pmc1 0x2c012@pmc2 0x30026@pmc3 0x4c042@pmc4 MMCR1=0xc0c000002122642 MMCRA=0x40000000000 MMCR2=0x0' \
	0x10002 0x2c012 0x30026 0x4c042
plans '0x4000a@pmc4 0x1c042@pmc1 MMCR1=0xc00000004200000a MMCRA=0x40000000000 MMCR2=0x0' \
	0x1e054 0x1c042
plans '0x20036@pmc2 0x40060@pmc4 MMCR1=0x360060 MMCRA=0x40000000000 MMCR2=0x0' 0x40036 0x40060
plans '0x3e05e@pmc3 0x10002@pmc1 MMCR1=0xe0000002005e00 MMCRA=0x40000000000 MMCR2=0x0' \
	0x18082 0x10002
plans '0x1d142@pmc1 0x4c122@pmc4 MMCR1=0xd00c000042000022 MMCRA=0x40000000001 MMCR2=0x0' \
	0x1d142 0x4c122
plans '0x1e@pmc2 0x10002@pmc1 MMCR1=0x21e0000 MMCRA=0x40000000000 MMCR2=0x0' 0x1e 0x10002
refuses invalid 0x10402
plans '0x500fa@pmc5 0x600f4@pmc6 MMCR1=0x0 MMCRA=0x40000000000 MMCR2=0x0' 0x500fa 0x600f4
plans '0x10002@pmc1 0x2c012@pmc2 0x30026@pmc3 0x4c042@pmc4 0x500fa@pmc5 0x600f4@pmc6 MMCR1=0xc0c000002122642 MMCRA=0x40000000000 MMCR2=0x0' \
	0x10002 0x2c012 0x30026 0x4c042 0x500fa 0x600f4
refuses conflict 0x10002 0x2c012 0x30026 0x4c042 0x1e
on power8 'metal guest' --per-task
plans '0x10002@pmc1 0x2c012@pmc2 0x30026@pmc3 0x4c042@pmc4 0x600f4@pmc6 MMCR1=0xc0c000002122642 MMCRA=0x40000000000 MMCR2=0x0' \
	0x10002 0x2c012 0x30026 0x4c042 0x1e
on power8 'metal guest'
plans '0x5a00030056@pmc3 MMCR1=0x5a000005600 MMCRA=0x40000000000 MMCR2=0x0' 0x5a00030056
refuses invalid 0x800000010002
refuses invalid 0x30401e0
on power9 'metal guest'
refuses conflict 0x426084
refuses conflict 0x26080
plans '0x46080@pmc4 0x36880@pmc3 MMCR1=0x66000800008080 MMCRA=0x80000000000 MMCR2=0x0' \
	0x46080 0x36880
refuses conflict 0x46080 0x160a0
plans 'MMCR1=0x606000000800080' 0x26080 0x46080
plans '0x300f2@pmc3' 0x46080 0x26080 0x200f2
refuses conflict 0x200f2 0x200fc 0x16080
plans '0x400f0@pmc4 0x300f0@pmc3 MMCR1=0xf0f0 MMCRA=0x80000000000 MMCR2=0x0' 0x3e054 0x300f0
plans '0x300f2@pmc3 0x200fc@pmc2 MMCR1=0xfcf200 MMCRA=0x80000000000 MMCR2=0x0' 0x200f2 0x200fc
plans '0x400f0@pmc4 0x300fc@pmc3 MMCR1=0xfcf0 MMCRA=0x80000000000 MMCR2=0x0' 0x3e054 0x300fc
refuses conflict 0x13e35340401e0 0x17d34340101ec
refuses invalid 0xc0401e0
refuses invalid 0x1340000001c040
on power9-dd2.1 'metal guest'
refuses unsupported 0x100f4
on power9-dd2.2 'metal guest'
plans '0x100f4@pmc1 MMCR1=0xf4000000 MMCRA=0x80000000000 MMCR2=0x0' 0x100f4
refuses unsupported 0x2c056
on power9-dd2.1 'metal guest'
refuses unsupported 0x4003c
on power9-dd2.2 'metal guest'
refuses unsupported 0x4003c
on power9 'metal guest'
plans '0x2c056@pmc2 MMCR1=0xc00000000560000 MMCRA=0x80000000000 MMCR2=0x0' 0x2c056
on power9-dd2.2 'metal guest'
refuses unsupported 0x12c056
on power9 'metal guest'
plans '0x1100fc@pmc1 0x13e054@pmc3 MMCR1=0xe04000fc005400 MMCRA=0x80000000000 MMCR2=0x0' \
	0x1100fc 0x13e054
plans '0x35340401e0@pmc4 0x35340101ec@pmc1 MMCR1=0xec0000e0 MMCRA=0x13551 MMCR2=0x0' \
	0x35340401e0 0x35340101ec
refuses conflict 0x35340401e0 0x35540101ec
refuses conflict 0x21c040 0x21c040
on power10 'metal guest'
refuses conflict 0x1100fc 0x23e054
refuses conflict 0x35340401e0 0x353c0101ec
refuses conflict 0x35340401e0 0x34340101ec
refuses conflict 0x1001a 0x200fc 0x30080 0x40054 0x2c
plans '0x500fa@pmc5 0x600f4@pmc6 0x22c040@pmc2 MMCR1=0xc00800000400000 MMCRA=0x82000000000 MMCR2=0x0 MMCR3=0x0' \
	0x500fa 0x600f4 0x22c040
refuses invalid 0x2600f4
refuses invalid 0x6001e
refuses invalid 0x35340500fa
refuses invalid 0x1e0401e0
refuses invalid 0xf0340401e0
on power10 guest
plans '0x426084@pmc2 MMCR1=0x600000000840000 MMCRA=0x42000000000 MMCR2=0x0 MMCR3=0x0' 0x426084
on power10 'metal guest'
refuses conflict 0x10000046080 0x26880
refuses conflict 0x14242 0x200fc
plans '0x1340000001c040@pmc1 MMCR1=0xc000000040000000 MMCRA=0x82000000000 MMCR2=0x0 MMCR3=0x134000000000000' \
	0x1340000001c040
plans '0x500fa@pmc5 0x100fc@pmc1 0x200fa@pmc2 0x300fc@pmc3 0x400fc@pmc4 MMCR1=0xfcfafcfc MMCRA=0x82000000000 MMCR2=0x0 MMCR3=0x0' \
	0x2 0x100fc 0x200fa 0x300fc 0x400fc
refuses conflict cpu/config=0x35340401e0,config1=1000/ cpu/config=0x35340101ec,config1=2000/
plans '0x35340401e0@pmc4 0x35340101ec@pmc1 MMCR1=0xec0000e0 MMCRA=0x3f402000013551 MMCR2=0x0 MMCR3=0x0' \
	cpu/config=0x35340401e0,config1=1000/ cpu/config=0x35340101ec,config1=1000/
on power11 'metal guest'
plans '0x1340000001c040@pmc1 0x600f4@pmc6 MMCR1=0xc000000040000000 MMCRA=0x82000000000 MMCR2=0x0 MMCR3=0x134000000000000' \
	0x1340000001c040 0x600f4
on power-generic 'metal guest'
plans '0x600f4@pmc6 0x100fc@pmc1 MMCR1=0xfc000000 MMCRA=0x80000000000 MMCR2=0x0' 0x100f0 0x100fc
plans '0x500fa@pmc5 0x100fc@pmc1 MMCR1=0xfc000000 MMCRA=0x80000000000 MMCR2=0x0' 0x100fe 0x100fc
plans '0x300f2@pmc3 0x200fa@pmc2 MMCR1=0xfaf200 MMCRA=0x80000000000 MMCR2=0x0' 0x200f2 0x200fa
refuses conflict 0x100f2 0x100fc
refuses unsupported 0x1c042

on power8 'kvm powervm'
says 'bit 22 .*MMCRC.*(KVM|PowerVM).*bare metal' PM_L2_LD_MISS
on power8 metal
refuses conflict 0x426084 0x17080
plans 'MMCR2=0x4001000000000000 MMCR0=0x40010' 0x10002:k 0x2001e:u
on power8 guest
plans 'MMCR2=0x4241000000000000' 0x10002:k 0x2001e:u
on power9 metal
plans '0x400f0@pmc4 0x300f0@pmc3' PM_LD_MISS_L1,PM_ST_MISS_L1
says 'PMC4.*0x46080' 0x26080
on power9-dd2.2 metal
plans 0xc056@pmc1 0xc056
refuses conflict 0xc056 0x10002

finish
