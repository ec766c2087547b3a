// SPDX-License-Identifier: GPL-2.0
/* The probe finds what each environment is known to withhold, and nothing else. */
#include "client/probe_cache.h"
#include "fixture.h"
#include "verdicts.h"

#define QEMU_POWER "user-only=ineffective kernel-only=ineffective "

SESSION_FIXTURE(probe)

/* Exact for the lab, whose guests have KVM's limits. NULL where a real hypervisor may differ. */
static const char *expected_losses(void)
{
	if (!is_emulated())
		return is_guest() || is_amd() ? NULL : "";
	if (ON_POWER)
		return is_guest() && model_is("power8") ? "MMCRC=hypervisor-only " QEMU_POWER
							: QEMU_POWER;
	if (!is_guest())
		return "";
	if (is_amd())
		return "HostOnly=hypervisor-only GuestOnly=hypervisor-only ";
	if (model_is("bdx"))
		return "OFFCORE_RSP_0=not-exposed OFFCORE_RSP_1=not-exposed AnyThread=hypervisor-only ";
	return "OFFCORE_RSP_0=not-exposed OFFCORE_RSP_1=not-exposed FRONTEND=not-exposed fixed3=not-exposed ";
}

static void check_pmu(struct __test_metadata *_metadata, const json_t *pmu)
{
	const char *counters = losses_in(pmu, "counters");

	if (expected_losses())
		EXPECT_STREQ(expected_losses(), losses_in(pmu, "features"));
	if (profile_is("zen4-kvm")) {
		/* The host's NMI watchdog holds one counter, so the last to be enabled stops. */
		EXPECT_STREQ("pmc5=undercounting ", counters);
		return;
	}
	if (is_emulated() || !is_guest())
		EXPECT_STREQ(is_guest() && model_is("spr") ? "fixed3=absent " : "", counters);
	EXPECT_EQ(NULL, strstr(counters, "dead")) TH_LOG("%s", counters);
	EXPECT_EQ(NULL, strstr(counters, "undercounting")) TH_LOG("%s", counters);
}

static void check_events(struct __test_metadata *_metadata, const struct output *report)
{
	const s64 lost =
		int_at(report, "pmus.0.events.total") - int_at(report, "pmus.0.events.usable");

	EXPECT_GT(int_at(report, "pmus.0.events.usable"), 0);
	if (is_guest() && model_is("power8")) {
		/* libpfm4 lists 103 events on units 6-9 with any of bits 20-22. */
		EXPECT_EQ(103, lost);
		EXPECT_STREQ("MMCRC", text_at(report, "pmus.0.events.lost.0.name"));
		EXPECT_HAS(report->out, "\"PM_L2_LD_MISS\"");
	} else if (is_emulated() && is_guest() && is_intel()) {
		EXPECT_STREQ("not-exposed",
			     check_text(report, "pmus.0.events.lost", "OFFCORE_RSP_0", "status"));
		EXPECT_HAS(report->out, "\"LLC-load-misses\"");
	} else if (is_emulated() || !is_guest()) {
		EXPECT_EQ(0, lost);
	}
}

/* QEMU's POWER ignores the filters, so after a probe no filtered count may pass for ok. */
static void check_later_counts(struct __test_metadata *_metadata, const struct output *report)
{
	const char *filter = check_text(report, "pmus.0.features", "user-only", "status");
	struct output read;

	ASSERT_EQ(0, pmcctl("program instructions:u cycles").status);
	read = pmcctl("read");
	EXPECT_STREQ(filter, status_at(&read, 0));
	EXPECT_GT(int_at(&read, "counts.0.count"), 0);
	EXPECT_STREQ("ok", status_at(&read, 1));
}

/* A probe restarts the watchdog, and perf then drops any enable bit that it set in error at boot. */
static char *settled_registers(void)
{
	if (watchdog_is_on())
		run("sysctl -w kernel.nmi_watchdog=0 && sysctl -w kernel.nmi_watchdog=1");
	return all_registers();
}

CASE(probe, finds_the_losses_and_restores_everything)
{
	const char *registers = settled_registers();
	const bool watchdog = watchdog_is_on();
	const struct output report = pmcctl("probe"), info = pmcctl("info");
	json_t *pmu;
	size_t i;

	ASSERT_EQ(0, report.status);
	EXPECT_EQ(watchdog, watchdog_is_on());
	EXPECT_EQ(watchdog, warns(&report, "paused the NMI watchdog"));
	EXPECT_STREQ(registers, all_registers());

	EXPECT_TRUE(json_is_true(at(&report, "tested")));
	EXPECT_TRUE(json_is_false(at(&report, "hidden_hypervisor")));
	EXPECT_EQ(is_emulated(), json_is_true(at(&report, "emulated")));
	EXPECT_EQ(json_array_size(at(&info, "pmus")), json_array_size(at(&report, "pmus")));
	json_array_foreach(at(&report, "pmus"), i, pmu)
		check_pmu(_metadata, pmu);
	check_events(_metadata, &report);
	check_later_counts(_metadata, &report);
}

CASE(probe, leaves_a_session_alone)
{
	struct output out;

	ASSERT_EQ(0, pmcctl("program instructions").status);
	out = pmcctl("probe");
	EXPECT_EQ(1, out.status);
	EXPECT_STREQ("busy", text_at(&out, "reason"));
	out = pmcctl("read");
	EXPECT_STREQ("ok", status_at(&out, 0));
	EXPECT_NE(0, access(PROBE_CACHE_PATH, F_OK));
}

TEST_HARNESS_MAIN
