# For Fedora and its relatives. docs/packaging.md says how far it has been tried.
%bcond_without cad
%bcond_with e57
%bcond_without laszip
%bcond_without mpi
%bcond_without python

%{!?_unitdir:%global _unitdir %{_prefix}/lib/systemd/system}
%{!?python3_sitearch:%global python3_sitearch %{_libdir}/python3/site-packages}
%global moduledir %{_libdir}/shapeseek-%{version}
# Fedora keeps whatever links an MPI in that MPI's own folder.
%global mpidir %{_libdir}/openmpi/lib/shapeseek-%{version}
# The modules are private: no other package may link them.
%global __provides_exclude_from ^(%{moduledir}|%{mpidir})/

Name:           shapeseek
Version:        0.2.0
Release:        1%{?dist}
Summary:        Find the 3D shapes that resemble a mesh, a scan or a photo
License:        Apache-2.0
Source0:        shapeseek-%{version}.tar.xz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  chrpath
BuildRequires:  gcc
BuildRequires:  gcc-c++
BuildRequires:  make
BuildRequires:  hdf5-devel
BuildRequires:  iniparser-devel
BuildRequires:  meshoptimizer-devel
BuildRequires:  systemd-rpm-macros
BuildRequires:  xxhash-devel
BuildRequires:  pkgconfig(assimp)
BuildRequires:  pkgconfig(draco)
BuildRequires:  pkgconfig(expat)
BuildRequires:  pkgconfig(icu-uc)
BuildRequires:  pkgconfig(jansson) >= 2.13
BuildRequires:  pkgconfig(libarchive)
BuildRequires:  pkgconfig(libcurl) >= 7.85
BuildRequires:  pkgconfig(libexif)
BuildRequires:  pkgconfig(libheif) >= 1.13
BuildRequires:  pkgconfig(libjpeg)
BuildRequires:  pkgconfig(liblzf)
BuildRequires:  pkgconfig(libmicrohttpd) >= 0.9.74
BuildRequires:  pkgconfig(libpng) >= 1.6
BuildRequires:  pkgconfig(libunarr)
BuildRequires:  pkgconfig(libutf8proc) >= 2.5
BuildRequires:  pkgconfig(libwebp)
BuildRequires:  pkgconfig(nettle)
BuildRequires:  pkgconfig(sentencepiece)
BuildRequires:  pkgconfig(sqlite3) >= 3.32
BuildRequires:  pkgconfig(zlib)
%ifarch x86_64
BuildRequires:  onednn-devel
%endif
%if %{with cad}
BuildRequires:  opencascade-devel >= 7.6
%endif
%if %{with e57}
BuildRequires:  libE57Format-devel >= 3
BuildRequires:  xerces-c-devel
%endif
%if %{with laszip}
BuildRequires:  laszip-devel >= 3
%endif
%if %{with mpi}
BuildRequires:  openmpi-devel
%endif
%if %{with python}
BuildRequires:  python3-cffi
BuildRequires:  python3-devel >= 3.11
BuildRequires:  python3-pillow
BuildRequires:  python3-pytest
%endif
# For the tests.
BuildRequires:  bsdtar
BuildRequires:  glibc-locale-source
BuildRequires:  groff-base
BuildRequires:  jq
BuildRequires:  pkgconfig(cmocka)
BuildRequires:  python3-numpy
BuildRequires:  zsh

Requires:       %{name}-libs%{?_isa} = %{version}-%{release}

%description
Shapeseek indexes folders of meshes and point clouds, searches them by example,
groups their duplicates, and serves a page for browsing them. It runs on the
CPU. The model that comes with it needs no training, and takes shapes in any
pose and unit. The command can also train and score models.

%package libs
Summary:        Shapeseek's shared library
Requires:       %{name}-data = %{version}-%{release}

%description libs
Shapeseek's C library, and the modules and helper programs that it starts when
a job needs them.

%package devel
Summary:        Shapeseek's development files
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}

%description devel
The headers, pkg-config file, manual and examples of Shapeseek's C library.

%package data
Summary:        Shapeseek's model, presets and pages
BuildArch:      noarch

%description data
The shipped models, the presets for training, and the files of the web pages.
The models for photos and words learned from the FreeCAD parts library and the
Gazebo model database (CC BY 3.0), and from Kenney's and KayKit's assets (CC0).

%if %{with cad}
%package cad
Summary:        Shapeseek's STEP and IGES module
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}

%description cad
With this module Shapeseek reads STEP and IGES files, through Open CASCADE.
%endif

%if %{with mpi}
%package openmpi
Summary:        Shapeseek's MPI module
Provides:       %{name}-mpi = %{version}-%{release}
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}

%description openmpi
With this module, the ranks that Open MPI starts share the work of indexing,
finding duplicates, training, embedding and scoring.
%endif

%if %{with python}
%package -n python3-%{name}
Summary:        Shapeseek's Python package
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}
Requires:       python3-cffi
Requires:       python3-numpy

%description -n python3-%{name}
It lets Python index, search, compare and score shapes that are files or NumPy
arrays.
%endif

%prep
%autosetup

%build
%{?with_mpi:%{?_openmpi_load}}
# Some builds of HDF5 have no pkg-config file.
pkg-config --exists hdf5 || export HDF5_CFLAGS=-I%{_includedir} HDF5_LIBS=-lhdf5
%configure --docdir=%{_docdir}/%{name} --with-systemdsystemunitdir=%{_unitdir} --with-archive --with-assimp \
    --with-curl --with-draco --with-expat --with-hdf5 --with-heif --with-lzf --with-meshopt --with-microhttpd \
    --with-sentencepiece --with-unarr --with-webp --with%{!?with_mpi:out}-mpi --with%{!?with_cad:out}-opencascade \
    --with%{!?with_laszip:out}-laszip --with%{!?with_e57:out}-e57 \
    --with%{!?with_python:out}-python --with-pythondir=%{python3_sitearch} PYTHON=%{_bindir}/python3
%make_build

%install
%{?with_mpi:%{?_openmpi_load}}
%make_install
find %{buildroot} -name '*.la' -delete
# The paths that let an installation be moved are of no use in the system's folders, and Fedora forbids them.
for file in %{buildroot}%{_bindir}/shapeseek %{buildroot}%{_libdir}/libshapeseek.so.*.* %{buildroot}%{moduledir}/*; do
    chrpath --delete "$file"
done
%{?with_python:chrpath --delete %{buildroot}%{python3_sitearch}/%{name}/*.so}
%if %{with mpi}
install -d %{buildroot}%{mpidir}
mv %{buildroot}%{moduledir}/mpi.so %{buildroot}%{mpidir}
ln -sr %{buildroot}%{mpidir}/mpi.so %{buildroot}%{moduledir}
%endif
rm %{buildroot}%{_docdir}/%{name}/LICENSE
cp -R docs %{buildroot}%{_docdir}/%{name}

%check
%{?with_mpi:%{?_openmpi_load}}
OMP_WAIT_POLICY=passive %make_build check VERBOSE=1

# No preset names the service, so it stays off.
%post
%{?systemd_post:%systemd_post shapeseek-serve.service}

%preun
%{?systemd_preun:%systemd_preun shapeseek-serve.service}

%postun
%{?systemd_postun_with_restart:%systemd_postun_with_restart shapeseek-serve.service}

%files
%dir %{_sysconfdir}/shapeseek
%config(noreplace) %{_sysconfdir}/shapeseek/serve.conf
%{_unitdir}/shapeseek-serve.service
%{_bindir}/shapeseek
%{moduledir}/serve.so
%{_datadir}/bash-completion/
%{_datadir}/zsh/
%{_docdir}/%{name}/
%exclude %{_docdir}/%{name}/examples
%{_mandir}/man1/*
%{_mandir}/man5/*
%{_mandir}/man7/*

%files libs
%{_libdir}/libshapeseek.so.1*
%dir %{moduledir}
%{moduledir}/assimp.so
%{moduledir}/draco.so
%if %{with e57}
%{moduledir}/e57.so
%endif
%{moduledir}/hdf5.so
%{moduledir}/heif.so
%{moduledir}/hub.so
%{moduledir}/tokenizer.so
%if %{with laszip}
%{moduledir}/laz.so
%endif
%{moduledir}/meshopt.so
%{moduledir}/rar.so
%{moduledir}/shapeseek-worker
%{moduledir}/xml.so
%{moduledir}/zip.so

%files devel
%{_includedir}/shapeseek.h
%{_includedir}/shapeseek/
%{_libdir}/libshapeseek.so
%{_libdir}/pkgconfig/shapeseek.pc
%{_mandir}/man3/*
%dir %{_docdir}/%{name}
%{_docdir}/%{name}/examples/

%files data
%license LICENSE models/CREDITS
%{_datadir}/shapeseek/

%if %{with cad}
%files cad
%{moduledir}/cad.so
%endif

%if %{with mpi}
%files openmpi
%{mpidir}/
%{moduledir}/mpi.so
%endif

%if %{with python}
%files -n python3-%{name}
%{python3_sitearch}/%{name}/
%endif

%changelog
* Sat Jan 02 2027 Shapeseek developers <developers@shapeseek.example> - 0.2.0-1
- New release, with a new soname; see NEWS

* Sat Jan 02 2027 Shapeseek developers <developers@shapeseek.example> - 0.1.0-1
- First release
