/* SPDX-License-Identifier: GPL-2.0 */
/* The examples at the end of each command's help. */
#ifndef PMCCTL_EXAMPLES_H
#define PMCCTL_EXAMPLES_H

#include <stdio.h>

void examples_print(FILE *out, const char *command);

#endif /* PMCCTL_EXAMPLES_H */
