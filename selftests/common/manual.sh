# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The manual's examples. Each is a "console" block of commands and what they print. Those of a block
# under <!-- lab: PROFILE --> need the module, and follow "# ". The others follow "$ ".

# examples PAGE [PROFILE]: the numbers of the lines where that machine's examples start.
examples() {
	awk -v wanted="${2-}" '
		/^```console/ && profile == wanted { print NR + 1 }
		{ profile = /^<!-- lab: / ? $3 : "" }' "$1"
}

# example PAGE LINE
example() {
	awk -v first="$2" 'NR >= first { if (/^```/) exit; print }' "$1"
}

# replay PROMPT: runs the commands of the example on standard input, and prints it afresh.
replay() {
	grep "^[$1] " | while read -r typed; do
		printf '%s\n' "$typed"
		(eval "${typed#? }") </dev/null 2>&1
	done
}
