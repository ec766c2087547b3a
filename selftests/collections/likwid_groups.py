# SPDX-License-Identifier: GPL-2.0
"""LIKWID's source: each group, and each name with the values that LIKWID's own script reads."""
import re
import subprocess

from common import Tally, runs, x86_code

# The folder of groups, the list of events, and the model
CPUS = [line.split() for line in """
sandybridge sandybridge snb, sandybridgeEP sandybridgeEP jkt, ivybridge ivybridge ivb,
ivybridgeEP ivybridgeEP ivt, haswell haswell hsw, haswellEP haswellEP hsx, broadwell broadwell bdw,
broadwellEP broadwellEP bdx, broadwellD broadwelld bdw-de, skylake skylake skl,
skylakeX skylakeX skx, CLX cascadelakeX clx, ICL icelake icl, RKL icelake rkl, ICX icelakeX icx,
TGL tigerlake tgl, SPR sapphirerapids spr, GNR graniterapids gnr, SRF sierraforrest srf,
silvermont silvermont slm, goldmont goldmont glm, knl knl knl, zen zen zen1, zen2 zen2 zen2,
zen3 zen3 zen3, zen4 zen4 zen4, zen4c zen4c zen4, power8 power8 power8, power9 power9 power9
""".split(",")]
CORE_COUNTER = r"(PMC|FIXC|TMA)\d|[AMP]PERF"


def event_lines(path):
    section = re.search(r"^EVENTSET(.*?)^(METRICS|LONG|\Z)", path.read_text(errors="replace"),
                        re.S | re.M)[1]
    return [line.split()[:2] for line in section.splitlines() if re.match(r"\s*\w", line)]


def check_group(pmcctl, tally, model, path):
    # These groups use the counters that a thread has only without SMT.
    smt = "off" if "REQUIRE_NOHT" in path.read_text(errors="replace") else "on"
    answer = pmcctl.run("plan", model, "--smt", smt, "--events-file", path)
    if answer["ok"]:
        lost = [note for note in answer["warnings"] if re.search("metric.* is left out", note)]
        tally.add("run without some metrics" if lost else "run", lost and f"{path}: {lost}")
    elif runs(answer):
        tally.add("run in turns", f"{path}: {answer['message']}")
    elif answer["reason"] == "unknown-event" and not has_name(path, answer["message"]):
        tally.add("name an event that LIKWID lacks too", answer["message"])
    elif answer["reason"] in ("unsupported", "conflict") or "takes only" in answer["message"]:
        tally.add("refused with the reason", f"{path}: {answer['message']}")
    else:
        tally.add("REFUSED", f"{path}: {answer['message']}")


def has_name(group, message):
    """Whether LIKWID's list for `group` has the event that `message` is about"""
    events = next(events for folder, events, _ in CPUS if folder == group.parent.name)
    text = (group.parents[2] / f"src/includes/perfmon_{events}_events.txt").read_text()
    name = re.search(r": (\w+):", message)[1]
    return re.search(rf"^UMASK_{name}\s", text, re.M)


def compiled_events(pmcctl, source, events):
    """{NAME:COUNTER: (code, companion value)} for the general counters"""
    header, found = pmcctl.scratch / "events.h", {}
    subprocess.run(["perl", source / "perl/gen_events.pl",
                    source / f"src/includes/perfmon_{events}_events.txt", header], check=True)
    seen = set()
    for name, counters, *numbers, rest in re.findall(
            r'{"(\w+)", "([^"]*)", (\w+),(\w+),(\w+),(\w+),(.*)', header.read_text()):
        is_first = name not in seen
        seen.add(name)
        if not is_first or not counters.startswith("PMC") or re.search("_OPTIONS$|^MERGE", name):
            continue
        select, umask, config, cmask = (int(number, 0) for number in numbers)
        options = {key: int(value, 0) for key, value in re.findall(r"{EVENT_OPTION_(\w+),(\w+)}", rest)}
        code = x86_code(select, umask, options.get("THRESHOLD", options.get("EDGE", 0)),
                        *(options.get(key, 0) for key in ("EDGE", "ANYTHREAD", "INVERT")))
        extra = options.get("MATCH0", 0) | options.get("MATCH1", 0) << 16
        if select in (0xb7, 0xbb) and (config or cmask) and 0xff not in (config, cmask):
            extra = 1 << config | 1 << cmask
        elif select in (0xc6, 0xcd) and not config:
            extra |= cmask
        elif config and select not in (0xb7, 0xbb):
            code |= config << 16 | cmask << 24
        found[name] = code, extra
    return found


def check_names(pmcctl, source):
    with Tally("LIKWID's x86 names") as tally:
        for _, events, model in CPUS:
            # Zen 4c has Zen 4's events, and pmcctl reads LIKWID's list for Zen 4 first.
            if model.startswith("power") or events == "zen4c":
                continue
            codes = {f"{name}:PMC2": code
                     for name, code in compiled_events(pmcctl, source, events).items()}
            for text, event in pmcctl.explain(model, codes):
                tally.compare(f"{model}: {text}", event, codes[text], "counts only on")


def check(pmcctl, source):
    check_names(pmcctl, source)
    for vendor, pattern in ("Intel", "(?!zen|power)"), ("AMD", "zen"), ("POWER", "power"):
        with Tally(f"LIKWID's groups with other units, {vendor}") as mixed, \
                Tally(f"LIKWID's core groups, {vendor}") as core:
            for folder, _, model in (cpu for cpu in CPUS if re.match(pattern, cpu[2])):
                for path in sorted((source / "groups" / folder).glob("*.txt")):
                    is_core = all(re.match(CORE_COUNTER, line[0]) for line in event_lines(path))
                    check_group(pmcctl, core if is_core else mixed, model, path)
