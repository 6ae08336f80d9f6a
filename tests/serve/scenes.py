"""A scene's objects and poses."""

import json
import math
import re
import struct
import unittest
from pathlib import Path

from browser import Browser
from server import Server, eventually, shapeseek

CAMERA = "600,600,319.5,239.5"


def layer_bounds(ply):
    """The lowest and the highest corner of the shape, and of what is marked on it."""
    header, _, body = ply.partition(b"end_header\n")
    count, second = (int(re.search(word + rb" (\d+)", header)[1]) for word in (b"vertex", b"second"))
    points = list(struct.iter_unpack("<3h", body[: 6 * count]))
    return [
        [[end(axis) / 32767 for axis in zip(*layer, strict=True)] for end in (min, max)]
        for layer in (points[:second], points[second:])
    ]


class Scene(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(Server())

    def test_the_api_answers_as_the_command_and_lays_each_scan_on_its_model(self):
        expected = json.loads(
            shapeseek("search", "index", "0.png", "--camera", CAMERA, "--pose", "-k1", "--json")
        )
        kept = self.server.send("/api/uploads", "0.png", camera=CAMERA).json
        self.assertTrue(kept["cloud"])
        upload = f"/api/uploads/{kept['id']}"
        found = self.server.get(f"{upload}/similar", camera=CAMERA, pose=1, k=1)
        self.assertEqual(*([each["points"] for each in reply["objects"]] for reply in (found, expected)))
        self.assertEqual(len(found["results"]), 3)
        for result, printed in zip(found["results"], expected["results"], strict=True):
            self.assertEqual((result["path"], result["object"]), (printed["path"], printed["object"]))
            self.assertAlmostEqual(result["fit"], printed["fit"], 3)
            posed = {"with": result["id"], "matrix": ",".join(str(x) for row in result["pose"] for x in row)}
            ply = self.server.ask(f"{upload}/preview", camera=CAMERA, object=result["object"], **posed)
            model, scan = layer_bounds(ply.body)
            self.assertLess(max(map(math.dist, model, scan)), 0.5)
        for wrong, status in (
            ({"camera": "600,600,1"}, 400),
            ({"camera": "0,0,0,0"}, 400),
            ({"camera": CAMERA, "object": 3}, 422),
            ({"camera": CAMERA} | posed | {"matrix": ",".join("0" * 16)}, 422),
        ):
            self.assertEqual(self.server.ask(f"{upload}/thumbnail", **wrong).status, status, wrong)

    def test_the_page_and_the_file_go_object_by_object(self):
        objects = ["Object 1", "Object 2", "Object 3"]
        shapeseek("search", "index", "0.png", "--camera", CAMERA, "--pose", "-k1", "--html", "scene.html")
        with Browser() as page:
            page.open(self.server.url)
            page.choose("0.png")
            page.type("[name=camera]", CAMERA.replace(",", ", "))
            page.press("Enter")
            page.wait_for(".object .chip", "fit")
            self.assertEqual(page.texts(".object h2"), objects)
            eventually(lambda: page.each(".card img[src*=matrix]", "e.naturalWidth")[0] == 320)
            page.click(".object:nth-of-type(2) [title='Turn in 3D']")
            fetched = "performance.getEntriesByType('resource').map((e) => e.name).join('\\n')"
            eventually(lambda: re.search("preview.*matrix.*object=1", page.run(fetched)))
            eventually(lambda: not page.texts(".state"))

            page.open(Path("scene.html").absolute().as_uri())
            page.wait_for(".relation", "fit")
            self.assertEqual((page.texts(".label"), len(page.texts("img"))), (objects, 6))
            self.assertEqual(len(set(page.each("img", "e.src"))), 6)
            self.assertEqual(page.problems, [])
