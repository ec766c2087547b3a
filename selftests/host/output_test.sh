#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What stat and read refuse before they look for the module, and the metrics in list.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

# refused TEXT ARGUMENT...: a usage error whose message has TEXT.
refused() {
	local text=$1 said status

	shift
	said=$(pmcctl "$@" 2>&1)
	status=$?
	is "refuses $*" "2 1" "$status $(grep -cF -- "$text" <<<"$said")"
}

refused 'one of --json' stat --csv --json true
refused 'one of --json' read --prometheus -x,
refused 'takes no -I' read --prometheus -I 100
refused 'one of -A' stat -A --per-core true
refused "not 'x3'" read --per-cache=x3
refused 'without quotes' stat -x '"' true
refused "not '0'" stat -I 0 true
refused "not '1x'" stat -p 1,1x
refused 'needs -I' read --interval-count 2
refused 'needs a command' stat --passes -a
refused 'does not go with -r' stat -r 2 -I 100 true
refused 'not both' stat -p 1 -t 1
is "stat's refusal is JSON, on stderr" usage "$(pmcctl stat --json -r x 2>&1 >/dev/null | jq -r .reason)"

is "a formula" "PM_LD_MISS_L1 + PM_ST_MISS_L1" \
	"$(query '.metrics[].formulas.cpu' list --model power9 PAPI_L1_DCM)"
is "a group" "frontend_bound bad_speculation backend_bound retiring smt_contention" \
	"$(query '.metrics[].name' list --model zen4 topdown)"
is "another CPU's metric" "" "$(query '.metrics[].name' list --model zen3 frontend_bound)"
is "a guest's lack" "false not-exposed" \
	"$(query '.metrics[] | .available, .reason' list --model bdx --env kvm llc_miss_rate)"

finish
