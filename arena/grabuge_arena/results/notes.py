"""What a reader of the standings should know, in plain sentences.

They are published, so they give no cause of a failure. `rows` are always in order of rank.
"""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from grabuge_arena.ratings.sprt import MOST_ELO
from grabuge_arena.results.rows import Lead, Row
from grabuge_protocol.text import listed

RANKING_RULE = (
    "Bots are ranked by skill, which allows for whom each has played. Among bots with the same "
    "schedule the score decides, and equal scores share a rank."
)
EFFECT_MEANING = (
    "how much better (+) or worse (-) these bots do together than their own skills predict. At +2, "
    "they play as if each had 2 more skill. So weak bots that suit each other can have a high "
    "effect and still lose, and strong bots can win with none."
)

_MOST_CLOSE = 3  # groups of bots in the sentence on what is too close to call
_MANY_FORFEITS = 0.1  # of the anchor's games
_CLEAR_MISFIT = 4  # which doubles the intervals


def too_close(unsettled: Sequence[tuple[str, str]]) -> str | None:
    """One sentence on the neighbours whose order luck could explain, if there are any."""
    groups: list[list[str]] = []
    for above, below in unsettled:
        if not groups or groups[-1][-1] != above:
            groups.append([above])
        groups[-1].append(below)
    parts = [
        listed(group) if len(group) < 4 else f"neighbours from {group[0]} down to {group[-1]}"
        for group in groups[:_MOST_CLOSE]
    ]
    parts += ["and more further down"] * (len(groups) > _MOST_CLOSE)
    return f"Too close to call: {'; '.join(parts)}." if parts else None


def warnings(
    rows: Sequence[Row], anchor: str | None, apart: Sequence[tuple[str, str]]
) -> Iterator[str]:
    """Whatever makes the table misleading. No match compares the neighbours that are `apart`."""
    if not any(row.games for row in rows):
        yield "No games have been played yet."
    if anchor:
        yield from _anchor_warnings(rows, anchor)
    if stale := [row.name for row in rows if row.status == "stale"]:
        yield (
            f"{listed(stale)} {'is' if len(stale) == 1 else 'are'} stale: the newest files don't "
            "build or start, so the figures are those of the version shown."
        )
    if benched := [row.name for row in rows if row.status == "benched"]:
        yield (
            f"{listed(benched)} {'was' if len(benched) == 1 else 'were'} benched: taken out of "
            "play, usually for failing again and again. The games until then still count."
        )
    if apart:
        yield (
            f"These matches can't compare {listed([' with '.join(x) for x in apart], 3, 'or')}, "
            "however many deals they have. That takes other opponents or other partners."
        )


def _anchor_warnings(rows: Sequence[Row], anchor: str) -> Iterator[str]:
    own = next((row for row in rows if row.name == anchor and row.games), None)
    if own is None:
        yield f"The anchor, {anchor}, has no games, so no bot has an Elo."
        return
    if names := [row.name for row in rows if row.games and row.elo is None]:
        yield f"There is no Elo for {listed(names)}: no chain of matches leads to {anchor}."
    if own.status == "benched" or own.faults > _MANY_FORFEITS * own.games:
        yield (
            f"The anchor, {anchor}, was benched or forfeited over a tenth of its games, so every "
            "other bot's Elo may be too high."
        )


def remarks(
    rows: Sequence[Row], lead: Lead | None, absent: Container[str], misfit: float, selected: bool
) -> Iterator[str]:
    """What explains a figure that may surprise."""
    played = [row for row in rows if row.games]
    if lead:
        elo = f"{lead.elo:+z.0f}" if lead.elo < MOST_ELO else f"over {lead.elo_low:+z.0f}"
        interval = f" (95% interval: {lead.elo_low:+z.0f} to {lead.elo_high:+z.0f})"
        yield f"{lead.name} is {elo} Elo against {lead.over}{interval * (lead.elo < MOST_ELO)}."
    if selected:
        yield "The contenders met each other in a final, so compare skills, and not scores."
    elif upsets := [(a, b) for a, b in pairwise(played) if (a.score or 0) < (b.score or 0)]:
        above, below = upsets[0]
        yield (
            f"{above.name} ranks above {below.name} with a lower score, because it had "
            "stronger opponents or weaker partners."
        )
    if misfit > _CLEAR_MISFIT:
        yield (
            f"The intervals are {misfit**0.5:.1f} times as wide as luck alone would make them, "
            "because no one skill for each bot explains all the matches."
        )
    if played and (names := [x.name for x in rows if not x.games and x.name not in absent]):
        yield f"No games yet for {listed(names)}."
    if names := [row.name for row in played if row.games == row.wins]:
        yield f"{listed(names)} won every game, so the true skill may be far above the interval."
    if names := [row.name for row in played if row.games == row.losses]:
        yield f"{listed(names)} lost every game, so the true skill may be far below the interval."
