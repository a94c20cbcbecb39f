"""What the standings say of a bot besides its games. Importing this loads no NumPy."""

from typing import Literal, NamedTuple

Status = Literal["ok", "stale", "benched"]


class BotState(NamedTuple):
    """The version whose games count. It is `stale` if a newer one doesn't build or start."""

    version: int = 1
    status: Status = "ok"
    in_doubt: bool = False  # A file has changed that may be part of it.
    builtin: str | None = None  # the built-in that it is, if it is an entry that only names one


class Absent(NamedTuple):
    """A bot or an entry that has never played."""

    name: str
    cause: str  # in full: it may have many lines, and hold logs, commands and paths
    summary: str  # a fixed phrase that is safe to publish, such as "it doesn't build"
