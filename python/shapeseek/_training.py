"""Training a model."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Unpack

from ._binding import ffi, lib
from ._calls import Caller, CData, Held, Options, Path, finite, post, rows_of, text_from, whole
from ._model import Model


@dataclass(slots=True)
class Epoch:
    """How far training has come. A measure that was not taken is None."""

    stage: str | None
    epoch: int
    epochs: int
    step: int
    steps: int
    loss: float | None
    accuracy: float | None
    validation_map: float | None
    samples_by_rank: list[int]
    sending_seconds: float | None
    waiting_seconds: float | None
    seconds: float | None
    timed_samples: int
    restores: int
    model: str | None = None
    """The file, once it is written."""


def epoch_from(epoch: CData) -> Epoch:
    return Epoch(
        stage=text_from(epoch.stage) if epoch.stage else None,
        epoch=epoch.epoch,
        epochs=epoch.epochs,
        step=epoch.step,
        steps=epoch.steps,
        loss=finite(epoch.loss),
        accuracy=finite(epoch.accuracy),
        validation_map=finite(epoch.validation_map),
        samples_by_rank=list(rows_of(epoch.samples_by_rank, epoch.ranks)),
        sending_seconds=finite(epoch.sending_seconds),
        waiting_seconds=finite(epoch.waiting_seconds),
        seconds=finite(epoch.seconds),
        timed_samples=epoch.timed_samples,
        restores=epoch.restores,
    )


@ffi.def_extern()
def on_epoch(user: CData, epoch: CData) -> None:
    post(user, epoch_from(epoch))


def train(
    preset: Path,
    data: Path | None = None,
    *,
    output: Path,
    from_: Model | Path | None = None,
    photos: Path | None = None,
    epochs: int | None = None,
    steps: int | None = None,
    seed: int = 0,
    set: Mapping[str, object] | None = None,
    restart: bool = False,
    on_epoch: Callable[[Epoch], object] | None = None,
    **options: Unpack[Options],
) -> Epoch:
    """As `shapeseek train`. `set` maps "section.key" to a value, and `on_epoch` hears of each epoch.

    Ctrl-C writes a checkpoint, from which the same call resumes.
    """
    held, caller = Held(), Caller(options)
    overrides = held.overrides(set)
    training = held.new(
        "ssk_training",
        preset=held.path(preset),
        overrides=overrides,
        override_count=len(overrides),
        data=held.path(data),
        output=held.path(output),
        photos=held.path(photos),
        epochs=-1 if epochs is None else whole("epochs", epochs),
        steps=-1 if steps is None else whole("steps", steps),
        seed=whole("seed", seed, 0, 2**63 - 1),
        restart=bool(restart),
        epoch=lib.on_epoch,
        **{"from": held.path(from_._file() if isinstance(from_, Model) else from_)},
    )
    last = held.new("ssk_epoch", samples_by_rank=held.keep(ffi.new("uint64_t[1]")))
    caller.run(lambda: lib.ssk_train(training, caller.options, last), held, on_epoch)
    summary = epoch_from(last)
    summary.model = os.path.abspath(os.fsdecode(output))
    return summary
