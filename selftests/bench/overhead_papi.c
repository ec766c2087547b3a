// SPDX-License-Identifier: GPL-2.0
/* What PAPI_read() of four events costs. */
#include <papi.h>

#include "meter.h"

static void check(int result)
{
	if (result < 0)
		errx(1, "PAPI: %s", PAPI_strerror(result));
}

int main(void)
{
	static const int events[NR_EVENTS] = { PAPI_TOT_INS, PAPI_TOT_CYC, PAPI_BR_INS,
					       PAPI_BR_MSP };
	long long values[NR_EVENTS];
	int set = PAPI_NULL;

	meter_init();
	check(PAPI_library_init(PAPI_VER_CURRENT));
	check(PAPI_create_eventset(&set));
	for (int i = 0; i < NR_EVENTS; i++)
		check(PAPI_add_event(set, events[i]));
	check(PAPI_start(set));
	check(PAPI_read(set, values));
	METER_READS(values, PAPI_read(set, values));
	return 0;
}
