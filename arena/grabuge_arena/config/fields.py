"""Typed values from the keys of a mapping, with errors that name the line and the cause."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, TypeVar, cast

from grabuge_arena.config.document import Node
from grabuge_arena.config.settings import SETTINGS, Kind, checked
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

T = TypeVar("T")

_UNSET = ("", "~", "null", "Null", "NULL")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
# What other match runners call our keys. The nearest spelling would mislead: "cmd" is not "cwd".
_OTHER_NAMES = {
    "bots": ("engines", "agents"),
    "command": ("cmd", "exec", "run", "path", "arg", "args", "arguments"),
    "concurrency": ("threads", "jobs", "workers", "parallel"),
    "cwd": ("dir", "directory", "folder", "workdir", "working_dir", "workingdirectory"),
    "deals": ("games", "rounds"),
    "env": ("environment",),
    "margin": ("timemargin",),
    "seed": ("srand",),
    "time": ("tc", "time_control", "clock"),
}


def suggestion(typed: str, known: Collection[str], kind: str) -> str:
    """A bracketed hint: the nearest of `known`, or else all of them."""
    by_case = {name.casefold(): name for name in known}
    if close := get_close_matches(typed[:200].casefold(), by_case, 1):
        return f"(did you mean {quoted(by_case[close[0]])}?)"
    names = list(known)
    return f"(the {kind} are {', '.join(names[:20])}{', ...' if names[20:] else ''})"


def shown(node: Node) -> str:
    """A value, for a message that refuses it."""
    if isinstance(node.value, str):
        return quoted(node.value) if node.value else "nothing"
    return "a list" if isinstance(node.value, list) else "a mapping"


def text_of(node: Node, what: str) -> str:
    """A single value, as typed."""
    if not isinstance(node.value, str):
        raise node.error(f"{what} must be a single value, not {shown(node)}")
    if _NOT_TEXT.search(node.value):
        raise node.error(f"{what} holds a character that is not text: {shown(node)}")
    return node.value


def items_of(node: Node) -> list[Node]:
    """A list's items. Any other value stands for a list of one."""
    return node.value if isinstance(node.value, list) else [node]


def pairs_of(
    node: Node, what: str, spelling: Callable[[str], str] = str
) -> dict[str, tuple[Node, Node]]:
    """A mapping's keys and values, with `<<` merged in, by the `spelling` of each key."""
    if not isinstance(node.value, tuple):
        raise node.error(f'{what} must be "key: value" pairs, not {shown(node)}')
    own: dict[str, tuple[Node, Node]] = {}
    merged: dict[str, tuple[Node, Node]] = {}
    for key, value in node.value:
        name = spelling(text_of(key, "a key"))
        if name == "<<" and key.bare:
            for source in items_of(value):
                for inherited, pair in pairs_of(source, '"<<"', spelling).items():
                    merged.setdefault(inherited, pair)
        elif name in own:
            raise key.error(f"{shown(key)} is given twice, first {own[name][0].place}")
        else:
            own[name] = key, value
    return merged | own


def key_spelling(typed: str) -> str:
    """`Turn-Limit` and `turn limit` both mean `turn_limit`."""
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


class Fields:
    """A mapping with fixed keys. A key without a value counts as absent."""

    def __init__(self, node: Node, what: str) -> None:
        self.node = node
        self.label = ""  # starts each message, as in `bot "mine": `
        self._pairs = pairs_of(node, what, key_spelling)

    def refuse_unknown(self, keys: Collection[str], misplaced: Mapping[str, str]) -> None:
        """Allow only `keys`. `misplaced` says where some others belong."""
        for name, (key, _) in self._pairs.items():
            # As in Compose files, `x-` keys are a place to keep anchors.
            if name not in keys and not name.startswith("x_"):
                hint = f"(it belongs {misplaced[name]})" if name in misplaced else ""
                meant = next((x for x in keys if name in _OTHER_NAMES.get(x, ())), name)
                hint = hint or suggestion(meant, keys, "keys")
                raise key.error(f"{self.label}unknown key {shown(key)} {hint}")

    def get(self, key: str, unset: Collection[str] = _UNSET) -> Node | None:
        """The key's value, if it has one."""
        node = self._pairs[key][1] if key in self._pairs else None
        if node and isinstance(node.value, str) and node.value in (unset if node.bare else [""]):
            return None
        return node

    def error(self, key: str, cause: str) -> GrabugeError:
        """An error that points at the key, or at the mapping if the key is absent."""
        node = self._pairs[key][0] if key in self._pairs else self.node
        return node.error(self.label + cause)

    @contextmanager
    def blaming(self, key: str, start: str = "") -> Iterator[None]:
        """A block whose GrabugeError points at the key, with `start` before its message."""
        try:
            yield
        except GrabugeError as error:
            raise self.error(key, f"{start}{error}") from None

    def text(self, key: str) -> str | None:
        """A single value, as typed."""
        node = self.get(key)
        return text_of(node, self.label + key) if node else None

    def texts(self, key: str) -> tuple[str, ...] | None:
        """One value or a list of them, as typed."""
        node = self.get(key)
        what = f"{self.label}each item of {key}"
        return tuple(text_of(item, what) for item in items_of(node)) if node else None

    def value(self, key: str, default: T, kind: Kind | None = None) -> T:
        """The key's checked value. `kind` is for a key that isn't in SETTINGS."""
        if not (node := self.get(key)):
            return default
        kind = kind or SETTINGS[key]
        if not isinstance(node.value, str):
            raise self.error(key, f"{key} must be {kind.wanted}, not {shown(node)}")
        with self.blaming(key):
            return cast(T, checked(key, node.value, kind))

    def values(self, keys: Iterable[str]) -> dict[str, Any]:
        """The checked values of those `keys` that are given and are in SETTINGS."""
        return {key: self.value(key, None) for key in keys if key in SETTINGS and self.get(key)}
