"""A stand-in for the hub and its storage, on two loopback ports: server.py ROOT LOG.

ROOT/OWNER/NAME/ holds a repository's files. Some owners misbehave, each as its name says. Prints the hub's
address, and logs "PLACE METHOD PATH AUTHORIZATION" for each request.
"""

import collections
import contextlib
import hashlib
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

ROOT, LOG = Path(sys.argv[1]), Path(sys.argv[2])
COMMITS = {"main": "a" * 40, "refs/pr/1": "b" * 40}
asked: collections.Counter[tuple[bool, str, str]] = collections.Counter()


class Handler(BaseHTTPRequestHandler):
    def answer(self, status: int, headers: dict[str, str], body: bytes = b"") -> None:
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def serve_storage(self, owner: str, content: bytes) -> None:
        if owner in ("stalls", "cuts"):
            self.answer(200, {"Content-Length": str(len(content))}, content[:1000])
            if owner == "stalls":
                self.rfile.read(1)  # until the client hangs up
        else:
            changed = {"corrupts": content[:-1] + b"?", "pads": content + b"?", "shortens": content[:-1]}
            self.answer(200, {"ETag": '"not-the-hash"'}, changed.get(owner, content))

    def serve_file(self, owner: str, commit: str, path: Path) -> None:
        content, headers = path.read_bytes(), {"X-Repo-Commit": commit}
        if path.suffix != ".safetensors":
            digest = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
            self.answer(200, headers | {"ETag": f'W/"{digest}"'}, content)
            return
        headers |= {
            "X-Linked-Etag": f'"{hashlib.sha256(content).hexdigest()}"',
            "X-Linked-Size": str(len(content)),
            "Location": f"http://127.0.0.1:{storage.server_port}{self.path}",
        }
        odd = {
            "odd-commit": {"X-Repo-Commit": "../../../escaped"},
            "odd-hash": {"X-Linked-Etag": '"../../../escaped"'},
            "huge": {"X-Linked-Size": "9" * 30},
            "to-file": {"Location": f"file://localhost{path.resolve()}"},
            "to-other-host": {"Location": f"http://localhost:{hub.server_port}{self.path}"},
            "loops": {"Location": self.path},
        }
        self.answer(302, headers | odd.get(owner, {}), b"moved")

    def serve(self) -> None:
        at_hub = self.headers["Host"] == f"127.0.0.1:{hub.server_port}"
        token = self.headers["Authorization"]
        with LOG.open("a") as log:
            print("hub" if at_hub else "storage", self.command, self.path, token, file=log)
        _, owner, name, _, revision, file = map(unquote, self.path.split("/"))
        commit = revision if revision in COMMITS.values() else COMMITS.get(revision)
        path = ROOT / owner / name / file
        asked[at_hub, self.command, self.path] += 1
        if owner == "busy" and asked[at_hub, self.command, self.path] <= 2:
            self.answer(429 if at_hub else 503, {"Retry-After": "0"}, b"later")
        elif owner == "hiccups" and not at_hub and asked[at_hub, self.command, self.path] == 1:
            self.answer(502, {})
        elif token == "Bearer stale":
            self.answer(401, {})
        elif not at_hub:
            self.serve_storage(owner, path.read_bytes())
        elif owner == "renamed":
            self.answer(307, {"Location": self.path.replace("renamed", "good")})
        elif owner.isdigit():
            self.answer(int(owner), {"Retry-After": "3600" if owner == "429" else "0"})
        elif owner == "gated":
            self.answer(403 if token else 401, {"X-Error-Code": "GatedRepo"})
        elif not path.parent.is_dir() or (owner == "private" and token != "Bearer secret"):
            self.answer(401, {"X-Error-Code": "RepoNotFound"})
        elif not commit:
            self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        elif not path.exists():
            self.answer(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        else:
            self.serve_file(owner, commit, path)

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_: object) -> None:
        pass

    do_GET = do_HEAD = serve


hub, storage = (ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2))
threading.Thread(target=storage.serve_forever, daemon=True).start()
print(f"http://127.0.0.1:{hub.server_port}", flush=True)
hub.serve_forever()
