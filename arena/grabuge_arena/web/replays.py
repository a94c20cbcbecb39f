"""Replays. A game's moves are drawn once, and each reader gets only the words that it may see."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from grabuge_arena.analysis.review import Review, review_game
from grabuge_arena.config.dates import iso_date
from grabuge_arena.store.games import GameFacts, Games
from grabuge_arena.web.deals import Deal
from grabuge_arena.web.frames import effects, game_frames, side_name
from grabuge_arena.web.page import packed, render_page
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.reader import read_stored_record

STYLES = ("page.css", "viewer.css", "table.css")
SCRIPTS = ("dom.js", "data.js", "tape.js", "table.js", "commentary.js", "viewer.js")

# What anyone may know of a forfeit, whose own cause quotes what the bot wrote.
_FAULTS = {
    "illegal": "it made an illegal move",
    "protocol": "its reply broke the protocol",
    "timeout": "it ran out of time",
    "crash": "it crashed",
    "talk": "it conferred with its partner",
}
_MOST_EVIDENCE = 3000  # characters of a cause, and of a wire

_RECORD_SEED = re.compile(rb"^(?:game id \S+ deal \S+|seat \d+) seed (\d+)", re.MULTILINE)
_NEWGAME_SEED = re.compile(r"(newgame players .{0,200}?\bseed )\d+")
_HEARD = re.compile(r"(\bheard \d ).*")
_NUMBER = re.compile(r"\d{5,}")  # A shorter one is far likelier to be no seed.


class Reader(NamedTuple):
    """What a page may show of the bots' own words."""

    talk: bool = False  # `info` and `say`
    wire: bool = False  # a forfeit's cause and last traffic
    own: str | None = None  # the one bot that those apply to


class StoredGame(NamedTuple):
    """What the store holds of one game."""

    text: bytes
    labels: Sequence[str]  # by seat
    wire: str = ""  # of a forfeit
    facts: GameFacts = GameFacts()  # of a forfeit


class ReplayTask(NamedTuple):
    """One deal to draw, in any process."""

    games: list[StoredGame]
    readers: Sequence[Reader]
    review: bool  # whether to find its moments and its luck


class Replays(NamedTuple):
    """A deal's data for each reader, and what its games show of the bots."""

    data: Mapping[Reader, str]
    reviews: list[Review]


def replay_page(record: Record) -> bytes:
    """The viewer alone, with the whole of this game."""
    game = game_frames(record, review_game(record).moments) | {"cause": record.cause}
    game["talk"] = _talk(record, range(len(record.seats)), str)
    return render_page(
        "replay.html",
        STYLES,
        (*SCRIPTS, "replay.js"),
        title=f"{side_name(record, 0)} v {side_name(record, 1)}",
        record=record,
        files={"effects": packed_effects(record.rules.players), "game": packed(game)},
    )


@cache
def packed_effects(players: int) -> str:
    """What every page with a viewer holds."""
    return packed(effects(players))


def replay_task(store: Games, deal: Deal, readers: Sequence[Reader], review: bool) -> ReplayTask:
    """Read a deal from the store."""
    games = []
    for game_id, summary in zip(deal.game_ids, deal.games, strict=True):
        game = StoredGame(store.record(game_id) or b"", summary.seats)
        if summary.offender is not None:
            game = game._replace(wire=store.forfeit(game_id)[1].wire, facts=store.facts(game_id))
        games.append(game)
    return ReplayTask(games, readers, review)


def draw_replays(task: ReplayTask) -> Replays:
    """A reader's data has two parts: the frames, which all share, and the bots' words."""
    records, reviews, frames = [], [], []
    for game in task.games:
        record = read_stored_record(game.text, "a stored game")
        seats = (x._replace(name=label) for x, label in zip(record.seats, game.labels, strict=True))
        records.append(record := record._replace(seats=tuple(seats)))
        reviews += [review_game(record)] if task.review else []
        frames.append(game_frames(record, reviews[-1].moments if task.review else None))
    shared, data = packed(frames), {}
    for reader in task.readers:
        words = [_words(x, game, reader) for x, game in zip(records, task.games, strict=True)]
        data[reader] = f"{shared} {packed(words)}"
    return Replays(data, reviews)


def _words(record: Record, game: StoredGame, reader: Reader) -> dict[str, Any]:
    seats = [seat for seat, label in enumerate(game.labels) if reader.own in (None, label)]
    is_seed = seeds_of(game.text).__contains__
    words: dict[str, Any] = {"talk": []}
    if b"\nsay" in game.text or (reader.talk and b"\ninfo" in game.text):
        words["talk"] = _talk(record, seats * reader.talk, lambda text: redacted(text, is_seed))
    if (offender := record.result.offender) is not None:
        words["cause"] = _FAULTS[record.result.reason]
        if reader.wire and offender in seats:
            words["cause"] += ": " + redacted(record.cause, is_seed)[:_MOST_EVIDENCE]
            words["wire"] = redacted(game.wire, is_seed)[-_MOST_EVIDENCE:]
        if record.result.reason == "timeout" and game.facts.date:
            words["times"] = f"It was played at {iso_date(game.facts.date)}. {times(game.facts)}"
    return words


def _talk(record: Record, seats: Sequence[int], clean: Callable[[str], str]) -> list[Any]:
    """These seats' `info` and `say`, by move. That any other spoke is a fact of the game."""
    talk, made = [], 0
    for _, seat, _, moves, info, say in record.replies:
        if seat in seats and (info or say):
            talk.append([made, list(map(clean, info)), say and clean(say)])
        elif say is not None:
            talk.append([made, [], ""])
        made += len(moves) or 1
    return talk


def times(facts: GameFacts) -> str:
    """What each seat used in a game, as a sentence. Nothing, if the store doesn't know."""
    uses = [
        f"seat {seat} used {clock:.2f} s" + ("" if cpu is None else f" ({cpu:.2f} s of CPU)")
        for seat, (clock, cpu) in enumerate(zip(facts.clocks or (), facts.cpus or (), strict=False))
    ]
    return f"On the clock, {', '.join(uses)}." if uses else ""


def seeds_of(record: bytes) -> set[str]:
    """The seeds of a record's deal and seats."""
    return {seed.decode() for seed in _RECORD_SEED.findall(record.partition(b"\nturn ")[0])}


def redacted(text: str, is_seed: Callable[[str], bool]) -> str:
    """A bot's text, less what it was only told: seeds, and the words of any `heard` line."""
    text = _HEARD.sub(r"\1[words]", _NEWGAME_SEED.sub(r"\1[seed]", text))
    return _NUMBER.sub(lambda found: "[seed]" if is_seed(found[0]) else found[0], text)
