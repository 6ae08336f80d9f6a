"""PyTorch, eager and compiled, and what the other peers need from it."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode

import peers
import scapvnet
from context import Context
from harness import TRAINING, Variant, timed

CLASSES = 40


def network(preset: str) -> Any:
    torch.manual_seed(0)
    model = getattr(scapvnet, preset.removeprefix("paper-"))()
    # An exporter merges equal tensors, such as those that start as zeros, and then they are not quantised.
    for parameter in model.parameters():
        if not parameter.any():
            torch.nn.init.normal_(parameter, std=0.01)
    return model.to(memory_format=torch.channels_last).eval()


def tensors(batch: int) -> tuple[torch.Tensor, ...]:
    return tuple(torch.from_numpy(array) for array in peers.inputs(batch).values())


def export(preset: str, batch: int, path: Path) -> None:
    names = list(peers.inputs(1))
    with torch.no_grad():
        torch.onnx.export(
            network(preset), tensors(batch), path, input_names=names, dynamo=False, opset_version=18
        )


def multiply_adds(preset: str) -> int:
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network(preset)(*tensors(1))
    return counter.get_total_flops() // 2


def use_threads(count: int) -> None:
    torch.get_num_threads()  # a thread's first call would otherwise undo the setting later
    torch.set_num_threads(count)


def keep_freed_memory() -> None:
    """Spares PyTorch a page fault on every large tensor, as the allocators in its tuning guide do."""
    trim_threshold, mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, -1)
    libc.mallopt(mmap_max, 0)


def autocast(precision: str) -> Any:
    return torch.autocast("cpu", torch.bfloat16, enabled=precision == "bf16")


def describing(context: Context, precision: str, preset: str, compiled: bool) -> Iterator[Variant]:
    keep_freed_memory()
    use_threads(context.threads)
    model = network(preset)
    if compiled:
        model = torch.compile(model, dynamic=False, options={"freezing": True})

    def describe(arguments: tuple[torch.Tensor, ...]) -> None:
        with torch.no_grad(), autocast(precision):
            model(*arguments)

    for batch in peers.BATCHES:
        yield peers.batched(batch, partial(describe, tensors(batch)))
        if compiled and context.compile_less:
            return
    yield peers.streamed(context.threads, partial(describe, tensors(1)), partial(use_threads, 1))


def training(context: Context, precision: str, preset: str, compiled: bool) -> Iterator[Variant]:
    keep_freed_memory()
    use_threads(context.threads)
    model, arcface = network(preset).train(), scapvnet.ArcFace(512, CLASSES)
    optimiser = torch.optim.SGD([*model.parameters(), *arcface.parameters()], 1e-4, 0.9, fused=True)

    def loss(points: torch.Tensor, views: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return arcface(model(points, views), labels)

    forward: Callable[..., torch.Tensor] = torch.compile(loss, dynamic=False) if compiled else loss

    def step(*arguments: torch.Tensor) -> None:
        with autocast(precision):
            value = forward(*arguments)
        value.backward()
        optimiser.step()
        optimiser.zero_grad()

    for batch in context.peer_batches:
        work = partial(step, *tensors(batch), torch.arange(batch) % CLASSES)
        yield timed((TRAINING,), f"batch {batch}", work, batch)
