# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For ./compare and ./access-table: access reports of the lab's machines, as $REPORTS/PROFILE.json.

REPORTS=$OUT/reports

has_real_kvm() {
	[[ " $(kvm_profiles) " == *" $1-kvm "* ]]
}

# run_probe FILE SETTING...: boots a machine with these settings, and saves what its probes print.
run_probe() {
	local file=$1

	shift
	mkdir -p "$REPORTS"
	env FILES='' HOST='' FAULT='' BUILD=product RUN="$LAB/guest/probe.sh" "$@" "$LAB/boot" >"$file" ||
		die "the probe failed with $1: $(<"$file")"
}

# probe PROFILE [FAULT]
probe() {
	run_probe "$REPORTS/$1.json" PROFILE="$1" FAULT="${2-}"
}

# probe_with_kvm CPU: one boot gives the reports of CPU-metal, as the host, and of CPU-kvm.
probe_with_kvm() {
	local both=$REPORTS/$1.both

	run_probe "$both" PROFILE="$1-kvm" HOST="$LAB/guest/probe.sh"
	"$LAB/enter" jq -s '.[0]' "$both" >"$REPORTS/$1-metal.json"
	"$LAB/enter" jq -s '.[1]' "$both" >"$REPORTS/$1-kvm.json"
	rm "$both"
}
