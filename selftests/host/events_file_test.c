// SPDX-License-Identifier: GPL-2.0
/* --events-file: the four formats, however they were saved. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/textbuf.h"
#include "kselftest_harness.h"
#include "parse/parse.h"
#include "parse_check.h"

static int read_text(struct parsed *p, const char *text)
{
	const int fd = memfd_create("events", 0);
	char path[32];
	int ret;

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	ret = event_list_read_file(&p->list, path, &p->notes, &p->err);
	close(fd);
	return ret;
}

/* "LABEL=CODE/EXTRA/FLAGS/GROUP " for each event */
static const char *summary(const struct parsed *p, char *buf, size_t size)
{
	struct textbuf out = textbuf_init(buf, size);

	for (const struct event *e = p->list.events; e < p->list.events + p->list.nr; e++)
		textbuf_add(&out, "%s=%llx/%llx/%u/%u ", e->label, e->hw.code, e->hw.extra,
			    e->hw.flags, e->group);
	return buf;
}

static const struct sample {
	const char *text;
	const char *expected;
} samples[] = {
	{ "# plain\n\"cycles\", r3f24:k # two\ncpu/event=0xc4,name='a#b;c'/,\n{\nrc0\nrc5,\n}:u\n",
	  "cycles=3c/0/0/0 r3f24:k=3f24/0/1/0 a#b;c=c4/0/0/0 rc0:u=c0/0/2/1 rc5:u=c5/0/2/1 " },
	{ "L2_RQSTS.MISS\nrc0;\nrc4\n;\nrc5:SUP\n",
	  "L2_RQSTS.MISS=3f24/0/0/1 rc0=c0/0/0/1 rc4=c4/0/0/2 rc5:SUP=c5/0/1/3 " },
	{ "# nanoBench\nC2.02.CMSK=10.INV Few, {or} none\nC6.01.TakenAlone FRONTEND_RETIRED.L1I_MISS\n",
	  "Few, {or} none=a8002c2/0/2/0 FRONTEND_RETIRED.L1I_MISS=1c6/12/2/0 " },
	{ "SHORT Misses\nEVENTSET\nFIXC0 INSTR_RETIRED_ANY\nPMC0:KERNEL\tL2_RQSTS_MISS\n"
	  "METRICS\nRatio PMC0/FIXC0\nLONG\nEventset and more prose\n",
	  "INSTR_RETIRED_ANY:FIXC0=c0/0/2/0 L2_RQSTS_MISS:PMC0:KERNEL=3f24/0/0/0 " },
};

static const struct style {
	const char *start;
	const char *newline;
	const char *end;
} styles[] = {
	{ "", "\n", "\n" },
	{ "", "\n", "" },
	{ "\xef\xbb\xbf", "\r\n", "\r\n" },
	{ "\n\n  ", " \t\n\n  ", "\n\n" },
};

static void restyle(struct textbuf *out, const char *text, const struct style *style)
{
	textbuf_add(out, "%s", style->start);
	for (; *text; text++) {
		if (*text == '\n')
			textbuf_add(out, "%s", text[1] ? style->newline : style->end);
		else
			textbuf_add(out, "%c", *text);
	}
}

TEST(formats_however_saved)
{
	for (size_t i = 0; i < ARRAY_SIZE(samples) * ARRAY_SIZE(styles); i++) {
		const struct sample *sample = &samples[i / ARRAY_SIZE(styles)];
		char text[1024], got[1024];
		struct textbuf out = textbuf_init(text, sizeof(text));
		struct parsed p;

		restyle(&out, sample->text, &styles[i % ARRAY_SIZE(styles)]);
		parsed_init(&p, "skl", 0);
		EXPECT_EQ(0, read_text(&p, text)) TH_LOG("%s", p.err.message);
		EXPECT_STREQ(sample->expected, summary(&p, got, sizeof(got)));
		parsed_free(&p);
	}
}

TEST(a_bad_file_names_its_line_and_changes_nothing)
{
	static const struct sample bad[] = {
		{ "cycles\n\n# note\nr243f\n", ":4: r243f: " },
		{ "rc0;\n0E.01.BOGUS x\n", ":2: 0E.01.BOGUS x: there is no nanoBench option" },
		{ "EVENTSET\nPMC0\n", ":2: a line of an EVENTSET" },
		{ "EVENTSET\nMBOX0C0 CAS_COUNT_RD\n",
		  "no core events: CAS_COUNT_RD:MBOX0C0 is an uncore" },
		{ "{cycles,\nrc0\n", ":2: a group is not closed" },
		{ "# nothing\n", "no events" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		struct parsed p;
		char got[256];

		parsed_init(&p, "bdx", 0);
		ASSERT_EQ(0, parsed_add(&p, "rc4"));
		EXPECT_EQ(-1, read_text(&p, bad[i].text));
		EXPECT_TRUE(parsed_error_has(&p, "/proc/self/fd/"));
		EXPECT_TRUE(parsed_error_has(&p, bad[i].expected)) TH_LOG("%s", p.err.message);
		EXPECT_STREQ("rc4=c4/0/0/0 ", summary(&p, got, sizeof(got)));
		EXPECT_EQ(0, p.list.nr_groups + p.notes.nr);
		parsed_free(&p);
	}
}

TEST(a_long_file_stops_at_the_limit)
{
	static char text[4 * (EVENT_LIST_MAX_LONG + 1) + 1];
	struct parsed p;

	for (size_t i = 0; i <= EVENT_LIST_MAX_LONG; i++)
		memcpy(text + 4 * i, "rc0\n", 4);
	parsed_init(&p, "bdx", EVENT_LIST_LONG);
	EXPECT_EQ(-1, read_text(&p, text));
	EXPECT_TRUE(parsed_error_has(&p, ":16385: there are more than 16384"));
	EXPECT_EQ(0, read_text(&p, text + 4));
	parsed_free(&p);
}

TEST_HARNESS_MAIN
