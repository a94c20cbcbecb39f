"""Which of a league's bots can play in a run, and which version each is."""

import logging
from collections.abc import Collection, Mapping
from typing import NamedTuple

from grabuge_arena.config.league import League
from grabuge_arena.entrants.generated import listed
from grabuge_arena.entrants.hand_in import EMPTY
from grabuge_arena.entrants.numbering import BotHistory, Choice, choose_version
from grabuge_arena.entrants.prepare import (
    NO_ENTRY,
    UNREADABLE,
    Prepared,
    Problem,
    inspect_bots,
    learn_from_killed_run,
    prepare,
)
from grabuge_arena.entrants.scan import Layout
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.sandbox import Sandbox, shared_folder_warnings
from grabuge_arena.store.catalog import Catalog, RunBot
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.workers.cores import usable_cores
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_arena.workers.pool import pool_capacity
from grabuge_protocol import GrabugeError
from grabuge_protocol.wire.options import Option

log = logging.getLogger(__name__)

_GUESSABLE_SEED = 1 << 64
_OUTLIVING = 1.5  # seconds for which bots may go on after a killed run was last seen


class Following(NamedTuple):
    """What a run that follows its hand-ins knows from watching them."""

    unsettled: Collection[str]  # the bots whose files are still changing, which wait
    known: dict[str, Problem | None]  # what became of each unchanged bot. The run adds the others


class Lineup:
    """A league's bots, from what the store knows of them to the versions that play."""

    def __init__(
        self,
        league: League,
        folder: ResultsFolder,
        catalog: Catalog,
        following: Following | None = None,
    ) -> None:
        self._league, self._folder, self._following = league, folder, following
        self._layout = Layout(league.folder, folder.private(league), league.bots)
        stored = catalog.bots()
        self.histories = {bot.name: stored.get(bot.name, BotHistory()) for bot in league.bots}
        self.choices: dict[str, Choice] = {}  # for the bots that can play
        self._absent = {
            x: stored.get(x, BotHistory()) for x in (*league.unreadable, *league.passed_over)
        }
        self._prepared = Prepared()
        self._sandbox: Sandbox | None = None
        run = catalog.last_run()
        self._was_confined = bool(run and run.league.get("sandbox"))
        if run and not run.finished and not run.league.get("sandbox"):
            found = inspect_bots(self._layout, self.histories)
            learn_from_killed_run(found, self.histories, (run.started, run.last_seen + _OUTLIVING))

    def inspect(self) -> None:
        """Look at the bots' files as they are, without building or starting any."""
        found = inspect_bots(self._layout, self.histories).ready
        ready = {name: x._replace(unbuilt=bool(x.spec.build)) for name, x in found.items()}
        self._prepared = Prepared(ready)

    def prepare(self) -> None:
        """Build and try every bot. Raises GrabugeError if the sandbox can't be enforced."""
        league = self._league
        if self._was_confined and not (league.sandbox or league.sandbox_declined):
            raise GrabugeError(
                f"the games in {self._folder.path} were played in the sandbox. Give --sandbox"
                ' again, or set "sandbox" to true or false in the league file'
            )
        self._sandbox = _checked_sandbox(league, self._folder)
        at_once = max(4, league.concurrency or usable_cores())
        at_once = min(at_once, pool_capacity(league.settings.rules.players, 1) - 1)
        unsettled, known = self._following or Following((), {})
        known = dict(known)
        settled = {name: x for name, x in self.histories.items() if name not in unsettled}
        with BotLauncher(self._sandbox) as launcher:
            startup = league.settings.startup
            self._prepared = prepare(self._layout, settled, launcher, startup, at_once, known)
        if self._following:
            self._following.known.update(
                dict.fromkeys(self._prepared.ready) | self._prepared.broken
            )
        for name, output in self._prepared.build_outputs.items():
            self._folder.save_build_output(name, output)
        for name, problem in self._prepared.broken.items():
            if problem.output and name not in known:
                self._folder.append_log(name, problem.output)

    @property
    def broken(self) -> dict[str, Problem]:
        """The bots and entries that can't play."""
        unreadable = {
            name: Problem(EMPTY if cause.endswith(EMPTY) else UNREADABLE, cause)
            for name, cause in self._league.unreadable.items()
        }
        return unreadable | self._prepared.broken

    @property
    def declared(self) -> dict[str, dict[str, Option]]:
        """The options that each bot declared when it was tried."""
        return self._prepared.declared

    @property
    def refusal(self) -> str:
        """Why the broken bots stop the league, if they do."""
        enough = len(self._prepared.ready) >= 2
        if self._following or not self.broken or (enough and self._league.broken == "skip"):
            return ""
        problems = "\n".join(problem.cause for problem in self.broken.values())
        hint = '\nWith "broken: skip" the others would play' * enough
        return f"no game was played, because\n{problems}{hint}"

    def choose_versions(self, replace: Collection[str] = (), *, strict: bool = False) -> None:
        """`replace` are the bots that start again. With `strict`, so do those in doubt."""
        for name, found in self._prepared.ready.items():
            history = self.histories[name]
            self.choices[name] = choose_version(history, found, name in replace, strict=strict)
        for name in replace:
            if name not in self.choices and self.histories[name].current:
                self.histories[name] = self.histories[name].replaced()

    @property
    def chosen(self) -> dict[str, BotHistory]:
        """Each bot's history, with the version that it now is."""
        return self.histories | {name: choice.history for name, choice in self.choices.items()}

    @property
    def numbers(self) -> dict[str, int]:
        """The version of each bot that has one."""
        return {name: history.current for name, history in self.chosen.items() if history.current}

    @property
    def doubts(self) -> list[str]:
        """A sentence for each bot that may have changed."""
        return [
            f'bot "{name}" may have changed, and we can\'t tell: {choice.doubts} is not as it was'
            for name, choice in self.choices.items()
            if choice.doubts
        ]

    def warnings(self) -> list[str]:
        """What may keep the games from being of the bots that they are said to be of."""
        found = self._prepared.ready.values()
        settle = (
            ". Its stored games still count. If that makes it another bot, play them anew with"
            ' `replace=`. To settle it for good, list the files that make the bot in its "watch"'
        )
        return [
            *(warning for x in found if not x.unbuilt for warning in x.scan.warnings),
            *(doubt + settle for doubt in self.doubts),
            *self._league.private_warnings,
            *(f'"{name}" is no entry: {why}' for name, why in self._league.passed_over.items()),
            *(
                f'entry "{name}" is just the built-in "{choice.history.builtin_entry}"'
                for name, choice in self.choices.items()
                if choice.history.builtin_entry
            ),
        ]

    def announce(self) -> None:
        """Say what the run makes of each bot, which is now settled."""
        for name, problem in self.broken.items():
            log.error(f'Skipping "{name}": {problem.cause}')
        for name, (history, changed, returned, _, adopted) in self.choices.items():
            if returned:
                log.info(f'Bot "{name}" is version {history.current} again, whose games count')
            elif changed:
                why = "is replaced" if changed == "replaced" else f"has changed ({changed})"
                log.info(
                    f'Bot "{name}" {why}: its stored games are set aside, and will be played anew'
                    f" as version {history.current}"
                )
                self._prepared.ready[name].generated.accept(self._prepared.ready[name].scan)
            elif adopted:
                log.info(
                    f'Bot "{name}" keeps its games, and from now on an edit to {adopted} is'
                    " noticed too. If one was made since they were played, use `replace=`"
                )
        for warning in self.warnings():
            log.warning(warning)

    def run_bots(self) -> dict[str, RunBot]:
        """What the store keeps of each bot's part in this run."""
        bots, broken = {}, self.broken
        for name, history in (self.chosen | self._absent).items():
            bot = RunBot(history.current or None)
            if name in broken:
                bot = RunBot(bot.version, "broken", broken[name].summary, broken[name].cause)
            elif name in self._league.passed_over:
                bot = RunBot(bot.version, "broken", NO_ENTRY, self._league.passed_over[name])
            elif name in self.choices and (files := self.choices[name].doubts):
                bot = RunBot(bot.version, "doubtful", cause=files)
            bots[name] = bot
        return bots

    def worker_config(self) -> WorkerConfig:
        """The bots that can play."""
        ready = self._prepared.ready
        return WorkerConfig(
            self._league.settings,
            {name: found.spec for name, found in ready.items()},
            {name: found.fingerprint() for name, found in ready.items()},
            self._sandbox,
            following=self._following is not None,
        )

    def inspect_after_play(self) -> Mapping[str, BotHistory]:
        """Learn what the bots wrote, and warn of edits since the start. Gives their histories."""
        histories = {name: choice.history for name, choice in self.choices.items()}
        for name, found in inspect_bots(self._layout, histories).ready.items():
            before = self._prepared.ready[name]
            changed = found.scan.changed_since(before.scan)
            if found.spec.watch is None and not self._sandbox:
                if self._following and found.spec.confined:
                    changed = found.generated.suspect(changed, before.fingerprint().files)
                found.generated.learn_from_play(
                    found.spec, found.scan, changed, before.scan.digests
                )
            difference = found.compare(before.fingerprint())
            if edited := difference.changes + [x for x in difference.nearby if x in changed]:
                log.warning(
                    f'bot "{name}": {listed(edited)} changed during the run. These games count for'
                    " the bot as it was at the start"
                )
        return histories


def _checked_sandbox(league: League, folder: ResultsFolder) -> Sandbox | None:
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
