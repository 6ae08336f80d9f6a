OPTIONAL([hdf5], [HDF5], [hdf5], [HDF5 data sets])
OPTIONAL([lzf], [LZF], [liblzf], [compressed PCD files])

dnl LASzip has no pkg-config file.
AC_ARG_WITH([laszip], [AS_HELP_STRING([--without-laszip], [leave out LAZ clouds])], [], [with_laszip=check])
AC_ARG_VAR([LASZIP_CFLAGS], [compiler flags for LASzip])
AC_ARG_VAR([LASZIP_LIBS], [linker flags for LASzip @<:@-llaszip@:>@])
have_laszip=no
AS_IF([test "$with_laszip" != no], [
  : "${LASZIP_LIBS:=-llaszip}"
  AC_MSG_CHECKING([for LASzip 3])
  saved_cppflags=$CPPFLAGS saved_libs=$LIBS
  CPPFLAGS="$CPPFLAGS $LASZIP_CFLAGS" LIBS="$LASZIP_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <laszip/laszip_api.h>]], [[return laszip_decompress_selective(0, 0);]])],
                 [have_laszip=yes; AC_DEFINE([HAVE_LASZIP], [1], [LAZ clouds])])
  CPPFLAGS=$saved_cppflags LIBS=$saved_libs
  AC_MSG_RESULT([$have_laszip])])
AS_IF([test "$with_laszip:$have_laszip" = yes:no],
      [AC_MSG_ERROR([--with-laszip needs LASzip 3; or set LASZIP_CFLAGS and LASZIP_LIBS])])
AM_CONDITIONAL([HAVE_LASZIP], [test "$have_laszip" = yes])
SUMMARY([laszip], [$(printf %-5s $have_laszip)LAZ clouds])
