#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""report_bench.py USAGE PMCCTL PERF...: pmcctl report beside each perf's, on a million samples."""

import random
import re
import shlex
import subprocess
import sys
import tempfile

from recording import CONTEXT_USER, Recording

MILLION = 1000000
BASE = 0x7f0000000000
THREADS = 8
ROUND = 10000
RUNS = 3

usage, pmcctl, *perfs = sys.argv[1:]
missed = False


def make(stacks):
    """The samples fall into pmcctl's own functions, a few of which get most."""
    chance, recording = random.Random(1), Recording(stacks=stacks)
    symbols = subprocess.check_output(["nm", "-S", pmcctl], text=True)
    functions = [(BASE + int(start, 16), int(size, 16)) for start, size in re.findall(r"(\w+) (\w+) [tT] ", symbols)]
    paths = [(function, [start + 1 for start, _ in chance.choices(functions, k=9)]) for function in functions * 3]
    weights = [1 / rank for rank in range(1, len(paths) + 1)]

    recording.mmap(7, BASE, 1 << 24, pmcctl.encode())
    for tid in range(7, 7 + THREADS):
        recording.comm(7, b"app", tid=tid)
    for time, ((start, size), callers) in enumerate(chance.choices(paths, weights, k=MILLION), 1):
        ip = start + chance.randrange(size)
        recording.samples(1, 7, ip, [CONTEXT_USER, ip, *callers], tid=7 + time % THREADS, time=time)
        if time % ROUND == 0:
            recording.end_round()
    return recording


def save(recording):
    file.seek(0)
    file.truncate()
    file.write(recording.contents())
    file.flush()


def measure(command, number=RUNS):
    """The least time and memory of some runs"""
    line = [usage, *shlex.split(command), "-i", file.name]
    runs = [subprocess.check_output(line, stderr=subprocess.DEVNULL).split() for _ in range(number)]
    return [min(float(run[i]) for run in runs) for i in range(2)]


def row(work, ours, peer_name, peer, most):
    global missed
    ratios = [ours[i] / peer[i] for i in range(2)]
    held = all(ratio < limit for ratio, limit in zip(ratios, most))
    missed |= not held
    print(f"{work:28} {ours[0]:6.2f} s {ours[1] / 1024:6.1f} MiB  {peer_name:14} {peer[0]:6.2f} s "
          f"{peer[1] / 1024:6.1f} MiB  ratios {ratios[0]:.3f}, {ratios[1]:.3f}{'' if held else '  MISSED'}", flush=True)


def beside_perf(work, options, peers, number):
    ours = measure(f"{pmcctl} report {options}")
    for perf in peers:
        version = subprocess.check_output([*shlex.split(perf), "--version"], text=True).split()[-1]
        row(work, ours, f"perf {version}", measure(f"{perf} report --stdio", number), (0.5, 0.5))
    return ours


with tempfile.NamedTemporaryFile() as file:
    flat = make(False)
    save(flat)
    one = beside_perf("A million samples", "", perfs, RUNS)
    flat.records += flat.records[1 + THREADS:] * 9
    save(flat)
    row("Ten million", measure(f"{pmcctl} report"), "one million", one, (12, 10))
    # perf takes very long over stacks.
    save(make(True))
    beside_perf("A million stacks, --folded", "--folded", perfs[-1:], 1)
sys.exit(missed)
