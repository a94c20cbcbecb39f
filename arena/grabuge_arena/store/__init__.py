"""The results folder: one SQLite file, which is a league's only memory, and the bots' logs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.store.catalog import Catalog
from grabuge_arena.store.database import reading, writing
from grabuge_arena.store.games import Games


class Store(NamedTuple):
    """The tables of one results file."""

    catalog: Catalog
    games: Games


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
