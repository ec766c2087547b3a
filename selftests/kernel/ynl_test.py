#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The kernel's ynl drives a whole session, knowing only the spec."""

import contextlib
import errno
import io
import json
import os
import pathlib
import sys

from checks import check, finish, needs

needs(os.environ.get("LAB_PROFILE") == "adl-metal", "the lab's adl-metal")

from pyynl import cli

SPEC = "pmcmod.yaml"
WATCHDOG = pathlib.Path("/proc/sys/kernel/nmi_watchdog")
# ALONE_INSTRUCTIONS and ALONE_BRANCHES of exact.h
LOOP = [2000008, 1000002]
INSTRUCTIONS = {"code": 0xc0, "flags": ["no-kernel"], "counters": 1 << 2, "label": "i", "tag": 7}
BRANCHES = {"code": 0xc4, "flags": ["no-kernel"], "counters": 1 << 3}


class Client(cli.YnlFamily):
    """Keeps each reply, since ynl drops those that come before an error."""

    def __init__(self):
        super().__init__(SPEC, schema="")
        self.last = None
        self.seen = {name: set() for name in self.attr_sets}
        self.replies = {}

    def _decode(self, attrs, space, outer_attrs=None):
        self.last = super()._decode(attrs, space, outer_attrs)
        self.seen[space].update(self.last)
        if space == self.name:
            self.reply_names.update(self.last)
        return self.last

    def ask(self, mode, op, request):
        self.reply_names = self.replies.setdefault((op, mode), set())
        return getattr(self, mode)(op, request)

    def refused(self, op, request):
        """The error, the attribute that it blames, and the refusal."""
        self.last = {}
        try:
            self.ask("do", op, request)
        except cli.NlError as error:
            return error.error, error.nl_msg.extack.get("bad-attr"), self.last.get("refusal", {})
        return 0, None, {}


def pick(message, *names):
    return [message.get(name) for name in names]


def registers(message):
    return {reg["name"]: reg["value"] for reg in message["reg"]}


def tool(*arguments):
    """ynl's command line. Another Python would take seconds to start here."""
    sys.argv = ["ynl", "--spec", SPEC, "--no-schema", "--output-json", *arguments]
    with contextlib.redirect_stdout(io.StringIO()) as out:
        cli.main()
    return json.loads(out.getvalue())


def hold(program):
    """A child that runs the program once its gate is closed."""
    wait, gate = os.pipe()
    pid = os.fork()
    if not pid:
        os.close(gate)
        os.read(wait, 1)
        os.execv(program, [program])
    return pid, gate


def check_plans():
    plans = ynl.ask("do", "plan-check", {"set": SETS})
    check("plan-check places the events", [[2, 3]] * 2,
          [[event["counter"] for event in plan["set"][0]["event"]] for plan in plans])
    check("plan-check gives the registers", [0x4100c0, 0x4100c4],
          pick(registers(plans[1]["set"][0]), "PERFEVTSEL2", "PERFEVTSEL3"))

    pin_control = {"pmu": 1, "event": [BRANCHES, {"code": 0x800c0}]}
    error, blamed, refusal = ynl.refused("plan-check", {"set": [SETS[0], pin_control]})
    check("plan-check refuses a forbidden bit", [errno.EINVAL, ".set.event", "invalid", 1, 1, 1 << 19],
          [error, blamed, *pick(refusal, "reason", "set", "event", "bits")])
    error, _, refusal = ynl.refused("plan-check", {"set": [{"event": [BRANCHES, BRANCHES]}]})
    check("plan-check refuses a conflict", [errno.ENOSPC, "conflict", {0, 1}],
          [error, refusal["reason"], set(pick(refusal, "event", "other"))])


def totals(session):
    rows = ynl.ask("dump", "counts-get", session)
    return [sum(row["count"][i]["value"] for row in rows) for i in range(2)]


def check_session():
    pid, gate = hold("./exact")
    made = tool("--do", "session-new", "--json", json.dumps(
        {"set": SETS, "scope": "process", "pid": [pid], "flags": ["on-exec", "stopped"],
         "rotate-us": 2000, "max-tasks": 4}))
    session = {"id": made["id"]}
    check("session-new", ["process", "stopped", ["on-exec", "stopped"], 0, os.getpid(), [0, 1]],
          pick(made, "scope", "state", "flags", "owner-uid", "owner-pid", "cpu"))

    started = ynl.ask("do", "session-set", {**session, "action": "start"})
    check("session-set starts it", "running", started["state"])
    check("session-get", [started | {"tasks": 1, "named-tasks": 1}, [started]],
          [ynl.ask("do", "session-get", session), ynl.ask("dump", "session-get", {})])
    check("sets-get", [[0xc0, "i", 7, 2]] * 2,
          [pick(row["set"][0]["event"][0], "code", "label", "tag", "counter")
           for row in ynl.ask("dump", "sets-get", session)])
    check("regs-get", {0: 0x4100c4, 1: 0x4100c4},
          {row["cpu"][0]: registers(row)["PERFEVTSEL3"] for row in ynl.ask("dump", "regs-get", session)})
    error, _, refusal = ynl.refused("session-new", {"set": SETS, "flags": ["no-trial"]})
    check("a session that needs the CPUs to itself is refused", [errno.EBUSY, "busy", made["id"]],
          [error, *pick(refusal, "reason", "session")])

    os.close(gate)
    os.waitpid(pid, 0)
    check("session-set stops it", "stopped",
          ynl.ask("do", "session-set", {**session, "action": "stop"})["state"])
    check("counts-get has the loop exactly", LOOP, totals(session))
    ynl.ask("do", "session-set", {**session, "action": "reset"})
    check("session-set resets it", [0, 0], totals(session))
    check("session-del", None, tool("--do", "session-del", "--json", json.dumps(session)))
    check("it is gone", (errno.ESRCH, ".id", {}), ynl.refused("session-get", session))


def check_lease():
    with open("/dev/pmcmod", "rb") as lease:
        made = ynl.ask("do", "session-new", {"set": SETS, "cpu": [1], "lease-fd": lease.fileno()})
        check("a leased session", [True, [1]], pick(made, "leased", "cpu"))
    check("ends with its lease", [], ynl.ask("dump", "session-get", {}))


def check_threads():
    made = ynl.ask("do", "session-new", {"set": SETS, "scope": "thread", "pid": [os.getpid()],
                                         "flags": ["shared", "per-thread"], "wait": True})
    session = {"id": made["id"]}
    rows = ynl.ask("dump", "threads-get", session)
    check("threads-get", {os.getpid()}, {row["tid"] for row in rows})
    ynl.ask("do", "session-del", session)


def check_sampled_cgroup():
    sets = [{**each, "event": [INSTRUCTIONS | {"period": 1 << 30}, BRANCHES | {"frequency": 1}]}
            for each in SETS]
    root = os.open("/sys/fs/cgroup", os.O_RDONLY)
    with open("/dev/pmcmod", "r+b", buffering=0) as lease:
        made = ynl.ask("do", "session-new", {"set": sets, "scope": "cgroup", "cgroup-fd": root,
                                             "lease-fd": lease.fileno(), "ring-size": 8192})
        session = {"id": made["id"]}
        check("a cgroup is sampled", ["/", 8192], pick(made, "cgroup", "ring-size"))
        check("no sample is lost", {0},
              {count["lost"] for row in ynl.ask("dump", "counts-get", session) for count in row["count"]})
        ynl.ask("dump", "sets-get", session)
    os.close(root)


def spec_rule(attr):
    """What the kernel's policy should say of an attribute, as far as the spec tells."""
    rule = {"type": {"nest": "nested", "string": "nul-string"}.get(attr["type"], attr["type"])}
    if attr["type"] in ("u32", "u64"):
        rule.update({"min-value": 0, "max-value": (1 << int(attr["type"][1:])) - 1})
    if "enum" in attr:
        enum = ynl.consts[attr["enum"]]
        if enum.type == "flags":
            return {"type": attr["type"], "mask": enum.get_mask()}
        rule["max-value"] = len(enum.entries) - 1
    names = {"min": "min-value", "max": "max-value", "max-len": "max-length"}
    return rule | {names[name]: value for name, value in attr.get("checks", {}).items()}


def policy_differences(policy, attrs):
    for name in policy:
        rule = spec_rule(attrs[name].yaml)
        if rule != {key: getattr(policy[name], key, None) for key in rule}:
            yield name
        if rule["type"] == "nested":
            yield from policy_differences(policy[name], ynl.attr_sets[attrs[name]["nested-attributes"]])


def policy_of(op, mode):
    """Before Linux 6.1, an operation that takes no attributes has no policy."""
    try:
        return ynl.get_policy(op, mode) or {}
    except cli.YnlException as error:
        if not str(error).endswith(f"-{errno.ENODATA}"):
            raise
        return {}


def check_against_spec():
    for name, op in ynl.ops.items():
        for mode in op.modes:
            policy = policy_of(name, mode)
            # The two modes of an operation share one policy.
            request = {attr for other in op.modes
                       for attr in op[other].get("request", {}).get("attributes", [])}
            check(f"{name} ({mode}) takes what the spec says", (request, []),
                  (set(policy), list(policy_differences(policy, op.attr_set))))
    check("no reply holds what its operation does not list", [],
          [(name, attr) for (name, mode), attrs in ynl.replies.items() for attr in attrs
           if attr not in ynl.ops[name][mode]["reply"]["attributes"]])
    check("every attribute has come in a reply, but those for requests or for members alone",
          {"pid", "lease-fd", "rotate-us", "max-tasks", "action", "counters", "wait", "cgroup-fd",
           "restricted", "setid"},
          {name for space, attrs in ynl.attr_sets.items() for name in attrs.attrs
           if name not in ynl.seen[space] and name != "pad"})


ynl = Client()
pmus = ynl.ask("dump", "pmu-get", {})
check("pmu-get", [["intel", "metal", 5, 0xf000000ff, 48, 0], ["intel", "metal", 5, 0x70000003f, 48, 1]],
      [pick(row["pmu"], "vendor", "env", "version", "counters", "width") + row["cpu"] for row in pmus])
SETS = [{"pmu": row["pmu"]["index"], "event": [INSTRUCTIONS, BRANCHES]} for row in pmus]

watchdog = WATCHDOG.read_text()
WATCHDOG.write_text("0")
try:
    check_plans()
    check_session()
    check_lease()
    check_threads()
    check_sampled_cgroup()
finally:
    WATCHDOG.write_text(watchdog)
check_against_spec()
finish()
