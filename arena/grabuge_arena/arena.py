"""`Arena`: a run of a league, with the flags of `grabuge-arena run` as keywords."""

import os
from collections.abc import Iterable

from grabuge_arena.config.league import League
from grabuge_arena.modes.final import league_mode
from grabuge_arena.run.run import Run
from grabuge_protocol import GrabugeError


class Arena(Run):
    """Plays the games that a league is missing. Use it in a `with` block, and iterate `play()`.

    Entering the block locks the results folder, and builds and tries the bots. A keyword that is
    left out keeps the league's setting.
    """

    def __init__(
        self,
        league: League,
        *,
        concurrency: int | None = None,
        out: str | os.PathLike[str] | None = None,
        scheduler: str | None = None,
        insecure: bool = False,
        affinity: bool = False,
        sandbox: bool = False,
        fresh: bool = False,
        replace: str | Iterable[str] = (),
        gauntlet: str | Iterable[str] = (),
        redo: str | Iterable[str] = (),
        top: int | None = None,
        max_games: int | None = None,
    ) -> None:
        if not isinstance(league, League):
            raise GrabugeError("an Arena takes a League: make one with League.load or from_dict")
        league = league.with_gauntlet(gauntlet).overridden(
            concurrency=concurrency,
            affinity=affinity,
            sandbox=sandbox,
        )
        super().__init__(
            league,
            league_mode(league, top, max_games),
            out=out,
            scheduler=scheduler,
            insecure=insecure,
            fresh=fresh,
            replace=replace,
            redo=redo,
        )

    @property
    def settled(self) -> bool | None:
        """With `top`, once `play` has ended: whether the order of those places is settled."""
        return self.mode.settled
