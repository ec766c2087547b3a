// SPDX-License-Identifier: GPL-2.0
/* What happens to the machine or the session while the workload is measured. */
#include <err.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "../cgroups.h"
#include "../kvm_host.h"
#include "../machine.h"
#include "../spin.h"
#include "scenario.h"

/* All that a Zen core has */
#define HOST_COUNTERS 6

unsigned int usable_cpus(void)
{
	static unsigned int nr;

	/* The first call comes before any CPU is taken offline. */
	if (!nr)
		nr = MIN(nr_cpus(), MAX_CPUS);
	return nr;
}

bool can_hotplug(void)
{
	return usable_cpus() > 1 && !access("/sys/devices/system/cpu/cpu1/online", W_OK);
}

static void set_online(unsigned int cpu, bool online)
{
	if (!set_cpu_online((int)cpu, online))
		err(EXIT_FAILURE, "taking CPU %u %s", cpu, online ? "online" : "offline");
}

void set_online_cpus(u32 online)
{
	for (unsigned int cpu = HOME_CPU + 1; can_hotplug() && cpu < usable_cpus(); cpu++)
		set_online(cpu, online & BIT(cpu));
}

static bool has_cpus_to_plug(const struct scenario *s)
{
	return can_hotplug();
}

/* Returns the CPUs that are online afterwards. One that is offline always comes back. */
static unsigned int plan_hotplug(struct scenario *s)
{
	struct workload *w = &s->workload;
	const u32 offline = (BIT(usable_cpus()) - 1) & ~w->online;
	const unsigned int cpu =
		offline ? (u32)__builtin_ctz(offline) : 1 + dice(usable_cpus() - 1);

	workload_leave_cpu(w, cpu);
	w->online ^= BIT(cpu);
	return w->online;
}

static void hotplug(struct scenario *s, unsigned int online)
{
	set_online_cpus(online);
}

/* The result of stat is for the whole workload whatever others do, but a session's total is not. */
static void set_counted(struct scenario *s, unsigned int from, unsigned int to, bool counted)
{
	for (unsigned int phase = from; s->scope->is_total && phase < to; phase++)
		s->counted[phase] = counted;
}

static bool control(struct scenario *s, const char *command)
{
	const struct output result = run("exec pmcctl %s %llu", command, own_session());

	if (result.status)
		fprintf(s->workload.story, "pmcctl %s failed: %s", command, result.err);
	else
		s->was_controlled = true;
	return !result.status;
}

static void stop_or_start(struct scenario *s, unsigned int unused)
{
	if (!control(s, s->stopped ? "start" : "stop"))
		return;
	s->stopped = !s->stopped;
	set_counted(s, s->phase, MAX_PHASES, !s->stopped);
}

static void stop_and_start(struct scenario *s, unsigned int unused)
{
	stop_or_start(s, 0);
	stop_or_start(s, 0);
}

static void reset(struct scenario *s, unsigned int unused)
{
	if (control(s, "reset"))
		set_counted(s, 0, s->phase, false);
}

/* It is gone again before the module can see it count. An exclusive session may keep it out. */
static void count_with_perf(struct scenario *s, unsigned int unused)
{
	const int fd = perf_open_instructions(0);

	if (fd < 0)
		return;
	s->had_rivals = true;
	spin(100 * SPIN_BLOCK);
	close(fd);
}

static bool can_suspend(const struct scenario *s)
{
	return !ON_POWER && getenv("LAB_PROFILE") && !has_kvm_host();
}

/* The freezer ends the workload's pause, so it goes on as soon as it is thawed. */
static void suspend(struct scenario *s, unsigned int unused)
{
	if (!rehearse_suspend())
		err(EXIT_FAILURE, "suspending");
}

static bool can_starve(const struct scenario *s)
{
	return has_kvm_host() && is_amd();
}

static void starve_or_feed(struct scenario *s, unsigned int unused)
{
	if (s->starved)
		host_give_back_counters();
	else if (run("%s", host_take_counters_command(HOST_COUNTERS)).status)
		errx(EXIT_FAILURE, "the host could not take its counters");
	s->starved = !s->starved;
}

static bool counts_a_cgroup(const struct scenario *s)
{
	return s->scope->is_cgroup;
}

static void leave_or_enter_cgroup(struct scenario *s, unsigned int unused)
{
	const bool leaves = !s->outside[s->phase];

	if (!cgroup_enter(leaves ? "" : CGROUP, s->pid))
		err(EXIT_FAILURE, "moving the workload between cgroups");
	for (unsigned int phase = s->phase; phase < MAX_PHASES; phase++)
		s->outside[phase] = leaves;
}

static void do_nothing(struct scenario *s, unsigned int unused)
{
}

/* The slow ones have little weight. */
static const struct disturbance disturbances[] = {
	{ "nothing", 4, NULL, NULL, do_nothing, false },
	{ "hotplug", 10, has_cpus_to_plug, plan_hotplug, hotplug, false },
	{ "stop or start", 3, NULL, NULL, stop_or_start, true },
	{ "stop and start", 2, NULL, NULL, stop_and_start, true },
	{ "reset", 3, NULL, NULL, reset, true },
	{ "perf", 3, NULL, NULL, count_with_perf, true },
	{ "perf takes or returns counters", 4, NULL, perf_draw, perf_take_or_return, true },
	{ "a neighbour starts", 4, NULL, neighbour_draw, neighbour_start, true },
	{ "a neighbour ends", 2, NULL, NULL, neighbour_end, true },
	{ "the neighbours are reset and restarted", 2, NULL, NULL, neighbour_control, true },
	{ "it leaves or enters its cgroup", 20, counts_a_cgroup, NULL, leave_or_enter_cgroup,
	  false },
	{ "suspend", 1, can_suspend, NULL, suspend, false },
	{ "the host takes or returns its counters", 2, can_starve, NULL, starve_or_feed, false },
};

const struct disturbance *disturbance_draw(const struct scenario *s)
{
	const struct disturbance *drawn = NULL;
	unsigned int total = 0;

	/* Each replaces the choice so far with its share of the weights so far. */
	for (size_t i = 0; i < ARRAY_SIZE(disturbances); i++) {
		if (disturbances[i].is_possible && !disturbances[i].is_possible(s))
			continue;
		total += disturbances[i].weight;
		if (dice(total) < disturbances[i].weight)
			drawn = &disturbances[i];
	}
	return drawn;
}

void disturbances_end(struct scenario *s)
{
	neighbours_end(s);
	if (s->starved)
		starve_or_feed(s, 0);
}
