// SPDX-License-Identifier: GPL-2.0
/* Prints the names that the installed libpfm4 has for one x86 PMU, with their codes. */
#include <err.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The privilege, interrupt and enable bits */
#define CONTROL_BITS 0x530000ULL

static void print_name(const char *name)
{
	uint64_t codes[2] = {};
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = 2, .size = sizeof(arg) };

	if (pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg))
		return;
	/* Codes without an event select are libpfm4's own stand-ins for fixed counters. */
	if (!(codes[0] & 0xf000000ffULL))
		return;
	printf("%s 0x%llx", name, codes[0] & ~CONTROL_BITS);
	if (arg.count > 1 && codes[1])
		printf(" 0x%llx", (unsigned long long)codes[1]);
	putchar('\n');
}

static void print_event(int event)
{
	pfm_event_info_t info = { .size = sizeof(info) };

	/* Offcore events are put together from parts, which the parser knows. */
	if (pfm_get_event_info(event, PFM_OS_NONE, &info) || strstr(info.name, "OFFCORE_RESPONSE_"))
		return;
	for (int i = 0; i < info.nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };
		char name[256];

		if (pfm_get_event_attr_info(event, i, PFM_OS_NONE, &attr) ||
		    attr.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name, sizeof(name), "%s:%s", info.name, attr.name);
		print_name(name);
	}
	print_name(info.name);
}

int main(int argc, char **argv)
{
	pfm_pmu_t pmu;

	if (argc != 2 || setenv("LIBPFM_FORCE_PMU", argv[1], 1) || pfm_initialize())
		errx(2, "usage: generate PMU");
	pfm_for_all_pmus(pmu)
	{
		pfm_pmu_info_t info = { .size = sizeof(info) };

		if (pfm_get_pmu_info(pmu, &info) || strcmp(info.name, argv[1]) != 0)
			continue;
		for (int event = info.first_event; event != -1; event = pfm_get_event_next(event))
			print_event(event);
		return fflush(stdout) != 0;
	}
	errx(1, "this libpfm4 has no PMU '%s'", argv[1]);
}
