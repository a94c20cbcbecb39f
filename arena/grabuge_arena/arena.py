"""Opening a league for play: its folder, its settings, and which of its bots are fit and new."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from grabuge_arena.config.league import League
from grabuge_arena.pairing.matches import Sides, new_matches
from grabuge_arena.process.sandbox import Sandbox, shared_folder_warnings
from grabuge_arena.runner import Runner
from grabuge_arena.schedule import Match, make_matches
from grabuge_arena.store.database import open_to_read, open_to_write
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.queries import Store, StoredBot
from grabuge_arena.store.settings import StoredSettings
from grabuge_arena.versions.fingerprint import changes
from grabuge_arena.versions.prepare import Prepared, prepare
from grabuge_arena.workers.dask.address import scheduler_address
from grabuge_arena.workers.interface import WorkerConfig, Workers, usable_cores
from grabuge_arena.workers.local import LocalWorkers, most_workers
from grabuge_arena.workers.pool import pool_capacity
from grabuge_protocol import GrabugeError

Tell = Callable[[str], None]

_GUESSABLE_SEED = 1 << 64


@dataclass(frozen=True)
class Season:
    """A league that is ready to play."""

    store: Store
    fixtures: Sequence[Match]
    runner: Runner
    skipped: Sequence[str]  # the broken bots, under `broken: skip`


@contextmanager
def open_season(
    league: League,
    folder: ResultsFolder,
    tell: Tell,
    *,
    fresh: bool = False,
    replace: Sequence[str] = (),
    duel: Sides | None = None,
) -> Iterator[Season]:
    """Lock the folder and get ready. `duel` is the one match to play instead of the league's.

    Whatever can refuse the run does so before anything is set aside.
    """
    league.check_names(replace, "--replace")
    identity = StoredSettings.wanted("sprt" if duel else "run", league.seed, league.settings)
    with folder.locked():
        if not fresh:
            identity = _continued(identity, folder)
        sandbox = _sandbox(league, folder, tell)
        prepared = _entrants(league, folder, sandbox, tell)
        if fresh and (old := folder.set_aside()):
            tell(f"The earlier results are set aside in {old}")
        with closing(Store(open_to_write(folder.database), folder.database)) as store:
            bots = _generations(store.bots(), prepared, replace, tell)
            names = [bot.name for bot in league.bots if bot.name in bots]
            stored = store.matches(names)
            added = [] if duel else new_matches(league, list(prepared.fit), stored)
            generations = {name: bot.generation for name, bot in bots.items()}
            matches = [duel] if duel else sorted([*stored, *added])
            fixtures = make_matches(identity.seed, identity.play, matches, generations)
            for _ in store.games(fixtures):  # Damage must show before anything is written.
                pass
            store.enter(identity._asdict(), bots, added)
            fit = {bot.name: bot for bot in league.bots if bot.name in prepared.fit}
            config = WorkerConfig(league.settings, fit, prepared.fit, sandbox)
            runner = Runner(store, folder, config, fixtures, league.deals, tell)
            yield Season(store, fixtures, runner, list(prepared.broken))


@contextmanager
def open_workers(
    league: League, folder: ResultsFolder, tell: Tell, scheduler: str | None, insecure: bool
) -> Iterator[Workers]:
    """The workers of the cluster at `scheduler`, or else this machine's."""
    if scheduler is None:
        yield local_workers(league, tell)
        return
    address = scheduler_address(scheduler, insecure=insecure)
    try:
        from grabuge_arena.workers.dask.client import DaskClient
        from grabuge_arena.workers.dask.cluster import DaskWorkers
    except ImportError as error:
        raise GrabugeError(
            f'--scheduler needs Dask ({error}): install Grabuge with its extra "cluster",'
            " as in pip install '.[cluster]'"
        ) from None
    if league.concurrency:
        tell("Warning: on a cluster, concurrency is ignored: each worker thread plays one game")
    with closing(DaskClient(address)) as link:
        yield DaskWorkers(link, league.path.parent, folder.private(league), tell)


def local_workers(league: League, tell: Tell) -> Workers:
    """As many workers on this machine as the league asks for."""
    cores = usable_cores()
    if league.concurrency and league.concurrency > cores:
        tell(
            f"Warning: concurrency {league.concurrency} is more than the {cores} cores here,"
            " so bots get less done on their clocks and may lose on time"
        )
    size = min(league.concurrency or cores, most_workers())
    if size < (league.concurrency or cores):
        tell(f"Warning: the limit on open files allows {size} games at a time: raise ulimit -n")
    return LocalWorkers(size)


def _continued(wanted: StoredSettings, folder: ResultsFolder) -> StoredSettings:
    """The stored identity, if there are games to go on from."""
    connection = open_to_read(folder.database)
    if connection is None:
        return wanted
    with closing(Store(connection, folder.database)) as store:
        if not store.has_games():
            return wanted
        stored = StoredSettings.stored(store.settings(), store.path)
    stored.check_same(wanted, folder.path)
    return stored


def _sandbox(league: League, folder: ResultsFolder, tell: Tell) -> Sandbox | None:
    if not league.sandbox:
        return None
    bots = [bot for bot in league.bots if not bot.builtin]
    folders = dict.fromkeys([*(bot.cwd for bot in bots), *league.absent_folders])
    sandbox = Sandbox(folder.private(league), tuple(folders))
    sandbox.check()
    for warning in shared_folder_warnings(bots):
        tell(f"Warning: {warning}")
    if league.seed is not None and league.seed < _GUESSABLE_SEED:
        tell(
            "Warning: a bot could guess this small seed and so know every card:"
            ' leave "seed" out, and a secret one is kept with the results'
        )
    return sandbox


def _entrants(
    league: League, folder: ResultsFolder, sandbox: Sandbox | None, tell: Tell
) -> Prepared:
    at_once = max(4, league.concurrency or usable_cores())
    at_once = min(at_once, pool_capacity(league.settings.rules.players, 1) - 1)
    private = folder.private(league)
    prepared = prepare(league.bots, league.settings.startup, sandbox, private, at_once, tell)
    prepared.broken = {**league.unreadable, **prepared.broken}
    for name, log in prepared.logs.items():
        if log:
            folder.append_log(name, log)
    problems = "\n".join(prepared.broken.values())
    if problems and (league.broken == "stop" or len(prepared.fit) < 2):
        hint = '\nWith "broken: skip" the others would play' if len(prepared.fit) >= 2 else ""
        raise GrabugeError(f"no game was played, because\n{problems}{hint}")
    for name, problem in prepared.broken.items():
        tell(f'Skipping "{name}": {problem}')
    return prepared


def _generations(
    stored: dict[str, StoredBot], prepared: Prepared, replace: Sequence[str], tell: Tell
) -> dict[str, StoredBot]:
    """The stored bots, with the new ones added and the changed ones a generation on."""
    bots = dict(stored)
    for name in dict.fromkeys([*prepared.fit, *(x for x in replace if x in stored)]):
        old = stored.get(name)
        if old is None:
            bots[name] = StoredBot(1, prepared.fit[name])
            continue
        fingerprint = prepared.fit.get(name, old.fingerprint)
        changed = changes(old.fingerprint, fingerprint)
        if changed or name in replace:
            why = f"has changed ({changed})" if changed else "is replaced"
            tell(f'Bot "{name}" {why}: its stored games are set aside, and will be played anew')
            bots[name] = StoredBot(old.generation + 1, fingerprint)
    return bots
