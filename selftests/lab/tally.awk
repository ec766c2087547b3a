# SPDX-License-Identifier: GPL-2.0
# Reads the table of skips, then one run's nested KTAP. Prints what failed, and last the numbers
# of cases that passed, failed and were skipped. "run" names the run and "status" is its exit status.

function matches(text, pattern) {
	gsub(/[.+]/, "[&]", pattern)
	gsub(/\*/, ".*", pattern)
	return text ~ "^(" pattern ")$"
}

function should_skip(test,	pattern) {
	for (pattern in skips)
		if (matches(test, pattern))
			return 1
	return 0
}

function fail(test, why) {
	printf "FAIL %s %s%s\n%s", run, test, why ? ": " why : "", details
	failed++
	program_failed = 1
}

function judge(test, ok, skip) {
	if (!ok)
		fail(test)
	else if (skip && !should_skip(test))
		fail(test, "skipped, but selftests/lab/skips does not list it (" reason ")")
	else if (!skip && should_skip(test))
		fail(test, "ran, but selftests/lab/skips lists it")
	else if (skip)
		skipped++
	else
		passed++
	details = ""
}

FILENAME == ARGV[1] {
	listed = 0
	for (i = 2; i <= NF && $1 !~ /^#/; i++)
		if ($i ~ /^!/ ? matches(run, substr($i, 2)) : matches(run, $i))
			listed = $i !~ /^!/
	if (listed)
		skips[$1]
	next
}

/^  # Subtest: / {
	program = $3
	sub(/_test$/, "", program)
	planned = -1
	cases = program_failed = 0
	details = ""
	next
}

/^  1\.\.[0-9]+/ {
	planned = substr($1, 4) + 0
	reason = $0
	next
}

/^  (not )?ok / {
	name = reason = $0
	sub(/^  (not )?ok [0-9]* *(- )?/, "", name)
	sub(/ *#.*/, "", name)
	sub(/^[^#]*#? */, "", reason)
	cases++
	judge(program ":" name, $1 == "ok", reason ~ /^SKIP/)
	next
}

/^(not )?ok / {
	if (!cases && $1 == "ok" && (/# SKIP/ || reason ~ /# SKIP/))
		judge(program ":all", 1, 1)
	else if ($1 != "ok" && !program_failed)
		fail(program, $NF)
	else if ($1 == "ok" && (cases != planned || !cases))
		fail(program, "its plan does not match its " cases " results")
	details = program = ""
	next
}

!/^  # +(RUN|OK) |^(KTAP|1\.\.|# .* took |lab: booting)|^  TAP version/ {
	details = details "    " $0 "\n"
}

END {
	if (status && (!failed || details !~ /^(    lab: (the script exited|.*its console is).*\n)*$/))
		fail(program ? program : "run", "did not end cleanly")
	print passed + 0, failed + 0, skipped + 0
}
