// SPDX-License-Identifier: GPL-2.0
/* Times "pmcctl explain NAME" beside a minimal libpfm4 program, from fork to exit. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define RUNS	  501
#define MAX_RATIO 1.25
#define MAX_KIB	  (8000000 / 1024)

static const struct scenario {
	const char *model;
	const char *name;
	const char *libpfm_pmu;
	const char *libpfm_name;
} scenarios[] = {
	{ "bdx", "L2_RQSTS.MISS", "bdw_ep", "L2_RQSTS:MISS" },
	{ "spr", "OCR.DEMAND_DATA_RD.L3_MISS", "spr", "OCR:DEMAND_DATA_RD_L3_MISS" },
	{ "clx", "L2_RQSTS.MISS", "clx", "L2_RQSTS:MISS" }, /* the largest table */
	{ "zen4", "ex_ret_instr", "amd64_fam19h_zen4", "RETIRED_INSTRUCTIONS" },
	{},
};

struct samples {
	double us[RUNS];
	long peak_kib;
};

static double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void run(const char *const argv[], int sink, struct samples *samples, int index)
{
	const double start = now_us();
	const pid_t pid = fork();
	struct rusage usage;
	int status;

	if (!pid) {
		dup2(sink, STDOUT_FILENO);
		execv(argv[0], (char *const *)argv);
		_exit(127);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0)
		err(1, "cannot start %s", argv[0]);
	if (status)
		errx(1, "%s failed", argv[0]);
	samples->us[index] = now_us() - start;
	if (usage.ru_maxrss > samples->peak_kib)
		samples->peak_kib = usage.ru_maxrss;
}

static int compare(const void *a, const void *b)
{
	const double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static double median(struct samples *samples)
{
	qsort(samples->us, RUNS, sizeof(samples->us[0]), compare);
	return samples->us[RUNS / 2];
}

/* The two take turns, so that whatever else the machine does slows both alike. */
static int measure(const struct scenario *s, const char *pmcctl, const char *libpfm, int sink)
{
	const char *const ours[] = { pmcctl, "explain", "--model", s->model, s->name, NULL };
	const char *const theirs[] = { libpfm, s->libpfm_name, NULL };
	struct samples a = {}, b = {};
	double ratio;
	int missed;

	setenv("LIBPFM_FORCE_PMU", s->libpfm_pmu, 1);
	for (int i = 0; i < RUNS; i++) {
		run(ours, sink, &a, i);
		run(theirs, sink, &b, i);
	}
	ratio = median(&a) / median(&b);
	missed = ratio > MAX_RATIO || a.peak_kib > MAX_KIB;
	printf("%-5s %-27s %9.0f %10.0f %6.2f %10ld %11ld%s\n", s->model, s->name, median(&a),
	       median(&b), ratio, a.peak_kib, b.peak_kib, missed ? "  MISSED" : "");
	return missed;
}

int main(int argc, char **argv)
{
	const int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
	int missed = 0;

	if (argc != 3 || sink < 0)
		errx(2, "usage: explain_bench PMCCTL LIBPFM_PROGRAM");
	printf("explain: median of %d runs; the targets are a ratio of %.2f and 8 MB\n", RUNS,
	       MAX_RATIO);
	printf("%-5s %-27s %9s %10s %6s %10s %11s\n", "model", "event", "pmcctl/us", "libpfm4/us",
	       "ratio", "pmcctl/KiB", "libpfm4/KiB");
	for (const struct scenario *s = scenarios; s->model; s++)
		missed |= measure(s, argv[1], argv[2], sink);
	return missed;
}
