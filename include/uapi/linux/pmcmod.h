/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The wire ABI of pmcmod. It only grows. include/pmcmod.yaml specifies the
 * same family and documents each operation and attribute.
 */
#ifndef _UAPI_LINUX_PMCMOD_H
#define _UAPI_LINUX_PMCMOD_H

#include <linux/types.h>

#define PMCMOD_FAMILY_NAME    "pmcmod"
#define PMCMOD_FAMILY_VERSION 1
#define PMCMOD_DEVICE_NAME    "pmcmod"

#define PMCMOD_MAX_PMUS		  4 /* core types in a machine */
#define PMCMOD_MAX_SESSIONS	  1024
#define PMCMOD_MAX_FRAMES	  256 /* turns in a round on one CPU, for all its sessions */
#define PMCMOD_MAX_SETS		  64
#define PMCMOD_MAX_SET_EVENTS	  20
#define PMCMOD_MAX_SESSION_EVENTS 512
#define PMCMOD_MAX_LABEL	  255
#define PMCMOD_MAX_TASKS	  4194304
#define PMCMOD_DEFAULT_TASKS	  32768
#define PMCMOD_MIN_ROTATE_US	  1000
#define PMCMOD_MAX_ROTATE_US	  25000
#define PMCMOD_DEFAULT_ROTATE_US  4000
#define PMCMOD_MAX_FREQUENCY	  100000 /* samples a second on one CPU */
#define PMCMOD_MAX_STACK	  127	 /* addresses in a sample */
#define PMCMOD_MAX_RING_SIZE	  67108864
#define PMCMOD_DEFAULT_RING_SIZE  524288

/*
 * Counters are numbered as their manuals number them, so POWER has 1 to 6.
 * Intel's fixed counter i is PMCMOD_FIXED_BASE + i. A set of counters is a
 * 64-bit map of those numbers.
 */
#define PMCMOD_FIXED_BASE 32

enum pmcmod_vendor {
	PMCMOD_VENDOR_UNKNOWN,
	PMCMOD_VENDOR_INTEL,
	PMCMOD_VENDOR_AMD,
	PMCMOD_VENDOR_POWER,
};

enum pmcmod_env {
	PMCMOD_ENV_METAL,
	PMCMOD_ENV_GUEST, /* under none of the hypervisors below */
	PMCMOD_ENV_KVM,
	PMCMOD_ENV_POWERVM,
	PMCMOD_ENV_VMWARE,
	PMCMOD_ENV_HYPERV,
	PMCMOD_ENV_XEN,
};

enum pmcmod_feature {
	PMCMOD_FEATURE_SMT = 1 << 0,	     /* sibling threads are online */
	PMCMOD_FEATURE_EMULATED = 1 << 1,    /* the CPU is software */
	PMCMOD_FEATURE_ANY_THREAD = 1 << 2,  /* implemented; a guest still may not use it */
	PMCMOD_FEATURE_TSX = 1 << 3,	     /* IN_TX and IN_TXCP */
	PMCMOD_FEATURE_FORCE_ABORT = 1 << 4, /* TSX force-abort microcode owns counter 3 */
	PMCMOD_FEATURE_UMASK2 = 1 << 5,
	PMCMOD_FEATURE_EQ = 1 << 6,
	PMCMOD_FEATURE_HOST_GUEST = 1 << 7,	 /* HostOnly and GuestOnly, likewise */
	PMCMOD_FEATURE_CORE_MSRS = 1 << 8,	 /* AMD's counters at 0xc0010200 */
	PMCMOD_FEATURE_COMPAT = 1 << 9,		 /* POWER, running as an older generation */
	PMCMOD_FEATURE_DOUBTFUL_MODEL = 1 << 10, /* a guest's model may not be its host's */
};

/* Registers that say what an event counts, beside its own selector */
enum pmcmod_companion {
	PMCMOD_COMPANION_OFFCORE0 = 1 << 0,
	PMCMOD_COMPANION_OFFCORE1 = 1 << 1,
	PMCMOD_COMPANION_FRONTEND = 1 << 2,
	PMCMOD_COMPANION_OMR0 = 1 << 3,
	PMCMOD_COMPANION_OMR1 = 1 << 4,
	PMCMOD_COMPANION_OMR2 = 1 << 5,
	PMCMOD_COMPANION_OMR3 = 1 << 6,
	PMCMOD_COMPANION_MMCRC = 1 << 7,
};

enum pmcmod_reason {
	PMCMOD_REASON_NONE,
	PMCMOD_REASON_INVALID,
	PMCMOD_REASON_HYPERVISOR_ONLY,
	PMCMOD_REASON_NOT_EXPOSED,
	PMCMOD_REASON_CONFLICT,
	PMCMOD_REASON_BUSY,
	PMCMOD_REASON_PERMISSION,
	PMCMOD_REASON_UNSUPPORTED, /* this CPU, or pmcmod, has no such thing */
	PMCMOD_REASON_NOT_FOUND,
	PMCMOD_REASON_UNKNOWN_EVENT, /* this, NO_MODULE and USAGE arise in user space only */
	PMCMOD_REASON_NO_MODULE,
	PMCMOD_REASON_SYSTEM,
	PMCMOD_REASON_USAGE,
};

enum pmcmod_event_flag {
	PMCMOD_EVENT_NO_USER = 1 << 0,
	PMCMOD_EVENT_NO_KERNEL = 1 << 1,
	PMCMOD_EVENT_NO_HYPERVISOR = 1 << 2, /* matters in a POWER guest only */
};

enum pmcmod_scope {
	PMCMOD_SCOPE_CPU,     /* all that the CPUs run */
	PMCMOD_SCOPE_PROCESS, /* the pids, with their existing threads */
	PMCMOD_SCOPE_THREAD,  /* the pids alone */
	PMCMOD_SCOPE_SELF,    /* the sender, which also gets a struct pmcmod_record */
	PMCMOD_SCOPE_CGROUP,  /* the tasks of a cgroup and of its descendants */
};

enum pmcmod_session_flag {
	PMCMOD_SESSION_INHERIT = 1 << 0,    /* follow new threads and children */
	PMCMOD_SESSION_ON_EXEC = 1 << 1,    /* count each pid from its next exec */
	PMCMOD_SESSION_STOPPED = 1 << 2,    /* wait for PMCMOD_ACTION_START */
	PMCMOD_SESSION_NO_TRIAL = 1 << 3,   /* use counters without trying them first */
	PMCMOD_SESSION_USER_READ = 1 << 4,  /* let the sender's process read the counters */
	PMCMOD_SESSION_SHARED = 1 << 5,	    /* count beside perf, and take turns with others */
	PMCMOD_SESSION_PER_THREAD = 1 << 6, /* keep totals for threads-get too */
	PMCMOD_SESSION_STACKS = 1 << 7,	    /* put a call chain into each sample */
};

enum pmcmod_state {
	PMCMOD_STATE_STOPPED,
	PMCMOD_STATE_RUNNING,
};

enum pmcmod_action {
	PMCMOD_ACTION_START,
	PMCMOD_ACTION_STOP,
	PMCMOD_ACTION_RESET,
};

enum pmcmod_count_flag {
	PMCMOD_COUNT_CLOBBERED = 1 << 0, /* the values are those from before it */
	PMCMOD_COUNT_MAY_HAVE_WRAPPED = 1 << 1,
	PMCMOD_COUNT_INTERRUPTED = 1 << 2,
	PMCMOD_COUNT_INCOMPLETE = 1 << 3,
	PMCMOD_COUNT_UNCONFIRMED = 1 << 4,
	PMCMOD_COUNT_UNDERCOUNTING = 1 << 5, /* the counter failed its trial */
	PMCMOD_COUNT_YIELDED = 1 << 6,	     /* perf had the counters for part of the time */
};

enum pmcmod_cmd {
	PMCMOD_CMD_PMU_GET = 1,
	PMCMOD_CMD_PLAN_CHECK,
	PMCMOD_CMD_SESSION_NEW,
	PMCMOD_CMD_SESSION_SET,
	PMCMOD_CMD_SESSION_GET,
	PMCMOD_CMD_SESSION_DEL,
	PMCMOD_CMD_SETS_GET,
	PMCMOD_CMD_COUNTS_GET,
	PMCMOD_CMD_REGS_GET,
	PMCMOD_CMD_THREADS_GET,

	__PMCMOD_CMD_MAX,
	PMCMOD_CMD_MAX = __PMCMOD_CMD_MAX - 1
};

enum {
	PMCMOD_A_PAD = 1,
	PMCMOD_A_ID,		/* u64 */
	PMCMOD_A_PMU,		/* nest */
	PMCMOD_A_SET,		/* nest, repeated */
	PMCMOD_A_CPU,		/* u32, repeated */
	PMCMOD_A_SCOPE,		/* u32, enum pmcmod_scope */
	PMCMOD_A_PID,		/* u32, repeated */
	PMCMOD_A_FLAGS,		/* u32, enum pmcmod_session_flag */
	PMCMOD_A_LEASE_FD,	/* u32 */
	PMCMOD_A_ROTATE_US,	/* u32 */
	PMCMOD_A_MAX_TASKS,	/* u32 */
	PMCMOD_A_ACTION,	/* u32, enum pmcmod_action */
	PMCMOD_A_STATE,		/* u32, enum pmcmod_state */
	PMCMOD_A_OWNER_UID,	/* u32 */
	PMCMOD_A_OWNER_PID,	/* u32 */
	PMCMOD_A_LEASED,	/* flag */
	PMCMOD_A_SET_INDEX,	/* u32 */
	PMCMOD_A_ENABLED_NS,	/* u64 */
	PMCMOD_A_RUNNING_NS,	/* u64 */
	PMCMOD_A_COUNT,		/* nest, repeated */
	PMCMOD_A_REG,		/* nest, repeated */
	PMCMOD_A_REFUSAL,	/* nest */
	PMCMOD_A_VERSION,	/* string */
	PMCMOD_A_AVOIDED,	/* u64, counters */
	PMCMOD_A_BREAKS,	/* u32 */
	PMCMOD_A_RESETS,	/* u32 */
	PMCMOD_A_STOPS,		/* u32 */
	PMCMOD_A_TASKS,		/* u32 */
	PMCMOD_A_NAMED_TASKS,	/* u32 */
	PMCMOD_A_CGROUP_FD,	/* u32 */
	PMCMOD_A_CGROUP,	/* string */
	PMCMOD_A_WAIT,		/* flag */
	PMCMOD_A_PERF_COUNTERS, /* u64 */
	PMCMOD_A_THREAD,	/* u32 */
	PMCMOD_A_TID,		/* u32 */
	PMCMOD_A_COMM,		/* string */
	PMCMOD_A_TURNS,		/* u64 */
	PMCMOD_A_TIME_SQUARES,	/* nest */
	PMCMOD_A_RING_SIZE,	/* u32 */
	PMCMOD_A_RESTRICTED,	/* flag */
	PMCMOD_A_SETID,		/* flag */

	__PMCMOD_A_MAX,
	PMCMOD_A_MAX = __PMCMOD_A_MAX - 1
};

enum {
	PMCMOD_A_PMU_PAD = 1,
	PMCMOD_A_PMU_INDEX,	    /* u32 */
	PMCMOD_A_PMU_VENDOR,	    /* u32, enum pmcmod_vendor */
	PMCMOD_A_PMU_CPU_ID,	    /* u32 */
	PMCMOD_A_PMU_CORE_ID,	    /* u32 */
	PMCMOD_A_PMU_VERSION,	    /* u32 */
	PMCMOD_A_PMU_COUNTERS,	    /* u64 */
	PMCMOD_A_PMU_WIDTH,	    /* u32 */
	PMCMOD_A_PMU_FIXED_WIDTH,   /* u32 */
	PMCMOD_A_PMU_ENV,	    /* u32, enum pmcmod_env */
	PMCMOD_A_PMU_FEATURES,	    /* u32, enum pmcmod_feature */
	PMCMOD_A_PMU_COMPANIONS,    /* u32, enum pmcmod_companion */
	PMCMOD_A_PMU_ABSENT_EVENTS, /* u32 */

	__PMCMOD_A_PMU_MAX,
	PMCMOD_A_PMU_MAX = __PMCMOD_A_PMU_MAX - 1
};

enum {
	PMCMOD_A_SET_PMU = 1, /* u32 */
	PMCMOD_A_SET_EVENT,   /* nest, repeated */
	PMCMOD_A_SET_REG,     /* nest, repeated; replies only */

	__PMCMOD_A_SET_MAX,
	PMCMOD_A_SET_MAX = __PMCMOD_A_SET_MAX - 1
};

enum {
	PMCMOD_A_EVENT_PAD = 1,
	PMCMOD_A_EVENT_CODE,	  /* u64 */
	PMCMOD_A_EVENT_EXTRA,	  /* u64 */
	PMCMOD_A_EVENT_COUNTERS,  /* u64 */
	PMCMOD_A_EVENT_FLAGS,	  /* u32, enum pmcmod_event_flag */
	PMCMOD_A_EVENT_LABEL,	  /* string */
	PMCMOD_A_EVENT_TAG,	  /* u32 */
	PMCMOD_A_EVENT_COUNTER,	  /* u32; replies only */
	PMCMOD_A_EVENT_PERIOD,	  /* u64 */
	PMCMOD_A_EVENT_FREQUENCY, /* u32 */

	__PMCMOD_A_EVENT_MAX,
	PMCMOD_A_EVENT_MAX = __PMCMOD_A_EVENT_MAX - 1
};

enum {
	PMCMOD_A_COUNT_PAD = 1,
	PMCMOD_A_COUNT_VALUE,	  /* u64 */
	PMCMOD_A_COUNT_FLAGS,	  /* u32, enum pmcmod_count_flag */
	PMCMOD_A_COUNT_SQUARES,	  /* nest */
	PMCMOD_A_COUNT_PRODUCTS,  /* nest */
	PMCMOD_A_COUNT_SAMPLES,	  /* u64 */
	PMCMOD_A_COUNT_LOST,	  /* u64 */
	PMCMOD_A_COUNT_THROTTLED, /* u64 */
	PMCMOD_A_COUNT_THROTTLES, /* u64 */
	PMCMOD_A_COUNT_COVERED,	  /* u64 */
	PMCMOD_A_COUNT_PENDING,	  /* u64 */

	__PMCMOD_A_COUNT_MAX,
	PMCMOD_A_COUNT_MAX = __PMCMOD_A_COUNT_MAX - 1
};

/* An unsigned number of 128 bits */
enum {
	PMCMOD_A_WIDE_PAD = 1,
	PMCMOD_A_WIDE_LOW,  /* u64 */
	PMCMOD_A_WIDE_HIGH, /* u64 */

	__PMCMOD_A_WIDE_MAX,
	PMCMOD_A_WIDE_MAX = __PMCMOD_A_WIDE_MAX - 1
};

enum {
	PMCMOD_A_REG_PAD = 1,
	PMCMOD_A_REG_NAME,  /* string */
	PMCMOD_A_REG_VALUE, /* u64 */

	__PMCMOD_A_REG_MAX,
	PMCMOD_A_REG_MAX = __PMCMOD_A_REG_MAX - 1
};

enum {
	PMCMOD_A_REFUSAL_PAD = 1,
	PMCMOD_A_REFUSAL_REASON,  /* u32, enum pmcmod_reason */
	PMCMOD_A_REFUSAL_MESSAGE, /* string */
	PMCMOD_A_REFUSAL_HINT,	  /* string */
	PMCMOD_A_REFUSAL_SET,	  /* u32 */
	PMCMOD_A_REFUSAL_EVENT,	  /* u32 */
	PMCMOD_A_REFUSAL_OTHER,	  /* u32 */
	PMCMOD_A_REFUSAL_BITS,	  /* u64 */
	PMCMOD_A_REFUSAL_SESSION, /* u64 */

	__PMCMOD_A_REFUSAL_MAX,
	PMCMOD_A_REFUSAL_MAX = __PMCMOD_A_REFUSAL_MAX - 1
};

/**
 * struct pmcmod_record_event - one event of a thread that measures itself
 * @total: its count when the counter read @base
 * @base: see @total
 * @mask: the counter's width
 * @index: the operand of rdpmc; on POWER, the PMC's number
 * @reserved: 0
 *
 * The count is @total + ((counter - @base) & @mask).
 */
struct pmcmod_record_event {
	__u64 total;
	__u64 base;
	__u64 mask;
	__u32 index;
	__u32 reserved;
};

/**
 * struct pmcmod_record - the read-only page that a lease of scope SELF maps
 * @seq: differs after every change; a reader that sees it differ starts again
 * @nr_direct: the number of events if the counters may be read now, else 0
 * @nr_events: the length of @events
 * @flags: enum pmcmod_count_flag for any of them, as of the module's last check
 * @running_ns: the time for which the totals have counted
 * @events: in the order of the set
 * @nr_unwrapped: @nr_direct if no counter can wrap before the next change, so that
 *	a reader needs no mask; else 0
 * @reserved: 0
 *
 * Only the thread itself may read it. The module changes it on the thread's own
 * CPU with interrupts off, so the reader never meets a change in progress.
 * read(2) on the lease returns a copy with the totals brought up to date.
 */
struct pmcmod_record {
	__u32 seq;
	__u32 nr_direct;
	__u32 nr_events;
	__u32 flags;
	__u64 running_ns;
	struct pmcmod_record_event events[PMCMOD_MAX_SET_EVENTS];
	__u32 nr_unwrapped;
	__u32 reserved;
};

/* Where the lease of a sampling session maps @cpu's ring: a page for the header, then the data. */
#define PMCMOD_RING_OFFSET(cpu) (((__u64)(cpu) + 1) << 32)

/**
 * struct pmcmod_ring - the header of one CPU's samples
 * @head: the bytes that the module has written so far. Load it with acquire semantics.
 * @lost: the samples for which there was no room
 * @reserved: 0
 * @tail: the bytes that the reader has consumed. Store it with release semantics.
 *
 * Byte n is at offset n modulo the ring's size, so a sample can wrap around. Each
 * is perf's PERF_RECORD_SAMPLE with IDENTIFIER (the event's tag), IP, TID, TIME
 * (CLOCK_MONOTONIC), CPU and PERIOD, and with CALLCHAIN if the session has stacks.
 * poll(2) on the lease tells when some ring is half full.
 */
struct pmcmod_ring {
	__u64 head;
	__u64 lost;
	__u64 reserved[14];
	__u64 tail;
};

#endif /* _UAPI_LINUX_PMCMOD_H */
