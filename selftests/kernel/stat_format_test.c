// SPDX-License-Identifier: GPL-2.0
/* The formats of stat and read, under a locale that writes 1 234,5 and with hostile labels. */
#include <limits.h>
#include <locale.h>
#include <pty.h>
#include <regex.h>

#include "base/text.h"
#include "fixture.h"
#include "measure.h"

#define LABEL	   "=1+2,\"x\\"
#define MAX_FIELDS 20

SESSION_FIXTURE(format)

static const char *hostile_event(void)
{
	static char text[128];

	snprintf(text, sizeof(text), "\"cpu/%s,name='%s'/\"", raw_instructions(), "=1+2,\\\"x\\\\");
	return text;
}

static void speak_french(struct __test_metadata *_metadata)
{
	char here[PATH_MAX];

	setenv("LOCPATH", getcwd(here, sizeof(here)), 1);
	setenv("LC_ALL", "fr_FR.UTF-8", 1);
	ASSERT_NE(NULL, setlocale(LC_ALL, ""));
	ASSERT_STREQ(",", localeconv()->decimal_point);
	setlocale(LC_ALL, "C");
}

/* Takes one record of RFC 4180 off @text. Returns its number of fields, or -1. */
static int take_record(char **text, char *fields[MAX_FIELDS])
{
	char *in = *text;

	for (int nr = 0; nr < MAX_FIELDS;) {
		char *out = fields[nr++] = in, next;

		if (*in == '"') {
			for (in++; *in && (*in != '"' || *++in == '"');)
				*out++ = *in++;
		} else {
			out = in += strcspn(in, ",\"\r\n");
		}
		next = *in++;
		*out = '\0';
		if (next == ',')
			continue;
		*text = in + 1;
		return next == '\r' && *in == '\n' ? nr : -1;
	}
	return -1;
}

static bool matches(const char *pattern, const char *text)
{
	regex_t regex;
	bool found;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		return false;
	found = !regexec(&regex, text, 0, NULL, 0);
	regfree(&regex);
	if (!found)
		fprintf(stderr, "# '%s' does not match %s\n", text, pattern);
	return found;
}

CASE(format, csv)
{
	char *fields[MAX_FIELDS], *text;

	speak_french(_metadata);
	text = run("pmcctl stat --csv -r 2 -e %s,cycles,instructions true", hostile_event()).err;
	ASSERT_EQ(19, take_record(&text, fields));
	EXPECT_STREQ("event", fields[0]);
	ASSERT_EQ(19, take_record(&text, fields));
	EXPECT_STREQ("'" LABEL, fields[0]);
	EXPECT_TRUE(matches("^[1-9][0-9]{3,}$", fields[1]));
	EXPECT_STREQ("ok", fields[2]);
	EXPECT_TRUE(matches("^[0-9]+\\.[0-9]+$", fields[11]));
	for (int i = 0; i < 3; i++)
		ASSERT_EQ(19, take_record(&text, fields));
	EXPECT_STREQ("ipc", fields[0]);
	EXPECT_TRUE(matches("^[0-9]+\\.[0-9]+$", fields[1]));
	EXPECT_STREQ("", text);
}

CASE(format, json)
{
	struct output got;

	speak_french(_metadata);
	got = measure("-e %s,cycles,instructions true", hostile_event());
	EXPECT_STREQ(LABEL, count_text(&got, 0, "event"));
	EXPECT_TRUE(json_is_real(at(&got, "metrics.0.value")));
}

CASE(format, perf_columns)
{
	const char *const pattern =
		"^ *[0-9]+\\.[0-9]{9};CPU0;[0-9]+;;instructions;[0-9]+;100\\.00;";
	const char *const options = "-x';' -A -C 0 -I 100 --interval-count 1 -e instructions";

	EXPECT_TRUE(matches(pattern, run("perf stat %s", options).err));
	speak_french(_metadata);
	EXPECT_TRUE(matches(pattern, run("pmcctl stat %s", options).err));
}

/* pmcctl never calls setlocale(), but a program with markers may. */
CASE(format, the_library_reads_numbers_the_same_in_every_locale)
{
	char *end;

	speak_french(_metadata);
	setlocale(LC_ALL, "");
	EXPECT_EQ(25, (int)(10 * text_to_double("2.5", &end)));
	EXPECT_STREQ("", end);
}

CASE(format, read_is_the_same_in_every_locale)
{
	static const char *const formats[] = { "", "--json", "--csv", "-x,", "--prometheus" };
	const char *plain[ARRAY_SIZE(formats)];

	pmcctl("program cycles %s", hostile_event());
	pmcctl("stop");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		plain[i] = run("LC_ALL=C pmcctl read --per-core %s", formats[i]).out;
	speak_french(_metadata);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct output french = run("pmcctl read --per-core %s", formats[i]);

		EXPECT_HAS(french.out, "cycles");
		EXPECT_STREQ(plain[i], french.out);
	}
}

CASE(format, prometheus)
{
	const char *const pattern =
		"^(# HELP [a-z_]+ .+|# TYPE ([a-z_]+_total counter|[a-z_]+ gauge)|"
		"[a-z_]+\\{([a-z_]+=\"([^\"\\]|\\\\[\"\\])*\"[,}])+ [0-9.]+)$";
	struct output totals;
	char *line, *text, *want;

	pmcctl("program cycles,cycles %s", hostile_event());
	pmcctl("stop");
	totals = pmcctl("read");
	text = run("pmcctl read --prometheus").out;
	ASSERT_GT(asprintf(&want,
			   "pmcmod_events_total{session=\"%lld\",index=\"2\",event=\"%s\"} %lld\n",
			   int_at(&totals, "session"), "=1+2,\\\"x\\\\",
			   count_int(&totals, 2, "count")),
		  0);
	EXPECT_HAS(text, want);
	while ((line = strsep(&text, "\n")) && *line) {
		EXPECT_TRUE(matches(pattern, line));
		line[strcspn(line, "}")] = '\0';
		EXPECT_EQ(NULL, strstr(text, line)) TH_LOG("twice: %s", line);
	}
}

CASE(format, read_watches_a_session)
{
	struct output total, got;

	pmcctl("program -C 0 instructions");
	got = run("pmcctl read --json -I 50 --interval-count 2 | tail -n 1");
	total = pmcctl("read");
	EXPECT_GE(int_at(&got, "time_ns"), 100000000);
	EXPECT_GT(count_int(&got, 0, "count"), 0);
	EXPECT_LT(count_int(&got, 0, "enabled_ns"), int_at(&got, "time_ns"));
	EXPECT_LT(count_int(&got, 0, "count"), count_int(&total, 0, "count"));
}

static char *on_a_terminal(const char *line)
{
	static char text[8192];
	size_t len = 0;
	ssize_t got;
	int terminal;
	const pid_t pid = forkpty(&terminal, NULL, NULL, NULL);

	if (!pid)
		_exit(execl("/bin/sh", "sh", "-c", line, NULL));
	while (pid > 0 && (got = read(terminal, text + len, sizeof(text) - 1 - len)) > 0)
		len += got;
	text[len] = '\0';
	return text;
}

CASE(format, colour_and_progress_need_a_terminal)
{
	const char *text;

	setenv("TERM", "xterm", 1);
	unsetenv("NO_COLOR");
	text = on_a_terminal("pmcctl stat -e cycles sleep 2.5");
	EXPECT_HAS(text, "\033[32mok");
	EXPECT_HAS(text, "counting for");
	text = on_a_terminal("NO_COLOR=1 pmcctl stat --no-progress -e cycles true");
	EXPECT_HAS(text, "cycles  ok");
	EXPECT_EQ(NULL, strchr(text, '\033'));
	EXPECT_EQ(NULL, strchr(run("pmcctl stat -e cycles true").err, '\033'));
}

TEST_HARNESS_MAIN
