#!/bin/bash
# Slurm scripts often set OMP_PROC_BIND. See binding.py.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

write_box box.off 1 2 3
run 0 index box.off -o index
PYTHONPATH=$SOURCE_DIR/tests/serve python3 -B "$SOURCE_DIR/tests/cluster/binding.py"
