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
import t3drn
from context import T3DRN, Context
from harness import TRAINING, Variant, timed

CLASSES = 40


def network(preset: str) -> Any:
    torch.manual_seed(0)
    model = t3drn.vit_base() if preset == T3DRN else getattr(scapvnet, preset.removeprefix("paper-"))()
    # An exporter merges equal tensors, such as those that start as zeros, and then they are not quantised.
    for parameter in model.parameters():
        if not parameter.any():
            torch.nn.init.normal_(parameter, std=0.01)
    return model.to(memory_format=torch.channels_last).eval()


def tensors(preset: str, batch: int) -> tuple[torch.Tensor, ...]:
    return tuple(torch.from_numpy(array) for array in peers.inputs(preset, batch).values())


def export(preset: str, batch: int, path: Path) -> None:
    names = list(peers.inputs(preset, 1))
    with torch.no_grad():
        torch.onnx.export(
            network(preset), tensors(preset, batch), path, input_names=names, dynamo=False, opset_version=18
        )


def multiply_adds(preset: str, training: bool) -> int:
    """The backward pass has twice the forward one's products."""
    model, arguments = network(preset), tensors(preset, 1)
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        if training and preset == T3DRN:
            model.loss(arguments[0], torch.arange(1), arguments[0], torch.arange(1))
        else:
            model(*arguments)
    passes = (1.5 if preset == T3DRN else 3) if training else 1  # T3DRN's loss took two images
    return int(passes * counter.get_total_flops() / 2)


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
        yield peers.batched(batch, partial(describe, tensors(preset, batch)))
        if compiled and context.compile_less:
            return
    yield peers.streamed(context.threads, partial(describe, tensors(preset, 1)), partial(use_threads, 1))


def training(context: Context, precision: str, preset: str, compiled: bool) -> Iterator[Variant]:
    keep_freed_memory()
    use_threads(context.threads)
    model, arcface = network(preset).train(), scapvnet.ArcFace(512, CLASSES)
    optimiser = torch.optim.SGD([*model.parameters(), *arcface.parameters()], 1e-4, 0.9, fused=True)

    def loss(labels: torch.Tensor, *inputs: torch.Tensor) -> torch.Tensor:
        if preset == T3DRN:
            return model.loss(inputs[0], labels, inputs[0].flip(0), labels)
        return arcface(model(*inputs), labels)

    forward: Callable[..., torch.Tensor] = torch.compile(loss, dynamic=False) if compiled else loss

    def step(*arguments: torch.Tensor) -> None:
        with autocast(precision):
            value = forward(*arguments)
        value.backward()
        optimiser.step()
        optimiser.zero_grad()

    for batch in context.peer_batches:
        work = partial(
            step, torch.arange(batch) % (12 if preset == T3DRN else CLASSES), *tensors(preset, batch)
        )
        yield timed((TRAINING,), f"batch {batch}", work, 2 * batch if preset == T3DRN else batch)
