"""Suspending matches and benching bots, so that a bot which keeps failing doesn't waste a run."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence

from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import Match

log = logging.getLogger(__name__)

STREAK = 20  # forfeits in a row by one bot, which suspend a match
STREAKS_TO_BENCH = 2


class Benching:
    """Sees this run's games in schedule order, and so decides the same at any concurrency."""

    def __init__(self, matches: Sequence[Match], ready: Collection[str]) -> None:
        """`ready` are the bots that can play."""
        self.benched: dict[str, str] = {}  # with the cause
        self.suspended: list[str] = []  # the matches that a streak has ended, in words
        self._ready = ready
        self._open = {match.key: match for match in matches if match.bots.issubset(ready)}
        self.closed = {match.key for match in matches if match.key not in self._open}
        self._matches = Counter(bot for match in self._open.values() for bot in match.bots)
        self._in_match: dict[str, tuple[str, int]] = {}  # the last offender, and its streak
        self._in_all: Counter[str] = Counter()  # each bot's streak across the matches
        self._suspensions: Counter[str] = Counter()

    def can_play(self, bot: str) -> bool:
        """Whether a bot is ready, and not benched."""
        return bot in self._ready and bot not in self.benched

    def add(self, match: Match) -> None:
        """Follow a match that may not be in the schedule, between bots that can play."""
        if match.key not in self._open and match.key not in self.closed:
            self._open[match.key] = match
            self._matches.update(match.bots)

    def see_clean(self, key: str, game: Summary) -> None:
        """Count a game of the match `key` that was played out."""
        self._in_match.pop(key, None)
        for bot in game.seats:
            del self._in_all[bot]

    def see_forfeit(self, key: str, game: Summary, cause: str) -> set[str]:
        """Count a forfeit. Gives the keys of the matches that it closes."""
        assert game.offender is not None
        bot = game.seats[game.offender]
        last, streak = self._in_match.get(key, (bot, 0))
        streak, in_all = streak + 1 if last == bot else 1, self._in_all[bot] + 1
        self.see_clean(key, game)
        self._in_match[key], self._in_all[bot] = (bot, streak), in_all
        if streak < STREAK:
            # Short matches, or many, would take long to show that it fails in all of them.
            if in_all < STREAK * STREAKS_TO_BENCH:
                return set()
            return self.bench(bot, f"it forfeited {in_all} games in a row. The last: {cause}")
        self._suspensions[bot] += 1
        forfeited = f"forfeited {STREAK} games in a row"
        if self._suspensions[bot] >= min(STREAKS_TO_BENCH, self._matches[bot]):
            where = f" in each of {STREAKS_TO_BENCH} matches" * (self._matches[bot] > 1)
            return self.bench(bot, f"it {forfeited}{where}. The last: {cause}")
        self.suspended.append(" v ".join(" + ".join(side) for side in self._open[key].sides))
        log.error(
            f'The match {self.suspended[-1]} is suspended for this run: "{bot}" {forfeited}.'
            f" The last: {cause}"
        )
        return self._close({key})

    def bench(self, bot: str, cause: str) -> set[str]:
        """Let a bot play no more in this run. Gives the keys of the matches that this closes."""
        if bot in self.benched:
            return set()
        self.benched[bot] = cause
        log.error(f'Bot "{bot}" is benched for this run: {cause}')
        return self._close({key for key, match in self._open.items() if bot in match.bots})

    def _close(self, keys: set[str]) -> set[str]:
        for key in keys:
            del self._open[key]
        self.closed |= keys
        return keys
