OPTIONAL([assimp], [ASSIMP], [assimp], [FBX files])
OPTIONAL([expat], [EXPAT], [expat], [3MF, AMF and COLLADA files])
OPTIONAL([draco], [DRACO], [draco], [glTF with Draco compression])

dnl meshoptimizer has no pkg-config file. Flags that are set take the place of one.
AS_IF([test -z "$MESHOPT_LIBS"], [
  AC_CHECK_HEADER([meshoptimizer.h],
                  [AC_CHECK_LIB([meshoptimizer], [meshopt_decodeFilterExp],
                                [MESHOPT_LIBS=-lmeshoptimizer MESHOPT_CFLAGS=${MESHOPT_CFLAGS:-" "}])])])
OPTIONAL([meshopt], [MESHOPT], [meshoptimizer], [glTF with meshopt compression])

dnl OpenCASCADE has no pkg-config file, and 7.8 renamed its libraries for STEP and IGES.
AC_PROG_CXX
AC_ARG_WITH([opencascade], [AS_HELP_STRING([--without-opencascade], [leave out STEP and IGES files])], [],
            [with_opencascade=check])
AC_ARG_VAR([OPENCASCADE_CFLAGS], [compiler flags for OpenCASCADE @<:@-isystem /usr/include/opencascade@:>@])
AC_SUBST([OPENCASCADE_LIBS])
have_opencascade=no
AS_IF([test "$with_opencascade" != no], [
  : "${OPENCASCADE_CFLAGS:=-isystem /usr/include/opencascade}"
  AC_MSG_CHECKING([for OpenCASCADE 7.6 or later])
  AC_LANG_PUSH([C++])
  saved_cppflags=$CPPFLAGS saved_libs=$LIBS
  CPPFLAGS="$CPPFLAGS $OPENCASCADE_CFLAGS"
  for exchange in "-lTKSTEP -lTKSTEPBase -lTKIGES" "-lTKDESTEP -lTKDEIGES"; do
    OPENCASCADE_LIBS="$exchange -lTKXSBase -lTKShHealing -lTKMesh -lTKTopAlgo -lTKBRep -lTKG3d -lTKMath -lTKernel"
    LIBS="$OPENCASCADE_LIBS $saved_libs"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <Standard_Version.hxx>]],
                                    [[static_assert(OCC_VERSION_HEX >= 0x070600, "too old");]])],
                   [have_opencascade=yes; break])
  done
  CPPFLAGS=$saved_cppflags LIBS=$saved_libs
  AC_LANG_POP([C++])
  AC_MSG_RESULT([$have_opencascade])])
AS_IF([test "$with_opencascade:$have_opencascade" = yes:no],
      [AC_MSG_ERROR([--with-opencascade needs a C++ compiler and OpenCASCADE (Debian: libocct-data-exchange-dev)])])
AM_CONDITIONAL([HAVE_OPENCASCADE], [test "$have_opencascade" = yes])
SUMMARY([opencascade], [$(printf %-5s $have_opencascade)STEP and IGES files])
