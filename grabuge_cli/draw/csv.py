"""CSV cells that a spreadsheet won't run."""

import csv
import re
import sys
from collections.abc import Iterable

from grabuge_protocol.text import printable

_SIGN = "[-=+@\uff1d\uff0b\uff0d\uff20]"
# Where the decimal mark is a comma, spreadsheets split at ";", even within our quotes.
_FORMULA_START = re.compile(f'^(?= *{_SIGN})|(?<=;)(?=[ "]*{_SIGN})')


def csv_cell(value: object) -> str:
    """Text that starts like a formula, or goes on like one after `;`, gets an apostrophe there.

    Numbers keep their sign, and None is an empty cell. Quoting is left to `csv.writer`.
    """
    if value is None:
        return ""
    if isinstance(value, int | float):
        return str(value)
    return _FORMULA_START.sub("'", printable(str(value)))


def write_csv(rows: Iterable[Iterable[object]]) -> None:
    """Print rows of such cells."""
    csv.writer(sys.stdout, lineterminator="\n").writerows(map(csv_cell, row) for row in rows)
