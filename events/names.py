# SPDX-License-Identifier: GPL-2.0
"""Writes a list of names in the format of user/lib/catalog/names.h."""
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
