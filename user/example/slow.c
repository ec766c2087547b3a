// SPDX-License-Identifier: GPL-2.0
/*
 * The program of the manual's tutorial. Two threads add up the same matrix, one along
 * its rows and one down its columns, where each step lands in another cache line.
 *
 *	cc -O2 -g -fno-omit-frame-pointer -pthread slow.c -o slow $(pkg-config --cflags --libs libpmcctl)
 *	./slow [SIZE]
 */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include <pmcctl.h>

#define DEFAULT_SIZE 4096
#define MAX_SIZE     32768
#define ROUNDS	     8

struct job {
	const char *name;
	unsigned long (*sum)(const volatile unsigned int *matrix, size_t size);
	const unsigned int *matrix;
	size_t size;
	unsigned long total;
};

static unsigned long sum_rows(const volatile unsigned int *matrix, size_t size)
{
	unsigned long total = 0;

	for (size_t row = 0; row < size; row++) {
		for (size_t column = 0; column < size; column++)
			total += matrix[row * size + column];
	}
	return total;
}

static unsigned long sum_columns(const volatile unsigned int *matrix, size_t size)
{
	unsigned long total = 0;

	for (size_t column = 0; column < size; column++) {
		for (size_t row = 0; row < size; row++)
			total += matrix[row * size + column];
	}
	return total;
}

static void *work(void *arg)
{
	struct job *job = arg;

	pthread_setname_np(pthread_self(), job->name);
	for (int round = 0; round < ROUNDS; round++) {
		pmcctl_marker_begin(job->name);
		job->total += job->sum(job->matrix, job->size);
		pmcctl_marker_end(job->name);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	const size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) : DEFAULT_SIZE;
	struct job jobs[] = { { .name = "rows", .sum = sum_rows },
			      { .name = "columns", .sum = sum_columns } };
	pthread_t threads[2];
	unsigned int *matrix;

	if (!size || size > MAX_SIZE)
		errx(EXIT_FAILURE, "the size is a number from 1 to %d", MAX_SIZE);
	matrix = calloc(size * size, sizeof(*matrix));
	if (!matrix)
		err(EXIT_FAILURE, "the matrix");
	for (size_t i = 0; i < size * size; i++)
		matrix[i] = i;

	for (int i = 0; i < 2; i++) {
		jobs[i].matrix = matrix;
		jobs[i].size = size;
		if (pthread_create(&threads[i], NULL, work, &jobs[i]))
			errx(EXIT_FAILURE, "cannot start a thread");
	}
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	free(matrix);
	return jobs[0].total == jobs[1].total ? EXIT_SUCCESS : EXIT_FAILURE;
}
