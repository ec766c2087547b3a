// SPDX-License-Identifier: GPL-2.0
/* The module's scheduler: which sessions' sets share a frame, and on which counters. */
#include "plan_test.h"
#include "scheduler.h"

#define MAX_MEMBERS 300
#define MAX_SETS    3

/* Events that any general counter of an Intel core can count */
static const u64 codes[] = { 0x3f24, 0x4f2e, 0x412e, 0x00c4, 0x00c5,
			     0x010e, 0x0151, 0x0280, 0x01c2, 0x0108 };

static struct pmcmod_set sets[MAX_MEMBERS][MAX_SETS];
static struct pmcmod_member members[MAX_MEMBERS];
static struct pmcmod_frame *frames[PMCMOD_MAX_FRAMES];

static struct pmcmod_scheduler scheduler_for(const char *model, enum pmcmod_env env)
{
	memset(sets, 0, sizeof(sets));
	return (struct pmcmod_scheduler){ .pmu = pmu_named(model, env, true),
					  .plan_flags = PMC_PLAN_BESIDE_PERF,
					  .members = members };
}

static struct pmcmod_member *add_member(struct pmcmod_scheduler *s, bool pinned)
{
	const unsigned int i = s->nr_members++;

	members[i] = (struct pmcmod_member){ .id = 3 * i + 1, .sets = sets[i], .pinned = pinned };
	return &members[i];
}

/* Gives @member a set of @nr events, from codes[@first] on. */
static void add_set(struct pmcmod_member *member, unsigned int first, unsigned int nr)
{
	struct pmcmod_set *set = &sets[member - members][member->nr_sets++];

	set->nr_events = nr;
	for (unsigned int i = 0; i < nr; i++)
		set->events[i].code = codes[(first + i) % ARRAY_SIZE(codes)];
}

static unsigned int build(struct pmcmod_scheduler *s)
{
	unsigned int nr = 0;

	pmcmod_scheduler_begin(s);
	for (; nr < PMCMOD_MAX_FRAMES; nr++) {
		if (!frames[nr])
			frames[nr] = malloc(sizeof(**frames) +
					    MAX_MEMBERS * sizeof(struct pmcmod_placement));
		if (!pmcmod_scheduler_next(s, frames[nr]))
			break;
	}
	return nr;
}

TEST(equal_events_share_their_counters)
{
	struct pmcmod_scheduler s = scheduler_for("bdx", PMCMOD_ENV_METAL);

	for (unsigned int i = 0; i < MAX_MEMBERS; i++)
		add_set(add_member(&s, false), i % 2, 3);
	ASSERT_EQ(1, build(&s));
	EXPECT_EQ(4, frames[0]->plan.nr_events);
	EXPECT_EQ(MAX_MEMBERS, frames[0]->nr_placements);
}

TEST(other_modes_get_another_counter)
{
	struct pmcmod_scheduler s = scheduler_for("bdx", PMCMOD_ENV_METAL);

	add_set(add_member(&s, false), 0, 1);
	add_set(add_member(&s, false), 0, 1);
	sets[1][0].events[0].flags = PMCMOD_EVENT_NO_KERNEL;
	ASSERT_EQ(1, build(&s));
	EXPECT_EQ(2, frames[0]->plan.nr_events);
}

TEST(counters_are_taken_from_the_top)
{
	struct pmcmod_scheduler s = scheduler_for("bdx", PMCMOD_ENV_METAL);

	add_set(add_member(&s, false), 0, 1);
	sets[0][0].events[sets[0][0].nr_events++].code = 0xc0;
	ASSERT_EQ(1, build(&s));
	EXPECT_EQ(0xc, frames[0]->plan.counters);
}

TEST(a_set_that_needs_perfs_counter_waits_alone)
{
	struct pmcmod_scheduler s = scheduler_for("bdx", PMCMOD_ENV_METAL);

	s.busy = 0x1;
	add_set(add_member(&s, false), 0, 4);
	add_set(add_member(&s, false), 4, 2);
	ASSERT_EQ(2, build(&s));
	EXPECT_TRUE(members[0].waits);
	EXPECT_FALSE(members[1].waits);
	EXPECT_EQ(PMCMOD_TIER_FREE, frames[0]->tier);
	EXPECT_EQ(NULL, pmcmod_frame_find(frames[0], members[0].id));
}

TEST(a_pinned_session_leaves_no_room_for_a_large_set)
{
	struct pmcmod_scheduler s = scheduler_for("bdx", PMCMOD_ENV_METAL);

	add_set(add_member(&s, true), 0, 2);
	add_set(add_member(&s, false), 2, 3);
	ASSERT_EQ(1, build(&s));
	EXPECT_EQ(0, members[0].pending);
	EXPECT_EQ(1, members[1].pending);
}

TEST(a_view_hides_the_events_of_others)
{
	struct pmcmod_scheduler s = scheduler_for("bdx", PMCMOD_ENV_METAL);
	struct pmc_plan view;

	add_set(add_member(&s, false), 0, 2);
	add_set(add_member(&s, false), 1, 2);
	ASSERT_EQ(1, build(&s));
	pmcmod_frame_view(frames[0], pmcmod_frame_find(frames[0], members[1].id), 2, &view);
	EXPECT_EQ(codes[1], view.slots[0].code);
	EXPECT_EQ(codes[2], view.slots[1].code);
	EXPECT_EQ(2, hweight64(view.counters));
	for (unsigned int i = 0; i < view.nr_regs; i++)
		EXPECT_NE(codes[0], view.regs[i].value & 0xffff);
}

/* The codes of @set, a bit each */
static u32 code_mask(const struct pmcmod_set *set)
{
	u32 mask = 0;

	for (unsigned int i = 0; i < set->nr_events; i++) {
		for (unsigned int j = 0; j < ARRAY_SIZE(codes); j++)
			mask |= (set->events[i].code == codes[j]) << j;
	}
	return mask;
}

static void expect_sound_frame(struct __test_metadata *_metadata, const struct pmcmod_scheduler *s,
			       const struct pmcmod_frame *frame, u64 *placed)
{
	if (frame->tier == PMCMOD_TIER_FREE)
		EXPECT_EQ(0, frame->plan.counters & s->busy);
	for (unsigned int i = 0; i < s->nr_members; i++) {
		const struct pmcmod_placement *at = pmcmod_frame_find(frame, members[i].id);

		EXPECT_TRUE(at || !members[i].pinned);
		if (!at)
			continue;
		placed[i] |= BIT(at->set);
		for (unsigned int j = 0; j < sets[i][at->set].nr_events; j++)
			EXPECT_EQ(sets[i][at->set].events[j].code,
				  frame->plan.slots[at->slots[j]].code);
	}
}

/* With these events, a set can have a frame if its codes and the pinned ones are few enough. */
TEST(every_set_that_can_have_a_frame_gets_one)
{
	srand48(1);
	for (unsigned int round = 0; round < 2000; round++) {
		struct pmcmod_scheduler s = scheduler_for("bdx", PMCMOD_ENV_METAL);
		const unsigned int nr_members = 1 + below(8);
		u64 placed[8] = {};
		unsigned int nr_frames;
		u32 pinned = 0;

		s.busy = below(4);
		if (below(2)) {
			add_set(add_member(&s, true), below(10), 1 + below(2));
			pinned = code_mask(&sets[0][0]);
		}
		while (s.nr_members < nr_members) {
			struct pmcmod_member *member = add_member(&s, false);

			for (unsigned int n = 1 + below(MAX_SETS); n; n--)
				add_set(member, below(10), 1 + below(4));
		}

		nr_frames = build(&s);
		for (unsigned int i = 0; i < nr_frames; i++)
			expect_sound_frame(_metadata, &s, frames[i], placed);
		for (unsigned int i = 0; i < s.nr_members; i++) {
			EXPECT_EQ(BIT(members[i].nr_sets) - 1, placed[i] ^ members[i].pending);
			for (unsigned int j = 0; j < members[i].nr_sets; j++) {
				ASSERT_EQ(hweight32(pinned | code_mask(&sets[i][j])) <= 4,
					  !!(placed[i] & BIT(j)))
				TH_LOG("round %u, member %u, set %u", round, i, j);
			}
		}
	}
}

TEST_HARNESS_MAIN
