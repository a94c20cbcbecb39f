"""Everything that follows from a seed. docs/rules.md spells out the same steps.

Python's own shuffle may change between versions, and a record holds only its seed.
"""

from collections.abc import Callable
from functools import cache
from itertools import count
from struct import Struct
from typing import Any

from grabuge_protocol.game.cards import RANK_ORDER, RANKS


@cache
def _shake() -> Callable[[bytes], Any]:
    import hashlib  # Loads OpenSSL: too slow for the start of a bot, which may never shuffle.

    return hashlib.shake_256


def _stream(seed: int, label: str, size: int) -> bytes:
    stream: bytes = _shake()(f"{seed} {label}".encode()).digest(size)
    return stream


@cache
def _words(size: int) -> Struct:
    return Struct(f"<{size}I")


def derive(seed: int, label: str, bits: int) -> int:
    """A number below 2**bits that is fixed by `seed` and `label` and gives neither away."""
    return int.from_bytes(_stream(seed, label, (bits + 7) // 8), "little") % (1 << bits)


def shuffled(cards: str, seed: int, label: str, take: int | None = None) -> str:
    """Fisher-Yates from the front, stopping once the first `take` cards are settled."""
    pack = list(cards)
    size = len(pack)
    take = size if take is None else take
    i = 0  # Counting by hand is twice as fast as `enumerate` and `range` for a king's pile.
    for word in _words(take).unpack(_stream(seed, label, 4 * take)):
        j = i + word % (size - i)
        pack[i], pack[j] = pack[j], pack[i]
        i += 1  # noqa: SIM113
    return "".join(pack)[:take]


def full_pack(decks: int) -> str:
    """The unshuffled cards."""
    return RANKS * (4 * decks)


def cut_for_dealer(players: int, decks: int, seed: int) -> int:
    """Rule 3: the lowest card deals, and those tied for lowest cut again."""
    seats = list(range(players))
    rounds = count(1)
    while len(seats) > 1:
        cards = shuffled(full_pack(decks), seed, f"cut {next(rounds)}", len(seats))
        lowest = min(cards, key=RANK_ORDER.__getitem__)
        seats = [seat for seat, card in zip(seats, cards, strict=True) if card == lowest]
    return seats[0]
