#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Converts the metrics in Linux's pmu-events to events/linux-metrics; see docs/metrics.md.

  metrics.py LINUX
"""
import json
import re
import sys
from pathlib import Path

EVENTS = Path(__file__).parent
HEADER = "# SPDX-License-Identifier: GPL-2.0\n# Made by 'make events' from {}.\npmcctl-metrics 1\n"

# Linux's folder for each of our tables. A hybrid's tables add -core and -atom to these names.
FOLDERS = {
    "snb": "sandybridge", "jkt": "jaketown", "ivb": "ivybridge", "ivt": "ivytown",
    "hsw": "haswell", "hsx": "haswellx", "bdw": "broadwell", "bdx": "broadwellx",
    "bdw-de": "broadwellde", "skl": "skylake", "skx": "skylakex", "clx": "cascadelakex",
    "icl": "icelake", "icx": "icelakex", "tgl": "tigerlake", "rkl": "rocketlake",
    "spr": "sapphirerapids", "emr": "emeraldrapids", "gnr": "graniterapids",
    "adl": "alderlake", "mtl": "meteorlake", "lnl": "lunarlake", "arl": "arrowlake",
    "ptl": "pantherlake", "nvl": "novalake", "adln": "alderlaken", "ehl": "elkhartlake",
    "snr": "snowridgex", "srf": "sierraforest", "grr": "grandridge", "cwf": "clearwaterforest",
    **{f"zen{n}": f"amdzen{n}" for n in range(1, 7)},
    **{f"power{n}": f"power{n}" for n in (8, 9, 10)},
}

# The same counts under names that may take any counter, and that our own metrics share.
GENERAL = {
    "CPU_CLK_UNHALTED.THREAD": "cycles", "ls_not_halted_cyc": "cycles", "cpu-cycles": "cycles",
    "CPU_CLK_UNHALTED.CORE": "cycles", "INST_RETIRED.ANY": "instructions",
    "TOPDOWN.SLOTS": "TOPDOWN.SLOTS_P",
}

# perf's reading of Intel's PERF_METRICS register, from general events: the first that a table has.
SLOTS = {
    "topdown-retiring": ["UOPS_RETIRED.SLOTS"],
    "topdown-fe-bound": ["IDQ_UOPS_NOT_DELIVERED.CORE", "IDQ_BUBBLES.CORE"],
    "topdown-be-bound": ["TOPDOWN.BACKEND_BOUND_SLOTS"],
    "topdown-bad-spec": ["TOPDOWN.BAD_SPEC_SLOTS"],
    "topdown-heavy-ops": ["UOPS_RETIRED.HEAVY"],
    "topdown-br-mispredict": ["TOPDOWN.BR_MISPREDICT_SLOTS"],
    "topdown-mem-bound": ["TOPDOWN.MEMORY_BOUND_SLOTS"],
    "topdown-fetch-lat": ["IDQ_BUBBLES.FETCH_LATENCY",
                          "6 * IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE"],
}
ALL_SLOTS = "(topdown-fe-bound + topdown-bad-spec + topdown-retiring + topdown-be-bound)"

# The time on a CPU in nanoseconds, which every count comes with
CPU_TIME = "(cpu-clock if #target_cpu else task-clock)"

TERMS = {"cmask": "c{}", "edge": "e1", "inv": "i1", "umask": "u{:#x}"}
TOKEN = re.compile(r"\d+\.?\d*(?:e-?\d+)?(?![\w.])|(?:[\w.:@?#]|\\[-,=])+|\S")
NAME = re.compile(r"(?<![\w.#])[A-Za-z][\w.]*(?::\w+)*")
DENOMINATORS = {"cycles", "instructions", "TOPDOWN.SLOTS_P", "PM_RUN_INST_CMPL", "PM_RUN_CYC"}


def load(folder):
    entries = []
    for path in sorted(folder.glob("*.json")):
        content = json.loads(path.read_text())
        entries += content if isinstance(content, list) else []
    return entries


def event_name(token):
    """One of perf's events, as -e takes it"""
    token = token.replace("\\", "")
    pmu, _, rest = token.partition("@")
    terms, _, modifiers = rest.partition("@")
    if pmu == "software":
        return terms.partition(",")[0]
    if pmu in ("cpu", "cpu_core", "cpu_atom"):
        name, *terms = terms.split(",")
        pairs = [term.partition("=")[::2] for term in terms]
        words = [TERMS[key].format(int(value or "1", 0)) for key, value in pairs]
        token = ":".join([name, *words] + [modifiers] * bool(modifiers))
    name, colon, modifiers = token.partition(":")
    return GENERAL.get(name, name) + colon + modifiers if modifiers in ("", "u", "k") else token


class Table:
    def __init__(self, name, entries):
        self.name = name
        path = EVENTS / "tables" / f"{name}.txt"
        lines = path.read_text().splitlines() if path.exists() else []
        self.events = {line.split()[0] for line in lines}
        self.latencies = {entry["EventName"]: entry["RetirementLatencyMean"]
                          for entry in entries if "RetirementLatencyMean" in entry}
        self.metrics = {entry["MetricName"]: entry for entry in entries if "MetricExpr" in entry}
        self.formulas = {name: self.convert(entry["MetricExpr"])
                         for name, entry in self.metrics.items()}
        self.nodes = self.intel_tree() or self.mapped_tree()

    def slots(self, match):
        found = next(text for text in SLOTS[match[0]] if text.split()[-1] in self.events)
        return f"({found})" if " " in found else found

    def convert(self, expression):
        # On a hybrid, our time is that of the metric's core type without being told.
        expression = re.sub(r"msr@tsc\\,cpu=\w+@", "msr@tsc@", expression)
        tokens = [event_name(token) for token in TOKEN.findall(expression)]
        text = " ".join(tokens).replace("( ", "(").replace(" )", ")").replace(" ,", ",")
        text = re.sub(r"\b(min|max|d_ratio|has_event|source_count) \(", r"\1(", text)
        text = text.replace(CPU_TIME, "(1e9 * #time_enabled)").replace(ALL_SLOTS, "TOPDOWN.SLOTS_P")
        text = re.sub(r"topdown-[a-z-]+", self.slots, text)
        # Without sampling, a retirement latency is its mean, as in perf. Where none is published
        # and the formula has a cap for it, it is the cap, as in Intel's own files.
        text = re.sub(r"([\w.]+):R\b", lambda m: str(self.latencies.get(m[1], m[0])), text)
        return re.sub(r"min\([\w.]+:R, ", "(", text)

    def groups(self, name):
        groups = self.metrics[name].get("MetricGroup", "").replace(" ", "").split(";")
        return [group for group in groups if group]

    def intel_tree(self):
        """{name: (parent, threshold, sample)}, where None leaves it to Linux's file"""
        nodes = {}
        for name in self.metrics:
            groups = self.groups(name)
            parents = [group.removesuffix("_group") for group in groups if group.endswith("_group")]
            parents = [parent for parent in parents if parent in self.metrics]
            if "TopdownL1" in groups:
                nodes[name] = "-", None, None
            elif parents and any(group.startswith("TopdownL") for group in groups):
                nodes[name] = parents[0], None, None
        return nodes

    def whole(self):
        return next((name for name in self.metrics if name.lower() == "run_cpi"), None)

    def mapped_tree(self):
        nodes, path, wanted = {}, [], False
        for line in (EVENTS / "trees.map").read_text().splitlines():
            if line.startswith("["):
                wanted = self.name in line.strip("[]").split()
            elif wanted and line and not line.startswith("#"):
                name, *words = line.split()
                if name not in self.metrics:
                    sys.exit(f"trees.map: {self.name} has no metric {name}")
                path[line.count("\t"):] = [name]
                limit = next((word for word in words if word[0] not in "@|"), "0.1")
                sample = next((word[1:] for word in words if word.startswith("@")), None)
                threshold = f"{name} > {limit}" + (f" * {self.whole()}" if self.whole() else "")
                for part in (word[1:] for word in words if word.startswith("|")):
                    threshold = f"({threshold} | {part} > 0.1)"
                parent = path[-2] if len(path) > 1 else "-"
                threshold += f" & {nodes[parent][1]}" if parent != "-" else ""
                nodes[name] = parent, threshold, sample
        return nodes

    def first_event(self, name):
        """The first event in its formula, or for a sum of nodes, that of the first node"""
        words = NAME.findall(self.formulas[name])
        events = [word for word in words
                  if word.partition(":")[0] in self.events - DENOMINATORS and word[-2:] != ":R"]
        if events:
            return events[0]
        if words[0] in self.nodes and " - " not in self.formulas[name]:
            return self.first_event(words[0])
        return "branch-misses" if name == "tma_bad_speculation" else "cycles"

    def sample(self, name):
        """The vendor's advice is a list of events, some with a suffix that asks for precision."""
        prose = self.metrics[name].get("PublicDescription", "")
        advice = prose.partition("Sample with: ")[2].partition(" ")[0]
        named = [event.rstrip(".").removesuffix("_PS") for event in advice.split(";")]
        named = [event for event in named if event in self.events]
        return self.nodes[name][2] or (named[0] if named else self.first_event(name))

    def lines(self, name):
        entry = self.metrics[name]
        scale, unit = re.match(r"([\d.]+(?:[eE]-?\d+)?)?(.*)", entry.get("ScaleUnit", "")).groups()
        unit = "percent" if "%" in unit else unit.strip().replace(" ", "_") or "ratio"
        parent, threshold, _ = self.nodes.get(name, (None, None, None))
        yield f"metric {name} {unit} {','.join(self.groups(name)) or '-'}"
        yield f"\t[*] {self.formulas[name]}"
        if scale and float(scale) != 1:
            yield f"\tscale {scale}"
        if threshold or entry.get("MetricThreshold"):
            yield f"\tthreshold {threshold or self.convert(entry['MetricThreshold'])}"
        if parent:
            yield f"\tparent {parent}"
            yield f"\tsample {self.sample(name)}"
        if self.nodes and name == self.whole():
            yield "\twhole"

    def text(self):
        # The order of a level is that of the pipeline, where the map gives none.
        first = ["tma_frontend_bound", "tma_bad_speculation", "tma_backend_bound", "tma_retiring"]
        names = dict.fromkeys([name for name in first if name in self.nodes] + list(self.nodes) +
                              list(self.metrics))
        lines = [line for name in names for line in self.lines(name)]
        lines += [f"shares {group}" for group in ("TopdownL1", "PipelineL1")
                  if any(group in self.groups(name) for name in self.metrics)]
        return "".join(line + "\n" for line in lines)


def tables(linux):
    arch = linux / "tools/perf/pmu-events/arch"
    yield Table("common", load(arch / "common/common"))
    for model, folder in FOLDERS.items():
        entries = load(arch / ("powerpc" if model.startswith("power") else "x86") / folder)
        if not (EVENTS / "tables" / f"{model}-core.txt").exists():
            yield Table(model, entries)
            continue
        for kind, other in ("core", "cpu_atom"), ("atom", "cpu_core"):
            yield Table(f"{model}-{kind}", [entry for entry in entries if entry.get("Unit") != other])


def main(linux):
    out = EVENTS / "linux-metrics"
    out.mkdir(exist_ok=True)
    for path in out.glob("*.txt"):
        path.unlink()
    for table in tables(linux):
        if table.metrics:
            header = HEADER.format((linux / "origin").read_text().strip())
            (out / f"{table.name}.txt").write_text(header + table.text())


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
