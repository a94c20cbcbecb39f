"""Programs beyond Python that some tests need."""

import os
import shutil
import subprocess

import pytest


def needs(*programs):
    """Skip a test where a program is missing, except in CI, where it must run."""
    missing = [program for program in programs if not shutil.which(program)]
    skip = bool(missing) and not os.environ.get("CI")
    return pytest.mark.skipif(skip, reason=f"needs {', '.join(missing)}")


PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def can_mount():
    command = [*PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", "/tmp"]
    return shutil.which("unshare") and not subprocess.run(command, capture_output=True).returncode


needs_mounts = pytest.mark.skipif(not can_mount(), reason="needs a private mount namespace")
