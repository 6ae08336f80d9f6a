"""Writes a mesh or a cloud in each format that Shapeseek reads. The tests use it too, without NumPy."""

import base64
import io
import json
import struct
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

Point = Sequence[float]
CORE_3MF = "http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
PRODUCTION_3MF = "http://schemas.microsoft.com/3dmanufacturing/production/2015/06"


class Mesh(NamedTuple):
    points: Sequence[Point]
    faces: Sequence[Sequence[int]]

    def moved(self, move: Callable[..., Point]) -> "Mesh":
        return Mesh([move(*point) for point in self.points], self.faces)

    def corners(self) -> Iterable[list[Point]]:
        return ([self.points[corner] for corner in face] for face in self.faces)


def flat(rows: Iterable[Iterable[Any]]) -> list[Any]:
    return [value for row in rows for value in row]


def packed(code: str, values: Sequence[Any]) -> bytes:
    return struct.pack(f"<{len(values)}{code}", *values)


def words(values: Iterable[Any], between: str = " ") -> str:
    return between.join(f"{value:.7g}" if isinstance(value, float) else str(value) for value in values)


def lines(rows: Iterable[Iterable[Any]]) -> str:
    return "".join(f"{words(row)}\n" for row in rows)


def counted_faces(mesh: Mesh) -> str:
    return lines((len(face), *face) for face in mesh.faces)


def off(mesh: Mesh) -> str:
    return f"OFF\n{len(mesh.points)} {len(mesh.faces)} 0\n{lines(mesh.points)}{counted_faces(mesh)}"


def obj(mesh: Mesh) -> str:
    faces = lines(("f", *(corner + 1 for corner in face)) for face in mesh.faces)
    return lines(("v", *point) for point in mesh.points) + faces


def stl_text(mesh: Mesh) -> str:
    loops = (lines(("vertex", *point) for point in corners) for corners in mesh.corners())
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid shape\n{facets}endsolid shape\n"


def stl(mesh: Mesh) -> bytes:
    records = b"".join(struct.pack("<12x9f2x", *flat(corners)) for corners in mesh.corners())
    return struct.pack("<80xI", len(mesh.faces)) + records


def ply_header(mesh: Mesh, form: str) -> str:
    return (
        f"ply\nformat {form} 1.0\nelement vertex {len(mesh.points)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(mesh.faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )


def ply_text(mesh: Mesh) -> str:
    return ply_header(mesh, "ascii") + lines(mesh.points) + counted_faces(mesh)


def ply(mesh: Mesh) -> bytes:
    faces = b"".join(bytes([len(face)]) + packed("i", face) for face in mesh.faces)
    return ply_header(mesh, "binary_little_endian").encode() + packed("f", flat(mesh.points)) + faces


def npy(points: Sequence[Point]) -> bytes:
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({len(points)}, 3), }}"
    return b"\x93NUMPY\1\0\x76\0" + f"{header:117}\n".encode() + packed("f", flat(points))


def pcd(points: Sequence[Point], form: str, names: str = "x y z") -> bytes:
    width = len(names.split())
    header = (
        f"# .PCD v0.7\nVERSION 0.7\nFIELDS {names}\nSIZE{' 4' * width}\nTYPE{' F' * width}\n"
        f"COUNT{' 1' * width}\nWIDTH {len(points)}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\n"
        f"POINTS {len(points)}\nDATA {form}\n"
    ).encode()
    if form != "binary_compressed":
        return header + (lines(points).encode() if form == "ascii" else packed("f", flat(points)))
    columns = packed("f", flat(zip(*points, strict=True)))
    runs = (columns[start : start + 32] for start in range(0, len(columns), 32))
    literals = b"".join(bytes([len(run) - 1]) + run for run in runs)
    return header + packed("I", [len(literals), len(columns)]) + literals


def las(
    points: Sequence[Point],
    minor: int = 2,
    form: int = 0,
    scale: Point = (1e-6, 1e-6, 1e-6),
    records: Mapping[int, bytes] | None = None,
    flags: Sequence[bytes] = (),
) -> bytes:
    """`records` describe the coordinates, by their kind. `flags` are bytes 15 and 16 of the first points."""
    size = (20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67)[form]
    header_size = {3: 235, 4: 375}.get(minor, 227)
    described = b"".join(
        struct.pack("<2x16s2H32x", b"LASF_Projection", kind, len(content)) + content
        for kind, content in (records or {}).items()
    )
    offset = points[0]
    header = struct.pack("<4s20x2B68xH", b"LASF", 1, minor, header_size)
    header += struct.pack("<2IBH", header_size + len(described), len(records or {}), form, size)
    header += struct.pack("<I20x6d48x", len(points) if form < 6 else 0, *scale, *offset)
    header += struct.pack("<20xQ120x", len(points))
    body = (
        packed(
            "i",
            [round((value - start) / step) for value, start, step in zip(point, offset, scale, strict=True)],
        )
        + (bytes(3) + (flags[number] if number < len(flags) else b"")).ljust(size - 12, b"\0")
        for number, point in enumerate(points)
    )
    return header[:header_size] + described + b"".join(body)


def ptx(
    points: Sequence[Point],
    axes: Sequence[Point] = ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    place: Point = (0, 0, -9),
) -> str:
    """One scan, from a scanner at `place`. Every other ray hits nothing."""
    header = lines([[len(points)], [2], place, *axes, *((*axis, 0) for axis in axes), (*place, 1)])
    seen = ([sum((point[i] - place[i]) * axis[i] for i in range(3)) for axis in axes] for point in points)
    return header + "".join(f"{words(point)} 0.5\n0 0 0 0.5\n" for point in seen)


def packed_splats(points: Sequence[Point], opacities: Sequence[int] = ()) -> bytes:
    """A compressed PLY, as SuperSplat writes. `opacities`, to 255, are those of the first splats."""
    chunks = [points[start : start + 256] for start in range(0, len(points), 256)]
    header = f"ply\nformat binary_little_endian 1.0\nelement chunk {len(chunks)}\n"
    header += "".join(
        f"property float {end}_{of}{axis}\n"
        for of in ("", "scale_")
        for end in ("min", "max")
        for axis in "xyz"
    )
    header += f"element vertex {len(points)}\n"
    header += "".join(f"property uint packed_{name}\n" for name in ("position", "rotation", "scale", "color"))
    bounds: list[float] = []
    splats: list[int] = []
    for chunk in chunks:
        low, high = ([end(values) for values in zip(*chunk, strict=True)] for end in (min, max))
        bounds += [*low, *high, *[0] * 6]
        for point in chunk:
            x, y, z = (
                round((point[i] - low[i]) / (high[i] - low[i] or 1) * most)
                for i, most in enumerate((2047, 1023, 2047))
            )
            number = len(splats) // 4
            splats += [x << 21 | y << 11 | z, 0, 0, opacities[number] if number < len(opacities) else 255]
    return f"{header}end_header\n".encode() + packed("f", bounds) + packed("I", splats)


class Gltf:
    """A document whose one node holds its one primitive. Change `json` for anything else."""

    def __init__(self, mesh: Mesh) -> None:
        self.buffer = b""
        self.json: dict[str, Any] = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}
        self.primitive: dict[str, Any] = {"attributes": {"POSITION": self.array("f", "VEC3", mesh.points)}}
        if mesh.faces:
            self.primitive["indices"] = self.array("I", "SCALAR", [[index] for index in flat(mesh.faces)])
        self.json |= {"meshes": [{"primitives": [self.primitive]}], "nodes": [{"mesh": 0}]}
        self.json |= {"scenes": [{"nodes": [0]}], "scene": 0}

    def view(self, data: bytes, **more: Any) -> int:
        views = self.json["bufferViews"]
        views.append({"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data), **more})
        self.buffer += data + bytes(-len(data) % 4)
        return len(views) - 1

    def array(self, code: str, kind: str, rows: Sequence[Sequence[Any]], **more: Any) -> int:
        accessor = {"bufferView": self.view(packed(code, flat(rows))), "count": len(rows), "type": kind}
        self.json["accessors"].append(accessor | {"componentType": 5120 + "bBhHiIf".index(code)} | more)
        return len(self.json["accessors"]) - 1

    def text(self, uri: str = "") -> str:
        uri = uri or f"data:application/octet-stream;base64,{base64.b64encode(self.buffer).decode()}"
        return json.dumps(self.json | {"buffers": [{"byteLength": len(self.buffer), "uri": uri}]})

    def binary(self, *more_buffers: dict[str, Any]) -> bytes:
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.buffer)}, *more_buffers]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = packed("I", [len(text)]) + b"JSON" + text + packed("I", [len(self.buffer)]) + b"BIN\0"
        return b"glTF" + packed("I", [2, 12 + len(chunks) + len(self.buffer)]) + chunks + self.buffer


def zipped(members: Mapping[str, str | bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def object_3mf(number: int, mesh: Mesh, attributes: str = "", metadata: str = "") -> str:
    vertices = "".join(f'<vertex x="{x:.7g}" y="{y:.7g}" z="{z:.7g}"/>\n' for x, y, z in mesh.points)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>\n' for a, b, c in mesh.faces)
    surface = f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"
    return f'<object id="{number}" {attributes}>{metadata}{surface}</object>'


def model_3mf(objects: str, items: str = '<item objectid="1"/>', attributes: str = "") -> str:
    return (
        f'<?xml version="1.0"?><model xmlns="{CORE_3MF}" xmlns:p="{PRODUCTION_3MF}" {attributes}>'
        f"<resources>{objects}</resources><build>{items}</build></model>"
    )


def package_3mf(
    model: str | bytes, more: Mapping[str, str] | None = None, root: str = "3D/3dmodel.model"
) -> bytes:
    kind = "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"
    relations = f'<Relationships><Relationship Target="/{root}" Id="r" Type="{kind}"/></Relationships>'
    return zipped({root: model, **(more or {}), "_rels/.rels": relations})


def collada(
    mesh: Mesh,
    asset: str = "",
    nodes: str = '<node><instance_geometry url="#g"/></node>',
    libraries: str = "",
) -> str:
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>{asset}</asset>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="{3 * len(mesh.points)}">{words(flat(mesh.points))}</float_array>
<technique_common><accessor source="#a" count="{len(mesh.points)}" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<polylist count="{len(mesh.faces)}"><input semantic="VERTEX" source="#v" offset="0"/>
<vcount>{words(map(len, mesh.faces))}</vcount><p>{words(flat(mesh.faces))}</p></polylist>
</mesh></geometry></library_geometries>{libraries}
<library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>
"""


def amf(mesh: Mesh) -> str:
    vertices = "".join(
        f"<vertex><coordinates><x>{x:.7g}</x><y>{y:.7g}</y><z>{z:.7g}</z></coordinates></vertex>\n"
        for x, y, z in mesh.points
    )
    triangles = "".join(
        f"<triangle><v1>{a}</v1><v2>{b}</v2><v3>{c}</v3></triangle>\n" for a, b, c in mesh.faces
    )
    surface = f"<mesh><vertices>{vertices}</vertices><volume>{triangles}</volume></mesh>"
    return f'<?xml version="1.0"?><amf unit="millimeter"><object id="1">{surface}</object></amf>'


def vrml(mesh: Mesh) -> str:
    corners = lines((*face, -1) for face in mesh.faces)
    surface = f"coord Coordinate {{ point [\n{lines(mesh.points)}] }}\ncoordIndex [\n{corners}]"
    return f"#VRML V2.0 utf8\nShape {{ geometry IndexedFaceSet {{\n{surface}\n}} }}\n"


def fbx(
    mesh: Mesh,
    up: int = 1,
    sign: int = 1,
    centimetres: float = 1,
    models: Sequence[Mapping[str, Point]] = ({},),
) -> str:
    """Each of `models` places the mesh, with properties such as "Lcl Scaling"."""
    corners = flat((*face[:-1], ~face[-1]) for face in mesh.faces)
    objects = links = ""
    for number, properties in enumerate(models, 10):
        listed = "".join(
            f'P: "{key}", "Vector3D", "", "A",{words(value, ",")}\n' for key, value in properties.items()
        )
        objects += f'Model: {number}, "Model::m{number}", "Mesh" {{\nVersion: 232\n'
        objects += f"Properties70: {{\n{listed}}}\n}}\n"
        links += f'C: "OO",{number},0\nC: "OO",1,{number}\n'
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{\nFBXHeaderVersion: 1003\nFBXVersion: 7400\n}}
GlobalSettings: {{\nVersion: 1000\nProperties70: {{
P: "UpAxis", "int", "Integer", "",{up}\nP: "UpAxisSign", "int", "Integer", "",{sign}
P: "UnitScaleFactor", "double", "Number", "",{centimetres}\n}}\n}}
Objects: {{\nGeometry: 1, "Geometry::g", "Mesh" {{
Vertices: *{3 * len(mesh.points)} {{\na: {words(flat(mesh.points), ",")}\n}}
PolygonVertexIndex: *{len(corners)} {{\na: {words(corners, ",")}\n}}\n}}\n{objects}}}
Connections: {{\n{links}}}
"""


class Step:
    """A faceted solid. With `places`, an assembly that holds it at each of these offsets."""

    def __init__(self, mesh: Mesh, inches: bool = False, places: Sequence[Point] = ()) -> None:
        self.entities: list[str] = []
        add = self.add
        length = add("(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))")
        if inches:
            inch = add(f"LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),{length})")
            powers = add("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)")
            length = add(f"(CONVERSION_BASED_UNIT('INCH',{inch})LENGTH_UNIT()NAMED_UNIT({powers}))")
        angle = add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
        units = f"GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle}))REPRESENTATION_CONTEXT('','')"
        self.context = add(f"(GEOMETRIC_REPRESENTATION_CONTEXT(3){units})")
        self.application = add("APPLICATION_CONTEXT('')")
        origin = self.frame((0, 0, 0))
        faces = words((self.face(corners) for corners in mesh.corners()), ",")
        shell = add(f"CLOSED_SHELL('',({faces}))")
        part, solid = self.product(
            "FACETED_BREP_SHAPE_REPRESENTATION", [origin, add(f"FACETED_BREP('',{shell})")]
        )
        frames = [self.frame(place) for place in places]
        assembly, whole = self.product("SHAPE_REPRESENTATION", frames) if places else ("", "")
        for frame in frames:
            move = add(f"ITEM_DEFINED_TRANSFORMATION('','',{origin},{frame})")
            relation = add(
                f"(REPRESENTATION_RELATIONSHIP('','',{solid},{whole})"
                f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({move})SHAPE_REPRESENTATION_RELATIONSHIP())"
            )
            use = add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',{assembly},{part},$)")
            shape = add(f"PRODUCT_DEFINITION_SHAPE('','',{use})")
            add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relation},{shape})")
        self.part = part

    def add(self, entity: str) -> str:
        self.entities.append(entity)
        return f"#{len(self.entities)}"

    def triple(self, kind: str, values: Iterable[float]) -> str:
        return self.add(f"{kind}('',({','.join(f'{value:.9E}' for value in values)}))")

    def frame(self, place: Point, z: Point = (0, 0, 1), x: Point = (1, 0, 0)) -> str:
        parts = (
            self.triple("CARTESIAN_POINT", place),
            self.triple("DIRECTION", z),
            self.triple("DIRECTION", x),
        )
        return self.add(f"AXIS2_PLACEMENT_3D('',{words(parts, ',')})")

    def face(self, corners: list[Point]) -> str:
        u, v = ([corner[axis] - corners[0][axis] for axis in range(3)] for corner in corners[1:3])
        normal = [u[axis - 2] * v[axis - 1] - u[axis - 1] * v[axis - 2] for axis in range(3)]
        plane = self.add(f"PLANE('',{self.frame(corners[0], normal, u)})")
        points = words((self.triple("CARTESIAN_POINT", corner) for corner in corners), ",")
        loop = self.add(f"POLY_LOOP('',({points}))")
        bound = self.add(f"FACE_OUTER_BOUND('',{loop},.T.)")
        return self.add(f"FACE_SURFACE('',({bound}),{plane},.T.)")

    def product(self, kind: str, items: list[str]) -> tuple[str, str]:
        add = self.add
        field = add(f"PRODUCT_CONTEXT('',{self.application},'mechanical')")
        stage = add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{self.application},'design')")
        product = add(f"PRODUCT('p','p','',({field}))")
        version = add(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
        definition = add(f"PRODUCT_DEFINITION('design','',{version},{stage})")
        representation = add(f"{kind}('',({words(items, ',')}),{self.context})")
        shape = add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
        add(f"SHAPE_DEFINITION_REPRESENTATION({shape},{representation})")
        return definition, representation

    def text(self) -> str:
        data = "".join(f"#{number}={entity};\n" for number, entity in enumerate(self.entities, 1))
        return (
            "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\n"
            f"FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\nDATA;\n{data}ENDSEC;\nEND-ISO-10303-21;\n"
        )


def iges(mesh: Mesh, inches: bool = False) -> str:
    """Each triangle is a bilinear B-spline patch with two corners in one place."""
    unit = "1,4HINCH" if inches else "2,2HMM"
    sections: dict[str, list[str]] = {"S": [""], "D": [], "P": []}
    sections["G"] = [f",,,,,,32,38,6,308,15,,1.,{unit},1,1.,", "15H20200101.000000,1.E-6,100.,,,11,0;"]
    for a, b, c in mesh.corners():
        rows = ["128,1,1,1,1,0,0,1,0,0,0.,0.,1.,1.,0.,0.,1.,1.,1.,1.,1.,1.,"]
        rows += [*("".join(f"{value:.9E}," for value in point) for point in (a, b, c, c)), "0.,1.,0.,1.;"]
        entry = len(sections["D"]) + 1
        sections["D"].append(f"{128:8}{len(sections['P']) + 1:8}{f'{0:8}' * 6}00000000")
        sections["D"].append(f"{128:8}{0:8}{0:8}{len(rows):8}{0:8}")
        sections["P"] += [f"{row:64}{entry:8}" for row in rows]
    sections["T"] = ["".join(f"{letter}{len(sections[letter]):7}" for letter in "SGDP")]
    return "".join(
        f"{row:72}{letter}{n:7}\n" for letter in "SGDPT" for n, row in enumerate(sections[letter], 1)
    )


def y_up(mesh: Mesh) -> Mesh:
    return mesh.moved(lambda x, y, z: (x, z, -y))


# By file name. Each takes a mesh whose up axis is Z.
MESH_WRITERS: dict[str, Callable[[Mesh], str | bytes]] = {
    "binary.stl": stl,
    "text.stl": stl_text,
    "text.obj": obj,
    "text.off": off,
    "binary.ply": ply,
    "text.ply": ply_text,
    "text.gltf": lambda mesh: Gltf(y_up(mesh)).text(),
    "binary.glb": lambda mesh: Gltf(y_up(mesh)).binary(),
    "zipped.3mf": lambda mesh: package_3mf(model_3mf(object_3mf(1, mesh))),
    "text.dae": lambda mesh: collada(y_up(mesh)),
    "text.fbx": lambda mesh: fbx(y_up(mesh)),
    "faceted.step": lambda mesh: Step(mesh).text(),
    "patches.iges": iges,
}
CLOUD_WRITERS: dict[str, Callable[[Sequence[Point]], str | bytes]] = {
    "cloud.xyz": lines,
    "cloud.asc": lines,
    "cloud.ptx": ptx,
    "cloud.las": las,
    "cloud.npy": npy,
    "cloud.ply": lambda points: ply(Mesh(points, [])),
    "text.pcd": lambda points: pcd(points, "ascii"),
    "binary.pcd": lambda points: pcd(points, "binary"),
    "compressed.pcd": lambda points: pcd(points, "binary_compressed"),
}


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
