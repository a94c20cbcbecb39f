"""Recorded games as arrays, for a policy to imitate."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import grabuge_protocol
from grabuge_bots.rl.encoding import ACTIONS, action_for, observation_size, observe
from grabuge_protocol import Game, GrabugeError

if TYPE_CHECKING:
    from grabuge_protocol.record.model import Record

    Source = Record | str | os.PathLike[str]

_COLUMNS = {"action": np.int64, "result": np.int8, "margin": np.int16, "game": np.int32}


def dataset(
    records: "Source | Iterable[Source]", bot: str | None = None
) -> dict[str, NDArray[Any]]:
    """A row for each move, as the environments would have shown it. A reply may give several.

    `records` are records, their files, or folders of them. With `bot`, only its moves are kept.
    """
    games = list(_read(records))
    if not games:
        raise GrabugeError("there is no record to make a dataset from")
    sizes = sorted({record.rules.players for record in games})
    if len(sizes) > 1:
        raise GrabugeError(f"a dataset is for one table size, and these records have {sizes} seats")
    names = sorted({seat.name for record in games for seat in record.seats})
    if bot is not None and bot not in names:
        raise GrabugeError(f"no record has a bot called {bot!r}: they have {', '.join(names)}")
    seats = [[bot in (None, seat.name) for seat in record.seats] for record in games]
    # Counted first: the observations are large, and joining parts would take twice the memory.
    rows = sum(
        len(reply.moves)
        for record, kept in zip(games, seats, strict=True)
        for reply in record.replies
        if kept[reply.seat]
    )
    data: dict[str, NDArray[Any]] = {
        "observation": np.empty((rows, observation_size(sizes[0])), np.float32),
        "action_mask": np.empty((rows, ACTIONS), np.int8),
        **{key: np.empty(rows, kind) for key, kind in _COLUMNS.items()},
    }
    row = 0
    for number, (record, kept) in enumerate(zip(games, seats, strict=True)):
        for values in _rows(record, kept):
            for key, value in (values | {"game": number}).items():
                data[key][row] = value
            row += 1
    return data


def _rows(record: "Record", kept: list[bool]) -> Iterator[dict[str, Any]]:
    game, winner, left = (
        Game(record.rules, record.seed),
        record.result.winner,
        record.result.magazines,
    )
    for reply in record.replies:
        team = reply.seat % 2
        result = 0 if winner is None else 1 if winner == team else -1
        if reply.say is not None:
            game.say()
        for move in reply.moves:
            if kept[reply.seat]:
                view = game.view()
                yield observe(view, game.legal_moves()) | {
                    "action": action_for(view, move),
                    "result": result,
                    "margin": left[1 - team] - left[team],
                }
            game.apply(move)


def _read(records: "Source | Iterable[Source]") -> Iterator["Record"]:
    from grabuge_protocol.record.model import Record  # A trained bot starts sooner without it.

    if isinstance(records, Record):
        yield records
    elif isinstance(records, str | os.PathLike):
        path = Path(records)
        try:
            for file in sorted(path.glob("[!.]*.txt")) if path.is_dir() else [path]:
                yield grabuge_protocol.read_record(file.read_bytes(), str(file))
        except OSError as error:
            raise GrabugeError(f"can't read {str(records)[:200]!r}: {error.strerror}") from None
    elif isinstance(records, Iterable):
        for each in records:
            yield from _read(each)
    else:
        raise GrabugeError(f"give records, their files or their folder, not {records!r}")
