// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "client/handle.h"
#include "marker/description.h"
#include "marker/writer.h"
#include "marker_process.h"
#include "metric/list.h"
#include "parse/parse.h"

static_assert(MARKER_MAX_EVENTS == PMCCTL_REGION_MAX_EVENTS, "a record holds a region's counts");

/* The flags of a count that come from the module */
#define MODULE_FLAGS 0xffff

/*
 * The state that a process's threads share. The kernel zeroes it in a child, however that
 * was forked, so each child starts afresh.
 */
static struct marker_process {
	pthread_mutex_t lock;
	bool has_begun;
	bool is_counting;
	struct target target;
	struct event_list list;
	struct marker_writer writer;
	/* This stays open after its thread ends, so that the session can be verified at exit. */
	struct pmcctl_region *first_region;
	u32 nr_threads;
} *process;

/* One instant, by marker_ticks() and by the monotonic clock */
struct instant {
	u64 ticks;
	u64 ns;
};

/* A program with more privilege than its user must not let the user choose a file to write. */
static const char *setting(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

static void map_process(void)
{
	void *pages;

	if (!setting(MARKER_ENV_DIR))
		return;
	pages = mmap(NULL, sizeof(*process), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		     -1, 0);
	if (pages != MAP_FAILED && !madvise(pages, sizeof(*process), MADV_WIPEONFORK))
		process = pages;
}

/* The thread can be preempted between the two clocks, so this keeps the quickest of a few tries. */
static struct instant take_instant(void)
{
	struct instant best = {};
	u64 least = UINT64_MAX;

	for (int i = 0; i < 5; i++) {
		const u64 before = marker_ticks(), ns = monotonic_ns();
		const u64 spread = marker_ticks() - before;

		if (spread < least) {
			least = spread;
			best = (struct instant){ before + spread / 2, ns };
		}
	}
	return best;
}

static int take_codes(const char *codes, struct pmcctl_error *err)
{
	json_t *json = json_loads(codes, 0, NULL);
	const int ret = marker_take_events(json, &process->list, err);

	json_decref(json);
	return ret ? error_context(err, MARKER_ENV_CODES) : 0;
}

static int parse_settings(struct pmcctl_report *report)
{
	struct metric_list metrics = { .events = &process->list, .plan_flags = PMC_PLAN_PER_TASK };
	const char *events = setting(MARKER_ENV_EVENTS), *wanted = setting(MARKER_ENV_METRICS);
	int ret = 0;

	if (!events && !wanted)
		events = MARKER_DEFAULT_EVENTS;
	if (events && event_list_parse(&process->list, events, &report->notes, &report->err))
		return error_context(&report->err, MARKER_ENV_EVENTS);
	if (wanted && metric_list_parse(&metrics, wanted, &report->notes, &report->err))
		ret = error_context(&report->err, MARKER_ENV_METRICS);
	metric_list_free(&metrics);
	return ret;
}

static int choose_events(struct pmcctl_report *report)
{
	struct client *client = client_open_to_count(&report->err);
	const char *codes = setting(MARKER_ENV_CODES);

	if (!client)
		return -1;
	process->target = client->target;
	client_close(client);
	event_list_init(&process->list, &process->target, NULL, 0);
	return codes ? take_codes(codes, &report->err) : parse_settings(report);
}

/* Returns the MPI rank that Open MPI, PMIx, MPICH, Cray's PALS or Slurm has set, or -1. */
static int find_rank(void)
{
	static const char *const names[] = {
		"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID",
	};
	u64 rank;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (text_to_u64(setting(names[i]) ?: "", 10, &rank) && rank <= INT_MAX)
			return (int)rank;
	}
	return -1;
}

static json_t *describe_counting(const struct notes *notes)
{
	json_t *warnings = json_array();

	for (size_t i = 0; i < notes->nr; i++)
		json_array_append_new(warnings, text_to_json(notes->lines[i]));
	return json_pack("{s:o, s:o, s:o, s:o}", "pmus", marker_describe_target(&process->target),
			 "events", marker_describe_events(&process->list), "metrics",
			 text_to_json(setting(MARKER_ENV_METRICS) ?: ""), "warnings", warnings);
}

/* Returns the description for the marker file, which the caller frees, or NULL. */
static char *describe_process(const struct notes *notes)
{
	json_t *json = process->first_region ? describe_counting(notes) : json_object();
	struct utsname machine = {};
	char *text = NULL;

	uname(&machine);
	if (!json_object_set_new(json, "host", text_to_json(machine.nodename)) &&
	    !json_object_set_new(json, "pid", json_integer(getpid())) &&
	    !json_object_set_new(json, "rank", json_integer(find_rank())))
		text = json_dumps(json, JSON_COMPACT);
	json_decref(json);
	return text;
}

static struct pmcctl_region *open_region(struct pmcctl_report *report)
{
	struct pmcctl_region *region = region_open_shared(&process->list, report);

	if (!region && report->err.reason == PMCMOD_REASON_CONFLICT)
		error_format_hint(&report->err,
				  "Markers take no turns on the counters: name fewer events.");
	if (!region && strstr(report->err.hint, "PMCCTL_PAUSE_WATCHDOG"))
		error_format_hint(&report->err,
				  "Name fewer events, or run 'sysctl kernel.nmi_watchdog=0'.");
	if (!memory_check(&report->err))
		return region;
	pmcctl_region_close(region);
	return NULL;
}

/*
 * The error is dropped, since the file is the only place to report one. The command that
 * reads the files explains a missing one.
 */
static int open_file(const struct notes *notes)
{
	const u32 nr_events = process->first_region ? pmcctl_region_size(process->first_region) : 0;
	char *description = describe_process(notes);
	struct pmcctl_error ignored;
	int ret = -1;

	if (description)
		ret = marker_writer_open(&process->writer, setting(MARKER_ENV_DIR), description,
					 nr_events, &ignored);
	free(description);
	return ret;
}

static void begin_process(struct pmcctl_report *report)
{
	const struct instant start = take_instant();
	struct marker_header *header;
	struct instant end;

	process->has_begun = true;
	if (!setting(MARKER_ENV_DIR))
		return;
	if (!choose_events(report))
		process->first_region = open_region(report);
	if (open_file(&report->notes)) {
		pmcctl_region_close(process->first_region);
		return;
	}
	if (!process->first_region) {
		marker_writer_set_error(&process->writer, &report->err);
		return;
	}
	end = take_instant();
	header = process->writer.header;
	header->ticks = end.ticks - start.ticks;
	header->ns = end.ns - start.ns;
	header->flags = view_of(process->first_region)->doubts;
	header->state = MARKER_COUNTING;
	process->is_counting = true;
}

static void add_flags(u32 flags)
{
	__atomic_fetch_or(&process->writer.header->flags, flags, __ATOMIC_RELAXED);
}

static void note_loss(struct pmcctl_error *err, const char *what)
{
	error_format_context(err, "%s", what);
	marker_writer_set_error(&process->writer, err);
	add_flags(PMCCTL_INCOMPLETE);
}

bool marker_attach(struct marker_context *context)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct pmcctl_report report = {};

	*context = (struct marker_context){};
	pthread_once(&once, map_process);
	if (!process)
		return false;
	memory_forget_failure();
	pthread_mutex_lock(&process->lock);
	if (!process->has_begun)
		begin_process(&report);
	if (process->is_counting) {
		context->header = process->writer.header;
		context->number = process->nr_threads++;
		context->region = context->number ? open_region(&report) : process->first_region;
		if (!context->region)
			note_loss(&report.err, "a thread was not counted");
	}
	pthread_mutex_unlock(&process->lock);
	notes_free(&report.notes);
	return context->region;
}

void marker_detach(const struct marker_context *context)
{
	if (context->region != process->first_region)
		pmcctl_region_close(context->region);
}

struct marker_record *marker_add_record(const struct marker_context *context, const char *name)
{
	struct marker_record *record = NULL;
	struct pmcctl_error err;

	pthread_mutex_lock(&process->lock);
	if (strnlen(name, PMCCTL_MARKER_MAX_NAME + 1) > PMCCTL_MARKER_MAX_NAME) {
		error_format(&err, PMCMOD_REASON_INVALID,
			     "the marker '%.32s...' is left out, since its name is over %d bytes",
			     name, PMCCTL_MARKER_MAX_NAME);
		marker_writer_set_error(&process->writer, &err);
	} else {
		record = marker_writer_add(&process->writer, context->number, name, &err);
		if (!record)
			note_loss(&err, "a marker was not counted");
	}
	pthread_mutex_unlock(&process->lock);
	return record;
}

void marker_note_no_memory(void)
{
	struct pmcctl_error err;

	error_format_nomem(&err);
	pthread_mutex_lock(&process->lock);
	note_loss(&err, "a marker was not counted");
	pthread_mutex_unlock(&process->lock);
}

/*
 * Takes a last reading of the session. That makes each CPU verify its registers, so the
 * flags also cover the moments just before the exit.
 */
static void verify_counts(void)
{
	struct session_handle handle = {};
	struct pmcctl_error ignored;
	struct client *client = client_open(&ignored);
	struct reading reading;

	if (client &&
	    !handle_attach(&handle, client, state_of(process->first_region)->session, &ignored) &&
	    !handle_read(&handle, &reading, NULL, &ignored)) {
		for (size_t i = 0; i < reading.nr; i++)
			add_flags(reading.counts[i].count.flags & MODULE_FLAGS);
		process->writer.header->state = MARKER_VERIFIED;
		reading_free(&reading);
	}
	handle_close(&handle);
	client_close(client);
}

/*
 * The priority puts this after the destructors of a statically linked program, and before
 * restore_watchdog_at_exit(), which may end the session.
 */
__attribute__((destructor(102))) static void verify_at_exit(void)
{
	int cancel_state;

	if (!process || !process->is_counting)
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	verify_counts();
	pthread_setcancelstate(cancel_state, NULL);
}
