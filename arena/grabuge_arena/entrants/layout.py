"""Which part of a league's folders belongs to which bot."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from grabuge_arena.config.command import command_paths
from grabuge_arena.config.kinds import is_code, is_interpreter, names_in, read_start, within
from grabuge_arena.config.league import League
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.listing import is_build_tree
from grabuge_arena.store.folder import OWN_FILES
from grabuge_protocol.record.writer import MAGIC

_RUNS_ITS_FOLDER = ("cargo", "go", "npm", "npx", "yarn", "pnpm", "make", "mvn", "gradle", "poetry")
_LEAGUE_KEY = re.compile(rb"""(?m)(^|[{,] *["']?)bots(_from)?["']? *:""")


def program_of(spec: BotSpec) -> str | None:
    """The script or program that a bot's command starts, if it names one."""
    for index, name in enumerate(command_paths(spec.command)):
        path = os.path.normpath(spec.cwd / name)
        started = index == 0 and "/" in spec.command[0]  # Its build may have yet to make it.
        if not is_interpreter(name) and (started or (os.path.isfile(path) and is_code(path))):
            return path
    return None


class Layout:
    """A league's folders at one moment. All its paths are absolute text."""

    def __init__(self, league: League, private: Sequence[Path]) -> None:
        """`private` are the league's own files and its results."""
        self.folder, self._league = str(league.folder), league
        # The bots that keep files from others. A command line could not `include` them again.
        self._authors = [x for x in league.bots if not (x.confined or x.stored or x.command_line)]
        self.hidden = {os.path.realpath(path) for path in private}
        homes = {self.folder, *(str(x.cwd) for x in league.bots if not x.stored)}
        for folder in [x for x in self.hidden if any(within(home, x) for home in homes)]:
            self.hidden.remove(folder)  # The results lie among the user's files, as with `--out .`
            self.hidden.update(f"{folder}/{x}" for x in names_in(folder) if OWN_FILES.fullmatch(x))
        for folder, name in map(os.path.split, list(self.hidden)):  # as in league.yaml.old
            copies = (x for x in names_in(folder) if x.lstrip(".#").startswith(f"{name}."))
            self.hidden.update(f"{folder}/{x}" for x in copies if name.endswith(("yaml", "yml")))

    def home(self, spec: BotSpec) -> str | None:
        """The folder that is copied whole for a bot. None if it has only what its keys name."""
        cwd = str(spec.cwd)
        if spec.own_folder or spec.revision or not (within(self.folder, cwd) or spec.builtin):
            return str(spec.own_folder or cwd)
        program = program_of(spec)
        folder = os.path.dirname(program) if program else cwd
        if spec.build:  # It may need anything here, unless it works in its program's folder.
            inputs = (x for x in spec.from_cwd(command_paths(spec.build)) if x != program)
            found = [within(path, folder) for path in inputs if os.path.exists(path)]
            return folder if found and all(found) and within(folder, cwd) else cwd
        if program:
            elsewhere = program not in spec.from_cwd(command_paths(spec.command))
            built = any(is_build_tree(names_in(str(x))) for x in Path(program).parents[:3])
            return None if elsewhere or built else folder
        runs = any(is_interpreter(word) or word in _RUNS_ITS_FOLDER for word in spec.command)
        installed = spec.builtin or (not runs and shutil.which(spec.command[0]))
        return None if installed else cwd

    def foreign(self, spec: BotSpec) -> Callable[[str], bool]:
        """A test for the paths that a walk of this bot's folders leaves to others."""
        home, program = self.home(spec), self._program(spec)
        own = set(_named(spec))
        claims = self._claims if home and within(self.folder, home) else self._homes

        def is_foreign(path: str) -> bool:
            if path in own or within(str(spec.cwd), path) or (home and within(home, path)):
                return False
            owners = claims.get(path)
            return path in self._apart or bool(owners and program not in owners)

        return is_foreign

    def is_home(self, path: str) -> bool:
        """Whether a folder is some bot's own."""
        return path in self._apart or (path in self._homes and os.path.isdir(path))

    def _program(self, spec: BotSpec) -> object:
        """Bots that run one program share their files, whatever their arguments and options."""
        return program_of(spec) or (spec.cwd, spec.command, spec.builtin)

    def _owners(self, paths: Callable[[BotSpec], list[str]]) -> dict[str | None, set[object]]:
        """The programs that each home, each program and each of the other `paths` belongs to."""
        owners: dict[str | None, set[object]] = {}
        for spec in self._authors:
            own, program = [self.home(spec), program_of(spec), *paths(spec)], self._program(spec)
            for path in [str(spec.cwd)] if spec.revision else own:
                owners.setdefault(path, set()).add(program)
        return owners

    @cached_property
    def _homes(self) -> dict[str | None, set[object]]:
        return self._owners(lambda spec: [])

    @cached_property
    def _claims(self) -> dict[str | None, set[object]]:
        return self._owners(_named)

    @cached_property
    def _apart(self) -> set[str]:
        """The entries and what lies among them, other leagues, saved games and our own output."""
        league = self._league
        paths = set(map(str, league.absent_folders))
        for path in (f"{self.folder}/{name}" for name in names_in(self.folder)):
            start = read_start(path, 1 << 16) if path.endswith((".yaml", ".yml", ".txt")) else b""
            other = (
                start.startswith(MAGIC.encode()) if path[-1] == "t" else _LEAGUE_KEY.search(start)
            )
            if other or _is_our_output(path):
                paths.add(path)
        return paths


def _named(spec: BotSpec) -> list[str]:
    return spec.from_cwd([*spec.named_paths, *spec.included])


def _is_our_output(path: str) -> bool:
    """As in `run league.yaml > standings.txt`."""
    with suppress(OSError):
        return any(os.path.samestat(os.lstat(path), os.fstat(stream)) for stream in (1, 2))
    return False
