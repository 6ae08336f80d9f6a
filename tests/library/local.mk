library_programs = tests/library/allocation.test tests/library/arrays.test tests/library/calls.test \
	tests/library/host.test
library_scripts = tests/library/locale.sh tests/library/manual.sh tests/library/symbols.sh
library_fixture = tests/library/fixture.c tests/library/fixture.h $(shape_support)

if HAVE_CMOCKA
check_PROGRAMS += $(library_programs)
TESTS += $(library_programs)
endif
check_PROGRAMS += tests/library/in-locale
TESTS += $(library_scripts)
EXTRA_DIST += $(library_scripts) tests/library/common.sh

wrapped = malloc calloc aligned_alloc reallocarray realloc strdup strndup realpath vasprintf __vasprintf_chk \
	mmap free munmap
tests_library_allocation_test_SOURCES = tests/library/allocation.c tests/library/allocator.c \
	tests/library/allocator.h $(library_fixture)
tests_library_allocation_test_LDADD = $(UNIT_LDADD)
tests_library_allocation_test_LDFLAGS = $(wrapped:%=-Wl,--wrap=%)

tests_library_arrays_test_SOURCES = tests/library/arrays.c $(library_fixture)
tests_library_arrays_test_LDADD = $(UNIT_LDADD)

tests_library_calls_test_SOURCES = tests/library/calls.c $(library_fixture)
tests_library_calls_test_LDADD = $(UNIT_LDADD)

tests_library_host_test_SOURCES = tests/library/host.c $(library_fixture)
tests_library_host_test_LDADD = $(UNIT_LDADD)

tests_library_in_locale_SOURCES = tests/library/in-locale.c
tests_library_in_locale_LDADD = libshapeseek.la
