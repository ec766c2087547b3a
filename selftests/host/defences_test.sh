#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The list behind "make test-defences" keeps up with the module's source and the tests' names.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

is "each defence can still be taken out" "" \
	"$(LAB_OUT=$scratch ONLY='' "$PMCMOD_SRC/selftests/lab/defences/run" --check 2>&1)"

numbers=() unknown=''
defence() {
	numbers+=("$1")
	grep -Eq "[( ]${4##*.}\)$" "$PMCMOD_SRC/selftests/kernel/${4%%.*}_test.c" || unknown+=" $4"
}
# shellcheck source=selftests/lab/defences/list.sh
. "$PMCMOD_SRC/selftests/lab/defences/list.sh"
is "each names a test case" "" "$unknown"
is "each failure has a defence" "$(sed -n 's/^| \([0-9]*\) |.*/\1/p' "$PMCMOD_SRC/docs/dev/failures.md")" \
	"$(printf '%s\n' "${numbers[@]}" | uniq)"

finish
