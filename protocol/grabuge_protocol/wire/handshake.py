"""The referee's side of start-up, and of the wait for `readyok`."""

from collections.abc import Mapping

from grabuge_protocol.errors import FaultError, GrabugeError
from grabuge_protocol.text import printable, quoted
from grabuge_protocol.wire.messages import VERSION
from grabuge_protocol.wire.options import (
    Option,
    describe_option,
    format_value,
    match_name,
    parse_option,
    parse_value,
)
from grabuge_protocol.wire.reader import LineReader, tokens


class Handshake:
    """What a bot says of itself, up to `grabugeok`."""

    def __init__(self, reader: LineReader) -> None:
        self._reader = reader
        self.name = ""
        self.author = ""
        self.options: dict[str, Option] = {}
        self.malformed: list[str] = []  # `option` lines that were ignored

    def receive(self, data: bytes) -> bool:
        """Take more output. Returns whether `grabugeok` has come; raises FaultError."""
        self._reader.feed(data)
        while line := self._reader.next_line():
            word, rest = line
            if word == "id":
                key, value = (*rest.split(None, 1), "", "")[:2]
                if key in ("name", "author"):
                    setattr(self, key, printable(value))
            elif word == "option":
                if option := parse_option(f"option {rest}"):
                    self.options[option.name] = option
                else:
                    self.malformed.append(f"option {rest}")
            elif word == "grabugeok":
                if rest and tokens(rest)[0] != str(VERSION):
                    raise FaultError(
                        "protocol",
                        f"it speaks version {quoted(rest)}, and the referee speaks {VERSION}",
                    )
                self._reader.answered()
                return True
        return False

    def settings(self, wanted: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
        """The names and values to send for `wanted`. Raises GrabugeError if one isn't allowed."""
        settings = []
        for typed, text in wanted.items():
            try:
                name = match_name(typed, tuple(self.options))
                if name is None:
                    raise GrabugeError(f"it has no option {quoted(typed)}")
                settings.append((name, format_value(parse_value(self.options[name], text))))
            except GrabugeError as error:
                declared = ", ".join(map(describe_option, self.options.values())) or "no options"
                raise GrabugeError(f"{error}. It declares {declared}") from None
        return tuple(settings)


def receive_readyok(reader: LineReader, data: bytes) -> bool:
    """Take more output, dropping all before `readyok`. Returns whether that has come."""
    reader.feed(data)
    while line := reader.next_line():
        if line[0] == "readyok":
            reader.answered()
            return True
    return False
