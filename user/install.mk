# SPDX-License-Identifier: GPL-2.0
# make install and make uninstall, for the user side and the module's source.

PREFIX		?= /usr/local
LIBDIR		?= $(PREFIX)/$(or $(notdir $(filter ../lib64,$(shell $(CC) -print-multi-os-directory))),lib)
INSTALL		?= install
LDCONFIG	?= ldconfig
# Where to look for the vendors' descriptions of the events, unless 'make descriptions' has run
DESCRIPTIONS	?= $(KDIR) $(KDIR)/source $(shell ls -dvr /usr/src/linux* 2>/dev/null) ../perfmon

VERSION		:= $(shell sed -n 's/.*PMCMOD_VERSION "\(.*\)"/\1/p' include/pmcmod/version.h)
REALNAME	:= libpmcctl.so.$(VERSION)
MAN_PAGES	:= $(wildcard user/*/*.[1-8])
EXAMPLES	:= user/example/region.c user/example/benchmark.cc user/example/slow.c
BASH_COMPLETION	:= share/bash-completion/completions/pmcctl
ZSH_COMPLETION	:= share/zsh/site-functions/_pmcctl
DKMS_DIR	:= src/pmcmod-$(VERSION)
DKMS_FILES	:= Kbuild $(filter-out kmod/features.h,$(wildcard kmod/*.[ch] kmod/*/*.[ch] \
		   include/pmcmod/*.h include/uapi/linux/*.h))

dest		= '$(DESTDIR)$(PREFIX)/$(1)'
libdest		= '$(DESTDIR)$(LIBDIR)/$(1)'
mandest		= $(call dest,share/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1)))

# The library knows where its data is, so another PREFIX rebuilds that part.
$(O)/user/lib/catalog/paths.o: $(O)/prefix
$(O)/prefix: user-deps
	@mkdir -p $(@D)
	@echo '$(PREFIX)' | cmp -s - $@ || echo '$(PREFIX)' >$@

# The loader finds a library in /usr/local/lib only through its cache. That cache is the
# system's, so an installation anywhere else leaves it alone.
SYSTEM_LIBDIRS	:= $(foreach dir,/ /usr/ /usr/local/,$(dir)lib/% $(dir)lib64/%)
in_system	= $(if $(DESTDIR),,$(filter $(SYSTEM_LIBDIRS),$(abspath $(LIBDIR))/))
ldconfig	= $(if $(in_system),if [ "$$(id -u)" = 0 ]; then PATH=$$PATH:/sbin $(LDCONFIG); fi)

.PHONY: install uninstall
install: user
	$(INSTALL) -D -m755 $(O)/pmcctl $(call dest,bin/pmcctl)
	$(INSTALL) -D -m644 include/pmcctl.h $(call dest,include/pmcctl.h)
	$(INSTALL) -D -m644 $(O)/libpmcctl.a $(call libdest,libpmcctl.a)
	$(INSTALL) -m644 $(O)/$(SONAME) $(call libdest,$(REALNAME))
	ln -sf $(REALNAME) $(call libdest,$(SONAME))
	ln -sf $(SONAME) $(call libdest,libpmcctl.so)
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR:$(PREFIX)/%=$${prefix}/%)|' \
		-e 's|@VERSION@|$(VERSION)|; s|@REQUIRES@|$(USER_PKGS)|' user/lib/libpmcctl.pc.in | \
		$(INSTALL) -D -m644 /dev/stdin $(call libdest,pkgconfig/libpmcctl.pc)
	$(foreach page,$(MAN_PAGES),$(INSTALL) -D -m644 $(page) $(call mandest,$(page)) &&) true
	$(INSTALL) -D -m644 user/completion/pmcctl.bash $(call dest,$(BASH_COMPLETION))
	$(INSTALL) -D -m644 user/completion/_pmcctl $(call dest,$(ZSH_COMPLETION))
	$(INSTALL) -D -m644 -t $(call dest,share/doc/pmcctl/examples) $(EXAMPLES)
	if [ -d $(O)/descriptions ]; then \
		$(INSTALL) -D -m644 -t $(call dest,share/pmcctl/descriptions) $(O)/descriptions/*; \
	else \
		events/describe $(O)/pmcctl $(call dest,share/pmcctl/descriptions) $(DESCRIPTIONS); \
	fi
	for file in $(DKMS_FILES); do \
		$(INSTALL) -D -m644 $$file $(call dest,$(DKMS_DIR))/$$file || exit; \
	done
	$(INSTALL) -m755 kmod/features.sh $(call dest,$(DKMS_DIR)/kmod/features.sh)
	sed 's/#MODULE_VERSION#/$(VERSION)/' dkms.conf | \
		$(INSTALL) -m644 /dev/stdin $(call dest,$(DKMS_DIR)/dkms.conf)
	$(ldconfig)

uninstall:
	rm -f $(call dest,bin/pmcctl) $(call dest,include/pmcctl.h) \
		$(foreach file,libpmcctl.a libpmcctl.so $(SONAME) $(REALNAME),$(call libdest,$(file))) \
		$(call libdest,pkgconfig/libpmcctl.pc) \
		$(foreach page,$(MAN_PAGES),$(call mandest,$(page))) \
		$(call dest,$(BASH_COMPLETION)) $(call dest,$(ZSH_COMPLETION)) \
		$(foreach file,$(notdir $(EXAMPLES)),$(call dest,share/doc/pmcctl/examples/$(file))) \
		$(call dest,share/pmcctl/descriptions)/*.txt
	rm -rf $(call dest,$(DKMS_DIR))
	for dir in $(foreach dir,doc/pmcctl/examples doc/pmcctl pmcctl/descriptions pmcctl, \
			$(call dest,share/$(dir))); do \
		[ ! -d "$$dir" ] || rmdir --ignore-fail-on-non-empty "$$dir"; \
	done
	$(ldconfig)
