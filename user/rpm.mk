# SPDX-License-Identifier: GPL-2.0
# make rpm. A program needs a C library as new as the one that it was built with, so a
# distribution that uses RPM builds its own packages. Elsewhere the lab's tools do.

RPM_DIR		:= $(abspath $(O))/rpm
RPM_SOURCES	:= LICENSE README.md Makefile Kbuild dkms.conf pmcmod.spec docs events include \
		   kmod selftests user
RPM_TOOLS	= $(if $(filter $(RPM_IDS),$(OS_IDS)),,selftests/lab/enter --rpm)
RPM_DESCRIPTIONS = $(if $(RPM_TOOLS),$(call lab-piece,linux-latest),$(abspath $(DESCRIPTIONS)))

.PHONY: rpm
rpm:
	@rm -rf '$(RPM_DIR)'
	@mkdir -p '$(RPM_DIR)/work/SOURCES'
	@tar -czf '$(RPM_DIR)/work/SOURCES/pmcmod-$(VERSION).tar.gz' --owner=0 --group=0 \
		--exclude='*.o' --exclude='.*.cmd' --exclude=kmod/features.h \
		--transform='s,^,pmcmod-$(VERSION)/,S' $(RPM_SOURCES)
	@env -u MAKEFLAGS -u MAKELEVEL -u O -u DESTDIR $(RPM_TOOLS) rpmbuild -ba --quiet \
		$(if $(RPM_TOOLS),--nodeps --load selftests/lab/rpm/macros) \
		-D '_topdir $(RPM_DIR)/work' -D '_rpmdir $(RPM_DIR)' -D '_srcrpmdir $(RPM_DIR)' \
		-D 'descriptions $(RPM_DESCRIPTIONS)' \
		-D '_build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' pmcmod.spec
	@ls '$(RPM_DIR)'/*.rpm
