"""Getting BOT arguments ready for a command that starts them itself, with no arena."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from grabuge_arena.config.spec import BotSpec, GameSettings
from grabuge_arena.entrants.arguments import read_bots
from grabuge_arena.process.launcher import BotLauncher
from grabuge_cli.entry import warn

if TYPE_CHECKING:
    from grabuge_arena.config.league import League
    from grabuge_arena.process.sandbox import Sandbox


class BotArguments:
    """A command's BOTs as `specs`, and the `settings` that its flags and its league give."""

    sandbox: "Sandbox | None" = None

    def __init__(self, texts: Sequence[str], given: Mapping[str, Any]) -> None:
        self.league: League | None = given["league"]
        self.specs = read_bots(texts, self.league, [given["option"]])
        self.settings = (self.league.settings if self.league else GameSettings()).with_values(given)
        self._confined = given["sandbox"]

    def ready(self, specs: Sequence[BotSpec]) -> list[BotSpec]:
        """The bots as a league would play them. It sets `sandbox`, if one is wanted.

        A command line runs where it is. Any other bot is copied and built in the cache, and its
        working copy is held until the command ends. Raises GrabugeError.
        """
        league, sandbox = self.league, self._confined
        if not (sandbox or league) and all(spec.command_line for spec in specs):
            return list(specs)
        from grabuge_arena.config.league import League
        from grabuge_arena.entrants.cache import cached_copies, working_folder
        from grabuge_arena.entrants.freeze import Freezer
        from grabuge_arena.entrants.prepare import Installer, checked_sandbox
        from grabuge_arena.entrants.requirements import requirements_warning
        from grabuge_arena.store.folder import ResultsFolder

        if sandbox and not league:  # A folder is then tried as it would be if it were handed in.
            specs = [_as_entry(spec) if spec.own_folder else spec for spec in specs]
        private = ResultsFolder.of(league, None).private(league) if league else ()
        league = league or League(None, "game", ())
        bots = [*league.bots, *(spec for spec in specs if spec not in league.bots)]
        league = replace(league, bots=tuple(bots), sandbox=sandbox or league.sandbox)
        if not (copied := {spec.name: spec for spec in specs if not spec.command_line}):
            self.sandbox = checked_sandbox(league, private)
            return list(specs)
        copies = cached_copies()
        private = (*private, copies.path.parent)
        self.sandbox = checked_sandbox(league, private)
        folder = click.get_current_context().with_resource(working_folder(copies))
        with copies.using(), BotLauncher(self.sandbox) as launcher:
            freezer, ready = Freezer(league, private, copies), {}
            installer = Installer(copies, folder, launcher, warn)
            for name, spec in copied.items():
                snapshot = freezer.freeze(spec)
                if unmet := requirements_warning(snapshot, copies, league.search_path):
                    warn(f'Warning: bot "{name}": {unmet}')
                ready[name] = installer.install(spec, snapshot)
        return [ready.get(spec.name, spec) for spec in specs]


def _as_entry(spec: BotSpec) -> BotSpec:
    folder = spec.own_folder or spec.cwd
    return BotSpec(spec.name, cwd=folder, options=spec.options, confined=True, label=folder.name)
