#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What all of pmcctl's commands have in common, and that the manual and the completion agree with them.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

commands=$(pmcctl --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
is "the commands" "compare explain import info list markers plan probe program read record release report reset start stat status stop" \
	"$(sort <<<"$commands" | paste -sd' ')"

for command in $commands; do
	is "$command --help" "0 Usage: pmcctl $command" \
		"$(pmcctl "$command" --help >"$scratch/help"; echo $?) $(head -1 "$scratch/help" | cut -d' ' -f1-3)"
	is "$command refuses an unknown option, in JSON" "2 usage" \
		"$(pmcctl "$command" --wombat --json >"$scratch/out" 2>&1; echo $?) $(jq -r .reason "$scratch/out")"
done
is "help COMMAND" "$(pmcctl plan --help)" "$(pmcctl help plan)"
is "an unknown core type" usage "$(query .reason import --model adl --core-type atom /dev/null)"
is "an unknown command" "false usage" "$(query '.ok, .reason' wombat)"
is "a full disk is a failure" 1 "$(pmcctl info --model bdx >/dev/full 2>/dev/null; echo $?)"

for bad in '' 1- -1 3-1 1,,2 8192 0x1 1:2; do
	is "'$bad' is no list of CPUs" usage "$(query .reason program --cpu="$bad" cycles)"
done

is "an escape in the user's text does not reach the terminal" 0 \
	"$(pmcctl plan --model bdx $'\e[31m\xc2\x9b' 2>&1 | LC_ALL=C grep -c $'\e\\|\x9b')"
is "broken UTF-8 still gives JSON" false "$(query .ok plan --model bdx $'caf\xe9')"

is "info for a guest" "kvm pmc0 OFFCORE_RSP_0 OFFCORE_RSP_1" \
	"$(query '.env, .pmus[0].counters[0], .pmus[0].withheld[]' info --model bdx --env kvm)"

# Both print one option a line, with "=" if it takes a value. argp parses by the table that it prints.
help_options() {
	pmcctl "$1" --help | grep -oE '^ {2,6}(-[a-zA-Z]\b)?(, )?(--[a-z-]+=?)?' | grep -oE -- '-[a-zA-Z-]+=?' | sort
}

man_options() {
	awk -v command="$1" '
		/^\.S[HS]/ { applies = /^\.SS Every command/ || $0 ~ "^\\.SS.* " command "(,|$)" }
		applies && tag
		{ tag = /^\.TP/ }' "$PMCMOD_SRC/user/pmcctl/pmcctl.1" |
		sed 's/\\-/-/g' | grep -oE -- ' -[a-zA-Z-]+=?' | tr -d ' ' | sort
}

# completions WORD...: what bash offers for the last one.
completions() {
	local COMP_WORDS=(pmcctl "$@") COMP_CWORD=$# COMPREPLY

	_pmcctl pmcctl "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
	echo "${COMPREPLY[*]}"
}

# shellcheck source=user/completion/pmcctl.bash
. "$PMCMOD_SRC/user/completion/pmcctl.bash"
for command in $commands; do
	is "the man page has the options of $command" "$(help_options "$command")" "$(man_options "$command")"
	is "and so has the completion" "$(man_options "$command" | tr -d = | grep -e ^-- | sort | xargs)" \
		"$(completions "$command" -)"
done
examples=$(for command in $commands; do pmcctl "$command" --help | sed -n 's/^  pmcctl //p'; done)
is "each command's help has an example" "$(sort <<<"$commands")" "$(cut -d' ' -f1 <<<"$examples" | sort -u)"
# Without the module an example may be refused, but not for its usage. With it, some would never end.
[ -d /sys/module/pmcmod ] || is "no example is wrong usage" '' "$(cd "$scratch" && while read -r command arguments; do
	eval "pmcctl $command --json $arguments" 2>&1 </dev/null | grep '"reason": *"usage"' | grep -v 'give one of --json'
done <<<"$examples")"
is "no option is hidden from --help" '' "$(grep -rl OPTION_HIDDEN "$PMCMOD_SRC/user")"
is "the man page has every command" "$(sort <<<"$commands")" \
	"$(sed -n '/^.SH OFFLINE/,/^.SH EVENTS/{/^.TP/{n;p}}' "$PMCMOD_SRC/user/pmcctl/pmcctl.1" | cut -d' ' -f2 | sort)"
is "a model completes" "power10 power11 power12" "$(completions plan --model power1)"
is "an option completes" "--per-cache --per-cluster --per-core --per-die --per-node --per-socket" "$(completions read --per)"
is "a command completes" "read record release report reset" "$(completions re)"
is "a value completes" "vmware" "$(completions plan --env = v)"
is "an event completes, in a list and in any case" "cycles,L2_RQSTS.MISS" \
	"$(completions plan --model bdx cycles,l2_rqsts.mi)"
is "for the model named" "PM_L2_LD_MISS" "$(completions explain --model = power8 PM_L2_LD_MIS)"

finish
