"""PyTorch's DistributedDataParallel over Gloo: a process for each thread, on this machine."""

import multiprocessing
import os
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from context import Context
from harness import TRAINING, Sample, Variant

STEPS = 3


def run_rank(
    rank: int, ranks: int, meeting: Path, precision: str, preset: str, compiled: bool, batch: int
) -> float:
    """The fastest step's seconds."""
    os.environ |= {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    import torch

    import peer_torch
    import scapvnet

    peer_torch.keep_freed_memory()
    torch.distributed.init_process_group("gloo", meeting.as_uri(), world_size=ranks, rank=rank)

    class Loss(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model, self.arcface = (
                peer_torch.network(preset).train(),
                scapvnet.ArcFace(512, peer_torch.CLASSES),
            )

        def forward(self, labels: torch.Tensor, *inputs: torch.Tensor) -> torch.Tensor:
            return self.arcface(self.model(*inputs), labels)

    loss = Loss()
    if compiled:
        loss.compile(dynamic=False)
    shared = torch.nn.parallel.DistributedDataParallel(loss, gradient_as_bucket_view=True)
    optimiser = torch.optim.SGD(loss.parameters(), 1e-4, 0.9, fused=True)
    arguments, seconds = (torch.arange(batch), *peer_torch.tensors(preset, batch)), []
    for _ in range(1 + STEPS):
        start = time.perf_counter()
        with peer_torch.autocast(precision):
            value = shared(*arguments)
        value.backward()
        optimiser.step()
        optimiser.zero_grad()
        seconds.append(time.perf_counter() - start)
    torch.distributed.destroy_process_group()
    return min(seconds)


def training(context: Context, precision: str, preset: str, compiled: bool) -> Iterator[Variant]:
    ranks, batch = context.threads, context.peer_batches[0]

    def run() -> Sample:
        spawning = multiprocessing.get_context("spawn")
        with (
            tempfile.TemporaryDirectory(dir=context.work) as folder,
            ProcessPoolExecutor(ranks, spawning) as pool,
        ):
            jobs = [
                pool.submit(
                    run_rank, rank, ranks, Path(folder, "meeting"), precision, preset, compiled, batch
                )
                for rank in range(ranks)
            ]
            return {"ms": 1e3 * max(job.result() for job in jobs) / (ranks * batch)}

    yield Variant((TRAINING,), f"{ranks} ranks of one thread, batch {batch} each", run)
