"""A file of network weights, as the numbers that the core takes. docs/training.md has the format.

The build reads the built-in bots' files with this, so it uses only the standard library.
"""

from array import array
from ast import literal_eval
from collections.abc import Collection
from math import prod
from os import PathLike
from zipfile import ZipFile

from grabuge_protocol import GrabugeError

INPUTS_BY_FORMAT = {1: 734, 2: 1201, 3: 1436}  # Format 3 estimates luck, and can't play.
NAMES = ("weights1", "biases1", "weights2", "biases2", "weights3", "biases3")
MOST_UNITS = 1024
_MOST_BYTES = 4_000_000  # of one array


def read_weights(path: str | PathLike[str], formats: Collection[int] = (1, 2)) -> bytes:
    """The numbers for `evaluator_new`, from NumPy's .npz format."""
    try:
        with ZipFile(path) as archive:
            kind, _, data = _read_array(archive, "format")
            version = int.from_bytes(data, "little")
            if kind[1] not in "iu" or version not in formats:
                raise ValueError(f"it has format {version}, not {' or '.join(map(str, formats))}")
            kinds, shapes, parts = zip(*[_read_array(archive, name) for name in NAMES], strict=True)
        if set(kinds) != {"<i2"}:
            raise ValueError("its weights must be 16-bit whole numbers")
        inputs, first, second = INPUTS_BY_FORMAT[version], prod(shapes[1]), prod(shapes[3])
        wanted = (inputs, first), (first,), (first, second), (second,), (second,), (1,)
        if shapes != wanted or [len(part) for part in parts] != [2 * prod(each) for each in wanted]:
            raise ValueError(f"its weights don't fit the inputs of format {version}, or each other")
        if not (0 < first <= MOST_UNITS and 0 < second <= MOST_UNITS):
            raise ValueError(f"a hidden layer has from 1 to {MOST_UNITS} units")
    except Exception as error:  # A damaged archive can raise almost anything.
        raise GrabugeError(f"{path} holds no weights: {error}") from None
    return array("h", [inputs, first, second]).tobytes() + b"".join(parts)


def _read_array(archive: ZipFile, name: str) -> tuple[str, tuple[int, ...], bytes]:
    """An array's type, its shape and its bytes, row by row."""
    with archive.open(f"{name}.npy") as file:
        start = file.read(10)
        header = literal_eval(file.read(int.from_bytes(start[8:], "little")).decode())
        data = file.read(_MOST_BYTES)
    if header["fortran_order"]:
        rows = header["shape"][0]
        numbers = array("h", data)
        data = b"".join(numbers[row::rows] for row in range(min(rows, len(numbers))))
    return header["descr"], header["shape"], data
