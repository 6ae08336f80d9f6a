#!/bin/bash
# No output of embed, quantize, train or eval replaces a file of another kind. Each replaces its own.
# shellcheck source=tests/engine/tiny.sh
source "$SOURCE_DIR/tests/engine/tiny.sh"

cp "$RELEASED/shapes.model" model
run 0 index boxes -m model -o boxes.index

# spares FILE ARGUMENT...
spares() {
    cp "$1" "$SCRATCH/before"
    refused 2 "$1: would be overwritten" "${@:2}"
    assert cmp "$1" "$SCRATCH/before"
}

# write_npy FILE WIDTH ROW: four such rows under the header that NumPy writes, which is also ours.
write_npy() {
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<f4', 'fortran_order': False, 'shape': (4, $2), }" >"$1"
    printf '%b' "$3" "$3" "$3" "$3" >>"$1"
}
one='\x00\x00\x80\x3f' zero='\x00\x00\x00\x00'
embed=(embed boxes -m model -o)

for text in 'M4 screws, 200' "$PWD/boxes/rod/1.off"; do
    echo "$text" >parts.txt
    spares parts.txt "${embed[@]}" parts.npy
    assert test ! -e parts.npy
done
write_npy parts.npy 3 "$one$zero$zero" # a cloud on a sphere
spares parts.npy "${embed[@]}" parts.npy
write_npy parts.npy 6 "$one$one$zero$one$zero$zero" # a cloud with normals
spares parts.npy "${embed[@]}" parts.npy
write_npy vectors.npy 4 "$one$zero$zero$zero" # another program's, with no list
spares vectors.npy "${embed[@]}" vectors.npy

cp "$RELEASED/shapes.npy" own.npy
printf '%s\n' "$PWD"/boxes/*/1.off >own.txt
chmod u+w own.npy
run 0 "${embed[@]}" own.npy
run 0 "${embed[@]}" own.npy
assert_equal "$(wc -l <own.txt)" 18
echo 'my notes' >own.txt
spares own.txt "${embed[@]}" own.npy

# What a killed run has left goes with the next. This one cannot end, since its messages fill a pipe.
mkdir broken killed
for i in {1..700}; do echo OFF >"broken/$(printf '%0200d' "$i").off"; done
mkfifo messages
"$SHAPESEEK" embed broken -m model -o killed/out.npy 2>messages &
exec 3<messages
read -r -u 3
kill -KILL $!
wait $! || true
exec 3<&-
assert_equal "$(find killed -name '.*' | wc -l)" 2
run 0 "${embed[@]}" killed/out.npy
assert_equal "$(find killed -name '.*' | wc -l)" 0

write_box part.off 1 2 3
for victim in part.off boxes.index; do
    spares $victim quantize model boxes -o $victim
    spares $victim "${on_shapes[@]}" -o $victim
    spares $victim eval model boxes --html $victim
    cp $victim new.checkpoint
    spares new.checkpoint "${on_shapes[@]}" -o new --restart
done
for _ in first again; do
    run 0 quantize model boxes -o quantized --shapes 2
    run 0 "${on_shapes[@]}" -o trained --steps 1
    run 0 eval model boxes --html report.html
done

mkdir -p named/{a,b} lists
for i in 1 2; do cp boxes/rod/$i.off named/a/rod$i.off && cp boxes/cube/$i.off named/b/cube$i.off; done
lists=(eval model named --protocol mcb --lists lists)
cp part.off lists/rod2
spares lists/rod2 "${lists[@]}"
assert_equal "$(ls lists)" rod2
rm lists/rod2
run 0 "${lists[@]}"
run 0 "${lists[@]}"
