# SPDX-License-Identifier: GPL-2.0
"""libpfm4's names that are newer than Debian's library, with the codes of the vendors' tables."""
from pathlib import Path

import names

EVENTS = Path(__file__).parent
AMD_EVENT = 0xf000000ff
# On Zen 6, the unit masks of this event stand for other stalls.
REDEFINED = 0xaf


def from_zen5(listed):
    """Zen 5's names, where Zen 6 has the code, or has the event and neither lists the unit mask"""
    old, new = ({code for code, _ in listed[table].values()} for table in ("zen5", "zen6"))
    events = {code & AMD_EVENT for code in new} - {REDEFINED}
    for line in (EVENTS / "libpfm4/amd64_fam1ah_zen5.txt").read_text().splitlines():
        if line.startswith("#"):
            continue
        name, code = line.split()[0], int(line.split()[1], 16)
        if code & AMD_EVENT in events and (code in new or code not in old):
            yield name, names.values(code)


def from_map(rows, name, meaning, *extra):
    """The names that one line of the map gives to the table with these `rows`"""
    if meaning.startswith("0x"):
        return {name: names.values(*(int(number, 16) for number in (meaning, *extra)))}
    if not meaning.endswith("*"):
        return {name: names.values(rows[meaning][0])}
    return {name[:-1] + row.removeprefix(meaning[:-1]).upper(): names.values(code)
            for row, (code, _) in rows.items() if row.startswith(meaning[:-1])}


def sections(listed):
    """`listed` has the rows of each table."""
    tables = {"zen6": dict(from_zen5(listed))}
    for line in Path(__file__).with_suffix(".map").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        its_tables, rest = line.split(" : ")
        for table in its_tables.split():
            tables.setdefault(table, {}).update(from_map(listed[table], *rest.split()))
    return names.sections(tables)
