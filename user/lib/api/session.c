// SPDX-License-Identifier: GPL-2.0
/* Sessions and their readings, behind the public handles. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "api.h"
#include "client/handle.h"

#define TASK_FLAGS (PMCCTL_THREADS | PMCCTL_INHERIT | PMCCTL_ON_EXEC)
#define OPTIONS_SESSION                                                             \
	(OPTIONS_EVENTS | OPTION_SCOPE | PMCCTL_MULTIPLEX | PMCCTL_PAUSE_WATCHDOG | \
	 PMCCTL_DETACHED | PMCCTL_STOPPED | PMCCTL_EXCLUSIVE | TASK_FLAGS)

struct pmcctl_session {
	pthread_mutex_t lock; /* for the client */
	pid_t pid;	      /* only the opener may use the socket, not a forked child */
	struct client *client;
	struct session_handle handle;
	u64 flags;
};

struct pmcctl_reading {
	char (*labels)[PMCMOD_MAX_LABEL + 1]; /* by row; the session may be closed first */
	size_t nr;
	struct pmcctl_count counts[];
};

static int request_scope(struct session_request *request, const struct pmcctl_options *options,
			 struct cpulist *cpus, struct pmcctl_error *err)
{
	const u64 flags = options->flags;

	if (!options->pids != !options->nr_pids)
		return error_set(err, PMCMOD_REASON_USAGE,
				 "give both pids and nr_pids, or neither");
	if (options->pids && options->cpus)
		return error_set(err, PMCMOD_REASON_USAGE, "give CPUs or pids, not both");
	if (!options->pids && (flags & TASK_FLAGS))
		return options_refuse_flags("give pids with", flags & TASK_FLAGS, err);

	if (options->pids)
		request->scope =
			flags & PMCCTL_THREADS ? PMCMOD_SCOPE_THREAD : PMCMOD_SCOPE_PROCESS;
	request->pids = options->pids;
	request->nr_pids = options->nr_pids;
	request->flags = (flags & PMCCTL_INHERIT ? PMCMOD_SESSION_INHERIT : 0) |
			 (flags & PMCCTL_ON_EXEC ? PMCMOD_SESSION_ON_EXEC : 0) |
			 (flags & PMCCTL_STOPPED ? PMCMOD_SESSION_STOPPED : 0) |
			 (flags & PMCCTL_EXCLUSIVE ? 0 : PMCMOD_SESSION_SHARED);
	if (!options->cpus)
		return 0;
	request->cpus = cpus;
	return cpulist_parse(cpus, options->cpus, err);
}

static int create(struct pmcctl_session *s, const struct session_request *request,
		  struct pmcctl_report *report)
{
	struct pmcctl_error ignored;

	if (handle_open(&s->handle, s->client, request, s->flags & PMCCTL_DETACHED, &report->notes,
			&report->err))
		return api_refuse_start(s->client, s->flags, &report->err);
	if (!memory_check(&report->err))
		return 0;
	/* The caller gets no handle, so nobody else could end a detached one. */
	handle_release(&s->handle, NULL, &ignored);
	return -1;
}

static int open_session(struct pmcctl_session *s, const char *events,
			const struct pmcctl_options *given, struct pmcctl_report *report)
{
	struct session_request request = {};
	struct pmcctl_options options;
	struct cpulist cpus = {};
	struct event_list list;
	int ret;

	if (options_take(&options, given, OPTIONS_SESSION, &report->err) ||
	    request_scope(&request, &options, &cpus, &report->err))
		return -1;
	s->flags = options.flags;
	api_watch_exit();
	s->client = client_open_to_count(&report->err);
	if (!s->client)
		return -1;

	request.list = &list;
	request.mode = s->flags & PMCCTL_MULTIPLEX ? PACK_ROTATING : PACK_ONE_SET;
	request.keep_watchdog = !(s->flags & PMCCTL_PAUSE_WATCHDOG);
	event_list_init(&list, &s->client->target, options.catalog, 0);
	ret = options_add_events(&options, events, &list, report) ?: create(s, &request, report);
	event_list_free(&list);
	return ret;
}

static int attach_session(struct pmcctl_session *s, u64 id, const struct pmcctl_options *given,
			  struct pmcctl_error *err)
{
	struct pmcctl_options options;

	if (options_take(&options, given, PMCCTL_PAUSE_WATCHDOG, err))
		return -1;
	s->flags = options.flags;
	s->client = client_open(err);
	if (!s->client)
		return -1;
	return handle_attach(&s->handle, s->client, id, err);
}

static struct pmcctl_session *new_handle(struct pmcctl_error *err)
{
	struct pmcctl_session *s = calloc(1, sizeof(*s));

	if (!s) {
		error_format_nomem(err);
		return NULL;
	}
	pthread_mutex_init(&s->lock, NULL);
	s->pid = getpid();
	return s;
}

struct pmcctl_session *pmcctl_session_open(const char *events, const struct pmcctl_options *options,
					   struct pmcctl_report *report)
{
	struct pmcctl_session *s;
	struct pmcctl_report own;
	int ret;

	api_begin(&own);
	s = new_handle(&own.err);
	ret = s ? open_session(s, events, options, &own) : -1;
	if (!api_end(&own, report, ret))
		return s;
	pmcctl_session_close(s);
	return NULL;
}

struct pmcctl_session *pmcctl_session_attach(uint64_t id, const struct pmcctl_options *options,
					     struct pmcctl_report *report)
{
	struct pmcctl_session *s;
	struct pmcctl_report own;
	int ret;

	api_begin(&own);
	s = new_handle(&own.err);
	ret = s ? attach_session(s, id, options, &own.err) : -1;
	if (!api_end(&own, report, ret))
		return s;
	pmcctl_session_close(s);
	return NULL;
}

uint64_t pmcctl_session_id(const struct pmcctl_session *session)
{
	return session->handle.session.id;
}

typedef int action_fn(struct pmcctl_session *s, void *arg, struct pmcctl_report *report);

static int call_locked(struct pmcctl_session *s, action_fn *fn, void *arg,
		       struct pmcctl_report *report)
{
	struct pmcctl_report own;
	int ret;

	api_begin(&own);
	if (s->pid != getpid()) {
		error_format(&own.err, PMCMOD_REASON_USAGE, "the handle is the parent process's");
		error_format_hint(&own.err, "Get another with pmcctl_session_attach().");
		return api_end(&own, report, -1);
	}
	pthread_mutex_lock(&s->lock);
	ret = fn(s, arg, &own);
	pthread_mutex_unlock(&s->lock);
	return api_end(&own, report, ret);
}

static int start(struct pmcctl_session *s, void *unused, struct pmcctl_report *report)
{
	(void)unused;
	if (handle_start(&s->handle, !(s->flags & PMCCTL_PAUSE_WATCHDOG), &report->notes,
			 &report->err))
		return api_refuse_start(s->client, s->flags, &report->err);
	return 0;
}

static int stop(struct pmcctl_session *s, void *unused, struct pmcctl_report *report)
{
	(void)unused;
	return handle_stop(&s->handle, &report->err);
}

static int reset(struct pmcctl_session *s, void *unused, struct pmcctl_report *report)
{
	(void)unused;
	return handle_reset(&s->handle, &report->err);
}

static int release(struct pmcctl_session *s, void *unused, struct pmcctl_report *report)
{
	(void)unused;
	return handle_release(&s->handle, &report->notes, &report->err);
}

int pmcctl_session_start(struct pmcctl_session *session, struct pmcctl_report *report)
{
	return call_locked(session, start, NULL, report);
}

int pmcctl_session_stop(struct pmcctl_session *session, struct pmcctl_report *report)
{
	return call_locked(session, stop, NULL, report);
}

int pmcctl_session_reset(struct pmcctl_session *session, struct pmcctl_report *report)
{
	return call_locked(session, reset, NULL, report);
}

int pmcctl_session_release(struct pmcctl_session *session, struct pmcctl_report *report)
{
	return call_locked(session, release, NULL, report);
}

void pmcctl_session_close(struct pmcctl_session *session)
{
	int cancel_state;

	if (!session)
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	/* Closing the lease is not enough while a forked child holds it too. */
	if (session->handle.owned)
		pmcctl_session_release(session, NULL);
	handle_close(&session->handle);
	client_close(session->client);
	pthread_mutex_destroy(&session->lock);
	free(session);
	pthread_setcancelstate(cancel_state, NULL);
}

static double public_margin(const struct count *count)
{
	const double percent = margin_percent(count, (double)count->value);

	if (!margin_applies(count))
		return 0;
	return isnan(percent) ? -1 : percent;
}

/* @part is all of a reading, or one CPU's counts of @row. */
static void add_count(struct pmcctl_reading *result, const struct reading *part, unsigned int row,
		      int cpu, const struct target *target)
{
	const struct layout_event *event = layout_find(part->layout, row, -1);
	struct count sum;

	reading_sum(part, row, NULL, -1, &sum);
	memcpy(result->labels[row], event->label, sizeof(event->label));
	result->counts[result->nr++] = (struct pmcctl_count){
		.label = result->labels[row],
		.note = count_explain(&sum, &target->pmus[event->pmu].hw) ?: "",
		.value = count_has_value(&sum) ? sum.value : 0,
		.enabled_ns = sum.enabled_ns,
		.running_ns = sum.running_ns,
		.status = sum.flags,
		.cpu = cpu,
		.margin_percent = public_margin(&sum),
	};
}

static void add_cpus(struct pmcctl_reading *result, const struct reading *all,
		     const struct target *target)
{
	struct reading part = *all;

	for (size_t first = 0; first < all->nr; first += part.nr) {
		struct raw_count *counts = &all->counts[first];

		part.counts = counts;
		for (part.nr = 1; first + part.nr < all->nr; part.nr++) {
			if (counts[part.nr].cpu != counts->cpu ||
			    counts[part.nr].row != counts->row)
				break;
		}
		add_count(result, &part, counts->row, (int)counts->cpu, target);
	}
}

struct read_args {
	u64 flags;
	struct pmcctl_reading *result;
};

/* The counts and their labels share one allocation. Returns NULL without memory. */
static struct pmcctl_reading *public_reading(const struct reading *reading, bool per_cpu,
					     const struct target *target)
{
	const size_t rows = reading->layout->nr_rows;
	const size_t room = per_cpu ? reading->nr : rows;
	struct pmcctl_reading *result;

	result = malloc(sizeof(*result) + room * sizeof(*result->counts) +
			rows * sizeof(*result->labels));
	if (!result)
		return NULL;
	result->labels = (void *)&result->counts[room];
	result->nr = 0;
	if (per_cpu) {
		add_cpus(result, reading, target);
	} else {
		for (unsigned int row = 0; row < rows; row++)
			add_count(result, reading, row, -1, target);
	}
	return result;
}

static int take_reading(struct pmcctl_session *s, void *arg, struct pmcctl_report *report)
{
	struct read_args *args = arg;
	const u64 unknown = args->flags & ~PMCCTL_PER_CPU;
	struct reading reading;

	if (unknown)
		return options_refuse_flags("a reading does not take", unknown, &report->err);
	if (handle_read(&s->handle, &reading, &report->notes, &report->err))
		return -1;
	args->result = public_reading(&reading, args->flags & PMCCTL_PER_CPU, &s->client->target);
	reading_free(&reading);
	return args->result ? 0 : error_nomem(&report->err);
}

struct pmcctl_reading *pmcctl_session_read(struct pmcctl_session *session, uint64_t flags,
					   struct pmcctl_report *report)
{
	struct read_args args = { .flags = flags };

	if (!call_locked(session, take_reading, &args, report))
		return args.result;
	pmcctl_reading_free(args.result);
	return NULL;
}

const struct pmcctl_count *pmcctl_reading_at(const struct pmcctl_reading *reading, size_t index)
{
	return index < reading->nr ? &reading->counts[index] : NULL;
}

void pmcctl_reading_free(struct pmcctl_reading *reading)
{
	free(reading);
}
