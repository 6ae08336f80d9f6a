"""What the API answers."""

import json
import os
import re
import shutil
import unittest
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from server import Server, eventually, shapeseek

ENTRIES = 13


def names(entries):
    return [entry["path"].rpartition("/")[2] for entry in entries]


def duplicates(server, **arguments):
    eventually(lambda: server.ask("/api/duplicates").status != 202)
    return server.get("/api/duplicates", **arguments)


class Reading(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(Server())
        cls.plank = cls.server.entry("plank.off")
        cls.similar = f"/api/entries/{cls.plank['id']}/similar"

    def test_census(self):
        census = self.server.get("/api/index")
        self.assertEqual((census["name"], census["entries"], census["photos"]), ("index", ENTRIES, False))

    def test_every_file_of_the_page_is_served(self):
        for file in (Path(os.environ["SOURCE_DIR"]) / "data/serve").iterdir():
            reply = self.server.ask(f"/{file.name}")
            self.assertEqual(reply.body, file.read_bytes(), file)
            self.assertIn("default-src 'none'", reply.headers["Content-Security-Policy"])
        head = self.server.ask("/", "HEAD")
        self.assertEqual((head.status, head.body), (200, b""))
        self.assertEqual(self.server.ask("/", headers={"If-None-Match": head.headers["ETag"]}).status, 304)

    def test_pages_of_one_add_up_whatever_the_names_hold(self):
        whole, listed, page = self.server.get("/api/entries"), [], {"more": True}
        while page["more"] and len(listed) <= ENTRIES:
            page = self.server.get("/api/entries", limit=1, after=listed[-1]["path"] if listed else "")
            listed += page["entries"]
        self.assertEqual((len(listed), listed), (ENTRIES, whole["entries"]))

    def test_listing_filters(self):
        self.assertEqual(
            names(self.server.get("/api/entries", name="PLANK")["entries"]),
            ["plank-doubled.off", "plank.off"],
        )
        odd = self.server.entry("red\x1b")
        self.assertTrue(odd["path"].endswith("/caf\\xe9/red\x1b[31m\n.off"))
        self.assertEqual(
            self.server.get("/api/entries", folder=odd["path"].rpartition("/")[0])["entries"], [odd]
        )
        self.assertEqual(self.server.get(f"/api/entries/{odd['id']}"), odd)

    def test_an_upload_gets_the_results_of_the_command(self):
        expected = json.loads(shapeseek("search", "index", "scan.stl", "--json"))["results"]
        found = self.server.send("/api/search", "scan.stl", name="MY SCAN.STL").json["results"]
        self.assertEqual(
            *([(each["path"], round(each["score"], 4)) for each in results] for results in (found, expected))
        )

    def test_more_like_this_and_its_filters(self):
        def found(**filters):
            return names(self.server.get(self.similar, k=100, **filters)["results"])

        self.assertEqual(self.server.get(self.similar)["query"], self.plank)
        self.assertEqual((len(found()), found()[0]), (ENTRIES - 1, "plank-doubled.off"))
        self.assertEqual(found(min_score=0.999), ["plank-doubled.off"])
        self.assertEqual(len(found(folder=Path("shapes/odd").absolute())), 3)
        self.assertEqual(found(folder=Path("shapes/odd").absolute(), min_size=30, max_size=45), found()[:1])
        self.assertCountEqual(found(rerank=0), found())

    def test_descriptors_give_the_scores(self):
        result = self.server.get(self.similar)["results"][-1]
        a, b = (self.server.get(f"/api/entries/{each['id']}/descriptor") for each in (self.plank, result))
        product = sum(x * y for x, y in zip(a["descriptor"], b["descriptor"], strict=True))
        self.assertAlmostEqual(product, result["score"], 5)
        self.assertEqual(self.server.ask("/api/entries/99999/descriptor").status, 404)

    def test_many_clients_get_the_same_answer(self):
        with ThreadPoolExecutor(64) as pool:
            answers = list(pool.map(lambda _: self.server.get(self.similar), range(256)))
        self.assertEqual(answers, answers[:1] * 256)

    def test_thumbnails_have_validators(self):
        path = f"/api/entries/{self.plank['id']}/thumbnail"
        first = self.server.ask(path)
        self.assertEqual((first.headers["Content-Type"], first.body[:4]), ("image/png", b"\x89PNG"))
        self.assertEqual(self.server.ask(path).body, first.body)
        again = self.server.ask(path, headers={"If-None-Match": first.headers["ETag"]})
        self.assertEqual((again.status, again.body), (304, b""))

    def test_meshes_and_clouds_are_ply_files(self):
        for name, triangles in (("plank.off", 12), ("cloud.xyz", 0)):
            Path("sent.ply").write_bytes(
                self.server.ask(f"/api/entries/{self.server.entry(name)['id']}/mesh").body
            )
            self.assertEqual(json.loads(shapeseek("info", "sent.ply", "--json"))["triangles"], triangles)

    def test_a_kept_upload_can_be_searched_again(self):
        kept = f"/api/uploads/{self.server.send('/api/uploads', 'scan.xyz').json['id']}"
        self.assertEqual(
            self.server.get(f"{kept}/similar", k=3), self.server.send("/api/search", "scan.xyz", k=3).json
        )
        self.assertTrue(self.server.ask(f"{kept}/preview").body.startswith(b"ply\n"))
        self.assertEqual(self.server.ask(f"/api/uploads/{'0' * 32}/similar").status, 404)

    def test_bad_uploads_say_why_and_name_no_temporary_file(self):
        for name, body, status, cause in (
            ("a.off", b"OFF\n8 6 0\n0 0", 422, ""),
            ("a.stl", b"", 422, "empty"),
            ("a.docx", b"words", 415, "not a shape"),
            ("pack.ZIP", b"PK", 415, "unpack it"),
            ("no-extension", b"words", 415, "not a shape"),
            ("a.png", Path("photo.png").read_bytes(), 415, "takes no photos"),
            ("", b"words", 400, "name="),
        ):
            reply = self.server.ask("/api/search", "POST", body, name=name)
            self.assertEqual(reply.status, status, reply)
            self.assertIn(cause, reply.json["error"])
            self.assertNotRegex(reply.json["error"], f"upload\\.|{re.escape(str(self.server.temporary))}")
        form = self.server.send("/api/search", "scan.stl", headers={"Content-Type": "multipart/form-data"})
        self.assertIn("--data-binary", form.json["error"])

    def test_words_are_answered_as_by_the_command(self):
        for text in ("PLANKS odd", '"plank* (doubled', "onerror <img", "no-such-name"):
            found = self.server.get("/api/search", text=text)
            printed = json.loads(shapeseek("search", "index", "--text", text, "--json"))
            self.assertEqual((found["query"], found["lacks"]), (text, ["words"]))
            self.assertEqual(names(found["results"]), names(printed["results"]))
            self.assertEqual(bool(found["results"]), text != "no-such-name")
        small = self.server.get("/api/search", text="plank", max_size=30)
        self.assertEqual(names(small["results"]), ["plank.off"])
        for text, cause in (("", "text="), ("é" * 501, "1000 bytes"), ("a " * 65, "64 words")):
            reply = self.server.ask("/api/search", text=text)
            self.assertEqual(reply.status, 400)
            self.assertIn(cause, reply.json["error"])
        for box in ("1,2,3", "5,5,5,9", "0,0,nan,1"):
            self.assertIn("box takes", self.server.send("/api/search", "photo.png", box=box).json["error"])

    def test_looks_and_photos_are_answered_as_by_the_command(self):
        shapeseek("index", "kit/bar.off", "kit/parts/left.obj", "-o", "looks.index")
        with Server("looks.index") as server:
            shapeseek("index", "--with", "words,photos", "-o", "looks.index")
            self.assertEqual(server.get("/api/index")["missing"], {"words": 0, "photos": 0})
            for found, query in (
                (server.get("/api/search", text="hinge"), ("--text", "hinge")),
                (
                    server.send("/api/search", "photo.png", box="0,0,0.5,1").json,
                    ("photo.png", "--box=0,0,0.5,1"),
                ),
            ):
                printed = json.loads(shapeseek("search", "looks.index", *query, "--json"))
                self.assertEqual(len(found["results"]), 2)
                for ours, theirs in zip(found["results"], printed["results"], strict=True):
                    self.assertEqual(ours["path"], theirs["path"])
                    self.assertAlmostEqual(ours["score"], theirs["score"], 3)

    def test_wrong_requests(self):
        for name, value in (
            ("k", 0),
            ("k", 1001),
            ("k", "1.5"),
            ("k", b"\xff"),
            ("min_score", "nan"),
            ("min_size", -1),
        ):
            reply = self.server.ask(self.similar, **{name: value})
            self.assertEqual((reply.status, reply.json["error"].split()[0]), (400, name))
        self.assertEqual(self.server.ask("/api/entries", name="x" * 5000).status, 400)
        self.assertEqual(self.server.ask("/api/index", body=b"words").status, 400)
        for path in (
            "/api",
            "/api/entries/0",
            "/api/entries/1a",
            f"/api/entries/{'9' * 30}",
            "/api/entries//mesh",
        ):
            self.assertEqual(self.server.ask(path).status, 404, path)
        for path, allowed in (("/", "GET, HEAD"), ("/api/uploads", "POST"), ("/api/session", "POST, DELETE")):
            reply = self.server.ask(path, "PUT")
            self.assertEqual((reply.status, reply.headers["Allow"]), (405, allowed))

    def test_duplicates(self):
        found = duplicates(self.server)
        (group,) = found["groups"]
        self.assertEqual((found["total"], found["stale"], group["kind"]), (1, False, "copies"))
        self.assertCountEqual(names(group["entries"]), ["plank.off", "plank-doubled.off"])
        self.assertIn("scaled", group["entries"][1]["relations"])
        self.assertEqual(self.server.get("/api/duplicates", offset=1)["groups"], [])


class Kit(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(Server("kit.index"))
        cls.ids = {
            each["path"].rpartition("/")[2]: each["id"] for each in cls.server.get("/api/entries")["entries"]
        }

    def at(self, name, what):
        return f"/api/entries/{self.ids[name]}/{what}"

    def test_an_entry_has_its_measures(self):
        bar = self.server.entry("bar.off")
        self.assertEqual((sorted(bar["extent"]), bar["volume"], bar["part_count"]), ([10, 20, 100], 20000, 0))
        self.assertEqual((bar["bytes"], bar["modified"]), (os.path.getsize("kit/bar.off"), 1583323200))

    def test_folders(self):
        def children(folder):
            found = self.server.get("/api/folders", folder=Path(folder).absolute())["folders"]
            return [(os.path.relpath(each["path"]), each["entries"]) for each in found]

        self.assertEqual(children("kit"), [("kit/parts", 3), ("kit/plates", 1)])
        self.assertEqual(children("kit/plates"), [])
        self.assertEqual([each["entries"] for each in self.server.get("/api/folders")["folders"]], [6])

    def test_an_upload_gets_the_parts_and_relations_of_the_command(self):
        def told(results):
            return [[each.get(key) for key in ("path", "part", "relation", "copies")] for each in results]

        for query in ("kit/parts/corner.obj", "kit/plates/plate.obj"):
            kept = self.server.send("/api/uploads", query).json["id"]
            for options, arguments in (((), {}), (("--fold",), {"fold": 1})):
                expected = told(
                    json.loads(shapeseek("search", "kit.index", query, "--json", *options))["results"]
                )
                self.assertEqual(
                    told(self.server.send("/api/search", query, **arguments).json["results"]), expected
                )
                self.assertEqual(
                    told(self.server.get(f"/api/uploads/{kept}/similar", **arguments)["results"]), expected
                )

    def test_a_part_finds_its_plate_and_is_marked_there(self):
        results = self.server.get(self.at("corner.obj", "similar"))["results"]
        found = dict(zip(names(results), results, strict=True))
        self.assertEqual(
            [found[name]["relation"] for name in ("turned.obj", "plate.obj", "left.obj")],
            ["same", "same", "mirror"],
        )
        self.assertEqual((found["plate.obj"]["part_number"], found["turned.obj"]["part_number"]), (2, None))
        parts = self.server.get(self.at("plate.obj", "parts"))["parts"]
        self.assertEqual([(part["number"], max(part["extent"])) for part in parts], [(1, 50), (2, 30)])
        for preview in ("thumbnail", "mesh"):
            marked = [self.server.ask(self.at("plate.obj", preview), part=part) for part in range(4)]
            self.assertEqual([reply.status for reply in marked], [200, 200, 200, 400])
            self.assertEqual(len({reply.body for reply in marked}), 4)
        compared = self.server.get(
            self.at("corner.obj", "compare"), part=2, **{"with": self.ids["plate.obj"]}
        )
        self.assertEqual(compared["relation"], "same")

    def test_compare_agrees_with_the_command(self):
        expected = json.loads(shapeseek("compare", "kit/bar.off", "kit/bar-longer.off", "--json"))
        kept = f"/api/uploads/{self.server.send('/api/uploads', 'kit/bar.off').json['id']}/"
        other = {"with": self.ids["bar-longer.off"]}
        for source in (self.at("bar.off", ""), kept):
            found = self.server.get(f"{source}compare", **other)
            self.assertEqual((found.keys(), found["relation"]), (expected.keys(), "variant"))
            self.assertAlmostEqual(found["deviation"]["max"], expected["deviation"]["max"], 4)
            self.assertEqual(self.server.get(f"{source}compare", tolerance=3, **other)["relation"], "same")
            Path("overlay.ply").write_bytes(self.server.ask(f"{source}overlay", **other).body)
            self.assertGreaterEqual(json.loads(shapeseek("info", "overlay.ply", "--json"))["triangles"], 24)
            self.assertEqual(self.server.ask(f"{source}compare").status, 400)
            self.assertEqual(self.server.ask(f"{source}compare", **{"with": "x"}).status, 404)

    def test_wasted_bytes_and_contained_files(self):
        found = duplicates(self.server)
        copies = found["groups"][0]
        self.assertEqual((copies["wasted"], found["wasted"]), (copies["entries"][1]["bytes"],) * 2)
        contained = [names(group["entries"]) for group in found["groups"] if group["kind"] == "contained"]
        self.assertEqual(contained, [["corner.obj", "plate.obj"], ["turned.obj", "plate.obj"]])
        self.assertEqual(found["contained"], 2)


class OtherIndexes(unittest.TestCase):
    def test_originals_are_attachments_whatever_their_names(self):
        os.mkdir("originals")
        awkward = 'é "x";\r\nSet-Cookie: a=%41.off'
        shutil.copy("slab.off", f"originals/{awkward}")
        with zipfile.ZipFile("originals/pack.zip", "w", zipfile.ZIP_DEFLATED) as pack:
            pack.write("slab.stl", "inner/packed.stl")
        shapeseek("index", "originals", "-o", "originals.index")
        with Server("originals.index") as server:
            for name, source in ((awkward, "slab.off"), ("packed.stl", "slab.stl")):
                reply = server.ask(f"/api/entries/{server.entry(name)['id']}/file")
                self.assertEqual(reply.body, Path(source).read_bytes())
                self.assertEqual(
                    (reply.headers.get_content_disposition(), reply.headers.get_filename()),
                    ("attachment", name),
                )
                self.assertEqual(
                    (reply.headers["Content-Type"], reply.headers["Set-Cookie"]),
                    ("application/octet-stream", None),
                )

    def test_the_oldest_kept_upload_leaves(self):
        with Server("kit.index") as server:
            kept = [server.send("/api/uploads", "slab.off").json["id"] for _ in range(65)]
            self.assertEqual(
                [server.ask(f"/api/uploads/{kept[i]}/preview").status for i in (0, -1)], [404, 200]
            )

    def test_updates_show_without_a_restart(self):
        os.mkdir("growing")
        shutil.copy("slab.off", "growing/first.off")
        shapeseek("index", "growing", "-o", "growing.index")
        with Server("growing.index") as server:
            before, first = server.get("/api/index"), server.entry("first.off")
            self.assertEqual(duplicates(server)["total"], 0)
            with zipfile.ZipFile("growing/pack.zip", "w", zipfile.ZIP_DEFLATED) as pack:
                pack.write("slab.stl", "packed.stl")
            shutil.copy("slab.off", "growing/second.off")
            shapeseek("index", "growing", "-o", "growing.index")
            self.assertNotEqual(server.get("/api/index")["revision"], before["revision"])
            self.assertIn("second.off", names(server.get(f"/api/entries/{first['id']}/similar")["results"]))
            self.assertEqual(duplicates(server)["total"], 1)
            for entry in server.get("/api/entries")["entries"]:
                self.assertEqual(server.ask(f"/api/entries/{entry['id']}/thumbnail").status, 200, entry)

            os.remove("growing/first.off")
            shapeseek("index", "growing", "-o", "growing.index")
            self.assertEqual(server.ask(f"/api/entries/{first['id']}/thumbnail").status, 404)

            kept = server.send("/api/uploads", "scan.stl").json["id"]
            shapeseek("index", "growing", "-o", "growing.index", "--rebuild", "-m", "photo.model")
            self.assertIn("second.off", names(server.get(f"/api/uploads/{kept}/similar")["results"]))
            self.assertEqual(server.send("/api/search", "photo.png").json["query"], {"photo": True})
