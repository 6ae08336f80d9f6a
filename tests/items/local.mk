items_tests = tests/items/cleaning.test tests/items/parts.test
items_scenes = tests/items/scenes.c tests/items/scenes.h

if HAVE_CMOCKA
check_PROGRAMS += $(items_tests)
TESTS += $(items_tests)
endif
tests_items_cleaning_test_SOURCES = tests/items/cleaning.c $(items_scenes)
tests_items_cleaning_test_LDADD = $(UNIT_LDADD)
tests_items_parts_test_SOURCES = tests/items/parts.c $(items_scenes)
tests_items_parts_test_LDADD = $(UNIT_LDADD)

TESTS += tests/items/search.sh
EXTRA_DIST += tests/items/search.sh tests/items/stray
