# SPDX-License-Identifier: GPL-2.0
# How this distribution installs what the build needs, for the hints.

DNF_IDS		:= rhel fedora centos
ZYPPER_IDS	:= suse sles opensuse
RPM_IDS		:= $(DNF_IDS) $(ZYPPER_IDS)

OS_RELEASE	?= /etc/os-release
OS_IDS		:= $(shell sed -nE 's/^ID(_LIKE)?=//p' $(OS_RELEASE) 2>/dev/null | tr -d "\"'")

ifneq ($(filter $(DNF_IDS),$(OS_IDS)),)
GET_USER_DEPS	:= dnf install gcc pkgconf-pkg-config libnl3-devel jansson-devel elfutils-devel
GET_HEADERS	:= dnf install kernel-devel-$$(uname -r)
else ifneq ($(filter $(ZYPPER_IDS),$(OS_IDS)),)
GET_USER_DEPS	:= zypper install gcc pkg-config libnl3-devel libjansson-devel libdw-devel
GET_HEADERS	:= zypper install kernel-default-devel
else
GET_USER_DEPS	:= apt install gcc pkg-config libnl-genl-3-dev libjansson-dev libdw-dev
GET_HEADERS	:= apt install linux-headers-$$(uname -r)
endif

GET_WITH	:= $(if $(filter $(RPM_IDS) debian,$(OS_IDS)),Run:,On Debian:)
