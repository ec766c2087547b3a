# SPDX-License-Identifier: GPL-2.0
# zsh complete.zsh LINE...: types each line and a tab into an interactive zsh, and prints the result.

zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'autoload -U compinit; compinit -u -D; bindkey -e'
zpty -w shell 'show() { print -r -- "<<"$BUFFER">>"; BUFFER= }; zle -N show; bindkey ^T show'
zpty -w shell 'print RE""ADY'
zpty -r shell output '*READY*'
for line; do
	zpty -wn shell $line$'\t\C-t'
	zpty -r shell output '*<<pmcctl*>>*'
	print -r -- ${${output##*<<}%%>>*}
done
zpty -d shell
