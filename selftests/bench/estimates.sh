#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# estimates.sh: how far pmcctl's and perf's estimates are from the same work counted all of the time.
# It runs as root on a Broadwell, in a folder with phases and pmcmod.ko, which is not loaded.

set -eu
runs=40
# Twenty events for four general counters
others=r01d1:u,r02d1:u,r04d1:u,r08d1:u
events=branches:u,r10d1:u,r20d1:u,r40d1:u,$others,$others,$others,$others

echo 0 >/proc/sys/kernel/nmi_watchdog
insmod pmcmod.ko

# branches TOOL EVENTS SEED: the count, and the last column but one, which is pmcctl's margin.
branches() {
	"$1" stat -x, -o result -e "$2" ./phases "$3" >kind
	awk -F, '$3 == "branches:u" { print $1, $(NF - 1) + 0 }' result
}

for seed in $(seq $runs); do
	truth=$(branches pmcctl branches:u "$seed")
	ours=$(branches pmcctl $events "$seed")
	perfs=$(branches perf $events "$seed")
	echo "$(cut -d' ' -f1 kind) ${truth% *} $ours ${perfs% *}"
done | sort | awk -v runs=$runs '
	function error(count) { return 100 * (count > $2 ? count - $2 : $2 - count) / $2 }
	function add(kind) {
		n[kind]++
		ours[kind] += error($3)
		perf[kind] += error($5)
		margin[kind] += $4
		within[kind] += error($3) * $2 <= $4 * $3
		if (error($3) > our_worst[kind])
			our_worst[kind] = error($3)
		if (error($5) > perf_worst[kind])
			perf_worst[kind] = error($5)
	}
	!($1 in n) { kinds[++nr] = $1 }
	{ add($1); add("all") }
	END {
		kinds[++nr] = "all"
		printf "%-15s %4s  %19s  %19s  %11s  %s\n", "Work", "Runs", "pmcctl: mean, worst",
			"perf: mean, worst", "Mean margin", "Within it"
		for (i = 1; i <= nr; i++) {
			k = kinds[i]
			printf "%-15s %4d  %9.2f%% %7.2f%%  %9.2f%% %7.2f%%  %10.2f%%  %9d\n", k, n[k], ours[k] / n[k],
				our_worst[k], perf[k] / n[k], perf_worst[k], margin[k] / n[k], within[k]
		}
		held = n["all"] == runs && ours["all"] < 3 * runs && 10 * within["all"] >= 9 * runs
		print "Target: a mean error under 3%, and 9 in 10 within the margin" (held ? "" : "  MISSED")
		exit !held
	}'
