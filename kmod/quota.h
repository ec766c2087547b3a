/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Limits on what one user's restricted sessions take, so that there is always room
 * for other users. All under the session lock.
 */
#ifndef PMCMOD_QUOTA_H
#define PMCMOD_QUOTA_H

#include "session.h"

/* The user whose limits the caller is held to. This needs no lock. */
kuid_t pmcmod_quota_user(void);

/* Refuses @draft, which has been planned, if its owner would then have too much. */
int pmcmod_quota_check(const struct pmcmod_session *draft, struct pmcmod_refusal *refusal);

/* Rings outlive their session, so they count against its owner until the lease ends. */
void pmcmod_quota_add_rings(struct pmcmod_lease *lease, const struct pmcmod_session *session);
/* Does nothing for a lease that was never added. */
void pmcmod_quota_remove_rings(struct pmcmod_lease *lease);

#endif /* PMCMOD_QUOTA_H */
