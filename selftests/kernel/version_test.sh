#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# pmcctl beside its own module, another release's, and none.

# shellcheck source=/dev/null
. ./checks.sh

if [ -z "${PMCMOD_KO-}" ]; then
	ktap_skip_all "needs PMCMOD_KO, the path of pmcmod.ko"
	exit "$KSFT_SKIP"
fi

# said ARGUMENT...: pmcctl's messages and exit status.
said() {
	pmcctl "$@" 2>&1
	echo "status $?"
}

ours=$(cat /sys/module/pmcmod/version)
is 'with its own module' "pmcctl $ours; pmcmod $ours
status 0" "$(said --version)"
is 'other commands are silent about it' 0 "$(said status | grep -c version)"

rmmod pmcmod
is 'with none' "pmcctl $ours; pmcmod is not loaded
status 0" "$(said --version)"

# The same module with other digits in its version, which is a string of its own or follows "=".
theirs=$(echo "$ours" | tr 0-9 1-90)
cp "$PMCMOD_KO" "$scratch/other.ko"
strings -t d "$PMCMOD_KO" | grep -E "^ *[0-9]+ (version=)?$ours\$" | while read -r offset text; do
	printf %s "${text%"$ours"}$theirs" |
		dd of="$scratch/other.ko" bs=1 seek="$offset" conv=notrunc 2>/dev/null
done
insmod "$scratch/other.ko"
is 'with another release' "pmcctl $ours; pmcmod $theirs, which differs: reload it
status 0" "$(said --version)"
is 'other commands say so once, and still work' \
	"pmcctl: note: pmcctl is version $ours but the loaded module is $theirs; reload it
status 0" "$(said status | grep -E 'version|^status')"
rmmod pmcmod
insmod "$PMCMOD_KO"

finish
