/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. Each takes its own name as argv[0] and returns the exit status. */
#ifndef PMCCTL_COMMANDS_H
#define PMCCTL_COMMANDS_H

#include "cli.h"

#endif /* PMCCTL_COMMANDS_H */
