"""Calling the library: arguments, options, and long calls that can be watched and interrupted."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from ._binding import ffi, lib
from ._errors import InvalidError, check, warn_of_skipped
from ._progress import ProgressLine

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
PATH_TYPES = (str, bytes, os.PathLike)
Progress: TypeAlias = Callable[[str, int, int], object]
CData: TypeAlias = Any

POLL_SECONDS = 0.1
PRECISIONS = {"auto": lib.SSK_PRECISION_AUTO, "f32": lib.SSK_F32, "bf16": lib.SSK_BF16, "int8": lib.SSK_INT8}
AXES = {"z": lib.SSK_UP_Z, "y": lib.SSK_UP_Y, "x": lib.SSK_UP_X}
SPACES = {ffi.string(lib.ssk_space_name(1 << at)).decode(): 1 << at for at in range(lib.SSK_SPACE_COUNT)}


class Options(TypedDict, total=False):
    """The keywords that the command's common options have. None is the default of each."""

    threads: int | None
    memory: int | None
    """The megabytes to stay within."""
    precision: Literal["auto", "f32", "bf16", "int8"] | None
    up: Literal["z", "y", "x"] | None
    """The axis that points up. By default it is a file's own, or z."""
    keep_views: int | None
    keep_points: int | None
    views: bool | None
    """Image files are ready-made views of shapes."""
    progress: bool | Progress | None
    """Whether to draw progress; or a function of a task's name, how much is done, and the total or 0."""


# ---- From C ----


def path_from(pointer: CData) -> str:
    return os.fsdecode(ffi.string(pointer))


def text_from(pointer: CData) -> str:
    return ffi.string(pointer).decode(errors="replace")


def rows_of(pointer: CData, count: int) -> CData:
    """The pointer may be NULL where there are none."""
    return pointer[0:count] if count else ()


def finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def spaces_from(bits: int) -> list[str]:
    return [name for name, bit in SPACES.items() if bits & bit] if bits else []


def output(kind: str) -> CData:
    """A structure for the library to fill, whose content is freed with it."""
    return ffi.gc(ffi.new(f"{kind} *"), getattr(lib, f"{kind}_free"))


def bytes_from(function: Callable[..., int], *arguments: object) -> bytes:
    """Calls a function whose last parameter is an ssk_buffer."""
    buffer = output("ssk_buffer")
    check(function(*arguments, buffer))
    return ffi.buffer(buffer.bytes, buffer.size)[:]


def data_file(name: str) -> bytes:
    """An installed file, such as "starter.safetensors" or "compact.ini"."""
    return bytes_from(lib.ssk_read_data_file, c_path(name))


# ---- To C ----


def c_string(value: bytes) -> CData:
    if b"\0" in value:
        raise InvalidError(f"{value!r} holds a zero byte")
    return ffi.new("char[]", value)


def c_path(path: Path | None) -> CData:
    return ffi.NULL if path is None else c_string(os.fsencode(path))


def choice(name: str, value: str, choices: Mapping[str, int]) -> int:
    if value not in choices:
        raise InvalidError(f"{name} is one of {', '.join(choices)}, not {value!r}")
    return choices[value]


def whole(name: str, value: int, least: int = 0, most: int = 2**31 - 1) -> int:
    if not least <= value <= most:
        raise InvalidError(f"{name} is a whole number from {least} to {most}, not {value!r}")
    return value


class Held(list[object]):
    """Makes the C data that a structure points to, and keeps it alive as long as itself."""

    def keep(self, data: CData) -> CData:
        self.append(data)
        return data

    def new(self, kind: str, **fields: object) -> CData:
        return self.keep(ffi.new(f"{kind} *", fields))

    def path(self, path: Path | None) -> CData:
        return self.keep(c_path(path))

    def text(self, text: str | None) -> CData:
        return ffi.NULL if text is None else self.keep(c_string(text.encode(errors="surrogateescape")))

    def paths(self, paths: Path | Iterable[Path]) -> CData:
        listed = [paths] if isinstance(paths, PATH_TYPES) else paths
        return self.keep(ffi.new("char *[]", [self.path(os.fspath(path)) for path in listed]))

    def overrides(self, settings: Mapping[str, object] | None) -> CData:
        """As `--set` takes them."""

        def spelt(value: object) -> str:
            if isinstance(value, bool):
                return "yes" if value else "no"
            return " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)

        return self.paths([f"{key}={spelt(value)}" for key, value in (settings or {}).items()])


def numbers(name: str, values: Sequence[float], meaning: str) -> list[float]:
    if len(values) != meaning.count(",") + 1:
        raise InvalidError(f"{name} is ({meaning}), not {values!r}")
    return [float(value) for value in values]


# ---- Long calls ----


def post(user: CData, event: object) -> None:
    """Passes something from a callback to the thread that waits for the call."""
    ffi.from_handle(ffi.cast("watch *", user).events).append(event)


@ffi.def_extern()
def on_skipped(user: CData, message: CData) -> None:
    post(user, path_from(message))


class Caller:
    """Options in the library's form, and the means to watch the calls that are made with them."""

    def __init__(self, given: Options) -> None:
        for name in given.keys() - Options.__annotations__.keys():
            raise TypeError(f"unknown option {name!r}; there are {', '.join(Options.__annotations__)}")
        self._progress = given.get("progress")
        self._turn = threading.Lock()
        self._events: deque[object] = deque()
        self._events_handle = ffi.new_handle(self._events)
        self._watch = ffi.new("watch *", {"events": self._events_handle})
        fields = {
            "threads": whole("threads", given.get("threads") or 0),
            "memory": whole("memory", given.get("memory") or 0) << 20,
            "precision": choice("precision", given.get("precision") or "auto", PRECISIONS),
            "up": choice("up", given.get("up") or "z", AXES),
            "up_is_set": given.get("up") is not None,
            "keep_views": whole("keep_views", given.get("keep_views") or 0),
            "keep_points": whole("keep_points", given.get("keep_points") or 0),
            "views": bool(given.get("views")),
            "progress": ffi.addressof(lib, "watch_progress"),
            "skipped": lib.on_skipped,
            "user": self._watch,
        }
        self.options = ffi.new("ssk_options *", fields)

    def run(
        self,
        call: Callable[[], int],
        held: Held | None = None,
        on_event: Callable[[Any], object] | None = None,
    ) -> None:
        """Makes the call on a thread of its own, since Python handles signals only between its own steps.

        Any exception here, such as Ctrl-C's, cancels the call and waits until it has tidied up. A second one
        leaves it to finish alone, so `call` and `held` must refer to all that the library uses.
        """
        ended, watched, failures = threading.Event(), threading.Event(), list[BaseException]()

        def work(_held: Held | None) -> None:
            try:
                check(call())
            except BaseException as failure:
                failures.append(failure)
            ended.set()
            watched.wait()
            lib.watch_clear(self._watch)
            self._events.clear()
            self._turn.release()

        thread = threading.Thread(target=work, args=(held,), name="shapeseek", daemon=True)
        self._turn.acquire()
        try:
            thread.start()
            skipped = self._follow(ended, on_event)
        except BaseException:
            if thread.ident is None:
                self._turn.release()
                raise
            lib.watch_cancel(self._watch)
            ended.wait()
            raise
        finally:
            watched.set()
            if ended.is_set():
                thread.join()  # so that a fork finds the turn free
        if skipped:
            warn_of_skipped(skipped)
        if failures:
            raise failures.pop()

    def _follow(self, ended: threading.Event, on_event: Callable[[Any], object] | None) -> list[str]:
        line, skipped = ProgressLine(), []
        wanted = line.has_reader() if self._progress is None else self._progress
        show = wanted if callable(wanted) else line if wanted else None
        try:
            while True:
                is_last = ended.wait(POLL_SECONDS)
                while self._events:
                    event = self._events.popleft()
                    if isinstance(event, str):
                        skipped.append(event)
                    elif on_event:
                        line.clear()
                        on_event(event)
                state = lib.watch_read(self._watch)
                if show and (task := text_from(state.task)):
                    show(task, state.done, state.total)
                if is_last:
                    return skipped
        finally:
            line.clear()
