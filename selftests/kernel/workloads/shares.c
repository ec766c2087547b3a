// SPDX-License-Identifier: GPL-2.0
/*
 * shares UNITS [CPU...]: known work in three functions, on the known stacks main;hot,
 * main;outer;warm and main;outer;inner;cold. With CPUs, it does that on each in turn.
 */
#pragma GCC optimize("no-omit-frame-pointer", "no-optimize-sibling-calls")

#include <sched.h>
#include <stdlib.h>

#include "../shares.h"
#include "../spin.h"

#define FUNCTION static __attribute__((noipa)) void

/* A function that calls none may lack a frame, and then its caller is missed. */
FUNCTION nothing(void)
{
}

FUNCTION hot(unsigned long units)
{
	spin(units * SHARES_HOT);
	nothing();
}

FUNCTION warm(unsigned long units)
{
	nothing();
	spin(units * SHARES_WARM);
}

FUNCTION cold(unsigned long units)
{
	spin(units * SHARES_COLD);
	nothing();
}

FUNCTION inner(unsigned long units)
{
	cold(units);
}

FUNCTION outer(unsigned long units)
{
	warm(units);
	inner(units);
}

int main(int argc, char **argv)
{
	const unsigned long units = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	int next = 2;

	if (!units)
		return EXIT_FAILURE;
	do {
		cpu_set_t set;

		CPU_ZERO(&set);
		if (next < argc) {
			CPU_SET(atoi(argv[next]), &set);
			if (sched_setaffinity(0, sizeof(set), &set))
				return EXIT_FAILURE;
		}
		hot(units);
		outer(units);
	} while (++next < argc);
	return EXIT_SUCCESS;
}
