#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Converts PAPI's table of presets to events/presets.txt; see docs/metrics.md.

  presets.py PMCCTL PAPI
"""
import csv
import functools
import json
import subprocess
import sys
from pathlib import Path

HEADER = "# SPDX-License-Identifier: GPL-2.0\n# Made by 'make events' from {}.\npmcctl-metrics 1\n"

# Our tables for each of PAPI's CPUs, which go by libpfm4's names
TABLES = {
    "snb": "snb", "snb_ep": "jkt", "ivb": "ivb", "ivb_ep": "ivt", "hsw": "hsw", "hsw_ep": "hsx",
    "bdw": "bdw", "bdw_ep": "bdx bdw-de", "skl": "skl", "skx": "skx", "clx": "clx",
    "icl": "icl tgl rkl", "icx": "icx", "spr": "spr emr", "gnr": "gnr",
    "slm": "slm", "knl": "knl", "amd64_fam17h_zen1": "zen1", "amd64_fam17h_zen2": "zen2",
    "amd64_fam19h_zen3": "zen3", "amd64_fam19h_zen4": "zen4", "amd64_fam1ah_zen5": "zen5",
    "power8": "power8", "power9": "power9",
}
# A CPU that PAPI's table lacks takes the presets of this one, where it has their events.
RELATIVES = {"icl": "icx", "gnr": "spr", "amd64_fam1ah_zen5": "amd64_fam19h_zen4"}
JOINS = {"NOT_DERIVED": "", "DERIVED_ADD": " + ", "DERIVED_SUB": " - "}


def read_presets(path):
    """{cpu: {preset: (kind, arguments)}}. Presets are for the run of CPU lines before them."""
    presets, cpus, in_run = {}, [], False
    for line in path.read_text().splitlines():
        row = [cell.strip() for cell in next(csv.reader([line]), [])]
        if row[:1] == ["CPU"]:
            cpus, in_run = (cpus if in_run else []) + [row[1]], True
        elif row[:1] == ["PRESET"]:
            in_run = False
            end = next((i for i, cell in enumerate(row) if cell in ("NOTE", "SDESC", "LDESC")), None)
            for cpu in cpus:
                presets.setdefault(cpu, {})[row[1]] = row[2], [cell for cell in row[3:end] if cell]
    return presets


@functools.cache
def explain(pmcctl, table, spelling):
    command = [pmcctl, "explain", "--json", "--catalog", "", "--model", table.removesuffix("-core"),
               spelling]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    return next(iter(result.get("events", [])), None)


def convert_event(pmcctl, cpu, table, name):
    """The vendor's name for one of libpfm4's events, or else its code; or None"""
    event = explain(pmcctl, table, f"{cpu}::{name}")
    if not event:
        return None
    namesake = event["name"] and explain(pmcctl, table, event["name"])
    if namesake and all(namesake.get(key) == event.get(key) for key in ("code", "extra")):
        return event["name"]
    return "cpu/" + event["perf"].partition("/")[2] if "/" in event["perf"] else event["perf"]


def from_postfix(text, events):
    """Each entry of the stack is a formula, and whether that is a sum or a difference."""
    stack = []
    for word in filter(None, text.split("|")):
        if word not in "+-*/":
            stack.append((events[int(word[1:])] if word[0] == "N" else word, False))
            continue
        (right, right_is_sum), (left, left_is_sum) = stack.pop(), stack.pop()
        left = f"({left})" if left_is_sum and word in "*/" else left
        right = f"({right})" if right_is_sum and word != "+" or word == "/" else right
        stack.append((f"{left} {word} {right}", word in "+-"))
    (formula, _), = stack
    return formula


def convert(pmcctl, cpu, table, kind, arguments):
    """As in PAPI, a preset with an event that libpfm4 lacks is not offered."""
    names = arguments[kind == "DERIVED_POSTFIX":]
    events = [convert_event(pmcctl, cpu, table, name) for name in names]
    if not all(events):
        print(f"presets.py: {table} lacks one of {' '.join(names)}", file=sys.stderr)
        return None
    if kind == "DERIVED_POSTFIX":
        return from_postfix(arguments[0], events)
    return JOINS[kind].join(events[:1] if kind == "NOT_DERIVED" else events)


def main(pmcctl, papi):
    presets, formulas = read_presets(papi / "papi_events.csv"), {}
    for cpu, tables in TABLES.items():
        for table in tables.split():
            for name, (kind, arguments) in (presets.get(cpu) or presets[RELATIVES[cpu]]).items():
                if formula := convert(pmcctl, cpu, table, kind, arguments):
                    formulas.setdefault(name, {}).setdefault(formula, []).append(table)
    with open(Path(__file__).parent / "presets.txt", "w", encoding="ascii") as out:
        out.write(HEADER.format((papi / "origin").read_text().strip()))
        for name in sorted(formulas):
            out.write(f"metric {name} count papi\n")
            out.writelines(f"\t[{' '.join(tables)}] {formula}\n"
                           for formula, tables in formulas[name].items())


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2])) if len(sys.argv) == 3 else sys.exit(__doc__)
