/* SPDX-License-Identifier: GPL-2.0 */
/* What the test programs add to kselftest_harness.h. */
#ifndef SELFTESTS_FIXTURE_H
#define SELFTESTS_FIXTURE_H

#include <kselftest_harness.h>

#include "machine.h"

/* Emulated machines that share a host can be very slow. */
#define CASE(fixture, name) TEST_F_TIMEOUT(fixture, name, 300)

#define EXPECT_NEAR(expected, seen, share)                            \
	do {                                                          \
		const double want_ = (expected), got_ = (seen);       \
		EXPECT_GE((s64)got_, (s64)(want_ - want_ * (share))); \
		EXPECT_LE((s64)got_, (s64)(want_ + want_ * (share))); \
	} while (0)

#define EXPECT_HAS(text, part) \
	EXPECT_NE(NULL, strstr(text, part)) TH_LOG("no '%s' in: %s", part, text)

/* Skips the test unless @condition holds. */
#define NEEDS(condition, why)                          \
	do {                                           \
		if (!(condition))                      \
			SKIP(return, "needs %s", why); \
	} while (0)

/* Declares a fixture that needs the module, a PMU and no session, and leaves none behind. */
#define SESSION_FIXTURE(name)                                                    \
	FIXTURE(name)                                                            \
	{                                                                        \
		char unused;                                                     \
	};                                                                       \
	FIXTURE_SETUP(name)                                                      \
	{                                                                        \
		NEEDS(machine_is_ready(), "root, pmcmod, a PMU and no session"); \
	}                                                                        \
	FIXTURE_TEARDOWN_PARENT(name)                                            \
	{                                                                        \
		machine_clean_up();                                              \
	}

#endif /* SELFTESTS_FIXTURE_H */
