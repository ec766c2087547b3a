# SPDX-License-Identifier: GPL-2.0
"""Linux's source: the names in its PMU drivers, and the uncore names in perf's tables for AMD."""
import json
import re
from collections import defaultdict

from common import Tally, values, x86_code

# A model for each set of names in the Intel driver
INTEL = "snb hsw icl spr slm glm snr adln srf cwf adl lnl arl".split()


def intel_names(source):
    """{name: each code that the driver has for it}"""
    text, found = (source / "arch/x86/events/intel/core.c").read_text(), defaultdict(set)
    for name, rest in re.findall(r"^EVENT_ATTR_STR\w*\(([\w-]+),([^)]*)\)", text, re.M):
        for event in re.findall(r'event=[^";]*', rest):
            terms = defaultdict(int, {k: int(v, 0) for k, v in re.findall(r"(\w+)=(\w+)", event)})
            code = x86_code(terms["event"], terms["umask"], terms["cmask"], 0, terms["any"])
            found[name].add((code | terms["in_tx"] << 32 | terms["in_tx_cp"] << 33, terms["ldlat"]))
    return found


def check_intel(pmcctl, source, tally):
    for name, codes in intel_names(source).items():
        answers = [pmcctl.run("explain", model, text) for model in INTEL
                   for text in (name, f"cpu_atom/{name}/")]
        taken = {values(event) for answer in answers for event in answer.get("events", [])
                 if not any("PERF_METRICS" in note for note in answer["warnings"])}
        if taken - codes:
            tally.add("MISREAD", name)
        elif taken:
            tally.add("right")
        elif any(answer["ok"] for answer in answers):
            tally.add("on a general counter, with a note")
        else:
            tally.compare(name, answers[0], None, "PERF_METRICS")


def check_power(pmcctl, source, tally):
    for model in "power8", "power9", "power10":
        text = (source / f"arch/powerpc/perf/{model}-events-list.h").read_text()
        codes = {name: int(code, 16) for name, code in re.findall(r"^EVENT\((\w+),\s*(\w+)", text, re.M)}
        for name, event in pmcctl.explain(model, codes):
            # perf does not take these constants, so where IBM has the name, it is IBM's spelling.
            if event.get("name") == name and codes[name] != values(event)[0]:
                tally.add("with IBM's code for that name", f"{model}: {name}")
            else:
                tally.compare(f"{model}: {name}", event, (codes[name], 0))


def check(pmcctl, source):
    with Tally("Names in Linux's drivers") as tally:
        check_intel(pmcctl, source, tally)
        check_power(pmcctl, source, tally)
    with Tally("AMD's uncore names") as tally:
        for folder in sorted(source.glob("tools/perf/pmu-events/arch/x86/amdzen*")):
            names = [event["EventName"] for path in folder.glob("*.json")
                     for event in json.loads(path.read_text())
                     if "EventName" in event and "Unit" in event]
            for name, answer in pmcctl.explain(folder.name.removeprefix("amd"), names):
                is_said = "an uncore event" in answer.get("message", "")
                tally.add("called uncore" if is_said else "NOT CALLED UNCORE", "" if is_said else name)
