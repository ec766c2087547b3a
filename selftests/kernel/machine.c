// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "client/probe_cache.h"
#include "client/session.h"
#include "client/watchdog.h"
#include "machine.h"
#include "spin.h"

#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"
#define PM_TEST	 "/sys/power/pm_test"
#define PEEK	 "/sys/kernel/debug/peek"

/* Taken before the tests fork, so that a machine with someone's session is left alone. */
static struct target target;
static bool ready;
static bool had_watchdog;

static void __attribute__((constructor)) look_at_machine(void)
{
	struct pmcctl_error error;
	struct client *client = client_open(&error);
	struct session *sessions = NULL;
	size_t nr;

	if (!client)
		return;
	target = client->target;
	had_watchdog = watchdog_is_on();
	ready = !geteuid() && target.pmus[0].hw.counters &&
		!session_list(client, &sessions, &nr, &error) && !nr;
	free(sessions);
	client_close(client);
}

bool machine_is_ready(void)
{
	return ready;
}

void machine_clean_up(void)
{
	struct session *sessions = NULL;
	struct pmcctl_error error;
	struct client *client;
	size_t nr = 0;

	if (!ready)
		return;
	if (!client_module_loaded())
		run("insmod \"$PMCMOD_KO\"");
	client = client_open(&error);
	if (client)
		session_list(client, &sessions, &nr, &error);
	while (nr--)
		session_delete(client, sessions[nr].id, &error);
	free(sessions);
	client_close(client);
	watchdog_restore(NULL);
	if (had_watchdog && !watchdog_is_on())
		write_text(WATCHDOG, "1");
	unlink(PROBE_CACHE_PATH);
}

unsigned int running_linux(void)
{
	struct utsname names;
	unsigned int major;
	char *rest;

	uname(&names);
	major = strtoul(names.release, &rest, 10);
	return LINUX(major, strtoul(rest + 1, NULL, 10));
}

bool perf_knows_the_model(void)
{
	return run("grep -qs ^generic_arch /sys/bus/event_source/devices/cpu/caps/pmu_name").status;
}

bool model_is(const char *name)
{
	return target.nr_pmus && !strncmp(target.pmus[0].model, name, strlen(name));
}

bool is_amd(void)
{
	return target.pmus[0].hw.vendor == PMCMOD_VENDOR_AMD;
}

bool is_intel(void)
{
	return target.pmus[0].hw.vendor == PMCMOD_VENDOR_INTEL;
}

bool is_guest(void)
{
	const char *profile = getenv("LAB_PROFILE");

	if (profile)
		return !strstr(profile, "-metal");
	return !run("grep -q -e '^flags.* hypervisor' -e '^platform.*pSeries' /proc/cpuinfo")
			.status;
}

bool is_kvm_guest(void)
{
	return target.pmus[0].hw.env == PMCMOD_ENV_KVM;
}

bool is_emulated(void)
{
	return target.pmus[0].hw.features & PMCMOD_FEATURE_EMULATED;
}

bool profile_is(const char *name)
{
	return !strcmp(getenv("LAB_PROFILE") ?: "", name);
}

bool fault_is(const char *name)
{
	return !strcmp(getenv("LAB_FAULT") ?: "", name);
}

int nr_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

const char *raw_instructions(void)
{
	return ON_POWER ? "r2" : "rc0";
}

const char *raw_cycles(void)
{
	return ON_POWER ? "r1e" : is_amd() ? "r76" : "r3c";
}

bool can_see_registers(void)
{
	return !access(ON_POWER ? PEEK : "/dev/cpu/0/msr", R_OK);
}

/* From the vendors' manuals, and on purpose not from the module's headers. */
static u32 msr_of(const char *name)
{
	const bool v6 = is_intel() && target.pmus[0].hw.version >= 6;
	unsigned int n;

	if (sscanf(name, "PERFEVTSEL%u", &n) == 1)
		return is_amd() ? 0xc0010200 + 2 * n : v6 ? 0x1901 + 4 * n : 0x186 + n;
	if (sscanf(name, "PMC%u", &n) == 1)
		return is_amd() ? 0xc0010201 + 2 * n : v6 ? 0x1900 + 4 * n : 0xc1 + n;
	if (sscanf(name, "OFFCORE_RSP_%u", &n) == 1)
		return 0x1a6 + n;
	if (!strcmp(name, "GLOBAL_CTRL"))
		return is_amd() ? 0xc0000301 : 0x38f;
	if (!strcmp(name, "GLOBAL_STATUS"))
		return is_amd() ? 0xc0000300 : 0x38e;
	if (!strcmp(name, "FIXED_CTR_CTRL"))
		return 0x38d;
	if (!strcmp(name, "FRONTEND"))
		return 0x3f7;
	errx(EXIT_FAILURE, "no register %s", name);
}

static bool access_reg(int cpu, const char *name, u64 *value, bool write)
{
	char path[96], text[32] = "";
	bool done;
	int fd;

	if (ON_POWER)
		snprintf(path, sizeof(path), PEEK "/cpu%d/%s", cpu, name);
	else
		snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	fd = open(path, write ? O_WRONLY : O_RDONLY);
	if (fd < 0)
		return false;
	if (!ON_POWER && write)
		done = pwrite(fd, value, sizeof(*value), msr_of(name)) > 0;
	else if (!ON_POWER)
		done = pread(fd, value, sizeof(*value), msr_of(name)) > 0;
	else if (write)
		done = dprintf(fd, "0x%llx", *value) > 0;
	else
		done = read(fd, text, sizeof(text) - 1) > 0 && sscanf(text, "%llx", value) == 1;
	close(fd);
	return done;
}

u64 reg_get(int cpu, const char *name)
{
	u64 value;

	if (!access_reg(cpu, name, &value, false))
		err(EXIT_FAILURE, "reading %s on CPU %d", name, cpu);
	return value;
}

void reg_set(int cpu, const char *name, u64 value)
{
	if (!access_reg(cpu, name, &value, true))
		err(EXIT_FAILURE, "writing %s on CPU %d", name, cpu);
}

/*
 * KVM on POWER saves a guest's registers only while its in-use flag is set. At other times the guest
 * may find whatever was last saved.
 */
static bool registers_are_kept(int cpu)
{
	return !ON_POWER || !is_kvm_guest() || reg_get(cpu, "pmcregs_in_use");
}

char *all_registers(void)
{
	static const char *const power[] = { "MMCR0", "MMCR1", "MMCR2",		 "MMCR3",
					     "MMCRA", "MMCRC", "pmcregs_in_use", NULL };
	static const char *const x86[] = {
		"PERFEVTSEL0",	 "PERFEVTSEL1",	  "PERFEVTSEL2", "PERFEVTSEL3", "PERFEVTSEL4",
		"PERFEVTSEL5",	 "PERFEVTSEL6",	  "PERFEVTSEL7", "GLOBAL_CTRL", "FIXED_CTR_CTRL",
		"OFFCORE_RSP_0", "OFFCORE_RSP_1", "FRONTEND",	 NULL
	};
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	u64 value;

	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		if (can_see_registers() && !registers_are_kept(cpu)) {
			fprintf(out, "%d:pmcregs_in_use=0 ", cpu);
			continue;
		}
		for (const char *const *name = ON_POWER ? power : x86; *name; name++) {
			if (access_reg(cpu, *name, &value, false))
				fprintf(out, "%d:%s=%llx ", cpu, *name, value);
		}
	}
	fclose(out);
	return text;
}

long read_number(const char *path)
{
	FILE *file = fopen(path, "r");
	long number = -1;

	if (file) {
		if (fscanf(file, "%ld", &number) != 1)
			number = -1;
		fclose(file);
	}
	return number;
}

bool write_text(const char *path, const char *text)
{
	const int fd = open(path, O_WRONLY);
	const bool done = fd >= 0 && write(fd, text, strlen(text)) > 0;

	if (fd >= 0)
		close(fd);
	return done;
}

bool watchdog_is_on(void)
{
	return !ON_POWER && read_number(WATCHDOG) == 1;
}

void watchdog_turn_off(void)
{
	if (watchdog_is_on() && !write_text(WATCHDOG, "0"))
		err(EXIT_FAILURE, WATCHDOG);
}

bool set_cpu_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	return write_text(path, online ? "1" : "0");
}

bool rehearse_suspend(void)
{
	bool slept;

	write_text("/sys/module/suspend/parameters/pm_test_delay", "0");
	slept = write_text(PM_TEST, "core") && write_text("/sys/power/state", "mem");
	return write_text(PM_TEST, "none") && slept;
}

void run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(EXIT_FAILURE, "moving to CPU %d", cpu);
}

void spin_on(int cpu, u64 instructions)
{
	run_on(cpu);
	spin(instructions);
	run_on(0);
}
