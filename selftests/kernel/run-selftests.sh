#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# run-selftests.sh [DIR]: runs the selftests installed beside this script, and saves their results
# and this machine's access report in DIR (default: pmcmod-HOST). Exits with 1 if a test failed,
# and with 2 if it could not run them.

fail() {
	echo "run-selftests.sh: $*" >&2
	exit 2
}

tests=$(dirname "$(realpath "$0")")
results=${1:-pmcmod-$(uname -n)}
PATH=$tests:$PATH

case $results in -*) fail "usage: run-selftests.sh [DIR]" ;; esac
[ "$(id -u)" = 0 ] || fail "the tests need root"
[ -d /sys/module/pmcmod ] || modprobe pmcmod || fail "load pmcmod.ko first"
mkdir -p "$results" || exit 2

# The report comes first, so that a test that hangs the machine cannot lose it.
pmcctl probe -o "$results/report.json" || fail "the probe failed"
rm -f /run/pmcctl/findings.json
sync
run-tests "$tests" | tee "$results/selftests.ktap"
# The tests leave no findings behind, but later sessions should have them.
pmcctl probe >/dev/null 2>&1

echo "The results are in $results. To compare: pmcctl compare $results/report.json OTHER/report.json"
grep -q '^ok ' "$results/selftests.ktap" && ! grep -q '^not ok ' "$results/selftests.ktap"
