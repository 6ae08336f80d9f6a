"""The page, as a person uses it."""

import re
import shutil
import struct
import unittest
import zlib
from pathlib import Path
from urllib.parse import parse_qs

from browser import Browser
from server import TOKEN, Server, eventually, shapeseek

MARKUP = "<img src=x onerror=alert(1)>&amp;.off"

# Keeps a summary of what WebGL last drew, which can be read only before the frame is shown.
WATCH_DRAWING = """for (const name of ["drawElements", "drawArrays"]) {
  const prototype = WebGL2RenderingContext.prototype, draw = prototype[name];
  prototype[name] = function (...parameters) {
    draw.apply(this, parameters);
    const { width, height } = this.canvas, pixels = new Uint8Array(4 * width * height);
    this.readPixels(0, 0, width, height, this.RGBA, this.UNSIGNED_BYTE, pixels);
    let covered = 0, hash = 0, warm = 0;
    for (const pixel of new Uint32Array(pixels.buffer)) covered += pixel > 0, hash = (hash * 31 + pixel) | 0;
    for (let i = 0; i < pixels.length; i += 4) warm += pixels[i] > pixels[i + 2] + 60;
    this.canvas.drawn = { name, covered, hash, warm };
  };
}"""


def write_sideways_photo(path):
    """80 x 40 pixels, and EXIF says to turn them a quarter."""
    chunks = (
        b"IHDR" + struct.pack(">2I5B", 80, 40, 8, 0, 0, 0, 0),
        b"eXIfMM" + struct.pack(">HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, 6, 0, 0),
        b"IDAT" + zlib.compress(bytes(range(81)) * 40),
        b"IEND",
    )
    framed = (
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(Server())
        cls.kit = cls.enterClassContext(Server("kit.index"))
        cls.browser = cls.enterClassContext(Browser())
        cls.browser.call("Page.addScriptToEvaluateOnNewDocument", source=WATCH_DRAWING)

    def tearDown(self):
        problems, self.browser.problems = self.browser.problems, []
        self.assertEqual(problems, [])

    def visit(self, place="", **screen):
        self.browser.open(f"{self.server.url}#/{place}", **screen)
        return self.browser

    def wait_for_cards(self, names):
        eventually(lambda: self.browser.texts(".card .name") == names)

    def drawing(self, within, unlike=None):
        def drawn():
            found = self.browser.each(f"{within} canvas", "e.drawn")
            return found and found[0] != unlike and found[0]

        return eventually(drawn)

    def test_upload_results_filters_and_history(self):
        page = self.visit()
        page.wait_for("h1", "Shapes")
        page.choose("scan.stl")
        page.wait_for(".query h2", "scan.stl")
        page.click("a.switch[href*=fold]")
        page.wait_for("a.switch", "Fold copies")
        found = page.texts(".card .name")
        self.assertEqual(sorted(found[:2]), ["plank-doubled.off", "plank.off"])
        eventually(lambda: page.each(".card img", "e.naturalWidth")[0] == 320)

        least = f"{sum(map(float, page.texts('.card .score')[1:3])) / 2:.4f}"
        page.type("[name=min_score]", least)
        self.wait_for_cards(found[:2])
        page.click(".card .open")
        page.wait_for(".query h2", found[0])
        page.run("history.back()")
        self.wait_for_cards(found[:2])
        self.assertEqual(page.each("[name=min_score]", "e.value"), [least])
        page.run("history.go(-3)")
        page.wait_for("h1", "Shapes")
        page.run("history.go(2)")
        self.wait_for_cards(found)

    def test_viewer_by_keyboard_and_mouse(self):
        page = self.visit("search?text=plank&fold=0")
        self.wait_for_cards(["plank.off", "plank-doubled.off"])
        page.run("document.querySelectorAll('.card .open')[1].focus()")
        page.press("ArrowLeft")
        page.press("Tab")
        page.press("Enter")
        page.wait_for("dialog[open] h2", "plank.off")
        first = self.drawing("dialog")
        self.assertGreater(first["covered"], 1000)
        page.press("ArrowLeft")
        turned = self.drawing("dialog", unlike=first)
        page.press("0")
        self.assertEqual(self.drawing("dialog", unlike=turned), first)
        page.click("dialog canvas", drag=60)
        self.drawing("dialog", unlike=first)
        page.click("[title='Next shape']")
        page.wait_for("dialog[open] h2", "plank-doubled.off")
        page.press("Escape")
        eventually(lambda: page.run("location.hash") == "#/search?text=plank&fold=0")
        self.assertEqual(page.run("document.activeElement.ariaLabel"), "Turn plank.off in 3D")

    def test_a_cloud_on_a_phone(self):
        page = self.visit(
            f"entries/{self.server.entry('cloud.xyz')['id']}", width=340, height=600, phone=True
        )
        page.wait_for(".query h2", "cloud.xyz")
        first = self.drawing(".query")
        self.assertEqual(first["name"], "drawArrays")
        x, y = page.middle(".query canvas")
        for kind, spread in (("touchStart", 20), ("touchMove", 50)):
            fingers = [{"id": 0, "x": x - spread, "y": y}, {"id": 1, "x": x + spread, "y": y}]
            page.call("Input.dispatchTouchEvent", type=kind, touchPoints=fingers)
        page.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.assertGreater(self.drawing(".query", unlike=first)["covered"], first["covered"])
        self.assertLessEqual(page.run("document.documentElement.scrollWidth"), 340)

    def test_one_box_takes_words_and_then_a_shape(self):
        page = self.visit()
        page.type("#ask:not([hidden]) #words", "<b>Doubled  PLANKS")
        page.press("Enter")
        page.wait_for("h1", "<b>Doubled")
        page.wait_for(".notice code", "shapeseek index --with words -o index")
        page.type("#words", "Doubled  PLANKS")
        page.press("Enter")
        self.wait_for_cards(["plank-doubled.off"])
        page.click(".card .open")
        page.wait_for("#subject", "plank-doubled.off")
        page.type("#words", "cloud")
        page.press("Enter")
        eventually(lambda: page.run("location.hash").endswith("?text=cloud"))
        page.click("#subject button")
        self.wait_for_cards(["cloud.xyz"])
        self.assertEqual(page.texts(".query"), [])

    def test_a_phone_takes_a_photo_and_marks_the_part(self):
        def asked_box(unlike):
            def latest():
                asked = page.run("performance.getEntriesByType('resource').map((e) => e.name).join(' ')")
                query = parse_qs(re.findall(r"/similar\?(\S*)", asked)[-1])
                return [round(float(side), 2) for box in query.get("box", []) for side in box.split(",")]

            eventually(lambda: latest() != unlike)
            return latest()

        # Once it has emulated a pinch, Chromium passes no touch to a later page.
        with Browser() as page, Server("photos.index") as server:
            page.open(server.url, width=340, phone=True)
            self.assertGreater(page.box("#ask:not([hidden]) #shoot")["width"], 0)
            write_sideways_photo("sideways.png")
            page.choose("sideways.png", through="shot")
            page.wait_for(".card .score")
            eventually(lambda: page.each(".photo", "[e.naturalWidth, e.naturalHeight]") == [[400, 800]])
            page.swipe(".photo", (0.9, 0.6), (0.2, 0.1))
            self.assertEqual(box := asked_box(unlike=[]), [0.2, 0.1, 0.9, 0.6])
            page.swipe(".photo", (0.5, 0.3), (0.9, 0.5))
            self.assertEqual(box := asked_box(unlike=box), [0.3, 0.3, 1, 0.8])
            page.swipe(".photo", (0.3, 0.3), (0.1, 0.2))
            self.assertEqual(box := asked_box(unlike=box), [0.1, 0.2, 1, 0.8])
            page.each(".frame", "e.focus()")
            page.press("ArrowLeft", shift=True)
            self.assertEqual(box := asked_box(unlike=box), [0.1, 0.2, 0.98, 0.8])
            self.assertLessEqual(page.run("document.documentElement.scrollWidth"), 340)
            page.press("Backspace")
            self.assertEqual(asked_box(unlike=box), [])
            self.assertEqual(page.problems, [])

    def test_bad_files(self):
        page = self.visit("?name=no-such-name")
        page.wait_for(".state h2", "No name has these words")
        Path(MARKUP).write_text("OFF\n8 6 0\n0 0")
        page.drop(MARKUP)
        page.wait_for("[role=alert] h2", f"Cannot search with {MARKUP}")
        page.choose("photo.png")
        page.wait_for("[role=alert]", "takes no photos")

    def test_names_stay_text_and_can_be_copied(self):
        page = self.visit("?name=onerror")
        self.wait_for_cards([MARKUP])
        page.run("navigator.clipboard.writeText = async (text) => { window.copied = text; }")
        page.click(".card [title='Copy path']")
        page.wait_for("#toast", "Path copied")
        self.assertEqual(page.run("copied"), str(Path("shapes/odd", MARKUP).absolute()))
        page.click(".card .open")
        page.wait_for(".query h2", MARKUP)
        self.assertIn(MARKUP, page.run("document.title"))
        self.assertIn("red\\u001b[31m\\u000a.off", eventually(lambda: page.texts(".card .name")))
        self.assertEqual(page.texts("img[src=x]"), [])

    def test_paging(self):
        Path("many").mkdir()
        for number in range(85):
            shutil.copy("slab.off", f"many/{number:02}.off")
        shapeseek("index", "many", "-o", "many.index")
        with Server("many.index") as server:
            page = self.browser
            page.open(server.url)
            page.click(".pager a:last-child")
            self.wait_for_cards(["84.off"])
            page.click(".pager a:first-child")
            page.wait_for(".pager", "Page 1")
            self.assertEqual(len(page.texts(".card")), 84)

    def test_duplicates(self):
        page = self.visit("duplicates")
        page.wait_for(".heading p", "1 group of copies, 0 mirror pairs")
        page.wait_for(".group h2", "2 files, one shape")
        page.wait_for(".group .chip", "scaled ×")

    def test_relations_folding_and_the_matched_part(self):
        page = self.browser
        page.open(self.kit.url, width=1100)
        page.choose("kit/parts/corner.obj")
        page.wait_for(".card .copies summary", "1 copy")
        self.assertEqual(page.texts(".card .chip")[:3], ["same shape", "same shape", "mirror image"])
        self.assertEqual((page.texts(".card .part")[0], page.texts(".notice")), ("Part 2", []))
        shown = len(page.texts(".card"))
        page.click("a.switch")
        eventually(lambda: len(page.texts(".card")) == shown + 1)

        page.click(".card:has(.part) [title='Turn in 3D']")
        page.wait_for("dialog .parts [aria-pressed=true]", "Part 2")
        marked = self.drawing("dialog")
        self.assertGreater(marked["warm"], 200)
        page.click("dialog .parts [aria-pressed=true]")
        self.assertEqual(self.drawing("dialog", unlike=marked)["warm"], 0)
        page.click("dialog a[href*='/compare/']")
        page.wait_for(".overlay h2", "The same shape")
        self.assertEqual(page.texts(".legend bdi"), ["corner.obj", "plate.obj, part 2"])
        self.assertEqual(self.drawing(".overlay")["warm"], 0)

    def test_a_plate_is_compared_by_the_part_that_matched(self):
        page = self.browser
        page.open(f"{self.kit.url}#/entries/{self.kit.entry('plate.obj')['id']}")
        page.wait_for(".parts li")
        page.wait_for(".card:has(.chip.same) .note", "part 2")
        page.click(".card:has(.chip.same) [title=Compare]")
        page.wait_for(".overlay h2", "The same shape")
        self.assertEqual(page.texts(".legend bdi")[0], "plate.obj, part 2")

    def test_nothing_is_really_like_it(self):
        self.browser.open(self.kit.url)
        self.browser.choose(min(Path("labelled").glob("*/*/*.off")))
        self.browser.wait_for(".notice", "Nothing is really like it")

    def test_folders_measures_and_download(self):
        page = self.browser
        page.open(self.kit.url, width=1100)
        eventually(lambda: page.texts(".tree li bdi") == ["parts", "plates"])
        page.click(".tree li a")
        self.wait_for_cards(["corner.obj", "left.obj", "turned.obj"])
        page.click(".tree li li a")
        self.wait_for_cards(["turned.obj"])
        page.click(".card .open")
        page.wait_for(".query h2", "turned.obj")
        for fact in ("30", "10 mm", "1 cm³", "2020"):
            page.wait_for(".query dd", fact)
        page.call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(Path("saved").absolute()))
        page.click(".query a[download]")
        saved, original = Path("saved/turned.obj"), Path("kit/parts/old/turned.obj")
        eventually(lambda: saved.exists() and saved.read_bytes() == original.read_bytes())

    def test_a_comparison_in_a_file_on_a_phone(self):
        longer = shutil.copy("kit/bar-longer.off", f'"{MARKUP}')
        for _ in range(2):  # an earlier output is replaced
            shapeseek("compare", "kit/bar.off", longer, "--html", "compared.html")
        page = self.browser
        page.open(Path("compared.html").absolute().as_uri(), width=340, phone=True)
        page.wait_for(".overlay h2", "Variants")
        self.assertEqual(page.texts(".legend bdi"), ["bar.off", longer])
        self.assertRegex(page.texts(".ticks :last-child")[0], r"^[12](\.\d+)? mm$")
        self.assertLessEqual(page.run("document.documentElement.scrollWidth"), 340)
        both = self.drawing(".overlay")
        self.assertGreater(both["warm"], 0)
        page.click(".choices :nth-child(2)")
        self.assertEqual(self.drawing(".overlay", unlike=both)["warm"], 0)

    def test_dates_waste_and_contained_files(self):
        page = self.browser
        page.open(f"{self.kit.url}#/duplicates")
        page.wait_for(".heading p", "2 files contained in others. Copies take up")
        page.wait_for(".group h2", "bytes wasted")
        page.wait_for(".group .note", "2020")
        page.wait_for(".group .chip", "holds it")
        page.click(".group [title=Compare]")
        page.wait_for(".overlay h2", "The same shape")

    def test_login_then_a_photo_then_no_server(self):
        page = self.browser
        with Server("photos.index", "--token-file", "token") as server:
            page.open(f"{server.url}#/search?text=cloud")
            page.type("[type=password]", "a-wrong-guess")
            page.press("Enter")
            page.wait_for("[role=alert]", "not the token")
            page.type("[type=password]", TOKEN)
            page.press("Enter")
            self.wait_for_cards(["cloud.xyz"])
            page.choose("photo.png")
            page.wait_for(".card .score")
            eventually(lambda: page.each("img.photo", "e.naturalWidth") == [800])
            page.click("#leave")
            page.type("[type=password]", TOKEN)
            page.press("Enter")
            page.wait_for(".card .score")
        page.click("#tab-browse")
        page.wait_for("[role=alert]", "cannot be reached")
