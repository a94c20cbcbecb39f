"""Keeping a site and its packs up to date while a run plays."""

import logging
import time
from pathlib import Path

from grabuge_arena.config.league import League
from grabuge_arena.results.results import Results
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.web.folders import prepare_folders
from grabuge_arena.web.publishing import publish
from grabuge_arena.workers.cores import usable_cores
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)

_REST_SECONDS = 5.0  # the least between two updates
_REST_FACTOR = 4  # No job is given out during an update, so the rest is this many times as long.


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
