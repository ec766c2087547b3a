// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include <linux/genetlink.h>

#include "layout.h"

struct loading {
	struct layout *layout;
	u64 keys[PMCMOD_MAX_SESSION_EVENTS]; /* each event's tag, or else a number past all tags */
};

struct regs_reading {
	layout_regs_fn *fn;
	void *arg;
};

static int take_reg(struct nlattr *nest, struct reg_list *list)
{
	struct nlattr *attrs[PMCMOD_A_REG_MAX + 1];

	if (list->nr == ARRAY_SIZE(list->regs) ||
	    nla_parse_nested(attrs, PMCMOD_A_REG_MAX, nest, NULL))
		return EBADMSG;
	snprintf(list->regs[list->nr].name, PMC_NAME_LEN, "%s",
		 attr_string(attrs[PMCMOD_A_REG_NAME]));
	list->regs[list->nr++].value = attr_u64(attrs[PMCMOD_A_REG_VALUE]);
	return 0;
}

static int take_event(struct nlattr *nest, struct loading *loading)
{
	struct nlattr *attrs[PMCMOD_A_EVENT_MAX + 1];
	struct layout *layout = loading->layout;
	const size_t index = layout->nr_events;
	struct layout_event *event;

	if (index == ARRAY_SIZE(loading->keys) ||
	    nla_parse_nested(attrs, PMCMOD_A_EVENT_MAX, nest, NULL))
		return EBADMSG;
	event = reallocarray(layout->events, index + 1, sizeof(*event));
	if (!event)
		return ENOMEM;
	layout->events = event;
	event += layout->nr_events++;

	*event = (struct layout_event){
		.hw.code = attr_u64(attrs[PMCMOD_A_EVENT_CODE]),
		.hw.extra = attr_u64(attrs[PMCMOD_A_EVENT_EXTRA]),
		.hw.flags = attr_u32(attrs[PMCMOD_A_EVENT_FLAGS]),
		.counter = attr_u32(attrs[PMCMOD_A_EVENT_COUNTER]),
		.set = layout->nr_sets - 1,
		.pmu = layout->sets[layout->nr_sets - 1].pmu,
	};
	/* A session that another program made may have neither labels nor tags. */
	if (attrs[PMCMOD_A_EVENT_LABEL])
		nla_strlcpy(event->label, attrs[PMCMOD_A_EVENT_LABEL], sizeof(event->label));
	else
		snprintf(event->label, sizeof(event->label), "0x%llx", event->hw.code);
	loading->keys[index] = attrs[PMCMOD_A_EVENT_TAG] ? nla_get_u32(attrs[PMCMOD_A_EVENT_TAG])
							 : BIT_ULL(32) + index;
	return 0;
}

static int take_set(const struct nlmsghdr *nlh, struct nlattr *const *attrs, void *arg)
{
	struct nlattr *attr, *nest = attrs[PMCMOD_A_SET];
	struct loading *loading = arg;
	struct layout *layout = loading->layout;
	struct layout_set *set;
	int rem, ret = 0;

	(void)nlh;
	if (!nest)
		return EBADMSG;
	set = reallocarray(layout->sets, layout->nr_sets + 1, sizeof(*set));
	if (!set)
		return ENOMEM;
	layout->sets = set;
	set += layout->nr_sets++;
	*set = (struct layout_set){
		.pmu = attr_u32(nla_find(nla_data(nest), nla_len(nest), PMCMOD_A_SET_PMU)),
		.first = layout->nr_events,
	};

	nla_for_each_nested(attr, nest, rem) {
		if (!ret && nla_type(attr) == PMCMOD_A_SET_EVENT)
			ret = take_event(attr, loading);
		if (!ret && nla_type(attr) == PMCMOD_A_SET_REG)
			ret = take_reg(attr, &set->regs);
	}
	set->nr = layout->nr_events - set->first;
	return set->pmu < PMCMOD_MAX_PMUS ? ret : EBADMSG;
}

/* Gives each distinct key a row, in ascending order of the keys. */
static void number_rows(struct layout *layout, const u64 *keys)
{
	for (u64 least = 0;; layout->nr_rows++) {
		u64 key = UINT64_MAX;

		for (size_t i = 0; i < layout->nr_events; i++) {
			if (keys[i] >= least && keys[i] < key)
				key = keys[i];
		}
		if (key == UINT64_MAX)
			return;
		for (size_t i = 0; i < layout->nr_events; i++) {
			if (keys[i] == key)
				layout->events[i].row = layout->nr_rows;
		}
		least = key + 1;
	}
}

int layout_get(struct client *client, u64 id, struct layout *layout, struct pmcctl_error *err)
{
	struct loading loading = { .layout = layout };

	*layout = (struct layout){};
	if (client_call_id(client, PMCMOD_CMD_SETS_GET, NLM_F_DUMP, id, take_set, &loading, err)) {
		layout_free(layout);
		return -1;
	}
	number_rows(layout, loading.keys);
	return 0;
}

void layout_free(struct layout *layout)
{
	free(layout->sets);
	free(layout->events);
	*layout = (struct layout){};
}

const struct layout_event *layout_find(const struct layout *layout, unsigned int row, int pmu)
{
	for (size_t i = 0; i < layout->nr_events; i++) {
		const struct layout_event *event = &layout->events[i];

		if (event->row == row && (pmu < 0 || event->pmu == (unsigned int)pmu))
			return event;
	}
	return NULL;
}

unsigned int layout_nr_core_types(const struct layout *layout)
{
	u64 pmus = 0;

	for (size_t i = 0; i < layout->nr_sets; i++)
		pmus |= BIT_ULL(layout->sets[i].pmu);
	return hweight64(pmus);
}

bool layout_rotates(const struct layout *layout)
{
	return layout->nr_sets > layout_nr_core_types(layout);
}

static int take_regs(const struct nlmsghdr *nlh, struct nlattr *const *attrs, void *arg)
{
	const struct regs_reading *reading = arg;
	struct reg_list list = {};
	struct nlattr *attr;
	int rem;

	nlmsg_for_each_attr(attr, nlh, GENL_HDRLEN, rem) {
		if (nla_type(attr) == PMCMOD_A_REG && take_reg(attr, &list))
			return EBADMSG;
	}
	reading->fn(attr_u32(attrs[PMCMOD_A_CPU]), &list, reading->arg);
	return 0;
}

int layout_read_regs(struct client *client, u64 id, layout_regs_fn *fn, void *arg,
		     struct pmcctl_error *err)
{
	struct regs_reading reading = { fn, arg };

	return client_call_id(client, PMCMOD_CMD_REGS_GET, NLM_F_DUMP, id, take_regs, &reading,
			      err);
}
