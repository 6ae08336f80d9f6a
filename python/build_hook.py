"""Makes a wheel of what `make install` installs.

The package is the wheel's folder `shapeseek`, and the prefix is `shapeseek/installed`. An installation
finds its parts wherever it lies. SHAPESEEK_CONFIGURE holds further options for configure.
"""

import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SITE = "/nonexistent"
PREFIX = f"{SITE}/shapeseek/installed"
UNWANTED = ("etc", "include", "lib/pkgconfig", "lib/systemd", "lib/libshapeseek.so", "share/doc")
# These go to the environment's own prefix, where `man` and the shells look.
SHARED = ("share/man", "share/bash-completion", "share/zsh")


def install(source: Path, work: Path) -> Path:
    """Returns the folder that stands for site-packages."""

    def run(*words: str | Path, folder: Path = work / "build") -> None:
        subprocess.run(
            words, cwd=folder, check=True, env={"CFLAGS": "-O2", "CXXFLAGS": "-O2"} | dict(os.environ)
        )

    (work / "build").mkdir()
    (work / "source").symlink_to(source)  # configure refuses a path with spaces
    if not (source / "configure").exists():
        run("autoreconf", "-i", folder=source)
    options = [f"--prefix={PREFIX}", f"--libdir={PREFIX}/lib", f"--with-pythondir={SITE}", "--with-python"]
    options += [f"PYTHON={sys.executable}", *shlex.split(os.environ.get("SHAPESEEK_CONFIGURE", ""))]
    run("../source/configure", "--disable-dependency-tracking", *options)
    make = ("make", f"-j{len(os.sched_getaffinity(0))}", "LIBTOOL=../source/scripts/libtool")
    run(*make)
    run(*make, "-j1", "install-strip", f"DESTDIR={work}/staged")
    return work / f"staged{SITE}"


def wanted_files(site: Path) -> Iterator[Path]:
    """A wheel has no links, so the library goes in under its soname alone."""
    prefix = site / "shapeseek/installed"
    for path in sorted(site.rglob("*")):
        is_unwanted = any(path.is_relative_to(prefix / name) for name in UNWANTED)
        if path.is_file() and not is_unwanted and not path.match("*.la") and not path.match("*.so.*.*"):
            yield path


class Hook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("Shapeseek has no editable install. Run make, and put its site-packages in PYTHONPATH.")
        self.work = tempfile.TemporaryDirectory(prefix="shapeseek-")
        site = install(Path(self.root), Path(self.work.name))
        for path in wanted_files(site):
            name = str(path.relative_to(site))
            inner = name.removeprefix("shapeseek/installed/")
            if inner.startswith(SHARED):
                build_data["shared_data"][str(path)] = inner
            else:
                build_data["force_include"][str(path.resolve())] = name
        build_data["pure_python"] = False
        build_data["tag"] = f"cp311-abi3-{sysconfig.get_platform().replace('-', '_')}"

    def finalize(self, *_: object) -> None:
        self.work.cleanup()
