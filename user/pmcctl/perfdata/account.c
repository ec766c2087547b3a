// SPDX-License-Identifier: GPL-2.0
#include "account.h"
#include "base/count.h"

/* The share of a count that may go unexplained, for samples that skid out of their scope */
#define TOLERANCE 0.05

/* The share of a count that may go to periods which were over before they could be set */
#define OVERDUE_TOLERANCE 0.001

/* The status of one event's profile. The gravest comes first. */
enum profile_status {
	PROFILE_COUNT_FLAGGED,
	PROFILE_INCOMPLETE,
	PROFILE_THROTTLED,
	PROFILE_LOST,
	PROFILE_PARTIAL,
	PROFILE_EMPTY,
	PROFILE_OK,
};

struct account account_of(const struct perfdata_event *event)
{
	return (struct account){
		.event = event->name,
		.period = event->attr.freq ? 0 : event->attr.sample_period,
		.frequency = event->attr.freq ? event->attr.sample_freq : 0,
		.totals = event->totals,
	};
}

struct accounts accounts_of(const struct own_block *own)
{
	return (struct accounts){
		.has_counts = own->flags & OWN_FINISHED,
		.lost_records = own->lost_records,
		.gaps = own->gaps,
		.emulated = own->flags & OWN_EMULATED,
	};
}

static struct count count_of(const struct account *account)
{
	return (struct count){ .value = account->totals.count,
			       .enabled_ns = 1,
			       .flags = account->totals.flags };
}

static bool has_count(const struct accounts *accounts, const struct account *account)
{
	const struct count count = count_of(account);

	return accounts->has_counts && count_has_value(&count);
}

static double percent(u64 part, double whole)
{
	return whole > 0 ? 100.0 * (double)part / whole : 0;
}

static double covered_percent(const struct sample_totals *totals)
{
	return percent(totals->covered, (double)totals->count);
}

/* Whether more of the count lacks a sample than the last, unfinished periods explain. */
static bool falls_short(const struct account *account)
{
	const struct sample_totals *totals = &account->totals;
	double period = (double)account->period, unfinished = (double)totals->pending;

	if (!period && totals->samples)
		period = (double)totals->covered / (double)totals->samples;
	if (!unfinished)
		unfinished = period * totals->nr_cpus;
	return (double)totals->covered + unfinished < (1 - TOLERANCE) * (double)totals->count;
}

/*
 * When sampling by frequency, a CPU that wakes begins with a tiny period, and skips a few
 * samples. Those stand for almost no events, so they count as throttling only if the samples
 * then fall short of the count.
 */
static bool was_throttled(const struct account *account)
{
	const struct sample_totals *totals = &account->totals;
	const double explained = (double)totals->covered + (double)totals->pending;

	if (totals->throttles || !totals->throttled)
		return totals->throttles;
	return account->period || explained < (1 - OVERDUE_TOLERANCE) * (double)totals->count;
}

static enum profile_status find_status(const struct accounts *accounts,
				       const struct account *account)
{
	const struct sample_totals *totals = &account->totals;

	if (totals->flags)
		return PROFILE_COUNT_FLAGGED;
	if (accounts->unfinished || accounts->missing || accounts->lost_records || accounts->gaps)
		return PROFILE_INCOMPLETE;
	if (was_throttled(account))
		return PROFILE_THROTTLED;
	if (totals->lost)
		return PROFILE_LOST;
	if (accounts->has_counts && falls_short(account))
		return PROFILE_PARTIAL;
	return totals->samples ? PROFILE_OK : PROFILE_EMPTY;
}

static const char *account_status(const struct accounts *accounts, const struct account *account)
{
	static const char *const names[] = {
		[PROFILE_INCOMPLETE] = "incomplete",
		[PROFILE_THROTTLED] = "throttled",
		[PROFILE_LOST] = "lost",
		[PROFILE_PARTIAL] = "partial",
		[PROFILE_EMPTY] = "empty",
		[PROFILE_OK] = "ok",
	};
	const struct count count = count_of(account);

	return names[find_status(accounts, account)] ?: count_status(&count);
}

const char *accounts_status(const struct accounts *accounts)
{
	const struct account *worst = accounts->events;

	for (size_t i = 1; i < accounts->nr; i++) {
		if (find_status(accounts, &accounts->events[i]) < find_status(accounts, worst))
			worst = &accounts->events[i];
	}
	return accounts->nr ? account_status(accounts, worst) : "empty";
}

static void explain_shortfall(const struct account *account, struct notes *notes)
{
	const struct sample_totals *totals = &account->totals;

	if (totals->samples)
		notes_add(
			notes,
			"%s: the samples cover only %.1f%% of the count. Either many tasks ended before their first period did, or interrupts went missing. Shorten the period, or sample whole CPUs with -a; 'pmcctl probe' tests the interrupts",
			account->event, covered_percent(totals));
	else
		notes_add(
			notes,
			"%s: it occurred %llu times and gave no sample. Either each task ended before its first period did, or the overflow interrupts do not arrive. Shorten the period; 'pmcctl probe' tests the interrupts",
			account->event, totals->count);
}

static void explain_empty(const struct accounts *accounts, const struct account *account,
			  struct notes *notes)
{
	if (!accounts->has_counts)
		notes_add(notes, "%s: there are no samples, and the file does not say why",
			  account->event);
	else if (account->totals.count)
		notes_add(
			notes,
			"%s: there are no samples, because it occurred only %llu times. Shorten the period with -c, or record for longer",
			account->event, account->totals.count);
	else
		notes_add(
			notes,
			"%s: there are no samples, because the counter saw nothing. Either nothing ran in this scope and privilege level, or the event did not occur, or a hypervisor filters it",
			account->event);
}

static void explain(const struct accounts *accounts, const struct account *account,
		    struct notes *notes)
{
	const struct sample_totals *totals = &account->totals;
	const enum profile_status status = find_status(accounts, account);
	const struct count count = count_of(account);

	if (totals->flags)
		notes_add(notes, "%s: its count is %s, and so is its profile: %s", account->event,
			  count_status(&count),
			  count_explain(&count, NULL) ?: "see 'pmcctl read'.");
	if (was_throttled(account))
		notes_add(
			notes,
			"%s: samples came faster than they could be taken, so the busiest code has too few. Lengthen the period with -c, or lower -F",
			account->event);
	if (totals->lost)
		notes_add(
			notes,
			"%s: %llu samples (%.1f%%) were lost because a ring was full, so what ran then has too few. Enlarge the rings with -m, or sample less often",
			account->event, totals->lost,
			percent(totals->lost, (double)totals->lost + (double)totals->samples));
	if (status == PROFILE_PARTIAL)
		explain_shortfall(account, notes);
	if (status == PROFILE_EMPTY)
		explain_empty(accounts, account, notes);
}

void accounts_explain(const struct accounts *accounts, struct notes *notes)
{
	if (accounts->unfinished)
		notes_add(
			notes,
			"the recording was killed, or still runs, so these are the samples up to that point, and the totals are unknown");
	if (accounts->missing)
		notes_add(
			notes,
			"%llu samples were taken and are not in the file, which is damaged or was edited. Record again",
			accounts->missing);
	if (accounts->lost_records)
		notes_add(
			notes,
			"%llu records of mappings, names and forks were lost, so some samples may have no symbol or a wrong one. Enlarge the rings with -m",
			accounts->lost_records);
	if (accounts->gaps)
		notes_add(
			notes,
			"a CPU came online, and for up to a second new mappings there went unrecorded, so some samples may have no symbol or a wrong one. Record again");
	for (size_t i = 0; i < accounts->nr; i++)
		explain(accounts, &accounts->events[i], notes);
}

static void print_account(const struct accounts *accounts, const struct account *account, FILE *out)
{
	const struct sample_totals *totals = &account->totals;

	cli_print_text(out, 0, account->event);
	if (account->frequency)
		fprintf(out, ", %llu times a second", account->frequency);
	else
		fprintf(out, ", every %llu", account->period);
	if (accounts->emulated)
		fputs(", on an emulated CPU", out);
	fprintf(out, ": %s\n  %llu samples taken, %llu lost, ", account_status(accounts, account),
		totals->samples, totals->lost);
	if (totals->throttles && !totals->throttled)
		fprintf(out, "an unknown number throttled");
	else
		fprintf(out, "%llu throttled", totals->throttled);
	if (has_count(accounts, account) && totals->count)
		fprintf(out, "; they cover %.1f%% of the %llu counted", covered_percent(totals),
			totals->count);
	fputc('\n', out);
}

void accounts_print(const struct accounts *accounts, FILE *out)
{
	for (size_t i = 0; i < accounts->nr; i++)
		print_account(accounts, &accounts->events[i], out);
}

static json_t *json_number(bool is_known, u64 value)
{
	return is_known ? json_integer(value < INT64_MAX ? (json_int_t)value : INT64_MAX)
			: json_null();
}

static json_t *account_json(const struct accounts *accounts, const struct account *account)
{
	const struct sample_totals *totals = &account->totals;
	const bool counted = has_count(accounts, account);
	json_t *object = json_pack("{s:o, s:s}", "event", json_text(account->event), "status",
				   account_status(accounts, account));

	json_object_set_new(object, "period", json_number(account->period, account->period));
	json_object_set_new(object, "frequency",
			    json_number(account->frequency, account->frequency));
	json_object_set_new(object, "samples", json_number(true, totals->samples));
	json_object_set_new(object, "lost", json_number(true, totals->lost));
	json_object_set_new(
		object, "throttled",
		json_number(totals->throttled || !totals->throttles, totals->throttled));
	json_object_set_new(object, "throttles", json_number(true, totals->throttles));
	json_object_set_new(object, "count", json_number(counted, totals->count));
	json_object_set_new(object, "covered_percent",
			    counted && totals->count ? json_real(covered_percent(totals))
						     : json_null());
	return object;
}

json_t *accounts_json(const struct accounts *accounts)
{
	u64 samples = 0, lost = 0, throttled = 0;
	json_t *events = json_array();
	bool is_known = true;

	for (size_t i = 0; i < accounts->nr; i++) {
		const struct sample_totals *totals = &accounts->events[i].totals;

		samples += totals->samples;
		lost += totals->lost;
		throttled += totals->throttled;
		is_known &= totals->throttled || !totals->throttles;
		json_array_append_new(events, account_json(accounts, &accounts->events[i]));
	}
	return json_pack("{s:o, s:o, s:o, s:s, s:b, s:o}", "samples", json_number(true, samples),
			 "lost", json_number(true, lost), "throttled",
			 json_number(is_known, throttled), "status", accounts_status(accounts),
			 "emulated", accounts->emulated, "events", events);
}
