# SPDX-License-Identifier: GPL-2.0
# Tests of the plugin that supplies x86's PMU.

include ../../kselftest.mk
