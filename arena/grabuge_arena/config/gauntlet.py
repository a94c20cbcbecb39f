"""The key `gauntlet`, and the argument that takes its place."""

from collections.abc import Iterable, Sequence

from grabuge_arena.config.bot import name_key
from grabuge_arena.config.fields import suggestion
from grabuge_arena.config.partners import Partners
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted


def gauntlet_bots(typed: Iterable[str], names: Sequence[str], partners: Partners) -> frozenset[str]:
    """The bots among `names` that are meant. Raises GrabugeError if one would have no match."""
    known = {name_key(name): name for name in names}
    chosen = set()
    for text in typed:
        if not (name := known.get(name_key(text))):
            raise GrabugeError(f"no bot is called {quoted(text)} {suggestion(text, names, 'bots')}")
        if not isinstance(partners, str):
            own = (set(side) for side in partners if name in side)
            if not any(side.isdisjoint(other) for side in own for other in partners):
                raise GrabugeError(f'{quoted(name)} is in no match of the listed "partners"')
        chosen.add(name)
    return frozenset(chosen)
