// SPDX-License-Identifier: GPL-2.0
/*
 * phases SEED: work whose rate of branches is steady, periodic or bursty, as the seed has it.
 * It prints the kind and the branches of its loops. Times are for an instruction a nanosecond.
 */
#include <stdio.h>
#include <stdlib.h>

#define TOTAL_US 600000

static unsigned long branches;

/* Ten branches a microsecond */
static void busy(unsigned long us)
{
	branches += 10 * us;
	for (volatile unsigned long left = 10 * us; left; left--)
		asm volatile(".rept 95; nop; .endr");
}

/* Two */
static void calm(unsigned long us)
{
	branches += 2 * us;
	for (volatile unsigned long left = 2 * us; left; left--)
		asm volatile(".rept 495; nop; .endr");
}

/* The periods include whole rounds of five turns, of perf's usual 4 ms and 1 ms. */
static void periodic(unsigned int seed)
{
	static const unsigned long periods_us[] = { 20000, 5000, 20000, 1250, 40000, 7300 };
	const unsigned long period = periods_us[seed / 3 % 6];
	const unsigned long busy_us = period * (20 + rand() % 40) / 100;

	printf("%s-%lu", __func__, period);
	calm(rand() % period);
	for (unsigned long us = 0; us < TOTAL_US; us += period) {
		busy(busy_us);
		calm(period - busy_us);
	}
}

static void bursty(void)
{
	printf("bursty");
	for (unsigned long us = 0; us < TOTAL_US;) {
		const unsigned long pause = rand() % 30000, burst = 200 + rand() % 8000;

		calm(pause);
		busy(burst);
		us += pause + burst;
	}
}

int main(int argc, char **argv)
{
	const unsigned int seed = argc > 1 ? atoi(argv[1]) : 0;

	srand(seed);
	if (seed % 3 == 1) {
		periodic(seed);
	} else if (seed % 3 == 2) {
		bursty();
	} else {
		printf("steady");
		busy(TOTAL_US / 2 + rand() % (TOTAL_US / 2));
	}
	printf(" %lu\n", branches);
	return 0;
}
