#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""pmcctl report on recordings whose every sample is known. nm says where the functions are."""

import collections
import json
import math
import os
import random
import re
import shutil
import struct
import subprocess
import tempfile
from unittest import mock
from xml.etree import ElementTree

from checks import check, finish
from recording import CONTEXT_KERNEL, CONTEXT_USER, GUEST_KERNEL, KERNEL, KERNEL_PID, Recording

BASE = 0x7f0000000000
BUILD_ID = bytes(range(1, 21))
MARKUP = b"</text><script>&\"';\x1b[2J\xff\xef\xbf\xbe"
SOURCE = """
namespace space { template <class T> T less(T x) { return x - 1; } template int less(int); }
extern "C" {
static int local(int x) { return x + 1; }
int hot(int x) { return local(x); }
int warm(int x) { return hot(x); }
int odd(int x) { return warm(x); }
}
"""


def shell(line):
    return subprocess.check_output(line, shell=True, text=True)


def build():
    """Returns the addresses of the functions in a library that is mapped at BASE."""
    subprocess.run(f"g++ -xc++ - -shared -fPIC -o app -Wl,--build-id=0x{BUILD_ID.hex()}", shell=True,
                   input=SOURCE, text=True, check=True)
    symbols = {name: BASE + int(address, 16) for address, name in re.findall(r"(\w+) [TtW] (\w+)", shell("nm app"))}
    subprocess.run(["objcopy", "--redefine-sym", b"odd=" + MARKUP, "app"], check=True)
    return symbols


def start(*events, path="app", build_id=BUILD_ID):
    recording = Recording(*events)
    recording.comm(7, b"app")
    recording.mmap(7, BASE, 1 << 20, os.path.abspath(path).encode(), build_id)
    return recording


def run(recording, *arguments):
    with open("perf.data", "wb") as file:
        file.write(recording if isinstance(recording, bytes) else recording.contents())
    return subprocess.run(["pmcctl", "report", *arguments], capture_output=True, check=False, timeout=120)


def report(recording, *arguments):
    return json.loads(run(recording, "--json", *arguments).stdout)


def column(result, *keys):
    return [tuple(row.get(key) for key in keys) for row in result["rows"]]


def test_shares():
    recording = start()
    recording.samples(100, 7, AT["local"])
    recording.samples(750, 7, AT["hot"] + 3)
    recording.samples(150, 7, AT["_ZN5space4lessIiEET_S1_"])
    result = report(recording)
    check("functions by share, demangled",
          [("hot", 750, 75), ("int space::less<int>(int)", 150, 15), ("local", 100, 10)],
          column(result, "symbol", "samples", "percent"))
    check("the totals", (1000, 0, "ok", []), tuple(result[key] for key in ("samples", "lost", "status", "warnings")))
    # Wilson's interval for 750 of 1000 is from 72.22% to 77.59%.
    check("a margin", 2.78, round(result["rows"][0]["margin"], 2))
    check("the table", True, bool(re.search(rb"75\.00%  \+- 2\.78 +750  app +hot\n", run(recording).stdout)))
    check("a limit", 2, len(report(recording, "--percent-limit", "15")["rows"]))
    check("by object", [(os.path.abspath("app"), 1000)], column(report(recording, "-s", "dso"), "dso", "samples"))

    recording = start()
    recording.samples(30, 7, AT["hot"], period=100)
    recording.samples(10, 7, AT["warm"], period=900)
    check("a sample weighs as much as its period", [("warm", 75), ("hot", 25)],
          column(report(recording), "symbol", "percent"))


def test_margins():
    """Each of 400 threads stands for a function whose true share is 1 in 400."""
    chance, recording = random.Random(1), start()
    for _ in range(40000):
        recording.samples(1, 7, AT["hot"], tid=100 + chance.randrange(400), period=chance.choice([500, 4000]))
    rows = report(recording, "--sort", "thread")["rows"]
    held = sum(abs(row["percent"] - 0.25) <= row["margin"] for row in rows)
    check("about 19 margins in 20 hold the truth", True, 370 <= held <= 395 or held)


def test_ratios():
    recording = start(b"cycles", b"instructions")
    for function, cycles, instructions in ("hot", 400, 100), ("warm", 100, 100), ("local", 50, 0):
        recording.samples(cycles, 7, AT[function])
        recording.samples(instructions, 7, AT[function], event=1, period=2000)
    others = [row["others"][0] for row in report(recording)["rows"]]
    check("each function's ratio", [0.5, 2, None], [other["ratio"] for other in others])
    check("and its margin", round(1.96 * 0.5 * math.sqrt(1 / 400 + 1 / 100), 4), round(others[0]["ratio_margin"], 4))
    check("one event alone", 200, report(recording, "-e", "instructions")["samples"])
    check("an event that is not there", "It has cycles, instructions.", report(recording, "-e", "x")["hint"])


def test_history():
    """The records come in the wrong order, as those of several CPUs do."""
    recording = start()
    recording.samples(1, 7, AT["hot"], tid=8, time=15)
    recording.samples(2, 9, AT["hot"], time=25)
    recording.samples(3, 9, AT["hot"], time=35)
    recording.samples(4, 7, AT["hot"], time=35)
    recording.comm(9, b"other", time=30, is_exec=True)
    recording.fork(7, 9, 9, 20)
    recording.fork(7, 7, 8, 10)
    check("threads, forks and execs", [(7, "app", "hot"), (9, "other", "[unknown]"), (9, "app", "hot"), (8, "app", "hot")],
          column(report(recording, "--sort", "tid,comm,sym"), "tid", "comm", "symbol"))


def test_overlapping_mappings():
    chance, recording, pages, expected = random.Random(2), Recording(), {}, collections.Counter()
    for time in range(1, 2000):
        first, size, page = chance.randrange(200), chance.randrange(1, 30), chance.randrange(240)
        recording.mmap(7, first << 12, size << 12, b"[%d]" % time, time=time)
        pages.update(dict.fromkeys(range(first, first + size), f"[{time}]"))
        recording.samples(1, 7, (page << 12) + chance.choice([0, 4095]), time=time)
        expected[pages.get(page, "[unknown]")] += 1
    chance.shuffle(recording.records)
    check("mappings replace each other as pages do", expected,
          dict(column(report(recording, "--sort", "object"), "dso", "samples")))


def test_binaries():
    def verdict(path, build_id=BUILD_ID, *arguments):
        recording = start(path=path, build_id=build_id)
        recording.samples(1, 7, AT["local"])
        result = report(recording, *arguments)
        return result["rows"][0].get("why") or result["rows"][0]["symbol"], len(result["warnings"])

    shell("strip -o stripped app; objcopy --only-keep-debug app app.debug; mkfifo pipe; echo >text;"
          "objcopy --add-gnu-debuglink=app.debug stripped linked; cp app later; touch -d tomorrow later")
    os.makedirs(f"root{os.getcwd()}")
    shutil.copy("app", f"root{os.getcwd()}/moved")
    check("a stripped binary", ("stripped", 1), verdict("stripped"))
    check("its debug file", ("local", 0), verdict("linked"))
    check("a deleted one", ("deleted", 1), verdict("moved"))
    check("its copy", ("local", 0), verdict("moved", BUILD_ID, "--symfs", "root"))
    check("a changed one", ("changed", 1), verdict("app", BUILD_ID[::-1]))
    check("a newer one without a build id", ("changed", 1), verdict("later", b""))
    check("one deleted while it ran", ("deleted", 1), verdict("app (deleted)", b""))
    check("no ELF file", [("unreadable", 1)] * 2, [verdict("text"), verdict("pipe")])


def test_stacks():
    """The kernel is somewhere else than when it was recorded."""
    text, recording = 0xffffffff81000000, start()
    with open("kallsyms", "w", encoding="ascii") as file:
        file.write("ffffffff92000000 T _text\nffffffff92000100 T entry\nffffffff92000200 t work\n")
    recording.mmap(KERNEL_PID, text, 1 << 24, b"[kernel.kallsyms]_text", offset=text)
    # A call that is the last instruction of local() returns to the first of hot().
    recording.samples(3, 7, AT["hot"], [CONTEXT_USER, AT["hot"], AT["hot"], AT["warm"] + 5])
    recording.samples(1, 7, text + 0x200, mode=KERNEL,
                      chain=[CONTEXT_KERNEL, text + 0x200, text + 0x110, CONTEXT_USER, AT["warm"]])
    recording.samples(4, 7, 0x1000, mode=GUEST_KERNEL)
    check("folded stacks", b"app;[guest] 4\napp;warm;entry;work 1\napp;warm;local;hot 3\n",
          run(recording, "--folded", "--kallsyms", "kallsyms").stdout)

    run(recording, "--svg", "graph.svg", "--kallsyms", "kallsyms")
    boxes = {group[0].text.split()[0]: [float(group[1].get(key)) for key in ("x", "y", "width")]
             for group in ElementTree.parse("graph.svg").findall("{*}g")}
    check("a box is as wide as its share", [1, 0.5, 0.375, 0.125],
          [boxes[name][2] / boxes["all"][2] for name in ("app", "warm", "hot", "work")])
    check("and stands on its caller", (boxes["local"][0], True), (boxes["hot"][0], boxes["hot"][1] < boxes["local"][1]))
    check("the picture does not replace the recording", "usage", report(recording, "--svg", "perf.data")["reason"])


def test_names_stay_text():
    recording = start(MARKUP)
    recording.comm(7, MARKUP)
    recording.samples(1, 7, AT["odd"])
    run(recording, "--svg", "graph.svg")
    tree = ElementTree.parse("graph.svg")
    check("in the picture", ({"svg", "style", "rect", "text", "g", "title"}, 2),
          ({node.tag.partition("}")[2] for node in tree.iter()},
           sum(node.text.startswith("</text><script>&\"'") for node in tree.findall(".//{*}title"))))
    check("on a terminal", False, b"\x1b" in run(recording, "--sort", "comm,symbol").stdout)
    check("in folded stacks", 1, run(recording, "--folded").stdout.count(b";"))
    check("in JSON", True, report(recording)["rows"][0]["symbol"].startswith("</text>"))


def test_holes():
    recording = start()
    check("no samples", "empty", report(recording)["status"])
    recording.samples(10, 7, AT["hot"])
    result = report(recording.contents(finished=False)[:-5])
    check("a killed recording is read up to there", (9, "incomplete"), (result["samples"], result["status"]))
    recording.lost(5)
    result = report(recording)
    check("lost samples", (5, "lost", True), (result["lost"], result["status"], "-m" in result["warnings"][0]))
    recording.throttle()
    result = report(recording)
    check("throttling", (None, "throttled"), (result["throttled"], result["status"]))


def test_first_format():
    """The first release of record made this in the lab, of workloads/shares.c."""
    result = report(FIRST_FORMAT, "--sort", "comm")
    check("the first format's account", ("ok", True, "instructions/period=10000000/u", 10, 100),
          (result["status"], result["emulated"], result["events"][0]["event"], result["events"][0]["samples"],
           round(result["events"][0]["covered_percent"])))
    check("and its samples", [("shares", 10)], column(result, "comm", "samples"))
    check("a newer format", "unsupported", report(FIRST_FORMAT[:112] + b"\2" + FIRST_FORMAT[113:])["reason"])


def test_bad_files():
    def refusal(contents, word):
        result = report(contents)
        return result.get("reason"), word in result.get("message", "")

    recording = start()
    recording.samples(2, 7, AT["hot"])
    whole = recording.contents()
    check("cut anywhere", {("invalid", True)}, {refusal(whole[:size], "truncated") for size in range(8, len(whole), 13)})
    check("empty", ("invalid", True), refusal(b"", "empty"))
    check("foreign", ("invalid", True), refusal(b"\x7fELF" * 99, "not a recording"))
    check("the other byte order", ("unsupported", True), refusal(b"2ELIFREP" + whole[8:], "byte order"))
    check("a pipe's format", ("unsupported", True), refusal(b"PERFILE2" + struct.pack("Q", 16), "pipes"))
    for name, record, verdict, word in [
            ("a record without a size", bytes(8), "invalid", "damaged"),
            ("a stack longer than its sample", struct.pack("IHH7Q", 9, 2, 64, 1, 0, 0, 0, 0, 1, 2**61), "invalid", "damaged"),
            ("compressed", struct.pack("IHH", 81, 0, 8), "unsupported", "compressed")]:
        recording.records[-1] = record
        check(name, (verdict, True), refusal(recording.contents(), word))
    check("no file", "not-found", report(whole, "-i", "none")["reason"])


def test_unusable_elfutils():
    recording = start()
    recording.samples(2, 7, AT["hot"])
    os.mkdir("libraries")
    shutil.copy("app", "libraries/libdw.so.1")
    with mock.patch.dict(os.environ, LD_LIBRARY_PATH="libraries"):
        result = report(recording)
    check("a library without elfutils' functions", ("system", True),
          (result["reason"], "dwfl_begin" in result["message"]))


with open("data/recording-v1.data", "rb") as fixture:
    FIRST_FORMAT = fixture.read()
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    AT = build()
    for test in [function for name, function in globals().items() if name.startswith("test_")]:
        test()
finish()
