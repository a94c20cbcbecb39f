"""Getting BOT arguments ready for a command that starts them itself, with no arena."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.process.launcher import BotLauncher
from grabuge_cli.entry import warn

if TYPE_CHECKING:
    from grabuge_arena.config.league import League
    from grabuge_arena.process.sandbox import Sandbox


def build_bots(
    specs: Sequence[BotSpec], league: "League | None", sandbox: bool
) -> "Sandbox | None":
    """Run each build once. Gives the sandbox to play in, if `sandbox` or the league asks for one.

    Raises GrabugeError if a build fails, or if the sandbox can't be enforced.
    """
    checked = _sandbox(specs, league) if sandbox or (league and league.sandbox) else None
    builds = {(spec.cwd, spec.build, *spec.env.items()): spec for spec in specs if spec.build}
    if builds:
        from grabuge_arena.entrants.build import run_build

        with BotLauncher(checked) as launcher:
            for spec in builds.values():
                warn(f'Building "{spec.name}"')
                run_build(spec, launcher)
    return checked


def _sandbox(specs: Sequence[BotSpec], league: "League | None") -> "Sandbox":
    from grabuge_arena.process.sandbox import Sandbox
    from grabuge_arena.store.folder import ResultsFolder

    bots = (*specs, *(league.bots if league else ()))
    folders = [bot.cwd for bot in bots if not bot.builtin]
    folders += league.absent_folders if league else ()
    hidden = ResultsFolder.of(league, None).private(league) if league else ()
    sandbox = Sandbox(hidden, tuple(dict.fromkeys(folders)))
    sandbox.check()
    return sandbox
