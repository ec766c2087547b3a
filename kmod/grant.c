// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "compat.h"
#include "grant.h"
#include "hw/hw.h"
#include "session.h"

struct pmcmod_grant {
	struct list_head link;
	struct mm_struct *mm;
	unsigned int users;
};

static LIST_HEAD(grants);

struct pmcmod_grant *pmcmod_grant_get(struct mm_struct *mm, struct pmcmod_refusal *refusal)
{
	struct pmcmod_grant *grant;
	int err;

	lockdep_assert_held(&pmcmod_session_lock);
	list_for_each_entry(grant, &grants, link) {
		if (grant->mm == mm) {
			grant->users++;
			return grant;
		}
	}

	grant = kzalloc_obj(*grant, GFP_KERNEL);
	if (!grant)
		return ERR_PTR(-ENOMEM);
	err = pmcmod_hw.grant ? pmcmod_hw.grant(mm, refusal) : 0;
	if (err) {
		kfree(grant);
		return ERR_PTR(err);
	}
	mmgrab(mm);
	grant->mm = mm;
	grant->users = 1;
	list_add(&grant->link, &grants);
	return grant;
}

void pmcmod_grant_put(struct pmcmod_grant *grant)
{
	lockdep_assert_held(&pmcmod_session_lock);
	if (!grant || --grant->users)
		return;
	list_del(&grant->link);
	if (pmcmod_hw.revoke)
		pmcmod_hw.revoke(grant->mm);
	mmdrop(grant->mm);
	kfree(grant);
}

bool pmcmod_grants_exist(void)
{
	lockdep_assert_held(&pmcmod_session_lock);
	return !list_empty(&grants);
}
