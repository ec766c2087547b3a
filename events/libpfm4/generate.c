// SPDX-License-Identifier: GPL-2.0
/* Prints the names that the installed libpfm4 has for one x86 PMU, with their codes. */
#include <err.h>
#include <perfmon/pfmlib.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The privilege, interrupt and enable bits */
#define CONTROL_BITS 0x530000ULL
#define OFFCORE	     "OFFCORE_RESPONSE_"
#define NAME_LEN     256

/*
 * The bits of one part of an offcore event, without the defaults in @complete. For
 * an alias, libpfm4's @listed bits tell no more than which fields it is in.
 */
static uint64_t part_bits(uint64_t listed, uint64_t complete)
{
	static const uint64_t fields[] = { 0xffff, 0x10000, 0x7ffe0000, ~0x7fffffffULL };
	uint64_t bits = 0;

	/* Some requests are listed with ANY_RESPONSE, which a supplier beside them replaces. */
	if (listed & fields[0])
		listed &= ~fields[1];
	for (size_t i = 0; i < sizeof(fields) / sizeof(fields[0]); i++)
		bits |= listed & fields[i] ? complete & fields[i] : 0;
	return bits;
}

static bool encode(const char *name, uint64_t codes[2])
{
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = 2, .size = sizeof(arg) };

	codes[1] = 0;
	return !pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg);
}

/* Whether @name is for the second offcore register, and has the same value for the first. */
static bool repeats_first_register(const char *name, uint64_t extra)
{
	uint64_t codes[2];
	char twin[NAME_LEN];

	if (strncmp(name, OFFCORE "1", strlen(OFFCORE "1")) != 0)
		return false;
	snprintf(twin, sizeof(twin), "%s", name);
	twin[strlen(OFFCORE)] = '0';
	return encode(twin, codes) && codes[1] == extra;
}

/* @bits are those listed for a part of an offcore event, or 0. */
static void print_name(const char *name, uint64_t bits)
{
	uint64_t codes[2];

	if (!encode(name, codes) || repeats_first_register(name, codes[1]))
		return;
	printf("%s 0x%llx", name, codes[0] & ~CONTROL_BITS);
	if (codes[1])
		printf(" 0x%llx", (unsigned long long)codes[1]);
	if (bits)
		printf(" bits=0x%llx", (unsigned long long)part_bits(bits, codes[1]));
	putchar('\n');
}

static void print_event(int event)
{
	pfm_event_info_t info = { .size = sizeof(info) };
	bool is_offcore;

	if (pfm_get_event_info(event, PFM_OS_NONE, &info))
		return;
	/* Where there is an OCR, it has the same events. */
	is_offcore = !strncmp(info.name, OFFCORE, strlen(OFFCORE));
	if (is_offcore && pfm_find_event("OCR") >= 0)
		return;
	for (int i = 0; i < info.nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };
		char name[NAME_LEN];

		if (pfm_get_event_attr_info(event, i, PFM_OS_NONE, &attr) ||
		    attr.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name, sizeof(name), "%s:%s", info.name, attr.name);
		print_name(name, is_offcore ? attr.code : 0);
	}
	print_name(info.name, 0);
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
