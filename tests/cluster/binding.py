"""With OpenMP told to bind its threads, the server's own threads and its workers still have every CPU."""

import os
from pathlib import Path

from server import Server, eventually

everywhere = os.sched_getaffinity(0)
os.environ["OMP_PROC_BIND"] = "true"

with Server("index", "--threads", "1") as server:
    reply = server.ask("/api/search", "POST", Path("box.off").read_bytes(), name="box.off")
    assert reply.status == 200, reply.body
    threads = [int(task.name) for task in Path(f"/proc/{server.process.pid}/task").iterdir()]
    workers = list(server.workers())
    assert len(threads) > 1 and workers
    for task in threads + workers:
        eventually(lambda task=task: os.sched_getaffinity(task) == everywhere)
