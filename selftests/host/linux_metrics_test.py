#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The metrics of Linux's pmu-events: that they are there by name, and that they mean the same.

The second opinion is Python's evaluation of each original expression, with seeded counts. Events
are matched by their codes, so a modifier that is converted wrongly gives a wrong value.
"""

import csv
import json
import math
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path

from checks import check, finish, ksft

TOP = Path(os.environ["PMCMOD_SRC"])
LINUX = Path(subprocess.check_output([TOP / "selftests/lab/fetch", "linux-latest"], text=True).strip())
ARCH = LINUX / "tools/perf/pmu-events/arch"
ELAPSED_NS, ENABLED_NS = 1_500_000_000, 2_250_000_000
LEAST_SHARE = 0.95

# An id for each folder of Linux's that has metrics
IDS = {
    **{f"GenuineIntel-6-{model}": None for model in
       "2A 2D 3A 3E 3C 3F 3D 4F 56 4E 55-4 55-7 7E 6A 8C A7 8F CF AD 97 AA BD C6 BE 96 86 AF B6 DD"
       .split()},
    **{f"AuthenticAMD-{model}": None for model in "23-1 23-31 25-1 25-11 26-2 26-50".split()},
    **{name: ARCH / "powerpc" / name for name in ("power8", "power9", "power10")},
}

# These are also checked as they come out of "pmcctl import".
IMPORTED = ("GenuineIntel-6-55-7", "GenuineIntel-6-6A", "GenuineIntel-6-AD", "GenuineIntel-6-BD",
            "AuthenticAMD-25-11", "power9")

# Intel's fixed counters count what these general events do.
FIXED = {0x100: 0xc0, 0x200: 0x3c, 0x400: 0x1a4}
# The fields of PERF_METRICS as general events, from Intel's manual: a factor and a code
FIELDS = {"retiring": (1, 0x2c2), "fe-bound": (1, 0x19c), "be-bound": (1, 0x2a4),
          "bad-spec": (1, 0x4a4), "heavy-ops": (1, 0x1c2), "br-mispredict": (1, 0x8a4),
          "mem-bound": (1, 0x10a4), "fetch-lat": (6, 0x600019c)}
TERMS = {"umask": (8, 0xff), "edge": (18, 1), "inv": (23, 1), "cmask": (24, 0xff)}
WORD = re.compile(r"(?<![\w.])(?!\d+\.?\d*(?:e-?\d+)?(?![\w.]))(?:[\w.:@?#]|\\[-,=])+")


class NotCore(Exception):
    """The expression needs more than the core's counters, the time and the machine's shape."""


class Number(float):
    """As in perf, a division by zero gives no number, and is no error."""

    def __truediv__(self, other):
        return Number(float(self) / float(other) if other else math.nan)

    def __rtruediv__(self, other):
        return Number(other) / self


for method in "add radd sub rsub mul rmul".split():
    setattr(Number, f"__{method}__", lambda self, other, name=f"__{method}__":
            Number(getattr(float, name)(self, other)))


def strict(function):
    return lambda a, b: Number(math.nan if math.isnan(a + b) else function(a, b))


FUNCTIONS = {"min": strict(min), "max": strict(max),
             "d_ratio": strict(lambda a, b: a / b if b else 0)}


def folder_of(cpu):
    for pattern, _, name, _ in csv.reader((ARCH / "x86/mapfile.csv").read_text().splitlines()):
        if re.fullmatch(pattern.replace("[:xdigit:]", "0-9A-F"), cpu):
            return ARCH / "x86" / name
    raise LookupError(cpu)


def entries_in(folder):
    contents = [json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))]
    return [entry for content in contents if isinstance(content, list) for entry in content]


def to_python(expression):
    def word(match):
        return match[0] if match[0] in ("if", "else", *FUNCTIONS) else f"value({match[0]!r})"

    expression = re.sub(r"\\,cpu=cpu_\w+", "", expression)
    expression = re.sub(r"(has_event|source_count)\(([^)]*)\)", r"\1:\2", expression)
    return compile(WORD.sub(word, expression).replace("&", " and ").strip(), "metric", "eval")


class Oracle:
    """One core type"""

    def __init__(self, entries, events, seed):
        self.metrics = {entry["MetricName"]: entry for entry in entries if "MetricExpr" in entry}
        self.code = {name: to_python(entry["MetricExpr"]) for name, entry in self.metrics.items()}
        self.latencies = {entry["EventName"]: entry["RetirementLatencyMean"]
                          for entry in entries if "RetirementLatencyMean" in entry}
        self.events = {event["name"].lower(): event for event in events}
        self.events["cpu-cycles"] = self.events["cycles"]
        self.random = random.Random(seed)
        self.counts, self.constants, self.known = {}, {}, {}

    def count(self, code, extra=0, mode=0):
        code = FIXED.get(code, code)
        if code == 0x1a4 and "topdown.slots" in self.events:
            self.counts[code, extra, mode] = sum(self.count(field[1])
                                                 for field in list(FIELDS.values())[:4])
        return self.counts.setdefault((code, extra, mode), self.random.randrange(10**6, 10**9))

    def event(self, name, terms, modifier):
        if modifier == "R":
            # Only a cap makes a number of an unknown latency.
            return float(self.latencies.get(name, math.inf))
        if name == "topdown-fetch-lat" and "idq_bubbles.fetch_latency" in self.events:
            name = "idq_bubbles.fetch_latency"
        elif name.startswith("topdown-"):
            factor, code = FIELDS[name.removeprefix("topdown-")]
            return factor * self.count(code)
        if name.lower() not in self.events:
            raise NotCore(name)
        event = self.events[name.lower()]
        code, extra = int(event["code"], 16), int(event.get("extra", "0"), 16)
        for key, _, text in (term.partition("=") for term in terms):
            if key == "offcore_rsp":
                extra = int(text, 0)
            else:
                shift, mask = TERMS[key]
                code = code & ~(mask << shift) | int(text or "1", 0) << shift
        return self.count(code, extra, ["", "u", "k"].index(modifier))

    def value(self, word):
        word = word.replace("\\", "")
        if word.lower() in self.constants:
            return self.constants[word.lower()]
        if word in self.metrics:
            if word not in self.known:
                scope = {"value": lambda inner: Number(self.value(inner)), **FUNCTIONS}
                self.known[word] = eval(self.code[word], scope)
            return self.known[word]
        if word.startswith("has_event:"):
            self.missing |= not self.events.get(word[10:], {}).get("available")
            return bool(self.events.get(word[10:], {}).get("available"))
        if "@" not in word:
            return self.event(word.partition(":")[0], [], word.partition(":")[2])
        head, terms, modifier = word.split("@")
        terms = terms.split(",")
        if head == "software" and terms[0].endswith("-clock"):
            return ENABLED_NS
        if head in ("cpu", "cpu_core", "cpu_atom"):
            return self.event(terms[0], terms[1:], modifier)
        return self.event(head, terms, modifier)

    def evaluate(self, smt, per_task, hz):
        """{name: value} of those that need only the core"""
        self.known, values = {}, {}
        self.constants = {
            "#smt_on": smt, "#core_wide": not (smt and per_task), "#target_cpu": not per_task,
            "#has_pmem": Path("/sys/firmware/acpi/tables/NFIT").exists(), "#system_tsc_freq": hz,
            "#num_cpus_online": os.sysconf("SC_NPROCESSORS_ONLN"),
            "duration_time": ELAPSED_NS / 1e9, "msr@tsc@": hz * ENABLED_NS / 1e9}
        for name, entry in self.metrics.items():
            scale = re.match(r"[\d.]+([eE]-?\d+)?", entry.get("ScaleUnit", "1"))[0]
            self.missing = False
            try:
                value = self.value(name)
            except NotCore:
                continue
            # Where the CPU lacks the event, perf shows 0 and pmcctl refuses.
            if value or not self.missing:
                values[name] = value * float(scale)
        return values

    def samples(self, name):
        """Whether it needs a retirement latency that has neither a published mean nor a cap"""
        text = re.sub(r"min\([\w.@]+[@:]R,", "(", self.metrics[name]["MetricExpr"])
        return any(self.samples(word) if word in self.metrics else
                   word[-2:] in (":R", "@R") and word[:-2] not in self.latencies
                   for word in WORD.findall(text))


def ours(cpu, index, oracle, smt, per_task, catalog=""):
    pseudo = {general: fixed for fixed, general in FIXED.items()}
    counts = "".join(f"{each} {extra} {mode} {count}\n"
                     for (code, extra, mode), count in oracle.counts.items()
                     for each in {code, pseudo.get(code, code)})
    command = ["./evaluate_metrics", cpu, index, int(smt), int(per_task), ELAPSED_NS, ENABLED_NS,
               catalog]
    out = subprocess.check_output(list(map(str, command)), input=counts, text=True)
    return {name: float(value) for name, value in map(str.split, out.splitlines())}


def agree(a, b):
    return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) or math.isnan(a) and math.isnan(b)


def check_imported(title, cpu, index, oracle, catalog):
    oracle.evaluate(True, True, 1)
    built_in, seen = (ours(cpu, index, oracle, True, True, place) for place in ("", catalog))
    expected = oracle.evaluate(True, True, seen.pop("#system_tsc_freq"))
    del built_in["#system_tsc_freq"]
    check(f"{title}: an import loses no metric, and its values agree", [],
          [f"{name}: {seen.get(name)}, not {expected[name]}" for name in built_in
           if name not in seen or not agree(seen[name], expected[name])])


def check_core_type(cpu, index, pmu, entries, listing, totals):
    title = f"{cpu} {pmu}"
    oracle = Oracle(entries, [event for event in listing["events"] if event["pmu"] == pmu], title)
    modes = [(True, True), (True, False), (False, True)] if "Intel" in cpu else [(True, True)]
    wrong = []
    for smt, per_task in modes:
        # The first evaluation draws the counts, and the second has the clock's rate.
        oracle.evaluate(smt, per_task, 1)
        seen = ours(cpu, index, oracle, smt, per_task)
        expected = oracle.evaluate(smt, per_task, seen.pop("#system_tsc_freq"))
        wrong += [f"{name}: {value}, not {expected.get(name)}" for name, value in seen.items()
                  if name not in expected or not agree(value, expected[name])]
        totals["compared"] += len(seen)
        if smt and per_task:
            core = [name for name in expected if not oracle.samples(name)]
            totals["need sampling"] += len(expected) - len(core)
    check(f"{title}: the values agree", [], wrong)
    if cpu in IMPORTED:
        with tempfile.TemporaryDirectory() as catalog:
            result = json.loads(subprocess.check_output(
                ["pmcctl", "import", "--json", "--catalog", catalog, "--model", cpu, ARCH]))
            check(f"{title}: metrics are imported", True,
                  all(table["metrics"] for table in result["tables"]))
            check_imported(title, cpu, index, oracle, catalog)

    available = {metric["name"].lower() for metric in listing["metrics"]
                 if metric["available"] and pmu in metric["formulas"]}
    lacking = [name for name in core
               if not {name.lower(), name.lower().removeprefix("tma_")} & available]
    ksft.print_msg(f"{title}: {len(core) - len(lacking)} of {len(core)}; lacking {lacking}")
    check(f"{title}: 95% can be planned by name", True,
          len(lacking) <= (1 - LEAST_SHARE) * len(core))
    totals["core"] += len(core)
    totals["available"] += len(core) - len(lacking)


def main():
    totals = dict.fromkeys(("core", "available", "need sampling", "compared"), 0)
    common = entries_in(ARCH / "common/common")
    for cpu, folder in IDS.items():
        entries = common + entries_in(folder or folder_of(cpu))
        listing = json.loads(subprocess.check_output(
            ["pmcctl", "list", "--json", "--catalog", "", "--model", cpu]))
        for index, pmu in enumerate(dict.fromkeys(event["pmu"] for event in listing["events"])):
            if pmu != "cpu_lowpower":
                own = [entry for entry in entries
                       if entry.get("Unit") not in {"cpu_core", "cpu_atom"} - {pmu}]
                check_core_type(cpu, index, pmu, own, listing, totals)
    ksft.print_msg(str(totals))
    finish()


main()
