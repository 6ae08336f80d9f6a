"""Runs a server on a free port of this machine, and asks it things."""

import contextlib
import glob
import http.client
import json
import os
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit

PROGRAM = os.environ["SHAPESEEK"]
TOKEN = "correct-horse-battery-staple"
PATIENCE = 120  # seconds; only a failure waits this long


def shapeseek(*arguments):
    return subprocess.run([PROGRAM, *arguments], check=True, capture_output=True, text=True).stdout


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def read_reply(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return Reply(response.status, response.headers, response.read())


class Server(contextlib.AbstractContextManager):
    """Leaving the context checks that SIGTERM ends it cleanly, and that no upload stays behind."""

    def __init__(self, index="index", *options, listen="127.0.0.1:0"):
        self.temporary = Path(tempfile.mkdtemp(dir=Path.cwd()))
        self.process = subprocess.Popen(
            [PROGRAM, "serve", index, "--listen", listen, "--json", *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"TMPDIR": str(self.temporary)},
        )
        line = self.process.stdout.readline()
        assert line, self.process.communicate()[1]
        self.url = json.loads(line)["url"].replace("0.0.0.0", "127.0.0.1")
        self.address = urlsplit(self.url).hostname, urlsplit(self.url).port
        self.host = urlsplit(self.url).netloc

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.messages = self.process.communicate(timeout=PATIENCE)[1].decode()
        finally:
            self.process.kill()
        assert self.process.returncode == 0, self.messages
        assert not self.uploads()

    def uploads(self):
        return [Path(file) for file in glob.glob(f"{self.temporary}/*/upload.*")]  # which minds no deletion

    def ask(self, path, method="GET", body=None, headers=None, **arguments):
        with contextlib.closing(http.client.HTTPConnection(*self.address, timeout=PATIENCE)) as connection:
            query = f"?{urlencode(arguments)}" if arguments else ""
            connection.request(method, path + query, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def get(self, path, **arguments):
        reply = self.ask(path, **arguments)
        assert reply.status == 200, reply
        return reply.json

    def send(self, path, file, **arguments):
        return self.ask(path, "POST", Path(file).read_bytes(), **({"name": file} | arguments))

    def entry(self, name):
        (found,) = self.get("/api/entries", name=name)["entries"]
        return found

    def connect(self, text=""):
        connection = socket.create_connection(self.address, timeout=PATIENCE)
        connection.sendall(text.encode())
        return connection

    def announce(self, size, name="a.stl"):
        """Starts an upload, and sends none of its body."""
        return self.connect(
            f"POST /api/search?name={name} HTTP/1.1\r\nHost: {self.host}\r\nContent-Length: {size}\r\n\r\n"
        )
