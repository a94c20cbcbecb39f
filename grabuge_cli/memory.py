"""Loading NumPy under `ulimit -v` or `ulimit -d`.

Its OpenBLAS reserves memory for each core. If that fails it raises no error: it ends the process,
or sends it SIGINT. So it gets one thread, and we look first whether there is room for that.
"""

import mmap
import os
import resource
import sys

_NUMPY_BYTES = 128 << 20  # NumPy 2 takes 119 MiB by its first product of matrices.


def prepare_for_limit() -> None:
    """If memory is limited, have an import of NumPy raise MemoryError where it wouldn't fit."""
    kinds = (resource.RLIMIT_AS, resource.RLIMIT_DATA)
    if any(resource.getrlimit(kind)[0] != resource.RLIM_INFINITY for kind in kinds):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        sys.meta_path.insert(0, _RoomForNumpy())


class _RoomForNumpy:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "numpy":
            try:
                mmap.mmap(-1, _NUMPY_BYTES, mmap.MAP_PRIVATE).close()
            except OSError:
                raise MemoryError from None
