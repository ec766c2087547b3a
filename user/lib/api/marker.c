// SPDX-License-Identifier: GPL-2.0
/*
 * pmcctl_marker_begin() and pmcctl_marker_end().
 *
 * While any marker of a thread is open, each call reads the counters as it enters
 * and again as it leaves, and the thread's totals take in only what lies between
 * two calls. So looking up a name, or making its record, is in no count. What remains
 * of a call is the same few instructions each time, and the file states their cost.
 */
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "marker_process.h"

#define NR_RECENT	 64
#define CALIBRATION_RUNS 32
#define MAX_VECTORS	 (MARKER_MAX_EVENTS / MARKER_LANES)

#define unlikely(condition) __builtin_expect(!!(condition), 0)

typedef u64 count_vector
	__attribute__((vector_size(MARKER_LANES * sizeof(u64)), aligned(16), may_alias));

/* A thread's totals over the time between its marker calls, or a copy of them from a begin */
struct totals {
	u64 own_calls;
	u64 own_reads;
	count_vector counts[MAX_VECTORS];
};

/* One name in one thread */
struct marker {
	const char *name; /* first, so that a pointer to a name can be the key of a search */
	struct marker_record *record;
	u64 start_ticks;
	struct totals start;
};

struct marker_thread {
	struct marker_context context;
	size_t nr_vectors;
	size_t nr_open;
	count_vector entered[MAX_VECTORS]; /* the counters as the current call began */
	count_vector left[MAX_VECTORS];	   /* the counters as the previous call ended */
	struct totals totals;
	struct marker *recent[NR_RECENT]; /* a cache, by the address of the name */
	void *markers;			  /* all of them, in a tsearch() tree */
};

static __thread struct marker_thread *self __attribute__((tls_model("initial-exec")));
/*
 * Turns the thread's markers off. It is set if the thread cannot count, and also while it
 * is inside the library, since the program's allocator may itself have markers.
 */
static __thread bool is_off __attribute__((tls_model("initial-exec")));
static pthread_key_t exit_key;
static bool has_exit_key;

/* The program's state that a marker's slow path must preserve */
struct caller {
	int cancel_state;
	int error;
};

static struct caller save_caller(void)
{
	struct caller caller = { .error = errno };

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
	self = NULL;
	is_off = true;
	return caller;
}

static void restore_caller(const struct caller *caller, struct marker_thread *thread)
{
	self = thread;
	is_off = !thread;
	pthread_setcancelstate(caller->cancel_state, NULL);
	errno = caller->error;
}

static __attribute__((noinline, cold)) void fetch_counters(struct marker_thread *thread,
							   void *counts)
{
	const int error = errno;

	__atomic_fetch_or(&thread->context.header->flags,
			  pmcctl_region_fetch(thread->context.region, counts), __ATOMIC_RELAXED);
	errno = error;
}

/*
 * Reads the counters into the member @to of @thread, and runs the statement @each_try
 * before each attempt. It is a macro because the reader needs the offset of @to as a
 * constant.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define READ_COUNTERS(thread, region, to, each_try)                                   \
	do {                                                                          \
		__label__ again, slow;                                                \
again:                                                                                \
		each_try;                                                             \
		PMCCTL_TRY_READ_(region, thread, offsetof(struct marker_thread, to)); \
		break;                                                                \
slow:                                                                                 \
		fetch_counters(thread, (thread)->to);                                 \
	} while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

/*
 * A read that is retried on entry adds its own cost to the open markers. The attempts are
 * counted so that the cost can be subtracted later.
 */
#define READ_ON_ENTRY(thread, region, to) \
	READ_COUNTERS(thread, region, to, (thread)->totals.own_reads++)

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct marker *add_marker(struct marker_thread *thread, const char *name)
{
	struct marker_record *record = marker_add_record(&thread->context, name);
	struct marker *marker = record ? malloc(sizeof(*marker)) : NULL;

	if (marker) {
		marker->name =
			(char *)record + marker_name_offset(thread->context.header->nr_events);
		marker->record = record;
		if (tsearch(marker, &thread->markers, compare_names))
			return marker;
	}
	if (record)
		marker_note_no_memory();
	free(marker);
	return NULL;
}

static __attribute__((noinline)) struct marker *search(struct marker_thread *thread,
						       const char *name)
{
	struct marker **found = tfind(&name, &thread->markers, compare_names);
	struct marker *marker;
	struct caller caller;

	if (found)
		return *found;
	caller = save_caller();
	marker = add_marker(thread, name);
	restore_caller(&caller, thread);
	return marker;
}

static __always_inline struct marker **recent(struct marker_thread *thread, const char *name)
{
	return &thread->recent[((uintptr_t)name ^ (uintptr_t)name / NR_RECENT) % NR_RECENT];
}

/*
 * A hit in the cache is confirmed by comparing the text, since a program may build
 * different names in the same buffer.
 */
static __always_inline struct marker *find(struct marker_thread *thread, const char *name)
{
	struct marker **slot = recent(thread, name);

	if (unlikely(!*slot || strcmp((*slot)->name, name) != 0))
		*slot = search(thread, name);
	return *slot;
}

/* Where a name nests in itself, only the outermost pair adds to its totals. */
static __always_inline void begin(struct marker_thread *thread, struct marker *marker)
{
	size_t i = 0;

	if (marker->record->depth++)
		return;
	thread->nr_open++;
	marker->start.own_calls = thread->totals.own_calls;
	marker->start.own_reads = thread->totals.own_reads;
	do {
		marker->start.counts[i] = thread->totals.counts[i];
		__asm__(""); /* or the compiler calls memcpy(), which costs more for so little */
	} while (++i < thread->nr_vectors);
	marker->start_ticks = marker_ticks();
}

static __always_inline void end(struct marker_thread *thread, const struct marker *marker)
{
	struct marker_record *record = marker->record;
	count_vector *counts = (void *)record->counts;
	const size_t nr = thread->nr_vectors;
	size_t i = 0;

	if (unlikely(!record->depth)) {
		record->stray_ends++;
		return;
	}
	if (record->depth == 1) {
		record->ticks += marker_ticks() - marker->start_ticks;
		record->own_calls += thread->totals.own_calls - marker->start.own_calls;
		record->own_reads += thread->totals.own_reads - marker->start.own_reads;
		record->flags |= view_of(thread->context.region)->status;
		do
			counts[i] += thread->totals.counts[i] - marker->start.counts[i];
		while (++i < nr);
		thread->nr_open--;
	}
	record->calls++;
	/* The depth falls last, so that a process killed in here shows a begin without an end. */
	__asm__ volatile("" : : : "memory");
	record->depth--;
}

static __always_inline void update_totals(struct marker_thread *thread)
{
	const size_t nr = thread->nr_vectors;
	size_t i = 0;

	thread->totals.own_calls++;
	do
		thread->totals.counts[i] += thread->entered[i] - thread->left[i];
	while (++i < nr);
}

static struct marker_thread *start_thread(void);

/* Begin and end share this function's entry and exit, so that they cost the same. */
static __attribute__((noinline, noclone)) void mark(const char *name, bool is_end)
{
	struct marker_thread *thread = self;
	struct pmcctl_region *region;
	struct marker *marker;

	/* In a forked child, the region has lost its owner. */
	if (unlikely(!thread || !view_of(thread->context.region)->owner)) {
		thread = is_off ? NULL : start_thread();
		if (!thread)
			return;
	}
	region = thread->context.region;
	if (thread->nr_open) {
		READ_ON_ENTRY(thread, region, entered);
		update_totals(thread);
	}
	marker = find(thread, name ?: "(null)");
	if (marker && is_end)
		end(thread, marker);
	else if (marker)
		begin(thread, marker);
	if (thread->nr_open)
		READ_COUNTERS(thread, region, left, (void)0);
}

__attribute__((noinline)) void pmcctl_marker_begin(const char *name)
{
	mark(name, false);
}

__attribute__((noinline)) void pmcctl_marker_end(const char *name)
{
	mark(name, true);
}

static const char calibration_name[] = "";

/*
 * An empty marker, compiled as a program's would be, with two instructions for each call.
 * The asm keeps the second from becoming a tail call.
 */
static __attribute__((noinline)) void mark_nothing(void)
{
	pmcctl_marker_begin(calibration_name);
	pmcctl_marker_end(calibration_name);
	__asm__ volatile("");
}

/*
 * Two reads in a row, to measure the cost of a retry. Without the hot attribute, the
 * compiler would save space with a jump between them, which a real retry does not have.
 */
static __attribute__((noinline, hot)) void read_twice(struct marker_thread *thread,
						      struct pmcctl_region *region)
{
	READ_ON_ENTRY(thread, region, left);
	READ_ON_ENTRY(thread, region, entered);
}

static void keep_minimum(u64 *least, const count_vector *counts, u32 nr, bool is_first)
{
	for (u32 i = 0; i < nr; i++) {
		const s64 count = (s64)counts[i / MARKER_LANES][i % MARKER_LANES];

		/* A POWER counter can step back. */
		if (is_first || count < (s64)least[i])
			least[i] = count < 0 ? 0 : count;
	}
}

/* Measures what a marker call and a retried read cost, and stores both in the file's header. */
static void calibrate(struct marker_thread *thread)
{
	struct marker_header *header = thread->context.header;
	struct {
		struct marker_record record;
		count_vector counts[MAX_VECTORS];
	} scratch;
	struct marker marker = { .name = calibration_name, .record = &scratch.record };

	*recent(thread, calibration_name) = &marker;
	self = thread;
	for (int run = 0; run < CALIBRATION_RUNS; run++) {
		memset(&scratch, 0, sizeof(scratch));
		mark_nothing();
		keep_minimum(header->call_cost, scratch.counts, header->nr_events, !run);
		read_twice(thread, thread->context.region);
		for (size_t i = 0; i < MAX_VECTORS; i++)
			scratch.counts[i] = thread->entered[i] - thread->left[i];
		keep_minimum(header->retry_cost, scratch.counts, header->nr_events, !run);
	}
	*recent(thread, calibration_name) = NULL;
}

static void end_thread(void *arg)
{
	struct marker_thread *thread = arg;

	self = NULL;
	is_off = true;
	if (view_of(thread->context.region)->owner)
		marker_detach(&thread->context);
	tdestroy(thread->markers, free);
	free(thread);
}

static void create_exit_key(void)
{
	has_exit_key = !pthread_key_create(&exit_key, end_thread);
}

static struct marker_thread *new_thread(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct marker_context context;
	struct marker_thread *thread;

	if (!marker_attach(&context))
		return NULL;
	pthread_once(&once, create_exit_key);
	thread = calloc(1, sizeof(*thread));
	if (!thread || !has_exit_key || pthread_setspecific(exit_key, thread)) {
		marker_note_no_memory();
		marker_detach(&context);
		free(thread);
		return NULL;
	}
	thread->context = context;
	thread->nr_vectors =
		marker_round_up(context.header->nr_events, MARKER_LANES) / MARKER_LANES;
	if (!context.number)
		calibrate(thread);
	return thread;
}

static __attribute__((noinline, cold)) struct marker_thread *start_thread(void)
{
	const struct caller caller = save_caller();
	struct marker_thread *thread = new_thread();

	restore_caller(&caller, thread);
	return thread;
}
