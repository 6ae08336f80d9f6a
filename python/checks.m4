AC_ARG_WITH([python], [AS_HELP_STRING([--without-python], [leave out the Python package])], [], [with_python=check])
AC_ARG_VAR([PYTHON], [the Python, with cffi and its headers, to build the package for])
AC_ARG_VAR([PYTHON_CFLAGS], [compiler flags that find Python.h])
AC_ARG_WITH([pythondir], [AS_HELP_STRING([--with-pythondir=DIR], [where to install the Python package])],
            [pythondir=$withval])

dnl The first that can also run the package, or else the one that is named.
AS_IF([test "$with_python" != no && test -z "$PYTHON"], [
  for candidate in python3 /usr/bin/python3; do
    $candidate -c 'import cffi, numpy' 2>/dev/null && PYTHON=$($candidate -c 'import sys; print(sys.executable)') && break
  done])
have_python=no
AS_IF([test "$with_python" != no && test -n "$PYTHON" &&
       "$PYTHON" -c 'import sys, cffi; sys.exit(sys.version_info < (3, 11))'], [
  : ${PYTHON_CFLAGS:=-isystem $("$PYTHON" -c 'import sysconfig; print(sysconfig.get_path("include"))')}
  saved_CPPFLAGS=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $PYTHON_CFLAGS"
  AC_CHECK_HEADER([Python.h], [have_python=yes], [], [/* It comes first. */])
  CPPFLAGS=$saved_CPPFLAGS])

dnl The folder under the prefix that this Python searches, or else the one that it would in an environment there.
AS_IF([test "$have_python" = yes && test -z "$pythondir"], [
  AS_IF([test "$prefix" = NONE], [python_prefix=$ac_default_prefix], [python_prefix=$prefix])
  pythondir='${prefix}'/$("$PYTHON" -c '
import os, site, sys
own = [[os.path.relpath(folder, sys.argv[1]) for folder in site.getsitepackages()]]
print(next((folder for folder in own if folder.startswith("lib")), "lib/python%d.%d/site-packages" % sys.version_info[[:2]]))
' "$python_prefix")])
AC_SUBST([pythondir])

AS_CASE([$with_python:$have_python],
        [*:yes], [SUMMARY([python], [yes  the Python package, for $PYTHON])],
        [no:no], [SUMMARY([python], [no   the Python package (--without-python)])],
        [check:no], [SUMMARY([python], [no   the Python package (not found: Python 3.11 with headers, cffi and NumPy)])],
        [AC_MSG_ERROR([--with-python needs Python 3.11 or later with its headers and cffi; PYTHON names it])])
AM_CONDITIONAL([HAVE_PYTHON], [test "$have_python" = yes])
