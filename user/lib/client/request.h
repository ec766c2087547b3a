/* SPDX-License-Identifier: GPL-2.0 */
/* The message that makes a session. */
#ifndef PMCCTL_REQUEST_H
#define PMCCTL_REQUEST_H

#include "session.h"

/* With @wait, a shared session starts even if perf has its counters. */
int request_send(struct client *client, const struct session_request *request,
		 const struct packing *packing, bool wait, struct session *session,
		 struct pmcctl_error *err);

#endif /* PMCCTL_REQUEST_H */
