# shellcheck shell=bash
# What the cluster tests share. They start their own ranks, on this machine and without the network.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
export OMPI_MCA_btl=^tcp,ofi,openib OMPI_MCA_odls_base_sigkill_timeout=0
export ASAN_OPTIONS=detect_leaks=0 # MPI keeps memory to the end
launch=(timeout 120 "${MPIRUN:-mpirun}" --bind-to none)

# ranks COUNT CODE ARGUMENT...
ranks() { expect_exit "$2" "${launch[@]}" -n "$1" "$SHAPESEEK" "${@:3}"; }

# assert_near START A B SHARE: see distance.py.
assert_near() {
    local distance
    distance=$(python3 "$SOURCE_DIR/tests/cluster/distance.py" "$1" "$2" "$3")
    assert_equal "$(jq -n "$distance < $4") $3: $distance" "true $3: $distance"
}

run 0 generate shapes -n 30 --families 3
plain=(--precision f32 --json --set train.optimizer=sgd --set train.validation=0.25 --set train.warmup=0)
# Rounding differs with the number of ranks and threads. It decides near ties in a maximum, and so which point gets
# its gradient. Small steps keep that out of the loss, and weights are compared relative to their steps.
plain+=(--set train.learning_rate=0.0001)
# Rounding also decides which of two almost equally near points is the neighbour, which can move the loss by half a
# percent. So compared runs leave it no choice: every point is a neighbour, or one layer finds them by coordinates.
no_choice=(--set points.count=32 --set points.neighbours=32)
# shellcheck disable=SC2034
small=(compact shapes "${plain[@]}" "${no_choice[@]}" --set views.size=24 --set 'views.widths=16 16 32')
