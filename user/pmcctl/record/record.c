// SPDX-License-Identifier: GPL-2.0
/* pmcctl record: samples a command, running tasks, CPUs or a cgroup into perf.data. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../commands.h"
#include "../connect.h"
#include "../memory.h"
#include "../perfdata/account.h"
#include "../watch.h"
#include "../symbols/binary.h"
#include "base/clock.h"
#include "client/watchdog.h"
#include "events.h"
#include "sampler.h"
#include "tracker.h"

/* The rings are drained at least so often, which bounds what a kill loses. */
#define DRAIN_NS (250 * NSEC_PER_MSEC)
/*
 * The least size of a tracker's ring. An unprivileged user may lock this much for each CPU, and
 * perf itself uses twice that.
 */
#define LEAST_TRACKER_RING (256 << 10)
#define NR_READY	   64

struct recording {
	struct cli *cli;
	char **argv; /* as typed */
	struct record_options options;
	struct client *client;
	struct target target;
	struct record_events events;
	struct watch watch;
	int epoll; /* of all rings */
	struct writer writer;
	struct mappings mappings;
	struct tracker tracker;
	struct sampler sampler;
	int exec_error;
};

static int prepare(struct recording *r)
{
	const struct scope_options *scope = &r->options.scope;
	struct cli *cli = r->cli;

	r->client = cli_connect_to_count(cli);
	if (!r->client)
		return -1;
	/*
	 * A member of the module's group gets a shared session in user mode by default. A mode
	 * or --exclusive that was asked for is passed on, for the module to refuse.
	 */
	r->target = r->client->target;
	if (r->options.mode_flags)
		r->target.user_only = false;
	if (r->client->target.user_only && !r->options.exclusive)
		r->options.shared = true;
	if (record_events_make(&r->events, cli, &r->options, &r->target) ||
	    elfutils_load(&cli->err) || watch_open(&r->watch, &cli->err))
		return -1;
	watch_raise_file_limit(&r->watch);
	r->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (r->epoll < 0)
		return error_errno(&cli->err, "cannot wait for the rings");
	r->writer = (struct writer){ .events = r->events.described, .nr_events = r->events.nr };
	if (r->client->target.pmus[0].hw.features & PMCMOD_FEATURE_EMULATED)
		r->writer.own.flags |= OWN_EMULATED;
	r->mappings.writer = &r->writer;
	scope_note_ignored(scope, &cli->notes);
	if (scope->command)
		return watch_fork(&r->watch, scope->command, &cli->err);
	if (scope->nr_pids && !scope->threads)
		return watch_processes(&r->watch, scope->pids, scope->nr_pids, &cli->err);
	return 0;
}

static int open_tracker(struct recording *r)
{
	const struct scope_options *scope = &r->options.scope;
	const size_t size = r->options.ring_size / 2;

	if (record_events_reach_kernel(&r->events) && !mappings_add_kernel(&r->mappings))
		notes_add(
			&r->cli->notes,
			"the kernel's addresses are hidden from this user, so its samples will have no symbols. Record as root, or see the sysctl kernel.kptr_restrict");
	r->tracker = (struct tracker){
		.mappings = &r->mappings,
		.epoll = r->epoll,
		.ring_size = size > LEAST_TRACKER_RING ? size : LEAST_TRACKER_RING,
	};
	if (scope_follows_command(scope))
		return tracker_open_command(&r->tracker, r->watch.command, &r->cli->err);
	return tracker_open(&r->tracker, scope->pids, scope->nr_pids, &r->cli->err);
}

/*
 * The tracker comes first, because its reading of /proc is slow and must not be sampled. The
 * file comes last, so that a refusal leaves the old one alone.
 */
static int start(struct recording *r)
{
	struct epoll_event wanted = { .events = EPOLLIN };
	struct cli *cli = r->cli;

	if (open_tracker(r) || sampler_open(&r->sampler, cli, r->client, &r->options,
					    &r->events.list, r->watch.command))
		return -1;
	if (epoll_ctl(r->epoll, EPOLL_CTL_ADD, r->sampler.handle.lease, &wanted))
		return error_errno(&cli->err, "cannot wait for the rings");
	return writer_open(&r->writer, r->options.path, &cli->err);
}

static int drain(struct recording *r)
{
	struct epoll_event ready[NR_READY];

	/*
	 * This call only rearms the epoll. perf wakes a reader once, and all rings are drained
	 * whichever was ready.
	 */
	epoll_wait(r->epoll, ready, NR_READY, 0);
	tracker_drain(&r->tracker);
	sampler_drain(&r->sampler, &r->writer);
	r->writer.own.lost_records = r->tracker.lost;
	r->writer.own.gaps = r->tracker.gaps;
	return writer_commit(&r->writer, &r->cli->err);
}

/*
 * Returns 1 if all threads of -t have ended, 0 if not, or -1. It asks the module, because an
 * exec changes a thread's id.
 */
static int threads_have_ended(struct recording *r)
{
	struct session_handle *handle = &r->sampler.handle;

	if (!r->options.scope.threads || r->options.scope.command)
		return 0;
	if (handle_refresh(handle, &r->cli->err))
		return -1;
	return !handle->session.nr_named_tasks;
}

/* Returns 1 if the recording is over, 0 at @deadline_ns, or -1. */
static int drain_until(struct recording *r, u64 deadline_ns)
{
	int ret = 0;

	r->watch.wake_fd = r->epoll;
	for (u64 now = monotonic_ns(); !ret && now < deadline_ns; now = monotonic_ns()) {
		if (watch_wait(&r->watch,
			       now + DRAIN_NS < deadline_ns ? now + DRAIN_NS : deadline_ns))
			ret = 1;
		else
			ret = drain(r) ?: threads_have_ended(r);
	}
	r->watch.wake_fd = -1;
	return ret;
}

static int sample(struct recording *r)
{
	const struct record_options *options = &r->options;
	struct cli *cli = r->cli;
	int ret = 0;

	if (r->watch.command) {
		r->exec_error = watch_exec(&r->watch, options->scope.command[0], &cli->err);
		if (r->exec_error)
			return -1;
	}
	if (options->delay_ms) {
		ret = drain_until(r, monotonic_ns() + options->delay_ms * NSEC_PER_MSEC);
		if (!ret)
			ret = handle_start(&r->sampler.handle, options->keep_watchdog, &cli->notes,
					   &cli->err);
	}
	if (!ret)
		ret = drain_until(r, WATCH_NEVER);
	return ret < 0 ? -1 : 0;
}

static int finish(struct recording *r)
{
	struct cli *cli = r->cli;
	const int ret = handle_stop(&r->sampler.handle, &cli->err);

	tracker_finish(&r->tracker);
	if (drain(r) || ret || sampler_read_totals(&r->sampler, &r->writer, cli))
		return -1;
	if (scope_follows_command(&r->options.scope) && r->sampler.handle.session.nr_tasks)
		notes_add(
			&cli->notes,
			"children of the command still run, as a daemon's do, and the profile lacks the rest of their work. To sample a daemon, use -p");
	return writer_finish(&r->writer, r->argv, &cli->err);
}

static int record(struct recording *r)
{
	int ret = prepare(r) ?: start(r);

	if (ret && r->watch.command)
		watch_abandon(&r->watch);
	/* The notes so far are printed before the command runs, since it may print without end. */
	if (!ret && !r->options.quiet)
		cli_warn(r->cli);
	if (!ret)
		ret = sample(r);
	if (!ret)
		ret = finish(r);
	sampler_close(&r->sampler);
	tracker_close(&r->tracker);
	watchdog_restore(&r->cli->notes);
	return ret;
}

static void show_summary(struct recording *r, const struct accounts *accounts)
{
	struct cli *cli = r->cli;
	json_t *result;

	accounts_explain(accounts, &cli->notes);
	watch_note_signal(r->watch.status, &cli->notes);
	if (cli->json) {
		result = accounts_json(accounts);
		json_object_set_new(result, "file", json_text(r->options.path));
		cli_emit(cli, result);
	} else if (r->options.quiet && !strcmp(accounts_status(accounts), "ok")) {
		notes_free(&cli->notes);
	} else {
		fputs("Recorded ", cli->out);
		cli_print_text(cli->out, 0, r->options.path);
		fprintf(cli->out, " (%llu kB):\n", (r->writer.end + 999) / 1000);
		accounts_print(accounts, cli->out);
	}
}

/* Returns whether a counter was clobbered. */
static bool summarise(struct recording *r)
{
	struct accounts accounts = accounts_of(&r->writer.own);
	u32 flags = 0;

	for (size_t i = 0; i < r->events.nr; i++) {
		*array_push(accounts.events, accounts.nr) = account_of(&r->events.described[i]);
		flags |= r->events.described[i].totals.flags;
	}
	show_summary(r, &accounts);
	free(accounts.events);
	return flags & PMCMOD_COUNT_CLOBBERED;
}

static int exit_status(struct recording *r)
{
	bool failed = record(r);

	if (failed)
		cli_fail(r->cli);
	else
		failed = summarise(r);
	cli_warn(r->cli);
	/* A failure of ours is no reason to end the command. */
	if (r->watch.command)
		watch_wait(&r->watch, WATCH_NEVER);
	return watch_exit_status(r->exec_error, failed, r->watch.status);
}

int cmd_record(struct cli *cli, int argc, char **argv)
{
	struct recording r = { .cli = cli, .epoll = -1 };
	int status;

	/* The file records the command line. It is copied first, since parsing modifies it. */
	r.argv = memory_zeroed(argc + 2, sizeof(*r.argv));
	for (int i = 0; i <= argc; i++)
		r.argv[i] = memory_copy_text(i ? argv[i - 1] : "pmcctl");
	cli->out = stderr;
	status = cli_parse(cli, &record_argp, argc, argv, &r.options) ?: exit_status(&r);

	mappings_free(&r.mappings);
	writer_close(&r.writer);
	if (r.epoll >= 0)
		close(r.epoll);
	watch_close(&r.watch);
	record_events_free(&r.events);
	client_close(r.client);
	free(r.options.events.sources);
	free(r.options.scope.pids);
	for (int i = 0; i <= argc; i++)
		free(r.argv[i]);
	free(r.argv);
	return status;
}
