// SPDX-License-Identifier: GPL-2.0
/*
 * Random workloads of known length, measured by the pmcctl command under random
 * disturbances. A count that is marked ok must be the known count. SEEDS says how
 * many scenarios to run, from SEED on; differential/scenario.h describes one.
 */
#include <err.h>

#include "base/textbuf.h"
#include "cgroups.h"
#include "differential/scenario.h"
#include "fixture.h"

#define DEFAULT_SEEDS  16
#define PROGRESS_SEEDS 25
/* A scenario that takes this long is stuck, even on a debug kernel and a busy host. */
#define SCENARIO_SECONDS 240

/* The scenario that is running, for the alarm to tell */
static struct scenario scenario;

static u32 all_cpus(void)
{
	return BIT(usable_cpus()) - 1;
}

FIXTURE(differential)
{
	char unused;
};

FIXTURE_SETUP(differential)
{
	NEEDS(machine_is_ready(), "root, pmcmod, a PMU and no session");
	NEEDS(has_cgroups(), "cgroup v2");
	ASSERT_EQ(0, close(cgroup_open(CGROUP)));
}

FIXTURE_TEARDOWN_PARENT(differential)
{
	if (machine_is_ready())
		set_online_cpus(all_cpus());
	machine_clean_up();
	cgroup_remove(CGROUP);
}

/* Each spelling is instructions or branches in user mode, and has a label of its own. */
static void draw_events(struct scenario *s)
{
	static char events[TOO_MANY_EVENTS * NAME_LEN];
	struct textbuf out = textbuf_init(events, sizeof(events));
	unsigned int nr_raw = dice(2);

	textbuf_add(&out, "instructions:u");
	if (!ON_POWER && dice(2))
		textbuf_add(&out, ",branches:u");
	if (!dice(s->scope->reruns ? 2 : 12))
		nr_raw = TOO_MANY_EVENTS;
	for (unsigned int zeros = 0; zeros < nr_raw; zeros++)
		textbuf_add(&out, ",r%.*s%s:u", zeros, "000000000000", raw_instructions() + 1);
	s->events = events;
	s->takes_turns = nr_raw == TOO_MANY_EVENTS;
}

/* Some of @cpus, and at least one */
static u32 draw_some(u32 cpus)
{
	u32 some = 0;

	while (!some)
		some = dice_bits() & cpus;
	return some;
}

static void draw_incident(struct scenario *s, struct incident *incident)
{
	const struct disturbance *disturbance = disturbance_draw(s);

	incident->disturbance = disturbance;
	if (disturbance->plan)
		incident->argument = disturbance->plan(s);
	/* A total depends on just when it was stopped or reset. */
	incident->races = disturbance->may_race && !s->scope->is_total && dice(2);
	fprintf(s->workload.story, "; then %s%s", disturbance->name,
		incident->races ? ", racing" : "");
	if (disturbance->plan)
		fprintf(s->workload.story, " (0x%x)", incident->argument);
}

static void draw_workload(struct scenario *s, FILE *story)
{
	struct workload *w = &s->workload;

	workload_begin(w, s->online_at_start, s->breakdown->by_thread, story);
	s->nr_pauses = s->scope->reruns ? 0 : 2 + dice(MAX_PAUSES - 1);
	for (unsigned int i = 0; i < s->nr_pauses; i++) {
		workload_add_work(w);
		if (i)
			draw_incident(s, &s->incidents[i]);
		s->pauses[i] = pause_open();
		workload_add_pause(w, &s->pauses[i]);
		/* stat -t ends with the thread that it was given. */
		w->keeps_thread = s->scope->names_thread;
	}
	workload_add_work(w);
	s->timer = pause_open();
}

static void draw_scenario(struct scenario *s, u64 seed)
{
	FILE *story;

	*s = (struct scenario){ .seed = seed, .online_at_start = all_cpus(), .cpus = all_cpus() };
	story = open_memstream(&s->story, &s->story_size);
	if (!story)
		err(EXIT_FAILURE, "open_memstream");
	dice_seed_with(seed);
	s->scope = scope_draw();
	s->breakdown = breakdown_draw(s->scope);
	s->format = format_draw(s->scope->is_total);
	s->intervals = s->scope->needs_intervals;
	/* A thread's rows go by its name, which an interval may catch before it has taken it. */
	if (!s->scope->reruns && !s->scope->is_total && !s->breakdown->by_thread && !dice(4))
		s->intervals = true;
	s->exclusive = !dice(6);
	if (!s->exclusive && !dice(3))
		s->first_neighbour = neighbour_draw(s);
	draw_events(s);
	if (can_hotplug() && !s->scope->reruns && !dice(3))
		s->online_at_start &= ~draw_some(all_cpus() & ~BIT(HOME_CPU));
	if (s->scope->lists_cpus)
		s->cpus = draw_some(s->online_at_start);
	for (unsigned int phase = 0; phase < MAX_PHASES; phase++)
		s->counted[phase] = phase || s->scope->is_command;

	fprintf(story, "%s, with the CPUs 0x%x online\n", s->scope->name, s->online_at_start);
	if (s->first_neighbour)
		fprintf(story, "a neighbour (0x%x) is there first\n", s->first_neighbour);
	draw_workload(s, story);
}

static void print_lines(const char *text)
{
	for (size_t len; text && *text; text += len + !!text[len]) {
		len = strcspn(text, "\n");
		dprintf(STDOUT_FILENO, "#   %.*s\n", (int)(len < 400 ? len : 400), text);
	}
}

static void tell(const struct scenario *s, const char *problem)
{
	fflush(s->workload.story);
	dprintf(STDOUT_FILENO, "# SEED=%llu SEEDS=1 %s:\n", s->seed, problem);
	print_lines(s->story);
	print_lines(s->output);
}

/* The test is blocked in a system call by now, so stdio is not in use. */
static void give_up(int number)
{
	tell(&scenario, "is stuck");
	_exit(EXIT_FAILURE);
}

static struct verdict try_seed(u64 seed)
{
	struct scenario *s = &scenario;
	struct verdict verdict;

	draw_scenario(s, seed);
	alarm(SCENARIO_SECONDS);
	set_online_cpus(s->online_at_start);
	if (s->first_neighbour)
		neighbour_start(s, s->first_neighbour);
	s->scope->run(s);
	disturbances_end(s);
	alarm(0);
	verdict = judge(s);
	if (verdict.wrong)
		tell(s, "breaks the rule");

	for (unsigned int i = 0; i < s->nr_pauses; i++)
		pause_release(&s->pauses[i]);
	pause_release(&s->timer);
	fclose(s->workload.story);
	workload_free(&s->workload);
	free(s->story);
	free(s->output);
	return verdict;
}

LONG_CASE(differential, a_count_marked_ok_is_the_known_count)
{
	const u64 first = setting("SEED", 1), nr = setting("SEEDS", DEFAULT_SEEDS);
	u64 wrong = 0, confirmed = 0, flagged = 0;

	ASSERT_GT(nr, 0);
	signal(SIGALRM, give_up);
	run_on(HOME_CPU);
	read_topology();
	for (u64 seed = first; seed - first < nr; seed++) {
		const struct verdict verdict = try_seed(seed);

		wrong += !!verdict.wrong;
		confirmed += !!verdict.confirmed;
		flagged += !!verdict.flagged;
		if (!((seed - first + 1) % PROGRESS_SEEDS))
			dprintf(STDOUT_FILENO, "# %llu of %llu seeds\n", seed - first + 1, nr);
	}
	set_online_cpus(all_cpus());
	TH_LOG("of %llu seeds from %llu, %llu broke the rule, %llu confirmed a count and %llu flagged one",
	       nr, first, wrong, confirmed, flagged);
	EXPECT_EQ(0, wrong);
	/* A tool that flagged everything would keep the rule. A few seeds alone prove nothing. */
	if (nr >= DEFAULT_SEEDS)
		EXPECT_GE(confirmed, nr / 5);
}

TEST_HARNESS_MAIN
