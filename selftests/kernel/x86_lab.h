/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests that change the lab's x86 machine under the module. */
#ifndef SELFTESTS_X86_LAB_H
#define SELFTESTS_X86_LAB_H

#include <err.h>
#include <fcntl.h>

#include "exact.h"
#include "fixture.h"
#include "measure.h"
#include "spin.h"
#include "stress.h"
#include "tricks.h"

/* As SESSION_FIXTURE, on the x86 lab alone. It ends each CPU's tricks afterwards. */
#define X86_LAB_FIXTURE(name)                                                           \
	FIXTURE(name)                                                                   \
	{                                                                               \
		char unused;                                                            \
	};                                                                              \
	FIXTURE_SETUP(name)                                                             \
	{                                                                               \
		NEEDS(machine_is_ready() && !ON_POWER && is_emulated(), "the x86 lab"); \
		run_on(0);                                                              \
	}                                                                               \
	FIXTURE_TEARDOWN_PARENT(name)                                                   \
	{                                                                               \
		x86_lab_clean_up();                                                     \
	}

/* Of the CPUs that the lab has guests for */
static inline int general_counters(void)
{
	return is_amd() ? 6 : model_is("bdx") ? 4 : 8;
}

/* Comes back to CPU 0. */
static inline void trick_everywhere(enum lab_trick trick, u64 value)
{
	for (int cpu = nr_cpus(); cpu--;) {
		run_on(cpu);
		lab_trick(trick, value);
	}
}

/* The module looks at the machine only as it loads, so it is away while @trick is played. */
static inline void change_machine(enum lab_trick trick, u64 value)
{
	if (module_unload())
		err(EXIT_FAILURE, "unloading the module");
	lab_trick(trick, value);
	if (module_load())
		err(EXIT_FAILURE, "loading the module");
}

static inline void x86_lab_clean_up(void)
{
	if (!machine_is_ready() || ON_POWER || !is_emulated())
		return;
	trick_everywhere(LAB_FAULT_RDPMC, 0);
	trick_everywhere(LAB_HOST_HOLDS, lab_counters_held_at_boot());
	machine_clean_up();
}

/* Any MSR of @cpu, by its address. A failed access ends the test. */
static inline u64 msr_access(int cpu, u32 msr, u64 value, bool write)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	fd = open(path, O_RDWR | O_CLOEXEC);
	if ((write ? pwrite(fd, &value, sizeof(value), msr)
		   : pread(fd, &value, sizeof(value), msr)) < 0)
		err(EXIT_FAILURE, "MSR %#x on CPU %d", msr, cpu);
	close(fd);
	return value;
}

static inline u64 msr_get(int cpu, u32 msr)
{
	return msr_access(cpu, msr, 0, false);
}

static inline void msr_set(int cpu, u32 msr, u64 value)
{
	msr_access(cpu, msr, value, true);
}

/* @event, @times over, with commas between. It lives until the test ends. */
static inline char *repeated(const char *event, int times)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (int i = 0; i < times; i++)
		fprintf(out, "%s%s", i ? "," : "", event);
	fclose(out);
	return text;
}

/* Every row of @out, of which there are @rows, is ok and has the count @expected. */
#define EXPECT_ALL_EXACT(out, rows, expected)                                \
	do {                                                                 \
		EXPECT_EQ(rows, (int)json_array_size(at(out, "counts")));    \
		for (int row_ = 0; row_ < (rows); row_++) {                  \
			EXPECT_STREQ("ok", count_text(out, row_, "status")); \
			EXPECT_EQ(expected, count_int(out, row_, "count"));  \
		}                                                            \
	} while (0)

#endif /* SELFTESTS_X86_LAB_H */
