"""Which of a student's hand-ins is graded: the last one that builds and starts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from grabuge_arena.config.dates import iso_date
from grabuge_arena.config.league import League
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.copies import PrunedError
from grabuge_arena.entrants.freeze import stored_bot
from grabuge_arena.entrants.prepare import NO_BUILD, UNREADABLE, Problem
from grabuge_arena.entrants.stored import stored_versions
from grabuge_arena.modes.grade.sheet import Grade, Status
from grabuge_arena.modes.grade.students import Student
from grabuge_arena.run.lineup import Lineup
from grabuge_arena.store import read_store
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.hand_ins import HandIn
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import listed


class Chosen(NamedTuple):
    """The hand-ins to grade, by student."""

    working: dict[str, tuple[HandIn, BotSpec]]
    problems: dict[str, Problem]  # of a last hand-in that doesn't work

    def row(self, student: Student) -> Grade:
        """All that is known of a student's row before any game."""
        name, roll, on_time, late = student
        problem = self.problems.get(name)
        status: Status
        if name in self.working:
            hand_in, status, summary = self.working[name][0], "ok", ""
            if problem:
                status = "stale"
                summary = f"this is an earlier hand-in, as the last one failed: {problem.summary}"
        elif problem:
            hand_in, summary = on_time[0], problem.summary
            status = "build failed" if summary == NO_BUILD else "does not start"
        elif late:
            hand_in, status, summary = late[0], "late", "handed in after the deadline"
        else:
            return Grade(name, "no hand-in", "nothing was handed in", roll=roll)
        return Grade(name, status, summary, iso_date(hand_in.seen), None, hand_in.digest, roll=roll)


def choose_hand_ins(
    students: Sequence[Student],
    table: League,
    ladder: ResultsFolder,
    grading: ResultsFolder,
    failed: Mapping[tuple[str, str | None], Problem],
) -> Chosen:
    """Try everyone's last hand-in, then the one before for those that fail, and so on.

    One that has been graded isn't tried again, so a passing failure can't change the answer.
    `failed` are those, by student and digest, that are known not to work. Raises GrabugeError if
    the files of one are gone.
    """
    chosen, gone = Chosen({}, {}), []
    untried = {student.name: list(student.on_time) for student in students}
    with grading.locked(), grading.copies.using(), read_store(grading.database) as store:
        graded = {(name, x.digest): x.snapshot for name, _, x in stored_versions(grading)}
        while trying := {name: left.pop(0) for name, left in untried.items() if left}:
            specs, broken = {}, {}
            for name, hand_in in trying.items():
                if known := failed.get((name, hand_in.digest)):
                    broken[name] = known
                elif snapshot := graded.get((name, hand_in.digest)):
                    chosen.working[name] = hand_in, _bot(name, grading, snapshot, table)
                elif not hand_in.snapshot:
                    broken[name] = Problem(UNREADABLE, hand_in.problem)
                else:
                    try:
                        specs[name] = _bot(name, ladder, hand_in.snapshot, table)
                    except PrunedError:
                        gone.append(name)
            lineup = Lineup(replace(table, bots=tuple(specs.values())), grading, grading.copies)
            if specs:
                lineup.check_sandbox(store.catalog)
                lineup.freeze()
                lineup.choose_versions(store.catalog)
                lineup.prepare(store, ())
            chosen.working.update({name: (trying[name], specs[name]) for name in lineup.choices})
            broken |= lineup.broken
            for name, problem in broken.items():
                chosen.problems.setdefault(name, problem)
            untried = {name: untried[name] for name in broken}
    if gone:
        raise GrabugeError(
            f"these can't be graded, since the files that they had handed in by then are no longer"
            f" in {ladder.path}: {listed(gone, len(gone))}. Give a later --at, or restore a backup"
        )
    return chosen


def _bot(name: str, folder: ResultsFolder, snapshot: str, table: League) -> BotSpec:
    """Raises PrunedError."""
    if folder.copies.lacking(folder.copies.load(snapshot).files):
        raise PrunedError(f'the files of "{name}" are no longer in {folder.path}')
    return replace(stored_bot(name, folder.copies, snapshot), search_path=table.search_path)
