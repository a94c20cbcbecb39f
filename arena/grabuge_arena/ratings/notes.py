"""What a reader of the standings should know, in plain sentences. Long lists are cut short."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from grabuge_arena.ratings.rows import Row, Unsettled
from grabuge_arena.ratings.tally import Side
from grabuge_protocol.text import printable

_MOST = 5  # sentences of one kind, or names in one sentence


def write_notes(
    rows: Sequence[Row],
    sides: Iterable[Side],
    unsettled: Sequence[Unsettled],
    inseparable: Sequence[tuple[str, str]],
    no_partnerships: str | None,
    swap_factor: float | None,
) -> tuple[str, ...]:
    if not any(row.games for row in rows):
        return ("No games have been played yet.",)
    different = {frozenset(side) for side in sides}
    notes = [
        *_inseparable(different, inseparable),
        *_unsettled(unsettled),
        *_reversed(rows),
        *_thin_evidence(rows),
    ]
    mixed = any(len(side) > 1 for side in different)
    if mixed and (names := _decisive(rows)):
        notes.append(
            f"A side with {_listed(names, 'or')} nearly always has the same result, so those games "
            "say little about the other bots."
        )
    if offenders := [row.name for row in sorted(rows, key=lambda row: -row.faults) if row.faults]:
        faults = sum(row.faults for row in rows)
        notes.append(
            f"{_listed(offenders)} forfeited {_counted(faults, 'game')}. "
            "A forfeit is rated as a loss for the offender alone."
        )
    if no_partnerships and mixed:
        notes.append(f"The schedule can't show good or bad partnerships. {no_partnerships}")
    if swap_factor is not None:
        notes.append(
            "With the sides swapped on each deal, a game was worth about "
            f"{swap_factor:.1f} games on unrelated deals."
        )
    return tuple(map(printable, notes))


def _inseparable(sides: set[frozenset[str]], pairs: Sequence[tuple[str, str]]) -> Iterator[str]:
    sides_of = defaultdict(set)
    for side in sides:
        for name in side:
            sides_of[name].add(side)
    partners = [pair for pair in pairs if sides_of[pair[0]] == sides_of[pair[1]]]
    for one, other in partners[:_MOST]:
        yield f"{one} and {other} only ever play as partners, so nothing can tell them apart."
    named = set(partners[:_MOST])
    if rest := [pair for pair in pairs if pair not in named]:
        one, other = rest[0]
        more = f", nor {_counted(len(rest) - 1, 'other pair')}" if len(rest) > 1 else ""
        yield (
            f"These matches can't separate {one} and {other}{more}, however many deals they have. "
            "That takes other opponents or other partners."
        )


def _unsettled(pairs: Sequence[Unsettled]) -> Iterator[str]:
    for pair in pairs[:_MOST]:
        if pair.more_deals is None:
            outlook = "they are too level to guess how many more deals it would take"
        else:
            outlook = f"it would take about {_counted(pair.more_deals, 'more deal')} a match"
        yield f"{pair.above} and {pair.below} can't be told apart yet: {outlook}."
    if len(pairs) > _MOST:
        more = _counted(len(pairs) - _MOST, "more bot")
        yield f"Further down, {more} can't be told from the next."


def _reversed(rows: Sequence[Row]) -> list[str]:
    return [
        f"{below.name} is very likely stronger than {above.name}, though its rating is lower: "
        "a rating depends on the number and order of games."
        for above, below in pairwise(row for row in rows if row.games)
        if above.chance_above_next is not None and above.chance_above_next <= 0.025
    ][:_MOST]


def _thin_evidence(rows: Sequence[Row]) -> Iterator[str]:
    if names := [row.name for row in rows if not row.games]:
        yield f"No games yet for {_listed(names)}."
    if names := [row.name for row in rows if 0 < row.games == row.wins]:
        yield f"{_listed(names)} won every game, so the true skill may be far above the interval."
    if names := [row.name for row in rows if 0 < row.games == row.losses]:
        yield f"{_listed(names)} lost every game, so the true skill may be far below the interval."


def _decisive(rows: Sequence[Row]) -> list[str]:
    """The bots that settle a game whoever their partners are, if they sit in many of the games."""
    names = [
        row.name for row in rows if row.games >= 50 and max(row.wins, row.losses) > 0.97 * row.games
    ]
    return names if len(names) * 5 >= sum(row.games > 0 for row in rows) else []


def _listed(names: Sequence[str], joint: str = "and") -> str:
    if len(names) > _MOST:
        names = [*names[: _MOST - 1], f"{len(names) - _MOST + 1} others"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {joint} {names[-1]}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
