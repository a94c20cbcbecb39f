"""`plays_like`: which bots nearly always play the same turn in the same position.

In a grading every bot has the same cards, seeds and opponents. So two bots' games are the same
until one of them plays differently, and each turn up to that one is a position that both have met.
A turn is judged by the position that it leaves, with each seat's piles in any order, so that
neither the order of the moves nor the choice of letters hides a copy.
"""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from grabuge_arena.config.kinds import is_source
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.store.copies import Copies
from grabuge_bots.starters import SEARCH_STARTERS, STARTERS, starter_sources
from grabuge_protocol import Game
from grabuge_protocol.record.model import Record

SAMPLE_DEALS = 25
# The least share of turns that are the same. Classmates who start from the same code often agree
# by themselves, while nothing but a copy of its search comes near a built-in.
LIKE_A_BUILTIN = 0.7
LIKE_A_CLASSMATE = 0.95
_LEAST_TURNS = 50

Turns = list[tuple[int, int]]  # one bot's in one game: hashes of the position before and after


class Likeness(NamedTuple):
    """How often another bot played the same turn."""

    name: str
    positions: int  # that both have met
    same: int

    def reaches(self, share: float) -> bool:
        """Whether that is at least this share of them, on enough evidence."""
        return self.same >= max(_LEAST_TURNS, share * self.positions)


def turns_of(record: Record, bot: str) -> Turns:
    """The bot's finished turns in a game."""
    game, turns = Game(record.rules, record.seed), []
    before = _position(game)
    for reply in record.replies:
        if reply.say is not None:
            game.say()
        for move in reply.moves:
            game.apply(move)
        if game.turn != reply.turn:
            after = _position(game)
            if record.seats[reply.seat].name == bot:
                turns.append((before, after))
            before = after
    return turns


def _position(game: Game) -> int:
    tables = (tuple(sorted(piles)) for piles in game.tables)
    return hash((game.turn, game.centre, game.stock, *game.hands, *game.magazines, *tables))


def compare(ours: Iterable[Turns], name: str, theirs: Iterable[Turns]) -> Likeness:
    """One bot's games against the same games of the bot `name`."""
    positions = same = 0
    for our_turns, their_turns in zip(ours, theirs, strict=False):
        for (before, after), (their_before, their_after) in zip(
            our_turns, their_turns, strict=False
        ):
            if before != their_before:
                break
            positions += 1
            same += after == their_after
    return Likeness(name, positions, same)


def likenesses(
    entries: Mapping[str, Sequence[Turns]], builtins: Mapping[str, Sequence[Turns]]
) -> dict[str, list[Likeness]]:
    """For each entry, the built-ins and then the classmates that it plays like.

    Classmates who are as close to one built-in aren't named, since that explains their likeness.
    """
    found, models = {}, {}
    for name, games in entries.items():
        compared = (compare(games, other, theirs) for other, theirs in builtins.items())
        found[name] = [x for x in compared if x.reaches(LIKE_A_BUILTIN)]
        models[name] = {x.name for x in found[name] if x.reaches(LIKE_A_CLASSMATE)}
    for one, other in combinations(entries, 2):
        likeness = compare(entries[one], other, entries[other])
        if likeness.reaches(LIKE_A_CLASSMATE) and not models[one] & models[other]:
            found[one].append(likeness)
            found[other].append(likeness._replace(name=one))
    return found


def is_untouched_starter(bot: BotSpec) -> bool:
    """Whether a stored bot has a starter's sources and no other, and runs them as that does."""
    assert bot.stored is not None
    copies = Copies(bot.stored.copies)
    files = copies.load(bot.stored.snapshot).files
    sources = {name: file for name, file in files.items() if is_source(name) and file.is_stored}
    for search, starters in enumerate((STARTERS, SEARCH_STARTERS)):
        for language, starter in starters.items():
            usual = shlex.split(starter.command), shlex.split(starter.build)
            if usual == ([*bot.command], [*bot.build]) and not bot.options:
                texts = starter_sources(language, search=bool(search))
                return sources.keys() == texts.keys() and all(
                    copies.read(sources[name].value, 2 * len(text)).splitlines()
                    == text.encode().splitlines()
                    for name, text in texts.items()
                )
    return False
