"""Who plays with and against whom: the keys `partners` and `gauntlet`."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Literal

from grabuge_arena.config.bot import name_key, named_bot
from grabuge_arena.config.document import Node
from grabuge_arena.config.fields import Fields, items_of, shown, suggestion, text_of
from grabuge_arena.config.settings import Kind
from grabuge_arena.config.spec import Side
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

Partners = Literal["mixed", "same"] | tuple[Side, ...]  # each side sorted

MAX_PARTNERSHIPS = 1000

_MODES: dict[str, Partners] = {"mixed": "mixed", "same": "same"}


def read_partners(fields: Fields, players: int, names: Sequence[str], complete: bool) -> Partners:
    """A mode or a list of sides. Unless `names` is `complete`, others may be broken entries'."""
    node = fields.get("partners")
    if not node or not isinstance(node.value, list):
        wanted = "mixed, same, or a list of partnerships such as [[book, mine], [greedy, random]]"
        return fields.value("partners", _MODES["mixed"], Kind(wanted, _MODES.get))
    if len(node.value) > MAX_PARTNERSHIPS:
        raise fields.error("partners", f"over the limit of {MAX_PARTNERSHIPS:,} partnerships")
    known = {name_key(name): name for name in names}

    def member(item: Node) -> str:
        typed = text_of(item, "a partner").strip()
        if complete and name_key(typed) not in known:
            hint = suggestion(typed, names, "bots")
            raise item.error(f"partners: no bot is called {shown(item)} {hint}")
        return known.get(name_key(typed), typed)

    places: dict[Side, str] = {}
    for item in node.value:
        side = tuple(sorted(map(member, items_of(item))))
        if len(side) != players // 2:
            raise item.error(
                f"with {players} players a partnership is a list of {players // 2}, not"
                f" {len(side)}: name a bot once for each seat that it fills"
            )
        if side in places:
            raise item.error(f"this partnership is listed twice, first {places[side]}")
        places[side] = item.place
    if not any(set(one).isdisjoint(other) for one, other in combinations(places, 2)):
        raise fields.error("partners", "a match needs two partnerships that share no bot")
    return tuple(places)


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
