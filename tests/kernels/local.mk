check_PROGRAMS += checker.test
checker_test_SOURCES = tests/kernels/checker.c tests/kernels/checker.h tests/kernels/check_images.c \
	tests/kernels/check_points.c tests/kernels/check_rows.c
checker_test_LDADD = libsimd.la
TESTS += checker.test tests/kernels/neon.sh
EXTRA_DIST += tests/kernels/neon.sh tests/kernels/without-vnni.sh

if HAVE_CMOCKA
check_PROGRAMS += operations.test
operations_test_SOURCES = tests/kernels/operations.c tests/kernels/graphs.c tests/kernels/trial.c \
	tests/kernels/trial.h
operations_test_LDADD = $(UNIT_LDADD)
TESTS += operations.test tests/kernels/without-vnni.sh
endif
