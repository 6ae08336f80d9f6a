check_PROGRAMS += checker.test
checker_test_SOURCES = tests/kernels/checker.c tests/kernels/checker.h tests/kernels/check_images.c \
	tests/kernels/check_points.c tests/kernels/check_rows.c
checker_test_LDADD = libsimd.la
TESTS += checker.test
if ASSERTIONS
check_PROGRAMS += contracts.test
TESTS += contracts.test
endif
contracts_test_SOURCES = tests/kernels/contracts.c
contracts_test_LDADD = libsimd.la
EXTRA_DIST += tests/kernels/neon.sh tests/kernels/without-avx2.sh tests/kernels/without-vnni.sh

if X86_64
TESTS += tests/kernels/neon.sh tests/kernels/without-avx2.sh
endif

operations_test_SOURCES = tests/kernels/operations.c tests/kernels/graphs.c tests/kernels/trial.c \
	tests/kernels/trial.h
operations_test_LDADD = $(UNIT_LDADD)

# The products of a build without oneDNN take the place of libcore's.
own_products_test_SOURCES = $(operations_test_SOURCES) src/nn/product_simd.c
own_products_test_CFLAGS = $(AM_CFLAGS)
own_products_test_LDADD = $(UNIT_LDADD)

if HAVE_CMOCKA
check_PROGRAMS += operations.test
TESTS += operations.test
if HAVE_ONEDNN
check_PROGRAMS += own-products.test
TESTS += own-products.test
if X86_64
TESTS += tests/kernels/without-vnni.sh
endif
endif
endif
