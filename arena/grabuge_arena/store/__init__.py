"""The results folder: one SQLite file, which is a league's only memory, and the bots' logs."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.config.spec import Sides
from grabuge_arena.store.catalog import Catalog
from grabuge_arena.store.database import reading, writing
from grabuge_arena.store.games import Games


class Store(NamedTuple):
    """The tables of one results file."""

    catalog: Catalog
    games: Games

    def matches(self, names: Collection[str]) -> list[Sides]:
        """The matches among these bots, sorted: the league's, and those that only a final played.

        The catalog has only the league's, since a later run plays every deal of all that it has.
        """
        present, extra = set(names), self.final_matches(self.games.last_record()).values()
        among = (sides for sides in extra if present.issuperset(sides[0] + sides[1]))
        return sorted({*self.catalog.matches(names), *among})

    def final_matches(self, last_record: int) -> dict[str, Sides]:
        """The matches in which a final had played a game by `last_record`, by their keys."""
        return self.games.matches(self.catalog.finals(), last_record)


@contextmanager
def read_store(path: Path | None) -> Iterator[Store]:
    """A snapshot of the file, which a run may be writing to. It is empty if there is no file."""
    with reading(path) as database:
        yield Store(Catalog(database), Games(database))


@contextmanager
def write_store(path: Path) -> Iterator[Store]:
    """The file, made or migrated if need be. The caller holds the folder's lock."""
    with writing(path) as database:
        yield Store(Catalog(database), Games(database))
