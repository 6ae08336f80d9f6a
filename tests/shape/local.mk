shape_tests = tests/shape/forms.test tests/shape/polygon.test tests/shape/read.test tests/shape/reduce.test
shape_support = tests/shape/support.c tests/shape/support.h
EXTRA_DIST += tests/shape/formats.sh tests/shape/forms tests/shape/fuzz.c tests/shape/spellings.py
TESTS += tests/shape/formats.sh

if HAVE_CMOCKA
check_PROGRAMS += $(shape_tests)
TESTS += $(shape_tests)
endif

tests_shape_forms_test_SOURCES = tests/shape/forms.c $(shape_support)
tests_shape_forms_test_LDADD = $(UNIT_LDADD)

if HAVE_EXPAT
EXTRA_tests_shape_forms_test_DEPENDENCIES = xml.la
endif

tests_shape_polygon_test_SOURCES = tests/shape/polygon.c $(shape_support)
tests_shape_polygon_test_LDADD = $(UNIT_LDADD)

tests_shape_read_test_SOURCES = tests/shape/read.c $(shape_support)
tests_shape_read_test_LDADD = $(UNIT_LDADD)

tests_shape_reduce_test_SOURCES = tests/shape/reduce.c $(shape_support)
tests_shape_reduce_test_LDADD = $(UNIT_LDADD)
