"""Which of a league's bots can play in a run, and which version each is."""

import logging
from collections.abc import Mapping, Sequence

from grabuge_arena.config.league import League
from grabuge_arena.process.sandbox import Sandbox, shared_folder_warnings
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.queries import StoredBot
from grabuge_arena.versions.fingerprint import changes
from grabuge_arena.versions.prepare import Prepared, prepare
from grabuge_arena.workers.cores import usable_cores
from grabuge_arena.workers.pool import pool_capacity
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)

_GUESSABLE_SEED = 1 << 64


def league_sandbox(league: League, folder: ResultsFolder) -> Sandbox | None:
    """The sandbox, if the league wants one. Raises GrabugeError if it can't be enforced."""
    if not league.sandbox:
        return None
    bots = [bot for bot in league.bots if not bot.builtin]
    folders = dict.fromkeys([*(bot.cwd for bot in bots), *league.absent_folders])
    sandbox = Sandbox(folder.private(league), tuple(folders))
    sandbox.check()
    for warning in shared_folder_warnings(bots):
        log.warning(warning)
    if league.seed is not None and league.seed < _GUESSABLE_SEED:
        log.warning(
            "a bot could guess this small seed and so know every card:"
            ' leave "seed" out, and a secret one is kept with the results'
        )
    return sandbox


def prepare_league(league: League, folder: ResultsFolder, sandbox: Sandbox | None) -> Prepared:
    """Build and try every bot. Raises GrabugeError if the broken ones stop the league."""
    at_once = max(4, league.concurrency or usable_cores())
    at_once = min(at_once, pool_capacity(league.settings.rules.players, 1) - 1)
    private = folder.private(league)
    prepared = prepare(league.bots, league.settings.startup, sandbox, private, at_once)
    prepared.broken = {**league.unreadable, **prepared.broken}
    for name, output in prepared.logs.items():
        if output:
            folder.append_log(name, output)
    problems = "\n".join(prepared.broken.values())
    if problems and (league.broken == "stop" or len(prepared.ready) < 2):
        hint = '\nWith "broken: skip" the others would play' if len(prepared.ready) >= 2 else ""
        raise GrabugeError(f"no game was played, because\n{problems}{hint}")
    for name, problem in prepared.broken.items():
        log.error(f'Skipping "{name}": {problem}')
    return prepared


def assign_versions(
    stored: Mapping[str, StoredBot], prepared: Prepared, replace: Sequence[str]
) -> dict[str, StoredBot]:
    """The stored bots, with the new ones added and the changed ones a version on."""
    bots = dict(stored)
    for name in dict.fromkeys([*prepared.ready, *(x for x in replace if x in stored)]):
        old = stored.get(name)
        if old is None:
            bots[name] = StoredBot(1, prepared.ready[name])
            continue
        fingerprint = prepared.ready.get(name, old.fingerprint)
        changed = changes(old.fingerprint, fingerprint)
        if changed or name in replace:
            why = f"has changed ({changed})" if changed else "is replaced"
            log.info(f'Bot "{name}" {why}: its stored games are set aside, and will be played anew')
            bots[name] = StoredBot(old.version + 1, fingerprint)
    return bots
