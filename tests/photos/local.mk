if HAVE_CMOCKA
check_PROGRAMS += tests/photos/finding.test tests/photos/studio.test
TESTS += tests/photos/finding.test tests/photos/studio.test
endif
tests_photos_finding_test_SOURCES = tests/photos/finding.c
tests_photos_finding_test_LDADD = $(UNIT_LDADD)
tests_photos_studio_test_SOURCES = tests/photos/studio.c
tests_photos_studio_test_LDADD = $(UNIT_LDADD)

TESTS += tests/photos/training.sh
EXTRA_DIST += tests/photos/training.sh
