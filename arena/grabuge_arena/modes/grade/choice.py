"""Who gets a row, and which hand-in is graded: the last on time that builds and starts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from grabuge_arena.config.bot import name_key
from grabuge_arena.config.dates import iso_date
from grabuge_arena.config.league import League
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.freeze import stored_bot
from grabuge_arena.entrants.hand_in import EMPTY
from grabuge_arena.entrants.prepare import NO_BUILD, UNREADABLE, Problem
from grabuge_arena.entrants.stored import stored_versions
from grabuge_arena.modes.grade.sheet import Grade, Status
from grabuge_arena.run.lineup import Lineup
from grabuge_arena.store import read_store
from grabuge_arena.store.copies import PrunedError
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.hand_ins import REMOVED, HandIn, HandIns
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import listed, quoted


class Student(NamedTuple):
    """One row of the sheet to be."""

    name: str
    roll: dict[str, str]  # the cells of the roster
    on_time: list[HandIn]  # newest first
    late: list[HandIn]  # oldest first


def students_at(league: League, log: HandIns, at: float) -> list[Student]:
    """Raises GrabugeError if the log doesn't show which hand-ins were in time."""
    at = round(at, 3)
    logged = {name: list(map(_rounded, states)) for name, states in log.all().items()}
    if league.roster:
        names = list(dict.fromkeys([*league.entries, *logged]))
        owned = [(x.folder, dict(x.columns), x.folders(names)) for x in league.roster.students]
    else:  # A folder that has gone counts if it was there at the deadline.
        then = {name: [x for x in states if x.seen <= at][-1:] for name, states in logged.items()}
        kept = (name for name, last in then.items() if last and last[0].problem != REMOVED)
        owned = [(x, {}, [x]) for x in sorted({*league.entries, *kept}, key=name_key)]
    students, claimed = [], set[str]()
    for typed, roll, folders in owned:  # A new download may give a student's folder a new name.
        for folder in claimed.intersection(folders):
            raise GrabugeError(
                f"the folder {quoted(folder)}, which has gone, fits two rows of the roster:"
                f" write more of the name in {quoted(typed)}"
            )
        claimed.update(folders)
        work = [x for folder in folders for x in logged.get(folder, ()) if _is_work(x)]
        work.sort(key=lambda hand_in: hand_in.seen)
        on_time, late = [x for x in work if x.seen <= at], [x for x in work if x.seen > at]
        name = next(iter([*(x for x in folders if x in league.entries), *folders[::-1]]), typed)
        students.append(Student(name, roll, on_time[::-1], late))
    if not any(start <= at <= end for start, end in log.spans()):
        _refuse_doubts(students, at)
    return students


def _rounded(hand_in: HandIn) -> HandIn:
    """To the millisecond, so that a time in a message can be typed as a deadline."""
    return hand_in._replace(seen=round(hand_in.seen, 3), after=round(hand_in.after or 0, 3))


def _date(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).isoformat(" ", "milliseconds").removesuffix(".000")


def _is_work(hand_in: HandIn) -> bool:
    """Emptying or removing a folder withdraws nothing."""
    return not hand_in.problem.endswith((EMPTY, REMOVED))


def _refuse_doubts(students: Sequence[Student], at: float) -> None:
    """A hand-in is in doubt if the deadline lies between the look that found it and the last."""
    doubts = {
        name: late[0]
        for name, _, on_time, late in students
        if late and (late[0].after or 0) < at
        if not (on_time and on_time[0].digest and on_time[0].digest == late[0].digest)
    }
    if not doubts:
        return
    found = max(x.seen for x in doubts.values())
    ways = f'To count them, give --at "{_date(found)}", by when it had seen them'
    if before := min(x.after or 0 for x in doubts.values()):
        ways += f'. To leave them out, give --at "{_date(before)}", its last look'
    raise GrabugeError(
        f"the arena wasn't watching at {_date(at)}, so it can't tell whether these were handed"
        f" in by then: {listed(list(doubts), len(doubts))}.\n{ways}"
    )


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
    return replace(stored_bot(name, folder.copies, snapshot), search_path=table.search_path)
