#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""What has been released and needs the module: exit codes, JSON, CSV and Prometheus' series."""

import os
import re
import signal
import subprocess

from checks import finish, needs
from pins import Fields, compare, pmcctl

# Only a hybrid CPU has every field.
needs(os.environ.get("LAB_PROFILE") == "adl-metal", "the lab's adl-metal")

PINS = "data/interface.txt"
# More than a core has counters for, so they take turns
TOO_MANY = ",".join(["rc4"] * 9)
# Each column of -x, told by what it holds
COLUMNS = {
    "empty": "", "time": r" +\d+\.\d{9}", "integer": r"\d+", "percent": r"[\d.]+%", "real": r"[\d.]+",
    "place": r"CPU\d+|S\d+(-D\d+-C\d+)?", "event": "instructions:u", "metric": "ipc.*",
    "status": "ok", "scope": "cpu|task",
}

fields = Fields()
series, columns = set(), set()


def write_select(value):
    """PERFEVTSEL0 of CPU 0, behind the module's back"""
    with open("/dev/cpu/0/msr", "wb", buffering=0) as msr:
        os.pwrite(msr.fileno(), value.to_bytes(8, "little"), 0x186)


def scrape(options):
    text = pmcctl(0, f"read --prometheus {options}")
    series.update(re.findall(r"^# TYPE (.*)", text, re.M))
    for name, labels in re.findall(r"^(\w+)\{(.*)\} \S+$", text, re.M):
        series.update(f"{name} label {label}" for label in re.findall(r'(\w+)="', labels))


def read_every_way():
    for breakdown in "", "-A", "--per-core", "--per-socket", "--per-cluster", "--per-node", "--per-cache":
        fields.run(0, "read", breakdown)
        scrape(breakdown)


def detached_sessions():
    fields.run(1, "read", "", "not-found")
    fields.run(0, "program", "-C 0 cpu_core/LLC-load-misses/ cpu_core/rfefe/")
    fields.run(1, "program", "--exclusive --keep-watchdog cycles", "busy")
    fields.run(0, "info")
    fields.run(0, "status")
    fields.run(0, "read", "-I 100 --interval-count 1")
    for command in "stop", "reset", "read", "start", "release":
        fields.run(0, command)

    for events in "instructions", TOO_MANY:
        fields.run(0, "program", events)
        fields.run(0, "status", "-v")
        read_every_way()
        pmcctl(0, "release")


def clobbered_session():
    pmcctl(0, "program --exclusive rc0")
    write_select(0)
    fields.run(1, "read")
    pmcctl(0, "release")
    fields.run(125, "stat", "--exclusive -a -e rc0,cycles,instructions sh -c "
               "'dd if=/dev/zero of=/dev/cpu/0/msr bs=8 count=1 seek=390 oflag=seek_bytes status=none'")


def measurements():
    fields.run(7, "stat", "-e cycles,instructions sh -c 'exit 7'")
    fields.run(-signal.SIGTERM, "stat", "-e cycles sh -c 'kill $$'")
    fields.run(0, "stat", f"-a -e {TOO_MANY} sleep 0.2")
    fields.run(0, "stat", "-r 2 -M ipc,PAPI_TOT_INS true")
    fields.run(0, "stat", "--drill --td-level 2 --all-user taskset 1 ./exact")
    fields.run(0, "stat", f"--passes -e {TOO_MANY} true")
    fields.run(0, "stat", "-a -ddd sleep 0.1")
    for breakdown in "-A", "--per-core", "--per-socket":
        fields.run(0, "stat", f"-a {breakdown} -e cycles,instructions -I 100 --interval-count 1")
    for option in "-p", "-t":
        fields.run(0, "stat", f"{option} 1 -e cycles,instructions --timeout 100")
    fields.run(125, "stat", "-e wombat true", "unknown-event")
    fields.run(0, "record", "-o /dev/null -e cycles/period=10000000/,instructions/freq=10/ true")
    fields.run(126, "stat", "/dev/null", "permission")
    fields.run(127, "stat", "/no/such/file", "not-found")


def separated():
    """The first record is an event's, and holds a metric."""
    for options in "", "-A", "--per-core", "-r 2", "-I 100":
        pmcctl(0, f"stat -x';' -o /tmp/x -a -e instructions:u,cycles:u {options} taskset 1 ./exact")
        with open("/tmp/x", encoding="ascii") as file:
            record = file.readline().rstrip("\n").split(";")
        kinds = [next((kind for kind, form in COLUMNS.items() if re.fullmatch(form, text)), text)
                 for text in record]
        columns.add(f"stat -x {options}: {' '.join(kinds)}")

    pmcctl(0, "program cycles")
    headers = {"read": pmcctl(0, "read --csv")}
    pmcctl(0, "release")
    headers["stat"] = pmcctl(0, "stat --csv -e cycles true")
    for command, text in headers.items():
        names = text.partition("\r\n")[0].split(",")
        columns.update(f"{command} --csv {i} {name}" for i, name in enumerate(names, 1))


def without_the_module():
    subprocess.run(["rmmod", "pmcmod"], check=True)
    fields.run(0, "info")
    for command in "read", "stop", "start", "reset", "release", "status":
        fields.run(1, command, "", "no-module")
    subprocess.run(["insmod", os.environ["PMCMOD_KO"]], check=True)


detached_sessions()
clobbered_session()
measurements()
separated()
fields.run(0, "probe")
without_the_module()
compare("json", PINS, fields.lines())
compare("column", PINS, columns)
compare("prometheus", PINS, series)
finish()
