// SPDX-License-Identifier: GPL-2.0
/* The public library's calls that need no module. */
#include <pthread.h>

#include <jansson.h>
#include <kselftest_harness.h>

#include <pmcctl.h>

static struct pmcctl_options on(const char *model, const char *env, uint64_t flags)
{
	struct pmcctl_options options = PMCCTL_OPTIONS_INIT;

	options.model = model;
	options.env = env;
	options.flags = flags;
	options.catalog = "";
	return options;
}

static uint64_t register_value(const struct pmcctl_events *plan, const char *name)
{
	const struct pmcctl_register *reg;

	for (size_t i = 0; (reg = pmcctl_events_register(plan, i)); i++) {
		if (!strcmp(reg->name, name))
			return reg->value;
	}
	return UINT64_MAX;
}

FIXTURE(api)
{
	struct pmcctl_report *report;
	struct pmcctl_events *events;
};

FIXTURE_SETUP(api)
{
	self->report = pmcctl_report_new();
}

FIXTURE_TEARDOWN(api)
{
	pmcctl_events_free(self->events);
	pmcctl_report_free(self->report);
}

TEST_F(api, parse_gives_each_core_type_its_event)
{
	const struct pmcctl_options options = on("adl", NULL, 0);
	const struct pmcctl_event *event;

	self->events = pmcctl_parse("cpu_core/r3c/,branches:u", &options, self->report);
	ASSERT_NE(NULL, self->events);
	event = pmcctl_events_at(self->events, 2);
	ASSERT_NE(NULL, event);
	EXPECT_STREQ("branches:u", event->input);
	EXPECT_STREQ("cpu_atom", event->pmu);
	EXPECT_EQ(0xc4, event->code);
	EXPECT_EQ(1, event->position);
	EXPECT_STREQ("", event->counter);
	EXPECT_EQ(NULL, pmcctl_events_at(self->events, 3));
	EXPECT_EQ(NULL, pmcctl_events_register(self->events, 0));
}

/* The values are those that perf writes for this event. */
TEST_F(api, plan_gives_counters_and_registers)
{
	const struct pmcctl_options options = on("spr", NULL, 0);
	const struct pmcctl_event *event;

	self->events = pmcctl_plan("LLC-load-misses", &options, NULL);
	ASSERT_NE(NULL, self->events);
	event = pmcctl_events_at(self->events, 0);
	EXPECT_STREQ("OCR.DEMAND_DATA_RD.L3_MISS", event->name);
	EXPECT_STREQ("pmc0", event->counter);
	EXPECT_STREQ("cpu/event=0x2a,umask=0x1,offcore_rsp=0x3fbfc00001/", event->perf);
	EXPECT_EQ(0x3fbfc00001, event->extra);
	EXPECT_EQ(0x43012a, register_value(self->events, "PERFEVTSEL0"));
	EXPECT_EQ(0x3fbfc00001, register_value(self->events, "OFFCORE_RSP_0"));
}

TEST_F(api, plan_multiplexes_only_on_request)
{
	static const char five[] = "rc4,rc5,r3f24,r412e,r4f2e";
	struct pmcctl_options options = on("bdx", NULL, 0);
	size_t sets = 0;

	EXPECT_EQ(NULL, pmcctl_plan(five, &options, self->report));
	EXPECT_STREQ("conflict", pmcctl_report_reason(self->report));
	options.flags = PMCCTL_MULTIPLEX;
	self->events = pmcctl_plan(five, &options, self->report);
	ASSERT_NE(NULL, self->events);
	EXPECT_STREQ("", pmcctl_report_reason(self->report));
	EXPECT_STREQ("", pmcctl_report_message(self->report));
	for (size_t i = 0; i < 5; i++)
		sets |= 1 << pmcctl_events_at(self->events, i)->set;
	EXPECT_EQ(3, sets);

	options.flags = PMCCTL_SMT_OFF;
	pmcctl_events_free(self->events);
	self->events = pmcctl_plan(five, &options, self->report);
	EXPECT_NE(NULL, self->events);
}

TEST_F(api, explain_says_why_an_event_is_unavailable)
{
	const struct pmcctl_options options = on("power8", "kvm", 0);
	const struct pmcctl_event *event;

	self->events = pmcctl_explain("r426084,cycles", &options, self->report);
	ASSERT_NE(NULL, self->events);
	event = pmcctl_events_at(self->events, 0);
	EXPECT_STREQ("hypervisor-only", event->reason);
	EXPECT_NE(NULL, strstr(event->message, "MMCRC"));
	event = pmcctl_events_at(self->events, 1);
	EXPECT_STREQ("", event->reason);
	EXPECT_STRNE("", event->description);
}

TEST_F(api, force_takes_a_slip_with_a_warning)
{
	const struct pmcctl_options options = on("bdx", NULL, PMCCTL_FORCE);

	self->events = pmcctl_parse("r243f", &options, self->report);
	EXPECT_NE(NULL, self->events);
	EXPECT_NE(NULL, pmcctl_report_warning(self->report, 0));
	pmcctl_events_free(pmcctl_parse("cycles", &options, self->report));
	EXPECT_EQ(NULL, pmcctl_report_warning(self->report, 0));
}

TEST_F(api, events_come_from_a_file)
{
	const struct pmcctl_options options = on("zen4", NULL, PMCCTL_EVENTS_FILE);
	FILE *file = tmpfile();
	char path[32];

	fputs("cycles\ninstructions\n", file);
	fflush(file);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));
	self->events = pmcctl_parse(path, &options, self->report);
	ASSERT_NE(NULL, self->events);
	EXPECT_EQ(0x76, pmcctl_events_at(self->events, 0)->code);
	EXPECT_EQ(0xc0, pmcctl_events_at(self->events, 1)->code);
}

static const char *member(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

TEST_F(api, refusals_are_the_tools)
{
	static const char *const cases[][3] = {
		{ "power8", "powervm", "r426084" }, { "bdx", "metal", "r243f" },
		{ "bdx", "metal", "cycels" },	    { "bdx", "metal", "rc4,rc5,r3f24,r412e,r4f2e" },
		{ "pentium", "metal", "cycles" },   { "spr", "metal", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct pmcctl_options options = on(cases[i][0], cases[i][1], 0);
		char command[160];
		json_t *tool;
		FILE *out;

		snprintf(command, sizeof(command), "pmcctl plan --json --model %s --env %s '%s'",
			 cases[i][0], cases[i][1], cases[i][2]);
		out = popen(command, "r");
		tool = json_loadf(out, 0, NULL);
		pclose(out);
		EXPECT_EQ(NULL, pmcctl_plan(cases[i][2], &options, self->report));
		EXPECT_STREQ(member(tool, "reason"), pmcctl_report_reason(self->report));
		EXPECT_STREQ(member(tool, "message"), pmcctl_report_message(self->report));
		EXPECT_STREQ(member(tool, "hint"), pmcctl_report_hint(self->report));
		json_decref(tool);
	}
}

#define EXPECT_REFUSED(reason, call)                                      \
	do {                                                              \
		EXPECT_EQ(NULL, call);                                    \
		EXPECT_STREQ(reason, pmcctl_report_reason(self->report)); \
	} while (0)

TEST_F(api, options_that_do_not_apply_are_refused)
{
	struct pmcctl_options options = on("bdx", NULL, 0);
	const pid_t pid = 1;

	EXPECT_REFUSED("usage", pmcctl_parse(NULL, &options, self->report));
	EXPECT_REFUSED("usage", pmcctl_region_open("cycles", &options, self->report));
	EXPECT_REFUSED("usage", pmcctl_session_open("cycles", &options, self->report));
	options.flags = PMCCTL_DETACHED;
	EXPECT_REFUSED("usage", pmcctl_parse("cycles", &options, self->report));
	options.flags = 1ULL << 61;
	EXPECT_REFUSED("usage", pmcctl_parse("cycles", &options, self->report));
	EXPECT_NE(NULL, strstr(pmcctl_report_message(self->report), "0x2000000000000000"));

	options = on(NULL, NULL, PMCCTL_MULTIPLEX | PMCCTL_PAUSE_WATCHDOG | PMCCTL_STOPPED);
	EXPECT_REFUSED("usage", pmcctl_region_open("cycles", &options, self->report));
	EXPECT_STREQ("this call does not take PMCCTL_MULTIPLEX | PMCCTL_STOPPED",
		     pmcctl_report_message(self->report));

	options = on(NULL, NULL, PMCCTL_INHERIT);
	EXPECT_REFUSED("usage", pmcctl_session_open("cycles", &options, self->report));
	EXPECT_STREQ("give pids with PMCCTL_INHERIT", pmcctl_report_message(self->report));
	options.pids = &pid;
	EXPECT_REFUSED("usage", pmcctl_session_open("cycles", &options, self->report));
	options.nr_pids = 1;
	options.cpus = "0";
	EXPECT_REFUSED("usage", pmcctl_session_open("cycles", &options, self->report));
	options.size = 0;
	EXPECT_REFUSED("usage", pmcctl_parse("cycles", &options, self->report));
}

TEST_F(api, a_later_releases_options_work_until_they_use_what_is_new)
{
	struct {
		struct pmcctl_options options;
		uint64_t addition;
	} later = { on("bdx", NULL, 0), 0 };

	later.options.size = sizeof(later);
	self->events = pmcctl_parse("cycles", &later.options, self->report);
	EXPECT_NE(NULL, self->events);
	later.addition = 1;
	EXPECT_REFUSED("unsupported", pmcctl_parse("cycles", &later.options, self->report));
}

TEST(statuses_have_the_tools_names)
{
	EXPECT_STREQ("ok", pmcctl_status_name(0));
	EXPECT_STREQ("clobbered", pmcctl_status_name(PMCCTL_ESTIMATED | PMCCTL_CLOBBERED));
	EXPECT_STREQ("not-counted", pmcctl_status_name(PMCCTL_NOT_COUNTED));
	EXPECT_TRUE(pmcctl_status_has_value(PMCCTL_ESTIMATED | PMCCTL_INTERRUPTED));
	EXPECT_FALSE(pmcctl_status_has_value(PMCCTL_UNDERCOUNTING));
}

struct errand {
	const char *model;
	const char *event;
	uint64_t code;
};

/* Returns NULL unless a result was wrong. */
static void *explain_often(void *arg)
{
	const struct errand *errand = arg;
	const struct pmcctl_options options = on(errand->model, NULL, 0);
	bool right = true;

	for (int i = 0; i < 100 && right; i++) {
		struct pmcctl_events *events = pmcctl_explain(errand->event, &options, NULL);

		right = events && pmcctl_events_at(events, 0)->code == errand->code;
		pmcctl_events_free(events);
	}
	return right ? NULL : arg;
}

TEST(threads_do_not_disturb_each_other)
{
	struct errand errands[] = {
		{ "bdx", "L2_RQSTS.MISS", 0x3f24 },
		{ "bdx", "cpu/event=0xc4/", 0xc4 },
		{ "zen4", "ex_ret_instr", 0xc0 },
		{ "power8", "PM_L2_LD_MISS", 0x426084 },
	};
	pthread_t threads[ARRAY_SIZE(errands)];
	void *wrong;

	for (size_t i = 0; i < ARRAY_SIZE(errands); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, explain_often, &errands[i]));
	for (size_t i = 0; i < ARRAY_SIZE(errands); i++) {
		pthread_join(threads[i], &wrong);
		EXPECT_EQ(NULL, wrong) TH_LOG("%s", errands[i].event);
	}
}

TEST_HARNESS_MAIN
