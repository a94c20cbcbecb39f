"""YAML as a tree of text that knows its lines.

The tree is built from the parser's events, so that `no` and `1.10` stay as typed, and so that
a limit stops the reading as soon as it is passed.
"""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from numbers import Real
from pathlib import Path
from typing import Any

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import decode_file, printable, quoted

MAX_DEPTH = 20
MAX_VALUES = 100_000  # an alias counts for all that it stands for
MAX_CHARACTERS = 10_000_000  # likewise

_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
_PLAIN_TAGS = {
    f"tag:yaml.org,2002:{tag}" for tag in ("str", "int", "float", "bool", "null", "seq", "map")
}
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")


@dataclass(frozen=True)
class Node:
    """A piece of text, a list or a mapping."""

    file: str
    line: int  # 0 for a Python value, whose `file` is then the keys that lead to it
    value: "str | list[Node] | tuple[tuple[Node, Node], ...]"
    bare: bool = False  # text that had no quotes

    @property
    def place(self) -> str:
        """Where it is, to follow a noun in a message."""
        return f"on line {self.line}" if self.line else f"at {self.file}"

    def error(self, cause: str) -> GrabugeError:
        """An error that points here."""
        return GrabugeError(f"{self.file}{f':{self.line}' if self.line else ''}: {cause}")


def read_file(path: Path, file: str, most: int) -> bytes:
    """Up to `most` + 1 bytes of an ordinary file. `file` is its name in messages."""
    try:
        # Opening a FIFO can block, and opening a device can do anything: so look first.
        if stat.S_ISREG(mode := path.stat().st_mode):
            with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as stream:
                return stream.read(most + 1) or b""
    except OSError as error:
        raise GrabugeError(f"{file}: can't be read: {error.strerror}") from None
    kind = "a folder" if stat.S_ISDIR(mode) else "a pipe, a socket or a device"
    raise GrabugeError(f"{file}: this is {kind}, and not a YAML file")


def parse_document(data: bytes, file: str, most: int) -> Node:
    """The tree of a file that may hold `most` bytes."""
    import yaml

    if len(data) > most:
        raise GrabugeError(f"{file}: the file is over the limit of {most // 1024:,} KiB")
    try:
        text = decode_file(data)
    except GrabugeError as error:
        raise GrabugeError(f"{file}: {error}") from None
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise GrabugeError(f"{file}:{line}: remove the control character {printable(control[0])}")
    # Text that is copied from a web page or a word processor is laid out with no-break spaces.
    text = re.sub("(?m)^[- \xa0]+|:\xa0+", lambda gap: gap[0].replace("\xa0", " "), text)
    events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    try:
        return _tree_of_events(file, events)
    except yaml.MarkedYAMLError as error:
        raise GrabugeError(f"{file}:{_explain(error, text)}") from None
    except (ValueError, OverflowError):  # PyYAML lets these through, with no line.
        raise GrabugeError(f"{file}: an escape (\\U or %) stands for no character") from None


def _explain(error: Any, text: str) -> str:
    """The line of a syntax error, and its cause in the writer's terms where we can tell."""
    lines = text.split("\n")
    problem = printable(error.problem or "")
    unclosed = "end of stream" in problem or "expected '" in problem
    mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
    number = min(mark.line, len(lines) - 1)
    line = lines[number]
    if "\t" in line[: len(line) - len(line.lstrip())]:
        return f"{number + 1}: a tab is used for indentation: YAML takes only spaces"
    if "nesting" in problem:  # The parser looks ahead, and may meet its own limit first.
        return f"{number + 1}: {_TOO_DEEP}"
    if "alias" in (error.context or ""):
        hint = 'put quotes around a value that starts with "*"'
    elif "escape" in problem or "hexdecimal" in problem:
        hint = "put a value with backslashes in single quotes"
    elif "mapping values" in problem:
        hint = 'check the indentation, and put quotes around a value that holds ": "'
    elif "expected ':'" in problem:
        hint = 'write "key: value", with a space after the colon'
    elif unclosed:
        hint = "a quote or a bracket that opens here is not closed, or a comma is missing"
    elif "cannot start any token" in problem:
        hint = 'put quotes around a value that starts with "@", "%" or "`"'
    else:
        hint = "check the indentation and the quotes"
    return f"{number + 1}: {quoted(line.strip())} is not valid YAML: {problem} ({hint})"


class _Size:
    """Counts a tree's values as they come, and refuses the first that is past a limit."""

    def __init__(self) -> None:
        self._values = self._characters = 0

    def add(self, node: Node, depth: int, here: Node) -> None:
        """Count a node that lies in `depth` others, with all that it holds. Errors point `here`."""
        value = node.value
        self._values += 1
        if isinstance(value, str):
            self._characters += len(value)
        elif depth >= MAX_DEPTH:
            raise here.error(_TOO_DEEP)
        else:
            for part in value if isinstance(value, list) else chain(*value):
                self.add(part, depth + 1, here)
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise here.error(
                f"over the limit of {MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters, with"
                " each alias counted in full"
            )


def _tree_of_events(file: str, events: Iterator[Any]) -> Node:
    import yaml

    anchors, size = dict[str, Node](), _Size()

    def read(event: Any, depth: int) -> Node:
        here = Node(file, event.start_mark.line + 1, [])
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise here.error(
                    f"no anchor {quoted(f'&{event.anchor}')} is complete before this alias"
                    ' (put quotes around a value that starts with "*")'
                )
            size.add(node := anchors[str(event.anchor)], depth, here)
            return node
        if event.tag and event.tag not in _PLAIN_TAGS:
            raise here.error(
                f"the YAML tag {quoted(event.tag)} is not allowed"
                ' (put quotes around a value that starts with "!")'
            )
        if isinstance(event, yaml.ScalarEvent):
            size.add(node := Node(file, here.line, event.value, not event.style), depth, here)
        else:
            size.add(here, depth, here)
            inner = takewhile(lambda x: not isinstance(x, yaml.CollectionEndEvent), events)
            parts = [read(x, depth + 1) for x in inner]
            is_list = isinstance(event, yaml.SequenceStartEvent)
            pairs = zip(parts[::2], parts[1::2], strict=False)
            node = Node(file, here.line, parts if is_list else tuple(pairs))
        if event.anchor:
            anchors[event.anchor] = node
        return node

    documents = (read(x, 0) for x in events if isinstance(x, yaml.NodeEvent))
    roots = list(islice((x for x in documents if x.value != ""), 2))
    if not roots:
        raise GrabugeError(f"{file}:1: the file is empty")
    for second in roots[1:]:
        raise second.error('a second YAML document starts here: remove the "---"')
    return roots[0]


def tree_of(root: object, name: str) -> Node:
    """Python values as the tree that a file gives, so that one reader checks both."""
    size, whole = _Size(), Node(name, 0, [])

    def convert(value: object, place: str, depth: int) -> Node:
        if not isinstance(value, Mapping | list | tuple):
            size.add(node := Node(place, 0, _text(value, place)), depth, whole)
            return node
        size.add(whole, depth, whole)
        if not isinstance(value, Mapping):
            items = [convert(item, f"{place}[{i}]", depth + 1) for i, item in enumerate(value)]
            return Node(place, 0, items)
        keyed = ((key, item, f"{place}[{quoted(str(key))}]") for key, item in value.items())
        pairs = ((convert(k, at, depth + 1), convert(x, at, depth + 1)) for k, x, at in keyed)
        return Node(place, 0, tuple(pairs))

    return convert(root, name, 0)


def _text(value: object, place: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, str | Real):
        return str(value)
    raise GrabugeError(
        f"{place}: a {type(value).__name__} can't be a setting:"
        " give text, a number, a list or a dict"
    )
