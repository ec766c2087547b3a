# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The recipe of ../fetch for building RPM packages and for trying them.

recipe_rpm_tools() {
	extend_tools rpm rpmlint busybox-static file
}
