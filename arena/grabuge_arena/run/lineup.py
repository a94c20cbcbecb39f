"""Which of a league's bots can play in a run, and which version each is."""

import logging
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from grabuge_arena.config.league import League
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants import earlier
from grabuge_arena.entrants.build import BuildError
from grabuge_arena.entrants.freeze import Freezer
from grabuge_arena.entrants.hand_in import EMPTY
from grabuge_arena.entrants.prepare import (
    NO_BUILD,
    NO_COPY,
    NO_ENTRY,
    UNREADABLE,
    Installer,
    Problem,
    checked_sandbox,
    try_bots,
)
from grabuge_arena.entrants.requirements import requirements_warning
from grabuge_arena.entrants.versions import REPLACED, Choice, Chooser
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.sandbox import Sandbox
from grabuge_arena.schedule import BotVersion
from grabuge_arena.store import Store
from grabuge_arena.store.catalog import BotHistory, Catalog, RunBot
from grabuge_arena.store.copies import Copies, CopyError
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.hand_ins import REMOVED, HandIn, HandIns
from grabuge_arena.store.settings import GUESSABLE_SEED
from grabuge_arena.store.snapshot import Snapshot
from grabuge_arena.workers.cores import usable_cores
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_arena.workers.pool import pool_capacity
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import listed, quoted
from grabuge_protocol.wire.options import Option

log = logging.getLogger(__name__)


class Following(NamedTuple):
    """What a run that follows its hand-ins knows from watching them."""

    unsettled: Collection[str]  # the bots whose files are still changing, which wait
    tried: dict[tuple[str, str], Problem | None]  # by name and snapshot. The run adds the others


def take_in(league: League, folder: ResultsFolder) -> None:
    """Copy and log each new hand-in. This needs no lock on the results, and starts no bot."""
    folder.create()
    with folder.copies.using():
        lineup = Lineup(league, folder, folder.copies)
        lineup.freeze(league.entries)
        lineup.note_hand_ins()


class Lineup:
    """A league's bots, from their folders to the versions that play. Call its steps in order."""

    def __init__(
        self,
        league: League,
        folder: ResultsFolder,
        copies: Copies,
        following: Following | None = None,
    ) -> None:
        self._league, self._folder, self._copies = league, folder, copies
        self._following, self._looked = following, time.time()
        self._sources = {bot.name: bot for bot in league.bots}
        self._sandbox: Sandbox | None = None
        self._handed_in: dict[str, float] = {}
        self._replaced: list[str] = []  # the bots that start again, though they can't play
        self._ready: dict[str, BotSpec] = {}  # in their working copies
        self.snapshots: dict[str, Snapshot] = {}  # of each bot that could be copied
        self.broken = {
            name: Problem(UNREADABLE, cause) for name, cause in league.unreadable.items()
        }
        self.histories: dict[str, BotHistory] = {}  # as they were before this run
        self.choices: dict[str, Choice] = {}  # for the bots that can play
        self.declared: dict[str, dict[str, Option]] = {}  # the options of each that was tried

    def check_sandbox(self, catalog: Catalog) -> None:
        """Raises GrabugeError if the sandbox is needed, and is left out or can't be enforced."""
        league, run = self._league, catalog.last_run()
        if run and run.league.get("sandbox") and not (league.sandbox or league.sandbox_declined):
            raise GrabugeError(
                f"the games in {self._folder.path} were played in the sandbox. Give --sandbox"
                ' again, or set "sandbox" to true or false in the league file'
            )
        self._sandbox = checked_sandbox(league, self._folder.private(league))
        if self._sandbox and league.seed is not None and league.seed < GUESSABLE_SEED:
            log.warning(
                "a bot could guess this small seed and so know every card:"
                ' leave "seed" out, and a secret one is kept with the results'
            )

    def freeze(self, only: Collection[str] | None = None) -> None:
        """Take each bot's snapshot. Raises CopyError if the copies can't be written."""
        freezer = Freezer(self._league, self._folder.private(self._league), self._copies)
        waiting = self._following.unsettled if self._following else ()
        for name, spec in self._sources.items():
            try:
                if name not in waiting and (only is None or name in only):
                    self.snapshots[name] = freezer.freeze(spec)
            except CopyError:
                raise
            except GrabugeError as error:
                summary = UNREADABLE if spec.is_entry else NO_COPY
                self.broken[name] = Problem(
                    EMPTY if str(error).endswith(EMPTY) else summary, str(error)
                )

    def hand_ins(self, names: Iterable[str], seen: float) -> list[HandIn]:
        """What was found of these entries, for the log."""
        found = []
        for name in names:
            if snapshot := self.snapshots.get(name):
                found.append(HandIn(name, seen, None, snapshot.digest, self._copies.save(snapshot)))
            elif name in self.broken or name not in self._sources:
                problem = self.broken[name].cause if name in self.broken else REMOVED
                found.append(
                    HandIn(name, seen, problem=self._league.passed_over.get(name, problem))
                )
        return found

    def note_hand_ins(self) -> None:
        """Log the entries as they are. While following, the follower logs when it was watching."""
        if self._league.entries:
            hand_ins, now = HandIns(self._folder), self._looked
            found = self.hand_ins(dict.fromkeys([*self._league.entries, *hand_ins.all()]), now)
            latest = hand_ins.note(found, None if self._following else (now, now))
            self._handed_in = {name: hand_in.seen for name, hand_in in latest.items()}

    def renamed(self, catalog: Catalog) -> list[tuple[str, str, list[int]]]:
        """The versions that an earlier release stored under another name than their bot now has."""
        bots = {name: (self._sources[name], x) for name, x in self.snapshots.items()}
        return list(earlier.renamed_versions(catalog.bots(), bots))

    def choose_versions(self, catalog: Catalog, replace: Collection[str] = ()) -> None:
        """`replace` are the bots that start again."""
        stored = catalog.bots()
        names = (*self._sources, *self._league.unreadable, *self._league.passed_over)
        self.histories = {name: stored.get(name, BotHistory()) for name in names}
        for name, snapshot in self.snapshots.items():
            known = (last := self.histories[name].version) and last.fingerprint
            changes = earlier.changes_since(known, snapshot, self._sources[name]) if known else []
            self.choices[name] = self._chooser(name).choose(changes, replacing=name in replace)

    def _chooser(self, name: str) -> Chooser:
        handed_in = (
            self._handed_in.get(name, self._looked) if name in self._league.entries else None
        )
        return Chooser(self.histories[name], self.snapshots[name], self._copies, handed_in)

    def prepare(self, store: Store, replace: Collection[str]) -> None:
        """Build and try every bot, so that one run names all the broken ones."""
        league, tried = self._league, self._following.tried if self._following else {}
        at_once = max(4, league.concurrency or usable_cores())
        at_once = min(at_once, pool_capacity(league.settings.rules.players, 1) - 1)
        keys = {name: (name, choice.snapshot.id) for name, choice in self.choices.items()}
        self.broken |= {name: x for name, key in keys.items() if (x := tried.get(key))}
        with BotLauncher(self._sandbox) as launcher:
            self._install(Installer(self._copies, self._folder.working_copies, launcher), replace)
            new = [spec for name, spec in self._ready.items() if keys[name] not in tried]
            for name, outcome in try_bots(new, launcher, league.settings.startup, at_once):
                if isinstance(outcome, Problem):
                    self.broken[name] = outcome
                    if outcome.output:
                        self._folder.append_log(name, outcome.output)
                else:
                    self.declared[name] = outcome
                    self._check_earlier_version(name, store, launcher)
        tried.clear()
        tried.update({key: self.broken.get(name) for name, key in keys.items()})
        self.choices = {name: x for name, x in self.choices.items() if name not in self.broken}
        self._replaced = [name for name in replace if name not in self.choices]

    def _install(self, installer: Installer, replace: Collection[str]) -> None:
        for name in (name for name in self.choices if name not in self.broken):
            source, snapshot = self._sources[name], self.choices[name].snapshot
            try:
                self._ready[name] = installer.install(source, snapshot, rebuild=name in replace)
            except CopyError:
                raise
            except GrabugeError as error:
                summary = NO_BUILD if isinstance(error, BuildError) else NO_COPY
                self.broken[name] = Problem(summary, str(error))
        for name, output in installer.outputs.items():
            self._folder.save_build_output(name, output)

    def _check_earlier_version(self, name: str, store: Store, launcher: BotLauncher) -> None:
        """A version that played in its author's folder goes on only if its copy plays alike."""
        history, spec = self.histories[name], self._ready[name]
        uncopied = history.version and not history.version.digest
        if uncopied and not self.choices[name].changed and (spec.command or spec.options):
            games = earlier.stored_games(store, name, history.current)
            if not all(earlier.repeats(spec, x, launcher, self._league.settings) for x in games):
                self.choices[name] = self._chooser(name).new(earlier.NOT_REPEATED)

    @property
    def refusal(self) -> str:
        """Why the broken bots stop the league, if they do."""
        enough = len(self.choices) >= 2
        if self._following or not self.broken or (enough and self._league.broken == "skip"):
            return ""
        alike = defaultdict(list)  # as the variants of one bot often are
        for name, problem in self.broken.items():
            alike[problem.cause.replace(f'"{name}"', "")].append(name)
        lines = ["no game was played, because"]
        for first, *others in alike.values():
            lines.append(self.broken[first].cause)
            lines += [f"The same goes for {listed(list(map(quoted, others)))}"] * bool(others)
        return "\n".join(lines)

    @property
    def chosen(self) -> dict[str, BotHistory]:
        """Each bot's history, with the version that it now is."""
        chosen = self.histories | {name: choice.history for name, choice in self.choices.items()}
        for name in self._replaced:
            if version := chosen[name].version:
                again = version._replace(changed=REPLACED, replaces=True)
                chosen[name] = chosen[name].with_new_version(again)
        return chosen

    @property
    def versions(self) -> dict[str, BotVersion]:
        """The league's bots that have a version."""
        options = {name: choice.snapshot.keys["options"] for name, choice in self.choices.items()}
        return {
            name: BotVersion(name, history.current, tuple(options.get(name, {}).items()))
            for name, history in self.chosen.items()
            if history.current and name in self._sources
        }

    def warnings(self) -> list[str]:
        """What the operator should know of the bots."""
        league = self._league
        warnings = [f'"{name}" is no entry: {why}' for name, why in league.passed_over.items()]
        for name, (history, snapshot, _, _, unwatched) in self.choices.items():
            if history.builtin_entry:
                warnings.append(f'entry "{name}" is just the built-in "{history.builtin_entry}"')
            if unmet := requirements_warning(snapshot, self._copies, league.search_path):
                warnings.append(f'bot "{name}": {unmet}')
            if snapshot.claimed_name:
                ignored = f'its "name", {quoted(snapshot.claimed_name)}, is ignored'
                warnings.append(f'entry "{name}": {ignored}, since an entry has its folder\'s name')
            if unwatched:
                warnings.append(
                    f'bot "{name}" plays as version {history.current} was stored, without the'
                    f' changes to {unwatched}, which its "watch" leaves out.'
                    " `replace=` takes them in"
                )
        return [*league.private_warnings, *warnings]

    def announce(self) -> None:
        """Say what the run makes of each bot, which is now settled."""
        for name, problem in self.broken.items():
            log.error(f'Skipping "{name}": {problem.cause}')
        for name, (history, snapshot, changed, returned, _) in self.choices.items():
            if returned:
                log.info(f'Bot "{name}" is version {history.current} again, whose games count')
            elif changed:
                why = "is replaced" if changed == REPLACED else f"has changed ({changed})"
                log.info(
                    f'Bot "{name}" {why}: its stored games are set aside, and will be played anew'
                    f" as version {history.current}{self._advice(name, snapshot, changed)}"
                )
        for warning in self.warnings():
            log.warning(warning)

    def _advice(self, name: str, snapshot: Snapshot, changed: str) -> str:
        if changed == earlier.NOT_REPEATED:
            return (
                '. It may have lost a file from outside its folder, which "include" would give it,'
                " or its moves may depend on the time"
            )
        spec = self._sources[name]
        shares = spec.cwd == self._league.folder and not spec.own_folder
        stray = "file " in changed and changed.removeprefix("file ") not in spec.named_paths
        if shares and stray and snapshot.watched is None:
            return '. If that file is no part of it, give the bot a "cwd" of its own, or a "watch"'
        return ""

    def withdraw(self) -> None:
        """Let no version change, since the run is refused."""
        self.choices, self._replaced = {}, []

    def run_bots(self) -> dict[str, RunBot]:
        """What the store keeps of each bot's part in this run."""
        absent = {name: Problem(NO_ENTRY, why) for name, why in self._league.passed_over.items()}
        bots, problems = {}, self.broken | absent
        for name, history in self.chosen.items():
            state = ("broken", *problems[name][:2]) if name in problems else ()
            bots[name] = RunBot(history.current or None, *state)
        return bots

    def worker_config(self) -> WorkerConfig:
        """The bots that can play."""
        bots = {name: self._ready[name] for name in self.choices}
        return WorkerConfig(self._league.settings, bots, self._sandbox)
