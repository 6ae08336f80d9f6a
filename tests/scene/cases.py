"""Writes scenes into the current folder, and checks what the program named by its argument makes of them."""

import json
import math
import random
import re
import subprocess
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(TOP / "bench"))
from fbx_writer import Fbx  # noqa: E402

import shape_files as write  # noqa: E402
from shape_files import Gltf, Mesh, Step, model_3mf, object_3mf, package_3mf  # noqa: E402

REPORTED = TOP / "tests/shape/forms/reported"
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
cases = {}


def box(low, high):
    points = [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
    return Mesh(points, [face for a, b, c, d in SIDES for face in ((a, b, c), (a, c, d))])


def joined(*meshes):
    points, faces = [], []
    for mesh in meshes:
        faces += [[corner + len(points) for corner in face] for face in mesh.faces]
        points += mesh.points
    return Mesh(points, faces)


BOX, CUBE = box((0, 0, 0), (1, 2, 3)), box((5, 0, 0), (6, 1, 1))


def reads(name, content, area=22, extent=(1, 2, 3), within=1e-4, **more):
    """`parts` lists each one's name, count and area."""
    Path(name).write_bytes(write.as_bytes(content))
    cases[name] = {"measures": [area, *extent], "within": within, **more}


def refused(name, content, status, cause):
    Path(name).write_bytes(write.as_bytes(content))
    cases[name] = {"status": status, "cause": cause}


def holds(case, status, *fields):
    if "status" in case or status != "read":
        return status == case.get("status") and case["cause"] in fields[0] and "hunter2" not in fields[0]

    def near(found, wanted):
        return math.isclose(float(found), wanted, rel_tol=case["within"], abs_tol=1e-6)

    parts = [
        (fields[p], int(fields[p + 1]), round(float(fields[p + 2]), 2)) for p in range(4, len(fields), 3)
    ]
    return (
        all(map(near, fields[0].split(), case["measures"]))
        and all(
            near(fields[place], case[key])
            for place, key in enumerate(("metres", "deflection"), 1)
            if key in case
        )
        and int(fields[3]) == case.get("too_many", 0)
        and parts == case.get("parts", parts)
    )


def changed_glb(name, change):
    data = (REPORTED / name).read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    document = json.loads(data[20:end])
    change(document)
    text = json.dumps(document).encode()
    rest = write.packed("I", [len(text)]) + b"JSON" + text + data[end:]
    return data[:8] + write.packed("I", [12 + len(rest)]) + rest


def packed_gltf():
    def twice(document):
        document["nodes"].append(document["nodes"][0] | {"translation": [0, 0, 4]})
        document["scenes"][0]["nodes"].append(1)

    def vast(document):
        document["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] = 1 << 40

    def odd_stride(document):
        document["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["byteStride"] = 7

    for codec in ("draco", "meshopt"):
        reads(f"{codec}.glb", changed_glb(f"{codec}.glb", twice), 26, (3, 2, 4.5), 1e-3, parts=[("", 2, 13)])
    refused("vast.glb", changed_glb("meshopt.glb", vast), "damaged", "meshopt data")
    refused("odd-stride.glb", changed_glb("meshopt.glb", odd_stride), "damaged", "meshopt data")
    short = changed_glb("draco.glb", lambda document: document["bufferViews"][0].update(byteLength=60))
    refused("short-draco.glb", short, "damaged", "Draco data")
    few = changed_glb("draco.glb", lambda document: document["accessors"][1].update(count=3))
    refused("understated.glb", few, "damaged", "count")


def gltf():
    document = Gltf(BOX)
    document.json["extensionsRequired"] = ["ACME_sound", "ACME_materials_fur", "KHR_xmp_json_ld"]
    document.json["extensions"] = {"ACME_sound": {}}
    document.json["nodes"][0]["extensions"] = {"KHR_xmp_json_ld": {}}
    reads("harmless.gltf", document.text())
    document.primitive["extensions"] = {"ACME_sound": {}}
    refused("warped.gltf", document.text(), "unsupported", "ACME_sound")
    document = Gltf(BOX)
    document.json["nodes"][0]["name"] = "\ud83d a \ude00 \U0001f600 \\ud83d #"
    for shift in (0, 3750, 3760):
        text = (" " * shift + document.text()).encode().replace(b"#", b"\xe9")
        reads(f"halves-{shift}.gltf", text, parts=[("\ufffd a \ufffd \U0001f600 \\ud83d é", 1, 22)])
    refused("private.gltf", "hunter2", "damaged", "JSON")

    document.json["meshes"][0]["name"] = "mesh"
    document.json["nodes"] = [
        {"name": "rig", "children": [1, 2, 3, 4]},
        {"name": "bolt", "mesh": 0},
        {"name": "bolt.001", "mesh": 0, "rotation": [0, 0, 1, 0]},
        {"mesh": 0, "scale": [2, 2, 2]},
        {"name": "left", "mesh": 0, "scale": [-1, 1, 1]},
    ]
    reads(
        "parts.gltf",
        document.text(),
        154,
        (3, 6, 6),
        parts=[("bolt", 2, 22), ("mesh", 1, 88), ("left", 1, 22)],
    )
    for count, more in ((10000, {"parts": [("mesh", 10000, 0.5)]}), (200001, {"parts": [], "too_many": 1})):
        document = Gltf(Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]))
        places = {"TRANSLATION": document.array("f", "VEC3", [(0, 0, z) for z in range(count)])}
        document.json["meshes"][0]["name"] = "mesh"
        document.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": places}}
        reads(f"{count}.glb", document.binary(), count / 2, (1, 1, count - 1), **more)


def components(number, *listed):
    inner = "".join(f"<component {component}/>" for component in listed)
    return f'<object id="{number}"><components>{inner}</components></object>'


def prusa(printed, negative):
    volumes, first = "", 0
    for kind, mesh in [
        *(("ModelPart", each) for each in printed),
        *(("NegativeVolume", each) for each in negative),
    ]:
        volumes += f'<volume firstid="{first}" lastid="{first + len(mesh.faces) - 1}">'
        volumes += f'<metadata key="name" value="v"/><metadata key="volume_type" value="{kind}"/>'
        volumes += f'<metadata key="modifier" value="{int(kind != "ModelPart")}"/></volume>'
        first += len(mesh.faces)
    settings = f'<config><object id="1"><metadata key="name" value="plate"/>{volumes}</object></config>'
    return package_3mf(
        model_3mf(object_3mf(1, joined(*printed, *negative))), {"Metadata/Slic3r_PE_model.config": settings}
    )


def rod(radius, sides):
    turns = [2 * math.pi * side / sides for side in range(sides)]
    points = [
        (5 + radius * math.cos(turn), 5 + radius * math.sin(turn), z) for turn in turns for z in (-1, 3)
    ]
    faces = [(a, (a + 2) % len(points), a + 1) for a in range(0, len(points), 2)]
    faces += [(c, b, b + 1) for _, b, c in faces]
    faces += [face for a in range(2, len(points) - 2, 2) for face in ((0, a + 2, a), (1, a + 1, a + 3))]
    return Mesh(points, faces)


def negative_parts():
    plate = box((0, 0, 0), (10, 10, 2))
    drilled = 280 - 2 * math.pi * 9 + 2 * math.pi * 3 * 2
    reads("drilled.3mf", prusa([plate], [rod(3, 360)]), drilled, (10, 10, 2), 1e-3)
    inside_out = Mesh(rod(3, 360).points, [face[::-1] for face in rod(3, 360).faces])
    reads("inside-out.3mf", prusa([plate], [inside_out]), drilled, (10, 10, 2), 1e-3)
    reads(
        "hollow.3mf",
        prusa([plate], [box((1, 1, 0.5), (2, 2, 1.5))]),
        286,
        (10, 10, 2),
        parts=[("plate", 1, 286)],
    )
    reads("touching.3mf", prusa([plate], [box((1, 1, 2), (2, 2, 3))]), 280, (10, 10, 2))
    reads("halved.3mf", prusa([plate], [box((5, 0, 0), (10, 10, 2))]), 160, (5, 10, 2))

    # Boxes on a grid share many planes, and counting cells gives the area. Half of the cases are turned.
    chance = random.Random(16)
    for trial in range(20):
        spans = [[sorted(chance.sample(range(-1, 7), 2)) for _ in range(3)] for _ in range(4)]
        cells = {(x, y, z) for x in range(5) for y in range(5) for z in range(5)}
        cells -= {
            cell
            for cell in cells
            for span in spans
            if all(a <= v < b for v, (a, b) in zip(cell, span, strict=True))
        }
        steps = [[sign * (axis == moved) for axis in range(3)] for moved in range(3) for sign in (1, -1)]
        area = sum(
            tuple(map(sum, zip(cell, step, strict=True))) not in cells for cell in cells for step in steps
        )

        def turn(x, y, z, turned=trial % 2):
            return (
                (0.6 * x - 0.8 * y, 0.64 * x + 0.48 * y - 0.6 * z, 0.48 * x + 0.36 * y + 0.8 * z)
                if turned
                else (x, y, z)
            )

        holes = [box(*zip(*span, strict=True)).moved(turn) for span in spans]
        reads(f"grid-{trial}.3mf", prusa([box((0, 0, 0), (5, 5, 5)).moved(turn)], holes), area, (), 1e-3)

    mirrored = 'objectid="3" transform="-1 0 0 0 1 0 0 0 4 8 1 -1"'
    objects = object_3mf(2, plate) + object_3mf(3, CUBE) + components(1, 'objectid="2"', mirrored)
    parts = '<part id="2" subtype="normal_part"/><part id="3" subtype="negative_part"/>'
    settings = {"Metadata/model_settings.config": f'<config><object id="1">{parts}</object></config>'}
    reads(
        "bambu-negative.3mf",
        package_3mf(model_3mf(objects), settings),
        286,
        (10, 10, 2),
        parts=[("", 1, 286)],
    )


def threemf():
    plain = model_3mf(object_3mf(1, BOX, 'name="NAME"'))
    named = plain.encode().replace(b"NAME", b"R&D &amp; &#233;\xe9\xc3\xa9\1 &#1; &nbsp;")
    reads("names.3mf", package_3mf(named), parts=[("R&D & ééé? &#1; &nbsp;", 1, 22)])
    reads("root-name.3mf", package_3mf(plain, root="3D/box.part"))
    slices = 'xmlns:s="http://schemas.microsoft.com/3dmanufacturing/slice/2015/07" requiredextensions="s"'
    stack = '<s:slicestack id="5"><s:slice><s:vertex x="9" y="9"/></s:slice></s:slicestack>'
    reads("slices.3mf", package_3mf(model_3mf(stack + object_3mf(1, BOX), attributes=slices)))
    refused("sliced.gcode.3mf", (REPORTED / "sliced.gcode.3mf").read_bytes(), "unsupported", "G-code")
    refused(
        "bad-tag.3mf", package_3mf(plain.replace("</mesh>", "</mash>")), "damaged", "3D/3dmodel.model: line"
    )
    refused("zeroed.3mf", package_3mf(re.sub("<triangle .*", "\0" * 9, plain, count=1)), "damaged", "line")
    stray = joined(Mesh([(math.nan, 0, 0), (0, 0, 0), (1, 1, 1)], [(0, 1, 2)]), BOX)
    reads("nan.3mf", package_3mf(model_3mf(object_3mf(1, stray))))

    up = 'transform="1 0 0 0 1 0 0 0 1 0 0 4"'
    meshes = object_3mf(2, BOX, 'name="arm"') + object_3mf(3, CUBE, 'name="nut"')
    assembly = model_3mf(meshes + components(1, 'objectid="2"', 'objectid="3"', f'objectid="3" {up}'))
    reads("assembly.3mf", package_3mf(assembly), 34, (6, 2, 5), parts=[("arm", 1, 22), ("nut", 2, 6)])
    objects = (
        components(1, 'objectid="2"', 'objectid="3"')
        + components(4, 'objectid="3"')
        + components(5, f'objectid="3" {up}')
    )
    items = "".join(f'<item objectid="{number}"/>' for number in (1, 4, 5))
    settings = "".join(
        f'<object id="{number}"><metadata key="name" value="{name}"/>'
        '<part id="3"><metadata key="name" value="volume"/></part></object>'
        for number, name in ((1, 'a <2" & b'), (4, "copy"), (5, "copy"))
    )
    settings += '<plate><metadata key="name" value="p"/></plate>'
    members = {"Metadata/model_settings.config": f"<config>{settings}</config>"}
    parts = [('a <2" & b', 1, 28), ("copy", 2, 6)]
    reads("plate.3mf", package_3mf(model_3mf(meshes + objects, items), members), 40, (6, 2, 5), parts=parts)


def amf():
    def listed(names, values):
        return "".join(f"<{name}> {value}\n</{name}>" for name, value in zip(names, values, strict=True))

    def thing(number, mesh, *volumes):
        points = "".join(
            f"<vertex><coordinates>{listed('xyz', point)}</coordinates></vertex>" for point in mesh.points
        )
        for faces, more in volumes or [(mesh.faces, "")]:
            triangles = "".join(f"<triangle>{listed(('v1', 'v2', 'v3'), face)}</triangle>" for face in faces)
            points += f"<volume>{more}{triangles}</volume>"
        inner = "<vertices>" + points.replace("<volume>", "</vertices><volume>", 1)
        return (
            f'<object id="{number}"><metadata type="Name">n{number}</metadata><mesh>{inner}</mesh></object>'
        )

    reads("inches.amf", f'<amf unit="inch">{thing(1, BOX)}</amf>', metres=0.0254, parts=[("n1", 1, 22)])
    reads("zipped.amf", write.zipped({"zipped.amf": f"<amf>{thing(1, BOX)}</amf>"}), metres=0.001)
    turned = f'<instance objectid="1">{listed(("deltax", "rx", "rz"), (10, 90, 90))}</instance>'
    groups = f'<constellation id="3"><instance objectid="1"/>{turned}</constellation>'
    groups += '<constellation id="4"><instance objectid="3"/></constellation>'
    parts = [("n2", 1, 6), ("n1", 2, 22)]
    reads("placed.amf", f"<amf>{thing(1, BOX)}{thing(2, CUBE)}{groups}</amf>", 50, (13, 2, 3), parts=parts)
    both = joined(BOX, box((-1, -1, 1), (2, 3, 4)))
    negative = '<metadata type="slic3r.volume_type">NegativeVolume</metadata>'
    reads(
        "negative.amf",
        f"<amf>{thing(1, both, (both.faces[:12], ''), (both.faces[12:], negative))}</amf>",
        10,
        (1, 2, 1),
    )
    refused("lost.amf", f"<amf>{thing(2, BOX)}{groups}</amf>", "damaged", "does not hold")
    refused("no-z.amf", f"<amf>{thing(1, BOX)}</amf>".replace("<z> 3\n</z>", "", 1), "damaged", "<vertex>")


def vrml():
    head = "#VRML V2.0 utf8\n"
    points, faces = (
        write.words(map(write.words, BOX.points), ","),
        write.words(map(write.words, SIDES), ",-1,"),
    )
    fields = f"solid FALSE coordIndex[{faces}]coord Coordinate{{point[{points}]}}"
    shape = f"Shape{{geometry IndexedFaceSet{{{fields}}}}}"
    reads("plain.wrl", head + shape, metres=0)
    reads("kicad.wrl", f"{head}#kicad StepUp wrl exported\n{shape}", metres=0.00254)
    paint = "Shape { appearance Appearance {material DEF PIN-01 Material { diffuseColor 0.8 0.8 0.7 } } }\n"
    painted = shape[:-1] + "appearance Appearance{material USE PIN-01 }}"
    reads("library.wrl", head + paint + painted, metres=0.00254)
    moved = (
        "Transform { children USE a center 0 2 0 rotation 0 0 1 1.5707963 scale 2 1 1 translation 10 0 0 }"
    )
    reads("used.wrl", f"{head}DEF a {shape} {moved}", 22 + 32, (12, 4, 3))
    others = """WorldInfo { info [ "a \\" # }", "b" ] }
        PROTO Tint [ field SFColor c 1 1 1 ] { Material { diffuseColor IS c } }
        DEF s Script { eventIn SFBool go field SFNode self USE s url "javascript: }" } ROUTE s.go TO s.go
        Shape { appearance Appearance { material Tint { } } geometry IndexedLineSet { coord NULL } }"""
    big = "Shape { geometry Box { size 9 9 9 } }"
    levels = f"LOD {{ level [ {shape} {big} ] }}"
    chosen = f"Switch {{ choice {big} }} Switch {{ whichChoice 1 choice [ {big} {levels} ] }}"
    reads("chosen.wrl", head + others + chosen)
    for geometry, area, extent in (
        ("Box { size 1 2 3 }", 22, (1, 2, 3)),
        ("Sphere { radius 2 }", 16 * math.pi, (4, 4, 4)),
        ("Cylinder { height 3 top FALSE }", 7 * math.pi, (2, 3, 2)),
        ("Cone { bottomRadius 3 height 4 }", 24 * math.pi, (6, 4, 6)),
        ("ElevationGrid { xDimension 3 zDimension 2 zSpacing 4 height [ 0 0 0 3 3 3 ] }", 10, (2, 3, 4)),
    ):
        reads(f"{geometry.split()[0]}.wrl", f"{head}Shape {{ geometry {geometry} }}", area, extent, 3e-3)
    refused("inline.wrl", f'{head}{shape} Inline {{ url "a.wrl" }}', "unsupported", "another file")
    refused("proto.wrl", f"{head}{shape} PROTO P [ ] {{ {big} }} P {{ }}", "unsupported", "PROTO")
    refused("old.wrl", "#VRML V1.0 ascii\nSeparator { }", "unsupported", "VRML 1")
    refused("cut.wrl", head + shape[:-3], "damaged", "cut short")
    refused("deep.wrl", head + "Group { children " * 2000, "unsupported", "levels")
    doubling = "".join(f"DEF a{n + 1} Group {{ children [ USE a{n} USE a{n} ] }}" for n in range(60))
    refused("doubling.wrl", f"{head}DEF a0 {shape}{doubling}", "unsupported", "limit")


def collada():
    corners = [(0, 0), (9, 0), (9, 4), (0, 4), (1, 1), (2, 1), (2, 2), (1, 2), (5, 1), (5, 3), (7, 3), (7, 1)]
    rings = "<ph><p>0 9 1 9 2 9 3 9</p><h>4 9 5 9 6 9 7 9</h><h>8 9 9 9 10 9 11 9</h></ph>"
    inputs = (
        '<input semantic="VERTEX" source="#v" offset="0"/><input semantic="NORMAL" source="#n" offset="1"/>'
    )
    wall = write.collada(Mesh([(x, 0, z) for x, z in corners], []))
    reads(
        "windows.dae", wall.replace("</mesh>", f"<polygons>{inputs}{rings}</polygons></mesh>"), 31, (9, 0, 4)
    )
    wide = write.collada(BOX.moved(lambda x, y, z: (x, 77 * z, y, z))).replace('stride="3"', 'stride="4"')
    reads("gap.dae", wide.replace('<param name="Y"', '<param type="float"/><param name="Y"'))
    plain = write.collada(BOX)
    reads("no-names.dae", re.sub('param name="."', "param", plain))
    reads(
        "encoded.dae",
        plain.replace('"g"', '"a é"').replace('"#g"', '"#a%20%C3%A9"').replace('"#p"', '"#%70"'),
    )
    reads("both-encoded.dae", plain.replace('"g"', '"a%20b"').replace('"#g"', '"#a%20b"'))
    refused("word.dae", plain.replace(">0 0 0 ", ">0 x 0 "), "damaged", "no number")
    use = '<instance_geometry url="#g"/>'
    library = f'<library_nodes><node id="n" name="Stühle">{use}{use}</node></library_nodes>'
    nodes = '<node name="one"><instance_node url="#n"/></node>' * 3 + f'<node id="table">{use}</node>'
    reads(
        "parts.dae", write.collada(BOX, "", nodes, library), 154, parts=[("Stühle", 3, 44), ("table", 1, 22)]
    )


def fbx():
    def both(name, scene, *result, **more):
        reads(f"{name}-text.fbx", scene.text(), *result, **more)
        reads(f"{name}-binary.fbx", scene.binary(), *result, **more)

    scene = Fbx()
    scene.mesh(scene.model("UBX_a"), BOX)
    both("only-a-hull", scene)
    scene = Fbx()
    scene.mesh(scene.model("Crate_LOD1", RotationPivot=(1, 1, 1)), BOX)
    for name in ("Crate_LOD2", "Crate_lod10", "UCX_Crate_01", "USP_Crate", "Crate-colonly"):
        scene.mesh(scene.model(name, RotationPivot=(1, 1, 1)), CUBE)
    scene.mesh(scene.model("child", scene.model("layer", subclass="Null", visible=False)), CUBE)
    scene.model("handle", subclass="NurbsSurface", visible=False)
    both("extras", scene, parts=[("Crate_LOD1", 1, 22)])
    scene.model("hull", subclass="NurbsSurface")
    refused("nurbs.fbx", scene.binary(), "unsupported", "NURBS")
    scene = Fbx()
    levels = scene.model("levels", subclass="LodGroup")
    geometry = scene.mesh(scene.model("fine", levels), BOX)
    scene.mesh(scene.model("coarse", levels), CUBE)
    scene.link(geometry, scene.model("again", Lcl_Translation=(4, 0, 0)))
    both("group", scene, 44, (5, 2, 3), parts=[("fine", 2, 22)])

    scene = Fbx()
    scene.mesh(scene.model("a } in; a name {"), BOX)
    text = scene.text()
    for name, old, new in (
        ("wrapped", ",1.0", "\r\n,1.0"),
        ("commented", "Vertices:", '; a "comment {\nVertices:'),
        ("tight", "\n}", "}"),
        ("layered", "PolygonVertexIndex:", "Layer: 0 {\nVertices: *1 {\na: 9\n}\n}\nPolygonVertexIndex:"),
    ):
        assert old in text
        reads(f"{name}.fbx", text.replace(old, new), parts=[("a } in; a name {", 1, 22)])
    refused("no-such-corner.fbx", text.replace("a: 0,", "a: 99999999999,"), "damaged", "vertex")
    refused("no-number.fbx", text.replace("a: 0,", "a: x,"), "damaged", "FBX")
    refused("commas.fbx", text.replace(".0,", ",5,"), "damaged", "decimal commas")
    refused("cut-short.fbx", text[: text.index("PolygonVertexIndex") - 9], "damaged", "FBX")

    # The bone holds the box's top, and has risen by `rise` since the skin was bound.
    for rise in (0, 2):
        for nested in (False, True):
            scene, parent, at = Fbx(), 0, 0
            for level in range(3 * nested):
                parent, at = scene.model(f"n{level}", parent, "Null", Lcl_Translation=(0, 0, 10)), at + 10
            bone = scene.model("bone", parent, "LimbNode", Lcl_Translation=(0, 0, 7 + rise))
            body = scene.model("body", parent, Lcl_Translation=(0, 0, 1), GeometricTranslation=(0, 0, 5))
            scene.skin(scene.mesh(body, BOX), bone, (1, 3, 5, 7), (0, 0, at + 1), (0, 0, at + 7))
            both(
                f"skin-{rise}-{nested}",
                scene,
                22 + 6 * rise,
                (1, 2, 3 + rise),
                parts=[("body", 1, 22 + 6 * rise)],
            )
    refused("skin-commas.fbx", scene.text().replace(".0,", ",5,"), "damaged", "decimal commas")
    refused("private.fbx", "hunter2: hunter2 }", "damaged", "FBX")


class SewnStep(Step):
    """Its faces share their points, and so their edges."""

    def add(self, entity):
        return f"#{self.entities.index(entity) + 1}" if entity in self.entities else super().add(entity)


def tessellation(step, mesh, link="$"):
    """With a strip, a fan, and triangles that pick their points."""
    triples = ",".join(f"({x:.3f},{y:.3f},{z:.3f})" for x, y, z in mesh.points)
    points = step.add(f"COORDINATES_LIST('a;(''',8, /* , */ ({triples}))")
    runs = step.add(
        f"COMPLEX_TRIANGULATED_FACE('',{points},8,((0.,0.,1.)),$,(),((1,2,3,4,7,8,5,6,1,2)),((1,3,7,5)))"
    )
    top = step.add(f"TRIANGULATED_FACE('',{points},4,(),$,(2,4,6,8),((1,3,4),\n(1,4,2)))")
    return step.add(f"TESSELLATED_SOLID('',({runs},{top}),{link})")


def with_tessellation(step, mesh, replaces):
    place = next(n for n, entity in enumerate(step.entities) if entity.startswith("FACETED_BREP_SHAPE"))
    origin, solid = re.findall(r"#\d+", step.entities[place])[:2]
    shape = f"TESSELLATED_SHAPE_REPRESENTATION('',({origin},{tessellation(step, mesh)}),{step.context})"
    if replaces:
        step.entities[place] = shape
        step.entities[int(solid[1:]) - 1] = "CARTESIAN_POINT('',(0.,0.,0.))"
    else:
        step.add(f"SHAPE_REPRESENTATION_RELATIONSHIP('','',#{place + 1},{step.add(shape)})")
    return step.text()


def countersink(middle, height):
    """One face of a cone of 45 degrees, all the way round, with a seam that rounding has put askew."""
    step = Step(BOX)

    add, radii = step.add, (middle - height / 2, middle + height / 2)
    corners = [
        step.triple("CARTESIAN_POINT", (-radius, 1e-9 * (radius - middle), radius - middle))
        for radius in radii
    ]
    ends = [add(f"VERTEX_POINT('',{corner})") for corner in corners]
    circles = [add(f"CIRCLE('',{step.frame((0, 0, radius - middle))},{radius:.6f})") for radius in radii]
    low, high = (
        add(f"EDGE_CURVE('',{end},{end},{circle},.T.)") for end, circle in zip(ends, circles, strict=True)
    )
    way = add(f"VECTOR('',{step.triple('DIRECTION', (-(0.5**0.5), 0, 0.5**0.5))},1.)")
    line = add(f"LINE('',{corners[0]},{way})")
    seam = add(f"EDGE_CURVE('',{ends[0]},{ends[1]},{line},.T.)")
    edges = [
        add(f"ORIENTED_EDGE('',*,*,{edge},.{sense}.)")
        for edge, sense in ((seam, "T"), (high, "F"), (seam, "F"), (low, "T"))
    ]
    loop = add(f"EDGE_LOOP('',({','.join(edges)}))")
    bound = add(f"FACE_OUTER_BOUND('',{loop},.T.)")
    cone = add(f"CONICAL_SURFACE('',{step.frame((0, 0, 0))},{middle:.6f},0.785398163397448)")
    face = add(f"ADVANCED_FACE('',({bound}),{cone},.T.)")
    shell = add(f"OPEN_SHELL('',({face}))")
    step.product("MANIFOLD_SURFACE_SHAPE_REPRESENTATION", [add(f"SHELL_BASED_SURFACE_MODEL('',({shell}))")])
    return step.text()


def cad():
    def assembly():
        return Step(BOX, inches=True, places=[(0, 0, 0), (10, 0, 0)])

    text = assembly().text().replace("PRODUCT('p','p'", r"PRODUCT('p','Geh\X2\00E4\X0\use'", 1)
    reads("assembly.step", text, 44, (11, 2, 3), parts=[("Gehäuse", 2, 22)])
    reads(
        "tessellated.step",
        with_tessellation(assembly(), BOX, True),
        44,
        (11, 2, 3),
        metres=0.0254,
        parts=[("p", 2, 22)],
    )
    step = assembly()
    nut = step.add(f"CLOSED_SHELL('',({write.words(map(step.face, CUBE.corners()), ',')}))")
    nut = step.add(f"FACETED_BREP('Body2',{nut})")
    bodies = step.text().replace(
        "FACETED_BREP_SHAPE_REPRESENTATION('',(", f"FACETED_BREP_SHAPE_REPRESENTATION('',({nut},"
    )
    reads("bodies.step", bodies, 56, (16, 2, 3), parts=[("p Body2", 2, 6), ("p", 2, 22)])
    for name, sense in ("cavity.step", "F"), ("cavity-inside-out.step", "T"):
        step, cavity = SewnStep(BOX), box((0.25, 0.5, 1), (0.75, 1.5, 2))
        shell = step.add(f"CLOSED_SHELL('',({write.words(map(step.face, cavity.corners()), ',')}))")
        void = step.add(f"ORIENTED_CLOSED_SHELL('',*,{shell},.{sense}.)")
        reads(name, re.sub(r"FACETED_BREP\('',(#\d+)", rf"BREP_WITH_VOIDS('',\1,({void})", step.text()), 26)
    reads("twice.step", with_tessellation(assembly(), BOX, False), 44, (11, 2, 3))
    reads("mixed.step", with_tessellation(assembly(), CUBE, False), 56, (16, 2, 3))
    reads(
        "reported.step",
        (REPORTED / "brep-and-tessellated.step").read_bytes(),
        220000 + 22 * 25.4**2,
        (200, 200, 300),
        deflection=25.4 * math.sqrt(14) / 1000,
    )
    meshed = with_tessellation(Step(BOX), BOX, True)
    refused(
        "bezier.step", meshed.replace("=TRIANGULATED", "=CUBIC_BEZIER_TRIANGULATED"), "unsupported", "BEZIER"
    )
    refused("far-corner.step", meshed.replace("(2,4,6,8)", "(2,4,6,9)"), "damaged", "does not exist")
    step = Step(BOX)
    step.add(f"TESSELLATED_SHAPE_REPRESENTATION('',({tessellation(step, CUBE)}),{step.context})")
    refused("stray.step", step.text(), "unsupported", "tessellated")

    reads("countersink.step", countersink(1.15, 1.2), 22 + 2 * math.pi * 1.15 * 1.2 * math.sqrt(2), (), 0.005)

    step = Step(BOX)
    step.add(f"ACME_NOTE('',{step.part},{step.context})")
    reads("note.step", step.text())
    # Whichever type is misspelt, the shape is right or refused.
    harmless = {
        "APPLICATION_CONTEXT",
        "PRODUCT",
        "PRODUCT_CONTEXT",
        "PRODUCT_DEFINITION_CONTEXT",
        "PRODUCT_DEFINITION_FORMATION",
    }
    for kind in sorted(set(re.findall(r"[=()]([A-Z_0-9]{4,})(?=\()", text)) - harmless - {"LENGTH_MEASURE"}):
        spoilt = re.sub(rf"([=()]{kind[:-1]}).\(", r"\1Q(", text, count=1)
        refused(f"{kind}.step", spoilt, "damaged", "unknown")
    many = write.iges(joined(*(BOX.moved(lambda x, y, z, n=n: (x + 2 * n, y, z)) for n in range(10))))
    refused(
        "unknown.iges",
        many.replace("     128", "     129", 2).replace("128,", "129,", 1),
        "damaged",
        "unknown",
    )


for family in (packed_gltf, gltf, negative_parts, threemf, amf, vrml, collada, fbx, cad):
    family()
shown = (
    subprocess.run([sys.argv[1], *cases], check=True, stdout=subprocess.PIPE).stdout.decode().split("\n")[:-1]
)
assert len(shown) == len(cases)
wrong = [
    (name, line) for name, line in zip(cases, shown, strict=True) if not holds(cases[name], *line.split("\t"))
]
for name, line in wrong:
    print(f"FAIL: {name}: expected {cases[name]}, found {line!r}")
sys.exit(bool(wrong))
