# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for pmcctl. Commands, options, models and events all come from pmcctl itself.

# The events of the model that the command line names. The word may hold a list.
_pmcctl_events() {
	local word=${2##*[,\{]} model=() i

	for ((i = 2; i < COMP_CWORD - 1; i++)); do
		[[ ${COMP_WORDS[i]} == --model ]] || continue
		[[ ${COMP_WORDS[i + 1]} != = ]] || ((i++))
		model=(--model "${COMP_WORDS[i + 1]}")
	done
	mapfile -t COMPREPLY < <("$1" list "${model[@]}" -- "$word*" 2>/dev/null |
		awk -v before="${2%"$word"}" '/^  [^ ]/ && !seen[$1]++ { print before $1 }')
}

_pmcctl() {
	local word=$2 previous=$3 words

	COMPREPLY=()
	if [[ $word == = ]]; then
		word=
	elif [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	fi

	case $COMP_CWORD:${COMP_WORDS[1]}:$previous:$word in
	1:*) words=$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') ;;
	*:--env:*) words='metal guest kvm powervm vmware hyperv xen' ;;
	*:--smt:*) words='on off' ;;
	*:--core-type:*) words='cpu_core cpu_atom cpu_lowpower' ;;
	*:--model:*) words=$("$1" info --model= 2>&1 | sed -n 's/.* one of: \(.*\)\.$/\1/p') ;;
	*:--catalog:* | *:--events-file:* | *:-C:* | *:--cpu:*) return ;;
	*:*:*:-*) words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -o -- '--[a-z][a-z-]*') ;;
	*:explain:* | *:plan:* | *:program:* | *:stat:-[eM]:* | *:stat:--event:* | *:stat:--metrics:* | \
		*:record:-e:* | *:record:--event:*)
		_pmcctl_events "$1" "$word"
		return
		;;
	*) return ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word" | sort -u)
}

complete -o default -F _pmcctl pmcctl
