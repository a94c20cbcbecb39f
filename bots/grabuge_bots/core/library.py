"""Finding and loading the compiled core. It is built with the package, and never at run time."""

import ctypes
import os
from zlib import crc32

from grabuge_protocol import GrabugeError

FOLDER = os.path.dirname(__file__)


def built_folder() -> str:
    """Where the build of today's sources is. So a build of other sources is never loaded."""
    checksum = 0
    for name in sorted(os.listdir(FOLDER)):
        if name.endswith((".c", ".h", ".npz")):
            with open(os.path.join(FOLDER, name), "rb") as file:
                checksum = crc32(file.read(), checksum)
    return os.path.join(FOLDER, "built", f"{checksum:08x}")


def load(folder: str) -> ctypes.CDLL:
    """The fastest build in `folder` that this processor can run. All give the same results."""
    try:
        portable = ctypes.CDLL(os.path.join(folder, "portable.so"))
        portable.has_avx2.restype = ctypes.c_bool
        return ctypes.CDLL(os.path.join(folder, "avx2.so")) if portable.has_avx2() else portable
    except OSError as error:
        raise GrabugeError(
            "Grabuge's compiled core is missing, or older than its sources. Install the package"
            f" again, or in a checkout run `python bots/build_core.py` ({error})"
        ) from None
