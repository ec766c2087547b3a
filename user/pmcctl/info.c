// SPDX-License-Identifier: GPL-2.0
/* pmcctl info: the CPU, its counters, and what stands in the way of counting. */
#include <stdlib.h>

#include <pmcmod/version.h>

#include "client/perf_users.h"
#include "client/watchdog.h"
#include "commands.h"
#include "connect.h"
#include "options.h"
#include "session_view.h"
#include "target/host.h"

/* This parser only passes the input on to its child, which argp would not do without one. */
static error_t parse(int key, char *arg, struct argp_state *state)
{
	(void)arg;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = state->input;
	return 0;
}

static const struct argp info_argp = {
	.parser = parse,
	.doc = "Describe the CPU and its counters, and say what stands in the way of counting."
	       "\vIt says more when it can ask the module.",
	.children = (const struct argp_child[]){ { .argp = &target_argp }, {} },
};

static json_t *json_companions(u32 companions)
{
	json_t *names = json_array();
	char name[PMC_NAME_LEN];
	unsigned int bit;

	pmc_for_each_bit(bit, companions)
		json_array_append_new(names,
				      json_string(pmc_reg_name(PMC_REG_COMPANION + bit, name)));
	return names;
}

static json_t *json_pmu(const struct target_pmu *pmu)
{
	const struct pmc_pmu *hw = &pmu->hw;
	json_t *counters = json_array();
	char name[PMC_NAME_LEN];
	unsigned int n;

	pmc_for_each_bit(n, hw->counters)
		json_array_append_new(counters, json_string(pmc_counter_name(n, name)));
	return json_pack("{s:s, s:s, s:b, s:s, s:s, s:i, s:o, s:i, s:o, s:o}", "pmu", pmu->name,
			 "model", pmu->model, "doubtful_model",
			 !!(hw->features & PMCMOD_FEATURE_DOUBTFUL_MODEL), "title", pmu->title,
			 "id", pmu->id, "version", hw->version, "counters", counters, "width",
			 hw->width, "companions", json_companions(hw->companions), "withheld",
			 json_companions(pmc_model_companions(hw) & ~hw->companions));
}

static void add_obstacle(json_t *obstacles, const struct pmcctl_error *err)
{
	json_array_append_new(obstacles, json_refusal(err));
}

static void add_sessions(struct client *client, json_t *obstacles)
{
	struct pmcctl_error err;
	struct session *sessions;
	size_t nr;

	if (session_list(client, &sessions, &nr, &err)) {
		add_obstacle(obstacles, &err);
		return;
	}
	for (size_t i = 0; i < nr; i++) {
		char *cpus;

		if (!sessions[i].running || (sessions[i].flags & PMCMOD_SESSION_SHARED))
			continue;
		cpus = cpulist_format(&sessions[i].cpus);
		error_format(&err, PMCMOD_REASON_BUSY,
			     "session %llu is exclusive, so on CPUs %s others must fit beside it",
			     sessions[i].id, cpus ?: "?");
		error_format_hint(&err, "'pmcctl release %llu' ends it.", sessions[i].id);
		add_obstacle(obstacles, &err);
		free(cpus);
	}
	free(sessions);
}

static void add_perf_users(const struct target *target, json_t *obstacles)
{
	struct pmcctl_error err;
	char names[256];

	if (watchdog_holds_pmu(target) && !host_watchdog_is_buddy()) {
		error_format(&err, PMCMOD_REASON_BUSY, "the NMI watchdog holds a counter");
		error_format_hint(
			&err,
			"Sessions count beside it. Run as root, pmcctl pauses it for one that is exclusive, or that then needs no turns.");
		add_obstacle(obstacles, &err);
	}
	if (perf_users_find(names, sizeof(names))) {
		error_format(&err, PMCMOD_REASON_BUSY, "perf events are open in %s", names);
		error_format_hint(
			&err,
			"If they are hardware events, sessions get the counters that they leave, and an exclusive one is refused.");
		add_obstacle(obstacles, &err);
	}
	if (host_has_mediated_vpmu()) {
		error_format(&err, PMCMOD_REASON_BUSY, MEDIATED_VPMU_EFFECT);
		error_format_hint(
			&err,
			"Count on other CPUs with -C, or load kvm_intel or kvm_amd with enable_mediated_pmu=N.");
		add_obstacle(obstacles, &err);
	}
}

/* Adds what a --model cannot tell: the module, the CPUs, and the other users of the PMU. */
static void add_host(struct cli *cli, const struct target *target, json_t *info)
{
	json_t *obstacles = json_object_get(info, "obstacles");
	const bool has_pmu = target->pmus[0].hw.counters;
	struct client *client = cli_connect(cli);

	json_object_set_new(info, "module", client ? json_text(client->version) : json_null());
	if (client) {
		for (unsigned int i = 0; i < target->nr_pmus; i++)
			json_object_set_new(json_array_get(json_object_get(info, "pmus"), i),
					    "cpus", json_cpus(&client->cpus[i]));
		add_sessions(client, obstacles);
	} else if (has_pmu) {
		add_obstacle(obstacles, &cli->err);
	}
	client_close(client);
	/* Without a PMU, removing any other obstacle would not help. */
	if (has_pmu)
		add_perf_users(target, obstacles);
}

static const char *member(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static void print_names(FILE *out, const char *heading, const json_t *names)
{
	const json_t *name;
	size_t i;

	json_array_foreach(names, i, name)
		fprintf(out, "%-*s%s", i ? 0 : 14, i ? ", " : heading, json_string_value(name));
	if (json_array_size(names))
		fputc('\n', out);
}

static void print_pmu(FILE *out, const struct target_pmu *pmu, const json_t *object, bool hybrid)
{
	char counters[PMC_TEXT_LEN];

	fprintf(out, "%-13s %s, %s", hybrid ? pmu->name : "CPU", pmu->title, pmu->id);
	if (*pmu->model)
		fprintf(out, " (--model %s)", pmu->model);
	fputc('\n', out);
	if (member(object, "cpus"))
		fprintf(out, "  CPUs        %s\n", member(object, "cpus"));
	if (!pmu->hw.counters) {
		fputs("  Counters    none\n", out);
		return;
	}
	fprintf(out, "  Counters    %s; %u bits\n",
		pmc_counters_text(pmu->hw.counters, counters, sizeof(counters)), pmu->hw.width);
	if (pmu->hw.features & PMCMOD_FEATURE_DOUBTFUL_MODEL)
		fputs("  Model       may not be the host's, so only architectural events are confirmed\n",
		      out);
	print_names(out, "  Also", json_object_get(object, "companions"));
	print_names(out, "  Withheld", json_object_get(object, "withheld"));
}

static void print_info(FILE *out, const struct target *target, const json_t *info)
{
	const json_t *obstacle, *obstacles = json_object_get(info, "obstacles");
	const struct pmc_pmu *hw = &target->pmus[0].hw;
	size_t i;

	for (i = 0; i < target->nr_pmus; i++)
		print_pmu(out, &target->pmus[i], json_array_get(json_object_get(info, "pmus"), i),
			  target->nr_pmus > 1);
	fprintf(out, "Environment   %s%s; SMT %s\n", pmc_env_title(hw->env),
		hw->features & PMCMOD_FEATURE_EMULATED ? ", on an emulated CPU" : "",
		json_is_true(json_object_get(info, "smt")) ? "on" : "off");
	if (member(info, "module"))
		fprintf(out, "Module        version %s\n", member(info, "module"));

	json_array_foreach(obstacles, i, obstacle) {
		fprintf(out, "%-13s ", i ? "" : "In the way");
		cli_print_text(out, 0, member(obstacle, "message"));
		fprintf(out, "\n%16s%s\n", "", member(obstacle, "hint"));
	}
	if (!json_array_size(obstacles))
		fputs("In the way    nothing\n", out);
}

static json_t *json_target(const struct target *target)
{
	json_t *pmus = json_array(), *obstacles = json_array();
	struct pmcctl_error err;
	u32 features = 0;

	for (unsigned int i = 0; i < target->nr_pmus; i++) {
		json_array_append_new(pmus, json_pmu(&target->pmus[i]));
		features |= target->pmus[i].hw.features;
	}
	if (target_require_pmu(target, &err))
		add_obstacle(obstacles, &err);
	return json_pack("{s:s, s:s, s:s, s:b, s:b, s:o, s:o}", "version", PMCMOD_VERSION, "model",
			 target->pmus[0].model, "env", pmc_env_name(target->pmus[0].hw.env),
			 "emulated", !!(features & PMCMOD_FEATURE_EMULATED), "smt",
			 !!(features & PMCMOD_FEATURE_SMT), "pmus", pmus, "obstacles", obstacles);
}

int cmd_info(struct cli *cli, int argc, char **argv)
{
	struct target_choice options = {};
	struct target target;
	json_t *info;
	int status = cli_parse(cli, &info_argp, argc, argv, &options);

	if (status)
		return status;
	if (client_find_target(&options, &target, &cli->err))
		return cli_fail(cli);

	info = json_target(&target);
	if (!options.model)
		add_host(cli, &target, info);
	if (cli->json) {
		cli_emit(cli, info);
	} else {
		print_info(cli->out, &target, info);
		json_decref(info);
	}
	return EXIT_SUCCESS;
}
