// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client/reading.h"
#include "client/watchdog.h"
#include "event/spelling.h"
#include "oracle.h"
#include "parse/parse.h"

#define PMUS	    "/sys/bus/event_source/devices"
#define RDPMC_FIXED BIT(30)

static long perf_type(const struct target_pmu *pmu)
{
	char path[128];

	snprintf(path, sizeof(path), PMUS "/%s/type", pmu->name);
	return read_number(path);
}

bool oracle_is_available(void)
{
	struct pmcctl_error error;
	struct target target;

	return can_see_registers() &&
	       !client_find_target(&(struct target_choice){}, &target, &error) &&
	       perf_type(&target.pmus[0]) >= 0 && perf_knows_the_model();
}

bool oracle_open(struct oracle *oracle, unsigned int core)
{
	struct pmcctl_error error;
	struct client *client = client_open(&error);

	if (!client)
		errx(EXIT_FAILURE, "%s", error.message);
	if (core >= client->target.nr_pmus) {
		client_close(client);
		return false;
	}
	*oracle = (struct oracle){
		.client = client,
		.pmu = &client->target.pmus[core],
		.core = core,
		.cpu = cpulist_next(&client->cpus[core], 0),
		.type = perf_type(&client->target.pmus[core]),
	};
	event_list_init(&oracle->list, &client->target, "", EVENT_LIST_LONG | EVENT_LIST_FORCE);
	oracle->catalog = event_list_catalog(&oracle->list, core, &error);
	if (!oracle->catalog)
		errx(EXIT_FAILURE, "%s", error.message);
	if (watchdog_is_on()) {
		const int lock = watchdog_lock();

		if (watchdog_pause(lock, &error))
			errx(EXIT_FAILURE, "%s", error.message);
		watchdog_unlock(lock);
	}
	run_on(oracle->cpu);
	return true;
}

void oracle_close(struct oracle *oracle)
{
	event_list_free(&oracle->list);
	client_close(oracle->client);
}

bool oracle_parse(struct oracle *oracle, const char *text, struct event *event)
{
	const size_t first = oracle->list.nr;
	struct pmcctl_error error;

	if (event_list_parse(&oracle->list, text, NULL, &error))
		return false;
	for (size_t i = first; i < oracle->list.nr; i++) {
		*event = oracle->list.events[i];
		if (event->pmu == oracle->core)
			return true;
	}
	return false;
}

/* A format reads like "config:0-7,32-35". False if there is none, or @value does not fit. */
static bool set_term(const struct oracle *oracle, const char *name, u64 value,
		     struct perf_event_attr *attr)
{
	char path[128], word[16], ranges[64], *rest = ranges;
	unsigned int low, high;
	const char *range;
	FILE *file;
	bool known;

	if (!strcmp(name, "config")) {
		attr->config = value;
		return true;
	}
	snprintf(path, sizeof(path), PMUS "/%s/format/%s", oracle->pmu->name, name);
	file = fopen(path, "r");
	if (!file)
		return false;
	known = fscanf(file, "%15[^:]:%63s", word, ranges) == 2;
	fclose(file);
	while (known && (range = strsep(&rest, ","))) {
		if (sscanf(range, "%u-%u", &low, &high) == 1)
			high = low;
		*(strcmp(word, "config") ? &attr->config1 : &attr->config) |=
			value << low & GENMASK_ULL(high, low);
		value = value >> (high - low) >> 1;
	}
	return known && !value;
}

struct perf_event_attr oracle_attr(const struct oracle *oracle, const struct pmc_event *hw)
{
	char spelling[EVENT_SPELLING_LEN], *levels = spelling, *terms, *term;
	struct perf_event_attr attr = { .type = oracle->type };

	event_perf_spelling(oracle->pmu, hw, spelling);
	strsep(&levels, "/");
	terms = strsep(&levels, "/");
	while ((term = strsep(&terms, ","))) {
		const char *name = strsep(&term, "=");

		if (!set_term(oracle, name, strtoull(term, NULL, 0), &attr))
			errx(EXIT_FAILURE, "perf does not take %s=%s", name, term);
	}
	if (strpbrk(levels, "ukh")) {
		attr.exclude_user = !strchr(levels, 'u');
		attr.exclude_kernel = !strchr(levels, 'k');
		attr.exclude_hv = !strchr(levels, 'h');
	}
	return attr;
}

void trial_init(struct oracle *oracle, struct trial *trial)
{
	struct event event;

	*trial = (struct trial){};
	if (ON_POWER)
		return;
	if (!oracle_parse(oracle, "instructions:u", &event))
		errx(EXIT_FAILURE, "cannot parse instructions:u");
	trial_add(oracle, trial, &event);
}

void trial_add(const struct oracle *oracle, struct trial *trial, const struct event *event)
{
	trial->events[trial->nr] = *event;
	trial->events[trial->nr].tag = trial->nr;
	trial->attrs[trial->nr++] = oracle_attr(oracle, &event->hw);
}

/* The event's page holds the PMC's number on POWER, and on x86 one more than rdpmc takes. */
static unsigned int perf_counter(int fd)
{
	struct perf_event_mmap_page *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	unsigned int index;

	if (page == MAP_FAILED || !page->index)
		errx(EXIT_FAILURE, "perf does not say where it put an event");
	index = page->index - !ON_POWER;
	munmap(page, getpagesize());
	return index & RDPMC_FIXED ? PMCMOD_FIXED_BASE + (index & ~RDPMC_FIXED) : index;
}

static void watch_perf(const struct oracle *oracle, const int *fds, unsigned int nr,
		       struct outcome *perf)
{
	ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0);
	for (unsigned int i = 0; i < nr; i++)
		perf->events[i].counter = perf_counter(fds[i]);
	view_registers(oracle, nr, perf);
	ioctl(fds[0], PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
	oracle_loop();
	ioctl(fds[0], PERF_EVENT_IOC_DISABLE, 0);
	for (unsigned int i = 0; i < nr; i++) {
		if (read(fds[i], &perf->events[i].count, sizeof(u64)) != sizeof(u64))
			err(EXIT_FAILURE, "reading perf's count");
	}
}

void trial_by_perf(const struct oracle *oracle, const struct trial *trial, struct outcome *perf)
{
	int fds[TRIAL_MAX] = { -1 };
	unsigned int nr;

	*perf = (struct outcome){};
	for (nr = 0; nr < trial->nr; nr++) {
		struct perf_event_attr attr = trial->attrs[nr];

		attr.size = sizeof(attr);
		attr.disabled = !nr;
		fds[nr] = syscall(SYS_perf_event_open, &attr, trial->per_task ? 0 : -1, oracle->cpu,
				  fds[0], 0);
		if (fds[nr] >= 0)
			continue;
		if (errno != EINVAL && errno != ENOENT && errno != EOPNOTSUPP && errno != ENXIO)
			err(EXIT_FAILURE, "perf_event_open");
		error_format_errno(&perf->refusal, "%s", trial->events[nr].input);
		break;
	}
	perf->accepted = nr && nr == trial->nr;
	if (perf->accepted)
		watch_perf(oracle, fds, nr, perf);
	while (nr--)
		close(fds[nr]);
}

static int watch_session(const struct oracle *oracle, const struct session *session,
			 struct outcome *ours, struct pmcctl_error *error)
{
	struct client *client = oracle->client;
	struct reading reading;
	struct layout layout;

	if (layout_get(client, session->id, &layout, error))
		return -1;
	for (size_t i = 0; i < layout.nr_events; i++) {
		ours->events[layout.events[i].row].counter = layout.events[i].counter;
		ours->placed[layout.events[i].row] = layout.events[i].hw.code;
	}
	view_registers(oracle, layout.nr_rows, ours);
	if (session_reset(client, session->id, error))
		return -1;
	oracle_loop();
	if (reading_take(client, session, &layout, &reading, error))
		return -1;
	for (unsigned int row = 0; row < layout.nr_rows; row++) {
		struct count count;

		if (!reading_sum(&reading, row, NULL, -1, &count) || !count_has_value(&count))
			errx(EXIT_FAILURE, "no count for %s", layout_find(&layout, row, -1)->label);
		ours->events[row].count = count.value;
	}
	reading_free(&reading);
	layout_free(&layout);
	return session_delete(client, session->id, error);
}

void trial_by_pmcmod(const struct oracle *oracle, const struct trial *trial, struct outcome *ours)
{
	struct session_request request = { .flags = PMCMOD_SESSION_NO_TRIAL };
	struct event_list list = oracle->list;
	struct trial copy = *trial;
	const pid_t pid = getpid();
	struct pmcctl_error error;
	struct cpulist cpus = {};
	struct session session;

	list.events = copy.events;
	list.nr = copy.nr;
	list.nr_tags = copy.nr;
	request.list = &list;
	cpulist_add(&cpus, oracle->cpu);
	if (trial->per_task) {
		request.scope = PMCMOD_SCOPE_THREAD;
		request.pids = &pid;
		request.nr_pids = 1;
	} else {
		request.cpus = &cpus;
	}
	*ours = (struct outcome){};
	ours->accepted = !session_create(oracle->client, &request, &session, NULL, &ours->refusal);
	if (ours->accepted && watch_session(oracle, &session, ours, &error))
		errx(EXIT_FAILURE, "%s", error.message);
}

bool outcomes_agree(const struct trial *trial, const struct outcome *perf,
		    const struct outcome *ours)
{
	if (!perf->accepted || !ours->accepted)
		return perf->accepted == ours->accepted;
	for (unsigned int i = 0; i < trial->nr; i++) {
		const struct sighting *a = &perf->events[i], *b = &ours->events[i];

		if (a->code != b->code || a->extra != b->extra || a->levels != b->levels)
			return false;
		/* On silicon, two runs of a loop do not miss the same caches. */
		if (is_emulated() && !counts_agree(perf, ours, i))
			return false;
	}
	return !memcmp(perf->shared, ours->shared, sizeof(perf->shared));
}

static void log_side(const char *side, const struct trial *trial, const struct outcome *outcome)
{
	if (!outcome->accepted) {
		fprintf(stderr, "#  %s refuses %s\n", side, outcome->refusal.message);
		return;
	}
	for (unsigned int i = 0; i < trial->nr; i++) {
		const struct sighting *seen = &outcome->events[i];
		char name[PMC_NAME_LEN];

		fprintf(stderr,
			"#  %s: %s on %s is %#llx with %#llx, levels %#llx, and counts %llu\n",
			side, trial->events[i].input, pmc_counter_name(seen->counter, name),
			seen->code, seen->extra, seen->levels, seen->count);
	}
	if (ON_POWER)
		fprintf(stderr, "#  %s: shared MMCR1 %#llx, MMCR2 %#llx, MMCRA %#llx\n", side,
			outcome->shared[0], outcome->shared[1], outcome->shared[2]);
}

void outcomes_log(const struct trial *trial, const struct outcome *perf, const struct outcome *ours)
{
	fprintf(stderr, "# for a %s:", trial->per_task ? "task" : "CPU");
	for (unsigned int i = 0; i < trial->nr; i++)
		fprintf(stderr, " %s", trial->events[i].input);
	fputc('\n', stderr);
	log_side("perf", trial, perf);
	log_side("pmcmod", trial, ours);
}
