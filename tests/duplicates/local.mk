duplicates_programs = tests/duplicates/calls.test tests/duplicates/pairs.test \
	tests/duplicates/overlay.test tests/duplicates/trees.test
duplicates_solids = tests/duplicates/solids.c tests/duplicates/solids.h

if HAVE_CMOCKA
check_PROGRAMS += $(duplicates_programs)
TESTS += $(duplicates_programs)
endif
tests_duplicates_calls_test_SOURCES = tests/duplicates/calls.c $(duplicates_solids) $(index_fixture)
tests_duplicates_calls_test_LDADD = $(UNIT_LDADD)
tests_duplicates_pairs_test_SOURCES = tests/duplicates/pairs.c $(duplicates_solids)
tests_duplicates_pairs_test_LDADD = $(UNIT_LDADD)
tests_duplicates_overlay_test_SOURCES = tests/duplicates/overlay.c $(duplicates_solids)
tests_duplicates_overlay_test_LDADD = $(UNIT_LDADD)
tests_duplicates_trees_test_SOURCES = tests/duplicates/trees.c $(duplicates_solids)
tests_duplicates_trees_test_LDADD = $(UNIT_LDADD)

TESTS += tests/duplicates/command.sh tests/duplicates/compare.sh tests/duplicates/contained.sh
EXTRA_DIST += tests/duplicates/command.sh tests/duplicates/compare.sh tests/duplicates/contained.sh \
	tests/duplicates/corner.sh
