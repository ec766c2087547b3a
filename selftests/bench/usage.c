// SPDX-License-Identifier: GPL-2.0
/*
 * usage COMMAND...: prints its processor time in seconds and its largest resident set in KiB.
 * A child's figure starts from its parent's, so the parent has to be as small as this.
 */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const pid_t pid = argc > 1 ? fork() : -1;
	struct rusage usage;
	struct timeval sum;
	int status;

	if (!pid) {
		if (freopen("/dev/null", "w", stdout))
			execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0 || status)
		errx(1, "the command failed");
	timeradd(&usage.ru_utime, &usage.ru_stime, &sum);
	printf("%ld.%06ld %ld\n", (long)sum.tv_sec, (long)sum.tv_usec, usage.ru_maxrss);
	return 0;
}
