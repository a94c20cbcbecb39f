"""The options that a bot declares in its handshake."""

from typing import NamedTuple, Self

from grabuge_protocol.errors import GrabugeError
from grabuge_protocol.text import printable, quoted

OptionValue = bool | int | float | str

_CHECK_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Option(NamedTuple):
    """One setting of a bot. Make one with `check`, `spin`, `real`, `combo` or `string`."""

    name: str
    type: str
    default: OptionValue
    min: float | None = None
    max: float | None = None
    choices: tuple[str, ...] = ()

    @classmethod
    def check(cls, name: str, default: bool) -> Self:
        """True or false."""
        return cls(name, "check", default)

    @classmethod
    def spin(cls, name: str, default: int, min: int, max: int) -> Self:
        """A whole number from `min` to `max`."""
        return cls(name, "spin", default, min, max)

    @classmethod
    def real(cls, name: str, default: float, min: float, max: float) -> Self:
        """Any number from `min` to `max`: the wire's type `float`."""
        return cls(name, "float", default, min, max)

    @classmethod
    def combo(cls, name: str, default: str, *choices: str) -> Self:
        """One of several words."""
        return cls(name, "combo", default, choices=tuple(dict.fromkeys((default, *choices))))

    @classmethod
    def string(cls, name: str, default: str = "") -> Self:
        """A line of text."""
        return cls(name, "string", default)


def format_option(option: Option) -> str:
    """The `option` line that declares it."""
    line = f"option name {option.name} type {option.type} default {format_value(option.default)}"
    if option.min is not None:
        line += f" min {option.min}"
    if option.max is not None:
        line += f" max {option.max}"
    return line + "".join(f" var {choice}" for choice in option.choices)


def parse_option(line: str) -> Option | None:
    """Read an `option` line, or give None if it is malformed."""
    words = line.split()
    if len(words) < 5 or words[1] != "name" or words[3] != "type":
        return None
    name, kind = words[2], words[4]
    if kind == "string":
        return Option(name, kind, "".join(line.split(None, 6)[6:]).strip())
    pairs = list(zip(words[5::2], words[6::2], strict=False))
    values = dict(pairs)
    try:
        if kind == "check":
            return Option(name, kind, _CHECK_WORDS[values["default"]])
        if kind == "combo":
            choices = tuple(value for key, value in pairs if key == "var")
            return Option(name, kind, values["default"], choices=choices) if choices else None
        number = {"spin": int, "float": float}[kind]
        low, high = (number(values[key]) if key in values else None for key in ("min", "max"))
        return Option(name, kind, number(values["default"]), low, high)
    except (KeyError, ValueError):
        return None


def format_value(value: OptionValue) -> str:
    """A value as `setoption` spells it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def parse_value(option: Option, text: str) -> OptionValue:
    """Read a value as a person typed it. Raises GrabugeError if the option doesn't allow it."""
    value = _read_value(option, text)
    if value is None:
        raise GrabugeError(f"option {describe_option(option)} can't be {quoted(text)}")
    return value


def _read_value(option: Option, text: str) -> OptionValue | None:
    if option.type == "string":
        return text if printable(text) == text else None
    if option.type == "check":
        return _CHECK_WORDS.get(text.lower())
    if option.type == "combo":
        return match_name(text, option.choices)
    try:
        number = int(text) if option.type == "spin" else float(text)
    except ValueError:
        return None
    low = float("-inf") if option.min is None else option.min
    high = float("inf") if option.max is None else option.max
    return number if low <= number <= high else None


def match_name(typed: str, names: tuple[str, ...]) -> str | None:
    """The name that was meant: itself, or the only one that differs just in letter case."""
    if typed in names:
        return typed
    alike = [name for name in names if name.lower() == typed.lower()]
    return alike[0] if len(alike) == 1 else None


def describe_option(option: Option) -> str:
    """The option and what it allows, for a message."""
    if option.type in ("spin", "float"):
        allows = "a whole number" if option.type == "spin" else "a number"
        allows += "" if option.min is None else f" from {option.min}"
        allows += "" if option.max is None else f" up to {option.max}"
    else:
        allows = {"check": "true or false", "string": "one line of text"}.get(
            option.type, " or ".join(option.choices)
        )
    return printable(f"{option.name} ({allows})")
