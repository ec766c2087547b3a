# SPDX-License-Identifier: GPL-2.0
"""PerfSpect's source: each list of events for a supported CPU."""
import re

from common import Tally, runs, values, x86_code

MODELS = {"bdx": "bdx", "skx": "skx", "clx": "clx", "icx": "icx", "spr": "spr", "emr": "emr",
          "gnr": "gnr", "srf": "srf", "genoa": "zen4", "bergamo": "zen4", "turin": "zen5"}
CORE_LINE = r"^(?:cpu/.*/k?|(?:cpu-cycles|ref-cycles|instructions)(?::k)?)(?=[,;])"


def expected(text):
    terms = {key: int(value or "1", 0) for key, value in
             re.findall(r"[/,](\w+)(?:=(\d\w*))?(?=[,/])", text)}
    return (x86_code(*(terms.get(key, 0) for key in ("event", "umask", "cmask", "edge", "any", "inv"))),
            terms.get("offcore_rsp", 0))


def check_line(tally, where, text, event, notes):
    code, extra = expected(text)
    if not code & 0xff and code >= 0x8000:
        is_said = any("PERF_METRICS" in note for note in notes)
        tally.add("from PERF_METRICS, with a note" if is_said else "MISREAD", where)
    elif not event:
        tally.add("LOST", where)
    else:
        # A missing companion value is taken from the label.
        tally.compare(where, event, (code, extra or values(event)[1]))


def check(pmcctl, source):
    with Tally("PerfSpect's raw core events") as lines, Tally("PerfSpect's lists") as lists:
        for path in sorted(source.glob("**/events/x86_64/*/*.txt")):
            model = MODELS.get(path.stem.split("_")[0])
            if not model:
                continue
            answer = pmcctl.run("explain", model, "--events-file", path)
            typed = re.findall(CORE_LINE, path.read_text(), re.M)
            events = {event["input"]: event for event in answer.get("events", [])}
            for text in (text for text in typed if "/" in text):
                check_line(lines, f"{path.name}: {text}", text, events.get(text), answer["warnings"])
            answer = pmcctl.run("plan", model, "--events-file", path)
            lists.add("run" if runs(answer) else "REFUSED", "" if runs(answer) else answer["message"])
