# SPDX-License-Identifier: GPL-2.0

%global make_variables PREFIX=%{_prefix} LIBDIR=%{_libdir}

Name:           pmcmod
Version:        0.2.0
Release:        1%{?dist}
Summary:        Direct access to CPU performance counters
License:        GPL-2.0-only AND MIT
Group:          Development/Tools
Source0:        pmcmod-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(jansson) >= 2.13
BuildRequires:  pkgconfig(libdw)
BuildRequires:  pkgconfig(libnl-genl-3.0)

%description
A Linux kernel module that programs the performance counters of Intel, AMD and
POWER CPUs, with its command and its library.

%package dkms
Summary:        Direct access to CPU performance counters: the module's source
Group:          System Environment/Kernel
BuildArch:      noarch
Requires:       dkms
Requires(posttrans): dkms
Requires(preun): dkms
Recommends:     pmcctl

%description dkms
A Linux kernel module that programs the performance counters of Intel, AMD and
POWER CPUs. DKMS builds it for each kernel whose headers are installed. It
needs Linux 5.10 or later, or the kernel of Enterprise Linux 8.10 or 9.

%package -n pmcctl
Summary:        Direct access to CPU performance counters: the command
Group:          Development/Tools
Recommends:     pmcmod-dkms
# Only record and report load it.
Recommends:     libdw.so.1()(64bit)

%description -n pmcctl
The pmcctl command counts hardware events through the pmcmod kernel module. It
also lists, explains and plans events, for which it needs no module.

%package -n pmcctl-runtime
Summary:        Direct access to CPU performance counters: the shared library
Group:          System Environment/Libraries

%description -n pmcctl-runtime
With libpmcctl a program counts hardware events, in whole sessions or in
regions of its own code, through the pmcmod kernel module.

%package -n pmcctl-devel
Summary:        Direct access to CPU performance counters: development files
Group:          Development/Libraries
Requires:       pmcctl-runtime%{?_isa} = %{version}-%{release}

%description -n pmcctl-devel
The header, the manual and the examples of libpmcctl.

%prep
%setup -q

%build
%make_build user %{make_variables} CFLAGS='%{optflags}' LDFLAGS='%{?build_ldflags}'

# The macro 'descriptions' names places that may have the vendors' descriptions of the events.
%install
%make_install %{make_variables} DESCRIPTIONS='%{?descriptions}'
mkdir -p %{buildroot}%{_datadir}/pmcctl
mv %{buildroot}%{_datadir}/doc/pmcctl/examples .
rm %{buildroot}%{_libdir}/libpmcctl.a
chmod 755 %{buildroot}%{_libdir}/libpmcctl.so.%{version}

# At an upgrade this follows the old package's preun, which may remove the same version.
# A kernel without headers must not fail the transaction: DKMS says what is missing.
%posttrans dkms
dkms add pmcmod/%{version} && dkms install pmcmod/%{version} || :

%preun dkms
dkms remove pmcmod/%{version} --all || :

%post -n pmcctl-runtime -p /sbin/ldconfig

%postun -n pmcctl-runtime -p /sbin/ldconfig

%files dkms
%license LICENSE
%{_prefix}/src/pmcmod-%{version}

%files -n pmcctl
%license LICENSE
%doc README.md docs
%{_bindir}/pmcctl
%{_mandir}/man1/*
%{_datadir}/pmcctl
%{_datadir}/bash-completion
%{_datadir}/zsh

%files -n pmcctl-runtime
%license LICENSE
%{_libdir}/libpmcctl.so.*

%files -n pmcctl-devel
%doc examples
%{_includedir}/pmcctl.h
%{_libdir}/libpmcctl.so
%{_libdir}/pkgconfig/libpmcctl.pc
%{_mandir}/man3/*

%changelog
* Tue Dec 29 2026 Pmcmod maintainers <maintainers@users.noreply.pmcmod.example> - 0.2.0-1
- Sessions share the counters with each other, perf and the NMI watchdog.
- stat counts cgroups, threads, markers and the events of other drivers.
- record and report sample; more metrics are built in.
- Members of a group may count their own tasks in user mode.
- The module builds for Linux 5.10 and later, and for RHEL 8.10 and 9.

* Fri Dec 25 2026 Pmcmod maintainers <maintainers@users.noreply.pmcmod.example> - 0.1.0-1
- First release.
