cluster_scripts = tests/cluster/faults.sh tests/cluster/ranks.sh
TESTS += tests/cluster/launchers.sh
if HAVE_MPI
TESTS += $(cluster_scripts)
endif
EXTRA_DIST += $(cluster_scripts) tests/cluster/common.sh tests/cluster/distance.py tests/cluster/launchers.sh
