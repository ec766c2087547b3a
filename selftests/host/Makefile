# SPDX-License-Identifier: GPL-2.0
# Tests that need no module. libpfm4 is their second opinion on encodings.

LDLIBS += -lpfm

TEST_GEN_FILES := failing_malloc.so

include ../lab/kselftest.mk
