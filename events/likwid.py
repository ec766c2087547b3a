# SPDX-License-Identifier: GPL-2.0
"""The names and codes of LIKWID's x86 core events. On POWER its names are IBM's."""
import re

import names

# LIKWID's list of events, and the tables of the models that it is for
LISTS = {
    "sandybridge": "snb", "sandybridgeEP": "jkt", "ivybridge": "ivb", "ivybridgeEP": "ivt",
    "haswell": "hsw", "haswellEP": "hsx", "broadwell": "bdw", "broadwellEP": "bdx",
    "broadwelld": "bdw-de", "skylake": "skl", "skylakeX": "skx", "cascadelakeX": "clx",
    "icelake": "icl rkl", "icelakeX": "icx", "tigerlake": "tgl", "sapphirerapids": "spr emr",
    "graniterapids": "gnr", "sierraforrest": "srf", "silvermont": "slm", "goldmont": "glm glp",
    "knl": "knl", "zen": "zen1", "zen2": "zen2", "zen3": "zen3", "zen4": "zen4", "zen4c": "zen4",
}
FIXED = {"FIXC0": 0xc0, "FIXC1": 0x3c, "FIXC2": 0x300, "FIXC3": 0x400}
OPTION_SHIFTS = {"EDGE": 18, "ANYTHREAD": 21, "INVERT": 23, "THRESHOLD": 24}
OFFCORE = (0xb7, 0xbb)
NO_BIT = 0xff
# In their rows, the last number is the value of a companion register.
FRONTEND, LOAD_LATENCY = 0xc6, 0xcd


def encode(event, umask, more, options):
    """The code and the companion value. `more` are the two numbers that may follow a unit mask."""
    code = event & 0xff | umask << 8 | event >> 8 << 32
    extra = options.get("MATCH0", 0) | options.get("MATCH1", 0) << 16
    if more and event in OFFCORE:
        extra = extra if NO_BIT in more else 1 << more[0] | 1 << more[1]
    elif more and event in (FRONTEND, LOAD_LATENCY) and not more[0]:
        extra = more[1]
    elif more and more[0]:
        code |= more[0] << 16 | more[1] << 24
    if "EDGE" in options:
        options = {"THRESHOLD": 1} | options
    for option, shift in OPTION_SHIFTS.items():
        code |= options.get(option, 0) << shift
    return code, extra


def read_list(path, is_intel):
    """{name: (code, companion value)}. As in LIKWID, the first of a name counts."""
    found, event, counters, defaults = {}, 0, "", (None, {})
    for line in path.read_text(errors="replace").splitlines():
        key, *words = line.split() or [""]
        if key.startswith("EVENT_") and len(words) > 1:
            event, counters = int(words[0], 16), words[1]
        elif key.startswith("DEFAULT_OPTIONS_"):
            pairs = re.findall(r"EVENT_OPTION_(\w+)=(\w+)", line)
            defaults = key.removeprefix("DEFAULT_OPTIONS_"), {k: int(v, 0) for k, v in pairs}
        elif key.startswith("UMASK_") and words:
            name = key.removeprefix("UMASK_")
            umask, *more = (int(word, 16) for word in re.findall(r" 0x\w+", " ".join(["", *words])))
            # Default options go to each later name that contains theirs.
            options = defaults[1] if defaults[0] and defaults[0] in name else {}
            if counters in FIXED and is_intel:
                found.setdefault(name, (FIXED[counters], 0))
            elif counters.startswith("PMC") and not name.endswith("_OPTIONS"):
                found.setdefault(name, encode(event, umask, more[:2] * (len(more) > 1), options))
    return found


def tables(likwid):
    found = {}
    for name, its_tables in LISTS.items():
        events = read_list(likwid / f"src/includes/perfmon_{name}_events.txt",
                           not name.startswith("zen"))
        for table in its_tables.split():
            found[table] = events | found.get(table, {})
    return found


def sections(likwid):
    return names.sections({table: {name: names.values(*event) for name, event in events.items()}
                           for table, events in tables(likwid).items()})
