"""NumPy's threads would only take cores from the other games."""

import os


def use_one_blas_thread() -> None:
    """Works only before NumPy is imported."""
    for name in ("OPENBLAS_NUM", "MKL_NUM", "OMP_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{name}_THREADS"] = "1"
