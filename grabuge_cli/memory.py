"""Importing under `ulimit -v` or `ulimit -d`: we look first whether there is room.

With no memory left at all, Python can lose a MemoryError and raise SystemError in its place.
NumPy's OpenBLAS reserves memory for each core. If that fails it raises no error: it ends the
process, or sends it SIGINT. So it also gets one thread.
"""

import mmap
import os
import resource
import sys

_MODULE_BYTES = 4 << 20
_NUMPY_BYTES = 128 << 20  # NumPy 2 takes 119 MiB by its first product of matrices.


def prepare_for_limit() -> None:
    """If memory is limited, have an import raise MemoryError where it wouldn't fit."""
    kinds = (resource.RLIMIT_AS, resource.RLIMIT_DATA)
    if any(resource.getrlimit(kind)[0] != resource.RLIM_INFINITY for kind in kinds):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        sys.meta_path.insert(0, _RoomForImport())


class _RoomForImport:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        size = _NUMPY_BYTES if name == "numpy" else _MODULE_BYTES
        try:
            mmap.mmap(-1, size, mmap.MAP_PRIVATE).close()
        except OSError:
            raise MemoryError from None
