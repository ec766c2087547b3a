# SPDX-License-Identifier: GPL-2.0
"""
Compares what pmcctl shows with a file of pins, one a line. Scripts rely on each, so no line is
ever removed, and none changes but to lose "optional" or "or-null". Whatever is new needs a line.

A JSON field is pinned as "COMMAND PATH TYPE", followed by "or-null" if it can be null and by
"optional" if its object can be without it.
"""

import json
import re
import shlex
import subprocess

from checks import check

TYPES = {dict: "object", list: "array", str: "string", int: "integer", float: "real",
         bool: "boolean"}


def pmcctl(status, line):
    """Runs a command that must exit with this status, and returns its output."""
    done = subprocess.run(["pmcctl", *shlex.split(line)], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, check=False)
    check(f"{line[:70]} exits with {status}", status,
          status if done.returncode == status else (done.returncode, done.stdout[:600]))
    return done.stdout.decode()


def compare(kind, path, seen):
    """Checks the file's lines of one kind against those seen."""
    with open(path, encoding="ascii") as file:
        pinned = {line.rstrip("\n") for line in file if line.startswith(kind + " ")}
    seen = {f"{kind} {line}" for line in seen}
    for sign, lines in ("broken", pinned - seen), ("not pinned", seen - pinned):
        for line in sorted(lines):
            print(f"# {sign}: {line}")
    check(f"{kind}: all is as {path} has it", (True, 0), (bool(seen), len(pinned ^ seen)))


def step(key):
    """Some objects are keyed by data."""
    if re.fullmatch(r"cpu_(core|atom|lowpower)", key):
        return "<core-type>"
    return "<register>" if re.fullmatch(r"[A-Z][A-Z_0-9]+", key) else key


class Fields:
    """The shapes of all the JSON that it has been shown."""

    def __init__(self):
        self.types = {}
        self.always = {}

    def add(self, path, value):
        kind = TYPES.get(type(value))
        if kind == "string" and re.fullmatch("0x[0-9a-f]+", value):
            kind = "hex"
        self.types.setdefault(path, set()).add(kind)
        # Whether there were enough turns for a margin varies from run to run.
        if path.endswith(".margin_percent"):
            self.types[path] |= {"real", None}
        # These are null only in a recording with a hole.
        if re.fullmatch(r"record .*\.(throttled|count|covered_percent)", path):
            self.types[path].add(None)
        # An event has one or the other.
        if re.fullmatch(r"report .*\.(period|frequency)", path):
            self.types[path] |= {"integer", None}
        if kind == "array":
            for item in value:
                self.add(path + "[]", item)
        elif kind == "object":
            members = {f"{path}.{step(key)}" for key in value}
            self.always[path] = self.always.get(path, members) & members
            for key, item in value.items():
                self.add(f"{path}.{step(key)}", item)

    def run(self, status, command, arguments="", reason=None):
        """Runs a command with --json, and returns its last result."""
        lines = pmcctl(status, f"{command} --json {arguments}").splitlines()
        for result in map(json.loads, lines):
            # Any command may have warnings, or none.
            for warning in result["warnings"]:
                self.add("any .warnings[]", warning)
            self.add(f"{command if result['ok'] else 'refusal'} ", result | {"warnings": []})
        if reason or not result["ok"]:
            check(f"{command} gives the reason {reason}", reason, result.get("reason"))
        return result

    def lines(self):
        for path, kinds in self.types.items():
            if path.endswith(" "):
                continue
            optional = not path.endswith(("]", ">")) and path not in self.always[path.rpartition(".")[0]]
            yield " ".join([path, "|".join(sorted(filter(None, kinds))) or "null"] +
                           ["or-null"] * (None in kinds) + ["optional"] * optional)
