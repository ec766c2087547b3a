// SPDX-License-Identifier: GPL-2.0
/* bottleneck NAME: tells the x86 lab what all programs suffer from, until it is told otherwise. */
#include <stdio.h>

#include "tricks.h"

static const char *const names[LAB_NR_BOTTLENECKS] = {
	[LAB_BALANCED] = "none",
	[LAB_DRAM_LATENCY] = "dram-latency",
	[LAB_DRAM_BANDWIDTH] = "dram-bandwidth",
	[LAB_DIVIDER] = "divider",
	[LAB_ICACHE] = "icache",
	[LAB_MISPREDICTS] = "mispredicts",
	[LAB_MICROCODE] = "microcode",
};

int main(int argc, char **argv)
{
	for (int i = 0; argc == 2 && i < LAB_NR_BOTTLENECKS; i++) {
		if (!strcmp(argv[1], names[i])) {
			lab_trick(LAB_BOTTLENECK, i);
			return EXIT_SUCCESS;
		}
	}
	fputs("usage: bottleneck NAME, which is one of:", stderr);
	for (int i = 0; i < LAB_NR_BOTTLENECKS; i++)
		fprintf(stderr, " %s", names[i]);
	fputc('\n', stderr);
	return EXIT_FAILURE;
}
