#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make install, and programs built outside the tree with nothing but pkg-config.
# shellcheck disable=SC2046,SC2086

# shellcheck source=selftests/host/checks.sh
. ./checks.sh

prefix=$scratch/prefix
build=$scratch/build
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

# A copy of what is built already, so that another PREFIX leaves the tests' own build alone.
mkdir -p "$build/descriptions"
built=$(dirname "$(command -v pmcctl)")
cp -a "$built"/{user,kmod} "$build"
echo 'pmcctl-descriptions 1' >"$build/descriptions/bdx.txt"

project() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$PMCMOD_SRC" O="$build" quiet= LDCONFIG=true "$@" >&2
}

files() {
	find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort | xargs
}

# Whether it gets as far as the library's answer; that depends on this machine.
runs() {
	LD_LIBRARY_PATH=$prefix/lib "$1" 2>&1 | grep -cE '^(status|no-module|permission|not-exposed|busy): '
}

project install PREFIX="$prefix"
version=$(pkg-config --modversion libpmcctl)
is 'the version is the tool'"'"'s' "pmcctl $version" "$("$prefix/bin/pmcctl" --version | cut -d\; -f1)"
is "and the Debian packages'" "pmcmod ($version)" "$(head -1 "$PMCMOD_SRC/debian/changelog" | cut -d' ' -f1,2)"
is "and the RPM packages'" "$version" "$(sed -n 's/^Version: *//p' "$PMCMOD_SRC/pmcmod.spec")"
is "and DKMS's" "PACKAGE_VERSION=\"$version\"" "$(grep ^PACKAGE_VERSION "$prefix/src/pmcmod-$version/dkms.conf")"
is "and the manual's" "$version" \
	"$(grep -oP '(pmcctl |pmcmod[-/])\K[0-9]+\.[0-9.]+' "$PMCMOD_SRC/docs/install.md" | sort -u)"
for file in include/pmcctl.h lib/libpmcctl.{a,so,so.0} share/man/man3/libpmcctl.3 \
	share/pmcctl/descriptions/bdx.txt; do
	is "$file is installed" yes "$([ -s "$prefix/$file" ] && echo yes)"
done

cd "$scratch" || exit
cp "$prefix/share/doc/pmcctl/examples/region.c" .
strict='-O2 -Wall -Wextra -Wshadow -Wundef -pedantic -Werror'
for compiler in 'gcc -std=c99' 'g++ -std=c++11 -x c++'; do
	rm -f shared static
	$compiler $strict -o shared region.c $(pkg-config --cflags --libs libpmcctl)
	is "$compiler: the example runs with the shared library" 1 "$(runs ./shared)"
	is "$compiler: and needs it by its soname" 1 "$(readelf -d shared | grep -c '\[libpmcctl.so.0\]')"
	# libnl's name lookups, which are never called, make the linker warn.
	$compiler $strict -static -o static region.c $(pkg-config --static --cflags --libs libpmcctl) 2>&1 |
		grep -iE 'error|undefined'
	is "$compiler: the example runs when static" 1 "$(runs ./static)"
done

cat >guard.cc <<-'END'
	#include <cstdio>
	#include <pmcctl.h>
	void pmcctl_marker_begin(const char *name) { std::printf("begin %s, ", name); }
	void pmcctl_marker_end(const char *name) { std::printf("end %s, ", name); }
	int main() try { pmcctl::marker a("a"), b("b"); throw 1; } catch (int) { std::puts("caught"); }
END
g++ -std=c++11 $strict -o guard guard.cc $(pkg-config --cflags libpmcctl)
is 'the C++ guard ends its marker when an exception leaves the scope' \
	'begin a, begin b, end b, end a, caught' "$(./guard)"

# What has been released stays, under its version.
released=$(xargs <<-END
	events_at events_free events_register explain marker_begin marker_end parse plan reading_at reading_free
	region_check region_close region_counts region_fetch region_is_direct region_mark_
	region_open region_size report_free report_hint report_message report_new report_reason
	report_warning session_attach session_close session_id session_open session_read
	session_release session_reset session_start session_stop status_has_value status_name version
END
)
is 'the shared library exports the released symbols' "$released" \
	"$(nm -D --defined-only "$prefix/lib/libpmcctl.so" | awk '$2 != "A" { print $3 }' |
		sed -E 's/^pmcctl_(.*)@@PMCCTL_0(\.2)?$/\1/' | LC_ALL=C sort | xargs)"
is 'the static library has no other global names' "$released" \
	"$(nm -g --defined-only "$prefix/lib/libpmcctl.a" | awk 'NF == 3 { print $3 }' |
		sed 's/^pmcctl_//' | LC_ALL=C sort | xargs)"
is 'the library neither prints nor exits' '' \
	"$(nm -Du "$prefix/lib/libpmcctl.so" | sed 's/.* //; s/@.*//' |
		grep -Ex 'std(out|err)|(__)?v?printf(_chk)?|puts|putchar|perror|_?exit|abort|errx?|warnx?')"
is 'the manual names every function' '' \
	"$(grep -oE '\bpmcctl_[a-z_]*[a-z]\(' "$prefix/include/pmcctl.h" | tr -d '(' | sort -u |
		while read -r name; do
			grep -qw "$name" "$prefix/share/man/man3/libpmcctl.3" || echo "$name"
		done)"

stage="$scratch/a stage"
project install PREFIX=/usr DESTDIR="$stage"
is 'DESTDIR holds the same files' "$(files "$prefix")" "$(files "$stage/usr")"
is 'and is no part of them' '' "$(grep -rl 'a stage' "$stage")"
is 'the library knows its new PREFIX' 1 \
	"$(strings "$stage/usr/lib/libpmcctl.so" | grep -cx /usr/share/pmcctl/descriptions)"

# refreshes VARIABLE...: how many of install and uninstall would run ldconfig
refreshes() {
	project -n install uninstall LDCONFIG=refresh-the-cache "$@" 2>&1 | grep -c refresh-the-cache
}
is "the loader's cache is refreshed for the system's folders" '2 2 2' \
	"$(refreshes) $(refreshes PREFIX=/usr/) $(refreshes PREFIX=/usr LIBDIR=/usr/lib/x86_64-linux-gnu)"
is 'and for no others' '0 0 0' \
	"$(refreshes PREFIX="$prefix") $(refreshes PREFIX=/usr/local/pmcctl) $(refreshes DESTDIR="$prefix")"

printf '#!/bin/sh\necho ../lib64\n' >"$scratch/rhel-cc"
chmod +x "$scratch/rhel-cc"
is 'the libraries go to lib64 where the compiler looks there' 1 \
	"$(project -n uninstall PREFIX=/opt CC="$scratch/rhel-cc" 2>&1 | grep -c /opt/lib64/libpmcctl.so.0)"

# hints LINE: the first words of the advice on libraries and on headers, with that in os-release
hints() {
	echo "$1" >"$scratch/os-release"
	{
		project user-deps OS_RELEASE="$scratch/os-release" PKG_CONFIG=false
		project -n OS_RELEASE="$scratch/os-release" KDIR=/nowhere 2>&1 | grep -i -A1 'no kernel headers'
	} 2>&1 | grep -oE '(Run|On Debian): [a-z]+ install' | paste -sd,
}
is "hints name RHEL's packages" 'Run: dnf install,Run: dnf install' "$(hints 'ID_LIKE="rhel centos fedora"')"
is "and SUSE's" 'Run: zypper install,Run: zypper install' "$(hints 'ID="sles"')"
is "and Ubuntu's" 'Run: apt install,Run: apt install' "$(hints ID_LIKE=debian)"
is "and elsewhere Debian's, as such" 'On Debian: apt install,On Debian: apt install' "$(hints ID=arch)"

touch "$prefix/lib/other"
project uninstall PREFIX="$prefix"
project uninstall PREFIX=/usr DESTDIR="$stage"
is 'uninstall removes its own files and no others' lib/other "$(files "$prefix")$(files "$stage")"

finish
