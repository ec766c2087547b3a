# SPDX-License-Identifier: GPL-2.0
"""The names of the uncore events in perf's x86 tables that do not start with UNC_."""
import json

import names

# Intel's few such names are perf's own additions, which mean the same on any model.
INTEL_SERVERS = "jkt ivt hsx bdx bdw-de skx clx icx spr emr gnr snr knl".split()


def uncore_names(folder):
    for path in sorted(folder.glob("*.json")):
        events = json.loads(path.read_text())
        for event in events if isinstance(events, list) else []:
            name = event.get("EventName", "unc_")
            if not (event.get("Unit", "cpu").startswith("cpu") or name.lower().startswith("unc_")):
                yield name


def sections(linux):
    tables = {}
    for folder in sorted((linux / "tools/perf/pmu-events/arch/x86").glob("*/")):
        is_amd = folder.name.startswith("amd")
        for table in [folder.name.removeprefix("amd")] if is_amd else INTEL_SERVERS:
            tables.setdefault(table, {}).update(dict.fromkeys(uncore_names(folder), ""))
    return names.sections(tables)
