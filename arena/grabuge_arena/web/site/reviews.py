"""What `analyse` finds in each of an entry's deals, kept in its pack so that it is found once."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from grabuge_arena.analysis.league import BotAnalysis, BotTally
from grabuge_arena.analysis.review import Moment, Review
from grabuge_arena.web.site.deals import Deal
from grabuge_arena.web.site.output import FORMAT
from grabuge_arena.workers.events import TimeUse

MOST_MOMENTS = 5  # of each kind, from the newest deals


class KeptReviews:
    """One entry's counts in each deal, and its first moment of each kind there."""

    def __init__(self, name: str, path: Path, deals: Sequence[Deal]) -> None:
        """Reads what `path` has on these deals. Whatever can't be read is found again."""
        self._name = name
        self._deals: dict[str, Any] = {}  # by key
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            kept = json.loads(path.read_bytes())
            if (kept["format"], kept["bot"]) == (FORMAT, name):
                self._deals = {x.key: kept["deals"][x.key] for x in deals if x.key in kept["deals"]}

    def __contains__(self, deal: Deal) -> bool:
        return deal.key in self._deals

    def add(self, deal: Deal, reviews: Sequence[Review]) -> None:
        """Keep this entry's part of the reviews of a deal's games."""
        counts = sum((review.counts[self._name] for review in reviews), Counter[str]())
        first: dict[str, Moment] = {}
        for moment in (x for review in reviews for x in review.moments if x.bot == self._name):
            first.setdefault(moment.kind, moment)
        self._deals[deal.key] = [counts, list(first.values())]

    def to_bytes(self) -> bytes:
        """The file."""
        kept = {"format": FORMAT, "bot": self._name, "deals": self._deals}
        return json.dumps(kept, separators=(",", ":"), sort_keys=True).encode()

    def analysis(self, deals: Iterable[Deal], time: TimeUse | None) -> BotAnalysis:
        """Add up these deals."""
        tally = BotTally(MOST_MOMENTS)
        for deal in deals:
            counts, moments = self._deals[deal.key]
            tally.add(deal.id, Counter(counts))
            for moment in moments:
                tally.keep(Moment(*moment))
        return tally.finish(self._name, time)
