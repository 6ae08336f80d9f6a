AC_PREREQ([2.69])
AC_INIT([Shapeseek], [0.2.0], [], [shapeseek])
AC_CONFIG_SRCDIR([src/shapeseek.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects dist-xz no-dist-gzip tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl Libtool would fail on it only at the end of the build.
AS_CASE(["$prefix$exec_prefix$libdir$bindir"], [*[[[:space:]]]*],
        [AC_MSG_ERROR([libtool cannot install into a folder with a space in its name; install elsewhere and move the installation there])])

AC_PROG_CC
dnl Without it, a worker would inherit its host's open files.
AC_CHECK_FUNC([posix_spawn_file_actions_addclosefrom_np], [], [AC_MSG_ERROR([Shapeseek needs glibc 2.34 or later])])
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

AC_OPENMP
AS_IF([test "$ac_cv_prog_c_openmp" = unsupported], [AC_MSG_ERROR([the compiler does not support OpenMP])])

dnl Debian's iniparser has no pkg-config file.
AC_CHECK_HEADERS([iniparser/iniparser.h iniparser.h], [found_iniparser=yes; break])
AS_IF([test "$found_iniparser" != yes], [AC_MSG_ERROR([iniparser is missing (Debian: libiniparser-dev)])])
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxHash is missing (Debian: libxxhash-dev)])])
PKG_CHECK_MODULES([PNG], [libpng >= 1.6])
PKG_CHECK_MODULES([IMAGE], [libjpeg libexif])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.32])
PKG_CHECK_MODULES([UTF8PROC], [libutf8proc >= 2.5])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])

dnl SUMMARY(name, value): a line of what configure prints at its end.
summary=
AC_DEFUN([SUMMARY], [summary="$summary$as_nl$(printf '  %-16s%s' "$1" "$2")"])
SUMMARY([compiler], [$CC, for $host])

m4_include([src/nn/checks.m4])
AM_COND_IF([HAVE_ONEDNN], [
  AC_COMPUTE_INT([dnnl_major], [DNNL_VERSION_MAJOR], [#include <dnnl.h>])
  SUMMARY([onednn], [yes  matrix products, on version $dnnl_major])], [
  SUMMARY([onednn], [no   matrix products run on Shapeseek's own kernels])])

dnl OPTIONAL(name, VARIABLE, packages, purpose): used if found, unless --without-name. --with-name insists.
AC_DEFUN([OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $4])], [], [with_$1=check])
  have_$1=no
  AS_IF([test "$with_$1" != no], [PKG_CHECK_MODULES([$2], [$3], [have_$1=yes], [:])])
  AS_CASE([$with_$1:$have_$1],
          [*:yes], [AC_DEFINE([HAVE_$2], [1], [$4]) SUMMARY([$1], [yes  $4])],
          [no:no], [SUMMARY([$1], [no   $4 (--without-$1)])],
          [check:no], [SUMMARY([$1], [no   $4 (not found: $3)])],
          [AC_MSG_ERROR([--with-$1 needs $3; or set $2_CFLAGS and $2_LIBS])])
  AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])])
m4_include([src/formats/image/checks.m4])
OPTIONAL([curl], [CURL], [libcurl >= 7.85 nettle], [downloads from a model hub])
m4_include([src/formats/plain/checks.m4])
OPTIONAL([sentencepiece], [SENTENCEPIECE], [sentencepiece icu-uc], [searching by looks with words])
m4_include([src/reader/checks.m4])
m4_include([src/formats/scene/checks.m4])
m4_include([src/serve/checks.m4])
dnl Debian calls its chosen MPI mpi-c. MPI_CFLAGS and MPI_LIBS name one that has no pkg-config file.
for mpi_package in mpi-c ompi-c mpich impi; do $PKG_CONFIG --exists $mpi_package && break; done
OPTIONAL([mpi], [MPI], [$mpi_package], [training on several machines])
m4_include([python/checks.m4])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
SUMMARY([cmocka], [$(printf %-5s $have_cmocka)the unit tests])

AS_CASE([$host_cpu], [x86_64], [tiers="portable avx2 avx512 avx512bf16"], [aarch64], [tiers="portable neon neondot"],
        [tiers=portable])
SUMMARY([kernel tiers], [$tiers])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_ARG_VAR([KERNEL_CFLAGS], [more compiler flags for the kernels in simd/])
AC_ARG_ENABLE([assertions], [AS_HELP_STRING([--enable-assertions], [let the kernels check their arguments])])
AM_CONDITIONAL([ASSERTIONS], [test "$enable_assertions" = yes])
AS_IF([test "$enable_assertions" = yes], [AC_DEFINE([SIMD_ASSERTIONS], [1], [The kernels check their arguments.])])

AC_CONFIG_FILES([Makefile shapeseek.pc])
AC_OUTPUT
SUMMARY([prefix], [$prefix])
AC_MSG_NOTICE([$PACKAGE_STRING will be built with:$summary])
