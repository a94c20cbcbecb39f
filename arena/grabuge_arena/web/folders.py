"""Where a site and its packs may go, and the name of each entry's pack."""

import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from grabuge_arena.config.league import League
from grabuge_arena.store import read_store
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.web.output import Kind, digest, open_output, publishing_error, read_list
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)

_HOLDS = {"site": "a public site", "packs": "private packs"}
_REPLAY = re.compile(r"games/(\w+)/\d+\.js$")
_PLAIN_NAME = re.compile(r"\w([\w .,+@()'-]{0,58}[\w+)-])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)


def prepare_folders(
    results: ResultsFolder, league: League | None, site: Path, packs: Path | None = None
) -> None:
    """Make the folders, and note them in `results`, so that from then on they are part of no bot.

    Raises GrabugeError if they can't be written, or if something private could get out.
    """
    folders: dict[Kind, Path] = {"site": site, "packs": packs} if packs else {"site": site}
    try:
        for kind, folder in folders.items():
            _check_alone(results, league, folder, kind)
        _check_apart(results, league, site, packs)
        for folder in folders.values():
            _check_same_league(results, folder)
    except OSError as error:
        raise publishing_error(error, site) from None
    for kind, folder in folders.items():
        with open_output(folder, kind) as output:
            output.check_ours(["index.html"] if kind == "site" else [])
            output.claim()
        if not os.access(folder, os.W_OK):
            raise GrabugeError(f"can't publish: {folder} is read-only")
        try:
            results.note_published(folder)
        except OSError as error:
            log.warning(
                f"can't note {folder} in {results.path}: {error.strerror}. Keep it out of the bots'"
                " folders, for a run won't know to hide it from them"
            )


def _check_alone(results: ResultsFolder, league: League | None, folder: Path, kind: Kind) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise GrabugeError(f"can't publish to {folder}: it is not a folder")
    kept = {results.path: "the results, with their seeds"}
    if league:
        kept |= {bot.cwd: f'the bot "{bot.name}"' for bot in league.bots if not bot.builtin}
        kept |= {league.folder: "the league's own files"} if league.path else {}
    for path, what in kept.items():
        if _within(path, folder):
            raise GrabugeError(
                f"can't publish to {folder}: it holds {what}. Choose a folder of its own"
            )
    if (found := read_list(folder)[0]) and found != kind:
        raise GrabugeError(f"{folder} holds {_HOLDS[found]}: choose another for {_HOLDS[kind]}")


def _check_same_league(results: ResultsFolder, folder: Path) -> None:
    """Publishing removes no replay whose game these results, or those set aside in them, lack."""
    matches = {found[1] for name in read_list(folder)[1] if (found := _REPLAY.search(name))}
    for database in results.databases():
        if matches:
            with read_store(database) as store:
                matches -= store.catalog.match_versions().keys()
    if matches:
        raise GrabugeError(
            f"{folder} holds the games of another league than that of {results.path}, and they"
            " would be removed: choose another folder, or delete this one"
        )


def _check_apart(
    results: ResultsFolder, league: League | None, site: Path, packs: Path | None
) -> None:
    """Packs may lie neither in a site, even one published earlier, nor in an entry's folder."""
    earlier = [path for path in results.published() if read_list(path)[0] == "packs"]
    for folder in [packs, *earlier] if packs else earlier:
        if _within(folder, site):
            raise GrabugeError(
                f"the private packs in {folder} would be inside the site {site}, where anyone could"
                " read them: put them beside it"
            )
        if _within(site, folder):
            raise GrabugeError(
                f"the site {site} would be among the private packs in {folder}: put it beside them"
            )
    if not packs:
        return
    for parent in Path(os.path.realpath(packs)).parents:
        if read_list(parent)[0] == "site":
            raise GrabugeError(
                f"the private packs in {packs} would be inside the site {parent}, where anyone"
                " could read them: put them beside it"
            )
    entries = [x for x in league.bots if not _within(league.folder, x.cwd)] if league else []
    for bot in entries:
        if not bot.builtin and _within(packs, bot.cwd):
            raise GrabugeError(
                f'the private packs in {packs} would be in the folder of "{bot.name}":'
                " put them outside every entry"
            )


def _within(path: Path, folder: Path) -> bool:
    """Whether `path` is or lies in `folder`, through any link, and on a disk that ignores case."""
    path, folder = Path(os.path.realpath(path)), Path(os.path.realpath(folder))
    if path.is_relative_to(folder):
        return True
    return folder.exists() and any(x.exists() and x.samefile(folder) for x in (path, *path.parents))


def pack_names(names: Iterable[str]) -> dict[str, str]:
    """For each entry, its own name if that is safe as a folder's on any system, or else a tag."""
    folded = {name: unicodedata.normalize("NFKC", name).casefold() for name in names}
    sharing = Counter(folded.values())
    return {
        name: name
        if _PLAIN_NAME.fullmatch(name) and not _WINDOWS_DEVICE.fullmatch(name) and sharing[key] == 1
        else f"{re.sub(r'[^A-Za-z0-9]+', '_', name)[:40]}~{digest(name)}"
        for name, key in folded.items()
    }
