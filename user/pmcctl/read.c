// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "commands.h"
#include "connect.h"
#include "reading.h"
#include "session_view.h"

struct read {
	u64 id;
	bool per_cpu;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct read *read = state->input;

	(void)arg;
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &read->id;
		return 0;
	case 'A':
		read->per_cpu = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp read_argp = {
	.options = (const struct argp_option[]){
		{ "no-aggr", 'A', NULL, 0, "A row for each CPU", 0 },
		{},
	},
	.parser = parse,
	.doc = "Print a session's counts, each with its status. Counting goes on."
	       "\vThe ID may be left out when there is one session.",
	.children = (const struct argp_child[]){ { .argp = &session_id_argp }, {} },
};

static json_t *json_count(const struct count *count, const char *label, const char *note)
{
	json_t *flags = json_array();
	json_t *row = json_pack("{s:o, s:o, s:s, s:o, s:I, s:I}", "event", json_text(label), "count",
				count_has_value(count) ? json_integer((json_int_t)count->value) : json_null(),
				"status", count_status(count), "flags", flags, "enabled_ns",
				(json_int_t)count->enabled_ns, "running_ns", (json_int_t)count->running_ns);

	for (unsigned int i = 0; count_flag_name(count, i); i++)
		json_array_append_new(flags, json_string(count_flag_name(count, i)));
	if (count->flags & PMCMOD_COUNT_CLOBBERED)
		json_object_set_new(row, "count_before_clobber", json_integer((json_int_t)count->value));
	if (note)
		json_object_set_new(row, "note", json_string(note));
	return row;
}

/* Adds the row to @rows, or prints it if that is NULL. @cpu is -1 for all. Returns its flags. */
static u32 show_row(struct cli *cli, const struct client *client, const struct reading *reading,
		    unsigned int row, int cpu, json_t *rows)
{
	const char *note, *label = layout_find(reading->layout, row, -1)->label;
	struct cpulist one = {};
	struct count count;

	cpulist_add(&one, cpu);
	if (!reading_sum(reading, row, cpu < 0 ? NULL : &one, -1, &count) && cpu >= 0)
		return 0;
	note = count_explain(&count, &client->target.pmus[0].hw);
	if (rows) {
		json_t *object = json_count(&count, label, note);

		if (cpu >= 0)
			json_object_set_new(object, "cpu", json_integer(cpu));
		json_array_append_new(rows, object);
		return count.flags;
	}
	if (cpu >= 0)
		fprintf(cli->out, "CPU%-4d", cpu);
	if (count_has_value(&count))
		fprintf(cli->out, "%20llu  ", count.value);
	else
		fprintf(cli->out, "%20s  ", "-");
	cli_print_text(cli->out, -32, label);
	fprintf(cli->out, " %s\n", count_status(&count));
	if (note)
		notes_add(&cli->notes, "%s: %s", label, note);
	return count.flags;
}

static int show(struct cli *cli, const struct client *client, const struct session *session,
		const struct reading *reading, bool per_cpu)
{
	json_t *rows = cli->json ? json_array() : NULL;
	unsigned int cpu;
	u32 flags = 0;

	if (!rows) {
		fprintf(cli->out, "Session %llu, ", session->id);
		print_scope(cli->out, session);
		fputs(":\n", cli->out);
	}
	for (unsigned int row = 0; row < reading->layout->nr_rows; row++) {
		if (!per_cpu) {
			flags |= show_row(cli, client, reading, row, -1, rows);
			continue;
		}
		cpulist_for_each(cpu, &session->cpus)
			flags |= show_row(cli, client, reading, row, (int)cpu, rows);
	}
	if (rows) {
		json_t *result = json_session(session);

		json_object_set_new(result, "counts", rows);
		cli_emit(cli, result);
	}
	return flags & PMCMOD_COUNT_CLOBBERED ? EXIT_REFUSED : EXIT_SUCCESS;
}

static int read_session(struct cli *cli, struct client *client, const struct session *session,
			void *arg)
{
	const struct read *read = arg;
	struct reading reading;
	struct layout layout;
	int status = -1;

	if (layout_get(client, session->id, &layout, &cli->err))
		return -1;
	if (!reading_take(client, session, &layout, &reading, &cli->err))
		status = show(cli, client, session, &reading, read->per_cpu);
	reading_free(&reading);
	layout_free(&layout);
	return status;
}

int cmd_read(struct cli *cli, int argc, char **argv)
{
	struct read read = {};

	return cli_parse(cli, &read_argp, argc, argv, &read) ?:
		       cli_with_session(cli, read.id, read_session, &read);
}
