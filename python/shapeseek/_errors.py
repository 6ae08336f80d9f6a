"""An exception for each of the library's statuses."""

import os
import sys
import warnings
from types import FrameType
from typing import ClassVar

from ._binding import ffi, lib


class Error(Exception):
    """Any failure. Its text is one line that names the cause."""

    status: ClassVar[int]


class InvalidError(Error, ValueError):
    """A wrong argument or setting."""

    status = lib.SSK_INVALID


class FileError(Error, OSError):
    """The system refused a read or a write."""

    status = lib.SSK_IO


class DamagedError(Error, ValueError):
    """A file or an array breaks the rules of its format, or holds nothing."""

    status = lib.SSK_DAMAGED


class UnsupportedError(Error, ValueError):
    """The input may be sound, but its format, version or size is beyond this release."""

    status = lib.SSK_UNSUPPORTED


class NoMemoryError(Error, MemoryError):
    """An allocation failed, or the work does not fit the option `memory`."""

    status = lib.SSK_NO_MEMORY


class DivergedError(Error, ArithmeticError):
    """A loss or a descriptor is not finite."""

    status = lib.SSK_DIVERGED


class CancelledError(Error):
    """The work was interrupted."""

    status = lib.SSK_CANCELLED


class SkippedWarning(UserWarning):
    """A call has left files out. `messages` has a line for each."""

    messages: list[str]


_BY_STATUS = {kind.status: kind for kind in Error.__subclasses__()}


def error_for(status: int, message: str) -> Error:
    return _BY_STATUS.get(status, Error)(message)


def check(status: int) -> None:
    """Call it on the thread that got the status."""
    if status:
        raise error_for(status, os.fsdecode(ffi.string(lib.ssk_last_error())))


def printable(text: str) -> str:
    """Escapes control characters, and the bytes of a file's name that are no text."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def warn_of_skipped(messages: list[str]) -> None:
    others = f", and {len(messages) - 1} more" if len(messages) > 1 else ""
    warning = SkippedWarning(f"skipped {printable(messages[0])}{others}")
    warning.messages = messages
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
