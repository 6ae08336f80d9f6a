"""Starts the command that lies in the wheel. It is outside the package, so that NumPy is not loaded first."""

import os
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which the command would inherit
    program = os.path.join(os.path.dirname(__file__), "shapeseek", "installed", "bin", "shapeseek")
    os.execv(program, [program, *sys.argv[1:]])
