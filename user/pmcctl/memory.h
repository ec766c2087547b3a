/* SPDX-License-Identifier: GPL-2.0 */
/* What the tool does when an allocation has failed; base/error.h says how that is known. */
#ifndef PMCCTL_MEMORY_H
#define PMCCTL_MEMORY_H

#include "cli.h"

/* From now on, an allocation that fails inside Jansson refuses and exits. Its calls need no check. */
void memory_guard_json(struct cli *cli);
/* Refuses and exits if any allocation has failed, since a result might then lack a part. */
void memory_exit_if_failed(struct cli *cli);

#endif /* PMCCTL_MEMORY_H */
