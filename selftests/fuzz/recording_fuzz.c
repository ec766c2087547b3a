// SPDX-License-Identifier: GPL-2.0
/* A perf.data file, as a table, as JSON, as stacks and as a flame graph. */
#include <ctype.h>

#include "../../user/pmcctl/report/profile.h"
#include "fuzz.h"

#define EVERY_KEY (SORT_SYMBOL | SORT_OBJECT | SORT_COMM | SORT_PID | SORT_THREAD | SORT_CPU)

static void print(const struct profile *profile, FILE *out)
{
	accounts_print(&profile->accounts, out);
	json_decref(accounts_json(&profile->accounts));
	if (profile->options->stacks) {
		stacks_print_folded(profile, true, out);
		flame_graph_print(profile, out);
	} else {
		rows_print(profile, 0, out);
		json_decref(rows_json(profile, 0));
	}
}

static void check_output(const struct profile *profile)
{
	char *page;
	size_t size;
	FILE *out = open_memstream(&page, &size);

	assert(out);
	print(profile, out);
	fclose(out);
	for (size_t i = 0; i < size; i++)
		assert(page[i] == '\n' || !iscntrl((unsigned char)page[i]));
	free(page);
}

static void check_sums(const struct profile *profile)
{
	for (size_t column = 0; column < profile->accounts.nr; column++) {
		u64 samples = 0;

		for (size_t i = 0; i < profile->rows.nr; i++)
			samples += ((struct row *)profile->rows.values[i])->sums[column].samples;
		for (size_t i = 0; i < profile->frames.nr; i++)
			samples += ((struct frame *)profile->frames.values[i])->own.samples;
		assert(samples == profile->accounts.events[column].totals.samples);
	}
}

void fuzz_one(const struct target *target, char *text, size_t size)
{
	(void)target;
	write_file("input", text, size);
	for (int stacks = 0; stacks < 2; stacks++) {
		const struct profile_options options = { .path = "input",
							 .symfs = ".",
							 .kallsyms = "kallsyms",
							 .sort = stacks ? 0 : EVERY_KEY,
							 .stacks = stacks };
		struct pmcctl_error err = {};
		struct notes notes = {};
		struct profile profile;

		if (profile_load(&profile, &options, &notes, &err)) {
			check_refusal(&err);
		} else {
			check_sums(&profile);
			check_output(&profile);
		}
		profile_free(&profile);
		notes_free(&notes);
	}
}
