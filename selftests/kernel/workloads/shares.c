// SPDX-License-Identifier: GPL-2.0
/*
 * shares [-k] [-s] UNITS [CPU...]: known work in three functions, on the known stacks main;hot,
 * main;outer;warm and main;outer;inner;cold. With CPUs, it does that on each in turn.
 * With -k it also works in the kernel, and with -s it first stops itself.
 */
#pragma GCC optimize("no-omit-frame-pointer", "no-optimize-sibling-calls")

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "../shares.h"
#include "../spin.h"

#define LEAD_IN 500000

#define FUNCTION static __attribute__((noipa)) void

/* A function that calls none may lack a frame, and then its caller is missed. */
FUNCTION nothing(void)
{
}

FUNCTION hot(unsigned long units)
{
	spin_slowly(units * SHARES_HOT);
	nothing();
}

FUNCTION warm(unsigned long units)
{
	nothing();
	spin_slowly(units * SHARES_WARM);
}

FUNCTION cold(unsigned long units)
{
	spin_slowly(units * SHARES_COLD);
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

FUNCTION use_kernel(void)
{
	static char bytes[1 << 16];

	for (int i = 0; i < 50; i++) {
		if (getrandom(bytes, sizeof(bytes), GRND_INSECURE) < 0)
			exit(EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	unsigned long units;
	int next;

	while ((next = getopt(argc, argv, "ks")) > 0) {
		if (next == 'k')
			use_kernel();
		else
			raise(SIGSTOP);
	}
	units = optind < argc ? strtoul(argv[optind], NULL, 10) : 0;
	next = optind + 1;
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
		/* An interrupt comes late, so no CPU's period should end just as a function does. */
		spin(LEAD_IN);
		hot(units);
		outer(units);
	} while (++next < argc);
	return EXIT_SUCCESS;
}
