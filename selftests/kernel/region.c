// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/session.h"
#include "region.h"

#define NR_EVENTS 2
#define BATCH	  20000
#define MIN_MOVES 20

struct pmcctl_region *region_open(const char *events, u64 flags)
{
	struct pmcctl_options options = PMCCTL_OPTIONS_INIT;
	struct pmcctl_report *report = pmcctl_report_new();
	struct pmcctl_region *region;

	options.flags = flags | PMCCTL_PAUSE_WATCHDOG;
	region = pmcctl_region_open(events, &options, report);
	if (!region)
		errx(EXIT_FAILURE, "%s", pmcctl_report_message(report));
	pmcctl_report_free(report);
	return region;
}

u64 first_session(void)
{
	struct pmcctl_error error;
	struct client *client = client_open(&error);
	struct session *sessions;
	size_t nr;
	u64 id;

	if (!client || session_list(client, &sessions, &nr, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	id = nr ? sessions->id : 0;
	free(sessions);
	client_close(client);
	return id;
}

struct pmcctl_session *session_attach_only(void)
{
	struct pmcctl_session *session = pmcctl_session_attach(first_session(), NULL, NULL);

	if (!session)
		errx(EXIT_FAILURE, "there is no session");
	return session;
}

struct mover {
	pid_t tid;
	atomic_bool done;
};

static void *move(void *arg)
{
	struct mover *mover = arg;
	const int cpus = nr_cpus();
	cpu_set_t set;

	for (int cpu = 0; !mover->done; cpu = (cpu + 1) % cpus) {
		CPU_ZERO(&set);
		CPU_SET(cpu, &set);
		sched_setaffinity(mover->tid, sizeof(set), &set);
		usleep(5000);
	}
	return NULL;
}

/* The session counts this thread alone, and sums what each CPU saw of it. */
static void module_totals(struct pmcctl_session *session, uint64_t *totals)
{
	struct pmcctl_reading *reading = pmcctl_session_read(session, 0, NULL);

	if (!reading)
		errx(EXIT_FAILURE, "cannot read the session");
	for (int i = 0; i < NR_EVENTS; i++)
		totals[i] = pmcctl_reading_at(reading, i)->value;
	pmcctl_reading_free(reading);
}

/* Counts the events that fell from @last to @now, and makes @now the last. */
static u64 advance(uint64_t *last, const uint64_t *now)
{
	u64 fell = 0;

	for (int i = 0; i < NR_EVENTS; i++) {
		fell += now[i] < last[i];
		last[i] = now[i];
	}
	return fell;
}

struct migrant read_while_migrating(u64 reads)
{
	struct pmcctl_region *region = region_open(REGION_EVENTS, 0);
	struct pmcctl_session *session = session_attach_only();
	struct migrant seen = { .direct = pmcctl_region_is_direct(region) };
	uint64_t last[NR_EVENTS] = {}, now[NR_EVENTS];
	struct mover mover = { .tid = gettid() };
	int cpu = sched_getcpu();
	pthread_t thread;

	pthread_create(&thread, NULL, move, &mover);
	for (u64 done = 0; done < reads || seen.moves < MIN_MOVES; done += BATCH) {
		for (int i = 0; i < BATCH; i++) {
			seen.status |= pmcctl_region_read(region, now);
			*(i ? &seen.backwards : &seen.outside) += advance(last, now);
			if (i % 256 == 0 && sched_getcpu() != cpu) {
				cpu = sched_getcpu();
				seen.moves++;
			}
		}
		module_totals(session, now);
		seen.outside += advance(last, now);
	}
	seen.status = but_stalls(seen.status);
	mover.done = true;
	pthread_join(thread, NULL);
	pmcctl_session_close(session);
	pmcctl_region_close(region);
	return seen;
}
