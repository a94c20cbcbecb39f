"""Everything that follows from a seed. docs/rules.md spells out the same steps.

Python's own shuffle may change between versions, and a record holds only its seed.
"""

import struct
from itertools import count
from operator import mod

from grabuge_protocol.game.cards import RANK_ORDER, RANKS


def _stream(seed: int, label: str, size: int) -> bytes:
    import hashlib  # Loads OpenSSL: too slow for the start of a bot, which may never shuffle.

    return hashlib.shake_256(f"{seed} {label}".encode()).digest(size)


def derive(seed: int, label: str, bits: int) -> int:
    """A number below 2**bits that is fixed by `seed` and `label` and gives neither away."""
    return int.from_bytes(_stream(seed, label, (bits + 7) // 8), "little") % (1 << bits)


def shuffled(cards: str, seed: int, label: str, take: int | None = None) -> str:
    """Fisher-Yates from the front, stopping once the first `take` cards are settled."""
    pack = list(cards)
    size = len(pack)
    take = size if take is None else take
    words = struct.unpack(f"<{take}I", _stream(seed, label, 4 * take))
    for i, j in enumerate(map(mod, words, range(size, 0, -1))):
        j += i
        pack[i], pack[j] = pack[j], pack[i]
    return "".join(pack[:take])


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
