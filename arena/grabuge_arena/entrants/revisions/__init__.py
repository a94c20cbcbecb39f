"""Bots at a git revision: each plays in a copy of its folder, which `git` fills without a checkout.

Reading a league only notes a `revision`. A run, or a BOT argument, then calls `check_out`.
"""

import logging
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from grabuge_arena.config.arguments import is_interpreter
from grabuge_arena.config.bot import with_folder_keys
from grabuge_arena.config.league import League
from grabuge_arena.config.spec import BOT_FILE, BotSpec
from grabuge_arena.entrants.revisions import git
from grabuge_arena.entrants.revisions.cache import cached_copy
from grabuge_arena.entrants.revisions.tree import Tree
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

log = logging.getLogger(__name__)

_LFS_POINTER = b"version https://git-lfs."
_MAX_LFS_POINTER = 1024  # bytes


def check_out_league(league: League, scratch: Path | None = None) -> League:
    """The league with its bots' revisions checked out. A bot for which that fails is unreadable."""
    bots, unreadable = [], dict(league.unreadable)
    for index, bot in enumerate(league.bots):
        try:
            bots.append(check_out(bot, league, scratch and scratch / str(index)))
        except GrabugeError as error:
            unreadable[bot.name] = str(error)
    absent = (*league.absent_folders, *(bot.revision.folder for bot in league.bots if bot.revision))
    return replace(league, bots=tuple(bots), unreadable=unreadable, absent_folders=absent)


@contextmanager
def checked_out_briefly(league: League) -> Iterator[League]:
    """`check_out_league` into a temporary folder, for a command that leaves nothing behind."""
    if not any(bot.revision for bot in league.bots):
        yield league
        return
    with tempfile.TemporaryDirectory() as scratch:
        yield check_out_league(league, Path(scratch))


def check_out(spec: BotSpec, league: League | None, scratch: Path | None = None) -> BotSpec:
    """The bot, in a copy of its folder if it has a revision. Raises GrabugeError.

    The copy is in the cache, or else under `scratch`.
    """
    if not (revision := spec.revision) or revision.commit:
        return spec
    with _naming(spec):
        repository, path = git.locate(revision.folder)
        if not (commit := git.find_commit(repository, revision.name)):
            raise GrabugeError(
                f"no commit, branch or tag of {printable(str(repository))} is called that"
            )
        revision = replace(revision, commit=commit, omitted=_omitted(revision.folder, league))
        tree = Tree(repository, commit, path, revision.omitted)
        if not tree.files:
            raise GrabugeError(f"commit {commit[:10]} has no file in {quoted(path or '.')}")
        # With the folders that lead to it, so that a build's "../bin" is still in the cache.
        place = Path(repository.name, path)
        if scratch:
            tree.write(copy := Path(os.path.realpath(scratch / place)))
        else:
            copy = cached_copy(tree, place, (spec.build, sorted(spec.env.items())))
        bot = replace(spec, cwd=copy, own_folder=True)
        if not spec.command:
            if not os.path.lexists(copy / BOT_FILE):
                raise GrabugeError(f"commit {commit[:10]} has no {BOT_FILE} in that folder")
            bot = with_folder_keys(bot, copy, ".")
        _refuse_working_files(bot, revision.folder, copy)
    for name, reason in (*tree.left_out.items(), *_lfs_pointers(tree, copy)):
        log.warning(f'bot "{spec.name}" goes without {printable(name)}: {reason}')
    log.debug(f'Bot "{spec.name}" is commit {commit}, in {printable(str(bot.cwd))}')
    return replace(bot, revision=replace(revision, copy=copy))


def copied_again(spec: BotSpec, folder: Path, scratch: Path) -> BotSpec:
    """A bot that another machine checked out, from the repository that holds `folder` here.

    Processes that give the same `scratch` share one copy. Raises GrabugeError.
    """
    revision = spec.revision
    assert revision and revision.copy
    with _naming(spec):
        repository, path = git.locate(folder)
        if not git.find_commit(repository, revision.commit):
            lacks = f"{printable(str(repository))} lacks commit {revision.commit[:10]}"
            raise GrabugeError(f"{lacks}: copy the repository over, or fetch it there")
        place = revision.copy.parts[-1 - len(Path(path).parts) :]
        with tempfile.TemporaryDirectory(dir=scratch.parent) as draft:
            Tree(repository, revision.commit, path, revision.omitted).write(
                Path(draft, "x", *place)
            )
            with suppress(OSError):  # Another process was first.
                os.rename(Path(draft, "x"), scratch)
    return replace(spec, cwd=scratch.joinpath(*place, spec.cwd.relative_to(revision.copy)))


@contextmanager
def _naming(spec: BotSpec) -> Iterator[None]:
    assert spec.revision
    try:
        yield
    except GrabugeError as error:
        raise GrabugeError(
            f'bot "{spec.name}": revision {quoted(spec.revision.name)}: {error}'
        ) from None


def _omitted(folder: Path, league: League | None) -> tuple[str, ...]:
    """What the copy must not show: the league's file and results, and sandboxed bots' folders."""
    if not league:
        return ()
    paths = [league.folder / league.results_name]
    paths += [league.folder / league.path.name] if league.path else []
    paths += [*league.absent_folders, *(bot.cwd for bot in league.bots)] if league.sandbox else []
    own = folder
    with suppress(GrabugeError):  # Its own file may put the bot in a folder inside this one.
        own = with_folder_keys(BotSpec(""), folder, "").cwd
    inside = (x for x in paths if folder in x.parents and not own.is_relative_to(x))
    return tuple(sorted({str(x.relative_to(folder)) for x in inside}))


def _refuse_working_files(bot: BotSpec, folder: Path, copy: Path) -> None:
    """An absolute path to a source, or to a build's output, would play today's and say nothing."""
    for word in (*bot.command, *bot.build, *bot.env.values(), *bot.options.values()):
        for text in filter(os.path.isabs, (word, *re.split(r"^-\w|[=:\s]", word))):
            path = Path(os.path.realpath(text))
            if not path.is_relative_to(folder) or is_interpreter(text):
                continue
            if bot.build or os.path.exists(copy / path.relative_to(folder)):
                raise GrabugeError(
                    f"{quoted(text, 200)} is in the work tree, and not in the revision: write that"
                    " path from the bot's folder, or keep an uncommitted file outside that folder"
                )


def _lfs_pointers(tree: Tree, copy: Path) -> Iterator[tuple[str, str]]:
    for name, entry in tree.files.items():
        if entry.size < _MAX_LFS_POINTER and (copy / name).read_bytes().startswith(_LFS_POINTER):
            yield name, "the commit holds only its Git LFS pointer, and no filter is run"
