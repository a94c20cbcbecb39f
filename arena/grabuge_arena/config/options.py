"""Options that are given with a BOT argument."""

from collections.abc import Iterable, Mapping

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

GivenOptions = Mapping[str, object] | Iterable[str] | str | None


def parse_options(given: GivenOptions) -> dict[str, str]:
    """The options in a mapping, in `NAME=VALUE` or in a list of those. Raises GrabugeError.

    Only the bot's handshake can tell whether it has such options.
    """
    if isinstance(given, Mapping):
        pairs = [(str(name), str(value)) for name, value in given.items()]
    else:
        texts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        pairs = [_split(str(text)) for text in texts if text is not None]
    for name, value in pairs:
        check_option(name, value)
    return dict(pairs)


def check_option(name: str, value: str) -> None:
    """Raise GrabugeError unless they can be sent in a line."""
    if name.split() != [name] or not name.isprintable():
        raise GrabugeError(f"an option's name is one word, not {quoted(name)}")
    if printable(value) != value:
        raise GrabugeError(f"option {quoted(name)} must be one line of text")


def _split(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise GrabugeError(f"an option is written NAME=VALUE, such as Depth=3, not {quoted(text)}")
    return name.strip(), value.strip()


def merge_options(base: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """Both sets. `given` is sent last, so it also wins over a name in another letter case."""
    return {name: value for name, value in base.items() if name not in given} | dict(given)
