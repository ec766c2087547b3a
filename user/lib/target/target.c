// SPDX-License-Identifier: GPL-2.0
/* Names for a described PMU, and descriptions of a named one. */
#include <strings.h>

#include <pmcmod/model.h>

#include "base/text.h"
#include "target.h"

#define HYGON_FAMILY 0x18

static void format_id(const struct pmc_pmu *hw, char *id, size_t size)
{
	const unsigned int family = pmc_x86_family(hw->cpu_id);
	const char *vendor = "unknown";

	if (hw->vendor == PMCMOD_VENDOR_POWER) {
		snprintf(id, size, "0x%08x", hw->cpu_id);
		return;
	}
	if (hw->vendor == PMCMOD_VENDOR_INTEL)
		vendor = "GenuineIntel";
	else if (hw->vendor == PMCMOD_VENDOR_AMD)
		vendor = family == HYGON_FAMILY ? "HygonGenuine" : "AuthenticAMD";
	snprintf(id, size, "%s-%u-%X-%X", vendor, family, pmc_x86_model(hw->cpu_id),
		 hw->cpu_id & 0xf);
}

static void name_unknown_model(struct target_pmu *pmu)
{
	pmu->model = "";
	pmu->title = "unknown model";
	if (pmu->hw.vendor == PMCMOD_VENDOR_POWER)
		pmu->table = "power-generic";
	else
		pmu->table = pmu->hw.vendor == PMCMOD_VENDOR_AMD ? "amd-generic" : "intel-generic";
}

void target_add_pmu(struct target *target, const struct pmc_pmu *hw)
{
	static const char *const perf_names[] = { "cpu_core", "cpu_atom", "cpu_lowpower" };
	const struct pmc_model *model = pmc_model_of(hw);
	struct target_pmu *pmu;
	unsigned int core;

	if (target->nr_pmus == PMCMOD_MAX_PMUS)
		return;
	pmu = &target->pmus[target->nr_pmus++];
	pmu->hw = *hw;
	format_id(hw, pmu->id, sizeof(pmu->id));
	if (model) {
		core = pmc_model_core(model, hw->core_id);
		pmu->model = model->name;
		pmu->title = model->title;
		pmu->table = model->tables[core] ? model->tables[core] : model->name;
	} else {
		core = (hw->core_id & PMC_CORE_TYPE_MASK) == PMC_CORE_TYPE_E;
		name_unknown_model(pmu);
	}
	pmu->name = hw->core_id ? perf_names[core] : "cpu";
}

const char *target_model_at(size_t index)
{
	const struct pmc_model *model = pmc_model_at(index);

	return model ? model->name : NULL;
}

int target_parse_env(const char *text, enum pmcmod_env *env, struct pmcctl_error *err)
{
	for (enum pmcmod_env known = PMCMOD_ENV_METAL; known <= PMCMOD_ENV_XEN; known++) {
		if (!strcasecmp(text, pmc_env_name(known))) {
			*env = known;
			return 0;
		}
	}
	return error_set(
		err, PMCMOD_REASON_USAGE,
		"the environment is metal, guest, kvm, powervm, vmware, hyperv or xen, not '%s'",
		text);
}

static u32 typical_features(const struct pmc_model *model, u32 vendor)
{
	u32 features = model->flags & PMC_MODEL_TSX ? PMCMOD_FEATURE_TSX : 0;

	if (vendor == PMCMOD_VENDOR_AMD)
		return PMCMOD_FEATURE_CORE_MSRS | PMCMOD_FEATURE_HOST_GUEST;
	if (model->version == 3 || model->version == 4)
		features |= PMCMOD_FEATURE_ANY_THREAD;
	if (model->version >= 6 || model->flags & PMC_MODEL_UMASK2)
		features |= PMCMOD_FEATURE_UMASK2 | PMCMOD_FEATURE_EQ;
	return features;
}

/* KVM's limits, which the other hypervisors are not known to exceed. */
static void limit_to_guest(struct pmc_pmu *hw)
{
	hw->companions = 0;
	hw->features &= PMCMOD_FEATURE_SMT | PMCMOD_FEATURE_TSX | PMCMOD_FEATURE_CORE_MSRS;
	if (hw->vendor != PMCMOD_VENDOR_INTEL)
		return;
	hw->version = 2;
	hw->counters &= 0xff | PMC_FIXED(0) | PMC_FIXED(1) | PMC_FIXED(2);
	/* A guest's CPU can move between core types, so a hybrid host offers no PMU. */
	if (hw->core_id) {
		hw->core_id = 0;
		hw->version = 0;
		hw->counters = 0;
	}
}

static void add_typical_x86(struct target *target, const struct pmc_pmu *cpu)
{
	static const struct pmc_model unknown_intel = {
		.version = 2, .flags = PMC_MODEL_SMT, .cores = { { .general = 4, .fixed = 0x7 } }
	};
	static const struct pmc_model unknown_amd = { .version = 1,
						      .flags = PMC_MODEL_SMT,
						      .cores = { { .general = 6 } } };
	const struct pmc_model *model = pmc_model_of(cpu);

	if (!model)
		model = cpu->vendor == PMCMOD_VENDOR_AMD ? &unknown_amd : &unknown_intel;
	for (size_t i = 0; i < PMC_MODEL_MAX_CORES && model->cores[i].general; i++) {
		const struct pmc_model_core *core = &model->cores[i];
		struct pmc_pmu hw = *cpu;

		hw.core_id = core->core_id;
		hw.version = model->version;
		hw.counters = (BIT_ULL(core->general) - 1) | (u64)core->fixed << PMCMOD_FIXED_BASE;
		hw.width = model->flags & PMC_MODEL_NARROW ? 40 : 48;
		hw.fixed_width = core->fixed ? hw.width : 0;
		hw.features = typical_features(model, hw.vendor);
		if (model->flags & PMC_MODEL_SMT && !i)
			hw.features |= PMCMOD_FEATURE_SMT;
		hw.companions = pmc_model_companions(&hw);
		if (hw.env != PMCMOD_ENV_METAL)
			limit_to_guest(&hw);
		target_add_pmu(target, &hw);
		if (hw.env != PMCMOD_ENV_METAL)
			break;
	}
}

static void add_typical_power(struct target *target, const struct pmc_pmu *cpu)
{
	struct pmc_pmu hw;

	pmc_describe_power(cpu->cpu_id, cpu->features & PMCMOD_FEATURE_COMPAT ? 8 : ~0U, cpu->env,
			   &hw);
	hw.features |= PMCMOD_FEATURE_SMT;
	if (hw.env == PMCMOD_ENV_METAL)
		hw.companions = pmc_model_companions(&hw);
	target_add_pmu(target, &hw);
}

/* Of @cpu, only the vendor, the id, the environment and compat mode matter. */
static void make_typical(struct target *target, const struct pmc_pmu *cpu, bool smt)
{
	*target = (struct target){};
	if (cpu->vendor == PMCMOD_VENDOR_POWER)
		add_typical_power(target, cpu);
	else
		add_typical_x86(target, cpu);
	if (!smt)
		target_set_smt(target, false);
}

void target_set_env(struct target *target, enum pmcmod_env env)
{
	const struct pmc_pmu *hw = &target->pmus[0].hw;
	const struct pmc_pmu cpu = {
		.vendor = hw->vendor,
		.cpu_id = hw->cpu_id,
		.env = env,
		.features = hw->features,
	};

	if (hw->vendor == PMCMOD_VENDOR_UNKNOWN)
		target->pmus[0].hw.env = env;
	else if (env != hw->env)
		make_typical(target, &cpu, hw->features & PMCMOD_FEATURE_SMT);
}

void target_set_smt(struct target *target, bool smt)
{
	for (unsigned int i = 0; i < target->nr_pmus; i++) {
		struct pmc_pmu *hw = &target->pmus[i].hw;
		const struct pmc_model *model = pmc_model_of(hw);

		if (smt == !!(hw->features & PMCMOD_FEATURE_SMT))
			continue;
		if (smt && model &&
		    (!(model->flags & PMC_MODEL_SMT) || pmc_model_core(model, hw->core_id)))
			continue;
		hw->features ^= PMCMOD_FEATURE_SMT;
		if (model && model->flags & PMC_MODEL_SPLIT && hw->counters)
			hw->counters = smt ? hw->counters & ~0xf0ULL : hw->counters | 0xf0;
	}
}

static bool parse_short_name(const char *text, struct pmc_pmu *cpu)
{
	const struct pmc_model *model = pmc_model_named(text);

	if (!model)
		return false;
	cpu->vendor = model->vendor;
	cpu->cpu_id = pmc_model_cpu_id(model);
	return true;
}

/* VENDOR-FAMILY-MODEL[-STEPPING], with the family in decimal and the rest in hex */
static bool parse_x86_id(const char *text, struct pmc_pmu *cpu)
{
	char copy[sizeof(((struct target_pmu *)0)->id)], *rest = copy;
	const char *vendor, *family_text, *model_text;
	u64 family, model, stepping = 0;

	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return false;
	vendor = strsep(&rest, "-");
	family_text = strsep(&rest, "-");
	model_text = strsep(&rest, "-");
	if (!model_text || !text_to_u64(family_text, 10, &family) ||
	    !text_to_u64(model_text, 16, &model) || (rest && !text_to_u64(rest, 16, &stepping)))
		return false;
	if (family < 6 || family > 0xf + 0xff || model > 0xff || stepping > 0xf)
		return false;
	if (!strcasecmp(vendor, "GenuineIntel"))
		cpu->vendor = PMCMOD_VENDOR_INTEL;
	else if (!strcasecmp(vendor, "AuthenticAMD") || !strcasecmp(vendor, "HygonGenuine"))
		cpu->vendor = PMCMOD_VENDOR_AMD;
	else
		return false;
	cpu->cpu_id = pmc_x86_cpu_id(family, model, stepping);
	return true;
}

/* A PVR must have all eight hex digits, so that an x86 model number is not taken for one. */
static bool parse_pvr(const char *text, struct pmc_pmu *cpu)
{
	u64 pvr;

	if (strlen(text) != (strncasecmp(text, "0x", 2) ? 8 : 10) || !text_to_u64(text, 16, &pvr))
		return false;
	cpu->vendor = PMCMOD_VENDOR_POWER;
	cpu->cpu_id = pvr;
	return true;
}

static int refuse_model(const char *text, struct pmcctl_error *err)
{
	char names[PMCCTL_TEXT_LEN / 2];
	const char *name;
	size_t len = 0;

	for (size_t i = 0; (name = target_model_at(i)) && len < sizeof(names); i++)
		len += snprintf(names + len, sizeof(names) - len, " %s", name);
	error_format(err, PMCMOD_REASON_USAGE, "there is no model '%s'", text);
	return error_hint(err, "Give an id such as GenuineIntel-6-4F or 0x004e1202, or one of:%s.",
			  names);
}

int target_from_model(struct target *target, const char *model, enum pmcmod_env env, bool smt,
		      struct pmcctl_error *err)
{
	struct pmc_pmu cpu = { .env = env };
	bool is_power;

	if (!parse_short_name(model, &cpu) && !parse_x86_id(model, &cpu) && !parse_pvr(model, &cpu))
		return refuse_model(model, err);
	is_power = cpu.vendor == PMCMOD_VENDOR_POWER;
	if (env > PMCMOD_ENV_KVM && is_power != (env == PMCMOD_ENV_POWERVM)) {
		error_format(err, PMCMOD_REASON_USAGE, "%s does not run on %s", pmc_env_title(env),
			     is_power ? "POWER" : "x86");
		return error_hint(err, "--env guest stands for any hypervisor.");
	}
	make_typical(target, &cpu, smt);
	return 0;
}

int target_require_pmu(const struct target *target, struct pmcctl_error *err)
{
	const struct pmc_pmu *hw = &target->pmus[0].hw;
	const struct pmc_event any = {};
	struct pmc_refusal refusal;
	struct pmc_plan plan;

	/* Without counters the planner refuses any event, with the remedy for this hypervisor. */
	if (hw->counters || pmc_plan(hw, &any, 1, 0, &plan, &refusal))
		return 0;
	error_format_refusal(err, hw, &any, &refusal);
	return -1;
}
