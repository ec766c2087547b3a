/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of the various spellings share. */
#ifndef PMCCTL_PARSE_SPEC_H
#define PMCCTL_PARSE_SPEC_H

#include "base/lines.h"
#include "base/text.h"
#include "base/textbuf.h"
#include "base/words.h"
#include "catalog/lookup.h"
#include "event/verdict.h"
#include "parse.h"
#include "target/fields.h"

enum level {
	LEVEL_USER = PMCMOD_EVENT_NO_USER,
	LEVEL_KERNEL = PMCMOD_EVENT_NO_KERNEL,
	LEVEL_HYPERVISOR = PMCMOD_EVENT_NO_HYPERVISOR,
};

/* Why an input gave no event on one core type, where another may do better */
enum miss {
	MISS_NONE,
	MISS_CORE_TYPE,
	MISS_NAME,
};

/* What a name stands for */
struct meaning {
	struct pmc_event hw;
	const struct catalog_entry *entry; /* NULL if the catalog lacks the name */
};

static inline struct meaning meaning_of(const struct catalog_entry *entry)
{
	return (struct meaning){ { .code = entry->code, .extra = entry->extra }, entry };
}

/*
 * One input being read for one core type. The readers cut up @text, a copy of
 * @input in lower case, so that neither case nor the locale can matter.
 */
struct spec {
	const struct event_list *list;
	const struct target_pmu *pmu;
	const struct catalog *catalog;
	struct notes *notes;
	struct pmcctl_error *err;
	const char *input;
	char text[EVENT_MAX_INPUT + 1];

	struct pmc_event hw;
	const struct catalog_entry *named; /* the typed name's entry, if the catalog has it */
	const struct catalog_entry *entry; /* the nearest one to the finished event */
	const char *name;
	char label[EVENT_MAX_INPUT + 1]; /* "" for the input itself */
	u32 catalog_flags;
	u64 period;
	u64 frequency;
	u64 pinned;	  /* the counters asked for */
	u64 all_counters; /* as in struct event */
	u32 levels;	  /* enum level: those asked for */
	u32 usual_levels; /* those that the spelling implies; none means all */
	bool has_name;
	bool is_implied; /* the planner adds it by itself, so it is no event of the list */
	bool had_interrupt_bit;
	bool has_typed_extra; /* its companion value was given as a number */
	bool is_union;	      /* of several named unit masks */
	bool has_core_type;
	bool is_libpfm; /* something in it is not perf's syntax */
	bool is_likwid;
	bool is_nanobench;
	bool is_intel; /* it has a modifier of Intel's metrics, such as c1 */

	struct foreign_event foreign; /* its .why is set if that is why it was refused */
	enum miss miss;
	char missing[EVENT_MAX_INPUT + 1]; /* the name that was not found */
};

static inline bool spec_is(const struct spec *spec, enum pmcmod_vendor vendor)
{
	return spec->pmu->hw.vendor == vendor;
}

#define spec_invalid(spec, ...)	    error_set((spec)->err, PMCMOD_REASON_INVALID, __VA_ARGS__)
#define spec_unsupported(spec, ...) error_set((spec)->err, PMCMOD_REASON_UNSUPPORTED, __VA_ARGS__)

/* input.c: appends what @input means on each core type. On failure the caller rewinds. */
int list_add(struct event_list *list, const char *input, unsigned int group, struct notes *notes,
	     struct pmcctl_error *err);

/* pcm.c: the same for an input that stands for several events */
bool is_pcm_fixed(const char *input);
int list_add_pcm_fixed(struct event_list *list, const char *input, unsigned int group,
		       struct notes *notes, struct pmcctl_error *err);

/*
 * fit.c: if the events of @group from @first on do not fit together, lets each use all the
 * counters that it can. Returns whether any got more.
 */
bool list_widen_counters(struct event_list *list, size_t first, unsigned int group);
/* Takes those events out of @group if they still do not fit. Returns whether it did. */
bool list_ungroup_if_unfit(struct event_list *list, size_t first, unsigned int group);

/* spec.c */
#define CODE_TEXT_LEN sizeof("0x0123456789abcdef with 0x0123456789abcdef")
const char *code_text(u64 code, u64 extra, char buf[CODE_TEXT_LEN]);
int spec_init(struct spec *spec, struct event_list *list, unsigned int pmu, const char *input,
	      struct notes *notes, struct pmcctl_error *err);
void spec_take_meaning(struct spec *spec, const struct meaning *meaning);
int spec_number(struct spec *spec, const char *what, const char *text, u64 *value);
int spec_set_bits(struct spec *spec, const char *what, u64 mask, const char *text);
int spec_set_field(struct spec *spec, const char *name, const char *text);
int spec_pin(struct spec *spec, u64 number, bool fixed);
void spec_set_label(struct spec *spec, const char *text, size_t len);
bool spec_is_raw(const char *text, u64 *code);
void spec_take_code(struct spec *spec, u64 code, bool is_register);
void spec_recover_extra(struct spec *spec);
int spec_miss_name(struct spec *spec, const char *name);
u64 spec_alternative(const struct spec *spec, const struct pmc_event *hw, unsigned int index);
int spec_select_core_type(struct spec *spec, const char *name);

/* The spellings. Those that test the text first return 1 if it is not theirs. */
int read_terms(struct spec *spec, char *text, char *slash);
int read_name(struct spec *spec, char *text);
int read_oprofile_spelling(struct spec *spec, char *text);
int read_likwid(struct spec *spec, char *text);
/* The digits of a word that starts with PMC or FIXC, or NULL */
const char *likwid_counter_digits(const char *word);
int read_likwid_counter(struct spec *spec, const char *word);
int read_likwid_option(struct spec *spec, const char *key, const char *text);
bool is_nanobench(const char *text);
int read_nanobench(struct spec *spec, char *text);
/* Sets the core types whose events best match the labels in @text, which may have many lines. */
int choose_nanobench_core_types(struct event_list *list, const char *text, struct notes *notes,
				struct pmcctl_error *err);
bool is_modifier(const struct spec *spec, const char *word);
int read_modifier(struct spec *spec, char *word);
int read_modifiers(struct spec *spec, char *text);
int refuse_modifier(struct spec *spec, const char *word);
int read_libpfm_prefix(struct spec *spec, const char *prefix);
int read_offcore(struct spec *spec, char *text);

/* meaning.c */
bool find_listed(const struct spec *spec, const char *name, struct meaning *meaning);
bool find_name(const struct spec *spec, const char *name, struct meaning *meaning);
/* Whether @name found @entry as "l1d" finds L1-dcache-loads. Intel has events of such names. */
bool is_cache_abbreviation(const char *name, const struct catalog_entry *entry);

/* driver.c */
bool find_driver_name(const struct spec *spec, const char *name, struct meaning *meaning);
/* The general event for one of the pseudo codes of PERF_METRICS */
bool find_fraction(const struct spec *spec, u64 code, struct meaning *meaning);
/* Puts that event in the place of such a code in @spec, or refuses one that has none. */
int replace_fraction(struct spec *spec);
/* perf's name for the field @index of PERF_METRICS, which is a metric here too; or NULL */
const char *fraction_name(u64 index);

/* identify.c */
int spec_identify(struct spec *spec);

/* suggest.c */
int check_unlisted(struct spec *spec);
void note_unlisted_extra(const struct spec *spec, const struct pmc_event *key);
int refuse_incomplete(struct spec *spec);
int refuse_unknown_name(struct spec *spec);

/* foreign.c */
int refuse_foreign_name(struct spec *spec, const char *name);
int refuse_foreign_pmu(struct spec *spec, const char *pmu);
int refuse_foreign_counter(struct spec *spec, const char *word);
/* Appends the foreign event that @spec was refused as. */
int list_add_foreign(struct event_list *list, const struct spec *spec);
/* Says which foreign events, from the @first on, are left out of the file at @path. */
void note_foreign_left_out(const struct event_list *list, size_t first, const char *path,
			   struct notes *notes);
int refuse_uncountable(struct spec *spec);

#endif /* PMCCTL_PARSE_SPEC_H */
