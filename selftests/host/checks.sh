# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For shell tests of pmcctl: a scratch folder, an empty default catalog, and one check a line.

# shellcheck source=/dev/null
. ./ktap_helpers.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_DATA_HOME=$scratch/home
ktap_print_header

# is NAME EXPECTED ACTUAL
is() {
	if [ "$2" = "$3" ]; then
		ktap_test_pass "$1"
	else
		printf 'expected: %s\n  actual: %s\n' "$2" "$3" | sed 's/^/# /'
		ktap_test_fail "$1"
	fi
}

# query FILTER COMMAND ARGUMENT...: jq's view of what pmcctl says, on one line.
query() {
	local filter=$1

	shift
	pmcctl "$@" --json | jq -r "$filter" | paste -sd' '
}

finish() {
	ktap_set_plan $((KTAP_TESTNO - 1))
	ktap_finished
}
