#!/bin/bash
# Copies that a launcher starts and MPI does not connect must not each train over one output.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

export ASAN_OPTIONS=detect_leaks=0 # MPI keeps memory to the end
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self OMPI_MCA_ess_singleton_isolated=1
run 0 generate shapes -n 6 --families 2
train=(train compact shapes --steps 0 -o model)

MV2_COMM_WORLD_SIZE=2 run 1 "${train[@]}"
assert grep -qE 'started 2 copies|lacks.*start one copy' "$ERR"
assert test ! -e model
MV2_COMM_WORLD_SIZE=2 SHAPESEEK_MPI=no run 0 "${train[@]}"

# No command loads MPI without a launcher.
LD_DEBUG=files run 0 "${train[@]}"
assert grep -q libshapeseek "$ERR"
assert_equal "$(grep -c libmpi "$ERR" || true)" 0

# A rank that is bound to one of several cores is told what to pass.
first_cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
OMPI_COMM_WORLD_SIZE=1 expect_exit 0 taskset -c "$first_cpu" "$SHAPESEEK" "${train[@]}"
assert_equal "$(grep -c -- '--bind-to none' "$ERR" || true)" $(($(getconf _NPROCESSORS_ONLN) > 1))

# OpenMP's own binding of the main thread is not taken for the launcher's.
OMPI_COMM_WORLD_SIZE=1 run 0 "${train[@]}"
unbound=$(grep -c -- '--bind-to none' "$ERR" || true)
for binding in OMP_PROC_BIND=true OMP_PLACES=threads; do
    OMPI_COMM_WORLD_SIZE=1 expect_exit 0 env $binding "$SHAPESEEK" "${train[@]}"
    assert_equal "$(grep -c -- '--bind-to none' "$ERR" || true)" "$unbound"
done
