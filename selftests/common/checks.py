# SPDX-License-Identifier: GPL-2.0
"""For tests in Python: one check a call, printed as KTAP."""

import sys

import ksft


def check(name, expected, actual):
    if expected != actual:
        ksft.print_msg(f"expected: {expected}")
        ksft.print_msg(f"  actual: {actual}")
    ksft.test_result(expected == actual, name)


def needs(condition, what):
    """Skips the whole program. It comes before the first check."""
    if not condition:
        print(f"1..0 # SKIP needs {what}")
        sys.exit(ksft.KSFT_SKIP)


def finish():
    ksft.set_plan(sum(ksft.ksft_cnt.values()))
    ksft.finished()


ksft.print_header()
