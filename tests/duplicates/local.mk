duplicates_programs = tests/duplicates/calls.test tests/duplicates/compare.test tests/duplicates/trees.test
duplicates_solids = tests/duplicates/solids.c tests/duplicates/solids.h

if HAVE_CMOCKA
check_PROGRAMS += $(duplicates_programs)
TESTS += $(duplicates_programs)
endif
tests_duplicates_calls_test_SOURCES = tests/duplicates/calls.c $(duplicates_solids) $(index_fixture)
tests_duplicates_calls_test_LDADD = $(UNIT_LDADD)
tests_duplicates_compare_test_SOURCES = tests/duplicates/compare.c $(duplicates_solids)
tests_duplicates_compare_test_LDADD = $(UNIT_LDADD)
tests_duplicates_trees_test_SOURCES = tests/duplicates/trees.c $(duplicates_solids)
tests_duplicates_trees_test_LDADD = $(UNIT_LDADD)

TESTS += tests/duplicates/command.sh
EXTRA_DIST += tests/duplicates/command.sh
