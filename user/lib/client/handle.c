// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "handle.h"
#include "metric_store.h"
#include "watchdog.h"

/*
 * Returns -1. If the handle's own session has vanished, it first explains that, since "no
 * such session" would puzzle someone who made it and never ended it.
 */
static int explain_failure(const struct session_handle *handle, struct pmcctl_error *err)
{
	if (!handle->owned || err->reason != PMCMOD_REASON_NOT_FOUND)
		return -1;
	error_format(err, PMCMOD_REASON_NOT_FOUND,
		     "session %llu was released while it was in use, and its counts went with it",
		     handle->session.id);
	return error_hint(err, "Someone ran 'pmcctl release %llu', or the like. Measure again.",
			  handle->session.id);
}

static int load_layout(struct session_handle *handle, struct pmcctl_error *err)
{
	handle->expected.stopped = !handle->session.running;
	handle->last.history = handle->expected;
	if (layout_get(handle->client, handle->session.id, &handle->layout, err))
		return explain_failure(handle, err);
	return 0;
}

int handle_open(struct session_handle *handle, struct client *client,
		const struct session_request *request, bool detached, struct notes *notes,
		struct pmcctl_error *err)
{
	struct session_request leased = *request;
	struct pmcctl_error ignored;

	*handle = (struct session_handle){ .client = client };
	handle->by_thread = request->flags & PMCMOD_SESSION_PER_THREAD;
	if (!detached) {
		handle->lease = client_open_lease(err);
		if (handle->lease < 0)
			return -1;
		handle->owned = true;
		leased.lease = &handle->lease;
	}
	if (!session_create(client, &leased, &handle->session, notes, err) &&
	    !load_layout(handle, err))
		return 0;

	/* Nobody else has its id, so even a detached session must end here. */
	if (handle->session.id)
		handle_release(handle, notes, &ignored);
	handle_close(handle);
	return -1;
}

int handle_attach(struct session_handle *handle, struct client *client, u64 id,
		  struct pmcctl_error *err)
{
	*handle = (struct session_handle){ .client = client };
	if (session_get(client, id, &handle->session, err) || load_layout(handle, err))
		return error_context(err, "session %llu", id);
	return 0;
}

void handle_close(struct session_handle *handle)
{
	if (handle->owned) {
		watchdog_record_if_blocked(&handle->client->target, &handle->session);
		close(handle->lease);
	}
	reading_free(&handle->last);
	layout_free(&handle->layout);
	*handle = (struct session_handle){};
}

int handle_refresh(struct session_handle *handle, struct pmcctl_error *err)
{
	if (session_get(handle->client, handle->session.id, &handle->session, err))
		return explain_failure(handle, err);
	return 0;
}

int handle_start(struct session_handle *handle, bool keep_watchdog, struct notes *notes,
		 struct pmcctl_error *err)
{
	if (session_start(handle->client, &handle->session, &handle->layout, keep_watchdog, notes,
			  err))
		return explain_failure(handle, err);
	handle->session.running = true;
	handle->expected.stopped = false;
	handle->last.history.stopped = false;
	return 0;
}

int handle_stop(struct session_handle *handle, struct pmcctl_error *err)
{
	if (handle_refresh(handle, err))
		return -1;
	watchdog_record_if_blocked(&handle->client->target, &handle->session);
	if (session_stop(handle->client, handle->session.id, err))
		return explain_failure(handle, err);
	/* The module counts only the stops of a running session. */
	handle->expected.stops += handle->session.running;
	handle->expected.stopped = true;
	handle->last.history.stops += handle->session.running;
	handle->last.history.stopped = true;
	handle->session.running = false;
	return 0;
}

int handle_reset(struct session_handle *handle, struct pmcctl_error *err)
{
	struct reading before = {};

	/* What others did before the reset no longer matters. */
	if (handle->owned &&
	    reading_take(handle->client, &handle->session, &handle->layout, &before, err))
		return explain_failure(handle, err);
	reading_free(&before);
	if (session_reset(handle->client, handle->session.id, err))
		return explain_failure(handle, err);
	handle->expected.resets = before.history.resets + 1;
	handle->expected.stops = before.history.stops;
	return 0;
}

int handle_release(struct session_handle *handle, struct notes *notes, struct pmcctl_error *err)
{
	int ret;

	watchdog_record_if_blocked(&handle->client->target, &handle->session);
	ret = session_delete(handle->client, handle->session.id, err);
	if (!ret)
		metric_store_remove(handle->session.id);
	handle->session.running = false;
	watchdog_restore(notes);
	return ret;
}

static void note_change(const struct session_handle *handle, const struct session_history *before,
			const struct session_history *now, struct notes *notes)
{
	if (now->resets != before->resets)
		notes_add(notes,
			  "another process reset session %llu, so what it had counted is missing",
			  handle->session.id);
	if (now->stops != before->stops || now->stopped != before->stopped)
		notes_add(
			notes,
			"another process stopped or started session %llu, so it counted only a part of the time",
			handle->session.id);
}

static void note_set_id(const struct session_handle *handle, struct notes *notes)
{
	if (handle->session.left_set_id)
		notes_add(
			notes,
			"counting stopped where a task ran a set-id or unreadable program, since that needs CAP_PERFMON");
}

/*
 * Brings the session's state and CPUs up to date from @reading, which usually saves a request.
 * No reading shows that a restricted session has let go of a task at a set-id program.
 */
static int follow_reading(struct session_handle *handle, struct reading *reading,
			  struct pmcctl_error *err)
{
	struct session *session = &handle->session;

	if ((!reading->has_state || session->restricted) && handle_refresh(handle, err))
		return -1;
	if (!reading->has_state)
		reading->history.stopped = !session->running;
	session->running = !reading->history.stopped;
	for (size_t i = 0; !reading->by_thread && i < reading->nr; i++)
		cpulist_add(&session->cpus, reading->counts[i].cpu);
	return 0;
}

static int take_reading(struct session_handle *handle, struct reading *reading,
			struct pmcctl_error *err)
{
	reading_take_fn *take = handle->by_thread ? reading_take_threads : reading_take;

	if (take(handle->client, &handle->session, &handle->layout, reading, err))
		return explain_failure(handle, err);
	if (follow_reading(handle, reading, err)) {
		reading_free(reading);
		return -1;
	}
	return 0;
}

int handle_read(struct session_handle *handle, struct reading *reading, struct notes *notes,
		struct pmcctl_error *err)
{
	if (take_reading(handle, reading, err))
		return -1;
	note_set_id(handle, notes);
	if (handle->owned && session_history_differs(&handle->expected, &reading->history)) {
		reading_flag(reading, PMCMOD_COUNT_INCOMPLETE);
		note_change(handle, &handle->expected, &reading->history, notes);
	}
	return 0;
}

int handle_read_gain(struct session_handle *handle, struct reading *gain, struct notes *notes,
		     struct pmcctl_error *err)
{
	struct reading now;
	int ret;

	if (take_reading(handle, &now, err))
		return -1;
	ret = reading_since(&now, &handle->last, gain, err);
	note_set_id(handle, notes);
	note_change(handle, &handle->last.history, &now.history, notes);
	reading_free(&handle->last);
	handle->last = now;
	return ret;
}

int handle_skip_gain(struct session_handle *handle, struct pmcctl_error *err)
{
	reading_free(&handle->last);
	return take_reading(handle, &handle->last, err);
}
