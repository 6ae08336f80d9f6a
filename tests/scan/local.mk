scan_tables = tests/scan/tables.c tests/scan/tables.h

noinst_PROGRAMS += tests/scan/simulate
tests_scan_simulate_SOURCES = tests/scan/simulate.c $(scan_tables)
tests_scan_simulate_LDADD = libcore.la

if HAVE_CMOCKA
check_PROGRAMS += tests/scan/geometry.test tests/scan-memory.test
TESTS += tests/scan/geometry.test tests/scan-memory.test
endif
tests_scan_geometry_test_SOURCES = tests/scan/geometry.c $(scan_tables)
tests_scan_geometry_test_LDADD = $(UNIT_LDADD)
# It lies one folder deep, where a program finds the models of the build tree.
tests_scan_memory_test_SOURCES = tests/scan/memory.c $(scan_tables) $(shape_support)
tests_scan_memory_test_LDADD = $(UNIT_LDADD)

TESTS += tests/scan/search.sh
EXTRA_DIST += tests/scan/search.sh
