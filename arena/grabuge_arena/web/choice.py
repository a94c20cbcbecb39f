"""Which games a report lists, and which of them it can replay. All of it is bounded.

A deal's two games have the same cards, so a game is left out until the other is stored too.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import attrgetter, itemgetter

from markupsafe import Markup

from grabuge_arena.referee.summary import Summary
from grabuge_arena.results.results import Forfeit, Results
from grabuge_arena.schedule import parse_game_id
from grabuge_arena.store.games import GameFacts
from grabuge_arena.web.frames import game_frames
from grabuge_arena.web.page import script_json
from grabuge_protocol import GrabugeError
from grabuge_protocol.record.reader import read_record

MOST_LISTED = 1000
MOST_FORFEITS = 100
MOST_MOVES = 7000  # in all the replays. Every run writes a report, and moves are what it costs.
MOST_BYTES = 1_500_000  # of replays and forfeits' evidence
# Forfeits are replayed ahead of the other games only as examples, within these bounds.
_MOST_EXAMPLES = 8
_EXAMPLES_MOVES = 0.2 * MOST_MOVES
_FORFEITS_BYTES = 0.5 * MOST_BYTES  # with all the evidence
_MOST_EVIDENCE = 3000  # characters of a cause, and of a wire
_LEAST_COST = 50  # in moves, of fetching any record
_LONG_GAME = 250  # turns


@dataclass
class Choice:
    """The games of a report."""

    games: list[Summary] = field(default_factory=list)  # forfeits last
    replays: dict[str, Markup] = field(default_factory=dict)  # by id, as JSON
    evidence: dict[str, tuple[str, str]] = field(default_factory=dict)  # by id: cause and wire
    timeouts: dict[str, GameFacts] = field(default_factory=dict)  # by id
    faults: Counter[tuple[str, str]] = field(default_factory=Counter)  # all, by bot and kind


def choose_games(results: Results, ranks: Mapping[str, int]) -> Choice:
    """The first games of every match, the best bots' first, and forfeits of every kind."""
    choice = Choice()
    forfeits = _varied_forfeits(results, choice.faults)
    played_out = list(islice(_across_matches(results, ranks), MOST_LISTED - len(forfeits)))
    choice.games = played_out + [forfeit.game for forfeit in forfeits]
    choice.timeouts = {x.game.id: x.facts for x in forfeits if x.game.reason == "timeout"}
    examples = min(len(choice.faults), _MOST_EXAMPLES)
    budget = _Budget(results, choice)
    budget.allow(_EXAMPLES_MOVES, _FORFEITS_BYTES)
    budget.add_replays(forfeit.game for forfeit in forfeits[:examples])
    for forfeit in forfeits:
        budget.add_evidence(forfeit)
    budget.allow(MOST_MOVES - _EXAMPLES_MOVES, MOST_BYTES - _FORFEITS_BYTES)
    budget.add_replays(played_out)
    budget.add_replays(forfeit.game for forfeit in forfeits[examples:])
    return choice


class _Budget:
    """The moves and bytes that are left, and the only way to spend them."""

    def __init__(self, results: Results, choice: Choice) -> None:
        self._results, self._choice = results, choice
        self._moves = self._bytes = 0.0

    def allow(self, moves: float, size: float) -> None:
        self._moves += moves
        self._bytes += size

    def add_evidence(self, forfeit: Forfeit) -> None:
        # Not the bot's standard error, which its author never meant to publish.
        evidence = (forfeit.cause[:_MOST_EVIDENCE], forfeit.evidence.wire[-_MOST_EVIDENCE:])
        if self._take_bytes(script_json(evidence)):
            self._choice.evidence[forfeit.game.id] = evidence

    def add_replays(self, games: Iterable[Summary]) -> None:
        # Long games wait for what is left, or one of them would crowd out all the others.
        for game in sorted(games, key=lambda game: game.turns > _LONG_GAME):
            if max(game.requests, _LEAST_COST) > self._moves:
                continue
            text = self._results.record_text(game.id)
            cost = _cost(text)
            if cost > self._moves or len(text) > self._bytes:
                self._moves -= _LEAST_COST
                continue
            self._moves -= cost
            frames = script_json(game_frames(read_record(text, f"game {game.id}")))
            if self._take_bytes(frames):
                self._choice.replays[game.id] = frames

    def _take_bytes(self, text: str) -> bool:
        size = len(text.encode())
        if size > self._bytes:
            return False
        self._bytes -= size
        return True


def _cost(record: bytes) -> float:
    """The work of replaying a record, in moves, judged without reading it."""
    turns = [line for line in record.split(b"\n") if line.startswith(b"turn ")]
    # After "turn T seat S", each word is a move or a request's "@TIME".
    moves = sum(line.count(b" ") - 3 - line.count(b"@") for line in turns)
    return max(moves + record.count(b"\ninfo") / 5, _LEAST_COST)


def _varied_forfeits(results: Results, faults: Counter[tuple[str, str]]) -> list[Forfeit]:
    """Each bot's first forfeit of each kind, then its second, and so on. Counts them all."""

    def numbered() -> Iterator[tuple[int, Forfeit]]:
        for forfeit in results.forfeits():
            kind = forfeit.game.seats[forfeit.seat], forfeit.game.reason
            faults[kind] += 1
            yield faults[kind], forfeit

    first = heapq.nsmallest(MOST_FORFEITS, numbered(), key=itemgetter(0))
    return [forfeit for _, forfeit in first if _has_other_leg(results, forfeit.game)]


def _has_other_leg(results: Results, game: Summary) -> bool:
    game_id = parse_game_id(game.id)
    assert game_id is not None
    try:
        results.record_text(str(game_id._replace(leg=1 - game_id.leg)))
    except GrabugeError:
        return False
    return True


def _across_matches(results: Results, ranks: Mapping[str, int]) -> Iterator[Summary]:
    """A game of each match in turn. The matches that show a bot for the first time lead."""
    by_match: dict[str, list[Summary]] = defaultdict(list)
    # The schedule goes deal by deal across the matches, so its start has some of each.
    start = islice(_played_out(results), max(MOST_LISTED, 2 * len(results.matches)))
    for game in start:
        by_match[game.deal.partition("-")[0]].append(game)
    matches = sorted(
        by_match.values(), key=lambda games: sum(map(ranks.__getitem__, games[0].seats))
    )
    shown: set[str] = set()
    leading: list[list[Summary]] = []
    others: list[list[Summary]] = []
    for games in matches:
        (others if shown.issuperset(games[0].seats) else leading).append(games)
        shown.update(games[0].seats)
    for index in range(max(map(len, matches), default=0)):
        yield from (games[index] for games in leading + others if index < len(games))


def _played_out(results: Results) -> Iterator[Summary]:
    for _, games in groupby(results.iter_games(), attrgetter("deal")):
        if len(legs := list(games)) == 2:
            yield from (game for game in legs if game.offender is None)
