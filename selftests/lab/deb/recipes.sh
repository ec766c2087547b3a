# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The recipes of ../fetch for building Debian packages.

recipe_deb_tools() {
	extend_tools debhelper dh-dkms lintian squashfs-tools
}

# register ROOT DEB: unpacks a package and tells dpkg that it is installed. None of its scripts runs.
register() {
	local database=$1/var/lib/dpkg name

	# shellcheck disable=SC2016
	name=$(dpkg-deb --show --showformat='${Package}' "$2")
	[ "$(dpkg-deb --field "$2" Multi-Arch)" != same ] || name+=:amd64
	dpkg-deb --vextract "$2" "$1" | sed 's,^\.,,; s,/$,,; s,^$,/.,' >"$database/info/$name.list"
	printf '%s\nStatus: install ok installed\n\n' "$(dpkg-deb --field "$2")" >>"$database/status"
}

# From this database, dpkg-shlibdeps learns which versions of the libraries a program needs.
recipe_shlibs() {
	local name file

	mkdir -p root/var/lib/dpkg/{info,updates}
	echo 1 >root/var/lib/dpkg/info/format
	for name in libc6 libnl-3-200 libnl-genl-3-200 libjansson4; do
		lab_apt get -qq download $name
		register root "$name"_*.deb
		dpkg-deb --control "$name"_*.deb $name
		for file in "$name"/{shlibs,symbols}; do
			[ ! -e "$file" ] || cp "$file" "root/var/lib/dpkg/info/$name:amd64.${file#*/}"
		done
	done
	mv root/var/lib/dpkg out
}
