"""What decides a run, and the line that reports its progress."""

from collections.abc import Sequence
from typing import NamedTuple


class Settings(NamedTuple):
    """All that decides a bot's weights."""

    seed: int
    generations: int
    games: int

    def jobs(self, generation: int, size: int) -> list[range]:
        """The numbers of a generation's games, in parts of at most `size`."""
        games = range((generation - 1) * self.games, generation * self.games)
        return [games[first : first + size] for first in range(0, len(games), size)]

    def progress(
        self, generation: int, error: float, scores: Sequence[float], rival: str, seconds: float
    ) -> str:
        """The line for a generation that is done. One takes `seconds` on average."""
        return (
            f"generation {generation} of {self.generations}: error {error:.3f},"
            f" {sum(scores):g} of {len(scores)} against {rival},"
            f" {seconds / 60 * (self.generations - generation):.0f} min left"
        )
