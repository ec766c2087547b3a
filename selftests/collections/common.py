# SPDX-License-Identifier: GPL-2.0
"""What the checks of the collections share."""
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

# One event under Intel's two codes: that of a fixed counter, and that of a general one
FIXED_TWINS = {0x100: 0xc0, 0x200: 0x3c}
POWER_COUNTER = 0xf0000
BATCH = 200


class Pmcctl(tempfile.TemporaryDirectory):
    """Runs pmcctl with a scratch folder, and without the user's own catalog."""

    def __init__(self, program):
        super().__init__()
        self.program = program
        self.scratch = Path(self.name)

    def __enter__(self):
        return self

    def run(self, command, model, *args):
        done = subprocess.run([self.program, command, "--json", "--model", model, *args],
                              stdout=subprocess.PIPE, env={"XDG_DATA_HOME": self.name}, check=False)
        return json.loads(done.stdout)

    def imported(self, model, path):
        """The answer to an import into a new catalog, and the options that use it"""
        options = ["--catalog", tempfile.mkdtemp(dir=self.name)]
        return self.run("import", model, *options, path), options

    def explain(self, model, inputs, *options):
        """Gives each input with its event, which has `notes`, or with its refusal."""
        inputs, size = list(inputs), BATCH
        while inputs:
            answer = self.run("explain", model, *options, *inputs[:size])
            if answer["ok"]:
                for text, event in zip(inputs[:size], answer["events"], strict=True):
                    notes = [note for note in answer["warnings"] if note.startswith(f"{text}: ")]
                    yield text, event | {"notes": notes}
                inputs, size = inputs[size:], BATCH
            elif answer["message"].startswith(f"{inputs[0]}: ") or size == 1:
                yield inputs.pop(0), answer
            else:
                size = next((i for i, text in enumerate(inputs[:size])
                             if answer["message"].startswith(f"{text}: ")), 1)


def values(event):
    return int(event["code"], 16), int(event.get("extra", "0"), 16)


def plain(code, extra=0):
    selector = code & 0xffff
    return code - selector + FIXED_TWINS.get(selector, selector), extra


def x86_code(event, umask=0, cmask=0, edge=0, any_thread=0, invert=0, equal=0):
    return (event & 0xff | (umask & 0xff) << 8 | edge << 18 | any_thread << 21 | invert << 23 |
            cmask << 24 | event >> 8 << 32 | equal << 36 | umask >> 8 << 40)


class Tally(Counter):
    """Counts outcomes, and prints them at the end of a `with`. Those in capitals are failures."""
    failures = 0

    def __init__(self, title):
        super().__init__()
        self.title = title

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        outcomes = ", ".join(f"{count} {outcome}" for outcome, count in self.most_common())
        print(f"{self.title}: {self.total()} ({outcomes})", flush=True)

    def add(self, outcome, detail=""):
        self[outcome] += 1
        Tally.failures += outcome.isupper()
        if outcome.isupper() or (detail and os.environ.get("VERBOSE")):
            print(f"  {outcome}: {detail}")

    def compare(self, where, event, expected, may_refuse=None):
        """`may_refuse` is a pattern for the refusals that are right."""
        if "code" not in event:
            text = f"{event['message']}. {event.get('hint')}"
            is_right = may_refuse and re.search(may_refuse, text)
            self.add("refused with the reason" if is_right else "REFUSED", f"{where}: {text}")
        elif any(plain(int(code, 16), values(event)[1]) == plain(*expected)
                 for code in [event["code"], *event["alternatives"]]):
            self.add("right")
        else:
            is_said = any(" is taken" in note for note in event.get("notes", []))
            self.add("with another code, and a note" if is_said else "MISREAD",
                     "{}: {:#x}/{:#x}, not {:#x}/{:#x}".format(where, *values(event), *expected))

    def compare_power(self, where, event, codes, may_refuse=None):
        """Any of `codes` is right, as is one without a counter, which counts the same on each."""
        ours = [int(code, 16) for code in (event.get("code"), *event.get("alternatives", [])) if code]
        if any(min(a, b) in (max(a, b), max(a, b) & ~POWER_COUNTER) for a in ours for b in codes):
            self.add("right")
        else:
            self.compare(where, event, (codes[0], 0), may_refuse)


def runs(plan):
    """plan wants one set. Failing that, it names the sets that stat would take turns with."""
    return plan["ok"] or bool(re.match(r"The fewest sets|\d+ sets would do", plan["hint"] or "") and
                              "MMCRC" not in plan["message"])
