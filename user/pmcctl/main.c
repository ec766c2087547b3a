// SPDX-License-Identifier: GPL-2.0
/* Finds the subcommand and runs it. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <pmcmod/version.h>

#include "client/watchdog.h"
#include "commands.h"
#include "memory.h"

static const struct command {
	const char *name;
	int (*run)(struct cli *cli, int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "info", cmd_info, "Describe the CPU, and what stands in the way of counting" },
	{ "list", cmd_list, "List events and metrics, and mark those that cannot be counted here" },
	{ "explain", cmd_explain, "Show an event in every form, from its name or its code" },
	{ "plan", cmd_plan, "Show the counters and registers for a set of events" },
	{ "import", cmd_import, "Add vendors' event files to a catalog" },
	{ "stat", cmd_stat, "Measure a command, running tasks or CPUs" },
	{ "record", cmd_record, "Sample a command, running tasks or CPUs into perf.data" },
	{ "report", cmd_report, "Show where the samples of a recording fell" },
	{ "markers", cmd_markers, "Add up the markers that a job's processes have left" },
	{ "program", cmd_program, "Start counting events on CPUs, and return" },
	{ "read", cmd_read, "Print a session's counts" },
	{ "stop", cmd_stop, "Pause a session, and give the PMU back" },
	{ "start", cmd_start, "Let a stopped session count on" },
	{ "reset", cmd_reset, "Set a session's counts to zero" },
	{ "release", cmd_release, "End a session, and restore the registers" },
	{ "status", cmd_status, "List sessions, their owners and their registers" },
	{ "probe", cmd_probe, "Test every counter and feature, and write an access report" },
	{ "compare", cmd_compare, "Put access reports side by side" },
	{},
};

static void print_help(FILE *out)
{
	fputs("Usage: pmcctl COMMAND [OPTION...]\n"
	      "Program and read CPU performance counters through pmcmod.\n\n",
	      out);
	for (const struct command *command = commands; command->name; command++)
		fprintf(out, "  %-9s %s\n", command->name, command->summary);
	fputs("\nEvery command takes --json and --help.\n"
	      "'pmcctl --version' shows the tool's version and the module's.\n",
	      out);
}

/* The module's version is read from sysfs, so that --version needs no privilege. */
static void print_version(void)
{
	FILE *file = fopen("/sys/module/" PMCMOD_FAMILY_NAME "/version", "re");
	char module[32] = "";

	if (file) {
		if (fscanf(file, "%31s", module) != 1)
			module[0] = '\0';
		fclose(file);
	}
	printf("pmcctl %s; ", PMCMOD_VERSION);
	if (!module[0])
		puts("pmcmod is not loaded");
	else
		printf("pmcmod %s%s\n", module,
		       strcmp(module, PMCMOD_VERSION) ? ", which differs: reload it" : "");
}

static const struct command *find_command(const char *name)
{
	for (const struct command *command = commands; command->name; command++) {
		if (!strcmp(name, command->name))
			return command;
	}
	return NULL;
}

static int dispatch(struct cli *cli, int argc, char **argv)
{
	const struct command *command;

	if (argc < 1) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (argc == 2 && !strcmp(argv[0], "help") && find_command(argv[1])) {
		argv[0] = argv[1];
		argv[1] = "--help";
	}
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[0], "--version")) {
		print_version();
		return EXIT_SUCCESS;
	}
	command = find_command(argv[0]);
	if (command) {
		cli->command = command->name;
		/* An rmmod or a killed pmcctl may have left the NMI watchdog paused. */
		watchdog_restore(&cli->notes);
		return command->run(cli, argc, argv);
	}
	cli->json = cli_wants_json(argc, argv);
	error_format(&cli->err, PMCMOD_REASON_USAGE, "there is no command '%s'", argv[0]);
	error_format_hint(&cli->err, "See 'pmcctl --help'.");
	return cli_fail(cli);
}

/*
 * If stdout or stderr is closed, the next descriptor that we open would take its number and
 * receive the result. So each closed stream gets a descriptor on which writes fail, and which a
 * command does not inherit.
 */
static void fill_closed_streams(void)
{
	int fd;

	do {
		fd = open("/", O_PATH | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

int main(int argc, char **argv)
{
	struct cli cli = { .out = stdout };
	int status;

	fill_closed_streams();
	memory_guard_json(&cli);
	status = dispatch(&cli, argc - 1, argv + 1);
	cli_warn(&cli);
	memory_exit_if_failed(&cli);
	notes_free(&cli.notes);
	if (cli_flush(&cli)) {
		/* With --json, the refusal went to the stream that does not work. */
		if (cli.json || !cli.failed || !cli.write_error_in_err)
			perror("pmcctl: cannot write the result");
		return status ? status : EXIT_REFUSED;
	}
	return status;
}
