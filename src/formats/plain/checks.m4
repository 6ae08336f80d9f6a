OPTIONAL([hdf5], [HDF5], [hdf5], [HDF5 data sets])
OPTIONAL([lzf], [LZF], [liblzf], [compressed PCD files])

dnl OPTIONAL_BY_LINKING(name, PREFIX, library, its flags, what it reads, language, header, statement)
dnl As OPTIONAL, for a library that has no pkg-config file.
AC_DEFUN([OPTIONAL_BY_LINKING], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $5])], [], [with_$1=check])
  AC_ARG_VAR([$2_CFLAGS], [compiler flags for $3])
  AC_ARG_VAR([$2_LIBS], [linker flags for $3 @<:@$4@:>@])
  have_$1=no
  AC_LANG_PUSH([$6])
  AS_IF([test "$with_$1" != no], [
    test -n "[$]$2_LIBS" || $2_LIBS="$4"
    AC_MSG_CHECKING([for $3])
    saved_cppflags=$CPPFLAGS saved_libs=$LIBS
    CPPFLAGS="$CPPFLAGS [$]$2_CFLAGS" LIBS="[$]$2_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$7>]], [[$8;]])], [have_$1=yes; AC_DEFINE([HAVE_$2], [1], [$5])])
    CPPFLAGS=$saved_cppflags LIBS=$saved_libs
    AC_MSG_RESULT([$have_$1])])
  AC_LANG_POP([$6])
  AS_IF([test "$with_$1:$have_$1" = yes:no], [AC_MSG_ERROR([--with-$1 needs $3; or set $2_CFLAGS and $2_LIBS])])
  AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])
  SUMMARY([$1], [$(printf %-5s $have_$1)$5])])
AC_PROG_CXX
OPTIONAL_BY_LINKING([laszip], [LASZIP], [LASzip 3], [-llaszip], [LAZ clouds], [C], [laszip/laszip_api.h],
                    [laszip_decompress_selective(0, 0)])
OPTIONAL_BY_LINKING([e57], [E57], [libE57Format 3], [-lE57Format -lxerces-c], [E57 clouds], [C++],
                    [E57Format/E57Version.h], [e57::Version::library()])
