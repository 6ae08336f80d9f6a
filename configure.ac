AC_PREREQ([2.69])
AC_INIT([Shapeseek], [0.1.0], [], [shapeseek])
AC_CONFIG_SRCDIR([src/shapeseek.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects dist-xz no-dist-gzip tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

AC_OPENMP
AS_IF([test "$ac_cv_prog_c_openmp" = unsupported], [AC_MSG_ERROR([the compiler does not support OpenMP])])
AC_SEARCH_LIBS([dladdr], [dl])

dnl Neither oneDNN nor Debian's iniparser has a pkg-config file.
AC_CHECK_HEADER([dnnl.h], [], [AC_MSG_ERROR([oneDNN's dnnl.h is missing (Debian: libdnnl-dev)])])
AC_CHECK_LIB([dnnl], [dnnl_engine_create], [:], [AC_MSG_ERROR([oneDNN is missing (Debian: libdnnl-dev)])])
AC_CHECK_HEADERS([iniparser/iniparser.h iniparser.h], [found_iniparser=yes; break])
AS_IF([test "$found_iniparser" != yes], [AC_MSG_ERROR([iniparser is missing (Debian: libiniparser-dev)])])
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxHash is missing (Debian: libxxhash-dev)])])
PKG_CHECK_MODULES([PNG], [libpng >= 1.6])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.31])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AS_CASE([$host_cpu], [x86_64], [tiers="portable avx2 avx512 avx512bf16"], [aarch64], [tiers="portable neon"],
        [tiers=portable])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile shapeseek.pc])
AC_OUTPUT
AC_MSG_NOTICE([
  prefix:        $prefix
  kernel tiers:  $tiers
  unit tests:    $have_cmocka (cmocka)])
