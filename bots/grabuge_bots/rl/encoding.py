"""A view as numbers, and moves as numbered actions.

Both count seats from the observer, so one policy can play any seat. Trained policies depend on
this layout: it must not change.
"""

from array import array
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grabuge_protocol import RANKS, Game, GrabugeError, View
from grabuge_protocol.game.cards import PILES
from grabuge_protocol.game.moves import MOVES

Observation = dict[str, NDArray[Any]]

ACTIONS = 97
MAX_VALUE = 16.0  # No rank has more cards than this, and the larger counts are scaled down.

_PHASES = ("penalty", "play", "discard")
_DEPTH = 3  # how many of a table pile's cards are given in order
_SHARED = 60  # the numbers that come before those of the seats
_SEAT = 1 + len(PILES) * (1 + _DEPTH) * len(RANKS)
_AHEAD = 10  # how many of a magazine's or the stock's cards the state gives in order


def observation_size(players: int) -> int:
    """The length of the `observation` vector."""
    return _SHARED + players * _SEAT


def observe(view: View, legal: Iterable[str]) -> Observation:
    """What an agent is given: `observation`, from the view alone, and `action_mask`."""
    seat, players = view.seat, view.players
    ours, theirs = view.magazines[view.team], view.magazines[1 - view.team]
    parts = [
        *map(_by_rank, (view.hand, view.centre, ours.top, theirs.top)),
        _floats(view.phase == phase for phase in _PHASES),
        _floats((ours.size / 20, theirs.size / 20, view.stock / 100)),
        _floats((min(view.turn, 1000) / 1000, view.idle)),
    ]
    for owner in (*range(seat, players), *range(seat)):
        parts += [_floats([view.hands[owner]]), *map(_pile, view.tables[owner])]
    mask = np.zeros(ACTIONS, np.int8)
    actions = _actions(seat, players)
    mask[[actions[move] for move in legal]] = 1
    return {"observation": np.frombuffer(bytearray().join(parts), np.float32), "action_mask": mask}


def _floats(numbers: Iterable[float]) -> bytes:
    return array("f", numbers).tobytes()


# A move changes one or two groups of cards, so nearly all of an observation is in these caches.
@lru_cache(4096)
def _by_rank(cards: str) -> bytes:
    return _floats(map(cards.count, RANKS))


@lru_cache(4096)
def _pile(cards: str) -> bytes:
    tops = (cards[::-1][depth : depth + 1] for depth in range(_DEPTH))
    return b"".join(map(_by_rank, (cards, *tops)))


def state_size(players: int) -> int:
    """The length of the `state` vector."""
    return observation_size(players) + players + (players + 3 * (1 + _AHEAD)) * len(RANKS)


def state(game: Game) -> NDArray[np.float32]:
    """The mover's observation, then its seat, and the cards that it can't see."""
    seat, players = game.seat, game.rules.players
    groups = [game.hands[(seat + offset) % players] for offset in range(players)]
    for cards in (game.magazines[seat % 2], game.magazines[1 - seat % 2], game.stock):
        groups += [cards, *(cards[place : place + 1] for place in range(_AHEAD))]
    counts = [cards.count(rank) for cards in groups for rank in RANKS]
    parts = observe(game.view(), ())["observation"], np.arange(players) == seat, counts
    return np.concatenate(parts, dtype=np.float32)


def action_for(view: View, move: str) -> int:
    """The action that stands for a move at this seat: the inverse of `move_for`."""
    if not isinstance(move, str) or move not in MOVES:
        raise GrabugeError(f'{move!r} is not one move, such as "m", "h7", "t2b" or "d7a"')
    kind, _, owner, _ = MOVES[move]
    if kind == "t" and (owner >= view.players or owner % 2 != view.team):
        raise GrabugeError(
            f'"{move}" has no action: seat {view.seat} has no partner in seat {owner}'
        )
    return _actions(view.seat, view.players)[move]


def move_for(view: View, action: int) -> str:
    """The move that an action stands for at this seat."""
    return _moves(view.seat, view.players)[checked_action(action)]


def checked_action(action: int) -> int:
    """The action as a Python number, if it is one of the 97."""
    if not isinstance(action, int | np.integer) and np.shape(action) == ():
        action = np.asarray(action).item()  # Libraries often give an array of no dimensions.
    if not isinstance(action, int | np.integer) or not 0 <= action < ACTIONS:
        raise GrabugeError(f"an action is a whole number from 0 to {ACTIONS - 1}, not {action!r}")
    return int(action)


@cache
def _moves(seat: int, players: int) -> tuple[str, ...]:
    # A partner that this table lacks is given seat 7, so those actions are never legal.
    owners = [(seat + offset) % players if offset < players else 7 for offset in (0, 2, 4, 6)]
    return (
        "m",
        *(f"h{rank}" for rank in RANKS),
        *(f"t{owner}{pile}" for owner in owners for pile in PILES),
        *(f"d{rank}{pile}" for rank in RANKS for pile in PILES),
        "end",
        *(f"p{rank}" for rank in RANKS),
        "decline",
    )


@cache
def _actions(seat: int, players: int) -> dict[str, int]:
    return {move: action for action, move in enumerate(_moves(seat, players))}
