"""Programs beyond Python that some tests need."""

import os
import shutil

import pytest


def needs(*programs):
    """Skip a test where a program is missing, except in CI, where it must run."""
    missing = [program for program in programs if not shutil.which(program)]
    skip = bool(missing) and not os.environ.get("CI")
    return pytest.mark.skipif(skip, reason=f"needs {', '.join(missing)}")
