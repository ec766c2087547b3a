# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each target's first inputs, from the project's fixtures. seeds_TARGET runs in a scratch folder
# that has a copy of selftests/host/data.

HOST=$TOP/selftests/host

# seed MODEL: makes an input of standard input.
seed() {
	{ echo "$1" && cat; } >seed
	mv seed "corpus/$(cksum <seed | tr ' ' -)"
}

# seed_files MODEL FILE...
seed_files() {
	local file

	for file in "${@:2}"; do
		seed "$1" <"$file"
	done
}

seeds_events() {
	local model text

	sed -nE 's/^\s*(ROW\(|\{ )"([a-z0-9-]+)", "(([^"\\]|\\.)*)".*/\2 \3/p' "$HOST/parse_test.c" |
		while read -r model text; do
			printf %b "${text//\\\"/\"}" | seed "$model"
		done
}

seeds_events_file() {
	local model text

	sed -nE 's/^\s*\{ "(([^"\\]|\\.)*)".*/\1/p' "$HOST/events_file_test.c" |
		while read -r text; do
			for model in skl adl zen3 power9; do
				printf %b "${text//\\\"/\"}" | seed $model
			done
		done
}

seeds_json() {
	local model

	for model in bdx lnl zen3 power9; do
		seed_files $model import/perfmon/*/events/*.json import/pmu-events/arch/*/*/*.json
		seed_files $model metrics/*.json
	done
}

seeds_mapfile() {
	local model

	for model in bdx adl zen3 power9; do
		seed_files $model import/perfmon/mapfile.csv import/pmu-events/arch/*/mapfile.csv
	done
}

seeds_oprofile() {
	local model folder

	for model in bdx zen3 power8; do
		for folder in import/oprofile/*/*; do
			cat "$folder/unit_masks" <(printf '\f') "$folder/events" | seed $model
		done
	done
}

seeds_table() {
	local model

	for model in bdx spr power8 power10; do
		head -n 40 "$TOP/events/tables/$model.txt" | seed $model
	done
}

seeds_metric() {
	local model file

	for model in bdx spr zen4 power9; do
		for file in "$TOP"/events/metrics/*.txt; do
			{ cat "$TOP/events/metrics/cores.txt" && sed '1,/^pmcctl-metrics/d;50q' "$file"; } |
				seed $model
		done
		head -60 "$TOP/events/linux-metrics/$model.txt" | seed $model
	done
}

seeds_recording() {
	printf 'ffffffff81%s T %s\n' 000000 _text 000100 entry >kallsyms
	seed_files bdx recording-v1.data
	PYTHONPATH=$TOP/selftests/common python3 -B - <<-END
		from recording import *
		made = Recording(b"cycles", b"instructions")
		made.mmap(KERNEL_PID, 1 << 63, 4096, b"[kernel.kallsyms]_text", offset=1 << 63)
		made.mmap(KERNEL_PID, 3 << 62, 4096, b"/lib/a-b.ko")
		made.mmap(7, 4096, 4096, b"/kallsyms", b"id")
		made.fork(7, 8, 8, 1)
		made.comm(8, b"app", time=2, is_exec=True)
		made.lost(1)
		made.throttle()
		made.samples(2, 7, 1 << 63, [CONTEXT_KERNEL, 1 << 63, 3 << 62, CONTEXT_USER, 4096], mode=KERNEL)
		made.samples(1, 8, 4096, event=1)
		for finished in False, True:
		    with open(f"corpus/{finished}", "wb") as file:
		        file.write(b"bdx\n" + made.contents(finished))
	END
}

seeds_report() {
	seed_files bdx report-*.json
}

# Some of each model's events, alone and in fours, as plan_fuzz.c's struct request.
seeds_plan() {
	local model table

	for model in bdx skx spr adl:adl-atom lnl:lnl-core nvl:nvl-core amd-generic power{8,9,10}; do
		table=$TOP/events/tables/${model#*:}.txt
		[ "$model" != amd-generic ] || model=zen4
		perl -sne '
			next if !/^\S+ 0x(\w+)(?: extra=0x(\w+))?/ || $seen++ % 37;
			push @events, pack("Q4", hex $1, hex $2);
			for my $nr (1, 4) {
				open my $out, ">", "corpus/$model-$.-$nr" or die;
				print $out "$model\n", pack("x8"), @events[-$nr .. -1];
			}' -- -model="${model%:*}" "$table"
	done
}
