// SPDX-License-Identifier: GPL-2.0
/* The PMU's other users: sessions that are not under test, and perf. */
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../machine.h"
#include "client/session.h"
#include "scenario.h"

/* A neighbour's kind is a sum of these. */
enum {
	NEIGHBOUR = BIT(0),
	OTHER_EVENTS = BIT(1),
	ROTATES = BIT(2),
	OF_A_TASK = BIT(3),
	ALL_KINDS = BIT(4),
};

static u64 neighbours[MAX_NEIGHBOURS];
static unsigned int nr_neighbours;
static int perf_events[MAX_CPUS * TOO_MANY_EVENTS];
static unsigned int nr_perf_events;

static const struct raw *module(void)
{
	static struct raw raw;

	if (!raw.sock)
		raw = raw_open();
	return &raw;
}

unsigned int neighbour_draw(struct scenario *s)
{
	return dice(ALL_KINDS) | NEIGHBOUR;
}

/* Its task is the test, which keeps to HOME_CPU. An exclusive session may leave it no room. */
void neighbour_start(struct scenario *s, unsigned int kind)
{
	const struct order order = {
		.scope = kind & OF_A_TASK ? PMCMOD_SCOPE_THREAD : PMCMOD_SCOPE_CPU,
		.pid = kind & OF_A_TASK ? getpid() : 0,
		.flags = PMCMOD_SESSION_SHARED,
		.wait = true,
		.cycles = kind & OTHER_EVENTS,
		.extra_sets = kind & ROTATES ? 2 : 0,
	};
	struct answer made;

	if (nr_neighbours == MAX_NEIGHBOURS)
		neighbour_end(s, 0);
	made = order_place(module(), &order);
	if (made.error) {
		fprintf(s->workload.story, "the neighbour was refused: %s\n", made.message);
		if (made.error != EBUSY && made.reason != PMCMOD_REASON_NOT_EXPOSED)
			errx(EXIT_FAILURE, "a neighbour: %s %s", made.extack, made.message);
		return;
	}
	neighbours[nr_neighbours++] = made.id;
	s->had_rivals = true;
}

void neighbour_end(struct scenario *s, unsigned int unused)
{
	if (nr_neighbours &&
	    raw_id(module(), PMCMOD_CMD_SESSION_DEL, 0, neighbours[--nr_neighbours]).error)
		errx(EXIT_FAILURE, "a neighbour's session has gone");
}

void neighbour_control(struct scenario *s, unsigned int unused)
{
	for (unsigned int i = 0; i < nr_neighbours; i++) {
		session_act(module(), neighbours[i], PMCMOD_ACTION_RESET);
		session_act(module(), neighbours[i], PMCMOD_ACTION_STOP);
		session_act(module(), neighbours[i], PMCMOD_ACTION_START);
	}
}

static bool is_neighbour(u64 id)
{
	for (unsigned int i = 0; i < nr_neighbours; i++) {
		if (neighbours[i] == id)
			return true;
	}
	return false;
}

u64 own_session(void)
{
	struct pmcctl_error error;
	struct client *client = client_open(&error);
	struct session *sessions;
	u64 id = 0;
	size_t nr;

	if (!client || session_list(client, &sessions, &nr, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	for (size_t i = 0; i < nr; i++) {
		if (!is_neighbour(sessions[i].id))
			id = sessions[i].id;
	}
	free(sessions);
	client_close(client);
	return id;
}

/* A few events, which leave a session room on x86, or enough for every counter. */
unsigned int perf_draw(struct scenario *s)
{
	return dice(2) ? 1 + dice(3) : TOO_MANY_EVENTS;
}

static void end_perf(void)
{
	while (nr_perf_events)
		close(perf_events[--nr_perf_events]);
}

void perf_take_or_return(struct scenario *s, unsigned int nr)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.pinned = 1,
	};

	if (nr_perf_events) {
		end_perf();
		return;
	}
	s->had_rivals = true;
	for (unsigned int i = 0; i < nr * usable_cpus(); i++) {
		const int fd = (int)syscall(SYS_perf_event_open, &attr, -1, i / nr, -1,
					    PERF_FLAG_FD_CLOEXEC);

		/* The CPU may be offline, and an exclusive session keeps perf out. */
		if (fd >= 0)
			perf_events[nr_perf_events++] = fd;
		else if (errno != ENODEV && errno != EBUSY)
			err(EXIT_FAILURE, "perf_event_open");
	}
}

void neighbours_end(struct scenario *s)
{
	end_perf();
	while (nr_neighbours)
		neighbour_end(s, 0);
}
