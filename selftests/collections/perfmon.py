# SPDX-License-Identifier: GPL-2.0
"""Intel's perfmon repository: each core file, and each name with and without an import."""
import csv
import json

from common import Tally, x86_code

ROLES = {"Core": "cpu_core", "Atom": "cpu_atom", "LowPower_Atom": "cpu_lowpower"}


def first_number(event, key):
    return int(str(event.get(key) or "0").split(",")[0].strip().replace("null", "0"), 0)


def expected(event):
    code, umask, extension, cmask, edge, any_thread, invert, equal, extra = (
        first_number(event, key) for key in ("EventCode", "UMask", "UMaskExt", "CounterMask",
                                             "EdgeDetect", "AnyThread", "Invert", "Equal",
                                             "MSRValue"))
    # A few of the oldest files give a fixed counter's number, from 1, and no unit mask.
    if not code and not umask:
        umask = int(event["Counter"].split()[-1])
    return x86_code(code, umask | extension << 8, cmask, edge, any_thread, invert, equal), extra


def core_files(pmcctl, folder):
    """Each file that is for a CPU with tables, with that CPU's id and the core type"""
    seen = set()
    for row in csv.DictReader((folder / "mapfile.csv").open()):
        pattern, path = row["Family-model"], folder / row["Filename"].lstrip("/")
        if row["EventType"] not in ("core", "hybridcore") or path in seen:
            continue
        model = pattern.replace("[", "")[:pattern.find("[") + 1] if "[" in pattern else pattern
        events = pmcctl.run("list", model).get("events", [])
        if sum(not event["generic"] for event in events) > 50:
            seen.add(path)
            is_hybrid = any(event["pmu"] != "cpu" for event in events)
            yield path, model, ROLES[row["Core Role Name"]] if is_hybrid else "cpu"


def check(pmcctl, folder):
    with Tally("Intel's files") as files, Tally("Intel's names, imported") as imported, \
            Tally("Intel's names, built in") as built_in:
        for path, model, pmu in core_files(pmcctl, folder):
            answer, catalog = pmcctl.imported(model, path)
            files.add("taken" if answer["ok"] else "REFUSED", answer.get("message", ""))
            # Only a name without terms can have Intel's ":request=".
            events = {event["EventName"] if pmu == "cpu" else f"{pmu}/{event['EventName']}/": event
                      for event in json.loads(path.read_text())["Events"]}
            for name, event in pmcctl.explain(model, events, *catalog):
                imported.compare(f"{path.name}: {name}", event, expected(events[name]))
            for name, event in pmcctl.explain(model, events):
                built_in.compare(f"{path.name}: {name}", event, expected(events[name]),
                                 "no event of that name")
