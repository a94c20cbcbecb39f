"""Who gets a row, and what each had handed in by the deadline."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from grabuge_arena.config.bot import name_key
from grabuge_arena.config.league import League
from grabuge_arena.entrants.hand_in import EMPTY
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
