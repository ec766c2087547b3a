#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Prints a HAVE_* macro for each piece of kernel API that the compiler command in
# the arguments accepts. Distributions backport, so versions would not tell.

probe()
{
	name=$1 header=$2 code=$3
	shift 3
	if printf '#include <%s>\n%s\n' "$header" "$code" |
		"$@" -w -fsyntax-only -x c - 2>/dev/null; then
		echo "#define HAVE_$name"
	fi
}

probe CPUID_API asm/cpuid/api.h 'void *p = cpuid_count;' "$@"
probe EXEC_STATE linux/sched/exec_state.h 'struct task_exec_state state;' "$@"
probe HRTIMER_SETUP linux/hrtimer.h 'void *p = hrtimer_setup;' "$@"
probe TIMER_DELETE_SYNC linux/timer.h 'void *p = timer_delete_sync;' "$@"
probe VM_FLAGS_MOD linux/mm.h 'void *p = vm_flags_mod;' "$@"
probe U64_CLONE_FLAGS trace/events/task.h \
	'void check_trace_callback_type_task_newtask(void (*)(void *, struct task_struct *, u64));' "$@"
