// SPDX-License-Identifier: GPL-2.0
/* Opening and closing regions, and what those of a process share. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/count.h"
#include "client/probe_cache.h"
#include "client/layout.h"
#include "client/watchdog.h"
#include "region.h"

#define OPTIONS_REGION \
	(OPTIONS_EVENTS | PMCCTL_PAUSE_WATCHDOG | PMCCTL_NO_DIRECT | PMCCTL_EXCLUSIVE)

/* What the regions of a process share, from the first open to the last close */
static struct {
	pthread_mutex_t lock;
	int cancel_state; /* what the lock's holder had before it locked */
	pid_t pid;
	int error; /* why forks and exits cannot be watched */
	size_t nr_regions;
	struct client *client;
	struct event_list list; /* empty, but it keeps the catalogs open */
	char *catalog;
	LIST_HEAD(, kept_lease) kept;
} process = { .lock = PTHREAD_MUTEX_INITIALIZER };

/*
 * A region's owner after its thread has ended. The thread pointer cannot stay there, since
 * a new thread may get the same one.
 */
#define ORPHANED UINTPTR_MAX

static pthread_key_t exit_key;
static __thread struct pmcctl_region *thread_region; /* protected by process.lock */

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
	thread_region = NULL;
}

/* A thread that was cancelled with the lock held would block every later open, close and fork. */
static void process_lock(void)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&process.lock);
	process.cancel_state = cancel_state;
}

static void process_unlock(void)
{
	const int cancel_state = process.cancel_state;

	pthread_mutex_unlock(&process.lock);
	pthread_setcancelstate(cancel_state, NULL);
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
	if (thread_region && process.pid == getpid())
		PMCCTL_VIEW_(thread_region)->owner = ORPHANED;
	process_unlock();
}

static void watch_forks_and_exits(void)
{
	process.error = pthread_key_create(&exit_key, leave_thread);
	if (!process.error)
		process.error = pthread_atfork(process_lock, process_unlock, enter_child);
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

/*
 * Direct reads make the session exclusive, since a thread that reads the counters itself
 * cannot be told that perf has taken them.
 */
static u32 session_flags(u64 flags)
{
	if (!(flags & PMCCTL_NO_DIRECT))
		return PMCMOD_SESSION_USER_READ;
	return flags & PMCCTL_EXCLUSIVE ? 0 : PMCMOD_SESSION_SHARED;
}

/* What a region is to count: @list if there is one, or else @events */
struct region_request {
	const struct event_list *list;
	const char *events;
	const struct pmcctl_options *options;
	u32 session_flags;
};

static int add_events(const struct region_request *wanted, struct pmcctl_report *report)
{
	if (wanted->list)
		return 0;
	if (process_use_catalog(wanted->options->catalog, &report->err))
		return -1;
	return options_add_events(wanted->options, wanted->events, &process.list, report);
}

/* A member of the module's group cannot keep perf out, and so reads through the kernel. */
static u32 permitted_flags(const struct region_request *wanted)
{
	if (!process.client->target.user_only || wanted->list ||
	    wanted->options->flags & PMCCTL_EXCLUSIVE)
		return wanted->session_flags;
	return PMCMOD_SESSION_SHARED;
}

/* Makes the process's session with @lease, or joins it. */
static int create_or_join_session(const struct region_request *wanted, int lease, u64 *id,
				  struct pmcctl_report *report)
{
	const struct session_request request = {
		.list = wanted->list ?: &process.list,
		.mode = PACK_ONE_SET,
		.scope = PMCMOD_SCOPE_SELF,
		.flags = permitted_flags(wanted),
		.lease = &lease,
		.keep_watchdog = !(wanted->options->flags & PMCCTL_PAUSE_WATCHDOG),
	};
	struct session session = {};
	int ret;

	if (add_events(wanted, report))
		return -1;
	ret = check_core_types(request.list, &report->err);
	if (!ret)
		ret = session_create(process.client, &request, &session, &report->notes,
				     &report->err);
	list_rewind(&process.list, NULL, &(struct list_mark){});
	if (ret)
		return api_refuse_start(process.client, wanted->options->flags, &report->err);
	*id = session.id;
	if (session.running)
		return 0;
	error_format(&report->err, PMCMOD_REASON_BUSY, "this process's session %llu is stopped",
		     *id);
	return error_hint(&report->err, "Start it with 'pmcctl start', or close every region.");
}

/* Adds to @flags those that the last probe's results give to any of the session's events. */
static int find_probe_flags(u64 id, u32 *flags, struct pmcctl_error *err)
{
	const struct target *target = &process.client->target;
	struct probe_cache cache;
	struct layout layout;

	if (probe_cache_load(&cache, NULL, err))
		return -1;
	if (!cache.nr)
		return 0;
	if (layout_get(process.client, id, &layout, err))
		return -1;
	for (size_t i = 0; i < layout.nr_events; i++) {
		const struct layout_event *event = &layout.events[i];

		*flags |= probe_cache_flags(&cache, &target->pmus[event->pmu].hw, &event->hw,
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

static struct pmcctl_region *open_on_lease(const struct region_request *wanted,
					   struct kept_lease *lease, struct pmcctl_report *report)
{
	struct pmcctl_region *region;
	u32 probe_flags = 0;
	u64 id = 0;

	if (create_or_join_session(wanted, lease->fd, &id, report) ||
	    find_probe_flags(id, &probe_flags, &report->err))
		return NULL;
	region = map_region(lease->fd, &report->err);
	if (!region)
		return NULL;

	PMCCTL_VIEW_(region)->owner = pmcctl_thread_();
	PMCCTL_VIEW_(region)->doubts = probe_flags;
	PMCCTL_VIEW_(region)->marks[0][0] = PMCCTL_NOT_BEGUN_;
	*state_of(region) = (struct region_state){
		.kept = view_of(region)->nr_direct ? NULL : lease,
		.session = id,
		.thread_slot = &thread_region,
	};
	if (state_of(region)->kept && !(wanted->options->flags & PMCCTL_NO_DIRECT))
		notes_add(
			&report->notes,
			"user mode may not read the counters, so each read is a system call; %s",
			process.client->target.user_only
				? "without CAP_PERFMON only markers on x86 can avoid that"
				: "on x86, 1 in /sys/bus/event_source/devices/cpu*/rdpmc allows it");
	process.nr_regions++;
	thread_region = region;
	return region;
}

static struct pmcctl_region *open_region(const struct region_request *wanted,
					 struct pmcctl_report *report)
{
	struct pmcctl_region *region = NULL;
	struct kept_lease *lease;

	if (thread_region) {
		error_format(&report->err, PMCMOD_REASON_BUSY,
			     "this thread measures itself already");
		error_format_hint(&report->err, "Close its other region first.");
		return NULL;
	}
	errno = process.error ?: pthread_setspecific(exit_key, &thread_region);
	if (errno) {
		error_format_errno(&report->err, "cannot watch for the thread's end");
		return NULL;
	}
	api_watch_exit();
	if (!process.client)
		process.client = client_open_to_count(&report->err);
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
	region = open_on_lease(wanted, lease, report);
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
		const struct region_request wanted = { NULL, events, &options,
						       session_flags(options.flags) };

		process_enter();
		region = open_region(&wanted, &own);
		process_leave();
	}
	if (!api_end(&own, report, region ? 0 : -1))
		return region;
	pmcctl_region_close(region);
	return NULL;
}

struct pmcctl_region *region_open_shared(const struct event_list *list,
					 struct pmcctl_report *report)
{
	const struct region_request wanted = {
		.list = list,
		.options = &(struct pmcctl_options){},
		.session_flags = PMCMOD_SESSION_SHARED | PMCMOD_SESSION_USER_READ,
	};
	struct pmcctl_region *region;

	process_enter();
	region = open_region(&wanted, report);
	process_leave();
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
		*state_of(region)->thread_slot = NULL;
	if (state_of(region)->kept)
		drop_lease(state_of(region)->kept);
	munmap(state_of(region), 2 * page_size());
	process.nr_regions--;
	process_leave();
}

static int check_region(struct pmcctl_region *region, struct pmcctl_report *report)
{
	const u64 id = state_of(region)->session;
	uint64_t totals[PMCCTL_REGION_MAX_EVENTS];
	struct count count = { .value = 1 };

	/*
	 * The first reading makes each CPU verify its registers. By the second, this
	 * thread's CPU has learned what the others found.
	 */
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
