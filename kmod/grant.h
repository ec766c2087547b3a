/* SPDX-License-Identifier: GPL-2.0 */
/* A process's right to read the counters in user mode. All under the session lock. */
#ifndef PMCMOD_GRANT_H
#define PMCMOD_GRANT_H

#include <linux/mm_types.h>

#include "refusal.h"

struct pmcmod_grant;

/* A reference to @mm's grant, or an error pointer. */
struct pmcmod_grant *pmcmod_grant_get(struct mm_struct *mm, struct pmcmod_refusal *refusal);
/* @grant may be NULL. */
void pmcmod_grant_put(struct pmcmod_grant *grant);
/*
 * Whether any process holds a grant. If so, no plan may forbid user reads, because on POWER
 * that would forbid them for all processes.
 */
bool pmcmod_grants_exist(void);

#endif /* PMCMOD_GRANT_H */
