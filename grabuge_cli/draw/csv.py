"""CSV cells that a spreadsheet won't run."""

from grabuge_protocol.text import printable


def csv_cell(value: object) -> str:
    """Text that starts like a formula gets a leading apostrophe. Numbers keep their sign.

    None is an empty cell. Quoting commas and quotes is left to `csv.writer`.
    """
    if value is None:
        return ""
    if isinstance(value, int | float):
        return str(value)
    text = printable(str(value))
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@\uff1d\uff0b\uff0d\uff20")) else text
