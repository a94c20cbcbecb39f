"""Refereeing one game among seated players."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import floor, inf
from typing import NamedTuple, Protocol

from grabuge_arena.config.spec import GameSettings
from grabuge_arena.process.player import Player, StartError, last_lines
from grabuge_protocol import Game, Rules
from grabuge_protocol.errors import FaultError
from grabuge_protocol.record.model import Record, Seat
from grabuge_protocol.wire.clock import Clock, TurnTime
from grabuge_protocol.wire.messages import format_opening
from grabuge_protocol.wire.replies import Reply
from grabuge_protocol.wire.session import Session

_NANOSECOND = 1e-9  # added to each clock, so that rounding never shows 10.1 s as 10099 ms


class GameSetup(NamedTuple):
    """What tells one game from another under the same settings."""

    id: str
    deal: str
    seed: int
    bot_seeds: tuple[int, ...]


class Evidence(NamedTuple):
    """What an author needs to see of a forfeit."""

    wire: str  # the last request and what came back
    log: str  # the end of the offender's standard error


class GameWatch(Protocol):
    """Is told when the clocks run. What it does is on nobody's clock."""

    def begin(self) -> None:
        """Every seat is ready."""

    def turn(self, seat: int, clock: float) -> None:
        """The seat's clock is about to run, with this many seconds on it."""

    def end(self) -> None:
        """The game is over, and nobody has been told yet."""


def referee_game(
    settings: GameSettings,
    setup: GameSetup,
    player_for: Callable[[int], Player],
    attempts: int = 1,
    on_reply: Callable[[Reply], None] | None = None,
    watch: GameWatch | None = None,
) -> tuple[Record, Evidence | None]:
    """Play a game. `player_for` gives a seat's player, and a new one if the last has ended.

    Raises StartError once `attempts` new players in a row have failed to get ready for a seat.
    An offender is ended; the other players stay alive for another game.
    """
    game = _dealt(settings.rules, setup.seed).copy()
    players = _seat_players(game, setup, settings.startup, player_for, attempts)
    clocks = tuple(settings.clock_of(player.spec) for player in players)
    session = Session(game, clocks, [player.channel.reader for player in players])
    if watch:
        watch.begin()
    last_request, spent = _play(session, players, clocks, float(settings.margin), on_reply, watch)
    if watch:
        watch.end()
    result = game.result
    assert result is not None
    for seat, player in enumerate(players):
        player.games += 1
        if not player.ended:
            player.channel.send(session.closing(seat))
    evidence = None
    if result.offender is not None:
        offender = players[result.offender]
        if result.reason != "talk":
            offender.end_after_fault()
        wire = _marked(">", last_request) + _marked("<", offender.channel.received)
        evidence = Evidence("\n".join(wire), offender.log_tail())
    seats = tuple(
        Seat(player.spec.name, seed, player.options)
        for player, seed in zip(players, setup.bot_seeds, strict=True)
    )
    outcome = session.replies, result, session.cause, spent
    record = Record(setup.id, setup.deal, settings.rules, clocks, setup.seed, seats, *outcome)
    return record, evidence


@lru_cache(maxsize=1)  # A deal's two games come one after the other.
def _dealt(rules: Rules, seed: int) -> Game:
    return Game(rules, seed)


def _seat_players(
    game: Game, setup: GameSetup, startup: float, player_for: Callable[[int], Player], attempts: int
) -> list[Player]:
    """Get every seat to `readyok`, taking each step for all seats before waiting for any."""
    seated: dict[int, Player] = {}
    failures = [0] * game.rules.players

    def failed(seat: int, error: StartError) -> None:
        player = seated.pop(seat, None)
        failures[seat] += not (player and player.games)  # Dying between games is no failed start.
        if failures[seat] >= attempts:
            raise error

    def launch(seat: int) -> None:
        seated[seat] = player_for(seat)

    def announce(seat: int) -> None:
        if not seated[seat].greeted:
            seated[seat].greet(startup)
        seated[seat].channel.send(format_opening(game, seat, setup.bot_seeds[seat]))

    def await_ready(seat: int) -> None:
        seated[seat].await_ready(startup)

    while waiting := [seat for seat in range(game.rules.players) if seat not in seated]:
        for step in (launch, announce, await_ready):
            for seat in waiting:
                try:
                    step(seat)
                except StartError as error:
                    failed(seat, error)
            waiting = [seat for seat in waiting if seat in seated]
    return [seated[seat] for seat in range(game.rules.players)]


def _play(
    session: Session,
    players: Sequence[Player],
    clocks: Sequence[Clock],
    margin: float,
    on_reply: Callable[[Reply], None] | None,
    watch: GameWatch | None,
) -> tuple[bytes, dict[int, int]]:
    """Ask for moves until the game is over. This is the hot loop.

    Gives the last request, and the record's `spent`.
    """
    game, receive, make_request = session.game, session.receive, session.request
    banks = [each.allowance(0) / 1000 + _NANOSECOND for each in clocks]  # seconds carried over
    gains = [(each.allowance(1) - each.allowance(0)) / 1000 for each in clocks]
    fixed, spent = [isinstance(each, TurnTime) for each in clocks], {}
    while True:
        seat, turn = game.seat, game.turn
        player = players[seat]
        exchange = player.channel.exchange
        start = clock = banks[seat] + gains[seat]
        if watch:
            watch.turn(seat, clock)
        tick = inf  # below which the clock shows other milliseconds
        while game.turn == turn and not game.result:
            if clock < tick:
                shown = floor(1000.0 * clock) if clock > 0.0 else 0
                tick = shown / 1000
            request = make_request(shown)
            try:
                clock -= exchange(request, receive, clock + margin)
            except FaultError as fault:
                wait = f"in time: its clock showed {clock:.3f} s, and the margin is {margin:g} s"
                session.fault(fault.reason, player.why_no_move(fault, wait))
                clock = -margin if fault.reason == "timeout" else clock
            if on_reply:
                on_reply(session.replies.last())
        if fixed[seat]:
            spent[turn] = round(1000 * (start - clock))
        else:
            banks[seat] = clock
        player.turns += 1
        player.clock += start - clock
        if game.result:
            return request, spent


def _marked(direction: str, data: bytes) -> list[str]:
    return [f"{direction} {line}" for line in last_lines(data).split("\n") if line]
