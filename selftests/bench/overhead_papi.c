// SPDX-License-Identifier: GPL-2.0
/* What four events cost in PAPI_read() or, with an argument, in a high-level region. */
#include <papi.h>

#include "meter.h"

static void check(int result)
{
	if (result < 0)
		errx(1, "PAPI: %s", PAPI_strerror(result));
}

static void read_events(void)
{
	static const int events[NR_EVENTS] = { PAPI_TOT_INS, PAPI_TOT_CYC, PAPI_BR_INS,
					       PAPI_BR_MSP };
	long long values[NR_EVENTS];
	int set = PAPI_NULL;

	check(PAPI_library_init(PAPI_VER_CURRENT));
	check(PAPI_create_eventset(&set));
	for (int i = 0; i < NR_EVENTS; i++)
		check(PAPI_add_event(set, events[i]));
	check(PAPI_start(set));
	check(PAPI_read(set, values));
	METER_READS(values, PAPI_read(set, values));
}

static void mark_region(void)
{
	setenv("PAPI_EVENTS", "PAPI_TOT_INS,PAPI_TOT_CYC,PAPI_BR_INS,PAPI_BR_MSP", 1);
	METER_PAIRS(check(PAPI_hl_region_begin("solve")), check(PAPI_hl_region_end("solve")));
	/* Its report of every call is no part of the measurement. */
	fflush(stdout);
	_Exit(0);
}

int main(int argc, char **argv)
{
	(void)argv;
	meter_init();
	if (argc > 1)
		mark_region();
	else
		read_events();
	return 0;
}
