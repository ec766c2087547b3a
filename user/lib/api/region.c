// SPDX-License-Identifier: GPL-2.0
/*
 * Threads that measure themselves.
 *
 * A region is two adjacent pages, so that the inline reader needs one pointer.
 * The second is the module's record, which a child does not inherit. The first
 * ends with our own state, and the kernel zeroes it in a child however that was
 * forked. A reader that finds itself the owner there may touch the record.
 *
 * The mapping holds the lease, so its descriptor is kept only where the record
 * has to be read through the kernel.
 */
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

#include "api.h"
#include "base/count.h"
#include "client/findings.h"
#include "client/layout.h"
#include "client/watchdog.h"

#define OPTIONS_REGION (OPTIONS_EVENTS | PMCCTL_PAUSE_WATCHDOG | PMCCTL_NO_DIRECT)

#define RECORD_AT PMCCTL_AT_(seq)
#define SAME_PLACE(ours, theirs) \
	static_assert(PMCCTL_AT_(ours) - RECORD_AT == offsetof(struct pmcmod_record, theirs), #ours)

SAME_PLACE(nr_direct, nr_direct);
SAME_PLACE(status, flags);
SAME_PLACE(events[1].total, events[1].total);
SAME_PLACE(events[1].base, events[1].base);
SAME_PLACE(events[1].mask, events[1].mask);
SAME_PLACE(events[1].index, events[1].index);
static_assert(PMCCTL_REGION_MAX_EVENTS == PMCMOD_MAX_SET_EVENTS, "a region holds one set");

/* On the heap, where a child can still find the descriptor to close it. */
struct kept_lease {
	LIST_ENTRY(kept_lease) link;
	int fd;
};

/* At the start of the first page */
struct region_state {
	struct kept_lease *kept; /* NULL if reads are direct */
	u64 session;
	struct pmcctl_region **held_by; /* its thread's note of it */
	u32 doubts[2];			/* of each mark, if it was not made inline */
};

/* What the regions of a process share, from the first open to the last close */
static struct {
	pthread_mutex_t lock;
	pid_t pid;
	int error; /* why forks and exits cannot be watched */
	size_t nr_regions;
	struct client *client;
	struct event_list list; /* empty, but it keeps the catalogs open */
	char *catalog;
	LIST_HEAD(, kept_lease) kept;
} process = { .lock = PTHREAD_MUTEX_INITIALIZER };

/* The owner once its thread has ended, and may leave its thread pointer to a new one */
#define ORPHANED UINTPTR_MAX

static pthread_key_t exit_key;
static __thread struct pmcctl_region *held; /* under the lock */

static size_t page_size(void)
{
	return getpagesize();
}

static const volatile struct pmcctl_view_ *view_of(const struct pmcctl_region *region)
{
	return (const void *)region;
}

static struct region_state *state_of(const struct pmcctl_region *region)
{
	return (void *)((char *)region + RECORD_AT - page_size());
}

static u32 status_of(const struct pmcctl_region *region)
{
	return view_of(region)->status | view_of(region)->doubts;
}

static bool is_own(const struct pmcctl_region *region)
{
	return view_of(region)->owner == pmcctl_thread_();
}

static void drop_lease(struct kept_lease *kept)
{
	LIST_REMOVE(kept, link);
	close(kept->fd);
	free(kept);
}

static void process_forget(void)
{
	struct kept_lease *next = LIST_FIRST(&process.kept);

	while (next) {
		struct kept_lease *kept = next;

		next = LIST_NEXT(kept, link);
		drop_lease(kept);
	}
	event_list_free(&process.list);
	free(process.catalog);
	client_close(process.client);
	process.catalog = NULL;
	process.client = NULL;
	process.nr_regions = 0;
	held = NULL;
}

static void process_lock(void)
{
	pthread_mutex_lock(&process.lock);
}

static void process_unlock(void)
{
	pthread_mutex_unlock(&process.lock);
}

/* A child that held a lease would keep its parent's session alive. */
static void enter_child(void)
{
	process_forget();
	process_unlock();
}

static void leave_thread(void *unused)
{
	(void)unused;
	process_lock();
	if (held && process.pid == getpid())
		PMCCTL_VIEW_(held)->owner = ORPHANED;
	process_unlock();
}

static void watch_forks_and_exits(void)
{
	process.error = pthread_key_create(&exit_key, leave_thread)
				?: pthread_atfork(process_lock, process_unlock, enter_child);
}

static void process_enter(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, watch_forks_and_exits);
	process_lock();
	/* _Fork() and clone() run no handlers. */
	if (process.pid != getpid())
		process_forget();
	process.pid = getpid();
}

static void process_leave(void)
{
	if (!process.nr_regions && process.client) {
		process_forget();
		watchdog_restore(NULL);
	}
	process_unlock();
}

static int process_use_catalog(const char *dir, struct pmcctl_error *err)
{
	const bool same =
		dir && process.catalog ? !strcmp(dir, process.catalog) : dir == process.catalog;

	if (same && process.nr_regions)
		return 0;
	event_list_free(&process.list);
	free(process.catalog);
	process.catalog = dir ? strdup(dir) : NULL;
	event_list_init(&process.list, &process.client->target, process.catalog, 0);
	return dir && !process.catalog ? error_nomem(err) : 0;
}

/* An input has one event for each core type that knows it, in the order of the types. */
static int check_core_types(const struct event_list *list, struct pmcctl_error *err)
{
	const unsigned int types = list->target->nr_pmus;

	for (size_t i = 0; i < list->nr; i += types) {
		if (i + types <= list->nr && list->events[i + types - 1].tag == list->events[i].tag)
			continue;
		error_format(err, PMCMOD_REASON_INVALID,
			     "%s: a thread can run on any core type, and not all have this event",
			     list->events[i].input);
		return error_hint(err, "Name events without a core type, or count in a session.");
	}
	return 0;
}

/* Makes the process's session with @lease, or joins it. */
static int join(const char *events, const struct pmcctl_options *options, int lease, u64 *id,
		struct pmcctl_report *report)
{
	const struct session_request request = {
		.list = &process.list,
		.mode = PACK_ONE_SET,
		.scope = PMCMOD_SCOPE_SELF,
		.flags = options->flags & PMCCTL_NO_DIRECT ? 0 : PMCMOD_SESSION_USER_READ,
		.lease = &lease,
		.keep_watchdog = !(options->flags & PMCCTL_PAUSE_WATCHDOG),
	};
	struct session session = {};
	int ret;

	if (process_use_catalog(options->catalog, &report->err) ||
	    options_add_events(options, events, &process.list, report))
		return -1;
	ret = check_core_types(&process.list, &report->err)
		      ?: session_create(process.client, &request, &session, &report->notes,
					&report->err);
	list_rewind(&process.list, NULL, &(struct list_mark){});
	if (ret)
		return api_refuse_start(process.client, options->flags, &report->err);
	*id = session.id;
	if (session.running)
		return 0;
	error_format(&report->err, PMCMOD_REASON_BUSY, "this process's session %llu is stopped",
		     *id);
	return error_hint(&report->err, "Start it with 'pmcctl start', or close every region.");
}

/* What the last probe found wrong with any of the session's events */
static int find_doubts(u64 id, u32 *doubts, struct pmcctl_error *err)
{
	const struct target *target = &process.client->target;
	struct findings findings;
	struct layout layout;

	findings_load(&findings);
	if (!findings.nr)
		return 0;
	if (layout_get(process.client, id, &layout, err))
		return -1;
	for (size_t i = 0; i < layout.nr_events; i++) {
		const struct layout_event *event = &layout.events[i];

		*doubts |= findings_doubts(&findings, &target->pmus[event->pmu].hw, &event->hw,
					   event->counter);
	}
	layout_free(&layout);
	return 0;
}

static struct pmcctl_region *map_region(int lease, struct pmcctl_error *err)
{
	const size_t page = page_size();
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages != MAP_FAILED && !madvise(pages, page, MADV_WIPEONFORK) &&
	    mmap(pages + page, page, PROT_READ, MAP_SHARED | MAP_FIXED, lease, 0) != MAP_FAILED)
		return (void *)(pages + page - RECORD_AT);

	error_format_errno(err, "cannot map the thread's record");
	error_format_hint(err, "Each region is two mappings; see 'sysctl vm.max_map_count'.");
	if (pages != MAP_FAILED)
		munmap(pages, 2 * page);
	return NULL;
}

static struct pmcctl_region *open_on_lease(const char *events, const struct pmcctl_options *options,
					   struct kept_lease *lease, struct pmcctl_report *report)
{
	struct pmcctl_region *region;
	u32 doubts = 0;
	u64 id = 0;

	if (join(events, options, lease->fd, &id, report) || find_doubts(id, &doubts, &report->err))
		return NULL;
	region = map_region(lease->fd, &report->err);
	if (!region)
		return NULL;

	PMCCTL_VIEW_(region)->owner = pmcctl_thread_();
	PMCCTL_VIEW_(region)->doubts = doubts;
	*state_of(region) = (struct region_state){
		.kept = view_of(region)->nr_direct ? NULL : lease,
		.session = id,
		.held_by = &held,
	};
	if (state_of(region)->kept && !(options->flags & PMCCTL_NO_DIRECT))
		notes_add(
			&report->notes,
			"user mode may not read the counters, so each read is a system call; on x86, 1 in /sys/bus/event_source/devices/cpu*/rdpmc allows it");
	process.nr_regions++;
	held = region;
	return region;
}

static struct pmcctl_region *open_region(const char *events, const struct pmcctl_options *options,
					 struct pmcctl_report *report)
{
	struct pmcctl_region *region = NULL;
	struct kept_lease *lease;

	if (held) {
		error_format(&report->err, PMCMOD_REASON_BUSY,
			     "this thread measures itself already");
		error_format_hint(&report->err, "Close its other region first.");
		return NULL;
	}
	errno = process.error ?: pthread_setspecific(exit_key, &held);
	if (errno) {
		error_format_errno(&report->err, "cannot watch for the thread's end");
		return NULL;
	}
	if (!process.client)
		process.client = api_connect(&report->err);
	if (!process.client)
		return NULL;
	lease = malloc(sizeof(*lease));
	if (!lease) {
		(void)error_nomem(&report->err);
		return NULL;
	}
	lease->fd = client_open_lease(&report->err);
	if (lease->fd < 0) {
		free(lease);
		return NULL;
	}

	LIST_INSERT_HEAD(&process.kept, lease, link);
	region = open_on_lease(events, options, lease, report);
	if (!region || !state_of(region)->kept)
		drop_lease(lease);
	return region;
}

struct pmcctl_region *pmcctl_region_open(const char *events, const struct pmcctl_options *given,
					 struct pmcctl_report *report)
{
	struct pmcctl_region *region = NULL;
	struct pmcctl_options options;
	struct pmcctl_report own;

	api_begin(&own);
	if (!options_take(&options, given, OPTIONS_REGION, &own.err)) {
		process_enter();
		region = open_region(events, &options, &own);
		process_leave();
	}
	api_end(&own, report, region ? 0 : -1);
	return region;
}

void pmcctl_region_close(struct pmcctl_region *region)
{
	if (!region)
		return;
	/* In a child, something else may have been mapped where the record was. */
	if (!view_of(region)->owner) {
		munmap(state_of(region), page_size());
		return;
	}
	process_enter();
	if (view_of(region)->owner != ORPHANED)
		*state_of(region)->held_by = NULL;
	if (state_of(region)->kept)
		drop_lease(state_of(region)->kept);
	munmap(state_of(region), 2 * page_size());
	process.nr_regions--;
	process_leave();
}

/* A child's copy has lost its size, and has no events. */
size_t pmcctl_region_size(const struct pmcctl_region *region)
{
	return view_of(region)->owner ? view_of(region)->nr_events : 0;
}

int pmcctl_region_is_direct(const struct pmcctl_region *region)
{
	return view_of(region)->owner && !state_of(region)->kept;
}

static u32 read_nothing(const struct pmcctl_region *region, uint64_t *values)
{
	memset(values, 0, pmcctl_region_size(region) * sizeof(*values));
	return PMCCTL_NOT_COUNTED;
}

/* The module has stopped counting, and the record holds the last totals. */
static u32 read_stopped(const struct pmcctl_region *region, uint64_t *totals)
{
	const volatile struct pmcctl_view_ *view = view_of(region);

	if (!is_own(region))
		return read_nothing(region, totals);
	for (u32 i = 0; i < view->nr_events; i++)
		totals[i] = view->events[i].total;
	return status_of(region) | PMCCTL_INTERRUPTED;
}

static u32 read_through_kernel(const struct pmcctl_region *region, uint64_t *totals)
{
	const struct kept_lease *kept = is_own(region) ? state_of(region)->kept : NULL;
	struct pmcmod_record copy;

	if (!kept || read(kept->fd, &copy, sizeof(copy)) != sizeof(copy))
		return read_stopped(region, totals);
	for (u32 i = 0; i < copy.nr_events; i++)
		totals[i] = copy.events[i].total;
	return copy.flags | view_of(region)->doubts;
}

uint32_t pmcctl_region_fetch(struct pmcctl_region *region, uint64_t *totals)
{
	PMCCTL_READ_(region, totals, 0);
	return status_of(region);
slow:
	return read_through_kernel(region, totals);
}

void pmcctl_region_mark_(struct pmcctl_region *region, int end)
{
	if (is_own(region))
		state_of(region)->doubts[!!end] =
			pmcctl_region_fetch(region, PMCCTL_VIEW_(region)->marks[!!end]);
}

uint32_t pmcctl_region_counts(const struct pmcctl_region *region, uint64_t *counts)
{
	const volatile struct pmcctl_view_ *view = view_of(region);
	const u32 *doubts = state_of(region)->doubts;

	if (!is_own(region))
		return read_nothing(region, counts);
	for (u32 i = 0; i < view->nr_events; i++) {
		/* It has begun again, and not ended. */
		if (view->marks[1][i] < view->marks[0][i])
			return read_nothing(region, counts) | status_of(region);
		counts[i] = view->marks[1][i] - view->marks[0][i];
	}
	return status_of(region) | doubts[0] | doubts[1];
}

static int check_region(struct pmcctl_region *region, struct pmcctl_report *report)
{
	const u64 id = state_of(region)->session;
	uint64_t totals[PMCCTL_REGION_MAX_EVENTS];
	struct count count = { .value = 1 };

	/* At the first reading each CPU checks its registers. At the second, ours has heard all. */
	for (int round = 0; round < 2; round++) {
		if (client_call_id(process.client, PMCMOD_CMD_COUNTS_GET, NLM_F_DUMP, id, NULL,
				   NULL, &report->err))
			return error_context(&report->err, "session %llu", id);
	}
	count.flags = pmcctl_region_fetch(region, totals);
	if (!count.flags)
		return 0;

	error_format(
		&report->err,
		count.flags & PMCCTL_CLOBBERED ? PMCMOD_REASON_BUSY : PMCMOD_REASON_NOT_EXPOSED,
		"%s: %s", count_status(&count),
		count_explain(&count, &process.client->target.pmus[0].hw) ?: "see libpmcctl(3)");
	if (!count_has_value(&count))
		return -1;
	notes_add(&report->notes, "%s", report->err.message);
	return 0;
}

int pmcctl_region_check(struct pmcctl_region *region, struct pmcctl_report *report)
{
	struct pmcctl_report own;
	int ret;

	api_begin(&own);
	if (!is_own(region)) {
		error_format(&own.err, PMCMOD_REASON_USAGE, "the region is %s",
			     view_of(region)->owner ? "another thread's" : "the parent process's");
		error_format_hint(&own.err, "Each thread opens a region of its own.");
		return api_end(&own, report, -1);
	}
	process_enter();
	ret = check_region(region, &own);
	process_leave();
	return api_end(&own, report, ret);
}
