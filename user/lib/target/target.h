/* SPDX-License-Identifier: GPL-2.0 */
/* The machine to plan for: this one, or a model named by the user. */
#ifndef PMCCTL_TARGET_H
#define PMCCTL_TARGET_H

#include "base/error.h"

/* One core type. The index is the module's. */
struct target_pmu {
	struct pmc_pmu hw;
	const char *model; /* the short name, "bdx"; "" if the model is unknown */
	const char *title; /* "Broadwell-EP/EX" */
	const char *table; /* its event table: "bdx", "adl-atom", "power9", "intel-generic" */
	const char *name;  /* perf's: "cpu", "cpu_core", "cpu_atom" or "cpu_lowpower" */
	char id[40];	   /* as perf prints it: "GenuineIntel-6-4F-1" */
};

struct target {
	struct target_pmu pmus[PMCMOD_MAX_PMUS];
	unsigned int nr_pmus;
	bool user_only; /* the caller is admitted only as a member of the module's group */
};

/* @model is a short name or an id, in any case; the result has typical counters. */
int target_from_model(struct target *target, const char *model, enum pmcmod_env env, bool smt,
		      struct pmcctl_error *err);
/* This machine, as far as it can be told without the module. */
int target_from_host(struct target *target, struct pmcctl_error *err);
/* Adds a core type that the module described, and names it. */
void target_add_pmu(struct target *target, const struct pmc_pmu *hw);
/* What the same CPU would offer in another environment, or with SMT switched. */
void target_set_env(struct target *target, enum pmcmod_env env);
void target_set_smt(struct target *target, bool smt);
int target_parse_env(const char *text, enum pmcmod_env *env, struct pmcctl_error *err);

/* The short name of the @index'th known model, or NULL past the last. */
const char *target_model_at(size_t index);

/* Refuses a machine without counters. */
int target_require_pmu(const struct target *target, struct pmcctl_error *err);

#endif /* PMCCTL_TARGET_H */
