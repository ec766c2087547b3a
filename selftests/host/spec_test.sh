#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The netlink spec passes the kernel's schema and agrees with the header, and the ABI only grows.

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

linux=$("$PMCMOD_SRC/selftests/lab/fetch" linux-latest)
header=$PMCMOD_SRC/include/uapi/linux/pmcmod.h

# "NAME VALUE" for each enumerator but the maxima, as the compiler sees it
{
	printf '#include <stdio.h>\n#include "%s"\nint main(void) {\n' "$header"
	sed -nE '/_MAX\b/d; s/^\t(PMCMOD_\w+).*/printf("\1 %d\\n", \1);/p' "$header"
	echo '}'
} | cc -x c -o "$scratch/numbers" - && "$scratch/numbers" | LC_ALL=C sort >"$scratch/ours"

# The same, as the kernel's ynl library reads the spec
PYTHONPATH=$linux/tools/net/ynl/pyynl python3 -B - "$PMCMOD_SRC/include/pmcmod.yaml" \
	"$linux/Documentation/netlink/genetlink.yaml" >"$scratch/spec" <<'END'
import sys
from lib import SpecFamily


def show(group, name, value):
    print(f"pmcmod-{group}-{name}".upper().replace("-", "_"), value)


family = SpecFamily(*sys.argv[1:])
for enum in family.consts.values():
    for entry in enum.entries.values():
        show(enum.name.removesuffix("-flag"), entry.name, entry.user_value())
for attrs in family.attr_sets.values():
    for name, attr in attrs.items():
        show("a" if attrs.name == family.name else f"a-{attrs.name}", name, attr.value)
for op in family.ops.values():
    show("cmd", op.name, op.req_value or op.rsp_value)
END
is "the spec passes the schema" 0 $?
is "the spec and the header agree" "" "$(LC_ALL=C sort "$scratch/spec" | diff - "$scratch/ours")"
is "every number is pinned, and stands" "" "$(diff data/netlink_abi.txt "$scratch/ours")"

finish
