"""Takes a worker's place. The real one does each job, and this spoils the answer as the file's name says."""

import os
import signal
import socket
import struct
import subprocess
import sys

CHANNEL, JOB_HASH, JOB_EXAMINE, SSK_DAMAGED = 3, 2, 4, 3
REQUEST, ANSWER = struct.Struct("IIIiddQ"), struct.Struct("qQQ5Q")


def take(channel: socket.socket, size: int) -> bytes:
    return channel.recv(size, socket.MSG_WAITALL) if size else b""


def spoil(name: bytes, status: int, parts: list[bytes]) -> bytes:
    if b"crash" in name:
        os.kill(os.getpid(), signal.SIGSEGV)
    if b"corner" in name:
        parts[2] = parts[2][:-4] + struct.pack("I", len(parts[1]) // 12)
    if b"nan" in name:
        parts[1] = parts[1][:-4] + struct.pack("f", float("nan"))
    if b"flat" in name:
        parts[1] = bytes(len(parts[1]))
    if b"short" in name:
        parts[1] = parts[1][:-12]
    if b"escape" in name:
        parts[1] = parts[1].replace(b"aa/", b"../")
    if b"lines" in name:
        status, parts = SSK_DAMAGED, [b"one\ntwo\x1b[2J", b"", b"", b"", b""]
    sizes = [2**60 if b"huge" in name else len(part) for part in parts]
    answer = ANSWER.pack(99 if b"status" in name else status, 0, 0, *sizes) + b"".join(parts)
    return answer[:-1] if b"cut" in name else answer


def main() -> None:
    library = socket.socket(fileno=CHANNEL)
    real, far_end = socket.socketpair()
    subprocess.Popen([sys.argv[1]], close_fds=False, preexec_fn=lambda: os.dup2(far_end.fileno(), CHANNEL))
    while True:
        request, enclosed, _, _ = socket.recv_fds(library, REQUEST.size, 1)
        job, _, size, *_ = REQUEST.unpack(request)
        text = take(library, size)
        socket.send_fds(real, [request + text], enclosed)
        status, _, _, *sizes = ANSWER.unpack(take(real, ANSWER.size))
        names = [os.path.basename(path) for path in text.split(b"\0")]
        name = b"" if job == JOB_HASH else b" ".join(names) if job == JOB_EXAMINE else names[0]
        library.sendall(spoil(name, status, [take(real, size) for size in sizes]))
        if b"cut" in name:
            os._exit(1)


main()
