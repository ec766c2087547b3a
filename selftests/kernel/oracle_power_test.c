// SPDX-License-Identifier: GPL-2.0
/* Seeded groups of POWER events against the kernel's driver: verdicts, registers and counts. */
#include "fixture.h"
#include "oracle.h"

#define NR_GROUPS     500
#define MIN_COUNTED   200
#define MIN_REFUSED   50
#define GENERATION(n) BIT(n)

#define MARKED	       BIT_ULL(8)
#define L1_QUALIFIER   GENMASK_ULL(21, 20)
#define P8_L1_EVENT    BIT_ULL(22)
#define SAMPLE	       GENMASK_ULL(28, 24)
#define THRESHOLD_KIND GENMASK_ULL(31, 29)
#define START_STOP     GENMASK_ULL(39, 32)
#define P9_COMPARE     GENMASK_ULL(49, 40)

/* A group, and what each side made of it */
struct match {
	struct trial trial;
	struct outcome perf;
	struct outcome ours;
};

SESSION_FIXTURE(power)

static unsigned int pmc_of(u64 code)
{
	return code >> 16 & 0xf;
}

static bool is_bus_event(u64 code)
{
	return (code >> 12 & 0xf) >= 6 && (code >> 12 & 0xf) <= 9;
}

static bool is_bank_leader(u64 code)
{
	return is_bus_event(code) && pmc_of(code) == 4;
}

static bool needs_mmcrc(u64 code)
{
	return is_bus_event(code) && code & (P8_L1_EVENT | L1_QUALIFIER);
}

static bool has_event(const struct match *match, bool (*is)(u64 code))
{
	for (unsigned int i = 0; i < match->trial.nr; i++) {
		if (is(match->trial.events[i].hw.code))
			return true;
	}
	return false;
}

static bool only_we_refuse(const struct match *match, enum pmcmod_reason reason, const char *words)
{
	return match->perf.accepted && !match->ours.accepted &&
	       match->ours.refusal.reason == reason && strstr(match->ours.refusal.message, words);
}

static bool only_perf_refuses(const struct match *match)
{
	return !match->perf.accepted && match->ours.accepted;
}

static bool we_substituted(const struct match *match)
{
	for (unsigned int i = 0; i < match->trial.nr && match->ours.accepted; i++) {
		if (match->ours.placed[i] != match->trial.events[i].hw.code)
			return true;
	}
	return false;
}

static bool we_program_mmcrc(const struct match *match)
{
	return only_perf_refuses(match) && has_event(match, needs_mmcrc);
}

static bool perf_freezes_every_level(const struct match *match)
{
	return only_we_refuse(match, PMCMOD_REASON_INVALID, "/h: it excludes every");
}

static bool is_unqualified_source(u64 code)
{
	return (code & (P8_L1_EVENT | 0x7ff1)) == 0x4040;
}

static bool perf_changes_a_meaning(const struct match *match)
{
	return only_we_refuse(match, PMCMOD_REASON_CONFLICT, "L1") &&
	       has_event(match, is_unqualified_source) && match->perf.shared[0] >> 46;
}

static bool is_sampled(u64 code)
{
	return code & SAMPLE;
}

static bool perf_takes_reserved_sampling(const struct match *match)
{
	return only_we_refuse(match, PMCMOD_REASON_INVALID, "sampl") &&
	       has_event(match, is_sampled);
}

static bool is_qualified(u64 code)
{
	return code >> 20;
}

static bool perf_misses_the_blacklist(const struct match *match)
{
	return only_we_refuse(match, PMCMOD_REASON_UNSUPPORTED, "") &&
	       has_event(match, is_qualified);
}

static bool perf_wants_pmc4_first(const struct match *match)
{
	for (unsigned int i = 0; i < match->trial.nr && only_perf_refuses(match); i++) {
		if (is_bus_event(match->trial.events[i].hw.code))
			return pmc_of(match->trial.events[i].hw.code) != 4;
	}
	return false;
}

static bool perf_finds_no_alternative(const struct match *match)
{
	return only_perf_refuses(match) && we_substituted(match) &&
	       has_event(match, is_bank_leader);
}

static bool perf_skips_the_pmc4_rule(const struct match *match)
{
	return only_we_refuse(match, PMCMOD_REASON_CONFLICT, "PMC4") &&
	       has_event(match, is_bus_event) && !has_event(match, is_bank_leader);
}

static bool has_unused_compare(u64 code)
{
	return code & P9_COMPARE && !(code & THRESHOLD_KIND);
}

static bool perf_takes_a_reserved_compare(const struct match *match)
{
	return only_we_refuse(match, PMCMOD_REASON_INVALID, "bits 40-49") &&
	       has_event(match, has_unused_compare);
}

static bool perf_merges_stray_bits(const struct match *match)
{
	const u64 *ours = match->ours.shared;
	struct outcome perf = match->perf;

	for (unsigned int i = 0; i < match->trial.nr; i++) {
		const u64 code = match->trial.events[i].hw.code;

		if (is_bus_event(code))
			perf.shared[0] &= ~((code & L1_QUALIFIER) << 26 & ~ours[0]);
		if (!(code & THRESHOLD_KIND))
			perf.shared[2] &= ~(((code & START_STOP) >> 24 | (code & P9_COMPARE) << 5) &
					    ~ours[2]);
	}
	return outcomes_agree(&match->trial, &perf, &match->ours);
}

static bool is_run_instructions(u64 code)
{
	return code == 0x400fa;
}

static bool we_move_run_instructions(const struct match *match)
{
	return only_perf_refuses(match) && we_substituted(match) &&
	       has_event(match, is_run_instructions);
}

/* docs/perf.md gives the reasons. Each difference must still show in its example. */
static const struct difference {
	bool (*explains)(const struct match *match);
	const char *example;
	u32 generations;
	bool metal_only;
} differences[] = {
	{ we_program_mmcrc, "r426084", GENERATION(8), true },
	{ perf_freezes_every_level, "cpu/event=0x2/h", ~0U, true },
	{ perf_changes_a_meaning, "r1c042 r62c042", GENERATION(8), false },
	{ perf_takes_reserved_sampling, "r30401e0", GENERATION(8), false },
	{ perf_misses_the_blacklist, "r21c058", GENERATION(9), false },
	{ perf_wants_pmc4_first, "r26080 r46080", GENERATION(9), false },
	{ perf_finds_no_alternative, "r46080 r16080 r200f4 r20036", GENERATION(9), false },
	{ perf_skips_the_pmc4_rule, "r200f4 r26080", GENERATION(9), false },
	{ perf_takes_a_reserved_compare, "r1000000004080", GENERATION(9), false },
	{ we_move_run_instructions, "r400fa r4c018", GENERATION(10), false },
	{ perf_merges_stray_bits, "r246080 r1c042", GENERATION(9) | GENERATION(10), false },
	{ perf_merges_stray_bits, "r200301e0 r100002001e", GENERATION(9) | GENERATION(10), false },
};

static bool applies(const struct oracle *oracle, const struct difference *difference)
{
	return difference->generations & GENERATION(oracle->pmu->hw.version) &&
	       !(difference->metal_only && is_guest());
}

/* False if the parser refuses it, which it does to no well-formed code. */
static bool add(struct oracle *oracle, struct match *match, const char *text)
{
	struct event event;

	if (!oracle_parse(oracle, text, &event))
		return false;
	trial_add(oracle, &match->trial, &event);
	return true;
}

/*
 * Which event takes an alternative code is placement. So once perf has shown that it finds some
 * alternatives too, it is given the codes that we chose.
 */
static void play(const struct oracle *oracle, struct match *match)
{
	struct trial placed = match->trial;

	trial_by_perf(oracle, &match->trial, &match->perf);
	trial_by_pmcmod(oracle, &match->trial, &match->ours);
	if (!match->perf.accepted || !we_substituted(match))
		return;
	for (unsigned int i = 0; i < placed.nr; i++)
		placed.attrs[i].config = match->ours.placed[i];
	trial_by_perf(oracle, &placed, &match->perf);
}

static bool agrees(const struct match *match)
{
	return outcomes_agree(&match->trial, &match->perf, &match->ours);
}

static bool is_explained(const struct oracle *oracle, const struct match *match)
{
	for (size_t i = 0; i < ARRAY_SIZE(differences); i++) {
		if (applies(oracle, &differences[i]) && differences[i].explains(match))
			return true;
	}
	return false;
}

CASE(power, listed_differences_occur)
{
	struct oracle oracle;

	NEEDS(ON_POWER && is_emulated(), "the lab's POWER revisions");
	NEEDS(oracle_is_available(), "the registers, and perf's driver for this model");
	oracle_open(&oracle, 0);
	for (size_t i = 0; i < ARRAY_SIZE(differences); i++) {
		char *rest = strdupa(differences[i].example), *text;
		struct match match = {};

		if (!applies(&oracle, &differences[i]))
			continue;
		while ((text = strsep(&rest, " ")))
			ASSERT_TRUE(add(&oracle, &match, text));
		play(&oracle, &match);
		EXPECT_TRUE(!agrees(&match) && differences[i].explains(&match))
		outcomes_log(&match.trial, &match.perf, &match.ours);
	}
	oracle_close(&oracle);
}

static unsigned int below(unsigned int limit)
{
	return lrand48() % limit;
}

/* Mostly the catalog's codes, and those where the rules bite more often than by chance. */
static u64 draw_code(const struct oracle *oracle, const struct trial *trial)
{
	static const u32 movable[] = { 0x2,	0x1e,	 0x2,	  0x1e,	   0x500fa, 0x600f4,
				       0x400fa, 0x200f4, 0x200f2, 0x300f2, 0x3e054, 0x400f0,
				       0x20036, 0x40036, 0x10134, 0x301e2, 0x10138, 0x40138,
				       0x18082, 0x3e05e, 0x1d14e, 0x401e8, 0x1e054, 0x4000a,
				       0x2013c, 0x3012e };
	const u64 last = trial->nr ? trial->events[trial->nr - 1].hw.code : 0;
	u64 code = oracle->catalog->entries[below(oracle->catalog->nr_entries)].code;

	if (is_bus_event(last) && pmc_of(last) && below(2))
		return last + ((pmc_of(last) % 4 + 1ULL - pmc_of(last)) << 16);
	if (!below(3))
		return movable[below(below(2) ? 8 : ARRAY_SIZE(movable))];
	if (code & MARKED && below(2))
		return code | (u64)below(32) << 24;
	if (!below(6))
		return code ^ BIT_ULL(20 + below(oracle->pmu->hw.version == 8 ? 30 : 32));
	return code;
}

static bool draw_group(struct oracle *oracle, struct match *match)
{
	static const char *const levels[] = { "", "", "", "u", "u", "k", "uk", "uh", "kh" };
	const unsigned int nr = 1 + below(below(4) ? 4 : 7);
	char text[96], threshold[32];

	*match = (struct match){ .trial.per_task = !below(8) };
	while (match->trial.nr < nr) {
		const u64 code = draw_code(oracle, &match->trial);

		*threshold = '\0';
		if (oracle->pmu->hw.version >= 10 && code & THRESHOLD_KIND)
			snprintf(threshold, sizeof(threshold), ",thresh_cmp=%u",
				 below(1 << 18) >> below(18));
		snprintf(text, sizeof(text), "cpu/event=%#llx%s/%s", code, threshold,
			 levels[below(ARRAY_SIZE(levels))]);
		if (!add(oracle, match, text))
			return false;
	}
	return true;
}

CASE(power, seeded_groups)
{
	unsigned int counted = 0, refused = 0, listed = 0, wrong = 0;
	struct oracle oracle;
	struct match match;

	NEEDS(ON_POWER, "POWER");
	NEEDS(oracle_is_available(), "the registers, and perf's driver for this model");
	oracle_open(&oracle, 0);
	srand48(oracle.pmu->hw.version);
	for (unsigned int i = 0; i < NR_GROUPS; i++) {
		ASSERT_TRUE(draw_group(&oracle, &match));
		play(&oracle, &match);
		if (agrees(&match)) {
			counted += match.ours.accepted;
			refused += !match.ours.accepted;
		} else if (is_explained(&oracle, &match)) {
			listed++;
		} else {
			outcomes_log(&match.trial, &match.perf, &match.ours);
			wrong++;
		}
	}
	TH_LOG("%s: both count %u groups and refuse %u; %u differ as listed", oracle.pmu->table,
	       counted, refused, listed);
	EXPECT_EQ(0, wrong);
	EXPECT_GE(counted, MIN_COUNTED);
	EXPECT_GE(refused, MIN_REFUSED);
	oracle_close(&oracle);
}

TEST_HARNESS_MAIN
