"""Writes the solid of forms/ as exporters do, rightly and wrongly, into the current folder.

Each line of CASES.tsv is a file, the optional part that it needs, and then either "damaged" or "unsupported"
with a part of the message, or "read" with the area (minus the points, for a cloud), extent, up axis and
metres. The folders same-mesh, meshed-anew and same-cloud hold one shape in every format.
"""

import gzip
import math
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
import shape_files as write  # noqa: E402
from shape_files import Gltf, Mesh, Step, model_3mf, object_3mf, package_3mf  # noqa: E402

FORMS = Path(__file__).parent / "forms"
ROWS = [line.split() for line in (FORMS / "plain.off").read_text().splitlines()[2:]]
SOLID = Mesh([tuple(map(float, row)) for row in ROWS[:12]], [tuple(map(int, row[1:])) for row in ROWS[12:]])
CONCAVE = Mesh(SOLID.points, [(5, 4, 3, 2, 1, 0), (6, 7, 8, 9, 10, 11), *SOLID.faces[8:]])
# As a strip and two fans.
SIDES, FLOOR, ROOF = [0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11, 0, 6], [1, 0, 5, 4, 3, 2], [7, 8, 9, 10, 11, 6]
OPEN = Mesh(SOLID.points, SOLID.faces[:-1])
FAR = SOLID.moved(lambda x, y, z: (x + 50, y, z))
CLOUD = [tuple(map(float, line.split())) for line in (FORMS / "plain.xyz").read_text().splitlines()]
HOLE = (math.nan,) * 3
NEEDS = {".3mf": "xml", ".dae": "xml", ".fbx": "assimp", ".step": "cad", ".iges": "cad"}
cases = []


def save(name, content, *outcome, needs=None):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(write.as_bytes(content))
    needs = needs or (
        "lzf" if "compressed" in name and path.suffix == ".pcd" else NEEDS.get(path.suffix, "-")
    )
    cases.append("\t".join([name, needs, *outcome]) + "\n")


def reads(name, content, measure=13, extent=(3, 2, 0.5), up="-", metres=0, needs=None):
    save(name, content, "read", write.words((measure, *extent, up, metres)), needs=needs)


def damaged(name, content, cause):
    save(name, content, "damaged", cause)


def unsupported(name, content, cause):
    save(name, content, "unsupported", cause)


def every_format():
    frames = {
        ".gltf": ("y", 1),
        ".glb": ("y", 1),
        ".dae": ("y", 1),
        ".fbx": ("y", 0.01),
        ".3mf": ("z", 0.001),
    }
    frames |= {".step": ("-", 0.001), ".iges": ("-", 0.001)}
    for name, writer in write.MESH_WRITERS.items():
        suffix, content = Path(name).suffix, write.as_bytes(writer(SOLID))
        up, metres = frames.get(suffix, ("-", 0))
        result = 13, (3, 0.5, 2) if up == "y" else (3, 2, 0.5), up, metres
        reads(f"{'meshed-anew' if suffix in ('.step', '.iges') else 'same-mesh'}/{name}", content, *result)
        reads(f"{name}.{'obj' if suffix == '.stl' else 'stl'}", content, *result, needs=NEEDS.get(suffix))
        if name.startswith("text") or suffix in (".step", ".iges"):
            for order in ("le", "be"):
                text = "\ufeff" + content.decode().replace("\n", "\r\n")
                reads(f"utf-16-{order}-{name}", text.encode(f"utf-16-{order}"), *result)
        if suffix != ".obj":
            damaged(f"cut-{name}", content[: len(content) * 9 // 10], "")
    for name, writer in write.CLOUD_WRITERS.items():
        reads(f"same-cloud/{name}", writer(CLOUD), -300)
        if not name.endswith(".las"):
            reads(f"holes-{name}", writer([HOLE, *CLOUD, (0.0, -math.inf, 1.0), (1.0, 1.0, math.nan)]), -300)
    damaged("half-a-letter.xyz", write.lines(CLOUD).encode("utf-16")[:-1], "UTF-16")
    damaged("page.stl", "<!DOCTYPE html>\n<html>", "web page")
    reads("packed.stl", gzip.compress(write.stl(SOLID)))


def wrong_counts():
    def counted(mesh, count):
        return bytes(80) + write.packed("I", [count]) + write.stl(mesh)[84:]

    for count in (1, 19, 21, 20 << 24):
        reads(f"count-{count}.stl", counted(SOLID, count))
    damaged("lost-triangle.stl", counted(OPEN, 20), "19 triangles, fewer")
    damaged("open-surplus.stl", counted(OPEN, 10), "more than its header")
    both_sides = Mesh(SOLID.points, write.flat((face, face[::-1]) for face in OPEN.faces))
    damaged("lost-both-sides.stl", counted(both_sides, 40), "cut short")
    damaged("joined.stl", write.stl(SOLID) + write.stl(FAR), "more than its header")
    reads("padded.stl", write.stl(FAR) + bytes(1000))
    reads("padded-to-a-block.stl", write.stl(FAR) + b" " * 964)
    reads("closing-remark.stl", write.stl(SOLID) + b"endsolid shape".ljust(80))
    reads("no-endsolid.stl", write.stl_text(SOLID).replace("endsolid shape\n", ""))
    for count in (18, 22):
        reads(f"count-{count}.off", write.off(SOLID).replace("12 20", f"12 {count}"))
        reads(f"count-{count}.ply", write.ply(SOLID).replace(b"face 20", b"face %d" % count))
        reads(f"count-{count}-text.ply", write.ply_text(SOLID).replace("face 20", f"face {count}"))
    reads("count-0.off", write.off(SOLID).replace("12 20", "12 0"))
    for count in (11, 13):
        damaged(f"vertices-{count}.off", write.off(SOLID).replace("12 20", f"{count} 20"), "")
    two = Mesh([*SOLID.points, *FAR.points], SOLID.faces)
    damaged("lost-solid.off", write.off(two).replace("24 20", "24 40"), "20 of the 40")
    reads("padded.ply", write.ply(SOLID) + bytes(64))
    reads("signed.ply", write.ply_text(SOLID).replace("element", "Created by a modeller\nelement", 1))
    reads("low-count.pts", "290\n" + write.lines(CLOUD), -300)
    coloured = write.lines((*point, -1200, 9, 9, 9) for point in CLOUD[100:])
    reads("scans.pts", f"100\n{write.lines(CLOUD[:100])}200\n{coloured}", -300)
    damaged("short-scan.pts", f"100\n{write.lines(CLOUD[:100])}201\n{coloured}", "300 of the 301")


def strips_and_fields():
    corners = [*SIDES, *write.flat((-1, *face) for face in SOLID.faces[:8])]
    header = (
        write.ply_header(SOLID, "binary_little_endian")
        .replace("face 20", "tristrips 1")
        .replace("uchar", "int")
    )
    body = write.packed("f", write.flat(SOLID.points)) + write.packed("i", [len(corners), *corners])
    reads("strips.ply", header.encode() + body)
    for form in ("ascii", "binary", "binary_compressed"):
        points = [(7.0, z, y, x, math.nan) for x, y, z in [*CLOUD, (9.0, 9.0, math.nan)]]
        content = write.pcd(points, form, "rgb z y x curvature")
        reads(f"fields-{form}.pcd", content + (b"" if form == "ascii" else bytes(500)), -300)
        damaged(f"cut-{form}.pcd", content[:-40], "")
    damaged("surplus.pcd", write.pcd(CLOUD, "binary").replace(b"S 300", b"S 200"), "more than")
    unsupported("histograms.pcd", write.pcd(CLOUD, "ascii", "a b c"), "lack the fields")


def lost_vertices():
    for number, lost in enumerate((HOLE, (9.0, math.inf, 9.0), (3.4028234e38, 0.0, 0.0))):
        shifted = [[corner + 1 for corner in face] for face in SOLID.faces]
        mesh = Mesh([lost, *SOLID.points], [(0, 1, 2), *shifted, (3, 4, 0)])
        for name in ("binary.stl", "text.stl", "text.obj", "text.off", "binary.ply", "text.ply"):
            reads(f"lost-{number}-{name}", write.MESH_WRITERS[name](mesh))
    polygon = Mesh([*SOLID.points, HOLE], [*SOLID.faces, (0, 1, 2, 12), (0, 1, 12)])
    reads("lost-corner.off", write.off(polygon))
    reads("lost-late.obj", "".join(sorted(write.obj(polygon).splitlines(True), key=lambda line: line[0])))
    reads("lost-point.obj", write.obj(Mesh([HOLE, *CLOUD], [])), -300)
    damaged("all-lost.off", write.off(Mesh([HOLE, *SOLID.points], [(0, 1, 2)])), "not finite")
    damaged("all-lost.xyz", write.lines([HOLE] * 9), "not finite")
    spellings = [
        "-1.#IND00",
        "1.#INF",
        "-1.#IND",
        "1.#QNAN",
        "1.#SNAN0",
        "1.#J",
        "1.$",
        "1.#INF00e+000",
        "-nan(ind)",
        "nan(snan)",
        "NaN",
        "inf",
    ]
    rows = write.lines((odd, *point, odd) for odd, point in zip(spellings, SOLID.points, strict=True))
    header = (
        write.ply_header(SOLID, "ascii")
        .replace("float x", "float nx\nproperty float x")
        .replace("float z", "float z\nproperty float q")
    )
    reads("old-windows.ply", header + rows + write.counted_faces(SOLID))


def padded_text():
    texts = [
        (name, write.MESH_WRITERS[name](SOLID), 13)
        for name in ("text.stl", "text.obj", "text.off", "text.ply")
    ]
    texts += [
        (name, write.CLOUD_WRITERS[name](CLOUD), -300) for name in ("cloud.xyz", "cloud.ptx", "text.pcd")
    ]
    for name, content, measure in texts:
        reads(f"zero-{name}", write.as_bytes(content) + b"\0", measure)
        reads(f"zeros-{name}", write.as_bytes(content).rstrip() + bytes(300), measure)
    reads("zero-small.stl", write.stl_text(Mesh(SOLID.points, [(0, 1, 2)])) + "\0", 1, (2, 1, 0))
    damaged("unwritten.obj", write.obj(OPEN) + "\0" * 4096, "line 32")


def geo_keys(**keys):
    codes = {"model": 1024, "unit": 3076, "height_unit": 4099}
    return {
        34735: write.packed(
            "H", [1, 1, 0, len(keys), *write.flat((codes[key], 0, 1, value) for key, value in keys.items())]
        )
    }


def scans():
    for minor, forms in enumerate((2, 2, 4, 6, 11)):
        for form in range(forms):
            reads(
                f"1.{minor}-{form}.las",
                write.las([(x + 5e5, y + 5e6, z) for x, y, z in CLOUD], minor, form),
                -300,
            )
    plain, late = write.las(CLOUD), write.las(CLOUD, 4, 6)
    reads("las.ply", plain, -300)
    reads("uncounted.las", plain[:107] + bytes(4) + plain[111:], -300)
    reads(
        "late-records.las",
        late[:235] + write.packed("Q", [len(late)]) + bytes(12) + late[255:] + b"\7" * 90,
        -300,
    )
    damaged("cut.las", plain[:-30], "298 of the 300")
    damaged("cut-header.las", plain[:200], "cut short")
    damaged("no-scale.las", plain[:131] + bytes(8) + plain[139:], "scale")
    feet = geo_keys(model=1, unit=9002, height_unit=9001)
    reads("feet.las", write.las(CLOUD, records=feet), -300, (3, 2, 0.5 / 0.3048), metres=0.3048)

    turned = write.ptx(CLOUD[100:], ((0, 1, 0), (0, 0, 1), (1, 0, 0)), (5, -4, 3))
    reads("scans.ptx", write.ptx(CLOUD[:100]) + turned.replace(" 0.5\n", " 0.5 9 9 9\r\n"), -300)
    damaged("cut.ptx", turned[: turned.rindex("0 0 0 0.5")], "399 of the 400")
    reads("catia.asc", write.lines(("X", x, "Y", y, "Z", z) for x, y, z in CLOUD), -300)
    unsupported("grid.asc", "ncols 3\nnrows 4\ncellsize 1\n" + "1 2 3\n4 5 7\n" * 2, "ESRI")
    reads("splats.compressed.ply", write.packed_splats(CLOUD), -300)
    damaged("few-chunks.ply", write.packed_splats(CLOUD).replace(b"max_z", b"max_w"), "chunks")


def row_numbers():
    for name, number in (
        ("gaps", lambda row: 1000 + row + row // 7),
        ("shuffled", lambda row: row * 77 % 307),
    ):
        reads(
            f"{name}.csv",
            write.lines((number(row), *point) for row, point in enumerate(CLOUD)).replace(" ", ","),
            -300,
        )
    unsupported(
        "whole.xyz",
        write.lines((row + row // 3, row % 2, row % 3, row % 5) for row in range(20)),
        "number the rows",
    )
    reads("slices.xyz", write.lines((row % 4, y, z, 0.7) for row, (_, y, z) in enumerate(CLOUD)), -300)


def degrees():
    # On WGS 84 at 60 degrees, one of longitude is 55,800.0 m and one of latitude 111,412.3 m.
    def at(longitude, size=10):
        return [(longitude + size * x / 55800.0, 60 + size * (y - 1) / 111412.3, 10 * z) for x, y, z in CLOUD]

    def table(title, points, order=(0, 1, 2)):
        return title + "".join(",".join(repr(point[i]) for i in order) + "\n" for point in points)

    def in_metres(name, content, size=10):
        reads(name, content, -300, (3 * size, 2 * size, 5), metres=1)

    in_metres("named-degrees.csv", table("Latitude,Longitude,Altitude (m)\n", at(10, 9000), (1, 0, 2)), 9000)
    in_metres("degrees.csv", table("X,Y,Z\n", at(10)))
    in_metres("far-east.xyz", table("", at(150), (1, 0, 2)))
    unsupported("either-order.xyz", table("", at(10)), "degrees")
    in_metres(
        "degrees.ply", write.ply_header(Mesh(CLOUD, []), "ascii") + table("", at(-70)).replace(",", " ")
    )
    for name, records in (("keys", geo_keys(model=2)), ("wkt", {2112: b'GEOGCS["WGS 84"]\0'})):
        in_metres(f"degrees-{name}.las", write.las(at(10, 9000), 4, 6, (1e-9, 1e-9, 1e-6), records), 9000)
    reads("wire.xyz", write.lines((x / 1e3, y / 1e3, z * 100) for x, y, z in CLOUD), -300, (0.003, 0.002, 50))


def faint_points():
    """Each file of faint/ is the cloud of same-cloud/ and five points that count only in its measures."""
    points = [(40.0, 0.0, 0.0)] * 5 + CLOUD
    extra = "float z\nproperty float opacity\nproperty float scale_0"
    header = write.ply_header(Mesh(points, []), "ascii").replace("float z", extra)
    files = {
        "splats.ply": header
        + write.lines((*point, -5 if row < 5 else 0, 1) for row, point in enumerate(points)),
        "withheld.las": write.las(points, scale=(1e-7,) * 3, flags=[b"\x82", b"\7"] * 2 + [b"\x80"]),
        "noise.las": write.las(points, 4, 6, (1e-7,) * 3, flags=[b"\4\2", b"\0\x12"] * 2 + [b"\0\7"]),
    }
    for name, content in files.items():
        reads(f"faint/{name}", content, -305, (40, 2, 0.5))
    reads("faint/packed.ply", write.packed_splats(points[:1] * 256 + CLOUD, [3] * 256), -556, (40, 2, 0.5))
    reads("all-faint.ply", write.packed_splats(CLOUD, [0] * 300), -300)


def gltf(mesh=SOLID, **changes):
    document = Gltf(mesh)
    document.json |= changes
    return document


def gltf_reads(name, document, measure=13, extent=(3, 2, 0.5)):
    reads(f"{name}.glb", document.binary(), measure, extent, "y", 1)


def gltf_scenes():
    turn = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
    shifted = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]
    nodes = [{"children": [1, 2], "rotation": turn}, {"mesh": 0}, {"mesh": 0, "matrix": shifted}]
    gltf_reads("instances", gltf(nodes=nodes), 26, (2, 13, 0.5))
    gltf_reads("no-scenes", gltf(nodes=nodes, scenes=[]), 26, (2, 13, 0.5))
    gltf_reads("second-scene", gltf(nodes=nodes, scenes=[{"nodes": [0]}, {"nodes": [2]}], scene=1))
    nodes = [
        {"mesh": 0, "children": [1]},
        {"mesh": 0, "scale": [2, 1, 1], "rotation": turn, "translation": [0, 1, 0]},
    ]
    gltf_reads("scale-turn-move", gltf(nodes=nodes), 13 + 24, (5, 7, 0.5))
    nodes[1]["extensions"] = {"KHR_node_visibility": {"visible": False}}
    gltf_reads("hidden", gltf(nodes=nodes))
    document = gltf(extensionsRequired=["EXT_mesh_gpu_instancing", "KHR_texture_basisu"])
    places = {"TRANSLATION": document.array("f", "VEC3", [(0, 0, 0), (0, 0, 5), (0, 0, 9)])}
    document.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": places}}
    gltf_reads("gpu-instances", document, 39, (3, 2, 9.5))
    doubling = [*({"children": [n + 1, n + 1]} for n in range(60)), {"mesh": 0}]
    unsupported("doubling.gltf", gltf(nodes=doubling).text(), "limit of 1000000 objects")
    chain = [*({"children": [n + 1]} for n in range(1001)), {"mesh": 0}]
    unsupported("deep.gltf", gltf(nodes=chain).text(), "limit of 1000 levels")
    damaged("loop.gltf", gltf(nodes=[{"mesh": 0, "children": [0]}]).text(), "contains itself")
    damaged("no-such-mesh.gltf", gltf(nodes=[{"mesh": 1}]).text(), "meshes")
    unsupported("old.gltf", gltf(asset={"version": "1.0"}).text(), "version")
    unsupported("ACME_warp.gltf", gltf(extensionsRequired=["ACME_warp"]).text(), "ACME_warp")
    Path("the buffer é.bin").write_bytes(gltf().buffer)
    reads("companion.gltf", "\ufeff" + gltf().text("the%20buffer%20%C3%A9.bin"), up="y", metres=1)
    unsupported("absolute.gltf", gltf().text("file:///buffer.bin"), "outside")
    damaged("short-buffer.gltf", gltf().text("data:;base64,AAAA"), "cut short")


def gltf_meshes():
    def with_primitives(*primitives):
        document = gltf()
        document.json["meshes"][0]["primitives"] = [
            document.primitive
            | {"mode": mode, "indices": document.array("B", "SCALAR", [[i] for i in indices])}
            for mode, indices in primitives
        ]
        return document

    gltf_reads("strips-and-fans", with_primitives((5, SIDES), (6, FLOOR), (6, ROOF), (1, [0, 9]), (0, [1])))
    gltf_reads("points", with_primitives((0, range(12))), -12)
    unsupported("lines.glb", with_primitives((3, range(12))).binary(), "no faces")
    damaged("bad-index.glb", with_primitives((4, [0, 1, 12])).binary(), "does not exist")
    gltf_reads("no-indices", gltf(Mesh(write.flat(SOLID.corners()), [])))

    document = gltf(
        extensionsRequired=["KHR_mesh_quantization"], nodes=[{"mesh": 0, "scale": [32767 / 1000] * 3}]
    )
    rows = [(*(int(1000 * value) - 1500 for value in point), 77) for point in SOLID.points]
    document.primitive["attributes"]["POSITION"] = document.array("h", "VEC3", rows, normalized=True)
    document.json["bufferViews"][-1]["byteStride"] = 8
    gltf_reads("quantised", document)

    document = gltf(Mesh([(0, 0, 0)] * 6 + SOLID.points[6:], SOLID.faces))
    places = {"bufferView": document.view(bytes(range(6))), "componentType": 5121}
    values = {"bufferView": document.view(write.packed("f", write.flat(SOLID.points[:6])))}
    document.json["accessors"][0]["sparse"] = {"count": 6, "indices": places, "values": values}
    gltf_reads("sparse", document)

    document = gltf()
    document.primitive["targets"] = [{"POSITION": document.array("f", "VEC3", SOLID.points)}]
    document.json["meshes"][0]["weights"] = [1]
    gltf_reads("morphed", document, 52, (6, 4, 1))

    nodes = [
        {"mesh": 0, "skin": 0, "scale": [9, 9, 9]},
        {"children": [2], "scale": [8, 8, 8]},
        {"scale": [0.5] * 3},
    ]
    document = gltf(nodes=nodes, scenes=[{"nodes": [0, 1]}])
    halving = [0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 1]
    document.json["skins"] = [{"joints": [2], "inverseBindMatrices": document.array("f", "MAT4", [halving])}]
    document.primitive["attributes"]["JOINTS_0"] = document.array("B", "VEC4", [(0, 0, 0, 0)] * 12)
    document.primitive["attributes"]["WEIGHTS_0"] = document.array(
        "B", "VEC4", [(255, 0, 0, 0)] * 12, normalized=True
    )
    gltf_reads("skinned", document, 52, (6, 4, 1))

    document = gltf()
    document.json["accessors"][1] = {"componentType": 5125, "type": "SCALAR", "count": 3 << 40}
    unsupported("vast.gltf", document.text(), "triangles")


def threemf():
    def group(number, *components):
        listed = "".join(f"<component {component}/>" for component in components)
        return f'<object id="{number}"><components>{listed}</components></object>'

    def in_mm(name, content, measure=13, extent=(3, 2, 0.5)):
        reads(f"{name}.3mf", content, measure, extent, "z", 0.001)

    solid, pair = object_3mf(2, SOLID), group(1, 'objectid="2"', 'objectid="3"')
    moved = group(1, 'objectid="2"', 'objectid="2" transform="1 0 0 0 1 0 0 0 1 10 0 0"')
    turned = '<item objectid="1" transform="0 1 0 -1 0 0 0 0 1 5 5 5"/>'
    in_mm("components", package_3mf(model_3mf(solid + object_3mf(3, FAR) + moved, turned)), 26, (2, 13, 0.5))
    plain = model_3mf(object_3mf(1, SOLID), attributes='unit="inch"')
    reads("inches.3mf", package_3mf(plain.encode("utf-16"), root="Other.MODEL"), up="z", metres=0.0254)
    in_mm("support", package_3mf(model_3mf(solid + object_3mf(3, FAR, 'type="support"') + pair)))
    for value, measure, length in (("True", 13, 3), ("False", 26, 53)):
        mark = f'<metadatagroup><metadata name="cura:anti_overhang_mesh">{value}</metadata></metadatagroup>'
        model = model_3mf(solid + object_3mf(3, FAR, metadata=mark) + pair)
        in_mm(f"cura-{value}", package_3mf(model), measure, (length, 2, 0.5))

    both = Mesh(
        [*FAR.points, *SOLID.points],
        [*FAR.faces, *([corner + 12 for corner in face] for face in SOLID.faces)],
    )
    volume = (
        '<volume firstid="{}" lastid="{}"><metadata type="volume" key="volume_type" value="{}"/></volume>'
    )
    volumes = volume.format(0, 19, "NegativeVolume") + volume.format(20, 39, "ModelPart")
    settings = {"Metadata/Slic3r_PE_model.config": f'<config><object id="1">{volumes}</object></config>'}
    in_mm("prusa", package_3mf(model_3mf(object_3mf(1, both)), settings))

    part = 'p:path="/3D/Objects/立方体%201.model" objectid="{}" transform="1 0 0 0 1 0 0 0 1 0 {} 0"'
    root = model_3mf(
        group(1, part.format(1, 0), part.format(1, 30), part.format(2, 0)),
        attributes='requiredextensions="p"',
    )
    kinds = (1, "normal_part"), (1, "modifier_part"), (2, "support_blocker")
    parts = "".join(f'<part id="{number}" subtype="{kind}"/>' for number, kind in kinds)
    members = {
        "3D/Objects/立方体 1.model": model_3mf(
            object_3mf(1, SOLID) + object_3mf(2, FAR), '<item objectid="2"/>'
        ),
        "Metadata/model_settings.config": f'<config><object id="1">{parts}</object></config>',
    }
    in_mm("bambu", package_3mf(root, members))
    damaged("lost-part.3mf", package_3mf(root), "does not hold")

    doubling = "".join(group(n, *[f'objectid="{n + 1}"'] * 2) for n in range(1, 60)) + object_3mf(60, SOLID)
    unsupported("doubling.3mf", package_3mf(model_3mf(doubling)), "limit")
    damaged("loop.3mf", package_3mf(model_3mf(group(1, 'objectid="1"'))), "contains itself")
    damaged("bad-index.3mf", package_3mf(plain.replace('v1="3"', 'v1="12"')), "does not exist")
    unsupported("beams.3mf", package_3mf(plain.replace("</mesh>", "<b:beamlattice/></mesh>")), "beamlattice")
    required = 'xmlns:w="urn:warp" requiredextensions="w"'
    unsupported("required.3mf", package_3mf(model_3mf(solid, attributes=required)), "urn:warp")
    unsupported("sliced.3mf", package_3mf(model_3mf("", "")), "no faces")
    unsupported("entities.3mf", package_3mf('<!DOCTYPE model [<!ENTITY a "b">]><model/>'), "entities")
    unsupported("deep.3mf", package_3mf("<a>" * 3000), "levels")
    bomb = package_3mf(plain).replace(write.packed("I", [len(plain)]), write.packed("I", [1 << 30]))
    unsupported("bomb.3mf", bomb, "250 times")
    unsupported("other.3mf", write.zipped({"notes.txt": "words"}), "no 3MF")


def skinned_collada():
    def source(name, kind, values, stride):
        accessor = f'<technique_common><accessor count="1" stride="{stride}"/></technique_common>'
        return f'<source id="{name}"><{kind}_array>{values}</{kind}_array>{accessor}</source>'

    def scaling(factor):
        return write.words((factor, 0, 0, 0, 0, factor, 0, 0, 0, 0, factor, 0, 0, 0, 0, 1))

    joint = '<input semantic="JOINT" source="#j" offset="0"/>'
    controller = f"""<library_controllers><controller id="c"><skin source="#g">
        <bind_shape_matrix>{scaling(4)}</bind_shape_matrix>
        {source("j", "Name", "bone", 1)}{source("b", "float", scaling(0.1), 16)}{source("w", "float", 0.9, 1)}
        <joints>{joint}<input semantic="INV_BIND_MATRIX" source="#b"/></joints>
        <vertex_weights>{joint}<input semantic="WEIGHT" source="#w" offset="1"/>
        <vcount>{" 1" * 12}</vcount><v>{" 0 0" * 12}</v></vertex_weights>
        </skin></controller></library_controllers>"""
    nodes = """<node sid="bone"/><node id="top"><scale>5 5 5</scale><node sid="bone"/></node>
        <node><scale>9 9 9</scale>
        <instance_controller url="#c"><skeleton>#top</skeleton></instance_controller></node>"""
    return write.collada(SOLID, "", nodes, controller)


def collada():
    for axis in "xyz":
        asset = f'<unit meter="0.0254" name="inch"/><up_axis>{axis.upper()}_UP</up_axis>'
        reads(f"{axis}-up.dae", write.collada(CONCAVE, asset), up=axis, metres=0.0254)
    library = '<library_nodes><node id="n0"><instance_geometry url="#g"/></node>{}</library_nodes>'
    use = '<node>{}<instance_node url="#n{}"/></node>'
    pair = use.format("", 0) + use.format("<translate>10 0 0</translate>", 0)
    nodes = f"<node><rotate>0 0 1 90</rotate>{pair}</node>"
    reads("instances.dae", write.collada(SOLID, "", nodes, library.format("")), 26, (2, 13, 0.5), "y", 1)
    doubling = "".join(f'<node id="n{n + 1}">{use.format("", n) * 2}</node>' for n in range(60))
    unsupported(
        "doubling.dae", write.collada(SOLID, "", use.format("", 60), library.format(doubling)), "limit"
    )
    damaged(
        "loop.dae", write.collada(SOLID, "", f'<node id="n0">{use.format("", 0)}</node>'), "contains itself"
    )
    plain = write.collada(SOLID)
    looks = '<library_materials><material><instance_effect url="#lost"/></material></library_materials>'
    reads("bad-material.dae", write.collada(SOLID, libraries=looks), up="y", metres=1)
    reads("survey.dae", plain.replace("<node>", "<node><translate>5e7 5e7 0</translate>"), up="y", metres=1)
    inputs = (
        '<input semantic="NORMAL" source="#n" offset="0"/><input semantic="VERTEX" source="#v" offset="1"/>'
    )
    for kind, lists in (
        ("tristrips", [SIDES, *SOLID.faces[:8]]),
        ("trifans", [FLOOR, ROOF, *SOLID.faces[8:]]),
        ("polygons", CONCAVE.faces),
        ("triangles", [write.flat(SOLID.faces)]),
    ):
        listed = "".join(
            f"<p> {write.words(write.flat((99, corner) for corner in row))} </p>" for row in lists
        )
        content = write.collada(Mesh(SOLID.points, [])).replace(
            "</mesh>", f"<{kind}>{inputs}{listed}</{kind}></mesh>"
        )
        reads(f"{kind}.dae", content, up="y", metres=1)
    damaged("short-list.dae", plain.replace("<vcount>3 ", "<vcount>"), "vcount")
    reads("skinned.dae", skinned_collada(), 52, (6, 4, 1), "y", 1)
    unsupported("elsewhere.dae", plain.replace('"#g"', '"other.dae#g"'), "another file")
    damaged("lost-geometry.dae", plain.replace('"#g"', '"#h"'), "does not hold")
    unsupported("nodes-only.dae", write.collada(SOLID, "", "<node><node/></node>"), "no faces")


def fbx():
    reads("z-up.fbx", write.fbx(CONCAVE, up=2, centimetres=2.54), up="z", metres=0.0254)
    models = [{"Lcl Rotation": (0, 0, 90)}, {"Lcl Rotation": (0, 0, 90), "GeometricTranslation": (10, 0, 0)}]
    reads("instances.fbx", write.fbx(SOLID, models=models), 26, (2, 13, 0.5), "y", 0.01)
    upside_down = SOLID.moved(lambda x, y, z: (-x, y, -z))
    reads("same-mesh/z-down.fbx", write.fbx(upside_down, up=2, sign=-1), up="z", metres=0.01)
    unsupported("old.fbx", write.fbx(SOLID).replace("7400", "6100"), "old")


def cad():
    assembly = Step(SOLID, inches=True, places=[(0, 0, 0), (10, 0, 0), (0, 5, 0)])
    reads("assembly.step", assembly.text(), 39, (13, 7, 0.5), metres=0.0254)
    reads(
        "metres.step", "\ufeff" + Step(SOLID).text().replace(".MILLI.", "$").replace("\n", "\r\n"), metres=1
    )
    reads("inches.iges", write.iges(SOLID, inches=True), metres=0.0254)
    damaged("lost-entity.step", Step(SOLID).text().replace("#30=", "#9999="), "does not hold")
    damaged("bad-face.step", Step(SOLID).text().replace("=PLANE", "=PLAIN", 1), "type is unknown")
    damaged("bad-face.iges", write.iges(SOLID).replace("128,1,1,1,1", "128,1,1,5,1", 1), "ill-formed")
    damaged("words.step", "ISO-10303-21;\nno ( such ' thing\nEND-ISO-10303-21;\n", "rules of STEP")
    kind = assembly.add("DOCUMENT_TYPE('')")
    file = assembly.add(f"DOCUMENT_FILE('part.stp','',$,{kind},'',$)")
    assembly.add(f"APPLIED_DOCUMENT_REFERENCE({file},'',({assembly.part}))")
    unsupported("elsewhere.step", assembly.text(), "other files")


for family in (
    every_format,
    wrong_counts,
    strips_and_fields,
    lost_vertices,
    padded_text,
    scans,
    row_numbers,
    degrees,
    faint_points,
    gltf_scenes,
    gltf_meshes,
    threemf,
    collada,
    fbx,
    cad,
):
    family()
Path("CASES.tsv").write_text("".join(cases), encoding="utf-8")
