# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The recipes of ../fetch for building Debian packages and for trying them in a guest.

recipe_deb_tools() {
	extend_tools debhelper dh-dkms lintian squashfs-tools
}

# register ROOT DEB: unpacks a package and tells dpkg that it is installed. None of its scripts
# runs, because those of a kernel and of DKMS do not belong on the host.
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

# root.squashfs is Debian with DKMS and Linux 6.12's headers; the modules beside it mount it.
recipe_debian() {
	local release packages deb

	release=$(<"$("$LAB/fetch" kernel-6.12-amd64)/release")
	mapfile -t packages < <(apt_closure '?and(?essential,?architecture(amd64))' mawk dkms gcc \
		"linux-headers-$release" "linux-image-$release" libnl-genl-3-200 libjansson4 pkgconf \
		libnl-genl-3-dev libjansson-dev libdw1t64 libc6-dev openssl libcap2-bin systemd zsh)
	[ ${#packages[@]} -gt 0 ] || die "Linux $release has left the archive: delete $CACHE"
	lab_apt get -qq download "${packages[@]}"
	mkdir -p out root/var/lib/dpkg/{info,updates}
	echo 1 >root/var/lib/dpkg/info/format
	for deb in *.deb; do
		register root "$deb"
	done
	ln -s mawk root/usr/bin/awk
	cp root/usr/share/base-passwd/passwd.master root/etc/passwd
	cp root/usr/share/base-passwd/group.master root/etc/group

	find root/usr/lib/modules -regextype egrep -regex '.*/(loop|squashfs|overlay)\.ko\.xz' \
		-exec cp -t out {} +
	"$LAB/enter" xz -d out/*.xz
	# depmod would read every module. One stays: with none, DKMS takes the kernel for removed.
	find root/usr/lib/modules -name '*.ko.xz' ! -name msr.ko.xz -delete
	find root/usr/lib/modules -type d -empty -delete
	rm -r root/usr/share/{doc,man,info,locale}/*
	"$LAB/enter" --deb mksquashfs root out/root.squashfs -quiet -no-progress -all-root -comp lz4
}
