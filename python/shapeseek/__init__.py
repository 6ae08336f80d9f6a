"""Find the 3D shapes that resemble a mesh, a scan, a photo or a few words.

    index = shapeseek.Index("parts.index")
    index.update("prints/")
    for result in index.search("hook.stl"):
        print(result.score, result.path)

Names are those of the `shapeseek` command's options and JSON keys. One that Python reserves ends in "_".
"""

from ._binding import lib as _lib
from ._calls import Options, Progress, data_file
from ._calls import text_from as _text_from
from ._duplicates import Contained, Duplicates
from ._errors import (
    CancelledError,
    DamagedError,
    DivergedError,
    Error,
    FileError,
    InvalidError,
    NoMemoryError,
    SkippedWarning,
    UnsupportedError,
)
from ._index import Changes, Index, IndexInfo, Skipped
from ._info import ImageInfo, Part, ShapeInfo, info
from ._inputs import Input
from ._model import Model, ModelInfo, Sample, import_, sample
from ._results import Entry, Result, Results, SceneObject
from ._scoring import Scores, eval
from ._shapes import Comparison, Deviation, compare, generate, render
from ._training import Epoch, train

__version__: str = _text_from(_lib.ssk_version())

__all__ = [
    "CancelledError",
    "Changes",
    "Comparison",
    "Contained",
    "DamagedError",
    "Deviation",
    "DivergedError",
    "Duplicates",
    "Entry",
    "Epoch",
    "Error",
    "FileError",
    "ImageInfo",
    "Index",
    "IndexInfo",
    "Input",
    "InvalidError",
    "Model",
    "ModelInfo",
    "NoMemoryError",
    "Options",
    "Part",
    "Progress",
    "Result",
    "Results",
    "Sample",
    "SceneObject",
    "Scores",
    "ShapeInfo",
    "Skipped",
    "SkippedWarning",
    "UnsupportedError",
    "compare",
    "data_file",
    "eval",
    "generate",
    "import_",
    "info",
    "render",
    "sample",
    "train",
]
