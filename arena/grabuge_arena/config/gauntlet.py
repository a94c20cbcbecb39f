"""The key `gauntlet`, and the argument that takes its place."""

from collections.abc import Iterable, Sequence

from grabuge_arena.config.bot import named_bot
from grabuge_arena.config.partners import Partners
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted


def gauntlet_bots(typed: Iterable[str], names: Sequence[str], partners: Partners) -> frozenset[str]:
    """The bots among `names` that are meant. Raises GrabugeError if one would have no match."""
    chosen = set()
    for text in typed:
        name = named_bot(text, names)
        if not isinstance(partners, str):
            own = (set(side) for side in partners if name in side)
            if not any(side.isdisjoint(other) for side in own for other in partners):
                raise GrabugeError(f'{quoted(name)} is in no match of the listed "partners"')
        chosen.add(name)
    return frozenset(chosen)
