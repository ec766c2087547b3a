// SPDX-License-Identifier: GPL-2.0
/* What counting adds to tasks: to their switches, their memory and their whole run. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "overhead.h"

#define ROUNDS	     10
#define TRIPS	     1000
#define PAUSE_US     100000
#define EXIT_TRIPS   1000
#define COMMAND_RUNS 7
#define WALL_RUNS    21
#define STACK_SIZE   (256 * 1024UL)

/* A process on our CPU that sends each byte back */
struct echo {
	pid_t pid;
	int to[2];
	int from[2];
};

static void trip(const struct echo *echo)
{
	char byte = 0;

	if (write(echo->to[1], &byte, 1) != 1 || read(echo->from[0], &byte, 1) != 1)
		err(1, "no echo");
}

static struct echo start_echo(void)
{
	struct echo echo;
	char byte;

	if (pipe(echo.to) || pipe(echo.from))
		err(1, "pipe");
	echo.pid = fork();
	if (echo.pid < 0)
		err(1, "fork");
	if (echo.pid) {
		/* Once it has answered, it is sure to end with us. */
		trip(&echo);
		return echo;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (read(echo.to[0], &byte, 1) == 1 && write(echo.from[1], &byte, 1) == 1)
		continue;
	_exit(0);
}

/* At one real-time priority, a trip is always two switches by the same path. */
static void be_real_time(pid_t pid)
{
	if (sched_setscheduler(pid, SCHED_FIFO, &(struct sched_param){ 1 }))
		err(1, "sched_setscheduler");
}

static void keep_least(uint64_t *least, uint64_t value)
{
	if (value < *least)
		*least = value;
}

static uint64_t msr_writes(void)
{
	return in_lab ? lab_total(LAB_PMU_MSR_WRITES) : 0;
}

static uint64_t best_trip(const struct echo *echo)
{
	uint64_t best = UINT64_MAX;

	for (int i = 0; i < TRIPS; i++) {
		uint64_t cost = meter();

		trip(echo);
		cost = meter() - cost;
		best = cost < best ? cost : best;
	}
	return best;
}

/*
 * Prints the best round trip, and the writes to the PMU's MSRs in the mean one.
 *
 * The kernel's own part of a trip takes one of several paths, which differ by a
 * few dozen instructions, and it can keep to a longer one for thousands of trips.
 * So the trips come in rounds, with a pause before each that lets other tasks finish.
 */
static void meter_trips(const struct echo *echo)
{
	uint64_t best = UINT64_MAX, writes = 0;

	be_real_time(0);
	be_real_time(echo->pid);
	for (int round = 0; round < ROUNDS; round++) {
		uint64_t cost;

		usleep(PAUSE_US);
		writes -= msr_writes();
		cost = best_trip(echo);
		writes += msr_writes();
		best = cost < best ? cost : best;
	}
	printf("%llu %.3g", (unsigned long long)best, (double)writes / (ROUNDS * TRIPS));
}

static void count_process(pid_t pid)
{
	struct pmcctl_options options = PMCCTL_OPTIONS_INIT;

	options.pids = &pid;
	options.nr_pids = 1;
	open_session(&options);
}

/* Counts nothing, this process in one of three ways, or a bystander. */
static void start_counting(const char *how)
{
	const struct echo bystander = start_echo();
	int fds[NR_EVENTS];

	if (!strcmp(how, "session"))
		count_process(getpid());
	else if (!strcmp(how, "bystander"))
		count_process(bystander.pid);
	else if (!strcmp(how, "region"))
		open_region();
	else if (!strcmp(how, "perf"))
		open_perf_group(0, -1, fds);
	else if (strcmp(how, "none") != 0)
		errx(2, "no such way to count: %s", how);
}

/* A second argument is a number of other processes, which sleep with a session each. */
void bench_switch(char **args)
{
	struct echo echo;

	meter_init();
	echo = start_echo();
	/* First, so that it is the last in its chain of the module's table. */
	start_counting(args[0]);
	for (long left = args[1] ? strtol(args[1], NULL, 10) : 0; left > 0; left--)
		count_process(start_echo().pid);
	meter_trips(&echo);
	putchar('\n');
}

/*
 * In a guest of the lab's real KVM, prints the fewest VM exits of a round trip: all, and those for
 * the PMU. An emulated exit is so slow that most trips have timer interrupts in them too.
 */
void bench_exits(char **args)
{
	uint64_t fewest = UINT64_MAX, fewest_for_pmu = UINT64_MAX;
	struct echo echo;

	meter_init();
	if (!in_lab)
		errx(1, "only the x86 lab can count VM exits");
	echo = start_echo();
	start_counting(args[0]);
	be_real_time(0);
	be_real_time(echo.pid);
	for (int i = 0; i < EXIT_TRIPS; i++) {
		const uint64_t for_pmu = lab_total(LAB_PMU_VM_EXITS), all = lab_total(LAB_VM_EXITS);

		trip(&echo);
		keep_least(&fewest, lab_total(LAB_VM_EXITS) - all);
		keep_least(&fewest_for_pmu, lab_total(LAB_PMU_VM_EXITS) - for_pmu);
	}
	printf("%llu %llu\n", (unsigned long long)fewest, (unsigned long long)fewest_for_pmu);
}

/* With the pages that wait on each CPU's lists, which MemFree leaves out */
static long free_bytes(void)
{
	FILE *file = fopen("/proc/zoneinfo", "r");
	long pages = 0, some;
	char line[256];

	if (!file)
		err(1, "/proc/zoneinfo");
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, " pages free %ld", &some) == 1 ||
		    sscanf(line, " count: %ld", &some) == 1)
			pages += some;
	}
	fclose(file);
	return pages * getpagesize();
}

static sem_t go, done;

/* The stack that opening needs is the thread's, not the region's. */
static __attribute__((noinline)) void touch_stack(void)
{
	volatile char stack[16 * 1024];

	for (size_t i = 0; i < sizeof(stack); i += 1024)
		stack[i] = 0;
	(void)stack[0];
}

static void *be_counted(void *unused)
{
	touch_stack();
	sem_post(&done);
	sem_wait(&go);
	open_region();
	sem_post(&done);
	for (;;)
		pause();
	return unused;
}

/* Prints a round trip among N threads with regions, its MSR writes, and the bytes of a region. */
void bench_threads(char **args)
{
	const long nr = strtol(args[0], NULL, 10);
	pthread_attr_t attr;
	struct echo echo;
	pthread_t thread;
	long bytes;

	meter_init();
	echo = start_echo();
	sem_init(&go, 0, 0);
	sem_init(&done, 0, 0);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	/* First, so that it is the last in its chain of the module's table. */
	open_region();
	for (long i = 0; i < nr; i++) {
		if (pthread_create(&thread, &attr, be_counted, NULL))
			errx(1, "cannot start thread %ld; see 'sysctl kernel.threads-max'", i);
		sem_wait(&done);
	}
	bytes = free_bytes();
	for (long i = 0; i < nr; i++) {
		sem_post(&go);
		sem_wait(&done);
	}
	bytes -= free_bytes();
	meter_trips(&echo);
	printf(" %ld\n", nr > 0 ? bytes / nr : 0);
}

static uint64_t now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000ULL + now.tv_nsec / 1000;
}

static void run(char **argv)
{
	const pid_t pid = fork();
	int status;

	if (!pid) {
		dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
		execvp(argv[0], argv);
		_exit(127);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0 || status)
		errx(1, "%s failed", argv[0]);
}

/* Prints a command's median cost, and its median wall time in microseconds. */
void bench_command(char **args)
{
	uint64_t costs[COMMAND_RUNS], times[COMMAND_RUNS];

	meter_init();
	for (int i = 0; i < COMMAND_RUNS; i++) {
		const uint64_t began = now_us(), start = meter();

		run(args);
		costs[i] = meter() - start;
		times[i] = now_us() - began;
	}
	printf("%llu %llu\n", (unsigned long long)median(costs, COMMAND_RUNS),
	       (unsigned long long)median(times, COMMAND_RUNS));
}

/*
 * Prints the median wall times, in microseconds, of pmcctl's and perf's stat with these events and
 * this command. They run in turns and on any CPU, so that a busy host slows both alike.
 */
void bench_wall(char **args)
{
	static char *const tools[] = { "pmcctl", "perf" };
	uint64_t times[2][WALL_RUNS];

	for (int i = 0; i < 2 * WALL_RUNS; i++) {
		const uint64_t began = now_us();

		run((char *[]){ tools[i % 2], "stat", "-e", args[0], args[1], NULL });
		times[i % 2][i / 2] = now_us() - began;
	}
	printf("%llu %llu\n", (unsigned long long)median(times[0], WALL_RUNS),
	       (unsigned long long)median(times[1], WALL_RUNS));
}
