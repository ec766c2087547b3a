# SPDX-License-Identifier: GPL-2.0
# Tests that drive pmcmod.ko, in the lab or on a real machine.

include ../lab/kselftest.mk
