dnl oneDNN is fast only on x86-64, so elsewhere products run on Shapeseek's own kernels. It has no pkg-config file.
AC_ARG_WITH([onednn],
  [AS_HELP_STRING([--with-onednn], [run matrix products on oneDNN @<:@default: on x86-64 only@:>@])], [],
  [AS_CASE([$host_cpu], [x86_64], [with_onednn=yes], [with_onednn=no])])
AS_IF([test "$with_onednn" != no], [
  AC_CHECK_HEADER([dnnl.h], [], [AC_MSG_ERROR([oneDNN's dnnl.h is missing (Debian: libdnnl-dev)])])
  AC_CHECK_LIB([dnnl], [dnnl_engine_create], [:], [AC_MSG_ERROR([oneDNN is missing (Debian: libdnnl-dev)])])])
AM_CONDITIONAL([HAVE_ONEDNN], [test "$with_onednn" != no])

dnl On AArch64, GCC moves a tile's loads ahead before it gives out registers, and then has too few for the sums.
AC_MSG_CHECKING([whether $CC takes -fno-schedule-insns])
given_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS -Werror -fno-schedule-insns"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([int taken;])], [NEON_FLAGS=-fno-schedule-insns; AC_MSG_RESULT([yes])],
                  [NEON_FLAGS=; AC_MSG_RESULT([no])])
CFLAGS=$given_CFLAGS
AC_SUBST([NEON_FLAGS])
