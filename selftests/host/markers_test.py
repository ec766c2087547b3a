#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""pmcctl markers, on files of version 1 that are written here from the manual's description."""

import csv
import io
import json
import os
import random
import struct
import subprocess
import tempfile

from checks import check, finish
from pins import Fields, compare

REFUSED, COUNTING, VERIFIED = 1, 2, 3
CLOBBERED = 1
BROADWELL = dict(counters=0x70000000f, vendor=1, cpu_id=0x406f1, core_id=0, version=3, width=48,
                 fixed_width=48, env=0, features=0, companions=0, absent_events=0)
EVENTS = ("instructions", 0xc0), ("cycles", 0x3c)
CALL_COST, RETRY_COST = (60, 90), (20, 30)


def pad(data):
    return data + bytes(-len(data) % 128)


def record(name, calls, counts, *, tid=7, ticks=3000, retries=0, depth=0, stray=0):
    tail = struct.pack("<3I16s6Q16x4Q", 0, tid, 0, b"app", calls, ticks, calls, calls + retries, depth, stray,
                       *counts, 0, 0) + name + b"\0"
    return pad(struct.pack("<I", len(pad(bytes(4) + tail))) + tail)


def process(*records, rank=-1, state=VERIFIED, flags=0, version=1, events=EVENTS, problem=(0, b"", b"")):
    """Three ticks make a nanosecond."""
    rows = [dict(input=name, label=name, tag=tag, pmu=0, code=code, extra=0, counters=0, flags=0)
            for tag, (name, code) in enumerate(events)]
    text = json.dumps(dict(host="node", pid=100 + rank, rank=rank, pmus=[BROADWELL], events=rows, metrics="",
                           warnings=[])).encode()
    body = b"".join(records)
    head = struct.pack("<16s2IQ4I2Q2Q144x2Q144x1024s1024s", b"pmcctl-markers\n", version, state,
                       len(pad(bytes(2432) + text)) + len(body), len(text), len(events), flags, problem[0],
                       3000, 1000, *CALL_COST, *RETRY_COST, *problem[1:])
    return pad(head + text) + body


def save(files, folder):
    for number, data in enumerate(files):
        with open(f"{folder}/{number}.markers", "wb") as file:
            file.write(data)


def run(files, *options):
    with tempfile.TemporaryDirectory() as folder:
        save(files, folder)
        words = [word.replace("FOLDER", folder) for word in options]
        return subprocess.run(["pmcctl", "markers", folder, *words], capture_output=True, check=False,
                              text=True, timeout=60)


def merge(files, *options):
    return json.loads(run(files, "--json", *options).stdout)


def column(rows, key):
    return [row[key] for row in rows]


def statuses(files):
    return [marker["counts"][0]["status"] for marker in merge(files)["markers"]]


def test_sums():
    result = merge(JOB)
    read, solve = result["markers"]
    check("ranks are added up by name", (2, "read", 1, "solve", 7, 2),
          (result["processes"], read["name"], read["calls"], solve["name"], solve["calls"], solve["nr_threads"]))
    check("counts", [3000, 6000], column(solve["counts"], "count"))
    check("the cost is that of the calls and of the retries", [7 * 60 + 2 * 20, 7 * 90 + 2 * 30],
           column(solve["counts"], "marker_cost"))
    check("time is summed, and the longest thread's has elapsed", (3000, 2000),
          (solve["time_ns"], solve["elapsed_ns"]))
    check("a metric follows from the counts", [("ipc", 0.5)],
          [(row["metric"], row["value"]) for row in solve["metrics"]])
    check("a file that is named twice counts once", result, merge(JOB, "FOLDER/0.markers"))
    solve = merge(JOB, "--per-thread")["markers"][1]
    check("threads are in the order of their ranks", [(0, 8, 2000), (0, 8, 4000), (1, 7, 1000), (1, 7, 2000)],
          [(row["rank"], row["tid"], row["count"]) for row in solve["counts"]])


def test_formats():
    rows = list(csv.DictReader(io.StringIO(run(JOB, "--csv").stdout)))
    check("CSV", ("solve", "7", "instructions", "3000", "460"),
           tuple(rows[3][key] for key in ("marker", "calls", "event", "count", "marker_cost")))
    fields = run(JOB, "-x;").stdout.splitlines()[2].split(";")
    check("-x", ["3000", "", "instructions", "solve", "7", "3000", "460"], fields[:3] + fields[-4:])
    check("Prometheus", True,
          'pmcmod_marker_events_total{marker_index="1",marker="solve",index="0",event="instructions"} 3000\n'
          in run(JOB, "--prometheus").stdout)
    check("the table", True, "Marker 'solve': 7 calls" in run(JOB).stdout)

    odd = [process(record(b'=1+"2",\x1b[2J\n\xff', 1, (1, 1)))]
    for options in [], ["--json"], ["--csv"], ["-x,"], ["--prometheus"]:
        check(f"a name sends no control character with {options}", False, "\x1b" in run(odd, *options).stdout)
    check("a name is no formula in CSV", "'=1+\"2\",",
          next(csv.DictReader(io.StringIO(run(odd, "--csv").stdout)))["marker"][:8])


def test_flags():
    good = record(b"a", 1, (100, 100))
    check("a process that did not exit", ["unverified"], statuses([process(good, state=COUNTING)]))
    clobbered = [process(good), process(good, flags=CLOBBERED)]
    check("one clobbered rank spoils the sum", (["clobbered"], 1), (statuses(clobbered), run(clobbered).returncode))
    check("only the unbalanced marker is incomplete", ["ok", "incomplete", "incomplete"],
           statuses([process(good, record(b"b", 1, (1, 1), depth=1), record(b"c", 1, (1, 1), stray=2))]))
    refused = process(state=REFUSED, problem=(1, b"no luck", b"Try this."))
    check("a rank that could not count leaves all incomplete", ["incomplete"], statuses([process(good), refused]))
    check("if none could, that is the refusal", "Try this.", merge([refused])["hint"])


def test_released_fields():
    fields = Fields()
    with tempfile.TemporaryDirectory() as folder:
        save(JOB + [process(record(b"a", 1, (1, 1)), flags=CLOBBERED)], folder)
        fields.run(1, "markers", folder)
        fields.run(1, "markers", f"--per-thread {folder}")
    compare("marker-json", "data/interface.txt", fields.lines())


def test_bad_files():
    whole = JOB[0]
    for name, files, text in (
            ("no files", [], "there are no marker files"),
            ("another kind of file", [b"x" * 4000], "not a marker file"),
            ("a later version", [process(version=2)], "version 2"),
            ("another job", [whole, process(events=EVENTS[::-1])], "not those of the other files")):
        result = run(files)
        check(name, (1, "", True), (result.returncode, result.stdout, text in result.stderr))
    check("a file that is cut short", {(1, True)},
          {(result.returncode, "cut short" in result.stderr)
            for result in (run([whole[:size]]) for size in range(0, len(whole), 157))})

    dice, outcomes = random.Random(1), set()
    for _ in range(100):
        data = bytearray(whole)
        for _ in range(3):
            data[dice.choice([dice.randrange(64), dice.randrange(2432, len(data))])] = dice.randrange(256)
        outcomes.add(run([data], "--json").returncode)
    check("damage is refused or read, and crashes nothing", {0, 1}, outcomes)


JOB = [process(record(b"solve", 3, (1000, 2000), retries=2), record(b"read", 1, (100, 100)), rank=1),
       process(record(b"solve", 4, (2000, 4000), tid=8, ticks=6000), rank=0)]

with tempfile.TemporaryDirectory() as home:
    os.environ["XDG_DATA_HOME"] = home
    test_sums()
    test_formats()
    test_flags()
    test_released_fields()
    test_bad_files()
finish()
