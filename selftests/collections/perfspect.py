# SPDX-License-Identifier: GPL-2.0
"""PerfSpect's source: each list of events for a supported CPU."""
import re

from common import Tally, runs, x86_code

MODELS = {"bdx": "bdx", "skx": "skx", "clx": "clx", "icx": "icx", "spr": "spr", "emr": "emr",
          "gnr": "gnr", "srf": "srf", "genoa": "zen4", "bergamo": "zen4", "turin": "zen5"}
CORE_LINE = r"^(?:cpu/.*/k?|(?:cpu-cycles|ref-cycles|instructions)(?::k)?)(?=[,;])"


def expected(text):
    terms = {key: int(value or "1", 0) for key, value in
             re.findall(r"[/,](\w+)(?:=(\d\w*))?(?=[,/])", text)}
    return (x86_code(*(terms.get(key, 0) for key in ("event", "umask", "cmask", "edge", "any", "inv"))),
            terms.get("offcore_rsp", 0))


def check(pmcctl, source):
    with Tally("PerfSpect's raw core events") as lines, Tally("PerfSpect's lists") as lists:
        for path in sorted(source.glob("**/events/x86_64/*/*.txt")):
            model = MODELS.get(path.stem)
            if not model:
                continue
            answer = pmcctl.run("explain", model, "--events-file", path)
            typed = re.findall(CORE_LINE, path.read_text(), re.M)
            for text, event in zip(typed, answer["events"], strict=True) if answer["ok"] else ():
                if "/" in text:
                    lines.compare(f"{path.name}: {text}", event, expected(text))
            answer = pmcctl.run("plan", model, "--events-file", path)
            lists.add("run" if runs(answer) else "REFUSED", "" if runs(answer) else answer["message"])
