"""What a reader of the standings should know, in plain sentences. Long lists are cut short."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

from grabuge_arena.ratings.comparisons import Lead, Unsettled
from grabuge_arena.ratings.rows import Row
from grabuge_arena.ratings.sprt import MOST_ELO
from grabuge_arena.ratings.tally import Side
from grabuge_protocol.text import printable

_MOST = 5  # sentences of one kind, or names in one sentence
_PROBABLY = 0.75  # a smaller chance of being the stronger is "too close to call"
_MANY_FORFEITS = 0.1  # of a bot's games
_USEFUL_SWAP = 1.1  # a smaller factor isn't worth a note


def write_notes(
    rows: Sequence[Row],
    *,
    sides: Iterable[Side],
    absent: Collection[str],
    lead: Lead | None,
    unsettled: Sequence[Unsettled],
    inseparable: Sequence[tuple[str, str]],
    no_partnerships: str | None,
    swap_factor: float | None,
    selected: bool,
) -> tuple[str, ...]:
    """`rows` are in order of rank. The notes are published, so they give no cause of a failure."""
    if not any(row.games for row in rows):
        return tuple(map(printable, ["No games have been played yet.", *_statuses(rows)]))
    different = {frozenset(side) for side in sides}
    mixed = any(len(side) > 1 for side in different)
    notes = [
        *_statuses(rows),
        *_lead(lead),
        *_inseparable(different, inseparable),
        *_unsettled(unsettled),
        *_against_the_score(rows, mixed),
        *_thin_evidence(rows, absent),
    ]
    if selected:
        notes.append(
            "A final has been played, in which the contenders met each other. So compare skills, "
            "and not scores."
        )
    if mixed and (names := _decisive(rows)):
        notes.append(
            f"A side with {_listed(names, 'or')} nearly always has the same result, so those games "
            "say little about the other bots."
        )
    notes += _forfeits(rows, mixed)
    if no_partnerships and mixed:
        notes.append(f"The schedule can't show good or bad partnerships. {no_partnerships}")
    if swap_factor is not None and swap_factor >= _USEFUL_SWAP:
        notes.append(
            "Each deal is played twice, with the sides swapped, to cancel some of the luck. "
            f"Without that, it would take {swap_factor:.1f} times as many games to be this sure."
        )
    return tuple(map(printable, notes))


def anchor_warnings(rows: Sequence[Row], anchor: str) -> tuple[str, ...]:
    """Whatever makes a grade by the anchor missing or misleading."""
    own = next((row for row in rows if row.name == anchor and row.games), None)
    if own is None:
        return (printable(f"The anchor, {anchor}, has no games, so no bot has an Elo."),)
    notes = []
    if names := [row.name for row in rows if row.games and row.elo is None]:
        notes.append(
            f"There is no Elo for {_listed(names)}: these matches give no comparison with the "
            f"anchor, {anchor}. That takes other opponents or other partners."
        )
    if own.status == "benched" or own.faults > _MANY_FORFEITS * own.games:
        notes.append(
            f"The anchor, {anchor}, was benched or forfeited over a tenth of its games, so every "
            "other bot's Elo may be too high."
        )
    return tuple(map(printable, notes))


def _statuses(rows: Sequence[Row]) -> Iterator[str]:
    if stale := [row.name for row in rows if row.status == "stale"]:
        yield (
            f"{_listed(stale)} {'is' if len(stale) == 1 else 'are'} stale: the newest files don't "
            "build or start, so the figures are those of the version shown."
        )
    if benched := [row.name for row in rows if row.status == "benched"]:
        yield (
            f"{_listed(benched)} {'was' if len(benched) == 1 else 'were'} benched: taken out of "
            "play, usually for failing again and again. The games until then still count."
        )
    if in_doubt := [row.name for row in rows if row.in_doubt]:
        yield (
            f"{_listed(in_doubt)} may have changed since some of these games, so the figures may "
            "be those of earlier code. `run` and `plan` name the file."
        )


def _lead(lead: Lead | None) -> Iterator[str]:
    if lead is None:
        return
    if lead.elo == MOST_ELO:  # a perfect score has no finite Elo
        yield (
            f"{lead.name}'s score against {lead.over} is too high to turn into Elo. "
            f"The 95% interval starts at {lead.elo_low:+z.0f}."
        )
    else:
        yield (
            f"{lead.name} is {lead.elo:+z.0f} Elo against {lead.over} (95% interval: "
            f"{lead.elo_low:+z.0f} to {lead.elo_high:+z.0f}). A lead of 100 is a score of 64%."
        )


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
        if pair.chance < _PROBABLY:
            verdict = f"{pair.above} and {pair.below} are too close to call."
        else:
            verdict = (
                f"{pair.above} is probably stronger than {pair.below}, but it could still be luck."
            )
        if pair.more_deals is not None:
            verdict += f" About {_counted(pair.more_deals, 'more deal')} a match might settle it."
        yield verdict
    if len(pairs) > _MOST:
        more = _counted(len(pairs) - _MOST, "more bot")
        yield f"Further down, {more} may be ahead of the next by luck alone."


def _against_the_score(rows: Sequence[Row], mixed: bool) -> Iterator[str]:
    """The reason, for the first bot that ranks above one with a higher score."""
    for above, below in pairwise(row for row in rows if row.games):
        if (above.score or 0) < (below.score or 0):
            allowed = "opponents and partners were" if mixed else "opponents were"
            if mixed and any(row.faults for row in rows):
                allowed += ", and for who forfeited"
            yield (
                f"{above.name} ranks above {below.name} with a lower score, because skill allows "
                f"for how strong each one's {allowed}."
            )
            return


def _forfeits(rows: Sequence[Row], mixed: bool) -> Iterator[str]:
    offenders = sorted((row for row in rows if row.faults), key=lambda row: -row.faults)
    if offenders:
        yield (
            f"{_listed([row.name for row in offenders])} forfeited "
            f"{_counted(sum(row.faults for row in rows), 'game')}. "
            "A forfeit is rated as a loss for the offender alone."
        )
    if names := [row.name for row in offenders if row.faults > _MANY_FORFEITS * row.games]:
        effect = "That is enough to move the ranks: mend the cause before you rely on them."
        if mixed:
            effect = (
                "A bot that forfeits when it is losing spares its partners those losses, so every "
                "skill here may be further off than its interval says."
            )
        their = "its" if len(names) == 1 else "their"
        yield f"{_listed(names)} forfeited over a tenth of {their} games. {effect}"


def _thin_evidence(rows: Sequence[Row], absent: Collection[str]) -> Iterator[str]:
    if names := [row.name for row in rows if not row.games and row.name not in absent]:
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
