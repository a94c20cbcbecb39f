"""A final, which `run --top` plays: its settings, its place in the store, and how it ended."""

from collections.abc import Mapping
from functools import cache

from grabuge_arena.config.league import League
from grabuge_arena.config.spec import Sides
from grabuge_arena.run.benching import Benching
from grabuge_arena.schedule import LEGS, BotVersion, Match, make_matches
from grabuge_arena.store import Store
from grabuge_protocol import GrabugeError

_MOST_NAMED = 12


class Final:
    """Its games are those that runs for as many places have stored since any other run did."""

    limit: int  # the most games that it may have
    stored: int  # how many it had at the last `resume`

    def __init__(self, league: League, top: int | None, max_games: int | None) -> None:
        """Raises GrabugeError if the settings are wrong."""
        from grabuge_arena.modes.top import TopPairing  # loads NumPy

        bots = len(league.bots) + len(league.unreadable)
        if top is None:
            raise GrabugeError("`max_games=` goes with `top=`: `deals` sets the size of a league")
        if type(top) is not int or not 1 <= top <= bots:
            raise GrabugeError(
                f"`top=` must be a whole number from 1 to {bots}, the bots in {league.label},"
                f" not {top!r}"
            )
        if max_games is not None and (type(max_games) is not int or max_games < len(LEGS)):
            raise GrabugeError(
                f"`max_games=` must be a whole number from 2, a deal's games, not {max_games!r}"
            )
        self.top, self._max_games = top, max_games
        self.pairing = TopPairing(league, top)

    def resume(
        self, store: Store, versions: Mapping[str, BotVersion], scheduled: int, benching: Benching
    ) -> None:
        """Start the pairing from the stored games. `scheduled` is the size of the league."""
        settings = store.catalog.settings()
        assert settings is not None

        @cache
        def match_of(sides: Sides) -> Match:
            (match,) = make_matches(settings.seed, settings.play, [sides], versions)
            if all(map(benching.can_play, match.bots)):
                benching.add(match)
            return match

        matches = make_matches(settings.seed, settings.play, store.matches(versions), versions)
        by_key = {match.key: match for match in matches}
        bots = {match.key: match.bots for match in matches}
        runs = {run for run, top in store.catalog.finals().items() if top == self.top}
        own = [game for game in store.games.latest(runs) if game.match in bots]
        self.limit = (self._max_games or scheduled) // len(LEGS) * len(LEGS)
        self.stored = len(own)
        self.pairing.resume(
            store.games.of_matches(bots, store.games.last_record()),
            list(dict.fromkeys((game.match, game.number) for game in own)),
            [(by_key[key], number) for key, number in store.games.redeals() if key in bots],
            self.limit,
            benching.can_play,
            match_of,
        )

    def verdict(self) -> str:
        """How it ended, in words."""
        assert self.pairing.outcome is not None
        end, leaders, in_doubt = self.pairing.outcome
        subject = "First place" if self.top == 1 else f"The order of the top {self.top}"
        if end == "settled":
            return f"{subject} is settled: {_listed(leaders)}."
        doubt = f" Still in doubt: {_listed(in_doubt)}." if in_doubt else ""
        if end == "limit":
            return (
                f"{subject} is not settled: the limit of {self.limit:,} games is reached.{doubt}"
                " Raise `max_games=` to go on."
            )
        return (
            f"{subject} is not settled, and more games wouldn't help: a bot or a match can't be"
            f" played, or these `partners` can't tell the bots apart.{doubt}"
        )


def _listed(names: list[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")
