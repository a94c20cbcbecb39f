"""Moves. A move is its token on the wire; these tables make reading and listing them look-ups."""

from functools import cache, lru_cache
from itertools import compress

from grabuge_protocol.game.cards import BELOW, PILES, RANKS

# token: (kind, rank, seat, pile). The parts that a kind doesn't name are "" or 0.
MOVES: dict[str, tuple[str, str, int, int]] = {
    **{word: (word, "", 0, 0) for word in ("m", "end", "decline")},
    **{kind + rank: (kind, rank, 0, 0) for kind in "hp" for rank in RANKS},
    **{f"t{seat}{PILES[pile]}": ("t", "", seat, pile) for seat in range(8) for pile in range(4)},
    **{f"d{rank}{PILES[pile]}": ("d", rank, 0, pile) for rank in RANKS for pile in range(4)},
}

# For each seat, the moves that take from its piles a to d.
TABLE_MOVES = tuple(tuple(f"t{seat}{pile}" for pile in PILES) for seat in range(8))

# From here on each move has a space before it, ready to join a `legal` line.
_HAND_PLAY = {rank: (BELOW[rank], f" h{rank}") for rank in RANKS}
_DISCARDS = {rank: "".join(f" d{rank}{pile}" for pile in PILES) for rank in RANKS}


# Some of a team's table piles: each one's place among all the piles, and its move.
TeamPiles = tuple[tuple[int, str], ...]
_TAKES = tuple(enumerate(f" {move}" for moves in TABLE_MOVES for move in moves))


@lru_cache(maxsize=1024)
def piles_in_use(filled: tuple[bool, ...]) -> tuple[TeamPiles, TeamPiles]:
    """Each team's piles that hold cards."""
    teams: tuple[list[tuple[int, str]], ...] = [], []
    for pile in compress(_TAKES, filled):
        teams[pile[0] // 4 % 2].append(pile)
    return tuple(teams[0]), tuple(teams[1])


@cache  # There are 8,568 hands, so the cache is bounded.
def hand_moves(hand: str) -> tuple[tuple[tuple[str, str], ...], str]:
    """A hand's plays, each after the centre top that it needs, and all its discards."""
    return _moves_of_ranks("".join(dict.fromkeys(hand)))


@cache  # Hands of the same ranks share their moves, which then stay in the processor's cache.
def _moves_of_ranks(ranks: str) -> tuple[tuple[tuple[str, str], ...], str]:
    plays = tuple([_HAND_PLAY[rank] for rank in ranks])
    return plays, "".join([_DISCARDS[rank] for rank in ranks])
