# SPDX-License-Identifier: GPL-2.0
"""nanoBench's source: each config for a supported CPU."""
import re

from common import Tally, runs, values, x86_code

MODELS = {
    "SandyBridge": "snb", "IvyBridge": "ivb", "Haswell": "hsw", "Broadwell": "bdw",
    "Skylake": "skl", "SkylakeX": "skx", "CascadeLakeX": "clx", "IceLake": "icl",
    "TigerLake": "tgl", "EmeraldRapids": "emr", "Silvermont": "slm", "KnightsLanding": "knl",
    "Goldmont": "glm", "GoldmontPlus": "glp", "Tremont": "snr", "Zen": "zen1",
    "AlderLakeP": "adl cpu_core", "AlderLakeE": "adl cpu_atom",
    "MeteorLakeP": "mtl cpu_core", "MeteorLakeE": "mtl cpu_atom",
    "ArrowLakeP": "arl-s cpu_core", "ArrowLakeE": "arl-s cpu_atom",
}
LINES_IN_PLAN = 100


def expected(line):
    event, umask, *words = line.split()[0].split(".")
    options = {key: int(value or "1", 0) for key, _, value in (word.partition("=") for word in words)}
    code = x86_code(int(event, 16), int(umask, 16),
                    *(options.get(key, 0) for key in ("CMSK", "EDG", "AnyT", "INV")))
    return code, sum(value for key, value in options.items() if key.startswith("MSR_"))


def check_plan(pmcctl, configs, path, model, typed):
    """A few lines at a time, since the longest configs are for 'stat --passes'"""
    part, left_out = pmcctl.scratch / path.name, []
    for start in range(0, len(typed), LINES_IN_PLAN):
        part.write_text("\n".join(typed[start:start + LINES_IN_PLAN]))
        answer = pmcctl.run("plan", model, "--events-file", part)
        if not runs(answer):
            configs.add("REFUSED", answer["message"])
            return
        left_out += [note for note in answer["warnings"] if "left out: " in note]
    configs.add("run without some lines" if left_out else "run", "; ".join(left_out))


def check(pmcctl, source):
    with Tally("nanoBench's lines") as lines, Tally("nanoBench's configs") as configs:
        for path in sorted(source.glob("configs/cfg_*.txt")):
            if path.stem.split("_")[1] not in MODELS:
                continue
            model, pmu, *_ = *MODELS[path.stem.split("_")[1]].split(), "cpu"
            answer = pmcctl.run("explain", model, "--events-file", path)
            if not answer["ok"]:
                configs.add("REFUSED", answer["message"])
                continue
            events = [event for event in answer["events"] if event["pmu"] == pmu]
            typed = re.findall(r"^\s*(\w.*)", path.read_text(), re.M)
            for line, event in zip(typed, events, strict=True):
                code, extra = expected(line)
                # A missing companion value is taken from the label.
                lines.compare(f"{path.name}: {line}", event, (code, extra or values(event)[1]))
            if len(events) < len(answer["events"]):
                configs.add("ON ANOTHER CORE TYPE", path.name)
            else:
                check_plan(pmcctl, configs, path, model, typed)
