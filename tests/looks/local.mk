if HAVE_CMOCKA
check_PROGRAMS += tests/looks/meaning.test tests/looks/portraits.test
TESTS += tests/looks/meaning.test tests/looks/portraits.test
endif
tests_looks_meaning_test_SOURCES = tests/looks/meaning.c
tests_looks_meaning_test_LDADD = $(UNIT_LDADD)
tests_looks_portraits_test_SOURCES = tests/looks/portraits.c
tests_looks_portraits_test_LDADD = $(UNIT_LDADD)
