# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's archive through a private apt state: nothing is installed on the host.

APT=$CACHE/apt
APT_SUITES=(bookworm trixie trixie-backports)
APT_DEFAULT_SUITE=trixie
APT_ARCHITECTURES='"amd64"; "ppc64el";'
KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# The first of the host's sources that serves a Debian release's main component.
apt_mirror() {
	local uri release component

	# shellcheck disable=SC2016
	while read -r uri release component; do
		case $component:$release in
		main:bookworm | main:trixie | main:forky | main:sid | main:*stable | main:testing)
			[[ $uri == *debian* ]] && echo "$uri" && return
			;;
		esac
	done < <(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)')
	die "apt's sources name no Debian mirror: set PMCMOD_MIRROR to the address of one"
}

apt_configure() {
	local mirror suite

	mirror=${PMCMOD_MIRROR:-$(apt_mirror)}
	mkdir -p "$APT"/{lists/partial,archives/partial,empty}
	: >"$APT/status"
	for suite in "${APT_SUITES[@]}"; do
		echo "deb [signed-by=$KEYRING] $mirror $suite main"
		echo "deb-src [signed-by=$KEYRING] $mirror $suite main"
	done >"$APT/sources.list"

	# This is read after the host's settings, so its proxies still apply.
	cat >"$APT/apt.conf" <<-END
		#clear APT::Update;
		#clear APT::Architectures;
		#clear Acquire::IndexTargets::deb::DEP-11;
		#clear Acquire::IndexTargets::deb::CNF;
		APT::Architectures { $APT_ARCHITECTURES };
		APT::Default-Release "$APT_DEFAULT_SUITE";
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Debug::NoLocking "true";
		Dir::Cache "$APT";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Etc::SourceList "$APT/sources.list";
		Dir::Etc::SourceParts "$APT/empty";
		Dir::Etc::Preferences "$APT/status";
		Dir::Etc::PreferencesParts "$APT/empty";
		Dir::State "$APT";
		Dir::State::status "$APT/status";
	END
}

lab_apt() {
	local tool=$1

	shift
	LC_ALL=C "apt-$tool" -c "$APT/apt.conf" "$@"
}

# Packages leave the archive, so an index is trusted for six hours only.
apt_refresh() (
	command -v apt-get >/dev/null || die "the lab is made from Debian's packages and needs apt"
	[ "$(dpkg --print-architecture)" = amd64 ] || die "the lab needs an amd64 host"
	[ -e $KEYRING ] || die "$KEYRING is missing: apt install debian-archive-keyring"

	lock "$APT/lock"
	[ -z "$(find "$APT" -maxdepth 1 -name fresh -mmin -360)" ] || return 0
	say "reading Debian's package index"
	apt_configure
	lab_apt get -qq --error-on=any update >&2
	lab_apt cache gencaches >/dev/null
	touch "$APT/fresh"
)

# apt_use_old_suite SUITE: for the rest of this subshell. It gets an index of its own, so that the
# other pieces do not depend on a release that mirrors will drop.
apt_use_old_suite() {
	APT=$CACHE/apt-$1
	APT_SUITES=("$1")
	APT_DEFAULT_SUITE=$1
	APT_ARCHITECTURES='"amd64";'
	PMCMOD_MIRROR=${PMCMOD_OLD_MIRROR:-${PMCMOD_MIRROR-}}
	apt_refresh
}

# apt_names REGEX: the packages whose whole name matches, newest first.
apt_names() {
	lab_apt cache pkgnames | grep -Ex "$1" | sort -rV
}

# apt_closure PACKAGE...: these and all they depend on, as NAME:ARCH=VERSION.
apt_closure() {
	lab_apt get -s install "$@" |
		sed -nE 's/^Inst ([^ :]+)[^ ]* \(([^ ]+) .*\[([a-z0-9]+)\]\).*/\1:\3=\2/p' | sort
}

# apt_unpack DIR: the files of exactly the packages on standard input; no maintainer script runs.
apt_unpack() (
	local dir=$1 debs packages

	mapfile -t packages
	debs=$(mktemp -d "$PWD/debs.XXXXXX")
	mkdir -p "$dir"
	(cd "$debs" && lab_apt get -qq download "${packages[@]}" >&2) || return
	find "$debs" -name '*.deb' -print0 | xargs -0 -P"$(nproc)" -I{} dpkg-deb -x {} "$dir" || return
	rm -r "$debs"
)

# apt_source PACKAGE: downloads a source package and links ./upstream to its main archive.
apt_source() {
	lab_apt get -qq source --download-only --only-source "$1" >/dev/null &&
		ln -s ./*.orig.tar.?z upstream
}

apt_version() {
	lab_apt cache --no-all-versions show "$1" | sed -n 's/^Version: //p'
}
