// SPDX-License-Identifier: GPL-2.0
/*
 * Measures a loop of known length with libpmcctl. It is valid C and C++:
 *
 *	cc -O2 region.c $(pkg-config --cflags --libs libpmcctl)
 */
#include <inttypes.h>
#include <stdio.h>

#include <pmcctl.h>

/* One instruction to set the counter, then two a turn: 2,000,001 in all */
#ifdef __powerpc64__
#define LOOP() \
	__asm__ __volatile__(".balign 16; mtctr %0; 1: nop; bdnz 1b" : : "r"(1000000UL) : "ctr")
#elif defined(__x86_64__)
#define LOOP() __asm__ __volatile__("mov $1000000, %%ecx; 1: dec %%ecx; jnz 1b" : : : "rcx", "cc")
#else
#error "pmcmod counts on x86-64 and POWER only"
#endif

static int measure(struct pmcctl_region *region)
{
	uint64_t cost[2], counts[2], instructions = UINT64_MAX, cycles = UINT64_MAX;
	uint32_t status = pmcctl_region_cost(region, cost);

	/* An interrupt can only add to a count, so the least of a few runs is the loop's own. */
	for (int run = 0; run < 5; run++) {
		pmcctl_region_begin(region);
		LOOP();
		pmcctl_region_end(region);

		status |= pmcctl_region_counts(region, counts);
		instructions = counts[0] < instructions ? counts[0] : instructions;
		cycles = counts[1] < cycles ? counts[1] : cycles;
	}
	printf("status: %s\n", pmcctl_status_name(status));
	if (!pmcctl_status_has_value(status))
		return 1;
	printf("instructions: %" PRIu64 " (less a cost of %" PRIu64 ")\n", instructions - cost[0],
	       cost[0]);
	printf("cycles: %" PRIu64 " (less a cost of %" PRIu64 ")\n", cycles - cost[1], cost[1]);
	return 0;
}

int main(void)
{
	struct pmcctl_options options = PMCCTL_OPTIONS_INIT;
	struct pmcctl_report *report = pmcctl_report_new();
	struct pmcctl_region *region;
	int status = 1;

	options.flags = PMCCTL_PAUSE_WATCHDOG;
	region = pmcctl_region_open("instructions:u,cycles:u", &options, report);
	for (size_t i = 0; pmcctl_report_warning(report, i); i++)
		fprintf(stderr, "warning: %s\n", pmcctl_report_warning(report, i));
	if (region)
		status = measure(region);
	else
		fprintf(stderr, "%s: %s\n%s\n", pmcctl_report_reason(report),
			pmcctl_report_message(report), pmcctl_report_hint(report));

	pmcctl_region_close(region);
	pmcctl_report_free(report);
	return status;
}
