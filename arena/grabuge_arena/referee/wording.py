"""Events and results in words, for the terminal and the replay viewer alike."""

from collections.abc import Callable, Sequence

from grabuge_arena.referee.game import Evidence
from grabuge_protocol import Result
from grabuge_protocol.text import counted
from grabuge_protocol.wire.clock import Clock

_FIXED = {
    "end": "ends the turn",
    "decline": "declines the penalty",
    "gather": "the dead table is gathered into the stock",
    "say": "speaks",
}
_ENDINGS = {"magazine": "by emptying its magazine", "limit": "at the turn limit"}


def describe_event(event: str, mover: str = "", face: Callable[[str], str] = str) -> str:
    """One event of the public log, without its seat.

    A pile's seat is named unless it is `mover`, and `face` spells a card.
    """
    if event in _FIXED:
        return _FIXED[event]
    if event.startswith("draw"):
        return f"draws {counted(int(event[4:]), 'card')}"
    kind = event[0]
    if kind == "d":
        return f"discards {face(event[1])} on pile {event[2]}"
    if kind == "p":
        return f"puts {face(event[1])} on the opponents' magazine"
    if kind == "t":
        source = ("" if event[1] == mover else f"seat {event[1]}'s ") + f"pile {event[2]}"
    else:
        source = "the magazine" if kind == "m" else "the hand"
    return f"plays {face(event[-1])} from {source}" + " and completes the pile" * (event[-1] == "K")


def describe_result(result: Result, winners: str) -> str:
    """One sentence. `winners` names the winning team's bots."""
    who = "A draw" if result.winner is None else f"Team {result.winner} ({winners}) wins"
    return f"{who} {_ENDINGS.get(result.reason, 'by forfeit')}, in turn {result.turns}."


def with_clocks(names: Sequence[str], clocks: Sequence[Clock]) -> list[str]:
    """The seats' names, each with its clock where those differ."""
    differ = len(set(clocks)) > 1
    return [f"{name} at {x}" if differ else name for name, x in zip(names, clocks, strict=True)]


def forfeit_line(seat: int, name: str, reason: str, cause: str) -> str:
    """Who forfeited, and why."""
    return f"seat {seat} ({name}) forfeits ({reason}): {cause}"


def evidence_lines(evidence: Evidence) -> list[str]:
    """A forfeit's last traffic and log, indented."""
    lines = []
    for title, text in (("last on the wire", evidence.wire), ("standard error", evidence.log)):
        if text:
            lines += [f"  {title}:", *(f"    {line}" for line in text.split("\n"))]
    return lines
