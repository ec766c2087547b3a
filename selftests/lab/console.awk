# SPDX-License-Identifier: GPL-2.0
# Reads a guest's console: the script's output goes to stdout, and the verdict is the exit status.
#
# The kernel may print in the middle of a script's line. Its own lines carry a level and a time,
# and only they end in a carriage return. With has_guest, the machine is a KVM host, whose script
# passes on its guest's console.

BEGIN {
	KERNEL_LINE = "<[0-9]+>\\[ *[0-9]+\\.[0-9]+\\] .*\r$"
	# Faults that leave the kernel untainted.
	TROUBLE = "BUG:|Call Trace:|unchecked MSR access|NMI received for unknown reason|" \
		  "detected stall|blocked for more than"
	# Set by a write through msr.ko, and by loading an unsigned module from outside the tree.
	OUR_TAINT = or(lshift(1, 2), lshift(1, 12), lshift(1, 13))
}

function complain(text) {
	print "lab: " text >"/dev/stderr"
	failed = 1
}

function kernel_line(text) {
	sub(/^<[0-9]+>/, "", text)
	sub(/\r$/, "", text)
	kernel[++lines] = text
	if (!first_bad && text ~ TROUBLE "|cut here|Oops|Kernel panic")
		first_bad = lines
	if (!trouble && text ~ TROUBLE)
		trouble = text
	if (text ~ /end Kernel panic/) {
		panic = 1
		exit
	}
}

# Whether the line holds this end marker. If so, sets status and adds to taint, which follow it.
function is_end(text, end_marker,	at, result) {
	at = index(text, end_marker " end ")
	if (!at)
		return 0
	printf "%s", substr(text, 1, at - 1)
	split(substr(text, at), result, " ")
	status = result[3]
	taint = or(taint, result[4])
	return 1
}

function script_line(text) {
	if (is_end(text, marker)) {
		ended = 1
		exit
	}
	if (is_end(text, marker "-guest"))
		guest_ended = 1
	else
		print text
	fflush()
}

function why_no_end(	line, text) {
	while ((getline line <errors) > 0)
		text = text "\n" line
	if (text ~ /timeout: sending signal/)
		return "timed out after " timeout " s (TIMEOUT sets the limit)"
	return "the machine stopped before the script's end marker" text
}

function show_kernel_log(	i, from) {
	from = first_bad ? first_bad - 3 : lines - 20
	if (from < 1)
		from = 1
	for (i = from; i <= lines && i < from + 80; i++)
		print kernel[i] >"/dev/stderr"
}

{
	print >logfile
	fflush(logfile)
	if (match($0, KERNEL_LINE)) {
		partial = partial substr($0, 1, RSTART - 1)
		kernel_line(substr($0, RSTART))
		next
	}
	if (begun)
		script_line(partial $0)
	else
		begun = index(partial $0, marker " begin")
	partial = ""
}

END {
	fflush()
	if (panic)
		complain("the kernel panicked")
	else if (!ended)
		complain(why_no_end())
	else if (or(taint, OUR_TAINT) != OUR_TAINT)
		complain("the kernel warned or is tainted (flags " taint ")")
	else if (trouble)
		complain("the kernel reported: " trouble)
	else if (has_guest && !guest_ended)
		complain("the guest did not reach its script's end marker")
	if (failed)
		show_kernel_log()
	if (status)
		complain("the script exited with status " status)
	exit failed
}
