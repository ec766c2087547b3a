#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# features.sh SYMVERS COMPILER...
#
# Prints a HAVE_* macro for each piece of kernel API that the compiler command accepts,
# or that the kernel's Module.symvers lists. Distributions backport, so versions would not tell.

symvers=$1
shift

# compiles HEADER CODE COMPILER...
compiles()
{
	header=$1 code=$2
	shift 2
	printf '#include <%s>\n%s\n' "$header" "$code" | "$@" -w -fsyntax-only -x c -
}

# probe NAME HEADER CODE COMPILER...
probe()
{
	name=$1
	shift
	! compiles "$@" 2>/dev/null || echo "#define HAVE_$name"
}

# require WHAT HEADER CODE COMPILER...
require()
{
	what=$1
	shift
	compiles "$@" 2>/dev/null && return
	echo "pmcmod needs Linux 5.10 or later, or RHEL 8.10 or 9: this kernel has no $what." >&2
	exit 1
}

# A compiler that cannot read these headers at all must not make everything seem absent.
compiles linux/kernel.h '' "$@" || exit

require CAP_PERFMON linux/capability.h 'int cap = CAP_PERFMON;' "$@"
require 'netlink policies for each command' net/genetlink.h \
	'struct genl_ops ops = { .policy = 0, .maxattr = 0, .validate = 0 };
	struct nla_policy policy = NLA_POLICY_MASK(NLA_U32, 1);' "$@"

probe CPUID_API asm/cpuid/api.h 'void *p = cpuid_count;' "$@"
probe EXEC_STATE linux/sched/exec_state.h 'struct task_exec_state state;' "$@"
probe GENL_REQ_ATTR_CHECK net/genetlink.h '#ifndef GENL_REQ_ATTR_CHECK
#error
#endif' "$@"
probe HRTIMER_SETUP linux/hrtimer.h 'void *p = hrtimer_setup;' "$@"
probe LOCKDOWN_PERF linux/security.h 'int reason = LOCKDOWN_PERF;' "$@"
probe STREAM_OPEN linux/fs.h 'void *p = stream_open;' "$@"
probe TIMER_DELETE_SYNC linux/timer.h 'void *p = timer_delete_sync;' "$@"
probe USER_NOFAULT linux/uaccess.h 'void *p = copy_from_user_nofault;' "$@"
probe VM_FLAGS_MOD linux/mm.h 'void *p = vm_flags_mod;' "$@"
probe U64_CLONE_FLAGS trace/events/task.h \
	'void check_trace_callback_type_task_newtask(void (*)(void *, struct task_struct *, u64));' "$@"
probe SWITCH_PREV_STATE trace/events/sched.h \
	'void check_trace_callback_type_sched_switch(void (*)(void *, bool, struct task_struct *,
		struct task_struct *, unsigned int));' "$@"
probe RENAMED_TASK_STATE linux/sched.h 'void *p = &((struct task_struct *)0)->__state;' "$@"

! grep -qsw mmput_async "$symvers" || echo "#define HAVE_MMPUT_ASYNC"
