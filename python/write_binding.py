"""Writes the C source of shapeseek._binding.

usage: cpp binding.h | write_binding.py OUTPUT.c
"""

import contextlib
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator

import cffi

CALLBACKS = """
extern "Python" void on_skipped(void *user, const char *message);
extern "Python" void on_epoch(void *user, const ssk_epoch *epoch);
"""


def own_lines(preprocessed: Iterable[str]) -> Iterator[str]:
    """Leaves out the system's headers, which line markers flag with a 3."""
    is_own = False
    for line in preprocessed:
        if marker := re.match(r'# \d+ ".*"([ \d]*)$', line):
            is_own = "3" not in marker[1].split()
        elif is_own:
            yield line.replace('__attribute__((visibility("default")))', "")


def main(output: str) -> None:
    ffi = cffi.FFI()
    ffi.cdef("".join(own_lines(sys.stdin)) + CALLBACKS)
    ffi.set_source("shapeseek._binding", '#include "binding.h"')
    with contextlib.redirect_stdout(io.StringIO()):
        ffi.emit_c_code(output)
    os.utime(output)  # cffi leaves a file alone that would not change


if __name__ == "__main__":
    main(sys.argv[1])
