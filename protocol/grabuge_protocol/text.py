"""Text that came from a bot or a file, made safe to store and to show."""

from collections.abc import Sequence

from grabuge_protocol.errors import GrabugeError

JOINERS = "\u200c\u200d" + "".join(map(chr, range(0xE0020, 0xE0080)))  # with the tags of flags


def printable(text: str) -> str:
    """Spell out control characters, terminal escapes and line separators, as in `\\x1b`."""
    if text.isprintable():
        return text
    parts = [""]
    for char in text:
        spelt = " " if char == "\t" else ascii(char)[1:-1]
        parts.append(char if _is_text(char, parts[-1]) else spelt)
    return "".join(parts)


def _is_text(char: str, before: str) -> bool:
    """`isprintable` refuses emoji newer than Python, and the joiners within emoji or Persian."""
    if char in JOINERS:
        return not before.isascii()
    return char.isprintable() or "\U0001f000" <= char <= "\U0001faff"


def quoted(text: str, most: int = 80) -> str:
    """Quote `text` for a message, cut to about `most` characters."""
    return f'"{printable(text[:most])}{"..." if len(text) > most else ""}"'


def listed(names: Sequence[str], most: int = 5, joint: str = "and") -> str:
    """`a, b and c`, for a message. Past `most` names, the list ends as in `and 7 others`."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    return printable(f" {joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])))


def counted(count: int, noun: str) -> str:
    """`1 game` or `1,200 games`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def decode_file(data: bytes) -> str:
    """Decode a text file as editors save it: UTF-8, UTF-16 or UTF-32, with any line ending."""
    from json import detect_encoding  # here, since a bot's start-up has no use for it

    try:
        text = data.decode(detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise GrabugeError(
            f"line {line} is not {error.encoding.upper()} text: save the file as UTF-8"
        ) from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
