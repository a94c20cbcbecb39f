"""A league's stored versions: finding one, writing its files out, and freeing their space."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

from grabuge_arena.config.bot import file_stem, named_bot
from grabuge_arena.config.kinds import names_in
from grabuge_arena.entrants.working_copy import placed, write_files
from grabuge_arena.store import read_store
from grabuge_arena.store.catalog import Version
from grabuge_arena.store.copies import Copies, PrunedError, remove, writing
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.hand_ins import HandIns
from grabuge_arena.store.snapshot import Snapshot
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import listed, quoted

_SHORTEST_DIGEST = 7  # characters. Anything shorter is a version's number.


def find_version(folder: ResultsFolder, bot: str, version: str | None) -> Snapshot:
    """A bot's version, by its number or the start of its digest, or else its current one.

    A digest also finds a hand-in that never played, or whose folder has been renamed since.
    Raises GrabugeError.
    """
    with read_store(folder.database) as store:
        histories = {name: x for name, x in store.catalog.bots().items() if x.versions}
    hand_ins = HandIns(folder).all()
    if not (histories or hand_ins):
        raise GrabugeError(f"there are no results in {folder.path} yet, and so no versions")
    name = named_bot(bot, list(histories | hand_ins))
    versions = histories[name].versions if name in histories else {}
    version = version or str(histories[name].current if name in histories else 1)
    if len(version) < _SHORTEST_DIGEST:
        found = [x.snapshot for number, x in versions.items() if str(number) == version]
    else:
        known = [(x.digest, x.snapshot) for x in versions.values()]
        known += [(x.digest, x.snapshot) for each in hand_ins.values() for x in each]
        found = [x for digest, x in known if digest and digest.startswith(version.lower())]
    what = f"version {quoted(version)} of {quoted(name)}"
    if not found:
        has = f", which has {listed(list(map(str, versions)), 8)}" if versions else ""
        raise GrabugeError(f"there is no {what}{has}")
    if not any(found):
        raise PrunedError(f"{what} has no files: it was played before copies were kept")
    for snapshot in found:
        with suppress(PrunedError):
            return folder.copies.load(snapshot)
    raise PrunedError(f"the files of {what} have been pruned, or are missing from {folder.path}")


def export_files(snapshot: Snapshot, copies: Copies, target: Path) -> Path:
    """Write a snapshot's files in a new or empty folder, and give the bot's `cwd` in that."""
    if os.path.lexists(target) and (names_in(str(target)) or not target.is_dir()):
        raise GrabugeError(f"{target} is in use: choose a new or empty folder")
    climbs = max((name.split("/").count("..") for name in snapshot.files), default=0)
    place = "/".join(snapshot.place.split("/")[-climbs:]) if climbs else "."
    with writing(target):
        write_files(target, placed(snapshot.files, place), copies)
    return target / place


def prune_copies(folder: ResultsFolder, keep: int) -> tuple[int, int]:
    """Delete the files of all but each bot's last versions and hand-ins, and those still needed.

    Gives how many versions have lost their files, and the bytes that are freed.
    """
    copies = folder.copies
    with folder.locked(), copies.using(fcntl.LOCK_EX):
        with read_store(folder.database) as store:
            histories, run = store.catalog.bots(), store.catalog.last_run()
        kept: set[str | None] = set()
        for history in histories.values():
            numbers = [*sorted(history.versions, reverse=True)[:keep], history.current]
            kept.update(history.versions[x].snapshot for x in numbers if x)
        stored = [
            (x.digest, x.snapshot) for bot in histories.values() for x in bot.versions.values()
        ]
        lost = {snapshot for _, snapshot in stored if copies.find(snapshot)}
        for hand_ins in HandIns(folder).all().values():
            copied = [(x.digest, x.snapshot) for x in hand_ins if x.snapshot]
            kept.update(snapshot for _, snapshot in copied[::-1][: max(keep, 1)])
            stored += copied
        graded = {x.digest for *_, x in stored_versions(ResultsFolder(folder.grading))}
        kept.update(snapshot for digest, snapshot in stored if digest in graded)
        freed = copies.prune(kept)
        present = set(map(file_stem, run.bots if run else ()))
        for name in set(names_in(str(folder.working_copies))) - present:
            remove(folder.working_copies / name)
    return len(lost - kept), freed


def stored_versions(folder: ResultsFolder) -> list[tuple[str, int, Version]]:
    """Every version in a folder's store, after its bot and its number."""
    with read_store(folder.database) as store:
        histories = store.catalog.bots().items()
    return [(name, *version) for name, x in histories for version in x.versions.items()]
