// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/slab.h>
#include <linux/threads.h>

#include "request.h"

#define EVENT_FLAGS (PMCMOD_EVENT_NO_USER | PMCMOD_EVENT_NO_KERNEL | PMCMOD_EVENT_NO_HYPERVISOR)
#define TASK_FLAGS  (PMCMOD_SESSION_INHERIT | PMCMOD_SESSION_ON_EXEC | PMCMOD_SESSION_PER_THREAD)
#define SESSION_FLAGS                                                    \
	(TASK_FLAGS | PMCMOD_SESSION_STOPPED | PMCMOD_SESSION_NO_TRIAL | \
	 PMCMOD_SESSION_USER_READ | PMCMOD_SESSION_SHARED | PMCMOD_SESSION_STACKS)

/* Half of the range of the narrowest counter that can be written whole */
#define MAX_PERIOD (BIT_ULL(39) - 1)

#define for_each_top_attr(attr, info, rem) \
	nlmsg_for_each_attr(attr, (info)->nlhdr, GENL_HDRLEN, rem)

static const struct nla_policy event_policy[PMCMOD_A_EVENT_FREQUENCY + 1] = {
	[PMCMOD_A_EVENT_CODE] = { .type = NLA_U64 },
	[PMCMOD_A_EVENT_EXTRA] = { .type = NLA_U64 },
	[PMCMOD_A_EVENT_COUNTERS] = { .type = NLA_U64 },
	[PMCMOD_A_EVENT_FLAGS] = NLA_POLICY_MASK(NLA_U32, EVENT_FLAGS),
	[PMCMOD_A_EVENT_LABEL] = { .type = NLA_NUL_STRING, .len = PMCMOD_MAX_LABEL },
	[PMCMOD_A_EVENT_TAG] = { .type = NLA_U32 },
	[PMCMOD_A_EVENT_PERIOD] = NLA_POLICY_MIN(NLA_U64, 1),
	[PMCMOD_A_EVENT_FREQUENCY] = NLA_POLICY_MIN(NLA_U32, 1),
};

static const struct nla_policy set_policy[PMCMOD_A_SET_EVENT + 1] = {
	[PMCMOD_A_SET_PMU] = NLA_POLICY_MAX(NLA_U32, PMCMOD_MAX_PMUS - 1),
	[PMCMOD_A_SET_EVENT] = NLA_POLICY_NESTED(event_policy),
};

const struct nla_policy pmcmod_id_policy[PMCMOD_A_ID + 1] = {
	[PMCMOD_A_ID] = { .type = NLA_U64 },
};

const struct nla_policy pmcmod_action_policy[PMCMOD_A_WAIT + 1] = {
	[PMCMOD_A_ID] = { .type = NLA_U64 },
	[PMCMOD_A_ACTION] = NLA_POLICY_MAX(NLA_U32, PMCMOD_ACTION_RESET),
	[PMCMOD_A_WAIT] = { .type = NLA_FLAG },
};

const struct nla_policy pmcmod_plan_policy[PMCMOD_A_FLAGS + 1] = {
	[PMCMOD_A_SET] = NLA_POLICY_NESTED(set_policy),
	[PMCMOD_A_CPU] = { .type = NLA_U32 },
	[PMCMOD_A_SCOPE] = NLA_POLICY_MAX(NLA_U32, PMCMOD_SCOPE_CGROUP),
	[PMCMOD_A_FLAGS] = NLA_POLICY_MASK(NLA_U32, SESSION_FLAGS),
};

const struct nla_policy pmcmod_new_policy[PMCMOD_A_RING_SIZE + 1] = {
	[PMCMOD_A_SET] = NLA_POLICY_NESTED(set_policy),
	[PMCMOD_A_CPU] = { .type = NLA_U32 },
	[PMCMOD_A_SCOPE] = NLA_POLICY_MAX(NLA_U32, PMCMOD_SCOPE_CGROUP),
	[PMCMOD_A_PID] = { .type = NLA_U32 },
	[PMCMOD_A_FLAGS] = NLA_POLICY_MASK(NLA_U32, SESSION_FLAGS),
	[PMCMOD_A_LEASE_FD] = { .type = NLA_U32 },
	[PMCMOD_A_ROTATE_US] =
		NLA_POLICY_RANGE(NLA_U32, PMCMOD_MIN_ROTATE_US, PMCMOD_MAX_ROTATE_US),
	[PMCMOD_A_MAX_TASKS] = NLA_POLICY_MIN(NLA_U32, 1),
	[PMCMOD_A_CGROUP_FD] = { .type = NLA_U32 },
	[PMCMOD_A_RING_SIZE] = { .type = NLA_U32 },
	[PMCMOD_A_WAIT] = { .type = NLA_FLAG },
};

static int reject(struct genl_info *info, const struct nlattr *attr, const char *message)
{
	info->extack->_msg = message;
	NL_SET_BAD_ATTR(info->extack, attr);
	return -EINVAL;
}

static u32 get_u32(const struct nlattr *attr, u32 otherwise)
{
	return attr ? nla_get_u32(attr) : otherwise;
}

static u64 get_u64(const struct nlattr *attr)
{
	return attr ? nla_get_u64(attr) : 0;
}

static unsigned int count_attrs(const struct genl_info *info, int type)
{
	const struct nlattr *attr;
	unsigned int nr = 0;
	int rem;

	for_each_top_attr(attr, info, rem)
		nr += nla_type(attr) == type;
	return nr;
}

static int read_event(struct genl_info *info, const struct nlattr *nest, struct pmcmod_set *set)
{
	struct nlattr *attrs[ARRAY_SIZE(event_policy)];
	const unsigned int i = set->nr_events;
	int err;

	if (i == PMCMOD_MAX_SET_EVENTS)
		return reject(info, nest,
			      "a set holds at most " __stringify(PMCMOD_MAX_SET_EVENTS) " events");
	err = nla_parse_nested(attrs, ARRAY_SIZE(attrs) - 1, nest, event_policy, info->extack);
	if (err)
		return err;
	if (!attrs[PMCMOD_A_EVENT_CODE])
		return reject(info, nest, "an event needs a code");
	set->periods[i] = get_u64(attrs[PMCMOD_A_EVENT_PERIOD]);
	set->frequencies[i] = get_u32(attrs[PMCMOD_A_EVENT_FREQUENCY], 0);
	if (set->periods[i] && set->frequencies[i])
		return reject(info, nest, "an event has a period or a frequency, not both");
	if (set->periods[i] > MAX_PERIOD)
		return reject(info, attrs[PMCMOD_A_EVENT_PERIOD], "a period is below 2^39");
	if (set->frequencies[i] > PMCMOD_MAX_FREQUENCY)
		return reject(info, attrs[PMCMOD_A_EVENT_FREQUENCY],
			      "a frequency is at most " __stringify(PMCMOD_MAX_FREQUENCY));

	if (attrs[PMCMOD_A_EVENT_LABEL]) {
		set->labels[i] = nla_strdup(attrs[PMCMOD_A_EVENT_LABEL], GFP_KERNEL_ACCOUNT);
		if (!set->labels[i])
			return -ENOMEM;
	}
	set->events[i].code = nla_get_u64(attrs[PMCMOD_A_EVENT_CODE]);
	set->events[i].extra = get_u64(attrs[PMCMOD_A_EVENT_EXTRA]);
	set->events[i].counters = get_u64(attrs[PMCMOD_A_EVENT_COUNTERS]);
	set->events[i].flags = get_u32(attrs[PMCMOD_A_EVENT_FLAGS], 0);
	set->tags[i] = get_u32(attrs[PMCMOD_A_EVENT_TAG], U32_MAX);
	set->nr_events++;
	return 0;
}

static int read_set(struct genl_info *info, const struct nlattr *nest, struct pmcmod_set *set)
{
	const struct nlattr *attr;
	int rem, err = 0;

	nla_for_each_nested(attr, nest, rem) {
		if (nla_type(attr) == PMCMOD_A_SET_PMU)
			set->pmu = nla_get_u32(attr);
		else
			err = read_event(info, attr, set);
		if (err)
			return err;
	}
	return set->nr_events ? 0 : reject(info, nest, "a set needs an event");
}

static int read_cpu(struct genl_info *info, const struct nlattr *attr, struct pmcmod_config *config)
{
	const u32 cpu = nla_get_u32(attr);

	if (config->scope != PMCMOD_SCOPE_CPU && config->scope != PMCMOD_SCOPE_CGROUP)
		return reject(info, attr, "tasks are counted on every CPU");
	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		return reject(info, attr, "no such CPU is online");
	cpumask_set_cpu(cpu, config->cpus);
	return 0;
}

static int read_config(struct genl_info *info, struct pmcmod_config *config)
{
	struct pmcmod_set *set = config->sets;
	unsigned int nr_events = 0;
	const struct nlattr *attr;
	int rem, err = 0;

	for_each_top_attr(attr, info, rem) {
		if (nla_type(attr) == PMCMOD_A_CPU) {
			err = read_cpu(info, attr, config);
		} else if (nla_type(attr) == PMCMOD_A_SET) {
			err = read_set(info, attr, set);
			nr_events += set++->nr_events;
		}
		if (err)
			return err;
		if (nr_events > PMCMOD_MAX_SESSION_EVENTS)
			return reject(info, attr,
				      "a session holds at most " __stringify(
					      PMCMOD_MAX_SESSION_EVENTS) " events");
	}
	if (cpumask_empty(config->cpus))
		cpumask_copy(config->cpus, cpu_possible_mask);
	return 0;
}

struct pmcmod_session *pmcmod_request_draft(struct genl_info *info)
{
	const unsigned int nr_sets = count_attrs(info, PMCMOD_A_SET);
	struct pmcmod_session *draft;
	int err;

	if (!nr_sets || nr_sets > PMCMOD_MAX_SETS)
		return ERR_PTR(reject(info, info->attrs[PMCMOD_A_SET],
				      "a session has 1 to " __stringify(PMCMOD_MAX_SETS) " sets"));
	draft = pmcmod_session_draft(nr_sets);
	if (!draft)
		return ERR_PTR(-ENOMEM);

	draft->config.scope = get_u32(info->attrs[PMCMOD_A_SCOPE], PMCMOD_SCOPE_CPU);
	draft->config.flags = get_u32(info->attrs[PMCMOD_A_FLAGS], 0);
	err = read_config(info, &draft->config);
	if (err) {
		pmcmod_session_discard(draft);
		return ERR_PTR(err);
	}
	return draft;
}

static int check_scope(struct genl_info *info, const struct pmcmod_config *config)
{
	const bool by_pid =
		config->scope == PMCMOD_SCOPE_PROCESS || config->scope == PMCMOD_SCOPE_THREAD;
	const bool self = config->scope == PMCMOD_SCOPE_SELF;
	struct nlattr **attrs = info->attrs;

	if (by_pid != !!attrs[PMCMOD_A_PID])
		return reject(info, attrs[PMCMOD_A_PID],
			      "the process and thread scopes need pids, and no other takes them");
	if ((config->scope == PMCMOD_SCOPE_CGROUP) != !!attrs[PMCMOD_A_CGROUP_FD])
		return reject(info, attrs[PMCMOD_A_CGROUP_FD],
			      "the cgroup scope needs a cgroup-fd, and no other takes one");
	if (!by_pid && (config->flags & TASK_FLAGS))
		return reject(info, attrs[PMCMOD_A_FLAGS],
			      "inherit, on-exec and per-thread need pids");
	if (!self && (config->flags & PMCMOD_SESSION_USER_READ))
		return reject(info, attrs[PMCMOD_A_FLAGS], "user-read needs the self scope");
	if (self && (!attrs[PMCMOD_A_LEASE_FD] || !current->mm))
		return reject(info, attrs[PMCMOD_A_SCOPE], "the self scope needs a lease");
	return 0;
}

static int read_sampling(struct genl_info *info, struct pmcmod_config *config)
{
	const struct nlattr *size = info->attrs[PMCMOD_A_RING_SIZE];
	unsigned int nr_events = 0, nr_sampled = 0;

	for (const struct pmcmod_set *set = config->sets; set < config->sets + config->nr_sets;
	     set++) {
		nr_events += set->nr_events;
		for (unsigned int i = 0; i < set->nr_events; i++)
			nr_sampled += set->periods[i] || set->frequencies[i];
	}
	if (!nr_sampled && (size || (config->flags & PMCMOD_SESSION_STACKS)))
		return reject(info, size,
			      "ring-size and stacks need events with a period or a frequency");
	if (!nr_sampled)
		return 0;
	if (nr_sampled != nr_events)
		return reject(info, info->attrs[PMCMOD_A_SET],
			      "a session samples all its events, or none");
	if (!info->attrs[PMCMOD_A_LEASE_FD])
		return reject(info, NULL, "sampling needs a lease, which holds the rings");
	if (config->scope == PMCMOD_SCOPE_SELF || (config->flags & PMCMOD_SESSION_PER_THREAD))
		return reject(info, NULL, "the self scope and per-thread are for counting only");
	config->ring_size = get_u32(size, PMCMOD_DEFAULT_RING_SIZE);
	if (!is_power_of_2(config->ring_size) || config->ring_size < PAGE_SIZE ||
	    config->ring_size > PMCMOD_MAX_RING_SIZE)
		return reject(info, size, "a ring's size is a power of two, from a page to 64 MiB");
	return 0;
}

int pmcmod_request_options(struct genl_info *info, struct pmcmod_config *config)
{
	const u32 default_us = pmcmod_config_exclusive(config) ? PMCMOD_DEFAULT_ROTATE_US : 0;
	struct nlattr **attrs = info->attrs;
	const int err = check_scope(info, config);

	if (err)
		return err;
	config->max_tasks = get_u32(attrs[PMCMOD_A_MAX_TASKS], 0);
	if (config->max_tasks > PMCMOD_MAX_TASKS)
		return reject(info, attrs[PMCMOD_A_MAX_TASKS],
			      "a session holds at most " __stringify(PMCMOD_MAX_TASKS) " tasks");
	config->rotate_ns = (u64)get_u32(attrs[PMCMOD_A_ROTATE_US], default_us) * NSEC_PER_USEC;
	return read_sampling(info, config);
}

pid_t *pmcmod_request_pids(const struct genl_info *info, unsigned int *nr_pids)
{
	pid_t *pids = kvmalloc_array(count_attrs(info, PMCMOD_A_PID), sizeof(*pids), GFP_KERNEL);
	const struct nlattr *attr;
	int rem;

	*nr_pids = 0;
	for_each_top_attr(attr, info, rem) {
		if (pids && nla_type(attr) == PMCMOD_A_PID)
			pids[(*nr_pids)++] = min_t(u32, nla_get_u32(attr), INT_MAX);
	}
	return pids;
}

static const struct nlattr *find_nth(const struct nlattr *head, int len, int type, int n)
{
	const struct nlattr *attr;
	int rem;

	nla_for_each_attr(attr, head, len, rem) {
		if (nla_type(attr) == type && !n--)
			return attr;
	}
	return NULL;
}

const struct nlattr *pmcmod_request_locate(const struct genl_info *info, int set, int event)
{
	const struct nlattr *nest =
		find_nth(nlmsg_attrdata(info->nlhdr, GENL_HDRLEN),
			 nlmsg_attrlen(info->nlhdr, GENL_HDRLEN), PMCMOD_A_SET, set);

	if (!nest || event < 0)
		return nest;
	return find_nth(nla_data(nest), nla_len(nest), PMCMOD_A_SET_EVENT, event);
}
