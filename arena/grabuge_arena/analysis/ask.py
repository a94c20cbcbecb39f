"""`grabuge ask`: positions, which a person may have typed, and a bot's reply to each."""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from grabuge_arena.config.spec import GameSettings
from grabuge_arena.process.player import Player
from grabuge_bots.kit.hidden import check_position
from grabuge_protocol import RANKS, Game, GrabugeError, Rules, View, parse_position
from grabuge_protocol.errors import FaultError
from grabuge_protocol.game.cards import centre_cards
from grabuge_protocol.game.rules import TABLE_SIZES
from grabuge_protocol.record.writer import MAGIC
from grabuge_protocol.text import quoted
from grabuge_protocol.wire.messages import (
    GameOver,
    format_gameover,
    format_opening,
    pairs,
    parse_newgame,
)
from grabuge_protocol.wire.session import Session

MAX_LINE = 1_000_000  # characters: a line of `export --decisions` holds its `info` too

# The first words of the referee's other lines, so that a seat's whole wire can be read.
_SKIPPED = {"grabuge", "setoption", "isready", "seen", "heard", "legal", "go", "gameover", "quit"}

_NUMBER = ("[0-9]{1,6}", "a whole number")
_CARDS = f"(?:[{RANKS}]+|-)"
_MAGAZINE = f"[{RANKS}]:[0-9]{{1,6}}"
_PILES = f"{_CARDS}(?:/{_CARDS}){{3}}"
# Each key's pattern, and that in words.
_FORMS = {
    "seat": _NUMBER,
    "turn": _NUMBER,
    "phase": ("play|discard|penalty", "play, discard or penalty"),
    "hand": (_CARDS, f"cards of {RANKS}, or -"),
    "centre": (f"[{RANKS[:-1]}]+|-", f"cards of {RANKS[:-1]}, or -"),
    "magazines": (f"{_MAGAZINE},{_MAGAZINE}", "two top cards with their counts, as in 4:20,J:18"),
    "tables": (f"{_PILES}(?:,{_PILES})*", "four piles for each seat, as in 9/-/KQ/-,-/-/7/-"),
    "hands": ("[0-5](?:,[0-5])*", "a count of 0 to 5 for each seat, as in 5,3"),
    "stock": _NUMBER,
    "idle": _NUMBER,
}


class Question(NamedTuple):
    """One position to ask about."""

    where: str  # the file and the line
    position: str  # as it was written
    game: Game  # at that position. Its hidden cards are stand-ins, which no reply can turn up


def read_positions(
    file: io.BufferedReader, rules: Rules, fixed: Mapping[str, Any]
) -> Iterator[Question]:
    """Each position as it is read. Raises GrabugeError at a bad line, or if there is no position.

    A `newgame` line replaces `rules`, but for the settings in `fixed`.
    """
    text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), errors="replace")
    found = False
    for number, raw in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        where = f"{file.name}:{number}"
        try:
            line = _unwrapped(raw)
            word = (line.split() or ["#"])[0]
            if word == "newgame":
                rules = parse_newgame(line).rules
            elif word == "position":
                found = True
                yield Question(where, line, _game_at(line, rules, fixed))
            elif word == MAGIC:
                raise GrabugeError(
                    "this is a record: `grabuge replay --position` prints its positions"
                )
            elif word not in _SKIPPED and not word.startswith("#"):
                raise GrabugeError(f'{quoted(line)} is not a line that starts with "position"')
        except GrabugeError as error:
            raise GrabugeError(f"{where}: {error}") from None
    if not found:
        raise GrabugeError(
            f"{file.name} holds no position: `grabuge replay RECORD --position` prints some"
        )


def _unwrapped(line: str) -> str:
    """The line, or the `position` of the JSON object that it is."""
    if len(line) > MAX_LINE:
        raise GrabugeError(f"over {MAX_LINE:,} characters, the limit for a line")
    line = line.lstrip("\ufeff").strip()
    if not line.startswith("{"):
        return line
    try:
        position = json.loads(line).get("position")
    except (ValueError, RecursionError):
        position = None
    if not (isinstance(position, str) and position.startswith("position")):
        raise GrabugeError(f'{quoted(line)} is not a JSON object with a "position" line')
    return position


def _game_at(line: str, rules: Rules, fixed: Mapping[str, Any]) -> Game:
    _check_form(line)
    view = parse_position(line)
    if view.players not in TABLE_SIZES:
        raise GrabugeError(f"hands must list 2, 4, 6 or 8 seats, not {view.players}")
    rules = rules._replace(players=view.players)._replace(**fixed)
    check_position(view, rules)
    _check_possible(view, rules)
    hands = ["K" * size for size in view.hands]
    hands[view.seat] = view.hand
    magazines = [top.ljust(size, "K") for top, size in view.magazines]
    return Game.from_view(rules, view, hands=hands, magazines=magazines, stock="K" * view.stock)


def _check_form(line: str) -> None:
    values, keys = pairs(line), line.split()[1::2]
    for key, (pattern, form) in _FORMS.items():
        if key not in values:
            raise GrabugeError(f'the position has no "{key}", followed by {form}')
        if keys.count(key) > 1:
            raise GrabugeError(f'the position has "{key}" twice')
        if not re.fullmatch(pattern, values[key]):
            raise GrabugeError(f'"{key}" must be {form}, not {quoted(values[key])}')


def _check_possible(view: View, rules: Rules) -> None:
    """Refuse what no game could show a seat, since a bot may count on that."""
    tops = "".join(top for top, _ in view.magazines)
    shown = view.hand + centre_cards(view.centre) + "".join(map("".join, view.tables)) + tops
    [(rank, count)] = Counter(shown).most_common(1)
    pack = 4 * len(RANKS) * rules.decks
    if count > 4 * rules.decks:
        cause = f"it shows {count} cards of rank {rank}, and the pack has {4 * rules.decks}"
    elif max(view.stock, *(size for _, size in view.magazines)) > pack:
        cause = f"the stock or a magazine is larger than the pack of {pack}"
    elif not 1 <= view.turn <= rules.turn_limit:
        cause = f"turn must be from 1 to the turn limit, {rules.turn_limit}"
    elif view.idle >= view.players:
        cause = f"idle must be below {view.players}, at which the table is gathered"
    elif not view.hand and (view.stock or view.phase != "play"):
        cause = "a mover has no hand only in phase play, with an empty stock"
    elif view.phase == "discard" and rules.discard == "one":
        cause = 'there is no phase discard under "discard one"'
    else:
        return
    raise GrabugeError(f"not a position to move in: {cause}")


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
