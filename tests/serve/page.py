"""The page, as a person uses it."""

import shutil
import unittest
from pathlib import Path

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
    let covered = 0, hash = 0;
    for (const pixel of new Uint32Array(pixels.buffer)) covered += pixel > 0, hash = (hash * 31 + pixel) | 0;
    this.canvas.drawn = { name, covered, hash };
  };
}"""


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(Server())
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
        page.wait_for(".card .score")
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
        page.run("history.go(-2)")
        page.wait_for("h1", "Shapes")
        page.run("history.forward()")
        self.wait_for_cards(found)

    def test_viewer_by_keyboard_and_mouse(self):
        page = self.visit("?name=plank")
        self.wait_for_cards(["plank-doubled.off", "plank.off"])
        page.run("document.querySelectorAll('.card .open')[1].focus()")
        page.press("ArrowLeft")
        page.press("Tab")
        page.press("Enter")
        page.wait_for("dialog[open] h2", "plank-doubled.off")
        first = self.drawing("dialog")
        self.assertGreater(first["covered"], 1000)
        page.press("ArrowLeft")
        turned = self.drawing("dialog", unlike=first)
        page.press("0")
        self.assertEqual(self.drawing("dialog", unlike=turned), first)
        page.click("dialog canvas", drag=60)
        self.drawing("dialog", unlike=first)
        page.click("[title='Next shape']")
        page.wait_for("dialog[open] h2", "plank.off")
        page.press("Escape")
        eventually(lambda: page.run("location.hash") == "#/?name=plank")
        self.assertEqual(page.run("document.activeElement.ariaLabel"), "Turn plank-doubled.off in 3D")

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

    def test_bad_files(self):
        page = self.visit("?name=no-such-name")
        page.wait_for(".state h2", "No shape matches")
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

    def test_login_then_a_photo_then_no_server(self):
        page = self.browser
        with Server("photos.index", "--token-file", "token") as server:
            page.open(f"{server.url}#/?name=plank.off")
            page.type("[type=password]", "a-wrong-guess")
            page.press("Enter")
            page.wait_for("[role=alert]", "not the token")
            page.type("[type=password]", TOKEN)
            page.press("Enter")
            self.wait_for_cards(["plank.off"])
            page.choose("photo.png")
            page.wait_for(".card .score")
            eventually(lambda: page.each("img.photo", "e.naturalWidth") == [320])
            page.click("#leave")
            page.type("[type=password]", TOKEN)
            page.press("Enter")
            page.wait_for(".card .score")
        page.click("#tab-browse")
        page.wait_for("[role=alert]", "cannot be reached")
