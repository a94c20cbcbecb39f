"""Every version of every bot, rated on one scale."""

from typing import Any, NamedTuple

from grabuge_arena.config.dates import iso_date
from grabuge_arena.config.league import check_names
from grabuge_arena.entrants.generated import listed
from grabuge_arena.ratings.estimates import estimate_skills
from grabuge_arena.ratings.rated_game import RatedGame
from grabuge_arena.results.results import Results


class VersionRow(NamedTuple):
    """The fields are JSON keys, so none may be renamed or dropped."""

    name: str
    version: int
    current: bool  # whether its games are those of the standings
    first_played: str | None  # in ISO 8601. None if it has no game, or its first was in format 1
    changed: str | None  # what made it a new version
    games: int
    skill: float | None
    skill_low: float | None
    skill_high: float | None


class VersionHistory(NamedTuple):
    """The versions by name and number, and what a reader must know of them."""

    versions: list[VersionRow]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """The JSON object."""
        return {"versions": [row._asdict() for row in self.versions], "notes": self.notes}


def compute_history(results: Results, bot: str | None = None) -> VersionHistory:
    """One fit to all stored games, with each version as a bot. `bot` only narrows the list."""
    histories = results.histories
    if bot is not None:
        check_names([bot], list(histories), "bot", str(results.folder.path))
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
        skills = estimate_skills(list(labels), rated, selected=bool(catalog.finals()))
    first: dict[str, float | None] = {}
    for key in sorted(dates, key=lambda key: dates[key] or 0, reverse=True):
        first |= dict.fromkeys(players[key].values(), dates[key])
    rows = [
        VersionRow(
            name,
            number,
            number == history.current and name in results.names,
            iso_date(first.get(_label(name, number))),
            version.changed,
            *skills[_label(name, number)],
        )
        for name, history in sorted(histories.items())
        for number, version in history.versions.items()
        if bot in (None, name)
    ]
    return VersionHistory(rows, _unlinked([set(players[key].values()) for key in dates], rows))


def _label(name: str, number: int) -> str:
    return f"{name} version {number}"


def _unlinked(matches: list[set[str]], rows: list[VersionRow]) -> list[str]:
    """Versions are on one scale only through the opponents that they have in common."""
    group_of: dict[str, set[str]] = {}
    for match in matches:
        groups = sorted((group_of.setdefault(x, {x}) for x in match), key=len, reverse=True)
        for group in groups[1:]:
            if group is not groups[0]:
                groups[0].update(group)
                group_of |= dict.fromkeys(group, groups[0])
    played = [row for row in rows if row.games]
    if not played:
        return []
    newest = max(played, key=lambda row: (row.current, row.games))
    linked = group_of[_label(newest.name, newest.version)]
    labels = (_label(row.name, row.version) for row in played)
    if not (apart := [label for label in labels if label not in linked]):
        return []
    return [
        f"No chain of opponents links {listed(apart)} to {_label(newest.name, newest.version)},"
        " so their skills can't be compared. Keep one bot in the league unchanged."
    ]
