"""An entry: a stranger's folder, or the one archive in it, frozen whole."""

import os
import posixpath
import re
from collections.abc import Collection, Container
from dataclasses import replace
from pathlib import Path

from grabuge_arena.config import kinds
from grabuge_arena.config.bot import MAX_BOT_FILE, SOURCES, overlaid, parse_bot_file
from grabuge_arena.config.command import command_paths
from grabuge_arena.config.spec import BOT_FILE, BOT_FILES, BotSpec
from grabuge_arena.entrants import archive
from grabuge_arena.entrants.folder import namer, outputs_in
from grabuge_arena.entrants.listing import Listing
from grabuge_arena.store.copies import Copies, CopyError, Source, settled_signature, signature
from grabuge_arena.store.snapshot import File, Files, Snapshot, key_digests, keys_of
from grabuge_bots.builtin import BUILTINS
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

EMPTY = "nothing handed in"

_SHORT_SCRIPT = 500  # bytes
_TOP = "/nowhere/entry"  # stands for the top of a hand-in, whose paths must not be sought on disk


def list_hand_in(folder: Path, hidden: Container[str]) -> Listing:
    """All that an entry's folder holds. Raises GrabugeError."""
    root, advice = str(folder), "hand in the bot's own files, and only those"
    if not os.access(root, os.R_OK | os.X_OK):
        raise GrabugeError("its folder is missing, or can't be read")
    listing = Listing(root, advice, kinds.MAX_ENTRY_BYTES, hidden, [root], "copy", build_trees=True)
    listing.add(root)
    return listing


def freeze_hand_in(pointer: BotSpec, hidden: Container[str], copies: Copies) -> Snapshot:
    """Copy an entry, and read its keys from the copy. Raises GrabugeError."""
    try:
        files = _files(pointer, hidden, copies)
        file = find_bot_file(files, pointer.entry_file)
        if not files[file].is_stored:
            raise GrabugeError(f"{quoted(file)} is a link or a folder, and not a file")
    except CopyError:
        raise
    except GrabugeError as error:
        raise GrabugeError(f"{pointer.label}: {error}") from None
    text, label = copies.read(files[file].value, MAX_BOT_FILE + 1), printable(file)
    folder = Path(_TOP, file).parent
    own = parse_bot_file(text, f"{pointer.label}/{label}", folder, pointer.name, entry=True)
    spec, inner = overlaid(own, pointer), os.path.relpath(own.cwd, _TOP)
    if inner != "." and not any(x.startswith(f"{inner}/") for x in files):
        raise GrabugeError(f"{pointer.label}: its cwd {quoted(inner)} is no folder with files")
    if spec.build:
        trees = tuple(f"{x}/" for x in _build_trees(files))
        files = {name: each for name, each in files.items() if not f"{name}/".startswith(trees)}
    name = namer(str(spec.cwd))
    files = {name(f"{_TOP}/{x}"): each for x, each in files.items()}
    outputs = outputs_in(files, spec, copies)
    files = {x: each for x, each in files.items() if x not in outputs and x.strip("./")}
    for words in (spec.command, spec.build):  # An archive from Windows marks nothing as a program.
        if words and "/" in words[0] and (x := os.path.normpath(words[0])) in files:
            files[x] = File("program", files[x].value) if files[x].is_stored else files[x]
    note = "it runs in a copy of what was handed in, and can use no other file"
    return Snapshot(
        keys_of(replace(spec, confined=True)),
        key_digests(spec),
        files,
        os.path.normpath(f"{pointer.cwd.name}/{inner}"),
        bot_file="" if posixpath.basename(file) in SOURCES else name(f"{_TOP}/{file}"),
        claimed_name=own.name if own.name != pointer.name else "",
        notes=[note + "".join(f". Its build must make {quoted(x)}" for x in sorted(outputs)[:1])],
    )


def _files(pointer: BotSpec, hidden: Container[str], copies: Copies) -> Files:
    """The folder's, or those of an archive that stands in their place."""
    listing, name = list_hand_in(pointer.cwd, hidden), namer(str(pointer.cwd))
    sources = {name(path): source for path, source in listing.sources.items()}
    others = {name(path): file for path, file in listing.others.items() if name(path) != "."}
    loose = _bot_files([*sources, *others])
    packed = sorted(x for x in sources if _is_own(x) and x.lower().endswith(archive.UNPACKED))
    inside = {x: _bot_files_in(sources[x], f"{pointer.name}/{x}", copies) for x in packed}
    found = loose + [f"{path}/{file}" for path in packed for file in inside[path]]
    # The organiser may have chosen another name for an entry's file, in `bots_from`.
    if len(found) > 1 and (pointer.entry_file or BOT_FILE).lower() in BOT_FILES:
        raise _ambiguous(found)
    plain = pointer.entry_file or loose or any(posixpath.basename(x) in SOURCES for x in sources)
    chosen = [path for path in packed if inside[path]] or ([] if plain else packed)
    if len(chosen) > 1:
        raise _ambiguous(chosen)
    if not chosen:
        return copies.take(sources, pointer.name) | others
    source, key = sources[chosen[0]], f"archive of {pointer.name}"
    known = copies.note(key)
    files = {name: File(*file) for name, file in known.get("files", {}).items()}
    if known.get("signature") != signature(source.status) or copies.lacking(files):
        files = archive.unpack(source.path, copies)
        copies.set_note(key, {"signature": settled_signature(source.status), "files": files})
    return files


def _bot_files_in(source: Source, key: str, copies: Copies) -> list[str]:
    """Any archive may be a second hand-in."""
    known = copies.note(key := f"names in {key}")
    if known.get("signature") != signature(source.status):
        found = _bot_files(archive.names_inside(source.path))
        copies.set_note(
            key, known := {"signature": settled_signature(source.status), "found": found}
        )
    return list(known["found"])


def _is_own(path: str) -> bool:
    """Whether a path is the student's own, and not hidden or in an installed package."""
    return not re.search(r"(^|/)(\.|(node_modules|site-packages)(/|$))", path)


def _bot_files(paths: Collection[str]) -> list[str]:
    found = (x for x in paths if x.rpartition("/")[2].lower() in BOT_FILES)
    return sorted(filter(_is_own, found), key=lambda x: (x.count("/"), x))


def find_bot_file(paths: Collection[str], named: str = "") -> str:
    """The one among a hand-in's paths that describes its bot, unless that is `named` already.

    Without a BOT_FILE it is the one outermost file of SOURCES, which runs as its starter does.
    Raises GrabugeError, with what to do, if there is none or more than one.
    """
    found = [named] if named in paths else _bot_files(paths)
    own = [] if found else sorted(filter(_is_own, paths), key=lambda x: (x.count("/"), x))
    misnamed = [x for x in own if posixpath.basename(x).lower().startswith(BOT_FILES)]
    if sources := [x for x in own if posixpath.basename(x) in SOURCES and not misnamed]:
        found = [x for x in sources if x.count("/") == sources[0].count("/")]
    if len(found) > 1:
        raise _ambiguous(found)
    if found:
        return found[0]
    if not own:
        raise GrabugeError(f"the folder is empty: {EMPTY}")
    for name in misnamed:
        raise GrabugeError(f"rename {quoted(name)} to {BOT_FILE}")
    for name in filter(kinds.is_archive, own):
        raise GrabugeError(
            f"it holds no {BOT_FILE}: unpack {quoted(name)}, or make it one zip file"
        )
    raise GrabugeError(
        f'it holds no {BOT_FILE}: write one that says how to start the bot, such as "command:'
        ' python3 bot.py"'
    )


def _ambiguous(found: list[str]) -> GrabugeError:
    first, second = (quoted(name, 200) for name in found[:2])
    return GrabugeError(f"it holds both {first} and {second}, and so is ambiguous: keep only one")


def _build_trees(files: Files) -> set[str]:
    marked = (x.rpartition("/") for x in files if x.endswith(kinds.BUILD_TREE_MARKS))
    return {folder for folder, _, _ in marked if folder and f"{folder}/pyvenv.cfg" not in files}


def builtin_run_by(snapshot: Snapshot, copies: Copies) -> str | None:
    """The built-in that a bot is, or that its command or a short script just starts."""
    command = snapshot.keys["command"]
    texts = [" ".join(command)]
    for file in map(snapshot.files.get, command_paths(command)):
        text = copies.read(file.value, _SHORT_SCRIPT + 1) if file and file.is_stored else b""
        texts += [text.decode(errors="replace")] * (len(text) <= _SHORT_SCRIPT)
    start = rf"(?m)^[^#\n]*\b(?:grabuge-bot|grabuge_bots\.builtin) +({'|'.join(BUILTINS)})\b"
    found = re.search(start, "\n".join(texts))
    return snapshot.keys["builtin"] or (found[1] if found else None)
