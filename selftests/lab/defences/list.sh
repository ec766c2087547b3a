# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# The module's defences, numbered as in docs/dev/failures.md. Each entry reads:
#
#   defence NUMBER NAME MACHINE TEST[.VARIANT].CASE FILES SED-SCRIPT
#
# The script takes the defence out of those files, and the case must then fail. They are in kmod/
# unless they start with user/. A variant is of the fixture that the first word of TEST names.

defence 1 x86-reservation bdx-metal@6.1 sharing.perf_during_and_after \
	hw/x86_share.c 's/!reserve_evntsel_nmi(/false \&\& &/'
defence 1 power-trap power8-guest@6.12 sharing.perf_during_and_after \
	hw/power_claim.c 's/^\theld = .*/\theld = ERR_PTR(-ENOENT);\n\treserve_pmc_hardware(NULL);/
		s/^\tif (!IS_ERR(held))/\trelease_pmc_hardware();\n&/
		s/^#include <linux.pm_qos.h>/&\n#include <asm\/pmc.h>/'
defence 1 intel-v6-yield lnl-metal@latest sharing.perf_first \
	hw/x86_share.c 's/pmu->version < 6/true/'
defence 1 stale-overflow zen4-metal@latest wrap.an_overflow_that_another_tool_causes_is_cleared \
	regs.c 's/regs->damaged && pmcmod_hw.clear_overflow/false/'

defence 2 try-before-installing bdx-metal@6.1 unwind.each_write_on_each_cpu_can_fault \
	smp.c 's/err = try_schedules(session, refusal);/err = false ? try_schedules(session, refusal) : 0;/'
defence 2 undo-the-writes bdx-metal@6.1 unwind.each_write_on_each_cpu_can_fault \
	regs.c 's/while (written--)/while (false)/'
defence 2 release-the-claim bdx-metal@6.1 unwind.each_write_on_each_cpu_can_fault \
	smp.c 's/^\t\trelease_claim(config);/\t\t(void)0;/'
defence 2 free-on-failure power9-guest@debug unwind.each_allocation_of_a_lease_can_fail \
	lease.c '/^\t\tkfree(lease);/d'

defence 3 cancel-the-timer bdx-metal@6.1 lifetime.unloading_stops_timers_and_hooks \
	cpu.c 's/hrtimer_cancel(&cpu->timer)/(void)0/'
defence 3 remove-the-hooks bdx-metal@6.1 lifetime.unloading_stops_timers_and_hooks \
	scope/hooks.c '/^\tpmcmod_hooks_unregister/d'

defence 4 dump-holds-module bdx-metal@6.1 netlink.a_stalled_dump_outlives_its_session \
	netlink/netlink.c '/\.module = THIS_MODULE/d'

defence 5 lease bdx-metal@6.1 lifetime.sigkill_frees_the_pmu_while_the_workload_lives \
	lease.c '/pmcmod_session_end_lease/d'

defence 6 ports-own-nothing bdx-metal@6.1 lifetime.a_port_owns_nothing \
	netlink/netlink.c 's/^\treturn !netlink_capable(skb, CAP_PERFMON).*/\tstatic u32 port;\nif (port == NETLINK_CB(skb).portid) return false;\n port = NETLINK_CB(skb).portid;\n&/'

mapping=lifetime.a_mapping_outlives_its_descriptor_and_session
defence 7 file-holds-module bdx-metal@6.1 $mapping lease.c '/\.owner = THIS_MODULE/d'
defence 7 not-inherited bdx-metal@6.1 $mapping lease.c 's/VM_DONTCOPY | //'
defence 7 never-writable bdx-metal@6.1 $mapping lease.c 's/VM_MAYWRITE | //'

defence 8 update-at-offline bdx-metal@6.1 hotplug.offline_keeps_the_total_and_online_counts_on \
	smp.c '/^static int cpu_goes_offline/,${/pmcmod_cpu_halt/d}'
defence 8 program-at-online bdx-metal@6.1 hotplug.a_cpu_that_was_never_seen_joins_in \
	smp.c '/^\tpmcmod_cpu_resume(cpu);/d'
defence 8 leave-offline-cpus power9-guest@debug hotplug.a_session_can_end_while_its_cpu_is_offline \
	scope/hooks.c 's/if (!cpu_online(cpu))/if (false)/'
defence 8 rows-for-late-cpus bdx-metal@6.1 differential.a_count_marked_ok_is_the_known_count \
	user/pmcctl/output/results.c 's/return results_add_cpus(results, &cpus, err)/return 0/
		s/if (shows_cpu(results, raw->cpu)/& \&\& raw->cpu < results->aggr.room \&\& results->aggr.by_cpu[raw->cpu]/'

defence 9 sleep-notifier bdx-metal+can-sleep@6.1 suspend.wiped_registers_are_programmed_again \
	pm.c 's/pmcmod_smp_suspend(event/(void)(event/'

defence 10 no-interrupt-bit bdx-metal@6.1 interrupt.no_accepted_code_arms_an_interrupt \
	plan/x86_set.c 's/slot->code | X86_ENABLE/& | BIT_ULL(20)/'

defence 11 raw-lock bdx-metal@debug lifetime.a_fork_storm_is_counted_whole \
	scope/task_table.c 's/raw_spin/spin/; s/RAW_SPINLOCK/SPINLOCK/'

defence 12 masked-delta power8-guest@latest wrap.fifteen_seconds_of_cycles \
	totals.h 's/(now - base) & mask/now - base/'
defence 12 timely-update power8-guest@latest wrap.fifteen_seconds_of_cycles \
	cpu.c 's/period = min(turn->schedule->check_ns.*/period = 25 * NSEC_PER_SEC;/'
defence 12 late-update-flag power8-guest@latest wrap.a_late_timer_is_flagged \
	context.h 's/elapsed > ctx->safe_ns/false/'

defence 13 read-back bdx-metal@6.1 sharing.another_agent_keeps_its_setting \
	regs.c 's/intact = controls_are_intact(regs)/& || true/'
defence 13 plausible-gain bdx-metal@6.1 sharing.a_zeroed_counter_is_noticed \
	regs.c 's/if (div_u64(gains/if (false \&\& div_u64(gains/'
defence 13 flush-dirty-counters bdx-metal@6.1 region.a_first_visit_to_a_cpu_after_perf_loses_nothing \
	hw/x86.c '/\.prepare = /d'

defence 14 safe-accessors bdx-metal@6.1 unwind.each_write_on_each_cpu_can_fault \
	hw/x86.h 's/wrmsr_safe(\(.*\)) ?/({ wrmsr(\1); 0; }) ?/'
defence 14 check-each-write bdx-metal@6.1 unwind.each_write_on_each_cpu_can_be_dropped \
	regs.c 's/if (!reg_holds(regs, reg))/if (false)/'
defence 14 probe-for-a-pmu zen4-guest+no-vpmu@latest nopmu.refuses_to_count \
	hw/x86.c 's/!reg_works(pmu, PMC_REG_EVTSEL/false \&\& &/'

defence 15 probed-privilege power8-guest@latest access.power_l2_selector \
	hw/power.c 's/\(env\|companions\) = pmcmod_power_is_hypervisor()/\1 = true/'
defence 15 restore-mmcrc power8-metal@latest access.power_l2_selector \
	hw/power_core.c 's/if (!((now ^ hold->fields.value) & unused))/if (false)/'

defence 16 in-use-flag power8-guest@latest program.privilege_filters_reach_the_registers \
	hw/power.c '/^\tppc_enable_pmcs();/d'
defence 16 watch-the-flag power8-guest@latest sharing.a_disabled_perf_event_spoils_no_count_unseen \
	hw/power.c 's/return in_use_flag() && /return /'

defence 17 check-commands bdx-metal@6.1 permission.nobody \
	netlink/netlink.c 's/err = pmcmod_netlink_admit(.*/err = 0;/'
defence 17 check-dumps bdx-metal@6.1 permission.nobody \
	netlink/dump.c 's/err = pmcmod_netlink_admit(.*/err = 0;/'
defence 17 check-the-device bdx-metal@6.1 permission.nobody \
	lease.c 's/!perfmon_capable()/false/'
defence 17 initial-namespace bdx-metal@6.1 permission.root_of_a_user_namespace \
	netlink/netlink.c 's/netlink_capable(skb, /ns_capable(current_user_ns(), /g'
defence 17 check-the-owner bdx-metal@6.1 permission.perfmon_lacks_other_users_sessions \
	netlink/netlink.c 's/!uid_eq(session->owner, current_euid())/false/'
defence 17 restrict-members bdx-metal@6.1 group.a_member_gets_nothing_else \
	group.c 's/if (!(event->flags & PMCMOD_EVENT_NO_KERNEL))/if (false)/'
defence 17 own-tasks-only bdx-metal@6.1 group.a_member_counts_only_tasks_that_it_could_debug \
	group.c 's/return pmcmod_task_is_dumpable(task);/return true;/'
defence 17 stop-at-set-id bdx-metal@6.1 group.counting_stops_at_a_set_id_program \
	scope/hooks.c 's/!exec->setid ||/true ||/'
defence 17 limit-the-rings bdx-metal@6.1 group.rings_count_against_a_member_until_they_are_freed \
	quota.c 's/usage->bytes += lease->quota_bytes/(void)0/'

defence 18 retire-dead-tasks bdx-metal@6.1 lifetime.successors_of_dead_tasks_are_not_counted \
	scope/hooks.c 's/prev_state & TASK_DEAD/false/'
defence 18 senders-namespace bdx-metal@6.1 task.exact_in_a_pid_namespace \
	scope/task.c 's/find_vpid(pid)/find_pid_ns(pid, \&init_pid_ns)/; s/^#include <linux.pid.h>/&\n#include <linux\/pid_namespace.h>/'
defence 18 only-listed-tasks bdx-metal@6.1 task.exact_beside_a_busy_neighbour \
	scope/hooks.c '/void follow_task(/,/^}/s/^\tleave_contexts(/\tif (refresh)\n\t&/'
defence 18 follow-children bdx-metal@6.1 task.exact_in_200_threads_and_children \
	scope/task_table.c 's/!(session->config.flags & PMCMOD_SESSION_INHERIT)/true/'
defence 18 flag-a-full-table bdx-metal@6.1 task.full_table_is_flagged \
	scope/task_table.c 's/pmcmod_session_flag(session, PMCMOD_COUNT_INCOMPLETE)/(void)0/'

defence 19 settle-before-rotating bdx-metal+steady-clock@6.1 stat_sets.estimates_are_within_3_percent \
	cpu.c '/^static enum hrtimer_restart on_tick/,/^}/{/settle_windows/d}'
defence 19 planned-slots bdx-metal@6.1 access.a_third_offcore_value_is_refused \
	plan/x86_set.c 's/req->events\[i\].extra != req->events\[index\].extra/false/'

defence 20 sequence-number bdx-metal@6.1 region_long.ten_million_reads_under_migration_after_perf \
	context.h '/record->seq++/d'

defence 21 throttle bdx-metal@6.1 sampling_harm.exclusive.a_period_of_one_is_throttled \
	sample/nmi.c 's/if (burst_ns >= least_ns)/if (true)/'

defence 22 claim-our-own bdx-metal@6.1 sampling.exclusive.a_loop_gets_its_samples \
	sample/nmi.c 's/handled += serve_sampler/serve_sampler/'
defence 22 claim-no-other bdx-metal@6.1 sampling_harm.exclusive.a_foreign_nmi_is_not_swallowed \
	sample/nmi.c 's/^\t\tpmcmod_overflow_unmask();/&\n\t\thandled++;/'

defence 23 user-address bdx-metal@6.1 sampling_harm.exclusive.user_mode_samples_hold_no_kernel_address \
	sample/sampler.c 's/if (!(event_flags & PMCMOD_EVENT_NO_KERNEL))/if (true)/'

defence 24 full-ring bdx-metal@6.1 sampling.exclusive.a_full_ring_counts_what_it_loses \
	sample/ring.c 's/unlikely(used > size - bytes)/false/'
defence 24 charge-the-owner bdx-metal@6.1 sampling_harm.exclusive.rings_are_charged_to_their_owner \
	sample/ring.c 's/PMCMOD_GFP_BULK | __GFP_ZERO/GFP_KERNEL | __GFP_ZERO/'

defence 25 sample-at-online bdx-metal@6.1 sampling_harm.exclusive.a_cpu_that_returns_is_sampled_again \
	sample/nmi_session.c 's/^\tif (!set)$/\tif (!set || sampler->counts->value)/'
defence 25 reopen-at-online bdx-metal@6.1 sampling_harm.shared.a_cpu_that_returns_is_sampled_again \
	sample/perf.c 's/^\treturn s->stale;/\treturn false;/'

defence 26 keep-frames-off bdx-metal@6.1 sampling.exclusive.a_count_beside_it_is_right_or_flagged \
	sample/nmi_session.c 's/^\t\t\tper_cpu(pmcmod_cpus, cpu).busy |= .*/\t\t\tper_cpu(pmcmod_cpus, cpu).busy = 0;/
		s/pmcmod_plan_around(&pmu, unusable,/pmcmod_plan_around(\&pmu, 0,/'

defence 27 try-the-interrupt bdx-metal@6.1 sampling_harm.exclusive.missing_interrupts_do_not_go_unnoticed \
	sample/nmi_session.c 's/if (trial->plans\[set->pmu\].nr_events)/if (false)/'
