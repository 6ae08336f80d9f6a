sample_tests = tests/sample/pose.test tests/sample/sample.test

if HAVE_CMOCKA
check_PROGRAMS += $(sample_tests)
TESTS += $(sample_tests)
endif

tests_sample_pose_test_SOURCES = tests/sample/pose.c $(shape_support)
tests_sample_pose_test_LDADD = $(UNIT_LDADD)

tests_sample_sample_test_SOURCES = tests/sample/sample.c $(shape_support)
tests_sample_sample_test_LDADD = $(UNIT_LDADD)
