# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# The module's defences, numbered as in docs/failures.md. Each entry reads:
#
#   defence NUMBER NAME MACHINE TEST.CASE FILES SED-SCRIPT
#
# The script takes the defence out of those files, and the case must then fail. They are in kmod/
# unless they start with user/.

defence 1 x86-reservation bdx-metal@6.1 sharing.perf_during_and_after \
	hw/x86.c 's/reserve_evntsel_nmi(/true || &/'
defence 1 power-trap power8-guest@6.12 sharing.perf_during_and_after \
	hw/power_claim.c '/^\t\trelease_pmc_hardware/s/\w.*/(void)0;/
		s/^\theld = .*/\theld = ERR_PTR(-ENOENT);/
		s/^\tif (!IS_ERR(held))/\trelease_pmc_hardware();\n&/'
defence 1 intel-v6-yield lnl-metal@latest sharing.perf_first \
	hw/x86.c 's/pmu->version >= 6 &&/false \&\&/'
defence 1 stale-overflow zen4-metal@latest wrap.a_counter_passes_its_48_bits \
	bank.c '/pmcmod_hw_clear_overflow/d'

defence 2 stop-the-other-cpus bdx-metal@6.1 unwind.each_write_on_each_cpu_can_fault \
	crew.c 's/^\t\t\tcall_online(work, pmcmod_cpu_stop);/\t\t\tcall_online(work, forget);/
		s/^int pmcmod_crew_start/static void forget(struct pmcmod_cpu *c) { hrtimer_cancel(\&c->timer); }\n&/'
defence 2 undo-the-writes bdx-metal@6.1 unwind.each_write_on_each_cpu_can_fault \
	bank.c 's/while (written--)/while (false)/'
defence 2 release-the-claim bdx-metal@6.1 unwind.each_write_on_each_cpu_can_fault \
	crew.c 's/^\t\tpmcmod_pmu_release();/\t\t(void)0;/'
defence 2 free-on-failure power9-guest@debug unwind.each_allocation_of_a_lease_can_fail \
	lease.c '/^\t\tkfree(lease);/d'

defence 3 cancel-the-timer bdx-metal@6.1 lifetime.unloading_stops_timers_and_hooks \
	cpu.c '/hrtimer_cancel/d'
defence 3 remove-the-hooks bdx-metal@6.1 lifetime.unloading_stops_timers_and_hooks \
	task.c '/unhook(ARRAY_SIZE(hooks));/d'

defence 4 dump-holds-module bdx-metal@6.1 netlink.a_stalled_dump_outlives_its_session \
	netlink.c '/\.module = THIS_MODULE/d'

defence 5 lease bdx-metal@6.1 lifetime.sigkill_frees_the_pmu_while_the_workload_lives \
	lease.c '/pmcmod_session_end_lease/d'

defence 6 ports-own-nothing bdx-metal@6.1 lifetime.a_port_owns_nothing \
	netlink.c 's/^\tif (netlink_capable(skb, CAP_PERFMON).*/\tstatic u32 port;\n\
		if (port == NETLINK_CB(skb).portid) return 0;\n port = NETLINK_CB(skb).portid;\n&/'

mapping=lifetime.a_mapping_outlives_its_descriptor_and_session
defence 7 file-holds-module bdx-metal@6.1 $mapping lease.c '/\.owner = THIS_MODULE/d'
defence 7 not-inherited bdx-metal@6.1 $mapping lease.c 's/VM_DONTCOPY | //'
defence 7 never-writable bdx-metal@6.1 $mapping lease.c 's/VM_MAYWRITE | //'

defence 8 fold-at-offline bdx-metal@6.1 hotplug.offline_keeps_the_total_and_online_counts_on \
	cpu.c '/^int pmcmod_cpu_offline/,${/pmcmod_cpu_stop/d}'
defence 8 program-at-online bdx-metal@6.1 hotplug.a_cpu_that_was_never_seen_joins_in \
	cpu.c 's/^\t\tpmcmod_cpu_resume(c);/\t\t(void)0;/'
defence 8 rows-for-late-cpus bdx-metal@6.1 differential.a_count_marked_ok_is_the_known_count \
	user/pmcctl/output/results.c 's/if (results_add_cpus(results, &cpus/if (!results->nr \&\& results_add_cpus(results, \&cpus/
		s/if (shows_cpu(results, raw->cpu)/& \&\& results->aggr.by_cpu[raw->cpu]/'

defence 9 sleep-notifier bdx-metal+can-sleep@6.1 suspend.wiped_registers_are_programmed_again \
	sleep.c 's/pmcmod_sessions_suspend(event/(void)(event/'

defence 10 no-interrupt-bit bdx-metal@6.1 interrupt.no_accepted_code_arms_an_interrupt \
	plan/x86_set.c 's/slot->code | X86_ENABLE/& | BIT_ULL(20)/'

defence 11 raw-lock bdx-metal@debug lifetime.a_fork_storm_is_counted_whole \
	'table.c table.h' 's/raw_spin/spin/'

defence 12 masked-delta bdx-metal@6.1 wrap.a_counter_passes_its_48_bits \
	cpu.c 's/) & set->masks\[i\];/);/'
defence 12 timely-fold power8-guest@latest wrap.fifteen_seconds_of_cycles \
	hw/power.h 's/25 \* NSEC_PER_MSEC/25 * NSEC_PER_SEC/'
defence 12 late-fold-flag power8-guest@latest wrap.a_late_timer_is_flagged \
	cpu.c 's/elapsed > set->safe_ns/false/'

defence 13 read-back bdx-metal@6.1 sharing.another_agent_keeps_its_setting \
	cpu.c 's/pmcmod_bank_intact(&c->bank)/true/'
defence 13 plausible-gain bdx-metal@6.1 sharing.a_zeroed_counter_is_noticed \
	cpu.c 's/if (gain >> /if (false \&\& gain >> /'
defence 13 flush-dirty-counters bdx-metal@6.1 region.a_first_visit_to_a_cpu_after_perf_loses_nothing \
	hw/rdpmc.c 's/if (smp_call_on_cpu(/if (false \&\& smp_call_on_cpu(/'

defence 14 safe-accessors bdx-metal@6.1 unwind.each_write_on_each_cpu_can_fault \
	hw/x86.h 's/wrmsr_safe(\(.*\)) ?/({ wrmsr(\1); 0; }) ?/'
defence 14 check-each-write bdx-metal@6.1 unwind.each_write_on_each_cpu_can_be_dropped \
	bank.c 's/if (!reg_holds(bank, reg))/if (false)/'
defence 14 probe-for-a-pmu zen4-guest+no-vpmu@latest nopmu.refuses_to_count \
	hw/x86.c 's/!reg_works(pmu, PMC_REG_EVTSEL/false \&\& &/'

defence 15 probed-privilege power8-guest@latest access.power_l2_selector \
	hw/power.c 's/env = is_hypervisor() ?/env = true ?/; s/companions = is_hypervisor()/companions = true/'
defence 15 restore-mmcrc power8-metal@latest access.power_l2_selector \
	hw/power.c 's/if (!--claim->users &&/& false \&\&/'

defence 16 in-use-flag power8-guest@latest program.privilege_filters_reach_the_registers \
	hw/power.c '/^\tppc_enable_pmcs();/d'
defence 16 watch-the-flag power8-guest@latest sharing.a_disabled_perf_event_spoils_no_count_unseen \
	bank.c 's/pmcmod_hw_is_kept()/true/'

defence 17 check-commands bdx-metal@6.1 permission.nobody \
	netlink.c 's/err = pmcmod_netlink_admit(.*/err = 0;/'
defence 17 check-dumps bdx-metal@6.1 permission.nobody \
	dump.c 's/err = pmcmod_netlink_admit(.*/err = 0;/'
defence 17 check-the-device bdx-metal@6.1 permission.nobody \
	lease.c 's/!perfmon_capable()/false/'
defence 17 initial-namespace bdx-metal@6.1 permission.root_of_a_user_namespace \
	netlink.c 's/netlink_capable(skb, /ns_capable(current_user_ns(), /g'
defence 17 check-the-owner bdx-metal@6.1 permission.perfmon_lacks_other_users_sessions \
	netlink.c 's/!uid_eq(session->owner, current_euid())/false/'

defence 18 retire-dead-tasks bdx-metal@6.1 lifetime.successors_of_dead_tasks_are_not_counted \
	task.c 's/prev_state & TASK_DEAD/false/'
defence 18 senders-namespace bdx-metal@6.1 task.exact_in_a_pid_namespace \
	task.c 's/find_vpid(pid)/find_pid_ns(pid, \&init_pid_ns)/; s/^#include <linux.pid.h>/&\n#include <linux\/pid_namespace.h>/'
defence 18 only-listed-tasks bdx-metal@6.1 task.exact_beside_a_busy_neighbour \
	task.c 's/else if (c->counted)/else if (false)/'
defence 18 follow-children bdx-metal@6.1 task.exact_in_200_threads_and_children \
	task.c 's/= inherits ?/= false ?/'
defence 18 flag-a-full-table bdx-metal@6.1 task.full_table_is_flagged \
	task.c 's/pmcmod_work_flag(work, PMCMOD_COUNT_INCOMPLETE)/(void)0/'

defence 19 fold-before-rotating bdx-metal+steady-clock@6.1 stat_sets.estimates_are_within_3_percent \
	cpu.c '/^static enum hrtimer_restart cpu_tick/,/^}/{/pmcmod_cpu_check/d}'
defence 19 planned-slots bdx-metal@6.1 access.a_third_offcore_value_is_refused \
	plan/x86_set.c 's/req->events\[i\].extra != req->events\[index\].extra/false/'

defence 20 sequence-number bdx-metal@6.1 region_long.ten_million_reads_under_migration_after_perf \
	cpu.c '/record->seq++/d'
