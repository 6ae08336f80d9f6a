if HAVE_CMOCKA
check_PROGRAMS += tests/worker/collection.test tests/worker/pool.test
TESTS += tests/worker/collection.test tests/worker/pool.test
endif
TESTS += tests/worker/stand-in.sh
if HAVE_ARCHIVE
TESTS += tests/worker/archives.sh tests/worker/packs.sh tests/worker/reported.sh
endif
EXTRA_DIST += \
	tests/worker/archives.py tests/worker/archives.sh tests/worker/common.sh tests/worker/packs.py \
	tests/worker/packs.sh tests/worker/reported.py tests/worker/reported.sh tests/worker/stand-in.py \
	tests/worker/stand-in.sh

tests_worker_pool_test_SOURCES = \
	tests/worker/pool.c src/reader/channel.c src/reader/confine.c $(shape_support)
tests_worker_pool_test_LDADD = $(UNIT_LDADD)
EXTRA_tests_worker_pool_test_DEPENDENCIES = shapeseek-worker$(EXEEXT)

tests_worker_collection_test_SOURCES = tests/worker/collection.c $(shape_support)
tests_worker_collection_test_LDADD = $(UNIT_LDADD)
