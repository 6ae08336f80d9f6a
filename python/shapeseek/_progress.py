"""The line that shows how far a long call has come."""

import sys
import time

SILENT_SECONDS = 0.5


class ProgressLine:
    """Draws on standard error, once a call has taken a while."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._width = 0

    @staticmethod
    def has_reader() -> bool:
        """Whether standard error is a terminal or a notebook's cell."""
        return sys.stderr is not None and (
            sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
        )

    def __call__(self, task: str, done: int, total: int) -> None:
        seconds = time.monotonic() - self._start
        if seconds >= SILENT_SECONDS:
            count = f" {done:,}/{total:,}" if total else f" {done:,}" if done else ""
            self._draw(f"{task}{count}, {seconds:.0f} s")

    def clear(self) -> None:
        if self._width:
            self._draw("")
            print(end="\r", file=sys.stderr, flush=True)

    def _draw(self, line: str) -> None:
        print(end=f"\r{line:{self._width}}", file=sys.stderr, flush=True)
        self._width = len(line)
