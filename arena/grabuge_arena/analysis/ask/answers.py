"""A bot's reply to each position, judged as the referee would judge it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from grabuge_arena.analysis.ask.positions import Question
from grabuge_arena.config.spec import GameSettings
from grabuge_arena.process.player import Player
from grabuge_protocol import Game
from grabuge_protocol.errors import FaultError
from grabuge_protocol.wire.messages import GameOver, format_gameover, format_opening
from grabuge_protocol.wire.session import Session


class Answer(NamedTuple):
    """What came of one question."""

    question: Question
    reply: tuple[str, ...]  # the moves that the referee would make
    info: tuple[str, ...]
    fault: str | None  # its kind and its cause
    log: str  # after a fault, the end of the bot's standard error


def answer_all(
    questions: Iterable[Question], start: Callable[[], Player], settings: GameSettings, seed: int
) -> Iterator[Answer]:
    """Ask each as the first request of a game. `start` is called again after a fault.

    Raises StartError if the bot can't get ready.
    """
    bot = None
    for question in questions:
        if bot is None or bot.ended:
            bot = start()
            bot.greet(settings.startup)
        game = question.game.copy()
        bot.channel.send(format_opening(game, game.seat, seed))
        bot.await_ready(settings.startup)
        session = _ask(bot, game, settings)
        fault, log = None, ""
        if game.result and game.result.offender is not None:
            bot.end_after_fault()
            fault, log = f"{game.result.reason}: {session.cause}", bot.log_tail()
        else:  # The protocol has no word for a game that is abandoned.
            even, odd = question.game.view().magazines
            ending = GameOver("draw", "limit", (even.size, odd.size))
            bot.channel.send(f"{format_gameover(ending)}\n".encode())
        reply = session.replies.last()
        yield Answer(question, reply.moves, reply.info, fault, log)


def _ask(bot: Player, game: Game, settings: GameSettings) -> Session:
    players, own = game.rules.players, settings.clock_of(bot.spec)
    session = Session(game, [own] * players, [bot.channel.reader] * players)
    clock = own.allowance(1)
    try:
        bot.channel.exchange(
            session.request(clock), session.receive, clock / 1000 + settings.margin
        )
    except FaultError as fault:
        session.fault(fault.reason, bot.why_no_move(fault, f"in {clock / 1000:g} s"))
    return session
