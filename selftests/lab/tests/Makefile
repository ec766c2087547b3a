# SPDX-License-Identifier: GPL-2.0
# Tests of the emulated hardware itself, which use perf and not pmcmod.

include ../kselftest.mk
