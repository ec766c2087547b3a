# SPDX-License-Identifier: GPL-2.0
"""LIKWID's source: each group, and each name with the values that LIKWID's own script reads."""
import re
import subprocess

from common import Tally, x86_code

# The folder of groups, the list of events, and the model
CPUS = [line.split() for line in """
sandybridge sandybridge snb, sandybridgeEP sandybridgeEP jkt, ivybridge ivybridge ivb,
ivybridgeEP ivybridgeEP ivt, haswell haswell hsw, haswellEP haswellEP hsx, broadwell broadwell bdw,
broadwellEP broadwellEP bdx, broadwellD broadwelld bdw-de, skylake skylake skl,
skylakeX skylakeX skx, CLX cascadelakeX clx, ICL icelake icl, RKL icelake rkl, ICX icelakeX icx,
TGL tigerlake tgl, SPR sapphirerapids spr, EMR emeraldrapids emr, GNR graniterapids gnr,
SRF sierraforrest srf, silvermont silvermont slm, goldmont goldmont glm, knl knl knl,
zen zen zen1, zen2 zen2 zen2, zen3 zen3 zen3, zen4 zen4 zen4, zen4c zen4c zen4, zen5 zen5 zen5,
power8 power8 power8, power9 power9 power9
""".split(",")]
CORE_COUNTER = r"(PMC|FIXC|TMA)\d|[AMP]PERF"


def section_lines(path, name):
    section = re.search(rf"^{name}(.*?)(^METRICS|^LONG\s*$|\Z)", path.read_text(errors="replace"),
                        re.S | re.M)
    return re.findall(r"^\s*([^#\s].*)", section[1], re.M) if section else []


def check_group(pmcctl, tally, model, path):
    # These groups use the counters that a thread has only without SMT.
    smt = "off" if "REQUIRE_NOHT" in path.read_text(errors="replace") else "on"
    answer = pmcctl.run("plan", model, "--smt", smt, "--events-file", path)
    if answer["ok"]:
        lost = [note for note in answer["warnings"] if re.search("metric.* is left out", note)]
        if len(answer["metrics"]) + len(lost) != len(section_lines(path, "METRICS")):
            tally.add("LOSE A METRIC SILENTLY", path)
        elif any(re.search("is no counter of|a metric's name", note) for note in lost):
            tally.add("run without a formula that the file has wrong", f"{path}: {lost}")
        elif lost:
            tally.add("run without some metrics", f"{path}: {lost}")
        elif len(answer["sets"]) > 1:
            tally.add("run in turns", path)
        else:
            tally.add("run")
    elif "--passes" in (answer["hint"] or ""):
        tally.add("run with --passes", f"{path}: {answer['message']}")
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


def compiled_rows(pmcctl, source, events):
    """Each name's first row for the general counters: name, counters, four numbers, options"""
    header, found = pmcctl.scratch / "events.h", {}
    subprocess.run(["perl", source / "perl/gen_events.pl",
                    source / f"src/includes/perfmon_{events}_events.txt", header], check=True)
    for name, counters, *numbers, rest in re.findall(
            r'{"(\w+)", "([^"]*)", (\w+),(\w+),(\w+),(\w+),(.*)', header.read_text()):
        found.setdefault(name, (name, counters, *(int(number, 0) for number in numbers), rest))
    return [row for row in found.values()
            if row[1].startswith("PMC") and not re.search("_OPTIONS$|^MERGE", row[0])]


def compiled_events(pmcctl, source, events):
    """{name: (code, companion value)} on x86"""
    found = {}
    for name, _, select, umask, config, cmask, rest in compiled_rows(pmcctl, source, events):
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
        for folder, events, model in CPUS:
            if model.startswith("power") or not (source / "groups" / folder).is_dir():
                continue
            codes = {f"{name}:PMC2": code
                     for name, code in compiled_events(pmcctl, source, events).items()}
            for text, event in pmcctl.explain(model, codes):
                tally.compare(f"{model}: {text}", event, codes[text], "counts only on")


def check_power_names(pmcctl, source):
    with Tally("LIKWID's POWER names") as tally:
        for model in "power8", "power9":
            codes = {}
            for name, counters, select, umask, config, *_ in compiled_rows(pmcctl, source, model):
                code = umask << 8 | select
                if model == "power8":
                    code = (select | umask << 12 | bool(config & 0x10) << 11 | bool(config & 0x20) << 8 |
                            (config & 0xf) << 20)
                numbers = [int(number) for number in re.findall(r"\d", counters)]
                codes[f"{name}:PMC{max(numbers, default=0)}"] = [code | (n + 1) << 16 for n in numbers] or [code]
            for text, event in pmcctl.explain(model, codes):
                tally.compare_power(f"{model}: {text}", event, codes[text])


def check(pmcctl, source):
    check_names(pmcctl, source)
    check_power_names(pmcctl, source)
    for vendor, pattern in ("Intel", "(?!zen|power)"), ("AMD", "zen"), ("POWER", "power"):
        with Tally(f"LIKWID's groups with other units, {vendor}") as mixed, \
                Tally(f"LIKWID's core groups, {vendor}") as core:
            for folder, _, model in (cpu for cpu in CPUS if re.match(pattern, cpu[2])):
                for path in sorted((source / "groups" / folder).glob("*.txt")):
                    is_core = all(re.match(CORE_COUNTER, line) for line in section_lines(path, "EVENTSET"))
                    check_group(pmcctl, core if is_core else mixed, model, path)
