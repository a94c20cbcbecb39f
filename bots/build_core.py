"""Compile the core: `python bots/build_core.py`. Installing the package does the same.

It uses $CC, or else `cc`, or else the `ziglang` package. It does nothing if the build is current.
"""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
CORE = ROOT / "bots/grabuge_bots/core"
ZIG = [sys.executable, "-m", "ziglang", "cc"]

# Without contraction, floating point gives the same results in every build.
FLAGS = [
    "-std=c11",
    "-O3",
    "-Wall",
    "-Wextra",
    "-ffp-contract=off",
    "-fPIC",
    "-fno-semantic-interposition",
]
BUILDS: dict[str, list[str]] = {"portable": []}
if platform.machine().lower() in ("x86_64", "amd64"):
    BUILDS["avx2"] = ["-mavx2", "-mbmi", "-mbmi2", "-mlzcnt", "-mpopcnt"]


@cache
def system_compiler() -> list[str] | None:
    """The command of a C compiler that is installed and can build a library."""
    command = shlex.split(os.environ.get("CC") or "cc")
    with TemporaryDirectory() as folder:
        source = Path(folder, "trial.c")
        source.write_text("#include <stdlib.h>\nint f(void) { return __builtin_ctz(rand()); }\n")
        try:
            trial = [*command, "-shared", "-fPIC", str(source), "-o", f"{source}.so"]
            subprocess.run(trial, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            return None
    return command


def compile_library(target: Path, *flags: str | Path, compiler: list[str] | None = None) -> None:
    """Compile every C file of the core, and any that `flags` name, into a shared library."""
    # Left alone, zig builds for this very processor, and adds debugging information.
    compiler = compiler or system_compiler() or [*ZIG, "-mcpu=baseline", "-s"]
    sources = sorted(CORE.glob("*.c"))
    command = [*compiler, *FLAGS, "-shared", "-I", CORE, *flags, *sources, "-lm", "-o", target]
    if subprocess.run(command).returncode:
        sys.exit("Grabuge's core did not compile. It needs GCC or Clang, or `pip install ziglang`.")


def build() -> Path:
    """Build the core if need be, and return the folder of the build."""
    sys.path.append(str(ROOT / "protocol"))  # These two import it, and it may not be installed yet.
    folder = Path(run_path(str(CORE / "library.py"))["built_folder"]())
    read_weights = run_path(str(CORE / "weights.py"))["read_weights"]
    sys.path.pop()
    if all((folder / f"{name}.so").exists() for name in BUILDS):
        return folder
    with TemporaryDirectory(dir=CORE, prefix="built-") as scratch, ThreadPoolExecutor() as pool:
        new = Path(scratch, "built", folder.name)
        new.mkdir(parents=True)
        list(pool.map(lambda name: compile_library(new / f"{name}.so", *BUILDS[name]), BUILDS))
        for path in CORE.glob("*.npz"):
            (new / f"{path.stem}.numbers").write_bytes(read_weights(path, (1, 2, 3)))
        shutil.rmtree(folder.parent, ignore_errors=True)
        new.parent.rename(folder.parent)
    return folder


if __name__ == "__main__":
    build()
