"""Writing a single game's record to a file."""

from pathlib import Path

from grabuge_protocol import GrabugeError
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.writer import format_record


def save_record(record: Record, path: str | Path) -> None:
    """Write a record to a file."""
    save_record_text(format_record(record).encode(), path)


def save_record_text(text: bytes, path: str | Path) -> None:
    """Raises GrabugeError, naming the file: a full disk's own error doesn't."""
    try:
        with open(path, "wb") as file:
            file.write(text)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GrabugeError(f"can't write {path}: {error.strerror}") from None
