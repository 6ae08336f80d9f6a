#!/usr/bin/env bash
# Shapes inside 7z, RAR and tar archives and compressed files; odd names; bombs; kinds that are not read.
# shellcheck source=tests/worker/common.sh
source "$SOURCE_DIR/tests/worker/common.sh"

python3 -B "$SOURCE_DIR/tests/worker/packs.py"
mkdir temporary
export TMPDIR=$WORK/temporary

run 0 index sound -o sound.index
assert_entries sound.index sound a.{7z,rar,tar,tgz,tar.bz2,tar.xz,tar.zst}/{a.off,z/船.off} a.tar/hard.off \
    {rar.zip,zip.rar,64.zip}/a.off outer.zip/{in.7z/a.off,a.off.gz} outer.7z/{a.gltf,scan.txt,in.{zip,tar.gz}/a.off} \
    a.off.{gz,bz2} a.OFF.xz zipped.off flagged.zip/{ñW,b}.off \
    names.zip/{╗＼.off,▒ò＼.off,twin.off,twin~3.off,new.off}
assert_equal "$(ls -A temporary)" ''
run 0 search sound.index "$WORK"/sound/{a.7z/z/船.off,outer.7z/in.tar.gz/a.off,a.off.gz} --json
assert_equal "$(jq '.results[0].path == .query' "$OUT" | uniq)" true
refused 1 'name one as FILE.7z/' render sound/a.7z -o member.png
refused 1 'holds no such file' render sound/a.tgz/absent.off -o member.png
if [[ -e $BUILD_DIR/.libs/rar.so ]]; then
    run 3 index solid4.rar -o solid4.index --json
    assert_counts '2 0 0 0 1'
else
    refused 1 'solid' info solid4.rar/a.off
fi

# A run that changes nothing unpacks nothing, and so makes no temporary file.
mkdir solid
cp sound/a.{7z,tgz} solid
run 0 index solid -o solid.index
before=$(stat -c %.9Y temporary)
run 0 index solid -o solid.index --json
assert_counts '0 0 0 4 0'
assert_equal "$(stat -c %.9Y temporary)" "$before"

run 3 index troubled -o troubled.index --json
assert_counts '2 0 0 0 29'
while IFS='|' read -r path cause; do
    expect_exit 1 "$SHAPESEEK" info "troubled/$path"
    assert_message "troubled/$path: $cause"
done <<'END'
nested.zip/in.zip/0.stl|it unpacks to more than the limit of 250 times its size
spread.zip/9.zip/a.stl|it unpacks to more than the limit of 250 times its size
bomb.tar.zst/0.stl|it unpacks to more than the limit of 1000 times its size
bomb.7z/0.stl|it unpacks to more than the limit of 1000 times its size
bomb.stl.bz2|it unpacks to more than the limit of 250 times its size
cut.7z/a.off|the archive is damaged
cut.tar.gz/a.off|the archive is damaged
flipped.tar.gz/a.off|the archive is damaged
flipped.off.gz|the archive is damaged
flipped.rar/a.off|the archive is damaged
flipped.7z/a.off|the archive is damaged
64.zip/a.off|the archive is damaged
a.part1.rar/a.off|Split archive files are not read; convert them to one ZIP or 7z
a.7z.001|Split archive files are not read
a.SLDPRT|SolidWorks files are not read; convert them to STEP
a.prt.12|Creo or NX files are not read
kinds.zip/a.blend|Blender files are not read
kinds.7z/a.skp|SketchUp files are not read
two.off|a ZIP archive with 2 OFF files
END
run 3 index troubled/deep.7z -o troubled.index
assert_message 'deep.7z/2.tar/3.rar: archives are read two deep at most'

# A member of one size and time is read again when its archive changes.
mkdir changing
cp versions/first.7z changing/a.7z
run 0 index changing -o changing.index
cp versions/second.7z changing/a.7z
run 0 index changing -o changing.index --json
assert_counts '0 1 0 1 0'

run 0 index crowd -o crowd.index --json --threads 3
assert_counts '600 0 0 0 0'

# No message quotes a file that is not what its name says.
mkdir private
for name in a.{stl,obj,ply,off,pcd,xyz,npy,las,ptx,gltf,glb,3mf,dae,fbx,step,iges,amf,wrl,zip,7z,rar,tar,tgz}; do
    printf 'Secret1 Secret2\nSecret3=4\n%0600d\n' 0 >"private/$name"
done
run 3 index private -o sound.index
assert_equal "$(cat "$ERR" "$OUT" sound.index | grep -aio 'secret.' || true)" ''
