# SPDX-License-Identifier: GPL-2.0
"""The names and codes of LIKWID's core events. On POWER, only those that are not IBM's."""
import re

import names

# LIKWID's list of events, and the tables of the models that it is for
LISTS = {
    "sandybridge": "snb", "sandybridgeEP": "jkt", "ivybridge": "ivb", "ivybridgeEP": "ivt",
    "haswell": "hsw", "haswellEP": "hsx", "broadwell": "bdw", "broadwellEP": "bdx",
    "broadwelld": "bdw-de", "skylake": "skl", "skylakeX": "skx", "cascadelakeX": "clx",
    "icelake": "icl rkl", "icelakeX": "icx", "tigerlake": "tgl", "sapphirerapids": "spr",
    "emeraldrapids": "emr", "graniterapids": "gnr", "sierraforrest": "srf", "silvermont": "slm",
    "goldmont": "glm glp", "knl": "knl", "zen": "zen1", "zen2": "zen2", "zen3": "zen3",
    "zen4": "zen4", "zen5": "zen5",
}
FIXED = {"FIXC0": 0xc0, "FIXC1": 0x3c, "FIXC2": 0x300, "FIXC3": 0x400}
OPTION_SHIFTS = {"EDGE": 18, "ANYTHREAD": 21, "INVERT": 23, "THRESHOLD": 24}
OFFCORE = (0xb7, 0xbb)
NO_BIT = 0xff
# In their rows, the last number is the value of a companion register.
FRONTEND, LOAD_LATENCY = 0xc6, 0xcd
POWER = ("power8", "power9")
POWER_COUNTER = 0xf0000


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


def power_code(model, event, umask, config=0, *_):
    """Without the counter. On POWER8, `config` has the combine and marked bits and the cache selector."""
    if model == "power9":
        return umask << 8 | event
    return (config & 0xf) << 20 | umask << 12 | (config >> 4 & 1) << 11 | (config >> 5 & 1) << 8 | event


def power_differences(path, model, rows):
    """{name: code}, where IBM's `rows` lack the name or have another code for it"""
    found, event, counters = {}, 0, ""
    for line in path.read_text(errors="replace").splitlines():
        key, *words = line.split() or [""]
        if key.startswith("EVENT_") and len(words) > 1:
            event, counters = int(words[0], 16), words[1]
        elif key.startswith("UMASK_") and words and counters.startswith("PMC"):
            code = power_code(model, event, *(int(word, 16) for word in words))
            found.setdefault(key.removeprefix("UMASK_"),
                             [code | (int(n) + 1) << 16 for n in re.findall(r"\d", counters)] or [code])

    def is_ibms(name, codes):
        ibms = rows[name][0] if name in rows else -1
        return ibms in codes or ibms == codes[0] & ~POWER_COUNTER or ibms & ~POWER_COUNTER in codes

    return {name: codes[0] & ~POWER_COUNTER if len(codes) > 1 else codes[0]
            for name, codes in found.items() if not is_ibms(name, codes)}


def read_tables(likwid, listed):
    """{table: {name: text after it}}, for the CPUs that this version of LIKWID has"""
    lists = {path.name.split("_")[1]: path for path in likwid.glob("src/includes/perfmon_*_events.txt")}
    found = {}
    for name in (name for name in LISTS if name in lists):
        events = read_list(lists[name], not name.startswith("zen"))
        for table in LISTS[name].split():
            found[table] = {key: names.values(*event) for key, event in events.items()}
    # Zen 4c has the events of Zen 4, and one table serves both; but LIKWID's two lists differ.
    for name, event in read_list(lists["zen4c"], False).items():
        if found["zen4"].setdefault(name, names.values(*event)) != names.values(*event):
            found["zen4"][name] += f" zen4c={event[0]:#x}"
    for model in POWER:
        found[model] = {name: names.values(code)
                        for name, code in power_differences(lists[model], model, listed[model]).items()}
    return found


def version(origin):
    return [int(number) for number in re.search(r"\d+(\.\d+)+", origin)[0].split(".")]


def merged(likwid, origin, path, listed):
    """The origin and the text for the list at `path`. It loses no name, since users' groups may
    have it, and where two versions of LIKWID disagree, the later one wins."""
    old_origin = re.search(r" from (.*)\.$", path.read_text(), re.M)[1]
    sources = (old_origin, names.read(path)), (origin, read_tables(likwid, listed))
    (_, older), (origin, newer) = sorted(sources, key=lambda source: version(source[0]))
    return origin, names.sections({table: older.get(table, {}) | newer.get(table, {})
                                   for table in [*" ".join(LISTS.values()).split(), *POWER]})
