// SPDX-License-Identifier: GPL-2.0
/* What a test can change while the machine runs; see ../tricks.h. */
#include "vpmu.h"

#define LEAST_WIDTH 32

static void set_width(uint64_t width)
{
	machine.width = width ? CLAMP(width, LEAST_WIDTH, FULL_WIDTH) : FULL_WIDTH;
}

void trick_play(struct cpu *cpu, enum lab_trick trick, uint64_t value)
{
	struct pmu *pmu = &cpu->pmu;

	switch (trick) {
	case LAB_FAULT_WRITES:
		pmu->faulting_value = value;
		break;
	case LAB_DROP_WRITES:
		pmu->dropped_value = value;
		break;
	case LAB_RAISE_NMI:
		cpu_raise_nmi(cpu);
		break;
	case LAB_FAULT_RDPMC:
		pmu->rdpmc_faults = value;
		break;
	case LAB_SVM_OFF:
		if (machine_feigns_svm())
			pmu->svm_enabled = !value;
		break;
	case LAB_HOST_HOLDS:
		pmu->host.held = MIN(value, LAB_ALL_COUNTERS);
		break;
	case LAB_LOSE_INTERRUPTS:
		pmu->loses_interrupts = value;
		break;
	case LAB_COUNTER_WIDTH:
		if (!machine.amd)
			set_width(value);
		break;
	case LAB_NO_FULL_WRITES:
		machine.no_full_writes = value;
		break;
	case LAB_SIGNATURE:
		machine.signature = value;
		break;
	case LAB_INVENT_MODEL:
		machine.invented_model = value;
		break;
	case LAB_BOTTLENECK:
		machine.bottleneck = value < LAB_NR_BOTTLENECKS ? value : LAB_BALANCED;
		break;
	case LAB_HYPERVISOR:
		if (machine.guest)
			machine.hypervisor = value;
		break;
	}
	counters_configure(pmu);
	/* The next overflow may now be nearer. */
	cpu->alarm = ALARM_RINGS;
}
