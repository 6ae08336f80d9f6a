if HAVE_CMOCKA
check_PROGRAMS += tests/sides/matching.test tests/sides/sensor.test
TESTS += tests/sides/matching.test tests/sides/sensor.test
endif
tests_sides_matching_test_SOURCES = tests/sides/matching.c
tests_sides_matching_test_LDADD = $(UNIT_LDADD)
tests_sides_sensor_test_SOURCES = tests/sides/sensor.c
tests_sides_sensor_test_LDADD = $(UNIT_LDADD)

TESTS += tests/sides/training.sh
EXTRA_DIST += tests/sides/training.sh
