"""A league's forfeits: in brief after a run, and in full for `standings --forfeits`."""

import shlex
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from grabuge_arena.config.dates import iso_date
from grabuge_arena.referee.wording import evidence_lines, forfeit_line
from grabuge_arena.results.results import Forfeit, Results
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol.text import counted


def forfeits_in_brief(results: Results) -> Iterator[str]:
    """A count for each bot and kind of fault, with one example."""
    counts, examples = Counter[tuple[str, str]](), dict[tuple[str, str], Forfeit]()
    for forfeit in results.forfeits():
        counts[_kind(forfeit)] += 1
        examples.setdefault(_kind(forfeit), forfeit)
    source = results_source(results)
    if counts:
        yield "\nForfeits"
    for (name, reason), count in sorted(counts.items()):
        yield f"{name}: {counted(count, 'game')} ({reason}). The first:"
        yield from (f"  {line}" for line in _lines(examples[name, reason], source, in_full=True))
    if counts.total() > len(counts):
        yield f"All {counts.total():,}: grabuge-arena standings {source} --forfeits\n"


def forfeits_in_full(results: Results, bot: str | None) -> Iterator[str]:
    """Every forfeit with the command that shows it, and the first of a kind with its evidence."""
    kinds: set[tuple[str, str]] = set()
    source = results_source(results)
    for forfeit in results.forfeits(bot):
        if not kinds:
            yield "\nForfeits"
        yield from _lines(forfeit, source, in_full=_kind(forfeit) not in kinds)
        kinds.add(_kind(forfeit))


def forfeit_object(forfeit: Forfeit) -> dict[str, Any]:
    """For JSON, so no key may be renamed or dropped."""
    game, seat, cause, (wire, log), facts = forfeit
    return {
        "game": game.id,
        "bot": game.seats[seat],
        "seat": seat,
        "reason": game.reason,
        "cause": cause,
        "wire": wire,
        "log": log,
        "date": iso_date(facts.date),
        "seats": game.seats,
        "clocks": facts.clocks,
        "cpus": facts.cpus,
    }


def _kind(forfeit: Forfeit) -> tuple[str, str]:
    return forfeit.game.seats[forfeit.seat], forfeit.game.reason


def results_source(results: Results) -> str:
    """The arguments by which another command finds these results."""
    league, folder = results.league, results.folder.path
    if not (league and league.path):
        return shlex.quote(str(folder))
    usual = folder == ResultsFolder.of(league, None).path
    return shlex.join(map(str, [league.path] if usual else [league.path, "--out", folder]))


def _lines(forfeit: Forfeit, source: str, *, in_full: bool) -> Iterator[str]:
    game, seat, cause, evidence, (date, clocks, cpus, *_) = forfeit
    yield forfeit_line(seat, game.seats[seat], game.reason, cause)
    if in_full:
        yield from evidence_lines(evidence)
    if game.reason == "timeout" and date and clocks and cpus:
        yield f"  played at {datetime.fromtimestamp(date):%Y-%m-%d %H:%M:%S}, with these seconds:"
        for number, (name, clock, cpu) in enumerate(zip(game.seats, clocks, cpus, strict=True)):
            used = "" if cpu is None else f", {cpu:.2f} of CPU"
            yield f"    seat {number} ({name}): {clock:.2f} on the clock{used}"
    yield f"  grabuge-arena export {source} --game {game.id} | grabuge replay -"
