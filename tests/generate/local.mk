if HAVE_CMOCKA
check_PROGRAMS += tests/generate/families.test tests/generate/generate.test
TESTS += tests/generate/families.test tests/generate/generate.test
endif
tests_generate_families_test_SOURCES = tests/generate/families.c $(shape_support)
tests_generate_families_test_LDADD = $(UNIT_LDADD)
tests_generate_generate_test_SOURCES = tests/generate/generate.c $(shape_support)
tests_generate_generate_test_LDADD = $(UNIT_LDADD)
