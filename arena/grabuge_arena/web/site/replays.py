"""A deal's replays. The moves are drawn once, and each reader gets only the text that it may."""

from collections.abc import Collection
from typing import Any, NamedTuple

from grabuge_arena.analysis.review import Review, review_game
from grabuge_arena.config.dates import iso_date
from grabuge_arena.store.games import GameFacts, Games
from grabuge_arena.web.frames import game_frames
from grabuge_arena.web.site.data import data_file, packed
from grabuge_arena.web.site.deals import Deal
from grabuge_arena.web.site.redaction import redacted, seeds_of
from grabuge_protocol import read_record
from grabuge_protocol.record.model import Record

# A forfeit's own cause quotes what the bot wrote.
FAULT_PHRASES = {
    "illegal": "it made an illegal move",
    "protocol": "its reply broke the protocol",
    "timeout": "it ran out of time",
    "crash": "it crashed",
    "talk": "it conferred with its partner",
}


class StoredGame(NamedTuple):
    """What the store holds of one game."""

    text: bytes
    wire: str  # of a forfeit
    facts: GameFacts


class ReplayTask(NamedTuple):
    """One deal to draw, in any process."""

    games: list[StoredGame]
    info: bool  # whether the site shows what the bots wrote
    packs: list[str]  # the entries that want it


class Replays(NamedTuple):
    """A deal's files, and what its games show of the bots."""

    site: bytes
    packs: dict[str, bytes]
    reviews: list[Review]


def replay_task(store: Games, deal: Deal, info: bool, packs: list[str]) -> ReplayTask:
    """Read a deal from the store."""
    games = []
    for game_id, game in zip(deal.game_ids, deal.games, strict=True):
        text = store.record(game_id) or b""
        if game.offender is None:
            games.append(StoredGame(text, "", GameFacts()))
        else:
            games.append(StoredGame(text, store.forfeit(game_id)[1].wire, store.facts(game_id)))
    return ReplayTask(games, info, packs)


def draw_replays(task: ReplayTask) -> Replays:
    """Each file has two parts: the frames, which hold no text of any bot's, and the text."""
    records = [read_record(game.text, "a stored game") for game in task.games]
    reviews = list(map(review_game, records))
    frames = packed(list(map(_public_frames, records, reviews, task.games)))

    def file(bots: Collection[str], *, private: bool) -> bytes:
        texts = [_text(x, game, bots, private) for x, game in zip(records, task.games, strict=True)]
        return data_file(frames, packed(texts))

    everyone = {seat.name for seat in records[0].seats}
    site = file(everyone if task.info else (), private=False)
    return Replays(site, {name: file([name], private=True) for name in task.packs}, reviews)


def _public_frames(record: Record, review: Review, game: StoredGame) -> dict[str, Any]:
    """That a seat spoke is a fact of the game. What it said is its output."""
    frames = game_frames(record, review)
    for row, reply in zip(frames["replies"], record.replies, strict=True):
        row[4:] = [] if reply.say is None else [[], ""]
    if record.result.offender is not None:
        frames["cause"] = FAULT_PHRASES[record.result.reason]
        if record.result.reason == "timeout" and game.facts.date:
            frames["cause"] += f", at {iso_date(game.facts.date)}. {seat_times(game.facts)}"
    return frames


def _text(record: Record, game: StoredGame, bots: Collection[str], private: bool) -> dict[str, Any]:
    """The `info` and `say` of these bots, by reply. If `private`, their forfeit's cause too."""
    seats = {number for number, seat in enumerate(record.seats) if seat.name in bots}
    is_seed = seeds_of(game.text).__contains__
    talk = [
        [
            index,
            [redacted(x, is_seed) for x in reply.info],
            reply.say and redacted(reply.say, is_seed),
        ]
        for index, reply in enumerate(record.replies if seats else ())
        if reply.seat in seats and (reply.info or reply.say)
    ]
    if private and record.result.offender in seats:
        return {
            "talk": talk,
            "cause": redacted(record.cause, is_seed),
            "wire": redacted(game.wire, is_seed),
        }
    return {"talk": talk}


def seat_times(facts: GameFacts) -> str:
    """What each seat used in a game, as a sentence. Nothing, if the store doesn't know."""
    uses = [
        f"seat {seat} used {clock:.2f} s" + ("" if cpu is None else f" ({cpu:.2f} s of CPU)")
        for seat, (clock, cpu) in enumerate(zip(facts.clocks or (), facts.cpus or (), strict=False))
    ]
    return f"On the clock, {', '.join(uses)}." if uses else ""
