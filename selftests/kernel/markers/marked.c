// SPDX-License-Identifier: GPL-2.0
/* A program with markers, built as a user would build it. Its argument says what it does. */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pmcctl.h>

#include "../spin.h"
#include "marked.h"

#ifdef __powerpc64__
static void nested(void)
{
	pmcctl_marker_begin("outer");
	spin(OWN_INSTRUCTIONS);
	for (int i = 0; i < NR_INNER; i++) {
		pmcctl_marker_begin("inner");
		spin(INNER_INSTRUCTIONS);
		pmcctl_marker_end("inner");
	}
	pmcctl_marker_end("outer");
}
#else
#define TEXT(number)	 #number
#define NUMBER(name)	 TEXT(name)
#define CALL(what, name) "lea .L" name "(%rip), %rdi; call pmcctl_marker_" what "@PLT\n"
#define LOOP(turns)	 "mov $" NUMBER(turns) ", %ecx; 1: dec %ecx; jnz 1b\n"

void nested(void);

/* clang-format off */
asm(".pushsection .rodata\n"
	".Louter: .string \"outer\"\n"
	".Linner: .string \"inner\"\n"
	".popsection\n"
	".pushsection .text\n"
	"nested: push %rax\n"
	CALL("begin", "outer")
	LOOP(OWN_TURNS)
	".rept " NUMBER(NR_INNER) "\n"
	CALL("begin", "inner")
	LOOP(INNER_TURNS)
	CALL("end", "inner")
	".endr\n"
	CALL("end", "outer")
	"pop %rax; ret\n"
	".popsection");
/* clang-format on */
#endif

static void *run_rounds(void *unused)
{
	for (int i = 0; i < NR_ROUNDS; i++)
		nested();
	return unused;
}

static void rounds(void)
{
	errno = EDOM;
	run_rounds(NULL);
	if (errno != EDOM)
		errx(1, "a marker has changed errno");
}

static void threads(void)
{
	pthread_t others[NR_THREADS - 1];

	for (int i = 0; i < NR_THREADS - 1; i++) {
		if (pthread_create(&others[i], NULL, run_rounds, NULL))
			errx(1, "cannot make a thread");
	}
	run_rounds(NULL);
	for (int i = 0; i < NR_THREADS - 1; i++)
		pthread_join(others[i], NULL);
}

/* The children are forked inside a marker, which is none of theirs. */
static void family(void)
{
	int status;

	pmcctl_marker_begin("parent");
	for (int i = 1; i < NR_PROCESSES; i++) {
		if (fork())
			continue;
		threads();
		exit(0);
	}
	threads();
	pmcctl_marker_end("parent");
	for (int i = 1; i < NR_PROCESSES; i++) {
		if (wait(&status) < 0 || status)
			errx(1, "a child has failed");
	}
}

static void unbalanced(void)
{
	pmcctl_marker_end("never begun");
	pmcctl_marker_begin("never ended");
	nested();
}

/* Two markers that overlap, and one that is inside itself */
static void tangled(void)
{
	pmcctl_marker_begin("a");
	pmcctl_marker_begin("b");
	pmcctl_marker_begin("b");
	nested();
	pmcctl_marker_end("a");
	pmcctl_marker_end("b");
	nested();
	pmcctl_marker_end("b");
}

static void mark(const char *name)
{
	pmcctl_marker_begin(name);
	pmcctl_marker_end(name);
}

/* All from one buffer */
static void names(void)
{
	char name[PMCCTL_MARKER_MAX_NAME + 2] = "";

	for (int i = 0; i < 2 * NR_NAMES; i++) {
		snprintf(name, sizeof(name), "n%04d", i % NR_NAMES);
		mark(name);
	}
	memset(name, 'x', PMCCTL_MARKER_MAX_NAME);
	mark(name);
	name[PMCCTL_MARKER_MAX_NAME] = 'x';
	mark(name);
}

static void killed(void)
{
	run_rounds(NULL);
	raise(SIGKILL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "rounds", rounds }, { "threads", threads },	    { "family", family },
		{ "names", names },   { "unbalanced", unbalanced }, { "tangled", tangled },
		{ "killed", killed },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(modes) / sizeof(*modes); i++) {
		if (strcmp(argv[1], modes[i].name) != 0)
			continue;
		modes[i].run();
		return 0;
	}
	errx(2, "name what to do");
}
