"""Python values as the tree that a YAML file gives, so that one reader checks both."""

import os
from collections.abc import Mapping
from itertools import count
from numbers import Real

from grabuge_arena.config.document import MAX_DEPTH, MAX_VALUES, Node
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted


def tree_of(root: object, name: str) -> Node:
    """The tree of mappings, lists, text, paths, numbers, booleans and None. `name` is its own."""
    values = count(1)

    def convert(value: object, place: str, depth: int) -> Node:
        if depth > MAX_DEPTH or next(values) > MAX_VALUES:
            raise GrabugeError(
                f"{name}: over the limit of {MAX_DEPTH} levels or {MAX_VALUES:,} values"
            )
        if isinstance(value, Mapping):
            pairs = []
            for key, item in value.items():
                inner = f"{place}[{quoted(str(key))}]"
                pairs.append((convert(key, inner, depth + 1), convert(item, inner, depth + 1)))
            return Node(place, 0, tuple(pairs))
        if isinstance(value, list | tuple):
            items = [convert(item, f"{place}[{i}]", depth + 1) for i, item in enumerate(value)]
            return Node(place, 0, items, characters=sum(item.characters for item in items))
        text = _text(value, place)
        return Node(place, 0, text, characters=len(text))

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
