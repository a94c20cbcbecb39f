"""Taking a bot's snapshot, wherever the bot comes from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grabuge_arena.config.bot import file_stem
from grabuge_arena.config.kinds import lies_in
from grabuge_arena.config.league import League
from grabuge_arena.config.spec import BotSpec, Stored
from grabuge_arena.entrants import git
from grabuge_arena.entrants.folder import AuthorsFolder, with_relative_program
from grabuge_arena.entrants.hand_in import freeze_hand_in, list_hand_in
from grabuge_arena.entrants.layout import Layout
from grabuge_arena.entrants.pinned import pinned_files
from grabuge_arena.entrants.revision import freeze_revision
from grabuge_arena.store.copies import Copies, CopyError, Source, signature
from grabuge_arena.store.snapshot import Snapshot, key_digests, keys_of
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted


def stored_bot(name: str, copies: Copies, snapshot: str | None) -> BotSpec:
    """A bot that plays from a stored snapshot, in any league or command. Raises PrunedError."""
    nowhere = copies.path / "bots" / file_stem(name)  # It shares its folder with no other bot.
    source = BotSpec(name, cwd=nowhere, stored=Stored(copies.path, str(snapshot)))
    found = copies.load(snapshot)
    return found.bot(replace(source, own_folder=nowhere if found.bot_file else None))


class Freezer:
    """Looks at a league's bots at one moment."""

    def __init__(self, league: League, private: Sequence[Path], copies: Copies) -> None:
        """`private` are the paths that are no part of any bot."""
        self._layout, self._sandbox, self._copies = Layout(league, private), league.sandbox, copies

    def freeze(self, spec: BotSpec) -> Snapshot:
        """Copy a bot's files. Raises CopyError, or another GrabugeError if the bot is at fault."""
        try:
            return self._freeze(spec)
        except CopyError:
            raise
        except OSError as error:
            cause = printable(f"can't read {error.filename or 'a file'}: {error.strerror}")
        except GrabugeError as error:
            if spec.is_entry:  # Its message starts with its folder.
                raise
            cause = str(error)
        revision = f", revision {quoted(spec.revision.name)}" if spec.revision else ""
        raise GrabugeError(f'bot "{spec.name}"{revision}: {cause}')

    def _freeze(self, spec: BotSpec) -> Snapshot:
        layout, copies = self._layout, self._copies
        if spec.stored:
            snapshot = (source := Copies(spec.stored.copies)).load(spec.stored.snapshot)
            for digest in copies.lacking(snapshot.files):
                with open(source.file_path(digest), "rb") as file:
                    copies.add(file)
            return replace(snapshot, keys=keys_of(spec), parts=key_digests(spec))
        if spec.is_entry:
            return freeze_hand_in(spec, layout.hidden, copies)
        if spec.revision:
            snapshot = freeze_revision(spec, layout, self._sandbox, copies)
        else:
            folder = AuthorsFolder(with_relative_program(spec, layout), layout, self._sandbox)
            snapshot = replace(folder.snapshot(copies), parts=key_digests(spec))
        pinned = copies.take(self._pinned(snapshot.bot(spec)), f"pins of {spec.name}", keep=False)
        return replace(snapshot, pinned={path: file.value for path, file in pinned.items()})

    def _pinned(self, spec: BotSpec) -> dict[str, Source]:
        near = (self._layout.folder, str(spec.own_folder or spec.cwd))
        found = {} if spec.confined else pinned_files(spec, () if spec.revision else near)
        return {x: file for x, file in found.items() if not lies_in(file.path, self._layout.hidden)}

    def state(self, spec: BotSpec) -> object:
        """Something that differs once its snapshot may. This reads no file, and stores nothing."""
        try:
            if spec.revision:
                return spec, git.find_commit(str(spec.revision.folder), spec.revision.name)
            if spec.is_entry:
                listing = list_hand_in(spec.cwd, self._layout.hidden)
            else:
                spec = with_relative_program(spec, self._layout)
                listing = AuthorsFolder(spec, self._layout, self._sandbox).listing
        except (GrabugeError, OSError) as error:
            return str(error)
        sources = listing.sources | self._pinned(spec)
        return spec, {path: signature(x.status) for path, x in sources.items()}, listing.others
