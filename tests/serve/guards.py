"""What the server refuses, and its limits."""

import contextlib
import json
import os
import select
import shutil
import signal
import socket
import struct
import subprocess
import unittest
from pathlib import Path

from server import PROGRAM, TOKEN, Server, eventually, read_reply, shapeseek

NOBODY = 65534


def is_closed(connection):
    try:
        return bool(select.select([connection], [], [], 0)[0]) and connection.recv(1) == b""
    except ConnectionResetError:
        return True


class WithoutToken(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server())

    def status(self, path="/api/index", **headers):
        return self.server.ask(path, headers={k.replace("_", "-"): v for k, v in headers.items()}).status

    def test_other_names_and_sites(self):
        for host in ("localhost", "LOCALHOST:1", "127.0.0.2:80", "[::1]:8000"):
            self.assertEqual(self.status(Host=host), 200, host)
        for host in ("example.test", "localhost.example.test", "127.0.0.1.example.test", "localhost:1@a", ""):
            self.assertEqual((self.status(Host=host), self.status("/", Host=host)), (403, 403), host)
        with self.server.connect("GET /api/index HTTP/1.0\r\n\r\n") as connection:
            self.assertEqual(read_reply(connection).status, 400)

        own = f"http://{self.server.host}"
        self.assertEqual(self.status(Origin=own, Sec_Fetch_Site="same-origin"), 200)
        for origin in ("null", "http://example.test", "http://127.0.0.1:1", f"{own}.example.test"):
            self.assertEqual(
                self.server.send("/api/search", "scan.stl", headers={"Origin": origin}).status, 403
            )
        for site in ("cross-site", "same-site"):
            self.assertEqual(self.status(Sec_Fetch_Site=site, Sec_Fetch_Dest="document"), 403)
            self.assertEqual(self.status("/", Sec_Fetch_Site=site, Sec_Fetch_Dest="iframe"), 403)
            self.assertEqual(self.status("/", Sec_Fetch_Site=site, Sec_Fetch_Dest="document"), 200)

    def test_only_its_owner_is_answered(self):
        if os.geteuid() != 0:
            self.skipTest("asking as another user needs root")
        for listen in ("127.0.0.1:0", "[::1]:0"):
            with Server(listen=listen) as server:
                family = socket.AF_INET6 if "[" in listen else socket.AF_INET
                for user, status in ((NOBODY, 403), (0, 200)):
                    os.seteuid(user)  # a socket belongs to the user who made it
                    connection = socket.socket(family)
                    os.seteuid(0)
                    with connection:
                        connection.connect(server.address)
                        connection.sendall(b"GET /api/entries HTTP/1.1\r\nHost: localhost\r\n\r\n")
                        reply = read_reply(connection)
                    self.assertEqual(reply.status, status)
                    self.assertEqual(b"plank" in reply.body, user == 0)

    def test_unknown_arguments(self):
        similar = f"/api/entries/{self.server.entry('cloud')['id']}/similar"
        for path, cause in (
            (f"{similar}?min-score=0.9", "unknown argument 'min-score'"),
            (f"{similar}?offset=1", "unknown argument 'offset'"),
            (f"{similar}?name=plank", "unknown argument 'name'"),
            (f"{similar}?K=1", "unknown argument 'K'"),
            (f"{similar}?k=1&k=2", "k is given twice"),
            (f"{similar}?folder=shapes", "whole path"),
            ("/api/entries?folder=shapes", "whole path"),
            ("/api/entries?name=a%00b", "zero byte"),
            ("/api/index?x", "takes none"),
        ):
            reply = self.server.ask(path)
            self.assertEqual(reply.status, 400, path)
            self.assertIn(cause, reply.json["error"])
        self.assertEqual(self.status(f"{similar}?&k=1&"), 200)

    def test_a_path_reaches_no_file(self):
        for path in (
            "/../results.html",
            "/%2e%2e/starter.ini",
            "/api/entries/../../token",
            f"{Path.cwd()}/token",
        ):
            self.assertEqual(self.status(path), 404, path)
        for name in (f"{Path.cwd()}/placed.off", "../../placed.off", "a./../../placed"):
            self.assertEqual(self.server.send("/api/search", "slab.off", name=name).status, 200)
        self.assertEqual(list(Path.cwd().glob("placed*")), [])

    def test_an_uploaded_scene_reaches_no_other_file(self):
        triangle = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)
        Path("triangle.bin").write_bytes(triangle)

        def scene(uri):
            return json.dumps({
                "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
                "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
                "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
                "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": uri, "byteLength": 36}],
            })  # fmt: skip

        Path("beside.gltf").write_text(scene("triangle.bin"))
        shapeseek("info", "beside.gltf")  # so the scene is sound
        with self.server.announce(100, "other.bin") as other:
            other.sendall(triangle)
            (stored,) = eventually(lambda: [file for file in self.server.uploads() if file.stat().st_size])
            elsewhere = ("triangle.bin", "../../triangle.bin", f"{Path.cwd()}/triangle.bin")
            for uri in (*elsewhere, stored.name, str(stored), f"../{stored.parent.name}/{stored.name}"):
                reply = self.server.ask("/api/search", "POST", scene(uri).encode(), name="a.gltf")
                self.assertIn(reply.status, (415, 422), uri)

    def test_limits_of_uploads(self):
        limit = self.server.get("/api/index")["upload_limit"]
        with self.server.announce(limit + 1) as connection:
            self.assertEqual(read_reply(connection).status, 413)
        chunked = (
            f"POST /api/search?name=a.stl HTTP/1.1\r\nHost: {self.server.host}\r\nTransfer-Encoding: chunked"
        )
        with self.server.connect(f"{chunked}\r\n\r\n") as connection:
            self.assertEqual(read_reply(connection).status, 411)
        for count, size in ((3, limit), (64, 2_000_000)):  # all the space, then all the places
            with contextlib.ExitStack() as held:
                for _ in range(count):
                    held.enter_context(self.server.announce(size))
                eventually(lambda count=count: len(self.server.uploads()) == count)
                refusal = read_reply(held.enter_context(self.server.announce(size)))
                self.assertEqual((refusal.status, refusal.headers["Retry-After"]), (503, "2"))
            eventually(lambda: not self.server.uploads())
        self.assertEqual(self.server.send("/api/search", "scan.stl").status, 200)

    def test_nowhere_to_store_an_upload(self):
        self.server.temporary.rmdir()
        self.assertEqual(self.server.send("/api/search", "scan.stl").status, 507)

    def test_idle_connections_make_room(self):
        held = [self.enterContext(self.server.connect()) for _ in range(300)]
        self.assertEqual(self.status(), 200)
        self.assertTrue(all(map(is_closed, held[:45])))

    def test_slow_clients_are_dropped(self):
        slow = [self.server.connect("GET / HTTP/1.1\r\nX-Slow: "), self.server.announce(1_000_000)]

        def all_dropped():
            for connection in slow:
                with contextlib.suppress(ConnectionError):
                    connection.send(b"x")
            return all(map(is_closed, slow))

        for connection in slow:
            self.enterContext(connection)
        eventually(all_dropped)

    def test_a_port_in_use(self):
        words = [PROGRAM, "serve", "index", "--listen", self.server.host]
        second = subprocess.run(words, capture_output=True, text=True)
        self.assertEqual((second.returncode, second.stdout), (1, ""))
        self.assertIn(f"{self.server.host}: Address already in use", second.stderr)


class OwnServers(unittest.TestCase):
    def test_a_replaced_file_is_not_served(self):
        os.mkdir("swapped")
        shutil.copy("slab.off", "swapped/a.off")
        shapeseek("index", "swapped", "-o", "swapped.index")
        Path("private.off").write_text(Path("slab.off").read_text().replace("40", "77"))
        shutil.copystat("swapped/a.off", "private.off")  # the same size and time
        with Server("swapped.index") as server:
            number = server.entry("a.off")["id"]
            entry = f"/api/entries/{number}"
            os.remove("swapped/a.off")
            self.assertEqual(server.ask(f"{entry}/mesh").status, 409)
            os.symlink("../private.off", "swapped/a.off")
            for preview in ("mesh", "thumbnail", "file", f"compare?with={number}", f"overlay?with={number}"):
                self.assertIn("changed since it was indexed", server.ask(f"{entry}/{preview}").json["error"])

    def test_token(self):
        Path("saved-token").write_bytes(f"\ufeff{TOKEN} \r\n\r\n".encode())
        with Server("index", "--token-file", "saved-token", listen="0.0.0.0:0") as server:
            right = {"Authorization": f"Bearer {TOKEN}"}
            self.assertEqual(server.ask("/").status, 200)
            for path in (
                "/api/index",
                "/api/entries/1/thumbnail",
                "/api/entries/1/file",
                "/api/duplicates",
                "/api/nothing",
            ):
                self.assertEqual(server.ask(path, token=TOKEN).status, 401, path)
            self.assertEqual(server.send("/api/search", "scan.stl").status, 401)
            for wrong in ("", TOKEN[:-1], f"{TOKEN}x", TOKEN.upper(), TOKEN * 20):
                reply = server.ask("/api/session", "POST", headers={"Authorization": f"Bearer {wrong}"})
                self.assertEqual((reply.status, reply.headers["Set-Cookie"]), (401, None))
            self.assertEqual(
                server.ask("/api/index", headers=right | {"Origin": "http://a.test"}).status, 403
            )

            proxied = {"Host": "shapes.test", "Origin": "https://shapes.test"}
            cookie = server.ask("/api/session", "POST", headers=right | proxied).headers["Set-Cookie"]
            self.assertRegex(cookie, r"^shapeseek-\d+=[0-9a-f]{32}; HttpOnly; SameSite=Strict; Secure$")
            name, _, value = cookie.partition(";")[0].partition("=")
            for given, status in ((value, 200), (value[:-1], 401), ("", 401), (TOKEN, 401)):
                self.assertEqual(
                    server.ask("/api/index", headers={"Cookie": f"{name}={given}"}).status, status
                )
        self.assertIn("unencrypted", server.messages)
        self.assertNotIn(TOKEN, server.messages)

    def test_ipv6(self):
        interfaces = Path("/proc/net/if_inet6")
        if not interfaces.exists() or f"{1:032}" not in interfaces.read_text():
            self.skipTest("this machine has no IPv6 loopback")
        with Server(listen="[::1]:0") as server:
            self.assertRegex(server.url, r"^http://\[::1\]:\d+/$")
            self.assertEqual(server.ask("/api/index").status, 200)

    def test_stopping_while_at_work(self):
        with contextlib.ExitStack() as held, Server() as server:
            held.enter_context(server.announce(1000))
            self.assertEqual(server.ask("/api/duplicates").status, 202)
            for entry in server.get("/api/entries")["entries"]:
                asked = f"GET /api/entries/{entry['id']}/thumbnail HTTP/1.1\r\nHost: {server.host}\r\n\r\n"
                held.enter_context(server.connect(asked))

    def test_a_stuck_reader_holds_up_neither_searches_nor_stopping(self):
        with contextlib.ExitStack() as held, Server() as server:
            self.assertEqual(server.send("/api/search", "slab.off").status, 200)
            (worker,) = server.workers()
            os.kill(worker, signal.SIGSTOP)
            body = Path("slab.off").read_bytes()
            stuck = held.enter_context(server.announce(len(body), "a.off"))
            stuck.sendall(body)
            eventually(lambda: [file for file in server.uploads() if file.stat().st_size])
            server.get(f"/api/entries/{server.entry('plank.off')['id']}/similar")
            self.assertEqual(select.select([stuck], [], [], 0)[0], [])
