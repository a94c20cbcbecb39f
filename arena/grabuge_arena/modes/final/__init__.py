"""`run --top`, a final: it plays only where the top places are still in doubt.

It plays in rounds, and chooses each from the games before it. Rounds end at fixed counts of the
final's deals, so the stored games alone tell where a stopped final was. See docs/statistics.md.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count, islice, pairwise
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from grabuge_arena.config.league import League
from grabuge_arena.config.spec import Sides
from grabuge_arena.modes.round_robin import RoundRobin, balanced_order
from grabuge_arena.modes.round_robin.matches import new_matches
from grabuge_arena.progress import Progress
from grabuge_arena.ratings.tally import RatedGame, Tally
from grabuge_arena.referee.summary import Summary
from grabuge_arena.run.mode import Context, PlayedDeal, Size
from grabuge_arena.schedule import LEGS, MAX_JOB_DEALS, GameId, Job, Match, make_job
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import listed

if TYPE_CHECKING:
    from grabuge_arena.modes.final.contenders import Contenders

_MOST_NAMED = 12
_LEAST_ROUND = 10  # deals
_GROWTH = 5  # a round has one deal for this many before it
_CHOICES = 24  # a large round's deals are shared out in about this many parts
_MOST_CONTENDERS = 32  # in one round

_Deal = tuple[str, int]  # a match's key, and the deal's number
_Round = Iterable[tuple[Match, list[int]]]  # matches, each with the numbers of some deals


class Ending(NamedTuple):
    """Why a final ended. It is `stuck` if no match that can be played would settle it."""

    end: Literal["settled", "limit", "stuck"]
    leaders: list[str]  # the top places as they stand, best first
    in_doubt: list[str]


class Final(RoundRobin):
    """Opens with a deal of each of the league's matches, and then plays among the contenders.

    Its own games, which count against its limit, are the latest in the store, as far back as they
    were all played for the same number of places.
    """

    open_ended = True
    limit: int  # the most games that it may have
    ending: Ending | None = None  # once its jobs have ended

    def __init__(self, league: League, top: int, max_games: int | None = None) -> None:
        """Raises GrabugeError if the settings are wrong."""
        super().__init__(league)
        # Where there are entries the places are theirs, and with a roster only the students'.
        names = league.entries or [bot.name for bot in league.bots]
        self._eligible = {x for x in names if league.labels is None or x in league.labels}
        bots = len(self._eligible)
        if type(top) is not int or not 1 <= top <= bots:
            raise GrabugeError(
                f"`top=` must be a whole number from 1 to {bots}, the"
                f" {'entries' if league.entries else 'bots'} in {league.label}, not {top!r}"
            )
        if max_games is not None and (type(max_games) is not int or max_games < len(LEGS)):
            raise GrabugeError(
                f"`max_games=` must be a whole number from 2, a deal's games, not {max_games!r}"
            )
        self.top, self._max_games, self.run_settings = top, max_games, {"top": top}
        self._table = replace(league, gauntlet=frozenset(), matches_per_bot=League.matches_per_bot)

    def start(self, context: Context) -> Size:
        """Find its own games in the store, and resume from them."""
        store, _, versions, benching = context
        settings = store.catalog.settings()
        assert settings is not None

        @cache
        def match_of(sides: Sides) -> Match:
            (match,) = settings.matches([sides], versions)
            if all(map(benching.can_play, match.bots)):
                benching.add(match)
            return match

        matches = settings.matches(store.matches(versions), versions)
        by_key = {match.key: match for match in matches}
        bots = {match.key: match.bots for match in matches}
        runs = {run for run, top in store.catalog.finals().items() if top == self.top}
        own = [game for game in store.games.latest(runs) if game.match in bots]
        self.limit = (self._max_games or super().start(context).total) // len(LEGS) * len(LEGS)
        self.resume(
            store.games.of_matches(bots, store.games.last_record()),
            list(dict.fromkeys((game.match, game.number) for game in own)),
            [(by_key[key], number) for key, number in store.games.redeals() if key in bots],
            self.limit,
            benching.can_play,
            match_of,
        )
        return Size(max(self.limit, len(own) + len(self._redone) * len(LEGS)), len(own))

    def resume(
        self,
        games: Iterable[tuple[GameId, Summary]],
        own: Sequence[_Deal],
        redone: Iterable[tuple[Match, int]],
        max_games: int,
        playing: Callable[[str], bool],
        match_of: Callable[[Sides], Match],
    ) -> None:
        """Start from the stored games that count, with a deal's two side by side.

        `own` are the deals among them that this final has played, in order. `redone` are the deals
        that have ever been given new cards, and `playing` tells whether a bot can still play.
        """
        self._max_deals, self._playing, self._match_of = max_games // len(LEGS), playing, match_of
        self.ending = self.settled = None
        names = [*(bot.name for bot in self._league.bots), *self._league.unreadable]
        self._tally = Tally(names, shared=self._league.cards == "shared")
        self._numbers: defaultdict[str, set[int]] = defaultdict(set)  # of the deals, by match
        self._awaited: set[_Deal] = set()
        self._seen: list[Summary] = []  # since the last fit
        whole = {
            (first.match, first.number): (one, other)
            for (first, one), (second, other) in pairwise(games)
            if first.deal == second.deal
        }
        # These are owed, whether or not their bots are contenders, and whatever the limit.
        self._redone = [
            (match_of(match.sides), number)
            for match, number in redone
            if (match.key, number) not in whole and all(map(playing, match.bots))
        ]
        finished = [deal for deal in own if deal in whole]
        self._spent = _round_around(len(finished)).start  # deals
        # The round that was under way is chosen again, as it was then: without its own games.
        self._unfinished = {deal: whole.pop(deal) for deal in finished[self._spent :]}
        self._take(whole)

    def _take(self, deals: dict[_Deal, tuple[Summary, Summary]]) -> None:
        for (key, number), games in deals.items():
            self._numbers[key].add(number)
            self._seen += games

    def jobs(self, matches: Sequence[Match], closed: Container[str]) -> Iterator[Job | None]:
        """A deal of each match that has none, then rounds among the contenders."""
        from grabuge_arena.modes.final.contenders import Contenders  # loads NumPy

        self._spent += len(self._redone)
        yield from self._play([(match, [number]) for match, number in self._redone], closed)
        unplayed = [x for x in matches if x.key not in closed and not self._numbers[x.key]]
        yield from self._play((self._more(match, 1) for match in balanced_order(unplayed)), closed)
        opened = all(self._numbers[x.key] or x.key in closed for x in unplayed)
        while True:
            self._tally.add(RatedGame(g.deal, g.seats, g.winner, g.offender) for g in self._seen)
            self._seen = []
            contenders = Contenders(self._tally, self.top, self._eligible)
            chosen = self._next_round(contenders, closed) if opened else None
            if opened and chosen is None and contenders.in_doubt:
                # A leader that can't play must not keep the others from playing for its place.
                able = set(filter(self._playing, self._eligible))
                chosen = self._next_round(Contenders(self._tally, self.top, able), closed)
            if chosen is not None and (self._spent < self._max_deals or self._unfinished):
                yield from self._play(chosen, closed)
            elif not self._unfinished:
                break
            # Any that are left were chosen when other bots could play. They count all the same.
            self._spent += len(self._unfinished)
            self._take(self._unfinished)
            self._unfinished = {}
        leaders, in_doubt = contenders.leaders, contenders.in_doubt
        if chosen is not None or not opened:
            self.ending = Ending("limit", leaders, in_doubt)
        elif in_doubt or not leaders:
            self.ending = Ending("stuck", leaders, in_doubt)
        else:
            self.ending = Ending("settled", leaders, [])
        self.settled = self.ending.end == "settled"

    def _next_round(self, contenders: "Contenders", closed: Container[str]) -> _Round | None:
        """None if no match would settle anything."""
        playing = [name for name in contenders.ranked if self._playing(name)]
        if not (names := contenders.most_in_doubt(set(playing))[:_MOST_CONTENDERS]):
            return None
        for candidates in self._candidates(names, playing):
            sides = [x for x in candidates if self._match_of(x).key not in closed]
            design = contenders.design(sides)
            if (pairs := contenders.comparable(design)).any():
                break
        else:
            return None
        deals = _round_around(self._spent).stop - self._spent
        size = max(deals // _CHOICES, 1)
        rows = contenders.best_matches(design, pairs, size * len(LEGS))
        return (
            self._more(self._match_of(sides[row]), min(size, deals - given))
            for given, row in zip(range(0, deals, size), rows, strict=False)
        )

    def _candidates(self, names: list[str], playing: list[str]) -> Iterator[list[Sides]]:
        """The matches in which the contenders meet, then those to try if these can't part them."""
        table, among = self._table, set(names)
        if not isinstance(table.partners, str):
            every = new_matches(table, playing, ())
            yield [match for match in every if all(among.intersection(side) for side in match)]
            yield every
            return
        # With fewer bots than seats, a mixed league would seat a bot beside itself.
        seats = table.settings.rules.players if table.partners == "mixed" else 2
        others = [name for name in playing if name not in among]
        yield new_matches(table, names + others[: max(seats - len(names), 0)], ())

    def _play(self, chosen: _Round, closed: Container[str]) -> Iterator[Job | None]:
        """Give out these deals, and wait for their results."""
        for match, numbers in chosen:
            self._numbers[match.key].update(numbers)
            for first in range(0, len(numbers), MAX_JOB_DEALS):
                if match.key not in closed:
                    part = numbers[first : first + MAX_JOB_DEALS]
                    self._awaited.update((match.key, number) for number in part)
                    yield make_job(match, part)
        while any(key not in closed for key, _ in self._awaited):
            yield None
        self._awaited.clear()

    def _more(self, match: Match, deals: int) -> tuple[Match, list[int]]:
        """A match's first unplayed deals, as a league would number them, within the limit.

        They are spent even if they are cancelled: how many were under way is up to chance.
        """
        known = self._numbers[match.key]
        unplayed = islice((number for number in count(1) if number not in known), deals)
        return match, [number for number in unplayed if self._spend((match.key, number))]

    def _spend(self, deal: _Deal) -> bool:
        """Count a deal against the limit, if there is room for it or it is stored already."""
        stored = self._unfinished.pop(deal, None) is not None
        allowed = stored or self._spent + len(self._unfinished) < self._max_deals
        self._spent += allowed
        return allowed

    def see(self, deal: PlayedDeal) -> Collection[str]:
        """Keep a deal's games for the next fit."""
        if not deal.failure:
            self._seen += (game.summary for game in deal.games)
            self._awaited.remove((deal.job.match, deal.games[0].id.number))
        return ()

    def describe(self, progress: Progress) -> str:
        """As a league's, though a final may end sooner."""
        return f"{progress} at most"

    def json_keys(self, games: int) -> dict[str, Any]:
        """The object `final`."""
        counts = {"games": games, "max_games": self.limit}
        return {"final": {"top": self.top, "settled": self.settled, **counts}}

    def verdict(self) -> str:
        """How it ended, in words."""
        assert self.ending is not None
        end, leaders, in_doubt = self.ending
        subject = "First place" if self.top == 1 else f"The order of the top {self.top}"
        if end == "settled":
            return f"{subject} is settled: {', '.join(leaders)}."
        doubt = f" Still in doubt: {listed(in_doubt, _MOST_NAMED)}." if in_doubt else ""
        if end == "limit":
            return (
                f"{subject} is not settled: the limit of {self.limit:,} games is reached.{doubt}"
                " Raise `max_games=` to go on."
            )
        return (
            f"{subject} is not settled, and more games wouldn't help: a bot or a match can't be"
            f" played, or these `partners` can't tell the bots apart.{doubt}"
        )


def league_mode(league: League, top: int | None, max_games: int | None) -> RoundRobin:
    """The way of playing that the flags of `run` ask for. Raises GrabugeError."""
    if top is not None:
        return Final(league, top, max_games)
    if max_games is not None:
        raise GrabugeError("`max_games=` goes with `top=`: `deals` sets the size of a league")
    return RoundRobin(league)


def _round_around(deals: int) -> range:
    """The round that has the deal which comes after this many."""
    start = 0
    while (stop := start + max(start // _GROWTH, _LEAST_ROUND)) <= deals:
        start = stop
    return range(start, stop)
