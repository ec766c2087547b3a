#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Prints this machine's access report.

insmod pmcmod.ko && pmcctl probe -o report.json >/dev/null 2>errors && exec cat report.json
cat errors
exit 1
