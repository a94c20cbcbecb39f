"""The bot under test in one step: its processes, its games, and what went over the wire."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, NoReturn

from grabuge_arena.analysis.check.scenes import Scene, crash
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.player import BotProcess, OptionError, StartError, last_lines
from grabuge_arena.process.spawner import Ending
from grabuge_arena.referee.single import single_game_setup
from grabuge_protocol import Game
from grabuge_protocol.errors import FaultError
from grabuge_protocol.wire.clock import TimeControl
from grabuge_protocol.wire.handshake import Handshake
from grabuge_protocol.wire.messages import format_opening
from grabuge_protocol.wire.reader import LineReader
from grabuge_protocol.wire.session import Session

# A short clock keeps the check quick with bots that use their time. It never runs out.
_FIRST_CLOCK = 1000
_LEAST_CLOCK = 200
_KEPT_OUTPUT = 4000
_NOT_RUN = (126, 127)  # how a shell or the sandbox says that it can't run a command
_STOPPED = "It failed as it started. Does the command run by itself, from this folder?"


class StepFailedError(Exception):
    """What the bot did wrong, and the likely cause if it isn't the step's usual one."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause)
        self.cause, self.hint = cause, hint


class Answer(NamedTuple):
    """One of the bot's replies."""

    moves: tuple[str, ...]
    shown: int  # the milliseconds that `go` showed
    seconds: float
    at_goal: bool


class Probe:
    """Every failure is raised as StepFailedError. The bot has `patience` seconds for anything.

    `table` holds the rules that every game must have, by name.
    """

    _bot: BotProcess

    def __init__(
        self, launcher: BotLauncher, spec: BotSpec, patience: float, table: Mapping[str, Any]
    ) -> None:
        self._launcher, self._spec, self._patience = launcher, spec, patience
        self._table = table
        self._started = False
        self._sent = bytearray()
        self._received = b""

    def start(self, options: dict[str, str] | None = None) -> Handshake:
        """Shake hands with a new process, so that no step is blamed for an earlier one."""
        self.finish()
        self._sent.clear()
        spec = replace(self._spec, options=options) if options else self._spec
        self._bot = bot = self._launcher.start(spec, self._tap)
        self._started = True
        try:
            bot.greet(self._patience)
        except StartError as error:
            refused = isinstance(error, OptionError) and not options
            if refused or (bot.ending and bot.ending.code in _NOT_RUN):
                raise
            self._not_ready(error)
        return bot.handshake

    def play(self, scene: Scene, enough: Callable[[Answer], bool] | None = None) -> list[Answer]:
        """Play a game with the present process, up to the turn of an answer that is `enough`."""
        scene = scene.at_table(self._table)
        game, seat, channel = Game(scene.rules, scene.seed), scene.seat, self._bot.channel
        readers = [LineReader() for _ in range(scene.rules.players)]
        readers[seat] = channel.reader
        session = Session(game, [TimeControl(inc=0)] * len(readers), readers)
        dressed = partial(_dressed, scene)
        seed = single_game_setup(scene.seed, scene.rules.players).bot_seeds[seat]
        channel.send(dressed(format_opening(game, seat, seed)))
        try:
            self._bot.await_ready(self._patience)
        except StartError as error:
            self._not_ready(error)
        answers: list[Answer] = []
        clock, done = _FIRST_CLOCK, False
        while not game.result:
            if game.seat != seat:
                session.request(0)
                (crash if done else scene.others)(session)
                continue
            if scene.clock:
                clock = scene.clock[min(len(answers), len(scene.clock) - 1)]
            at_goal = bool(scene.goal and scene.goal(game))
            spent = self._ask(session, dressed(session.request(clock)))
            answers.append(Answer(session.replies.last().moves, clock, spent, at_goal))
            clock = max(_LEAST_CLOCK, clock - int(1000 * spent))
            done = done or at_goal or bool(enough and enough(answers[-1]))
        channel.send(dressed(session.closing(seat)))
        return answers

    def _ask(self, session: Session, request: bytes) -> float:
        try:
            spent = self._bot.channel.exchange(request, session.receive, self._patience)
        except FaultError as fault:
            cause = self._bot.why_no_move(fault, f"within {self._patience:g} s")
            raise StepFailedError(cause) from None
        if session.cause:
            raise StepFailedError(session.cause)
        return spent

    def await_exit(self, *, say_quit: bool) -> tuple[Ending, float]:
        """Say `quit` and keep its input open, or else close that. Fails if it stays.

        Gives how it ended, and after how many seconds.
        """
        bot, grace, start = self._bot, self._patience, time.monotonic()
        if say_quit:
            try:
                bot.channel.exchange(b"quit\n", lambda _: False, grace)
            except FaultError as fault:
                grace = grace if fault.reason == "crash" else 0
        bot.end(grace)
        if bot.ending is None or bot.ending.code is None:
            raise StepFailedError(f"it was still running {self._patience:g} s later")
        return bot.ending, time.monotonic() - start

    @property
    def crashed(self) -> bool:
        """Whether the present process has ended by itself, with an error."""
        return bool(self._bot.ending and self._bot.ending.code)

    def finish(self) -> None:
        """End the present process."""
        if self._started:
            self._bot.end()

    def evidence(self) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
        """End the process. Gives the lines sent, its last output, and the end of its log."""
        self._bot.end_after_fault()
        texts = (self._sent.decode(), last_lines(self._received), self._bot.log_tail())
        sent, received, log = (tuple(text.splitlines()) for text in texts)
        return sent, received, log

    def _tap(self, direction: str, data: bytes) -> None:
        if direction == ">":
            self._sent += data
            self._received = bytes(self._bot.channel.reader.pending) if self._is_open() else b""
        elif direction == "<":
            self._received = (self._received + data)[-_KEPT_OUTPUT:]

    def _is_open(self) -> bool:
        return self._started and not self._bot.ended

    def _not_ready(self, error: StartError) -> NoReturn:
        ending = self._bot.ending
        hint = _STOPPED if ending and ending.code and not self._bot.greeted else ""
        raise StepFailedError(error.cause.replace('"startup"', "--startup"), hint) from None


def _dressed(scene: Scene, message: bytes) -> bytes:
    return "".join(f"{scene.dress(line)}\n" for line in message.decode().splitlines()).encode()
