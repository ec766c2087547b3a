/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests of the public library. */
#ifndef SELFTESTS_REGION_H
#define SELFTESTS_REGION_H

#include <pmcctl.h>

#include "machine.h"

#define REGION_EVENTS "instructions:u,cycles:u"

/* With the watchdog paused if need be. A refusal ends the test. */
struct pmcctl_region *region_open(const char *events, u64 flags);
/* The id of the oldest session, or 0. */
u64 first_session(void);
/* A handle on the only session. */
struct pmcctl_session *session_attach_only(void);

/* A busy host can stall an emulated CPU for longer than 32 bits last, which is rightly flagged. */
static inline u32 but_stalls(u32 status)
{
	return ON_POWER && is_emulated() ? status & ~PMCCTL_MAY_HAVE_WRAPPED : status;
}

/* What a thread saw while another moved it from CPU to CPU */
struct migrant {
	u64 moves;
	u64 backwards;
	u64 outside; /* of the module's totals from just before and after */
	u32 status;
	bool direct;
};

struct migrant read_while_migrating(u64 reads);

#define EXPECT_SOUND(migrant)                      \
	do {                                       \
		EXPECT_TRUE((migrant).direct);     \
		EXPECT_GE((migrant).moves, 20);    \
		EXPECT_EQ(0, (migrant).status);    \
		EXPECT_EQ(0, (migrant).backwards); \
		EXPECT_EQ(0, (migrant).outside);   \
	} while (0)

#endif /* SELFTESTS_REGION_H */
