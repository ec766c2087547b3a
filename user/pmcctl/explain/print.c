// SPDX-License-Identifier: GPL-2.0
/* An explanation, for people to read. */
#include "base/textbuf.h"
#include "explanation.h"
#include "target/fields.h"

#define KEY_WIDTH  13
#define TEXT_WIDTH 64

/* Prints @key and @text, which is wrapped at its spaces. An empty @text prints nothing. */
static void print_row(FILE *out, const char *key, const char *text)
{
	while (*text) {
		char line[PMCCTL_TEXT_LEN];
		size_t len = strnlen(text, TEXT_WIDTH + 1);

		if (len > TEXT_WIDTH) {
			const char *space = memrchr(text, ' ', len);

			len = space ? (size_t)(space - text) : strcspn(text, " ");
		}
		snprintf(line, sizeof(line), "%.*s", (int)len, text);
		fprintf(out, "  %-*s ", KEY_WIDTH, key);
		cli_print_text(out, 0, line);
		fputc('\n', out);
		text += len + strspn(text + len, " ");
		key = "";
	}
}

static void print_names(FILE *out, const struct explanation *x)
{
	const struct event *event = x->event;
	const struct catalog_entry *entry = NULL;
	char text[PMCCTL_TEXT_LEN];
	struct textbuf buf = textbuf_init(text, sizeof(text));

	if (event->name)
		print_row(out, "name", event->name);
	else if (event->entry && !(event->entry->flags & CATALOG_GENERIC))
		print_row(out, "nearest name", event->entry->name);
	while ((entry = explain_next_synonym(x, entry)))
		textbuf_add(&buf, "%s%s", buf.len ? ", " : "", entry->name);
	print_row(out, "also called", text);
	print_row(out, "description", x->description);
	if (event->name && !*x->description && !catalog_has_descriptions(x->catalog))
		print_row(out, "description", "none: " CATALOG_NO_DESCRIPTIONS);
}

static void print_code(FILE *out, const struct explanation *x)
{
	const struct pmc_event *hw = &x->event->hw;
	char text[PMCCTL_TEXT_LEN];
	struct textbuf buf = textbuf_init(text, sizeof(text));

	textbuf_add(&buf, "0x%llx", hw->code);
	if (hw->extra)
		textbuf_add(&buf, " with %s=0x%llx", field_extra_name(&x->pmu->hw, hw->code),
			    hw->extra);
	print_row(out, "code", text);
	fputc('\n', out);
	explain_draw(out, &x->pmu->hw, hw->code);
	fputc('\n', out);
}

static void print_placement(FILE *out, const struct explanation *x)
{
	char text[PMCCTL_TEXT_LEN], name[PMC_NAME_LEN];
	struct textbuf buf = textbuf_init(text, sizeof(text));
	const struct pmc_reg *reg;
	const char *modes[4];

	explain_modes(x, modes);
	for (size_t i = 0; modes[i]; i++)
		textbuf_add(&buf, "%s%s", i ? ", " : "", modes[i]);
	print_row(out, "modes", text);

	print_row(out, "counters", pmc_counters_text(x->info.counters, text, sizeof(text)));

	buf = textbuf_init(text, sizeof(text));
	for (unsigned int i = 1; i < x->info.nr_codes; i++)
		textbuf_add(&buf, "%s0x%llx", buf.len ? ", " : "", x->info.codes[i]);
	print_row(out, "alternatives", text);

	for (unsigned int i = 0; (reg = explain_reg(x, i)); i++) {
		snprintf(text, sizeof(text), "%s = 0x%llx", pmc_reg_name(reg->id, name),
			 reg->value);
		print_row(out, i ? "" : "registers", text);
	}
}

static void print_verdict(FILE *out, const struct explanation *x)
{
	const struct catalog_entry *entry = NULL;
	char text[2 * PMCCTL_TEXT_LEN] = "yes";
	const char *key = "candidates";

	if (x->verdict.refusal.reason)
		snprintf(text, sizeof(text), "no (%s): %s",
			 pmc_reason_name(x->verdict.refusal.reason), x->verdict.refusal.message);
	else if (x->verdict.partner)
		snprintf(text, sizeof(text), "yes, beside r%llx, which the registers above include",
			 x->verdict.partner);
	print_row(out, "available", text);
	print_row(out, "", x->verdict.refusal.hint);
	while ((entry = lookup_next_candidate(x->pmu, x->catalog, &x->event->hw, entry))) {
		fprintf(out, "  %-*s 0x%-12llx ", KEY_WIDTH, key, entry->extra);
		cli_print_text(out, 0, entry->name);
		fputc('\n', out);
		key = "";
	}
}

void explain_print(FILE *out, const struct explanation *x)
{
	cli_print_text(out, 0, x->event->input);
	fprintf(out, " on %s (%s)\n", x->pmu->title, pmc_env_title(x->pmu->hw.env));
	print_names(out, x);
	print_code(out, x);
	print_placement(out, x);
	print_row(out, "perf", x->perf);
	print_row(out, "libpfm4", x->libpfm);
	print_verdict(out, x);
}
