// SPDX-License-Identifier: GPL-2.0
/* Every vendor event of an x86 model, and the modifiers, against the kernel's driver. */
#include "fixture.h"
#include "oracle.h"

struct sweep {
	struct oracle oracle;
	struct trial trial; /* being filled */
	unsigned int nr_counted;
	unsigned int nr_listed;
	unsigned int nr_wrong;
};

SESSION_FIXTURE(x86)

static bool plans(const struct oracle *oracle, const struct trial *trial, const struct event *more)
{
	struct pmc_event events[TRIAL_MAX];
	struct pmc_plan plan;

	if (trial->nr == TRIAL_MAX)
		return false;
	for (unsigned int i = 0; i < trial->nr; i++)
		events[i] = trial->events[i].hw;
	events[trial->nr] = more->hw;
	return pmc_plan(&oracle->pmu->hw, events, trial->nr + 1, 0, &plan, NULL);
}

static void flush(struct sweep *sweep)
{
	struct outcome perf, ours;

	trial_by_perf(&sweep->oracle, &sweep->trial, &perf);
	trial_by_pmcmod(&sweep->oracle, &sweep->trial, &ours);
	if (ours.accepted && outcomes_agree(&sweep->trial, &perf, &ours)) {
		sweep->nr_counted += sweep->trial.nr - 1;
	} else {
		outcomes_log(&sweep->trial, &perf, &ours);
		sweep->nr_wrong++;
	}
	sweep->trial.nr = 1;
}

/* Fills each set as far as the planner allows. False if pmcmod refuses @text by itself. */
static bool count(struct sweep *sweep, const char *text)
{
	struct event event;

	if (!oracle_parse(&sweep->oracle, text, &event))
		return false;
	if (sweep->trial.nr > 1 && !plans(&sweep->oracle, &sweep->trial, &event))
		flush(sweep);
	if (!plans(&sweep->oracle, &sweep->trial, &event))
		return false;
	trial_add(&sweep->oracle, &sweep->trial, &event);
	return true;
}

/* A listed difference: perf opens these, although their counts mean nothing. */
static bool only_perf_takes(const struct catalog_entry *entry)
{
	const bool bare_offcore =
		is_intel() && !entry->extra && !strncmp(entry->name, "OFFCORE_RESPONSE", 16);

	return bare_offcore || entry->flags & CATALOG_PRECISE;
}

static struct outcome alone_by_perf(const struct oracle *oracle, const struct catalog_entry *entry)
{
	const struct pmc_event event = { entry->code, entry->extra, 0, 0 };
	struct trial trial = { .nr = 1 };
	struct outcome perf;

	trial.events[0].input = "";
	trial.attrs[0] = oracle_attr(oracle, &event);
	trial_by_perf(oracle, &trial, &perf);
	return perf;
}

/*
 * Listed differences: old kernels reserve the bits of Gracemont's streaming writes, and take the
 * codes of fixed counters 4 to 6 for general events.
 */
static bool is_too_new_for_perf(struct sweep *sweep, const struct catalog_entry *entry)
{
	const bool streaming = model_is("adl") && entry->extra & GENMASK_ULL(47, 46);
	const bool high_fixed = is_intel() && entry->counters >= PMC_FIXED(4);
	struct outcome perf;

	if ((!streaming && !high_fixed) || running_linux() >= OUR_LINUX)
		return false;
	perf = alone_by_perf(&sweep->oracle, entry);
	if (streaming ? !perf.accepted : perf.events[0].code == entry->code)
		return true;
	if (running_linux() <= LINUX(6, 12)) {
		fprintf(stderr, "# perf knows %s, which is listed as a difference\n", entry->name);
		sweep->nr_wrong++;
	}
	return false;
}

/* A listed difference: Intel gives this event counter 1, and perf heeds that only to sample. */
static bool is_misplaced_by_perf(struct sweep *sweep, const struct catalog_entry *entry)
{
	struct oracle *oracle = &sweep->oracle;
	struct outcome perf, ours;
	struct event event;
	struct trial trial;

	if (!model_is("bd") || strcmp(entry->name, "INST_RETIRED.PREC_DIST") != 0 ||
	    !oracle_parse(oracle, entry->name, &event))
		return false;
	trial_init(oracle, &trial);
	trial_add(oracle, &trial, &event);
	trial_by_perf(oracle, &trial, &perf);
	trial_by_pmcmod(oracle, &trial, &ours);
	if (perf.events[1].counter != 0 || ours.events[1].counter != 1 ||
	    perf.events[1].code != ours.events[1].code) {
		outcomes_log(&trial, &perf, &ours);
		sweep->nr_wrong++;
	}
	return true;
}

static void check_entry(struct sweep *sweep, const struct catalog_entry *entry)
{
	const bool listed = only_perf_takes(entry);
	char text[EVENT_MAX_INPUT];
	bool taken;

	if (is_too_new_for_perf(sweep, entry) || is_misplaced_by_perf(sweep, entry)) {
		sweep->nr_listed++;
		return;
	}
	snprintf(text, sizeof(text), "%s:u", entry->name);
	taken = count(sweep, text);
	sweep->nr_listed += listed;
	if (taken ? listed : alone_by_perf(&sweep->oracle, entry).accepted != listed) {
		fprintf(stderr, "# pmcmod %s %s, which is %s as a difference\n",
			taken ? "takes" : "refuses", entry->name, listed ? "listed" : "not listed");
		sweep->nr_wrong++;
	}
}

static bool sweep_open(struct sweep *sweep, unsigned int core)
{
	*sweep = (struct sweep){};
	if (!oracle_open(&sweep->oracle, core))
		return false;
	trial_init(&sweep->oracle, &sweep->trial);
	return true;
}

CASE(x86, vendor_events)
{
	unsigned int total = 0;
	struct sweep sweep;

	NEEDS(!ON_POWER && !is_guest(), "x86 on bare metal");
	NEEDS(oracle_is_available(), "the registers, and perf's driver for this model");
	for (unsigned int core = 0; sweep_open(&sweep, core); core++) {
		const struct catalog *catalog = sweep.oracle.catalog;

		for (size_t i = 0; i < catalog->nr_entries; i++) {
			if (!(catalog->entries[i].flags & CATALOG_GENERIC))
				check_entry(&sweep, &catalog->entries[i]);
		}
		flush(&sweep);
		TH_LOG("%s: %u events agree, %u differ as listed", sweep.oracle.pmu->table,
		       sweep.nr_counted, sweep.nr_listed);
		EXPECT_EQ(0, sweep.nr_wrong);
		total += sweep.nr_counted;
		oracle_close(&sweep.oracle);
	}
	/* Some models outside the lab have fewer. */
	EXPECT_GE(total, is_emulated() ? 200 : 1);
}

CASE(x86, modifiers)
{
	static const char *const texts[] = {
		"cycles:k",	    "cycles",	      "branches:k",
		"branches",	    "branches:u:c=3", "branches:u:c=255:i",
		"branches:u:c=1:e", "cycles:u:c=2",
	};
	struct sweep sweep;

	NEEDS(!ON_POWER, "x86");
	NEEDS(oracle_is_available(), "the registers, and perf's driver for this model");
	for (unsigned int core = 0; sweep_open(&sweep, core); core++) {
		for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
			count(&sweep, texts[i]);
		flush(&sweep);
		EXPECT_EQ(ARRAY_SIZE(texts), sweep.nr_counted);
		oracle_close(&sweep.oracle);
	}
}

TEST_HARNESS_MAIN
