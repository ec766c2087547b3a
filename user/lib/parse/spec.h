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
	const struct catalog_entry *named; /* that name's entry, unless it is libpfm4's alone */
	const struct catalog_entry *entry; /* the nearest one to the finished event */
	const char *name;
	char label[EVENT_MAX_INPUT + 1]; /* "" for the input itself */
	u32 catalog_flags;
	u64 pinned;	  /* the counters asked for */
	u32 levels;	  /* enum level: those asked for */
	u32 usual_levels; /* those that the spelling implies; none means all */
	bool has_name;
	bool is_union; /* of several named unit masks */
	bool has_core_type;
	bool is_libpfm; /* something in it is not perf's syntax */
	bool is_likwid;
	bool is_intel; /* it has a modifier of Intel's metrics, such as c1 */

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

/* spec.c */
int spec_number(struct spec *spec, const char *what, const char *text, u64 *value);
int spec_set_bits(struct spec *spec, const char *what, u64 mask, const char *text);
int spec_set_field(struct spec *spec, const char *name, const char *text);
int spec_pin(struct spec *spec, u64 number, bool fixed);
void spec_set_label(struct spec *spec, const char *text, size_t len);
bool spec_is_raw(const char *text, u64 *code);
void spec_take_code(struct spec *spec, u64 code, bool is_register);
int spec_miss_name(struct spec *spec, const char *name);
u64 spec_alternative(const struct spec *spec, const struct pmc_event *hw, unsigned int index);
int spec_select_core_type(struct spec *spec, const char *name);

/* The spellings. Those that test the text first return 1 if it is not theirs. */
int read_terms(struct spec *spec, char *text, char *slash);
int read_name(struct spec *spec, char *text);
bool is_nanobench(const char *text);
int read_nanobench(struct spec *spec, char *text);
int read_modifier(struct spec *spec, char *word);
int read_modifiers(struct spec *spec, char *text);
int refuse_modifier(struct spec *spec, const char *word);
int read_libpfm_prefix(struct spec *spec, const char *prefix);
int read_offcore(struct spec *spec, char *text);

/* identify.c */
int identify(struct spec *spec);

/* suggest.c */
int check_unlisted(struct spec *spec);
int refuse_incomplete(struct spec *spec);
int refuse_unknown_name(struct spec *spec);

/* foreign.c */
int refuse_foreign_name(struct spec *spec, const char *name);
int refuse_foreign_pmu(struct spec *spec, const char *pmu);
int refuse_foreign_counter(struct spec *spec, const char *word);
int refuse_precise(struct spec *spec);

#endif /* PMCCTL_PARSE_SPEC_H */
