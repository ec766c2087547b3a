#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""What has been released and needs no module: commands, flags, exit codes, JSON and the C types."""

import ctypes
import os
import re
import shutil
import subprocess
import tempfile

import yaml

from checks import finish
from pins import Fields, compare, pmcctl
from recording import Recording

PINS = "data/interface.txt"
INCLUDE = os.environ["PMCMOD_SRC"] + "/include"
HEADERS = f"{INCLUDE}/pmcctl.h", f"{INCLUDE}/uapi/linux/pmcmod.h"
METAL, GUEST = "data/report-v1-bdx-metal.json", "data/report-v1-bdx-guest.json"


def flags():
    """Each spelling of a flag, with "=" if it takes a value."""
    for command in re.findall(r"^  ([a-z]+) ", pmcctl(0, "--help"), re.M):
        yield command
        text = pmcctl(0, f"{command} --help")
        for letter, name, value in re.findall(r"^  (-\w|  )(?:[, ] (--[\w-]+)(=)?)?", text, re.M):
            if letter.strip() or name:
                yield f"{command} {' '.join(filter(None, [letter.strip(), name]))}{value}"


def report_json(fields):
    recording, path = Recording(b"cycles", b"instructions"), f"{scratch}/perf.data"

    fields.run(0, "report", "-i data/recording-v1.data --symfs data")
    recording.samples(1, 7, 0x1000)
    recording.samples(1, 7, 0x1000, event=1)
    recording.samples(1, 8, 0x1000, event=1)
    for _ in range(2):
        with open(path, "wb") as file:
            file.write(recording.contents())
        for arguments in "--sort symbol,comm,cpu", "--sort pid,thread", "-e cycles --svg /dev/null", "-e cycles":
            fields.run(0, "report", f"-i {path} {arguments}")
        recording.throttle()


def offline_json():
    fields = Fields()
    catalog = f"--catalog {scratch}/catalog"

    fields.run(0, "info", "--model spr --env kvm")
    fields.run(0, "info", "--model adl")
    fields.run(0, "info", "--model adl --env kvm")
    for target in "bdx --env kvm", "adl", "power9":
        fields.run(0, "list", f"--model {target}")
    fields.run(0, "explain", "--model spr --env kvm LLC-load-misses r12a rc0 rfefe")
    fields.run(0, "explain", "--model lnl cycles")
    fields.run(0, "explain", "--model bdx cycles")
    fields.run(0, "explain", "--model zen4 r1c7")
    fields.run(0, "explain", "--model dmr cycles")
    for model in "power8", "power9", "power10":
        fields.run(0, "explain", f"--model {model} PM_LD_MISS_L1")
    fields.run(0, "plan", "--model spr LLC-load-misses rfefe")
    fields.run(0, "plan", "--model adl cycles")
    fields.run(0, "plan", "--model bdx -M ipc")
    fields.run(0, "explain", "--model spr --env kvm tma_dram_bound cpi llc_mpki")
    fields.run(0, "explain", "--model power9 PM_L2_LD_MISS")
    fields.run(0, "import", f"{catalog} --model power8 data/import/oprofile/ppc64/power8")
    with open(f"{scratch}/offcore.json", "w", encoding="ascii") as file:
        file.write('[{"EventName": "OCR.DEMAND_DATA_RD.L3_MISS", "EventCode": "0x2a,0x2b",'
                   '"UMask": "1", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x10001"}]')
    fields.run(0, "import", f"{catalog} --model spr {scratch}/offcore.json")
    fields.run(0, "probe", "--model spr --env kvm")
    fields.run(0, "probe", f"--model power8 -o {scratch}/power8.json")
    fields.run(0, "compare", f"{METAL} {METAL}")
    fields.run(1, "compare", f"{METAL} {GUEST} {scratch}/power8.json")

    report_json(fields)

    fields.run(2, "compare", f"{METAL} {scratch}/none", "not-found")
    fields.run(1, "import", f"{catalog} {scratch}/none", "not-found")
    fields.run(1, "plan", "--model power8 --env kvm 0x426084", "hypervisor-only")
    fields.run(1, "plan", "--model spr --env kvm LLC-load-misses", "not-exposed")
    fields.run(1, "plan", "--model bdx r243f", "invalid")
    fields.run(1, "plan", "--model bdx r3f24 r3f24 r3f24 r3f24 r3f24", "conflict")
    fields.run(1, "plan", "--model bdx MEM_TRANS_RETIRED.LOAD_LATENCY_GT_32", "unsupported")
    fields.run(1, "explain", "--model bdx wombat", "unknown-event")
    fields.run(1, "probe", "--model bdx -o /dev/full", "system")
    fields.run(2, "wombat", "", "usage")
    return fields.lines()


def read_code(path):
    with open(path, encoding="ascii") as file:
        return re.sub(r"/\*.*?\*/", "", file.read(), flags=re.S)


def c_expressions(code, enumerators):
    """A text and a number for each constant and each member of a structure."""
    constants = r"^#define (PMC\w+)\s+\d" + (r"|^\t(PMC\w+) =" if enumerators else "")
    for match in re.finditer(constants, code, re.M):
        yield match[match.lastindex], match[match.lastindex]
    for struct, body in re.findall(r"^struct (\w+) \{(.*?)^\};", code, re.M | re.S):
        # The members of an inner structure are those of its first element.
        body = re.sub(r"struct \{(.*?)\} (\w+)(\[\w+\]);", lambda inner: "struct " + inner[2] + inner[3] +
                      ";" + re.sub(r"(\w+);", inner[2] + r"[0].\1;", inner[1]), body, flags=re.S)
        for member in filter(None, map(str.strip, body.split(";"))):
            name = re.sub(r"(\[\w+\])+$", "", re.split(r"[ *]", member)[-1])
            yield f"struct {struct}: {member} at", f"offsetof(struct {struct}, {name})"


def c_declarations():
    """Layouts, constants and prototypes, as the compiler sees them. spec_test has netlink's enums."""
    source = "".join(f'#include "{path}"\n' for path in HEADERS) + "#include <stdio.h>\nint main(void) {\n"
    for path in HEADERS:
        for text, number in c_expressions(read_code(path), path == HEADERS[0]):
            source += f'printf("{text} %lld\\n", (long long){number});\n'
    subprocess.run(["cc", "-xc", "-", "-o", f"{scratch}/layout", "-aux-info", f"{scratch}/aux"],
                   input=source + "}", text=True, check=True)
    yield from subprocess.check_output(f"{scratch}/layout", text=True).splitlines()
    with open(f"{scratch}/aux", encoding="ascii") as file:
        yield from re.findall(r"pmcctl\.h:\d+:NC \*/ \w+ (.*);", file.read())


def statuses():
    """The name that each bit has in all formats, and whether its count is a number."""
    library = ctypes.CDLL(os.path.dirname(shutil.which("pmcctl")) + "/libpmcctl.so")
    library.pmcctl_status_name.restype = ctypes.c_char_p
    for status in 0, *(1 << bit for bit in range(32)):
        name = library.pmcctl_status_name(status).decode()
        if name != "flagged":
            yield f"{name} {'has' if library.pmcctl_status_has_value(status) else 'lacks'} a value"


def attributes():
    with open(f"{INCLUDE}/pmcmod.yaml", encoding="ascii") as file:
        spec = yaml.safe_load(file)
    for attrs in spec["attribute-sets"]:
        for attr in attrs["attributes"]:
            yield " ".join([attrs["name"], attr["name"], attr["type"]] + ["repeated"] * ("multi-attr" in attr))


with tempfile.TemporaryDirectory() as scratch:
    os.environ["XDG_DATA_HOME"] = scratch
    pmcctl(0, "--version")
    pmcctl(2, "")
    compare("command", PINS, flags())
    compare("json", PINS, offline_json())
    compare("c", PINS, c_declarations())
    compare("status", PINS, statuses())
    compare("netlink", PINS, attributes())
finish()
