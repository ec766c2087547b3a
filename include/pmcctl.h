/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libpmcctl: CPU performance counters through the pmcmod kernel module.
 * libpmcctl(3) is the reference.
 *
 * Nothing here prints or exits. A call that takes a report first clears it, and
 * fails by returning NULL or -1 with the reason in it. The report may be NULL.
 * Structures that the library returns may grow at their end, so never copy or
 * index them. Names that end in an underscore are not for callers.
 */
#ifndef PMCCTL_H
#define PMCCTL_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

const char *pmcctl_version(void);

/*
 * The refusal and the warnings of one call, worded as pmcctl words them. Only one thread at
 * a time may use a report.
 */
struct pmcctl_report;

struct pmcctl_report *pmcctl_report_new(void);
void pmcctl_report_free(struct pmcctl_report *report);
/*
 * The reason is a word such as "unknown-event" or "busy". After a success, the reason, the
 * message and the hint are all "".
 */
const char *pmcctl_report_reason(const struct pmcctl_report *report);
const char *pmcctl_report_message(const struct pmcctl_report *report);
const char *pmcctl_report_hint(const struct pmcctl_report *report);
/* Returns NULL if @index is past the last warning. */
const char *pmcctl_report_warning(const struct pmcctl_report *report, size_t index);

/* A call refuses the flags and options that mean nothing to it. */
enum pmcctl_flag {
	PMCCTL_EVENTS_FILE = 1 << 0,	/* the events are in the file of this name */
	PMCCTL_FORCE = 1 << 1,		/* take a raw code even if it looks mistyped */
	PMCCTL_SMT_OFF = 1 << 2,	/* offline: no sibling threads run */
	PMCCTL_MULTIPLEX = 1 << 3,	/* events that do not fit together may take turns */
	PMCCTL_PAUSE_WATCHDOG = 1 << 4, /* if the NMI watchdog is in the way */
	PMCCTL_DETACHED = 1 << 5,	/* the session outlives its handle and the process */
	PMCCTL_STOPPED = 1 << 6,	/* it waits for pmcctl_session_start() */
	PMCCTL_THREADS = 1 << 7,	/* the pids are single threads, not processes */
	PMCCTL_INHERIT = 1 << 8,	/* follow their new threads and children */
	PMCCTL_ON_EXEC = 1 << 9,	/* count each from its next exec */
	PMCCTL_NO_DIRECT = 1 << 10,	/* a region is read through the kernel */
	PMCCTL_PER_CPU = 1 << 11,	/* a reading keeps the CPUs apart */
	PMCCTL_EXCLUSIVE = 1 << 12,	/* keep perf out, and take no turns with other sessions */
};

/*
 * Initialise this with PMCCTL_OPTIONS_INIT. A member that is zero has its default, and so
 * have all of them if a call is given no options.
 */
struct pmcctl_options {
	size_t size;
	uint64_t flags;
	const char *catalog; /* a folder of imported events; "" for none */
	const char *model;   /* offline: "bdx", "power9" or an id as perf prints it */
	const char *env;     /* offline: "metal", "kvm" and so on */
	const char *cpus;    /* a session's CPUs, as in "0-3,8" */
	const pid_t *pids;   /* a session's tasks, instead of whole CPUs */
	size_t nr_pids;
};

#define PMCCTL_OPTIONS_INIT { sizeof(struct pmcctl_options), 0, NULL, NULL, NULL, NULL, NULL, 0 }

/*
 * A list of events that has been parsed, explained or planned. None of those needs the
 * module, and the list does not change once it is made.
 */
struct pmcctl_events;

/* One event on one core type. No string is NULL. */
struct pmcctl_event {
	const char *input;	 /* as typed */
	const char *label;	 /* what results are headed with */
	const char *name;	 /* the vendor's name for it, or "" */
	const char *pmu;	 /* the core type: "cpu", "cpu_core" or "cpu_atom" */
	const char *perf;	 /* as perf takes it */
	const char *counters;	 /* those that it may use: "pmc0-3, fixed1" */
	uint64_t code;		 /* in a plan, as placed */
	uint64_t extra;		 /* a companion register's value, or 0 */
	size_t position;	 /* of the input in the list */
	const char *description; /* from pmcctl_explain(), as are the next three */
	const char *reason;	 /* why it cannot be counted here, or "" */
	const char *message;
	const char *hint;
	const char *counter; /* from pmcctl_plan(), as is the next */
	size_t set;
};

struct pmcctl_register {
	const char *name;
	uint64_t value;
	size_t set;
};

struct pmcctl_events *pmcctl_parse(const char *events, const struct pmcctl_options *options,
				   struct pmcctl_report *report);
struct pmcctl_events *pmcctl_explain(const char *events, const struct pmcctl_options *options,
				     struct pmcctl_report *report);
struct pmcctl_events *pmcctl_plan(const char *events, const struct pmcctl_options *options,
				  struct pmcctl_report *report);
/* Both return NULL if @index is past the last element. Only a plan has registers. */
const struct pmcctl_event *pmcctl_events_at(const struct pmcctl_events *events, size_t index);
const struct pmcctl_register *pmcctl_events_register(const struct pmcctl_events *events,
						     size_t index);
void pmcctl_events_free(struct pmcctl_events *events);

/* The flags of a count. Here a status is the OR of a count's flags, and 0 if it has none. */
enum pmcctl_status {
	PMCCTL_CLOBBERED = 1 << 0,
	PMCCTL_MAY_HAVE_WRAPPED = 1 << 1,
	PMCCTL_INTERRUPTED = 1 << 2,
	PMCCTL_INCOMPLETE = 1 << 3,
	PMCCTL_UNCONFIRMED = 1 << 4,
	PMCCTL_UNDERCOUNTING = 1 << 5,
	PMCCTL_YIELDED = 1 << 6,
	PMCCTL_ESTIMATED = 1 << 16,
	PMCCTL_NOT_COUNTED = 1 << 17,
	PMCCTL_FILTERED = 1 << 24,
	PMCCTL_INEFFECTIVE = 1 << 25,
};

/* The gravest flag, as pmcctl's JSON has it, or "ok". */
const char *pmcctl_status_name(uint32_t status);
/* Whether a count with this status is a number that may be used at all. */
int pmcctl_status_has_value(uint32_t status);

/* Sessions count whole CPUs or other tasks. Any thread may use a handle. */
struct pmcctl_session;
struct pmcctl_reading;

struct pmcctl_count {
	const char *label;
	const char *note; /* what the status or a zero means, or "" */
	uint64_t value;	  /* scaled to the time enabled; 0 if the status allows no value */
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint32_t status;
	int cpu;	       /* -1 for the sum of all */
	double margin_percent; /* of an estimate, for 95% confidence; negative if unknown */
};

struct pmcctl_session *pmcctl_session_open(const char *events, const struct pmcctl_options *options,
					   struct pmcctl_report *report);
struct pmcctl_session *pmcctl_session_attach(uint64_t id, const struct pmcctl_options *options,
					     struct pmcctl_report *report);
uint64_t pmcctl_session_id(const struct pmcctl_session *session);
int pmcctl_session_start(struct pmcctl_session *session, struct pmcctl_report *report);
int pmcctl_session_stop(struct pmcctl_session *session, struct pmcctl_report *report);
int pmcctl_session_reset(struct pmcctl_session *session, struct pmcctl_report *report);
/* Ends the session, however it was made. The handle must still be closed. */
int pmcctl_session_release(struct pmcctl_session *session, struct pmcctl_report *report);
/* Frees the handle, and ends a session that it opened without PMCCTL_DETACHED. */
void pmcctl_session_close(struct pmcctl_session *session);

struct pmcctl_reading *pmcctl_session_read(struct pmcctl_session *session, uint64_t flags,
					   struct pmcctl_report *report);
/* Counts are ordered by event, and then by CPU. Returns NULL if @index is past the last. */
const struct pmcctl_count *pmcctl_reading_at(const struct pmcctl_reading *reading, size_t index);
void pmcctl_reading_free(struct pmcctl_reading *reading);

/*
 * A region is one thread measuring itself. Each thread opens its own, and all
 * those of a process name the same events. In another thread, or in a forked
 * child, every read gives PMCCTL_NOT_COUNTED. Any thread may close a region.
 *
 * Each array below has pmcctl_region_size() elements, and a uint32_t is a status.
 */
struct pmcctl_region;

#define PMCCTL_REGION_MAX_EVENTS 20

struct pmcctl_region *pmcctl_region_open(const char *events, const struct pmcctl_options *options,
					 struct pmcctl_report *report);
void pmcctl_region_close(struct pmcctl_region *region);
size_t pmcctl_region_size(const struct pmcctl_region *region);
/* Whether the region is read without a system call. */
int pmcctl_region_is_direct(const struct pmcctl_region *region);
/* Has the module verify the registers now. Fails, with the reason, if the counts are not usable. */
int pmcctl_region_check(struct pmcctl_region *region, struct pmcctl_report *report);

#define PMCCTL_INLINE_ static __inline__ __attribute__((__always_inline__, __unused__))

/* Stores the thread's totals since it opened the region, and returns their status. */
PMCCTL_INLINE_ uint32_t pmcctl_region_read(struct pmcctl_region *region, uint64_t *totals);
/* pmcctl_region_read() as an exported function, for callers in other languages. */
uint32_t pmcctl_region_fetch(struct pmcctl_region *region, uint64_t *totals);

/* Put these two around the code to measure, then ask for what it counted. They do not nest. */
PMCCTL_INLINE_ void pmcctl_region_begin(struct pmcctl_region *region);
PMCCTL_INLINE_ void pmcctl_region_end(struct pmcctl_region *region);
uint32_t pmcctl_region_counts(const struct pmcctl_region *region, uint64_t *counts);
/*
 * Measures the overhead: the least that a begin and an end count with nothing between them.
 * This overwrites the last begin and end.
 */
PMCCTL_INLINE_ uint32_t pmcctl_region_cost(struct pmcctl_region *region, uint64_t *cost);

/*
 * Markers count named parts of a program, in any thread or process, and may nest.
 * They do nothing unless "pmcctl stat --markers" or PMCCTL_MARKER_DIR turns them on.
 */
void pmcctl_marker_begin(const char *name);
void pmcctl_marker_end(const char *name);

#define PMCCTL_MARKER_MAX_NAME 1023

/*
 * The rest of this file implements the inline functions, and is not for callers.
 *
 * A region points to this structure. From @seq on, it is the page that the module keeps for
 * the thread.
 */
struct pmcctl_view_ {
	uintptr_t owner;  /* the thread pointer; the kernel zeroes it in a child */
	uint32_t doubts;  /* flags that the library adds to @status */
	uint32_t nesting; /* begins less ends, in the high half; ends since the last begin */
	uint64_t marks[2][PMCCTL_REGION_MAX_EVENTS];
	uint32_t seq;
	uint32_t nr_direct;
	uint32_t nr_events;
	uint32_t status;
	uint64_t running_ns;
	struct {
		uint64_t total;
		uint64_t base;
		uint64_t mask;
		uint32_t index;
		uint32_t reserved;
	} events[PMCCTL_REGION_MAX_EVENTS];
	uint32_t nr_unwrapped;
};

/* POWER counts some stalls provisionally, and may take back up to this many. That is no wrap. */
#define PMCCTL_STEP_BACK_ 0x100000U

#define PMCCTL_ONE_BEGIN_ 0x10000U
/* The first mark holds this until there has been a begin. No end can read as much. */
#define PMCCTL_NOT_BEGUN_ UINT64_MAX

#ifdef __cplusplus
#define PMCCTL_VIEW_(region) (reinterpret_cast<pmcctl_view_ *>(region))
#else
#define PMCCTL_VIEW_(region) ((struct pmcctl_view_ *)(region))
#endif
#define PMCCTL_AT_(member) __builtin_offsetof(struct pmcctl_view_, member)

PMCCTL_INLINE_ uintptr_t pmcctl_thread_(void)
{
	uintptr_t pointer;

#if defined(__x86_64__)
	__asm__ __volatile__("mov %%fs:0, %0" : "=r"(pointer));
#elif defined(__powerpc64__)
	__asm__ __volatile__("mr %0, 13" : "=r"(pointer) : : "memory");
#else
	pointer = 1; /* the module does not run here, so no region is ever open */
#endif
	return pointer;
}

/* The slow path of a begin or an end, for a region that cannot be read inline. */
void pmcctl_region_mark_(struct pmcctl_region *region, int end) __attribute__((__cold__));

/*
 * PMCCTL_READ_() stores the totals @offset bytes past @to, or jumps to "slow".
 * With @begins, the owner notes a begin first, even if it then has to jump.
 * On x86 it is one block of assembly, so that its length is not the compiler's
 * choice. The fences keep the measured code on its own side of the counters.
 */
#if defined(__x86_64__) && !defined(__ILP32__)
/* clang-format off */
#define PMCCTL_READ_(region, to, offset, begins)					\
	__asm__ goto("mov %%fs:0, %%rax\n\t"						\
		     "cmp %%rax, (%0)\n\t"						\
		     "jne %l[slow]\n\t"							\
		     ".if %c9\n\t"							\
		     "movw $0, %c10(%0)\n\t"						\
		     "incw %c10+2(%0)\n\t"						\
		     ".endif\n"								\
		     "1:\tmov %c3(%0), %%esi\n\t"					\
		     "mov %c4(%0), %%edi\n\t"						\
		     "shl $3, %%edi\n\t"						\
		     "jz %l[slow]\n\t"							\
		     "lfence\n"								\
		     "2:\tmov %c8-32(%0,%%rdi,4), %%ecx\n\t"				\
		     "rdpmc\n\t"							\
		     "shl $32, %%rdx\n\t"						\
		     "or %%rdx, %%rax\n\t"						\
		     "sub %c6-32(%0,%%rdi,4), %%rax\n\t"				\
		     "and %c7-32(%0,%%rdi,4), %%rax\n\t"				\
		     "add %c5-32(%0,%%rdi,4), %%rax\n\t"				\
		     "mov %%rax, %c2-8(%1,%%rdi)\n\t"					\
		     "sub $8, %%edi\n\t"						\
		     "jnz 2b\n\t"							\
		     "lfence\n\t"							\
		     "cmp %c3(%0), %%esi\n\t"						\
		     "jne 1b"								\
		     :									\
		     : "r"(region), "r"(to), "i"(offset), "i"(PMCCTL_AT_(seq)),		\
		       "i"(PMCCTL_AT_(nr_direct)), "i"(PMCCTL_AT_(events[0].total)),	\
		       "i"(PMCCTL_AT_(events[0].base)), "i"(PMCCTL_AT_(events[0].mask)),\
		       "i"(PMCCTL_AT_(events[0].index)), "i"(begins),			\
		       "i"(PMCCTL_AT_(nesting))						\
		     : "rax", "rcx", "rdx", "rsi", "rdi", "cc", "memory"		\
		     : slow)

/* Reads one event. Its result goes to the address @at, and its fields are at @fields_at. */
#define PMCCTL_READ_EVENT_(at, fields_at)						\
		     "mov %c7" fields_at ", %%ecx\n\t"					\
		     "rdpmc\n\t"							\
		     "shl $32, %%rdx\n\t"						\
		     "or %%rdx, %%rax\n\t"						\
		     "sub %c6" fields_at ", %%rax\n\t"					\
		     "add %c5" fields_at ", %%rax\n\t"					\
		     "mov %%rax, %c2" at "\n"

/*
 * A shorter read, for counters that the module keeps from wrapping. It tries once,
 * and jumps to "again" if the record has changed. The first four events need no loop.
 */
#define PMCCTL_TRY_READ_(region, to, offset)						\
	__asm__ goto("mov %%fs:0, %%rax\n\t"						\
		     "cmp %%rax, (%0)\n\t"						\
		     "jne %l[slow]\n\t"							\
		     "mov %c3(%0), %%esi\n\t"						\
		     "lfence\n\t"							\
		     "cmpl $4, %c4(%0)\n\t"						\
		     "je 4f\n\t"							\
		     "mov %c4(%0), %%edi\n\t"						\
		     "cmp $2, %%edi\n\t"						\
		     "je 2f\n\t"							\
		     "ja 5f\n\t"							\
		     "test %%edi, %%edi\n\t"						\
		     "jnz 1f\n\t"							\
		     "jmp %l[slow]\n"							\
		     "5:\tcmp $4, %%edi\n\t"						\
		     "jb 3f\n\t"							\
		     "je 4f\n\t"							\
		     "shl $3, %%edi\n"							\
		     "6:\t" PMCCTL_READ_EVENT_("-8(%1,%%rdi)", "-32(%0,%%rdi,4)")	\
		     "\tsub $8, %%edi\n\t"						\
		     "cmp $32, %%edi\n\t"						\
		     "ja 6b\n"								\
		     "4:\t" PMCCTL_READ_EVENT_("+24(%1)", "+96(%0)")			\
		     "3:\t" PMCCTL_READ_EVENT_("+16(%1)", "+64(%0)")			\
		     "2:\t" PMCCTL_READ_EVENT_("+8(%1)", "+32(%0)")			\
		     "1:\t" PMCCTL_READ_EVENT_("(%1)", "(%0)")				\
		     "\tlfence\n\t"							\
		     "cmp %c3(%0), %%esi\n\t"						\
		     "jne %l[again]"							\
		     :									\
		     : "r"(region), "r"(to), "i"(offset), "i"(PMCCTL_AT_(seq)),		\
		       "i"(PMCCTL_AT_(nr_unwrapped)), "i"(PMCCTL_AT_(events[0].total)),	\
		       "i"(PMCCTL_AT_(events[0].base)), "i"(PMCCTL_AT_(events[0].index))\
		     : "rax", "rcx", "rdx", "rsi", "rdi", "cc", "memory"		\
		     : slow, again)
/* clang-format on */
#elif defined(__powerpc64__)
#define PMCCTL_MFSPR_(value, spr) __asm__ __volatile__("mfspr %0, " #spr : "=r"(value) : : "memory")

/* Reads PMC number @pmc. Each needs a case, since its number is encoded in the instruction. */
PMCCTL_INLINE_ uint64_t pmcctl_pmc_(uint32_t pmc)
{
	uint64_t value;

	if (pmc == 5)
		PMCCTL_MFSPR_(value, 775);
	else if (pmc == 6)
		PMCCTL_MFSPR_(value, 776);
	else if (pmc == 1)
		PMCCTL_MFSPR_(value, 771);
	else if (pmc == 2)
		PMCCTL_MFSPR_(value, 772);
	else if (pmc == 3)
		PMCCTL_MFSPR_(value, 773);
	else
		PMCCTL_MFSPR_(value, 774);
	return value;
}

PMCCTL_INLINE_ int pmcctl_read_(volatile struct pmcctl_view_ *view, uint64_t *to, int begins)
{
	uint32_t seq, nr, i;

	if (view->owner != pmcctl_thread_())
		return 0;
	if (begins)
		view->nesting = (view->nesting | (PMCCTL_ONE_BEGIN_ - 1)) + 1;
	do {
		seq = view->seq;
		nr = view->nr_direct;
		for (i = 0; i < nr; i++) {
			const uint64_t raw = pmcctl_pmc_(view->events[i].index);
			const uint32_t gain = (raw - view->events[i].base) & UINT32_MAX;

			to[i] = view->events[i].total + (gain < -PMCCTL_STEP_BACK_ ? gain : 0);
		}
	} while (__builtin_expect(view->seq != seq, 0));
	return nr != 0;
}

#define PMCCTL_READ_(region, to, offset, begins)                                                   \
	do {                                                                                       \
		if (!pmcctl_read_(PMCCTL_VIEW_(region),                                            \
				  (uint64_t *)(void *)(to) + (offset) / sizeof(uint64_t), begins)) \
			goto slow;                                                                 \
	} while (0)
#else
#define PMCCTL_READ_(region, to, offset, begins) goto slow
#endif

#ifndef PMCCTL_TRY_READ_
#define PMCCTL_TRY_READ_(region, to, offset)         \
	do {                                         \
		PMCCTL_READ_(region, to, offset, 0); \
		if (0)                               \
			goto again;                  \
	} while (0)
#endif

PMCCTL_INLINE_ uint32_t pmcctl_region_read(struct pmcctl_region *region, uint64_t *totals)
{
again:
	PMCCTL_TRY_READ_(region, totals, 0);
	return PMCCTL_VIEW_(region)->status | PMCCTL_VIEW_(region)->doubts;
slow:
	return pmcctl_region_fetch(region, totals);
}

PMCCTL_INLINE_ void pmcctl_region_begin(struct pmcctl_region *region)
{
	PMCCTL_READ_(region, region, PMCCTL_AT_(marks[0]), 1);
	return;
slow:
	pmcctl_region_mark_(region, 0);
}

PMCCTL_INLINE_ void pmcctl_region_end(struct pmcctl_region *region)
{
	PMCCTL_READ_(region, region, PMCCTL_AT_(marks[1]), 0);
	PMCCTL_VIEW_(region)->nesting += 1 - PMCCTL_ONE_BEGIN_;
	return;
slow:
	pmcctl_region_mark_(region, 1);
	if (PMCCTL_VIEW_(region)->owner == pmcctl_thread_())
		PMCCTL_VIEW_(region)->nesting += 1 - PMCCTL_ONE_BEGIN_;
}

/* This is inline so that its begin and end are compiled just as the caller's own are. */
PMCCTL_INLINE_ uint32_t pmcctl_region_cost(struct pmcctl_region *region, uint64_t *cost)
{
	const size_t nr = pmcctl_region_size(region);
	uint64_t counts[PMCCTL_REGION_MAX_EVENTS];
	uint32_t status = 0;
	size_t run, i;

	for (i = 0; i < nr; i++)
		cost[i] = UINT64_MAX;
	for (run = 0; run < 64; run++) {
		pmcctl_region_begin(region);
		pmcctl_region_end(region);
		status |= pmcctl_region_counts(region, counts);
		for (i = 0; i < nr; i++)
			cost[i] = counts[i] < cost[i] ? counts[i] : cost[i];
	}
	if (PMCCTL_VIEW_(region)->owner == pmcctl_thread_())
		PMCCTL_VIEW_(region)->marks[0][0] = PMCCTL_NOT_BEGUN_;
	return status;
}

#ifdef __cplusplus
}

namespace pmcctl
{
/* Marks the rest of the enclosing scope, however that is left. @name must outlive it. */
class marker
{
      public:
	explicit marker(const char *name) : name_(name)
	{
		pmcctl_marker_begin(name_);
	}

	~marker()
	{
		pmcctl_marker_end(name_);
	}

      private:
	marker(const marker &);
	marker &operator=(const marker &);

	const char *const name_;
};
} // namespace pmcctl
#endif

#endif /* PMCCTL_H */
