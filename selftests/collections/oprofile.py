# SPDX-License-Identifier: GPL-2.0
"""OProfile's source: each folder, and each event as operf and ocount spell it."""
import re

from common import Tally, x86_code

FOLDERS = {
    "i386/sandybridge": "snb jkt", "i386/ivybridge": "ivb ivt", "i386/haswell": "hsw hsx",
    "i386/broadwell": "bdw bdx bdw-de", "i386/skylake": "skl skx clx", "i386/silvermont": "slm",
    "i386/knightslanding": "knl", "i386/goldmont": "glm", "i386/goldmontplus": "glp",
    "i386/arch_perfmon": "spr", "x86-64/generic": "zen1 zen4", "ppc64/power8": "power8",
    "ppc64/power9": "power9", "ppc64/architected_events_v1": "power10 power-generic",
}


def lines(root, folder, kind):
    for line in (root / folder / kind).read_text(errors="replace").splitlines():
        line = line.strip()
        if line.startswith("include:"):
            yield from lines(root, line.removeprefix("include:").strip(), kind)
        elif line and not line.startswith("#"):
            yield line


def tags(line):
    return dict(re.findall(r"(\w+):(\S+)", line.partition(" : ")[0]))


def unit_masks(root, folder):
    """{group: (default, [(value, name or None, the code's other bits)])}"""
    groups, masks = {}, []
    for line in lines(root, folder, "unit_masks"):
        if line.startswith("name:"):
            masks = []
            groups[tags(line)["name"]] = tags(line)["default"], masks
            continue
        value, extra, name = re.match(r"(\w+)\s*(?:extra:(\S*)\s+(\S+))?", line).groups("")
        cmask = re.search(r"cmask=(\w+)", extra)
        masks.append((int(value, 16), name, x86_code(
            0, 0, int(cmask[1], 16) if cmask else 0, "edge" in extra, "any" in extra,
            "inv" in extra)))
    return groups


def spellings(root, folder):
    """{spelling: code}. Of two events or unit masks with one name, OProfile takes the first."""
    groups, found, seen = unit_masks(root, folder), {}, set()
    for event in map(tags, lines(root, folder, "events")):
        name, select = event["name"].rstrip(":"), int(event["event"], 16)
        if name in seen:
            continue
        seen.add(name)
        default, masks = groups[event["um"]]
        if folder.startswith("ppc64"):
            codes = {"": select | int(default, 16) << 32}
        else:
            codes = {f":{mask}": x86_code(select, value) | bits
                     for value, mask, bits in reversed(masks) if mask}
            codes[""] = codes.get(f":{default}") or x86_code(select, int(default, 16))
            codes |= {f":{value:#x}": x86_code(select, value) for value, _, _ in masks if value}
        # To operf, a unit mask of 0 is the default one.
        codes[":0x0"] = codes[""]
        for mask, code in codes.items():
            found.setdefault(f"{name}:{event['minimum']}{mask}", code)
            found.setdefault(f"{name}{mask or ':0'}:0:1", code)
    return found


def check(pmcctl, source):
    root = source / "events"
    with Tally("OProfile's folders, on each of their models") as folders, \
            Tally("OProfile's spellings, imported") as imported, \
            Tally("OProfile's spellings, without an import") as built_in:
        for folder, models in FOLDERS.items():
            codes = spellings(root, folder)
            for model in models.split():
                answer, catalog = pmcctl.imported(model, root / folder)
                folders.add("taken" if answer["ok"] else "REFUSED", answer.get("message", ""))
                for text, event in pmcctl.explain(model, codes, *catalog):
                    imported.compare(f"{model}: {text}", event, (codes[text], 0))
                for text, event in pmcctl.explain(model, codes):
                    built_in.compare(f"{model}: {text}", event, (codes[text], 0), "pmcctl import")
