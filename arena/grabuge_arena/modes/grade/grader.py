"""`grade`: from a league and a deadline to the sheet."""

import logging
import math
import os
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from grabuge_arena.config.bot import MAX_NAME
from grabuge_arena.config.dates import parse_date
from grabuge_arena.config.league import League
from grabuge_arena.config.spec import BotSpec, with_distinct_names
from grabuge_arena.entrants.arguments import league_of_bots, read_bots
from grabuge_arena.entrants.freeze import stored_bot
from grabuge_arena.entrants.prepare import NO_START, Problem
from grabuge_arena.entrants.stored import stored_versions
from grabuge_arena.modes.experiment import texts
from grabuge_arena.modes.grade.choice import Student, choose_hand_ins, students_at
from grabuge_arena.modes.grade.likeness import is_untouched_starter, likenesses, turns_of
from grabuge_arena.modes.grade.mode import Grading
from grabuge_arena.modes.grade.sheet import Grade, Sheet
from grabuge_arena.run.lineup import take_in
from grabuge_arena.run.run import Run
from grabuge_arena.store import read_store
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.hand_ins import HandIns
from grabuge_bots.builtin import BUILTINS
from grabuge_protocol import GrabugeError, read_record
from grabuge_protocol.text import counted, printable, quoted

log = logging.getLogger(__name__)

# The built-ins with which entries are compared, by names that no folder can have.
_REFERENCES = {f"built-in/{name}": name for name in BUILTINS}


def grade(
    league: League | str | os.PathLike[str],
    *,
    at: object = None,
    deals: int | None = None,
    against: str | Iterable[str] = (),
    bot: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    concurrency: int | None = None,
) -> Sheet:
    """Grade each student's last working hand-in. Raises GrabugeError.

    The arguments are those of `grabuge-arena grade`, and `at` may also be a date or a datetime.
    """
    league = league if isinstance(league, League) else League.load(league, to_play=False)
    league = league.overridden(deals=deals, concurrency=concurrency)
    deadline = math.inf if at is None else parse_date(str(at).strip())
    if bot is not None and (at is not None or fresh):
        raise GrabugeError("--bot plays one bot on the stored cards: leave out --at and --fresh")
    if not (league.entries or league.roster):
        raise GrabugeError(f'{league.label} has no entries to grade: they come from "bots_from"')
    ladder = ResultsFolder.of(league, out)
    grading = ResultsFolder(ladder.grading)
    table = _table(league, texts(against), ladder, fresh)
    if bot is not None:
        return Sheet([_play_again(read_bots([bot], league)[0], table, grading)])
    take_in(league, ladder)
    for warning in league.private_warnings:
        log.warning(warning)
    if time.time() < deadline < math.inf:
        log.warning("the deadline hasn't passed, so these grades may still change")
    students = students_at(league, HandIns(ladder), deadline)
    if fresh:
        with grading.locked():
            if old := grading.set_aside():
                log.info(f"The earlier grading is set aside in {old}")
    return _grade_all(students, table, ladder, grading)


def _table(league: League, against: list[str], ladder: ResultsFolder, fresh: bool) -> League:
    """The league in which grading plays, so far with only the opponents, each as it first was."""
    if not (against := against or ([league.anchor] if league.anchor else [])):
        raise GrabugeError(f'give --against BOT, or an "anchor" in {league.label}')
    grading, opponents = ResultsFolder(ladder.grading), []
    with read_store(None if fresh else grading.database) as store:
        histories = store.catalog.bots()
    for typed in dict.fromkeys(map(str, against)):
        name = printable(typed)[:MAX_NAME]
        if name in league.entries:
            raise GrabugeError(f"the opponent {quoted(name)} is an entry: choose a bot of your own")
        if name in histories and (version := histories[name].version):
            spec = stored_bot(name, grading.copies, version.snapshot)
        else:
            [spec] = league_of_bots("grade", [typed], league).bots
        opponents.append(replace(spec, name=name, search_path=league.search_path))
    table = league_of_bots(league.name, [], league)
    hidden = (*table.absent_folders, ladder.path.absolute())
    return replace(table, bots=tuple(opponents), seed=None, cards="shared", absent_folders=hidden)


def _grade_all(
    students: Sequence[Student], table: League, ladder: ResultsFolder, grading: ResultsFolder
) -> Sheet:
    references = [BotSpec(name, builtin, cwd=table.folder) for name, builtin in _REFERENCES.items()]
    failed: dict[tuple[str, str | None], Problem] = {}  # those that start, but not for a game
    while True:
        chosen = choose_hand_ins(students, table, ladder, grading, failed)
        entries = [spec for _, spec in chosen.working.values()]
        mode = _play(entries, references if entries else [], table, grading.path)
        if not mode.failures:
            break
        for name, cause in mode.failures.items():
            failed[name, chosen.working[name][0].digest] = Problem(NO_START, cause)
    for name, problem in chosen.problems.items():
        log.info(f'The last hand-in of "{name}" doesn\'t work: {problem.cause}')
    with read_store(grading.database) as store:
        turns = {
            name: [turns_of(read_record(store.games.record(x) or b""), name) for x in games]
            for name, games in mode.samples.items()
        }
    alike = likenesses(
        {spec.name: turns[spec.name] for spec in entries if not is_untouched_starter(spec)},
        {builtin: turns[name] for name, builtin in _REFERENCES.items() if entries},
    )
    numbers = {(name, x.digest): number for name, number, x in stored_versions(ladder)}
    rows = {student.name: chosen.row(student) for student in students}
    for name, (hand_in, _) in chosen.working.items():
        rows[name] = replace(
            mode.scored(rows[name]),
            version=numbers.get((hand_in.entry, hand_in.digest)),
            plays_like=[x.name for x in alike[name]] if name in alike else ["starter"],
            evidence=alike.get(name, []),
        )
    return Sheet(list(rows.values()))


def _play(
    entries: Sequence[BotSpec], references: Sequence[BotSpec], table: League, out: Path
) -> Grading:
    """Play the games that are missing. Only entries are among the `failures` that it gives."""
    names, models, opponents = ([bot.name for bot in x] for x in (entries, references, table.bots))
    mode = Grading(names, models, opponents, table.settings.rules.players, table.deals)
    with Run(replace(table, bots=(*entries, *references, *table.bots)), mode, out=out) as run:
        if run.missing:
            log.info(f"Playing {counted(run.missing, 'game')}")
        run.play_all()
    for name in mode.failures.keys() - set(names):
        raise GrabugeError(f'grading has stopped at "{name}": {mode.failures[name]}')
    return mode


def _play_again(bot: BotSpec, table: League, grading: ResultsFolder) -> Grade:
    """One bot's row, from new games on the grading's cards, which are not kept."""
    with read_store(grading.database) as store:
        if not (stored := store.catalog.settings()):
            raise GrabugeError(f"nothing has been graded in {grading.path} yet: leave out --bot")
    if bot.own_folder:  # It is read as a hand-in would be.
        bot = BotSpec(bot.name, cwd=bot.own_folder, confined=True, label=bot.name)
    *_, bot = with_distinct_names([*table.bots, bot], merge=False)
    bot = replace(bot, search_path=table.search_path)
    table = replace(table, seed=stored.seed, settings=stored.applied_to(table.settings))
    with tempfile.TemporaryDirectory(dir=grading.path) as folder:
        mode = _play([bot], [], table, Path(folder))
        digests = {name: x.digest for name, _, x in stored_versions(ResultsFolder(Path(folder)))}
    for cause in mode.failures.values():
        raise GrabugeError(f'"{bot.name}" can\'t be graded: {cause}')
    return mode.scored(Grade(bot.name, "ok", "", digest=digests[bot.name]))
