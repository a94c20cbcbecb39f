"""An entry's private pack: the site for one entry, with its own output and none of another's."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.analysis.league import MEANS, SHARES, BotAnalysis
from grabuge_arena.analysis.wording import CAVEAT, LEGEND, TITLES
from grabuge_arena.entrants.requirements import requirements_warning
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import GameId
from grabuge_arena.store.games import Games
from grabuge_arena.web.deals import Deal
from grabuge_arena.web.output import digest
from grabuge_arena.web.overview import STYLES, Overview
from grabuge_arena.web.page import render_page
from grabuge_arena.web.replays import Reader, redacted, seeds_of, times
from grabuge_arena.web.settings import bot_settings
from grabuge_protocol.text import printable

MOST_FORFEITS = 100  # shown in full, of each kind. The others have their causes in their replays.
# The marks of process/player.py and store/folder.py.
_MARK = re.compile(r"--- game (\S+), seat (\d)(?:, continued)? ---|=== build ===")

Place = tuple[str, int]  # a game's id and a seat


class ShownForfeit(NamedTuple):
    """One of the entry's own forfeits."""

    game: Summary
    version: int
    date: float | None
    cause: str
    wire: str
    log: str
    times: str


class Pack:
    """One entry's files."""

    def __init__(
        self, overview: Overview, store: Games, label: str, folder: str, deals: Sequence[Deal]
    ) -> None:
        """`folder` is its own among the packs, and `deals` are those that it played."""
        self._overview, self._results, self._store = overview, overview.results, store
        self.label, self.name, self.folder, self.deals = label, overview.names[label], folder, deals
        self.reader = Reader(talk=True, wire=True, own=label)
        self.page_file, self.log_file = f"{folder}/index.html", f"{folder}/log.html"
        self.list_file = f"{folder}/games.js"

    def files(self) -> Iterator[str]:
        """The names of all its files."""
        yield from (self.page_file, self.log_file, self.list_file)
        yield from (f"{self.folder}/{deal.file}" for deal in self.deals)

    def page(self, analysis: BotAnalysis, beside: BotAnalysis | None) -> bytes:
        """Its first page, which sets its `analysis` beside another bot's."""
        overview, results, name = self._overview, self._results, self.name
        faults: Counter[str] = Counter()
        forfeits = []
        for deal in self.deals:
            for game_id, game in zip(deal.game_ids, deal.games, strict=True):
                if game.offender is not None and game.seats[game.offender] == self.label:
                    faults[game.reason] += 1
                    if faults[game.reason] <= MOST_FORFEITS:
                        forfeits.append(self._shown(game_id, game, deal.versions[self.label]))
        feedback = overview.render(
            "feedback",
            name=self.label,
            hand_ins=overview.hand_ins.get(name, [])[::-1],
            cause=self._redacted(results.last_seen(name).cause),
            options=bot_settings(results, name) if name in results.names else "",
            use=results.time_use().get(name),
            requirements=self._requirements(),
            build=self._read(results.folder.build_log),
            faults=faults,
            forfeits=forfeits,
            analyses=list(filter(None, [analysis, beside])),
            means=MEANS,
            shares=SHARES,
            words={"titles": TITLES, "caveat": CAVEAT, "legend": LEGEND},
            redeals=[each for each in overview.redeals if self.label in each.bots],
            part=overview.bot_part(self.label, private=True),
        )
        parts = {"heading": overview.render("heading", own=self.label), "ladder": feedback}
        ladder = overview.ladder([(self.label, "games.js", "")])
        return overview.page(parts, {"ladder.js": ladder}, own=self.label, info=True)

    def _requirements(self) -> str:
        """What its last hand-in asks for, and the league's environment lacks."""
        league, folder = self._results.league, self._results.folder
        last = self._overview.hand_ins.get(self.name, [])[-1:]
        if not (league and last and (snapshot := folder.copies.find(last[0].snapshot))):
            return ""
        return requirements_warning(snapshot, folder.copies, league.search_path)

    def _shown(self, game_id: GameId, game: Summary, version: int) -> ShownForfeit:
        cause, (wire, log) = self._store.forfeit(game_id)
        facts = self._store.facts(game_id)
        texts = map(self._redacted, (cause, wire, log))
        used = times(facts) if game.reason == "timeout" else ""
        return ShownForfeit(game, version, facts.date, next(texts), next(texts), next(texts), used)

    def _redacted(self, text: str) -> str:
        """Its records are read only if the text holds a number that could be a seed."""
        return redacted(text, lambda number: number in self._seeds)

    @cached_property
    def _seeds(self) -> set[str]:
        records = (self._store.record(game) for deal in self.deals for game in deal.game_ids)
        return {seed for record in records for seed in seeds_of(record or b"")}

    def log_key(self) -> str:
        """It changes whenever `log_page` would."""
        path = self._results.folder.log(self.name)
        stat = path.stat() if path.exists() else None
        log = stat and (stat.st_size, stat.st_mtime_ns)
        return digest((self.label, self._results.title, log, [deal.key for deal in self.deals]))

    def log_page(self) -> bytes:
        """Its standard error by game, less the games that may not be shown."""
        games = {game.id: game for deal in self.deals for game in deal.games}
        sections = split_log(self._read(self._results.folder.log))
        shown = [
            (place and games[place[0]], place and place[1], self._redacted(text))
            for place, text in sections.items()
            if place is None or place[0] in games
        ]
        return render_page(
            "log.html",
            STYLES,
            (),
            title=f"The log of {self.label} in {self._results.title}",
            name=self.label,
            sections=shown,
            held=len({place[0] for place in sections if place} - games.keys()),
        )

    def _read(self, path_of: Callable[[str], Path]) -> str:
        others = {*self._results.entered, *self._results.histories} - {self.name}
        return read_log(path_of(self.name), map(path_of, others))


def read_log(path: Path, others: Iterable[Path]) -> str:
    """A file's text, with its control characters spelt out. `others` are the other entries' files.

    On a disk that ignores letter case, two entries can share a file. Neither may then see it.
    """
    if not path.exists():
        return ""
    alike = (other for other in others if other.name.lower() == path.name.lower())
    if any(other.exists() and other.samefile(path) for other in alike):
        return "This is left out: it shares a file with an entry whose name differs only in case."
    text = path.read_text(encoding="utf-8", errors="replace")
    return "\n".join(printable(line.expandtabs()) for line in text.split("\n"))


def split_log(text: str) -> dict[Place | None, str]:
    """What was logged in each game, in order, and under None all that belongs to no game."""
    lines: dict[Place | None, list[str]] = defaultdict(list)
    place = None
    for line in text.split("\n"):
        if mark := _MARK.fullmatch(line):
            place = (mark[1], int(mark[2])) if mark[1] else None
        if not (mark and place):
            lines[place].append(line)
    return {place: "\n".join(part).rstrip() for place, part in lines.items() if any(part)}
