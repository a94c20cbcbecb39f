"""The files of a results folder."""

import fcntl
import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from grabuge_arena.config.bot import file_stem
from grabuge_arena.config.league import League
from grabuge_arena.store.copies import Copies
from grabuge_arena.store.database import log_files
from grabuge_arena.store.errors import NEEDS_LOCAL_DISK
from grabuge_protocol import GrabugeError

MAX_LOG = 1 << 20  # bytes for each bot
PUBLISHED_LIST = ".grabuge-files.json"  # in a folder that we have published into
PRIVATE_MARK = ".grabuge-private"  # in a folder that we have closed to other users

# All that we put in a results folder
OWN_FILES = re.compile(
    r"results\.sqlite(-wal|-shm)?|(report|tuning|sweep)\.html|logs|lock|published\.jsonl|set-aside"
    r"|(frozen|working)-copies|grading"
)


def make_private(folder: Path, is_ours: Callable[[str], object]) -> bool:
    """Make a folder if need be, close it to other users, and hide it from git. Raises OSError.

    That is done once, so a later chmod stands. A folder that holds a name which isn't ours is
    left as it is, and gives False.
    """
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if PRIVATE_MARK not in (names := os.listdir(folder)):
        if not all(is_ours(name) or name == ".DS_Store" for name in names):
            return False
        with suppress(PermissionError):  # It is another user's, who has chosen to share it.
            folder.chmod(0o700)
        (folder / PRIVATE_MARK).touch()
        (folder / ".gitignore").write_text("*\n")
    return True


class ResultsFolder:
    """Where one league's results live."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / "results.sqlite"
        self.report = path / "report.html"
        self.tuning_page, self.sweep_page = path / "tuning.html", path / "sweep.html"
        # What `--fresh` has set aside shares the copies of the results that it came from.
        home = path.parents[1] if path.parent.name == "set-aside" else path
        self.copies = Copies(home / "frozen-copies")
        self.working_copies = path / "working-copies"
        self.grading = path / "grading"  # a results folder of its own
        self._logs = path / "logs"
        self._published = path / "published.jsonl"

    @classmethod
    def of(cls, league: League, out: str | os.PathLike[str] | None) -> "ResultsFolder":
        """The folder `out`, or else the one beside the league file."""
        if out is not None:
            return cls(Path(out))
        return cls(_beside(league, league.results_name))

    def create(self) -> None:
        """Make the folder for its owner alone, since it holds the seed. Raises OSError."""
        if not make_private(self.path, OWN_FILES.fullmatch) and not self.database.exists():
            self.database.touch(0o600)  # The folder is the user's, but this file is ours.

    def private(self, league: League) -> tuple[Path, ...]:
        """What is no part of any bot, even inside its folder: the league's file and roll, this,
        and what has been published from it."""
        file = [_beside(league, league.path.name)] if league.path else []
        file += [league.roster.path] if league.roster else []
        ours = self.path, self.copies.path, self.working_copies  # The last two may be links.
        return tuple(path.absolute() for path in (*file, *ours, *self.published()))

    def databases(self) -> list[Path]:
        """The store, and those that were set aside."""
        return [self.database, *self.path.glob(f"set-aside/*/{self.database.name}")]

    def published(self) -> list[Path]:
        """The folders that have been published into from here, and still hold a site or packs."""
        found = []
        with suppress(FileNotFoundError, NotADirectoryError):
            for line in self._published.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # A full disk may have cut a line short.
                    found.append(Path(os.path.realpath(self.path / json.loads(line))))
        return [path for path in dict.fromkeys(found) if os.path.exists(path / PUBLISHED_LIST)]

    def note_published(self, folder: Path) -> None:
        """Remember a folder by both kinds of path, since it may or may not move with this one."""
        real = os.path.realpath(folder)
        if Path(real) not in self.published():
            self.create()
            paths = (real, os.path.relpath(real, os.path.realpath(self.path)))
            with open(self._published, "a") as file:
                file.write("".join(f"\n{json.dumps(path)}" for path in paths))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make the folder if need be, and be the only run in it. The lock dies with its holder."""
        try:
            self.create()
            lock = os.open(self.path / "lock", os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise GrabugeError(
                f"can't write results to {self.path}: {error.strerror}."
                " Choose another folder with --out"
            ) from None
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise GrabugeError(
                    f"another run is already using {self.path}: wait for it, or use --out."
                    " `standings` and `export` work meanwhile"
                ) from None
            except OSError as error:
                raise GrabugeError(f"{self.path}: {error.strerror} ({NEEDS_LOCAL_DISK})") from None
            yield
        finally:
            os.close(lock)

    def set_aside(self) -> Path | None:
        """Move the results, if there are any, to a new folder inside this one, and give that."""
        if not (self.database.exists() and self.database.stat().st_size):
            return None
        wal, index = log_files(self.database)
        if wal.exists() and wal.stat().st_size:
            # Fold the log into the file, so that a kill between the moves can't part the two.
            with suppress(sqlite3.Error), closing(sqlite3.connect(self.database)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        targets = (self.path / "set-aside" / str(number) for number in count(1))
        target = next(path for path in targets if not path.exists())
        target.mkdir(parents=True)
        pages = self.report, self.tuning_page, self.sweep_page
        for path in (wal, index, self.database, *pages, self._logs):
            if path.exists():
                path.rename(target / path.name)
        self.create()
        return target

    def log(self, bot: str) -> Path:
        """A bot's log."""
        return self._logs / f"{file_stem(bot)}.log"

    def build_log(self, bot: str) -> Path:
        """The output of a bot's latest build."""
        return self._logs / "builds" / self.log(bot).name

    def save_build_output(self, bot: str, output: bytes) -> None:
        """Keep it as the latest, and add it to the bot's log unless it says the same again."""
        path = self.build_log(bot)
        try:
            if output != (path.read_bytes() if path.exists() else b""):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(output)
                self.append_log(bot, b"=== build ===\n" + output.rstrip() + b"\n")
        except OSError as error:
            raise GrabugeError(f"can't write {path}: {error.strerror}") from None

    def append_log(self, bot: str, data: bytes) -> None:
        """Add to a bot's log. One that outgrows MAX_LOG keeps its newer half."""
        try:
            self._logs.mkdir(exist_ok=True)
            with open(self.log(bot), "a+b") as file:
                if file.tell() + len(data) > MAX_LOG:
                    file.seek(max(0, file.tell() - MAX_LOG // 2))
                    data = (file.read() + data)[-MAX_LOG // 2 :]
                    file.truncate(0)
                file.write(data)
        except OSError as error:
            raise GrabugeError(
                f"can't write {self.log(bot)}: {error.strerror}. The stored games are whole"
            ) from None


def _beside(league: League, name: str) -> Path:
    """A path in the league's folder, spelt as the user did unless the working folder has moved."""
    typed = league.path.parent if league.path else Path()
    return (typed if os.path.realpath(typed) == str(league.folder) else league.folder) / name
