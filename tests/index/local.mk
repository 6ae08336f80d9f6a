index_programs = \
	tests/index/cells.test tests/index/damage.test tests/index/diameter.test tests/index/lifetime.test tests/index/lock.test \
	tests/index/filling.test tests/index/joint.test tests/index/migration.test tests/index/names.test \
	tests/index/queries.test tests/index/search.test tests/index/spaces.test
index_scripts = \
	tests/index/archives.sh tests/index/cad.sh tests/index/crashes.sh tests/index/damaged.sh tests/index/disks.sh \
	tests/index/filters.sh tests/index/formats.sh tests/index/moves.sh tests/index/permissions.sh \
	tests/index/optional.sh tests/index/parts.sh \
	tests/index/sides.sh tests/index/skipped.sh tests/index/starters.sh tests/index/text.sh tests/index/update.sh
index_fixture = tests/index/fixture.c tests/index/fixture.h

if HAVE_CMOCKA
check_PROGRAMS += $(index_programs)
TESTS += $(index_programs)
endif
tests_index_cells_test_SOURCES = tests/index/cells.c $(index_fixture)
tests_index_cells_test_LDADD = $(UNIT_LDADD)
tests_index_diameter_test_SOURCES = tests/index/diameter.c tests/index/fixture.h
tests_index_diameter_test_LDADD = $(UNIT_LDADD)
tests_index_damage_test_SOURCES = tests/index/damage.c $(index_fixture)
tests_index_damage_test_LDADD = $(UNIT_LDADD)
tests_index_filling_test_SOURCES = tests/index/filling.c $(index_fixture)
tests_index_filling_test_LDADD = $(UNIT_LDADD)
tests_index_joint_test_SOURCES = tests/index/joint.c $(index_fixture)
tests_index_joint_test_LDADD = $(UNIT_LDADD)
tests_index_lifetime_test_SOURCES = tests/index/lifetime.c $(index_fixture)
tests_index_lifetime_test_LDADD = $(UNIT_LDADD)
tests_index_lock_test_SOURCES = tests/index/lock.c $(index_fixture)
tests_index_lock_test_LDADD = $(UNIT_LDADD)
tests_index_migration_test_SOURCES = tests/index/migration.c $(index_fixture)
tests_index_migration_test_LDADD = $(UNIT_LDADD)
tests_index_names_test_SOURCES = tests/index/names.c $(index_fixture)
tests_index_names_test_LDADD = $(UNIT_LDADD)
tests_index_queries_test_SOURCES = tests/index/queries.c $(index_fixture)
tests_index_queries_test_LDADD = $(UNIT_LDADD)
tests_index_search_test_SOURCES = tests/index/search.c $(index_fixture)
tests_index_search_test_LDADD = $(UNIT_LDADD)
tests_index_spaces_test_SOURCES = tests/index/spaces.c $(index_fixture)
tests_index_spaces_test_LDADD = $(UNIT_LDADD)

TESTS += $(index_scripts)
EXTRA_DIST += $(index_scripts) tests/index/common.sh tests/index/kills.py tests/index/released
