cluster_scripts = tests/cluster/faults.sh tests/cluster/index.sh tests/cluster/ranks.sh
TESTS += tests/cluster/launchers.sh
if HAVE_MPI
TESTS += $(cluster_scripts)
endif
if HAVE_MICROHTTPD
TESTS += tests/cluster/binding.sh
endif
EXTRA_DIST += $(cluster_scripts) tests/cluster/binding.py tests/cluster/binding.sh \
	tests/cluster/common.sh tests/cluster/distance.py tests/cluster/indexes.py tests/cluster/launchers.sh
