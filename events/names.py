# SPDX-License-Identifier: GPL-2.0
"""Reads and writes a list of names in the format of user/lib/catalog/names.h."""
from collections import defaultdict


def values(code, extra=0):
    return f" {code:#x} {extra:#x}" if extra else f" {code:#x}"


def sections(tables):
    """{table: {name: text after it}}, with each line once, under all the tables that have it"""
    owners, by_heading = defaultdict(list), defaultdict(list)
    for table, names in tables.items():
        for name, text in names.items():
            owners[name + text].append(table)
    for line, its_tables in owners.items():
        by_heading[" ".join(its_tables)].append(line)
    return "".join(f"\n[{heading}]\n" + "".join(f"{line}\n" for line in sorted(lines))
                   for heading, lines in sorted(by_heading.items()))


def read(path):
    """The reverse of sections()"""
    tables, heading = defaultdict(dict), []
    for line in path.read_text().splitlines():
        if line.startswith("["):
            heading = line.strip("[]").split()
        elif line and not line.startswith("#"):
            name = line.split()[0]
            for table in heading:
                tables[table][name] = line.removeprefix(name)
    return tables
