"""What `analyse` finds in each deal, kept beside the packs so that it is found once."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from grabuge_arena.analysis.league import BotAnalysis, BotTally
from grabuge_arena.analysis.review import Moment, Review
from grabuge_arena.web.deals import Deal
from grabuge_arena.web.output import FORMAT

REVIEWS_FILE = ".grabuge-reviews.json"
MOST_MOMENTS = 5  # of each kind, from the newest deals


class KeptReviews:
    """Each bot's counts in each deal, and its first moment of each kind there."""

    def __init__(self, folder: Path, deals: Iterable[Deal]) -> None:
        """Reads what the folder has on these deals. Whatever can't be read is found again."""
        self._deals: dict[str, Any] = {}  # by key, then by bot
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            kept = json.loads((folder / REVIEWS_FILE).read_bytes())[str(FORMAT)]
            self._deals = {x.key: kept[x.key] for x in deals if x.key in kept}

    def __contains__(self, deal: Deal) -> bool:
        return deal.key in self._deals

    def add(self, deal: Deal, reviews: Sequence[Review]) -> None:
        """Keep the reviews of a deal's games."""
        self._deals[deal.key] = bots = {}
        for bot in deal.versions:
            moments = [x for review in reviews for x in review.moments if x.bot == bot]
            first = {moment.kind: moment for moment in reversed(moments)}
            bots[bot] = sum((x.counts[bot] for x in reviews), Counter[str]()), [*first.values()]

    def to_bytes(self) -> bytes:
        """The file."""
        return json.dumps({FORMAT: self._deals}, separators=(",", ":"), sort_keys=True).encode()

    def analysis(self, bot: str, deals: Iterable[Deal]) -> BotAnalysis:
        """Add up these deals of a bot's."""
        tally = BotTally(MOST_MOMENTS)
        for deal in deals:
            counts, moments = self._deals[deal.key][bot]
            tally.add(deal.id, Counter(counts))
            for moment in moments:
                tally.keep(Moment(*moment))
        return tally.finish(bot, None)
