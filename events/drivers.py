# SPDX-License-Identifier: GPL-2.0
"""The names in Linux's PMU drivers beyond the generic ones: in sysfs, and in POWER's lists."""
import re
from pathlib import Path

import names
from generic import Driver

TERM_SHIFTS = {"event": 0, "umask": 8, "any": 21, "cmask": 24, "in_tx": 32, "in_tx_cp": 33}
# In the order in which a hybrid's attribute gives their terms
CORE_TYPES = ("small", "big", "tiny")


def encode(terms):
    values = {key: int(value, 0) for key, value in re.findall(r"(\w+)=(\w+)", terms)}
    extra = values.pop("ldlat", 0)
    return sum(value << TERM_SHIFTS[key] for key, value in values.items()), extra


def attribute(driver, variable, core_type, smt):
    """Its name, and its text for this core type or None"""
    kind, name, rest = re.search(rf"^EVENT_ATTR_STR(\w*)\(([\w.-]+),\s*{variable},([^)]*)\)",
                                 driver.text, re.M).groups()
    texts = re.findall(r'"([^"]*)"', rest)
    if kind != "_HYBRID":
        return name, texts[-1 if smt else 0]
    types = [each for each in CORE_TYPES if each in rest.rpartition(",")[2]]
    return name, dict(zip(types, "".join(texts).split(";"))).get(core_type)


def intel_names(driver, arrays, core_type, smt):
    variables = [variable for array in arrays
                 for variable in re.findall(r"EVENT_PTR\((\w+)\)", driver.body(f"{array}_attrs"))]
    texts = dict(attribute(driver, variable, core_type, smt) for variable in variables)
    found = {}
    for name, text in texts.items():
        # What has no event select is a fixed counter, or a part of PERF_METRICS.
        if text and not name.endswith(".scale") and encode(text)[0] & 0xff:
            scale = texts.get(f"{name}.scale")
            found[name] = names.values(*encode(text)) + (f" scale={scale}" if scale else "")
    return found


def intel_tables(linux):
    """TABLE+smt has what differs while sibling threads run."""
    driver = Driver(linux / "arch/x86/events/intel/core.c")
    for line in Path(__file__).with_suffix(".map").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        tables, rest = line.split(":")
        core_type, *arrays = rest.split()
        off, on = (intel_names(driver, arrays, core_type, smt) for smt in (False, True))
        for table in tables.split():
            yield table, off
            yield f"{table}+smt", dict(on.items() - off.items())


def power_tables(linux, listed):
    perf = linux / "arch/powerpc/perf"
    for model in "power8", "power9", "power10":
        driver = Driver(perf / f"{model}-events-list.h", perf / f"{model}-pmu.c")
        events = {name: name for name in re.findall(r"^EVENT\((\w+),", driver.text, re.M)}
        events |= dict(re.findall(r"^GENERIC_EVENT_ATTR\((mem[-_]\w+),\s*(\w+)", driver.text, re.M))
        # mem-loads and MEM_LOADS are one name here.
        unique = {name.upper().replace("-", "_"): (name, event) for name, event in events.items()}
        yield model, {name: names.values(driver.value(event)) for name, event in unique.values()
                      if name not in listed[model]}


def sections(linux, listed):
    """`listed` has the rows of each table."""
    return names.sections(dict([*intel_tables(linux), *power_tables(linux, listed)]))
