# SPDX-License-Identifier: GPL-2.0
# O is the output folder, and QEMU_INCLUDE holds qemu-plugin.h.

CFLAGS := -std=gnu11 -O2 -g -fPIC -fvisibility=hidden -Wall -Wextra -Wno-unused-parameter -Werror \
	  -isystem $(QEMU_INCLUDE) $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0))

$(O)/vpmu.so: $(wildcard *.[ch]) ../totals.h ../tricks.h Makefile
	mkdir -p $(O)
	$(CC) $(CFLAGS) -shared -o $@ $(filter %.c,$^)
