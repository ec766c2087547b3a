// SPDX-License-Identifier: GPL-2.0
/* The perf tool reads a sample of our perf spellings as the other oracle tests take them to. */
#include "base/textbuf.h"
#include "event/spelling.h"
#include "fixture.h"
#include "oracle.h"

#define MAX_SAMPLE 48
#define EVERY	   50

struct sample {
	struct pmc_event events[MAX_SAMPLE];
	unsigned int nr;
};

SESSION_FIXTURE(tool)

/* Whether @entry uses a byte of the code, or a companion of its event, that none so far does. */
static bool is_novel(const struct sample *sample, const struct catalog_entry *entry)
{
	u64 code = entry->code;
	bool extra = entry->extra;

	for (unsigned int i = 0; i < sample->nr; i++) {
		const struct pmc_event *old = &sample->events[i];

		for (u64 byte = 0xff; byte; byte <<= 8)
			code &= old->code & byte ? ~byte : ~0ULL;
		extra &= !old->extra || (u8)old->code != (u8)entry->code;
	}
	return code || extra;
}

static void choose(const struct oracle *oracle, struct sample *sample)
{
	const u32 no_hypervisor = ON_POWER ? PMCMOD_EVENT_NO_HYPERVISOR : 0;
	const u32 levels[] = { 0, PMCMOD_EVENT_NO_KERNEL | no_hypervisor, PMCMOD_EVENT_NO_USER };
	struct pmc_plan plan;

	for (size_t i = 0; i < oracle->catalog->nr_entries && sample->nr < MAX_SAMPLE; i++) {
		const struct catalog_entry *entry = &oracle->catalog->entries[i];
		const struct pmc_event event = { entry->code, entry->extra, entry->counters,
						 levels[sample->nr % ARRAY_SIZE(levels)] };

		if ((i % EVERY == 0 || is_novel(sample, entry)) &&
		    pmc_plan(&oracle->pmu->hw, &event, 1, 0, &plan, NULL))
			sample->events[sample->nr++] = event;
	}
}

/* perf leaves out the attributes that are 0. */
static u64 attribute(const char *line, const char *label)
{
	const char *found = strstr(line, label);

	return found ? strtoull(found + strlen(label), NULL, 0) : 0;
}

static bool describes(const char *line, const struct perf_event_attr *attr)
{
	return attribute(line, " type: ") == attr->type &&
	       attribute(line, " config: ") == attr->config &&
	       attribute(line, "config1 }: ") == attr->config1 &&
	       attribute(line, "exclude_user: ") == attr->exclude_user &&
	       attribute(line, "exclude_kernel: ") == attr->exclude_kernel &&
	       attribute(line, "exclude_hv: ") == attr->exclude_hv;
}

static struct output ask_perf(const struct oracle *oracle, const struct sample *sample)
{
	char options[MAX_SAMPLE * 128], spelling[EVENT_SPELLING_LEN];
	struct textbuf text = textbuf_init(options, sizeof(options));

	for (unsigned int i = 0; i < sample->nr; i++)
		textbuf_add(&text, " -e %s",
			    event_perf_spelling(oracle->pmu, &sample->events[i], spelling));
	return run(
		"cd $(mktemp -d) && trap 'rm -r $PWD' EXIT && perf stat record -o f %s true >&2 && perf evlist -v -i f",
		options);
}

CASE(tool, reads_our_spellings)
{
	struct oracle oracle;

	NEEDS(oracle_is_available(), "the registers, and perf's driver for this model");
	NEEDS(!run("command -v perf").status, "perf");
	for (unsigned int core = 0; oracle_open(&oracle, core); core++) {
		struct sample sample = {};
		struct output output;

		choose(&oracle, &sample);
		ASSERT_GE(sample.nr, 5);
		output = ask_perf(&oracle, &sample);
		ASSERT_EQ(0, output.status) TH_LOG("%s", output.err);
		for (unsigned int i = 0; i < sample.nr; i++) {
			const struct perf_event_attr attr = oracle_attr(&oracle, &sample.events[i]);
			const char *line = strsep(&output.out, "\n") ?: "";

			EXPECT_TRUE(describes(line, &attr))
			TH_LOG("%#llx became: %s", sample.events[i].code, line);
		}
		TH_LOG("%s: %u spellings", oracle.pmu->table, sample.nr);
		oracle_close(&oracle);
	}
}

TEST_HARNESS_MAIN
