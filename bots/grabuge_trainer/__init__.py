"""The trainer of `master`'s network. It runs in a checkout, and no wheel holds it."""

import os

# NumPy's threads would only take cores from the games. This works only before NumPy is imported.
for _library in ("OPENBLAS_NUM", "MKL_NUM", "OMP_NUM", "VECLIB_MAXIMUM"):
    os.environ[f"{_library}_THREADS"] = "1"
