// SPDX-License-Identifier: GPL-2.0
/* The model table. The first row that matches wins. */
#include <pmcmod/model.h>

#define SMT    PMC_MODEL_SMT
#define SPLIT  (PMC_MODEL_SMT | PMC_MODEL_SPLIT)
#define TSX    PMC_MODEL_TSX
#define NARROW PMC_MODEL_NARROW
#define UMASK2 PMC_MODEL_UMASK2

/* clang-format off */
#define IDS(...)			.ids = { __VA_ARGS__ }
#define CORES(...)			.cores = { __VA_ARGS__ }
#define TABLE(name)			.tables = { name }
#define HYBRID(name)			.tables = { name "-core", name "-atom", name "-lowpower" }
#define ONLY(kind, gp, fixed)		CORES({ PMC_CORE_##kind, gp, fixed, 0 })
#define P(native, kind, gp, fixed)	{ PMC_CORE_##kind, gp, fixed, PMC_CORE_TYPE_P | (native) }
#define E(native, kind, gp, fixed)	{ PMC_CORE_##kind, gp, fixed, PMC_CORE_TYPE_E | (native) }

#define MODEL(maker, short_name, long_name, fam, ver, traits, ...)			\
	{ .vendor = PMCMOD_VENDOR_##maker, .name = short_name, .title = long_name,	\
	  .family = fam, .version = ver, .flags = traits, __VA_ARGS__ }

/* Short name, title, family, perfmon version, flags, model numbers, cores */
#define INTEL(...)	MODEL(INTEL, __VA_ARGS__)
#define ZEN(n, fam, ver, ...) \
	MODEL(AMD, "zen" #n, "Zen " #n, fam, ver, SMT, ONLY(GENERIC, 6, 0), IDS(__VA_ARGS__))
#define POWER(short_name, long_name, ver, ...) \
	MODEL(POWER, short_name, long_name, 0, ver, SMT, __VA_ARGS__)

static const struct pmc_model models[] = {
	INTEL("snb", "Sandy Bridge", 6, 3, SPLIT, IDS({ 0x2a }), ONLY(SANDY_BRIDGE, 4, 0x7)),
	INTEL("jkt", "Sandy Bridge-EP", 6, 3, SPLIT, IDS({ 0x2d }), ONLY(SANDY_BRIDGE_EP, 4, 0x7)),
	INTEL("ivb", "Ivy Bridge", 6, 3, SPLIT, IDS({ 0x3a }), ONLY(IVY_BRIDGE, 4, 0x7)),
	INTEL("ivt", "Ivy Bridge-EP/EX", 6, 3, SPLIT, IDS({ 0x3e }), ONLY(IVY_BRIDGE_EP, 4, 0x7)),
	INTEL("hsw", "Haswell", 6, 3, SPLIT | TSX, IDS({ 0x3c }, { 0x45, 0x46 }),
	      ONLY(HASWELL, 4, 0x7)),
	INTEL("hsx", "Haswell-EP/EX", 6, 3, SPLIT | TSX, IDS({ 0x3f }), ONLY(HASWELL, 4, 0x7)),
	INTEL("bdw", "Broadwell", 6, 3, SPLIT | TSX, IDS({ 0x3d }, { 0x47 }),
	      ONLY(BROADWELL, 4, 0x7)),
	INTEL("bdx", "Broadwell-EP/EX", 6, 3, SPLIT | TSX, IDS({ 0x4f }), ONLY(BROADWELL, 4, 0x7)),
	INTEL("bdw-de", "Broadwell-DE", 6, 3, SPLIT | TSX, IDS({ 0x56 }), ONLY(BROADWELL, 4, 0x7)),
	INTEL("skl", "Skylake to Comet Lake", 6, 4, SPLIT | TSX,
	      IDS({ 0x5e }, { 0x4e }, { 0x8e }, { 0x9e }, { 0xa5, 0xa6 }), ONLY(SKYLAKE, 4, 0x7)),
	INTEL("clx", "Cascade Lake", 6, 4, SPLIT | TSX, IDS({ 0x55 }), ONLY(SKYLAKE, 4, 0x7),
	      .stepping = 5),
	INTEL("skx", "Skylake-SP", 6, 4, SPLIT | TSX, IDS({ 0x55 }), ONLY(SKYLAKE, 4, 0x7)),
	INTEL("icl", "Ice Lake", 6, 5, SMT, IDS({ 0x7e }, { 0x7d }), ONLY(SUNNY_COVE, 8, 0xf)),
	INTEL("icx", "Ice Lake-SP", 6, 5, SMT | TSX, IDS({ 0x6a }, { 0x6c }),
	      ONLY(SUNNY_COVE, 8, 0xf)),
	INTEL("tgl", "Tiger Lake", 6, 5, SMT, IDS({ 0x8c, 0x8d }), ONLY(SUNNY_COVE, 8, 0xf)),
	INTEL("rkl", "Rocket Lake", 6, 5, SMT, IDS({ 0xa7 }), ONLY(SUNNY_COVE, 8, 0xf)),
	INTEL("spr", "Sapphire Rapids", 6, 5, SMT | TSX, IDS({ 0x8f }), ONLY(GOLDEN_COVE, 8, 0xf)),
	INTEL("emr", "Emerald Rapids", 6, 5, SMT | TSX, IDS({ 0xcf }), ONLY(GOLDEN_COVE, 8, 0xf)),
	INTEL("gnr", "Granite Rapids", 6, 5, SMT | TSX, IDS({ 0xad, 0xae }),
	      ONLY(REDWOOD_COVE, 8, 0xf)),
	INTEL("dmr", "Diamond Rapids", 19, 6, TSX, IDS({ 0x01 }), ONLY(PANTHER_COVE, 8, 0xf),
	      TABLE("intel-generic")),

	INTEL("adl", "Alder Lake", 6, 5, SMT, IDS({ 0x97 }, { 0x9a }), HYBRID("adl"),
	      CORES(P(1, GOLDEN_COVE, 8, 0xf), E(1, GRACEMONT, 6, 0x7))),
	INTEL("rpl", "Raptor Lake", 6, 5, SMT, IDS({ 0xb7 }, { 0xba }, { 0xbf }, { 0xd7 }),
	      HYBRID("adl"), CORES(P(1, GOLDEN_COVE, 8, 0xf), E(1, GRACEMONT, 6, 0x7))),
	INTEL("mtl", "Meteor Lake", 6, 5, SMT, IDS({ 0xaa }, { 0xac }, { 0xb5 }), HYBRID("mtl"),
	      CORES(P(2, REDWOOD_COVE, 8, 0xf), E(2, CRESTMONT, 8, 0x7))),
	INTEL("arl", "Arrow Lake-H", 6, 5, UMASK2, IDS({ 0xc5 }), HYBRID("arl"),
	      CORES(P(3, LION_COVE, 10, 0xf), E(3, CRESTMONT, 8, 0x77), E(2, CRESTMONT, 8, 0x7))),
	INTEL("arl-s", "Arrow Lake-S", 6, 6, 0, IDS({ 0xc6 }), HYBRID("arl"),
	      CORES(P(3, LION_COVE, 10, 0xf), E(3, CRESTMONT, 8, 0x77))),
	INTEL("lnl", "Lunar Lake", 6, 6, 0, IDS({ 0xbd }), HYBRID("lnl"),
	      CORES(P(3, LION_COVE, 10, 0xf), E(3, CRESTMONT, 8, 0x77))),
	INTEL("ptl", "Panther Lake", 6, 6, 0, IDS({ 0xcc }, { 0xd5 }, { 0xe5 }), HYBRID("ptl"),
	      CORES(P(4, LION_COVE, 10, 0xf), E(4, CRESTMONT, 8, 0x77))),
	INTEL("nvl", "Nova Lake", 18, 6, 0, IDS({ 0x01 }, { 0x03 }), HYBRID("nvl"),
	      CORES(P(5, PANTHER_COVE, 8, 0xf), E(5, ARCTIC_WOLF, 8, 0x77))),

	INTEL("slm", "Silvermont and Airmont", 6, 3, NARROW,
	      IDS({ 0x37 }, { 0x4a }, { 0x4c, 0x4d }, { 0x5a }, { 0x75 }), ONLY(SILVERMONT, 2, 0x7)),
	INTEL("knl", "Knights Landing and Mill", 6, 3, SMT | NARROW, IDS({ 0x57 }, { 0x85 }),
	      ONLY(KNIGHTS, 2, 0x7)),
	INTEL("glm", "Goldmont", 6, 4, 0, IDS({ 0x5c }, { 0x5f }), ONLY(GOLDMONT, 4, 0x7)),
	INTEL("glp", "Goldmont Plus", 6, 4, 0, IDS({ 0x7a }), ONLY(GOLDMONT, 4, 0x7)),
	INTEL("snr", "Snow Ridge", 6, 5, 0, IDS({ 0x86 }), ONLY(TREMONT, 4, 0x7)),
	INTEL("ehl", "Elkhart and Jasper Lake", 6, 5, 0, IDS({ 0x96 }, { 0x9c }),
	      ONLY(TREMONT, 4, 0x7)),
	INTEL("adln", "Alder Lake-N", 6, 5, 0, IDS({ 0xbe }), ONLY(GRACEMONT, 6, 0x7)),
	INTEL("srf", "Sierra Forest", 6, 5, 0, IDS({ 0xaf }), ONLY(CRESTMONT, 8, 0x7)),
	INTEL("grr", "Grand Ridge", 6, 5, 0, IDS({ 0xb6 }), ONLY(CRESTMONT, 8, 0x7)),
	INTEL("cwf", "Clearwater Forest", 6, 6, 0, IDS({ 0xdd }), ONLY(CRESTMONT, 8, 0x77)),

	/* As the kernel tells the generations apart. perf's mapfile is wrong about a few parts. */
	ZEN(1, 23, 1, { 0x01 }, { 0x00, 0x2f }, { 0x50, 0x5f }),
	ZEN(2, 23, 1, { 0x31 }, { 0x00, 0xff }),
	ZEN(3, 25, 1, { 0x01 }, { 0x00, 0x0f }, { 0x20, 0x5f }),
	ZEN(4, 25, 2, { 0x11 }, { 0x00, 0xff }),
	ZEN(5, 26, 2, { 0x02 }, { 0x00, 0x2f }, { 0x40, 0x4f }, { 0x60, 0x7f }, { 0xd0, 0xd7 }),
	ZEN(6, 26, 2, { 0x50 }, { 0x00, 0xff }),

	POWER("power8", "POWER8", 8, IDS({ 0x4d }, { 0x4b, 0x4c }, { 0x66 })),
	POWER("power9-dd2.1", "POWER9 DD2.1", 9, IDS({ 0x4e }), .stepping = 0x201, TABLE("power9")),
	POWER("power9-dd2.2", "POWER9 DD2.2", 9, IDS({ 0x4e }), .stepping = 0x202, TABLE("power9")),
	POWER("power9", "POWER9", 9, IDS({ 0x4e })),
	POWER("power10", "POWER10", 10, IDS({ 0x80 })),
	POWER("power11", "Power11", 11, IDS({ 0x82 }), TABLE("power10")),
	POWER("power12", "Power12", 12, IDS({ 0x83 }), TABLE("power-generic")),
	POWER("power-generic", "POWER, architected events", 1),
};

/* clang-format on */

const struct pmc_model *pmc_model_at(size_t index)
{
	return index < ARRAY_SIZE(models) ? &models[index] : NULL;
}

const struct pmc_model *pmc_model_named(const char *name)
{
	const struct pmc_model *model;

	for (model = models; model < models + ARRAY_SIZE(models); model++) {
		if (!strcasecmp(name, model->name))
			return model;
	}
	return NULL;
}

u32 pmc_model_cpu_id(const struct pmc_model *model)
{
	if (model->vendor == PMCMOD_VENDOR_POWER)
		return model->ids[0][0] << 16 | model->stepping;
	return pmc_x86_cpu_id(model->family, model->ids[0][0], model->stepping);
}

static bool has_id(const struct pmc_model *model, unsigned int id)
{
	unsigned int i;

	for (i = 0; i < PMC_MODEL_MAX_IDS; i++) {
		const u8 first = model->ids[i][0], last = model->ids[i][1];

		if (last ? id >= first && id <= last : first && id == first)
			return true;
	}
	return false;
}

static bool is_power_model(const struct pmc_model *model, const struct pmc_pmu *pmu)
{
	/* Bit 13 marks the scale-up chips, which do not share the errata of a revision. */
	const u32 revision = pmu->cpu_id & 0x2f0f;

	if (model->version == 1 || pmu->version == 1)
		return model->version == pmu->version;
	return has_id(model, pmu->cpu_id >> 16) &&
	       (!model->stepping || model->stepping == revision);
}

static bool is_x86_model(const struct pmc_model *model, u32 cpu_id)
{
	return model->family == pmc_x86_family(cpu_id) && has_id(model, pmc_x86_model(cpu_id)) &&
	       (cpu_id & 0xf) >= model->stepping;
}

const struct pmc_model *pmc_model_of(const struct pmc_pmu *pmu)
{
	const struct pmc_model *model;

	for (model = models; model < models + ARRAY_SIZE(models); model++) {
		if (model->vendor != pmu->vendor)
			continue;
		if (pmu->vendor == PMCMOD_VENDOR_POWER ? is_power_model(model, pmu)
						       : is_x86_model(model, pmu->cpu_id))
			return model;
	}
	return NULL;
}

unsigned int pmc_model_core(const struct pmc_model *model, u32 core_id)
{
	/* With its E-cores absent or disabled, a hybrid model does not call itself hybrid. */
	if ((core_id & PMC_CORE_TYPE_MASK) != PMC_CORE_TYPE_E || !model->cores[1].core_id)
		return 0;
	return model->cores[2].core_id == core_id ? 2 : 1;
}
