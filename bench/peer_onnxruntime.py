"""ONNX Runtime. Its int8 model is calibrated on noise, which shows its speed and not its accuracy."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import onnxruntime

import exports
import peers
from context import T3DRN, Context, made_once
from harness import Variant


def quantize(preset: str, source: Path, batch: int, target: Path) -> None:
    from onnxruntime import quantization

    if preset == T3DRN:  # the form that ONNX Runtime advises for transformers
        quantization.quantize_dynamic(source, target, per_channel=True, op_types_to_quantize=["MatMul"])
        return

    class OneBatch(quantization.CalibrationDataReader):
        batches = iter([peers.inputs(preset, batch)])

        def get_next(self) -> dict | None:
            return next(self.batches, None)

    quantization.quantize_static(
        source,
        target,
        OneBatch(),
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
        op_types_to_quantize=["Conv", "Relu", "MaxPool", "Add"],
    )


def describing(context: Context, precision: str, preset: str) -> Iterator[Variant]:
    def runner(batch: int, threads: int) -> Callable[[], object]:
        path = exports.onnx_file(context, preset, batch)
        if precision == "int8":
            path = made_once(path.with_suffix(".int8.onnx"), partial(quantize, preset, path, batch))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Threads spin within a run as usual, but not into the run of the next setting.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        return partial(session.run, None, peers.inputs(preset, batch))

    for batch in peers.BATCHES:
        yield peers.batched(batch, runner(batch, context.threads))
    yield peers.streamed(context.threads, runner(1, 1))
