"""Bringing a league's site and packs up to date."""

import logging
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from grabuge_arena import progress
from grabuge_arena.analysis.parallel import map_in_processes
from grabuge_arena.config.dates import duration
from grabuge_arena.progress import Progress
from grabuge_arena.results.results import Results
from grabuge_arena.store.games import Games
from grabuge_arena.web.site.data import data_file, packed
from grabuge_arena.web.site.deals import MOST_GAMES, Deal, by_bot, game_rows, whole_deals
from grabuge_arena.web.site.folders import pack_names, prepare_folders
from grabuge_arena.web.site.ladder import (
    LATEST_DEALS,
    LATEST_FILE,
    PAGE_FILES,
    Overview,
    list_file,
    make_overview,
    page_files,
    site_names,
)
from grabuge_arena.web.site.output import OutputFolder, digest, open_output
from grabuge_arena.web.site.packs import Pack
from grabuge_arena.web.site.replays import Replays, ReplayTask, draw_replays, replay_task

log = logging.getLogger(__name__)

_DEALS_A_PROCESS = 25  # Starting a process takes about as long as drawing this many.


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
        store = stack.enter_context(results.store())
        deals = whole_deals(store)
        overview = make_overview(results, store, deals)
        deals = deals[: MOST_GAMES // 2]
        folders = pack_names(results.entered) if packs else {}
        publisher = _Publisher(overview, store.games, deals, site, info)
        if packs:
            publisher.add_packs(packs, folders)
        drawn = publisher.write_replays(processes)
        publisher.write_site()
        publisher.write_packs()
    outputs = [site, packs] if packs else [site]
    written, removed = sum(x.written for x in outputs), sum(x.removed for x in outputs)
    return Published(2 * len(deals), overview.omitted, 2 * drawn, written, removed, folders)


class _Publisher:
    """What no longer belongs is removed first, and a page is written after all that it loads."""

    def __init__(
        self, overview: Overview, store: Games, deals: list[Deal], site: OutputFolder, info: bool
    ) -> None:
        self._overview, self._store, self._deals = overview, store, deals
        self._site, self._info = site, info
        self._played = by_bot(deals)
        self._lists = {list_file(name): self._played[name] for name in site_names(overview)}
        self._lists[LATEST_FILE] = deals[:LATEST_DEALS]
        site.keep_only({*PAGE_FILES, *self._lists, *(deal.file for deal in deals)})
        self._private: OutputFolder | None = None
        self._packs: dict[str, Pack] = {}

    def add_packs(self, private: OutputFolder, folders: dict[str, str]) -> None:
        self._private = private
        self._packs = {
            x: Pack(x, folders[x], self._played[x], private, self._store) for x in folders
        }
        private.keep_only({name for pack in self._packs.values() for name in pack.files()})

    def write_replays(self, processes: int) -> int:
        """Draw each deal that the site or a pack lacks. Gives their number."""
        site, private, packs = self._site, self._private, self._packs.values()
        on_site = site.outdated({x.file: x.key + "i" * self._info for x in self._deals})
        keys = {pack.replay_file(deal): deal.key for pack in packs for deal in pack.deals}
        in_packs = private.outdated(keys) if private else set()
        wanted = []
        for deal in self._deals:
            own = (self._packs[name] for name in deal.versions if name in self._packs)
            lacking = [x for x in own if x.replay_file(deal) in in_packs or deal not in x.reviews]
            if lacking or deal.file in on_site:
                wanted.append((deal, lacking))
        tasks = (
            replay_task(self._store, deal, self._info, [pack.name for pack in lacking])
            for deal, lacking in wanted
        )
        try:
            with closing(_drawn(tasks, len(wanted), processes)) as drawn:
                for (deal, lacking), replays in zip(wanted, drawn, strict=True):
                    if deal.file in on_site:
                        site.write(deal.file, replays.site)
                    for pack in lacking:
                        pack.reviews.add(deal, replays.reviews)
                        if private and pack.replay_file(deal) in in_packs:
                            private.write(pack.replay_file(deal), replays.packs[pack.name])
        finally:
            if private:
                private.update({pack.reviews_file: pack.reviews.to_bytes() for pack in packs})
        return len(wanted)

    def write_site(self) -> None:
        keys = _write_lists(self._site, self._lists)
        self._site.update(page_files(self._overview, keys, self._info))

    def write_packs(self) -> None:
        if not (private := self._private):
            return
        overview, packs = self._overview, self._packs.values()
        _write_lists(private, {pack.list_file: pack.deals for pack in packs})
        logs = private.outdated({pack.log_file: pack.log_key(overview) for pack in packs})
        for pack in packs:
            if pack.log_file in logs:
                private.write(pack.log_file, pack.log_page(overview))
        times = overview.results.time_use()
        private.update({pack.page_file: pack.page(overview, times) for pack in packs})


def _write_lists(output: OutputFolder, lists: Mapping[str, Sequence[Deal]]) -> dict[str, str]:
    """Write the lists of games that have changed. Gives the keys of all."""
    keys = {name: digest([deal.key for deal in deals]) for name, deals in lists.items()}
    for name in output.outdated(keys):
        output.write(name, data_file(packed(game_rows(lists[name]))))
    return keys


def _drawn(
    tasks: Iterable[ReplayTask], total: int, processes: int
) -> Generator[Replays, None, None]:
    processes = min(processes, total // _DEALS_A_PROCESS)
    replays = (
        map_in_processes(draw_replays, tasks, processes)
        if processes > 1
        else map(draw_replays, tasks)
    )
    timer = progress.ProgressTimer()
    for done, each in enumerate(replays, 1):
        yield each
        if timer.seconds > 2 and (level := timer.due()):  # A run's own line shouldn't flicker.
            state = Progress(2 * done, 2 * total, 2 * done / timer.seconds)
            left = duration((total - done) / done * timer.seconds)
            message = f"Published {2 * done:,}/{2 * total:,} games, {left} left"
            progress.log.log(level, message, extra={"progress": state})
