"""Test vectors for another implementation of the rules: what `grabuge positions` prints.

No position is made up. Each comes from a game of random moves, played from its deal, under settings
that bring on the rare rules.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from typing import Any

from grabuge_protocol import Game, Rules
from grabuge_protocol.game.cards import HAND_SIZE
from grabuge_protocol.game.rules import DISCARD_SETTINGS, MAX_MAGAZINE, TABLE_SIZES
from grabuge_protocol.game.shuffle import derive
from grabuge_protocol.wire.position import format_position

# The kinds of move, each with its rule in docs/rules.md.
CASES = {
    "first move": 4,
    "ace": 5,
    "one of two equal piles": 5,
    "from the hand": 5,
    "from the magazine": 5,
    "from an own pile": 5,
    "from a partner's pile": 5,
    "king": 6,
    "king from the magazine": 6,
    "draw after a play": 7,
    "draw after a discard": 7,
    "draw as a turn begins": 7,
    "draw of fewer than five": 7,
    "draw of a king's cards": 7,
    "nothing to draw": 7,
    "discard": 8,
    "only discard": 8,
    "end after a discard": 8,
    "end with no hand": 9,
    "win": 10,
    "win with a king": 10,
    "idle turn": 11,
    "end of idle turns": 11,
    "gather": 11,
    "turn limit": 12,
    "draw at the turn limit": 12,
    "turn limit before a gather": 12,
    "foul": 13,
    "second say": 13,
    "talk at a table of two": 13,
    "penalty on offer": 14,
    "penalty after a draw": 14,
    "no card for the penalty": 14,
    "no penalty at a table of two": 14,
    "penalty taken": 14,
    "penalty empties the hand": 14,
    "penalty declined": 14,
    "foul loses": 14,
}

Vector = dict[str, Any]


def vectors(seed: int) -> Iterator[Vector]:
    """Vectors without end. The first `len(CASES)` have one of every case."""
    missing = set(CASES)
    for number in count():
        game_seed = derive(seed, f"positions {number}", 31)
        for case, (game, move) in _one_of_each_case(game_seed).items():
            if case in missing or not missing:
                missing.discard(case)
                yield {
                    "case": case,
                    "rule": CASES[case],
                    "rules": game.rules._asdict(),
                    "seed": game_seed,
                    **_state(game),
                    "move": move,
                    "next": _state(_after(game, move)),
                }


def _state(game: Game) -> Vector:
    return {
        "position": format_position(game.view()),
        "legal": game.legal_moves(),
        "hands": game.hands,
        "magazines": game.magazines,
        "stock": game.stock,
        "shuffles": game._shuffles,
        "moved": game._moved,
        "spoke": game._spoke,
        "result": game.result and {"winner": game.result.winner, "reason": game.result.reason},
    }


def _after(game: Game, move: str) -> Game:
    game = game.copy()
    if move == "say":
        game.say()
    else:
        game.apply(move)
    return game


def _one_of_each_case(seed: int) -> dict[str, tuple[Game, str]]:
    """Play a game, and pick at random a position and its move for each case that arises."""
    rng = Random(seed)

    def pick(choices: Sequence[Any]) -> Any:
        # Of Random's methods, only `random` promises the same numbers in every Python version.
        return choices[int(rng.random() * len(choices))]

    # A large magazine leaves a small stock, which soon runs out.
    magazine = pick((1, 2, 3, 20, 50, MAX_MAGAZINE))
    talk = pick(("penalty",) * 5 + ("forfeit",))
    rules = Rules(pick(TABLE_SIZES), magazine, pick(DISCARD_SETTINGS), 60, talk)
    game, found = Game(rules, seed), dict[str, list[tuple[Game, str]]]()
    found["first move"] = [(game, pick(game.legal_moves()))]
    while not game.result:
        legal = game.legal_moves()
        # The first legal move builds if anything does. Pure chance would rarely reach a king.
        move = "say" if rng.random() < 0.04 else legal[0] if rng.random() < 0.7 else pick(legal)
        before, game = game, _after(game, move)
        for case in _cases(before, move, game):
            found.setdefault(case, []).append((before, move))
        if (
            game.turn != before.turn
        ):  # Up to here, it is also a game in which this turn is the last.
            last = before.copy()
            last.rules = rules._replace(turn_limit=before.turn)
            for case in _cases(last, move, _after(last, move)):
                if CASES[case] == 12:
                    found.setdefault(case, []).append((last, move))
    return {case: pick(places) for case, places in found.items()}


def _cases(before: Game, move: str, after: Game) -> Iterator[str]:
    """The cases that a move shows."""
    if move == "say":
        yield _talk_case(before, after)
    elif before.phase == "penalty":
        emptied = len(before.hands[before.seat]) == 1 and before.stock
        taken = "penalty empties the hand" if emptied else "penalty taken"
        yield "penalty declined" if move == "decline" else taken
    elif move[0] in "mht":
        yield from _play_cases(before, move, after)
    else:
        yield from _discard_cases(before, move, after)
        if after.result:
            yield _limit_case(before, move, after)
        elif after.turn != before.turn:
            yield from _new_turn_cases(before, after)


def _talk_case(before: Game, after: Game) -> str:
    if before._spoke:
        return "second say"
    if before.rules.players == 2:
        return "talk at a table of two"
    return "foul loses" if after.result else "foul"


def _play_cases(before: Game, move: str, after: Game) -> Iterator[str]:
    card, drew = after.log[0][-1], "draw" in after.log[-1]
    if after.result:
        yield "win with a king" if card == "K" else "win"
        return
    if move[0] == "t":
        yield "from an own pile" if int(move[1]) == before.seat else "from a partner's pile"
    else:
        yield "from the magazine" if move == "m" else "from the hand"
    if card == "A":
        yield "ace"
    elif card == "K":
        yield "king from the magazine" if move == "m" else "king"
    elif set(before.centre) <= set(after.centre):
        yield "one of two equal piles"
    if drew and card == "K" and len(before.stock) < HAND_SIZE:
        yield "draw of a king's cards"
    elif drew:
        yield "draw of fewer than five" if len(before.stock) < HAND_SIZE else "draw after a play"
    elif move[0] == "h" and not after.hands[after.seat]:
        yield "nothing to draw"


def _discard_cases(before: Game, move: str, after: Game) -> Iterator[str]:
    hand = before.hands[before.seat]
    if move == "end" and (hand or before._moved):
        yield "end after a discard" if hand else "end with no hand"
    elif len(hand) == 1 and before.stock:
        yield "draw after a discard"
    elif len(hand) > 1:
        yield "only discard" if before.rules.discard == "one" else "discard"


def _limit_case(before: Game, move: str, after: Game) -> str:
    if move == "end" and not before._moved and before.idle + 1 == before.rules.players:
        return "turn limit before a gather"
    even, odd = map(len, after.magazines)
    return "draw at the turn limit" if even == odd else "turn limit"


def _new_turn_cases(before: Game, after: Game) -> Iterator[str]:
    drew = "draw" in after.log[-1]
    if f"{before.seat}:gather" in after.log:
        yield "gather"
    elif after.idle or before.idle:
        yield "idle turn" if after.idle else "end of idle turns"
    if after.phase == "penalty":
        yield "penalty after a draw" if drew else "penalty on offer"
    elif before._spoke and before.rules.players > 2:
        yield "no card for the penalty"
    elif before._spoke:
        yield "no penalty at a table of two"
    if drew:
        yield "draw as a turn begins"
