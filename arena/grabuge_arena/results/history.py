"""Every version of every bot, rated on one scale."""

from typing import Any, NamedTuple

from grabuge_arena.config.bot import named_bot
from grabuge_arena.config.dates import iso_date
from grabuge_arena.ratings.fit import Fit
from grabuge_arena.ratings.tally import RatedGame, Tally
from grabuge_arena.results.results import Results
from grabuge_arena.results.rows import ANCHOR_KEYS
from grabuge_protocol.text import listed


class VersionRow(NamedTuple):
    """The fields are JSON keys, so none may be renamed or dropped."""

    name: str
    version: int
    current: bool  # whether its games are those of the standings
    first_played: str | None  # in ISO 8601. None if it has no game, or its first was in format 1
    changed: str | None  # what made it a new version
    digest: str | None  # None for one from before copies were kept, as is the next
    handed_in: str | None  # when the arena first saw it
    games: int = 0
    skill: float | None = None
    skill_low: float | None = None
    skill_high: float | None = None
    chance_above_previous: float | None = None  # than the bot's last earlier version with games
    lead: float | None = None  # in Elo, over the bot's current version. Below 0 if it is weaker
    lead_low: float | None = None
    lead_high: float | None = None
    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None
    chance_above_anchor: float | None = None


class VersionHistory(NamedTuple):
    """The versions by name and number, and what a reader must know of them."""

    versions: list[VersionRow]
    notes: list[str]
    anchor: str | None  # the bot whose current version is held at 25

    def to_dict(self) -> dict[str, Any]:
        """The JSON object."""
        keys = [key for key in VersionRow._fields if self.anchor or key not in ANCHOR_KEYS]
        versions = [{key: getattr(row, key) for key in keys} for row in self.versions]
        anchor = {"anchor": self.anchor} if self.anchor else {}
        return {"versions": versions, "notes": self.notes, **anchor}


def compute_history(
    results: Results, bot: str | None = None, anchor: str | None = None
) -> VersionHistory:
    """One fit to all stored games, with each version as a bot.

    `bot` only narrows the list, and an `anchor` takes the place of the league's.
    """
    histories, anchor = results.histories, results.anchor(anchor)
    names = sorted(histories) if bot is None else [named_bot(bot, histories, "`bot=`")]
    with results.store() as (catalog, games):
        players = {
            key: {name: _label(name, number) for name, number in versions.items()}
            for key, versions in catalog.match_versions().items()
        }
        if results.stored.command == "tune":  # Its trials are of other options than any version's.
            players = {x.key: players[x.key] for x in results.matches if x.key in players}
        dates = {key: date for key, date in games.first_dates().items() if key in players}
        stored = games.of_matches({key: set(x) for key, x in players.items()}, games.last_record())
        rated = (
            RatedGame(
                x.deal, tuple(map(players[id_.match].__getitem__, x.seats)), x.winner, x.offender
            )
            for id_, x in stored
        )
        labels = {_label(name, number) for name, x in histories.items() for number in x.versions}
        labels.update(label for match in players.values() for label in match.values())
        tally = Tally(labels, rated, shared=results.stored.cards == "shared")
        fit = Fit(tally, selected=bool(catalog.finals()))
    first: dict[str, float | None] = {}
    for key in sorted(dates, key=lambda key: dates[key] or 0, reverse=True):
        first |= dict.fromkeys(players[key].values(), dates[key])
    held = _label(anchor, histories[anchor].current) if anchor in histories else None
    estimates, rows = fit.estimates(held), []
    for name in names:
        previous, newest = None, _label(name, histories[name].current)
        for number, version in histories[name].versions.items():
            label = _label(name, number)
            current = number == histories[name].current and name in results.names
            row = VersionRow(
                name,
                number,
                current,
                iso_date(first.get(label)),
                version.changed,
                version.digest,
                iso_date(version.handed_in),
            )
            if label in estimates:
                row = row._replace(
                    games=fit.scores[label].games,
                    chance_above_previous=fit.chance_above(label, previous) if previous else None,
                    **estimates[label]._asdict(),
                )
                if label != newest and (lead := fit.elo(label, newest)):
                    row = row._replace(lead=lead[0], lead_low=lead[1], lead_high=lead[2])
                previous = label
            rows.append(row)
    notes = _unlinked(fit, rows)
    if anchor and held not in estimates:
        notes.append(f"The anchor, {anchor}, has no games in its current version: there is no Elo.")
    return VersionHistory(rows, notes, anchor)


def _label(name: str, number: int) -> str:
    return f"{name} version {number}"


def _unlinked(fit: Fit, rows: list[VersionRow]) -> list[str]:
    """Versions are on one scale only through the opponents that they have in common."""
    played = sorted((x for x in rows if x.games), key=lambda x: (x.current, x.games), reverse=True)
    labels = [_label(row.name, row.version) for row in played]
    if not (apart := sorted(x for x in labels if fit.chance_above(x, labels[0]) is None)):
        return []
    return [
        f"No chain of opponents links {listed(apart)} to {labels[0]}, so their skills can't be"
        " compared. Keep one bot in the league unchanged."
    ]
