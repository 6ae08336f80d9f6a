"""Drives headless Chromium through its debugging pipe. It can reach nothing but loopback."""

import base64
import contextlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

from server import PATIENCE, eventually

FLAGS = (
    "--headless --remote-debugging-pipe --no-sandbox --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-extensions --disable-default-apps --no-proxy-server "
    "--disable-breakpad --disable-dev-shm-usage --password-store=basic --hide-scrollbars "
    "--enable-unsafe-swiftshader --force-prefers-reduced-motion"
)
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "Backspace": 8}


class Browser(contextlib.AbstractContextManager):
    def __init__(self):
        home = tempfile.mkdtemp(dir=Path.cwd())
        words = [
            *FLAGS.split(),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            f"--user-data-dir={home}",
        ]
        self.process = subprocess.Popen(  # the pipe is descriptors 3 and 4
            ["sh", "-c", 'exec chromium "$@" about:blank 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *words],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"HOME": home, "XDG_CONFIG_HOME": home},
        )
        self.received, self.calls, self.session = b"", 0, {}
        self.problems = []  # uncaught exceptions, alerts and breaches of the content policy
        targets = eventually(
            lambda: [t for t in self.call("Target.getTargets")["targetInfos"] if t["type"] == "page"]
        )
        self.session = self.call("Target.attachToTarget", targetId=targets[0]["targetId"], flatten=True)
        for domain in ("Runtime", "Log", "Page"):
            self.call(f"{domain}.enable")

    def __exit__(self, *_):
        try:
            self.process.communicate(b'{"id": 0, "method": "Browser.close"}\0', timeout=PATIENCE)
        finally:
            self.process.kill()

    def receive(self):
        while b"\0" not in self.received:
            piece = self.process.stdout.read1()
            assert piece, "Chromium has ended"
            self.received += piece
        text, _, self.received = self.received.partition(b"\0")
        message = json.loads(text)
        assert message.get("method") != "Page.javascriptDialogOpening", message
        source = message.get("params", {}).get("entry", {}).get("source")
        if message.get("method") == "Runtime.exceptionThrown" or source == "security":
            self.problems.append(message)
        return message

    def call(self, method, **parameters):
        self.calls += 1
        asked = {"id": self.calls, "method": method, "params": parameters} | self.session
        self.process.stdin.write(json.dumps(asked).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "result" in message, message
        return message["result"]

    def run(self, script):
        answer = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def open(self, url, width=800, height=600, phone=False):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.call("Emulation.setTouchEmulationEnabled", enabled=phone)
        self.call("Page.navigate", url=url)

    def each(self, selector, expression):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def wait_for(self, selector, text=""):
        try:
            eventually(lambda: any(text in each for each in self.texts(selector)))
        except AssertionError:
            raise AssertionError(
                f"no {selector} with {text!r} in {self.texts('main')}: {self.problems}"
            ) from None

    def box(self, selector):
        self.wait_for(selector)
        self.run(f"document.querySelector({json.dumps(selector)}).scrollIntoView({{block: 'nearest'}})")
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def middle(self, selector):
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, selector, drag=0):
        x, y = self.middle(selector)
        for kind, shift in (("mousePressed", 0), ("mouseMoved", drag), ("mouseReleased", drag)):
            self.call("Input.dispatchMouseEvent", type=kind, x=x + shift, y=y, button="left", clickCount=1)

    def press(self, key, shift=False):
        text = {"Enter": "\r"}.get(key, "")
        for kind in ("keyDown", "keyUp"):
            code = KEY_CODES.get(key, 0)
            pressed = {"key": key, "windowsVirtualKeyCode": code, "text": text, "modifiers": 8 * shift}
            self.call("Input.dispatchKeyEvent", type=kind, **pressed)

    def swipe(self, selector, start, end):
        """With a finger, between two places that are given as shares of the element."""
        box = self.box(selector)
        for kind, (x, y) in (("touchStart", start), ("touchMove", end)):
            finger = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=[finger])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def type(self, selector, text):
        self.wait_for(selector)
        self.each(selector, "(e.focus(), e.select())")
        self.call("Input.insertText", text=text)

    def choose(self, file, through="file"):
        self.wait_for("#ask:not([hidden])")
        field = self.call("Runtime.evaluate", expression=f"document.getElementById('{through}')")["result"]
        self.call("DOM.setFileInputFiles", files=[str(Path(file).absolute())], objectId=field["objectId"])

    def drop(self, file):
        self.wait_for("#ask:not([hidden])")
        data = {"items": [], "files": [str(Path(file).absolute())], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            self.call("Input.dispatchDragEvent", type=kind, x=200, y=200, data=data)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
