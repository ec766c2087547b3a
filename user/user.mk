# SPDX-License-Identifier: GPL-2.0
# libpmcctl and pmcctl. CC, AR, CFLAGS, LDFLAGS, OBJCOPY and PKG_CONFIG may be overridden.

OBJCOPY		?= $(shell $(CC) -print-prog-name=objcopy)
PKG_CONFIG	?= pkg-config
CFLAGS		?= -O2 -g
SONAME		:= libpmcctl.so.0

USER_PKGS	:= libnl-genl-3.0 jansson
USER_CPPFLAGS	= -D_GNU_SOURCE -Iinclude -Iinclude/uapi -Iuser/lib \
		  $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags $(USER_PKGS)))
USER_CFLAGS	:= -std=gnu11 -fPIC -pthread -Wall -Wextra -Wshadow -Wformat=2 \
		   -Wmissing-prototypes -Wstrict-prototypes $(if $(WERROR),-Werror)
# gcc 8 takes a designated initializer for an incomplete one if it holds a compound literal.
USER_CFLAGS	+= $(if $(filter 8 8.%,$(shell $(CC) -dumpversion)),-Wno-missing-field-initializers)
USER_LIBS	= $(shell $(PKG_CONFIG) --silence-errors --libs $(USER_PKGS)) -lm -pthread

LIB_SRCS	:= $(wildcard kmod/plan/*.c user/lib/*.c user/lib/*/*.c)
TOOL_SRCS	:= $(wildcard user/pmcctl/*.c user/pmcctl/*/*.c)
LIB_OBJS	:= $(LIB_SRCS:%.c=$(O)/%.o)
TOOL_OBJS	:= $(TOOL_SRCS:%.c=$(O)/%.o)

quiet = $(if $(V),,@printf '  %-6s %s\n' $(1) $@;)

user: $(O)/pmcctl $(O)/libpmcctl.a $(O)/libpmcctl.so

.PHONY: user-deps
user-deps:
	@$(PKG_CONFIG) --exists $(USER_PKGS) 'jansson >= 2.13' && \
	$(CC) $(CPPFLAGS) -E -include elfutils/libdwfl.h -xc /dev/null >/dev/null 2>&1 || { \
		echo "pmcctl needs pkg-config, libnl-genl-3, Jansson 2.13 or later and elfutils' libdw."; \
		echo "$(GET_WITH) $(GET_USER_DEPS)"; \
		exit 1; } >&2

$(O)/%.o: %.c user/user.mk | user-deps
	@mkdir -p $(@D)
	$(call quiet,CC) $(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The tool and the tests also use what is not public.
$(O)/libpmcctl-internal.a: $(LIB_OBJS)
$(O)/libpmcctl.a: $(O)/libpmcctl.o
$(O)/libpmcctl-internal.a $(O)/libpmcctl.a:
	@rm -f $@
	$(call quiet,AR) $(AR) rcs $@ $^

# As one object, the library can keep its other names from clashing with a program's.
$(O)/libpmcctl.o: $(LIB_OBJS)
	$(call quiet,LD) $(CC) -r -nostdlib -o $@.all $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='pmcctl_*' $@.all $@
	@rm $@.all

# Never unloaded, because threads call into it as they end.
$(O)/$(SONAME): $(LIB_OBJS) user/lib/libpmcctl.map
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-z,nodelete \
		-Wl,--version-script=user/lib/libpmcctl.map -o $@ $(LIB_OBJS) $(USER_LIBS)

$(O)/libpmcctl.so: $(O)/$(SONAME)
	@ln -sf $(SONAME) $@

$(O)/pmcctl: $(TOOL_OBJS) $(O)/libpmcctl-internal.a
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS) -ldl

include user/distribution.mk
include user/install.mk
-include $(LIB_OBJS:.o=.d) $(TOOL_OBJS:.o=.d)
