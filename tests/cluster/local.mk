cluster_scripts = tests/cluster/faults.sh tests/cluster/index.sh tests/cluster/ranks.sh
TESTS += tests/cluster/launchers.sh
if HAVE_CMOCKA
check_PROGRAMS += tests/cluster/pipeline.test
TESTS += tests/cluster/pipeline.test
endif
if HAVE_MPI
TESTS += $(cluster_scripts)
endif
if HAVE_MICROHTTPD
TESTS += tests/cluster/binding.sh
endif
EXTRA_DIST += $(cluster_scripts) tests/cluster/binding.py tests/cluster/binding.sh \
	tests/cluster/common.sh tests/cluster/distance.py tests/cluster/indexes.py tests/cluster/launchers.sh

tests_cluster_pipeline_test_SOURCES = tests/cluster/pipeline.c
tests_cluster_pipeline_test_LDADD = $(UNIT_LDADD)
tests/cluster/index.log: tests/cluster/pipeline.test
