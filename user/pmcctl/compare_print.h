/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison of access reports, for people. */
#ifndef PMCCTL_COMPARE_PRINT_H
#define PMCCTL_COMPARE_PRINT_H

#include "cli.h"

struct compare_style {
	bool markdown;
	bool verbose; /* name every file and every lost event */
};

void compare_print(FILE *out, const json_t *comparison, const struct compare_style *style);

#endif /* PMCCTL_COMPARE_PRINT_H */
