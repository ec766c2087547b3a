# SPDX-License-Identifier: GPL-2.0
# Tests that need no module. libpfm4 is their second opinion on encodings.

LDLIBS += -lpfm

include ../lab/kselftest.mk
