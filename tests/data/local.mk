data_tests = tests/data/folders.test tests/data/lists.test
data_support = tests/data/sets.c tests/data/sets.h $(shape_support)

if HAVE_HDF5
data_tests += tests/data/hdf5.test
endif
if HAVE_CMOCKA
check_PROGRAMS += $(data_tests)
TESTS += $(data_tests)
endif

tests_data_folders_test_SOURCES = tests/data/folders.c $(data_support)
tests_data_folders_test_LDADD = $(UNIT_LDADD)

tests_data_lists_test_SOURCES = tests/data/lists.c $(data_support)
tests_data_lists_test_LDADD = $(UNIT_LDADD)

tests_data_hdf5_test_SOURCES = tests/data/hdf5.c $(data_support)
tests_data_hdf5_test_CPPFLAGS = $(AM_CPPFLAGS) $(HDF5_CFLAGS)
tests_data_hdf5_test_LDADD = $(UNIT_LDADD) $(HDF5_LIBS)
EXTRA_tests_data_hdf5_test_DEPENDENCIES = hdf5.la
