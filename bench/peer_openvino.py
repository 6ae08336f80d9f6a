"""OpenVINO. NNCF calibrates its int8 model on noise, which shows its speed and not its accuracy."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import openvino

import exports
import peers
from context import Context, made_once
from harness import LATENCY, THROUGHPUT, Variant, timed


def quantize(preset: str, source: Path, batch: int, folder: Path) -> None:
    import nncf

    model, data = openvino.Core().read_model(source), nncf.Dataset([peers.inputs(preset, batch)])
    # Bias correction changes values only, and takes most of the time.
    options = nncf.AdvancedQuantizationParameters(disable_bias_correction=True)
    model = nncf.quantize(model, data, subset_size=1, advanced_parameters=options)
    folder.mkdir()
    openvino.save_model(model, folder / "model.xml", compress_to_fp16=False)


def requests(compiled: Any, preset: str, batch: int, jobs: tuple[str, ...], setting: str) -> Variant:
    """Keeps as many requests in flight as OpenVINO asks for. Their inputs are set beforehand."""
    queue = openvino.AsyncInferQueue(compiled)
    for request in queue:
        for name, array in peers.inputs(preset, batch).items():
            request.get_tensor(name).data[:] = array
    count = len(queue) * peers.SHAPES_A_STREAM if len(queue) > 1 else 1

    def work() -> None:
        for _ in range(count):
            queue.start_async()
        queue.wait_all()

    return timed(jobs, setting, work, count * batch)


def describing(context: Context, precision: str, preset: str) -> Iterator[Variant]:
    core = openvino.Core()
    settings: list[tuple[tuple[str, ...], str, int, dict[str, object]]] = [
        ((LATENCY, THROUGHPUT), "latency hint", 1, {"PERFORMANCE_HINT": "LATENCY"}),
        ((THROUGHPUT,), "throughput hint", 1, {"PERFORMANCE_HINT": "THROUGHPUT"}),
        ((THROUGHPUT,), "throughput hint, batch 4", 4, {"PERFORMANCE_HINT": "THROUGHPUT"}),
        ((THROUGHPUT,), peers.STREAM_SETTING, 1, {"NUM_STREAMS": str(context.threads)}),
    ]
    for jobs, setting, batch, config in settings:
        path = exports.onnx_file(context, preset, batch)
        if precision == "int8":
            path = made_once(path.with_suffix(".nncf"), partial(quantize, preset, path, batch)) / "model.xml"
        for floats in context.float_precisions() if precision == "int8" else [precision]:
            common = {
                "INFERENCE_NUM_THREADS": context.threads,
                "INFERENCE_PRECISION_HINT": floats,
                "ENABLE_HYPER_THREADING": True,  # else it may use fewer threads than it is given
            }
            label = f"{setting}, the rest in {floats}" if precision == "int8" else setting
            yield requests(core.compile_model(path, "CPU", config | common), preset, batch, jobs, label)
