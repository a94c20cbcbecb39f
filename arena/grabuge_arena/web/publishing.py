"""Bringing a league's site and packs up to date, once or while a run plays."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.analysis.league import BotAnalysis
from grabuge_arena.analysis.parallel import map_with_progress
from grabuge_arena.config.league import League
from grabuge_arena.results.results import Results
from grabuge_arena.store import Store
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.web.deals import Deal, game_rows
from grabuge_arena.web.folders import pack_names, prepare_folders
from grabuge_arena.web.output import FORMAT, OutputFolder, digest, open_output
from grabuge_arena.web.overview import Overview
from grabuge_arena.web.packs import Pack
from grabuge_arena.web.page import data_file, packed
from grabuge_arena.web.replays import Reader, draw_replays, replay_task
from grabuge_arena.web.reviews import REVIEWS_FILE, KeptReviews
from grabuge_arena.workers.cores import usable_cores
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)

MOST_GAMES = 100_000  # Of a larger league, only the newest are published.

_PAGE_FILES = ("ladder.js", "index.html", "stamp.js")  # in the order in which they are written
_LATEST_FILE = "lists/latest.js"
_LATEST_DEALS = 100
_DEALS_A_PROCESS = 100  # Starting a process takes about as long as drawing this many.
_REST_SECONDS = 5.0  # the least between two updates
_REST_FACTOR = 4  # No job is given out during an update, so the rest is this many times as long.


class Published(NamedTuple):
    """What `publish` did."""

    games: int  # that the site can replay
    omitted: int  # older games, past the limit
    drawn: int  # games that were drawn by this call
    written: int  # files
    removed: int
    packs: dict[str, str]  # each entry's folder among the packs


def publish(
    results: Results,
    folder: Path,
    *,
    private: Path | None = None,
    info: bool = False,
    processes: int = 1,
) -> Published:
    """Publish the results as they now are in `folder`, and each entry's pack in `private`.

    It writes only what is new, waits for any other publisher, and may be killed at any moment.
    With `info` the site shows the bots' `info`, `say` and options. More `processes` than one import
    the program's main module. Raises GrabugeError.
    """
    prepare_folders(results.folder, results.league, folder, private)
    with ExitStack() as stack:
        site = stack.enter_context(open_output(folder, "site"))
        packs = stack.enter_context(open_output(private, "packs")) if private else None
        # Read only now, so that a publisher which has waited doesn't bring back older results.
        results = Results(results.folder, results.league)
        publisher = _Publisher(results, stack.enter_context(results.store()), site, packs, info)
        drawn = publisher.write_replays(processes)
        publisher.write_site()
        publisher.write_packs()
    outputs = [site, packs] if packs else [site]
    return Published(
        games=2 * len(publisher.deals),
        omitted=2 * (len(publisher.overview.deals) - len(publisher.deals)),
        drawn=2 * drawn,
        written=sum(x.written for x in outputs),
        removed=sum(x.removed for x in outputs),
        packs={pack.name: pack.folder for pack in publisher.packs.values()},
    )


class _Publisher:
    """What no longer belongs is removed first, and a page is written after all that it loads."""

    def __init__(
        self,
        results: Results,
        store: Store,
        site: OutputFolder,
        private: OutputFolder | None,
        info: bool,
    ) -> None:
        self.overview = overview = Overview(results, store)
        self.deals = overview.deals[: MOST_GAMES // 2]
        self._store, self._site, self._private, self._info = store.games, site, private, info
        self._played = played = overview.deals_by_bot(self.deals)
        self._lists = {_list_file(label): deals for label, deals in played.items()}
        self._lists[_LATEST_FILE] = self.deals[:_LATEST_DEALS]
        site.keep_only({*_PAGE_FILES, *self._lists, *(deal.file for deal in self.deals)})
        self.packs: dict[str, Pack] = {}
        if private:
            folders = pack_names(results.entered)
            for x in (x for x in overview.entered if overview.names[x] not in results.unmoved):
                self.packs[x] = Pack(
                    overview, store.games, x, folders[overview.names[x]], played[x]
                )
            private.keep_only({REVIEWS_FILE, *(x for y in self.packs.values() for x in y.files())})
            self._reviews = KeptReviews(private.path, self.deals)

    def write_replays(self, processes: int) -> int:
        """Draw each deal that the site or a pack lacks. Gives their number."""
        site, private, public = self._site, self._private, Reader(talk=self._info)
        on_site = site.outdated({x.file: x.key + "i" * self._info for x in self.deals})
        keys = {
            f"{x.folder}/{deal.file}": deal.key for x in self.packs.values() for deal in x.deals
        }
        in_packs = private.outdated(keys) if private else set()
        wanted = []
        for deal in self.deals:
            files = {public: (site, deal.file)} if deal.file in on_site else {}
            for pack in filter(None, map(self.packs.get, deal.versions)):
                if private and (name := f"{pack.folder}/{deal.file}") in in_packs:
                    files[pack.reader] = private, name
            if files or (private and deal not in self._reviews):
                wanted.append((deal, files))
        tasks = (replay_task(self._store, deal, list(files), True) for deal, files in wanted)
        processes = min(processes, len(wanted) // _DEALS_A_PROCESS)
        drawn = map_with_progress(draw_replays, tasks, len(wanted), processes, "Published {} deals")
        try:
            with closing(drawn):
                for (deal, files), replays in zip(wanted, drawn, strict=True):
                    for reader, (output, name) in files.items():
                        output.write(name, data_file(replays.data[reader]))
                    if private:
                        self._reviews.add(deal, replays.reviews)
        finally:
            if private:
                private.update({REVIEWS_FILE: self._reviews.to_bytes()})
        return len(wanted)

    def write_site(self) -> None:
        overview, lists = self.overview, _write_lists(self._site, self._lists)
        parts = overview.parts(self._info, len(self.deals))
        bots = [(label, _list_file(label), overview.bot_part(label)) for label in overview.names]
        key = digest((parts, bots, lists))
        files = (
            data_file(overview.ladder(bots, key=key, parts=parts, list=_LATEST_FILE)),
            overview.page(parts, {}, key=key, info=self._info),
            data_file(packed({"format": FORMAT, "key": key})),
        )
        self._site.update(dict(zip(_PAGE_FILES, files, strict=True)))

    def write_packs(self) -> None:
        if not (private := self._private):
            return
        overview, packs = self.overview, self.packs.values()
        _write_lists(private, {pack.list_file: pack.deals for pack in packs})
        logs = private.outdated({pack.log_file: pack.log_key() for pack in packs})
        counting = {match.key for match in overview.results.matches}

        @cache
        def analysis(label: str) -> BotAnalysis:
            deals = (deal for deal in self._played[label] if deal.match in counting)
            return self._reviews.analysis(label, deals)

        # Each is set beside the anchor, or else the best other bot.
        others = sorted(
            (x.name for x in overview.played), key=lambda x: x != overview.standings.anchor
        )
        for pack in packs:
            if pack.log_file in logs:
                private.write(pack.log_file, pack.log_page())
        pages = {}
        for pack in packs:
            beside = next((analysis(x) for x in others if x != pack.label), None)
            pages[pack.page_file] = pack.page(analysis(pack.label), beside)
        private.update(pages)


def _list_file(label: str) -> str:
    return f"lists/{digest(label)}.js"


def _write_lists(output: OutputFolder, lists: Mapping[str, Sequence[Deal]]) -> dict[str, str]:
    """Write the lists of games that have changed. Gives the keys of all."""
    keys = {name: digest([deal.key for deal in deals]) for name, deals in lists.items()}
    for name in output.outdated(keys):
        output.write(name, data_file(packed(game_rows(lists[name]))))
    return keys


class LiveSite:
    """The site of one run. Make it before the `Arena`, which then keeps it from every bot."""

    def __init__(
        self, league: League, out: Path | None, folder: Path, private: Path | None = None
    ) -> None:
        """Raises GrabugeError if the site can't be in `folder`, or the packs in `private`."""
        self._private = private
        self._results, self._league, self.folder = ResultsFolder.of(league, out), league, folder
        prepare_folders(self._results, league, folder, private)
        self._due = 0.0
        self._problem = ""

    def update_if_due(self) -> None:
        """Publish on one core, unless that was done lately. A failure only gets a warning."""
        if (started := time.monotonic()) < self._due:
            return
        try:
            self._publish(processes=1)
        except GrabugeError as error:
            if str(error) != self._problem:
                log.warning(f"{error}. The games go on, and the site will be tried again")
            self._problem = str(error)
        ended = time.monotonic()
        self._due = ended + max(_REST_SECONDS, _REST_FACTOR * (ended - started))

    def finish(self) -> None:
        """Publish on every core, once play has ended. Raises GrabugeError."""
        self._publish(usable_cores())

    def _publish(self, processes: int) -> None:
        results = Results(self._results, self._league)
        done = publish(results, self.folder, private=self._private, processes=processes)
        log.debug(f"Published {done.games:,} games in {self.folder}, {done.drawn:,} of them new")
