# shellcheck shell=bash

# write_corner FILE EXPRESSION: a tetrahedron with a hand, as OFF or OBJ, with each x, y, z replaced.
write_corner() {
    local vertex='' faces=('3 0 2 1' '3 0 1 3' '3 0 3 2' '3 1 2 3') header=$'OFF\n4 4 0'
    [[ $1 == *.off ]] || vertex=v faces=('f 1 3 2' 'f 1 2 4' 'f 1 4 3' 'f 2 3 4') header='# a corner'
    {
        echo "$header"
        printf '%s\n' '0 0 0' '30 0 0' '0 20 0' '0 0 10' |
            awk -v OFMT=%.12g "{ x = \$1; y = \$2; z = \$3; print \"$vertex\", $2 }"
        printf '%s\n' "${faces[@]}"
    } >"$1"
}

# join_corners FILE...: prints the tetrahedra of these OBJ files as one.
join_corners() {
    awk 'FNR == 1 { first = vertices } $1 == "v" { vertices++ } $1 == "f" { $2 += first; $3 += first; $4 += first } 1' "$@"
}
