// SPDX-License-Identifier: GPL-2.0
/* The yardstick for "pmcctl explain": the least that encodes one name with libpfm4. */
#include <perfmon/pfmlib.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	uint64_t codes[2];
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = 2, .size = sizeof(arg) };

	if (argc != 2 || pfm_initialize() != PFM_SUCCESS ||
	    pfm_get_os_event_encoding(argv[1], PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg))
		return 1;
	printf("0x%llx\n", (unsigned long long)codes[0]);
	return 0;
}
