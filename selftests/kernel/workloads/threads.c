// SPDX-License-Identifier: GPL-2.0
/*
 * threads exec PROGRAM  a thread other than the first runs PROGRAM
 * threads wait          three threads retire SPIN_LONG each once stdin has ended;
 *                       the last to be made prints its id before that
 * threads relay PROGRAM a second thread prints its id, and runs PROGRAM once stdin has ended
 * threads orphan        the first thread exits once stdin has ended, and a second never does
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../spin.h"

#define NR_THREADS 3

static void *run_program(void *argv)
{
	execv(*(char **)argv, argv);
	_exit(127);
}

static void *wait_and_spin(void *announces)
{
	char byte;

	if (announces)
		dprintf(STDOUT_FILENO, "%d\n", gettid());
	if (!read(STDIN_FILENO, &byte, 1))
		spin(SPIN_LONG);
	return NULL;
}

static void *announce_and_run(void *argv)
{
	char byte;

	dprintf(STDOUT_FILENO, "%d\n", gettid());
	return read(STDIN_FILENO, &byte, 1) ? NULL : run_program(argv);
}

static void *announce_and_sleep(void *unused)
{
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	pause();
	return unused;
}

static int leave_an_orphan(void)
{
	pthread_t thread;
	char byte;

	if (pthread_create(&thread, NULL, announce_and_sleep, NULL) || read(STDIN_FILENO, &byte, 1))
		return 1;
	return (int)syscall(SYS_exit, 0);
}

int main(int argc, char **argv)
{
	pthread_t threads[NR_THREADS];

	if (argc > 2 && !strcmp(argv[1], "exec"))
		return pthread_create(threads, NULL, run_program, argv + 2) ?: pause();
	if (argc > 2 && !strcmp(argv[1], "relay"))
		return pthread_create(threads, NULL, announce_and_run, argv + 2) ?: pause();
	if (argc > 1 && !strcmp(argv[1], "orphan"))
		return leave_an_orphan();
	for (int i = 0; i < NR_THREADS; i++) {
		if (pthread_create(&threads[i], NULL, wait_and_spin,
				   i == NR_THREADS - 1 ? argv : NULL))
			return 1;
	}
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
