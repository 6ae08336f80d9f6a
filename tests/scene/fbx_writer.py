"""FBX scenes of named models and skins, as text or binary. A record is a name, its values and its records."""

import struct


class Id(int):
    pass


def moved(x, y, z):
    return [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, float(x), float(y), float(z), 1.0]


class Fbx:
    def __init__(self):
        self.objects, self.links = [], []

    def add(self, kind, name, subclass, records, parent):
        number = Id(len(self.objects) + 100)
        self.objects.append((kind, [number, (kind, name), subclass], records))
        self.link(number, parent)
        return number

    def link(self, child, parent):
        self.links.append(("C", ["OO", Id(child), Id(parent)], []))

    def model(self, name, parent=0, subclass="Mesh", visible=True, **vectors):
        rows = [["Visibility", "Visibility", "", "A", float(visible)]]
        rows += [
            [key.replace("_", " "), "Vector3D", "", "A", *map(float, value)] for key, value in vectors.items()
        ]
        records = [("Version", [232], []), ("Properties70", [], [("P", row, []) for row in rows])]
        return self.add("Model", name, subclass, records, parent)

    def mesh(self, model, mesh):
        points = [float(value) for point in mesh.points for value in point]
        corners = [corner for face in mesh.faces for corner in (*face[:-1], ~face[-1])]
        return self.add(
            "Geometry", "", "Mesh", [("Vertices", [points], []), ("PolygonVertexIndex", [corners], [])], model
        )

    def skin(self, geometry, bone, vertices, mesh_bound_at, bone_bound_at):
        skin = self.add("Deformer", "", "Skin", [("Version", [101], [])], geometry)
        records = [
            ("Indexes", [list(vertices)], []),
            ("Weights", [[1.0] * len(vertices)], []),
            ("Transform", [moved(*(m - b for m, b in zip(mesh_bound_at, bone_bound_at, strict=True)))], []),
            ("TransformLink", [moved(*bone_bound_at)], []),
        ]
        self.link(bone, self.add("Deformer", "", "Cluster", records, skin))

    def records(self):
        header = ("FBXHeaderExtension", [], [("FBXHeaderVersion", [1003], []), ("FBXVersion", [7400], [])])
        return [header, ("Objects", [], self.objects), ("Connections", [], self.links)]

    def text(self):
        def value(item):
            if isinstance(item, list):
                return f"*{len(item)} {{\na: {','.join(map(str, item))}\n}}"
            if isinstance(item, tuple):
                return '"{}::{}"'.format(*item)
            return f'"{item}"' if isinstance(item, str) else str(item)

        def record(name, values, inner):
            body = " {\n" + "".join(record(*each) for each in inner) + "}" if inner else ""
            return f"{name}: {', '.join(map(value, values))}{body}\n"

        return "; FBX 7.4.0 project file\n" + "".join(record(*each) for each in self.records())

    def binary(self):
        def value(item):
            if isinstance(item, list):
                code = "d" if isinstance(item[0], float) else "i"
                data = struct.pack(f"<{len(item)}{code}", *item)
                return code.encode() + struct.pack("<3I", len(item), 0, len(data)) + data
            if isinstance(item, (tuple, str)):
                data = (item if isinstance(item, str) else f"{item[1]}\0\1{item[0]}").encode()
                return b"S" + struct.pack("<I", len(data)) + data
            mark, code = {Id: (b"L", "<q"), int: (b"I", "<i"), float: (b"D", "<d")}[type(item)]
            return mark + struct.pack(code, item)

        def listed(records, start):
            data = b""
            for name, values, inner in records:
                own = b"".join(map(value, values))
                end = start + len(data) + 13 + len(name) + len(own)
                nested = listed(inner, end) if inner else b""
                head = struct.pack("<3IB", end + len(nested), len(values), len(own), len(name))
                data += head + name.encode() + own + nested
            return data + bytes(13)

        start = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400)
        return start + listed(self.records(), len(start)) + bytes(160)
