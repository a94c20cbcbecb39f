"""A game told move by move."""

from collections.abc import Sequence
from typing import TextIO

from grabuge_arena.referee.game import Evidence
from grabuge_protocol import Game, Rules
from grabuge_protocol.record.model import Record, Reply
from grabuge_protocol.record.replay import reply_steps


class Narrator:
    """Tells each reply as it comes, from its own copy of the game."""

    def __init__(self, rules: Rules, seed: int, names: Sequence[str], out: TextIO) -> None:
        self._game = Game(rules, seed)
        self._names = names
        self._out = out
        self._turn = 0

    def tell(self, reply: Reply) -> None:
        """Print one reply's moves."""
        lines = []
        if reply.turn != self._turn:
            self._turn = reply.turn
            lines += ["", self._heading(reply)]
        lines += [f"  info     {text}" for text in reply.info]
        if reply.say is not None:
            lines.append(f'  say      "{reply.say}"')
        for step in reply_steps(self._game, reply):
            self._game = step.game
            if step.move:
                lines.append(f"  {step.move:<8} {describe_move(step.events, step.game)}")
        print(*lines, sep="\n", end="\n" if lines else "", file=self._out, flush=True)

    def _heading(self, reply: Reply) -> str:
        view = self._game.view()
        magazines = " v ".join(f"{top} ({size})" for top, size in view.magazines)
        return (
            f"Turn {reply.turn}, seat {reply.seat} ({self._names[reply.seat]}):"
            f" hand {view.hand or '-'}, centre {view.centre or '-'}, magazines {magazines}"
        )


def describe_move(events: Sequence[str], after: Game) -> str:
    """What one move did, from the events that it logged. It shows the cards that are drawn."""
    phrases = []
    mover = events[0][0]
    for event in events:
        seat, what = event.split(":")
        if what.startswith("draw"):
            who = "" if seat == mover else f"seat {seat} "
            phrases.append(f"{who}draws {after.hands[int(seat)]}")
        elif what != "say":
            phrases.append(describe_event(what))
    return "; ".join(phrases)


def describe_event(event: str) -> str:
    """One event of the public log, without its seat, in words."""
    fixed = {
        "end": "ends the turn",
        "decline": "declines the penalty",
        "gather": "the dead table is gathered into the stock",
        "say": "speaks",
    }
    if event in fixed:
        return fixed[event]
    if event.startswith("draw"):
        return f"draws {event[4:]}"
    kind = event[0]
    if kind == "d":
        return f"discards {event[1]} on pile {event[2]}"
    if kind == "p":
        return f"puts {event[1]} on the opponents' magazine"
    source = {"m": "the magazine", "h": "the hand"}.get(kind)
    source = source or f"seat {event[1]}'s pile {event[2]}"
    return f"plays {event[-1]} from {source}" + (", completing a pile" if event[-1] == "K" else "")


def opening(rules: Rules, seed: int, names: Sequence[str]) -> str:
    """The lines before a game."""
    teams = (", ".join(f"{names[s]} (seat {s})" for s in range(t, len(names), 2)) for t in (0, 1))
    return "\n".join(
        [
            f"Seed {seed}: {rules.players} players, magazines of {rules.magazine},"
            f" discard {rules.discard}, seat {Game(rules, seed).dealer} deals",
            *(f"Team {team}: {members}" for team, members in enumerate(teams)),
        ]
    )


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


def verdict(record: Record) -> str:
    """The lines after a game."""
    winner, reason, offender, (even, odd), turns = record.result
    lines = []
    if offender is not None:
        lines.append(forfeit_line(offender, record.seats[offender].name, reason, record.cause))
    how = {"magazine": "by emptying its magazine", "limit": "at the turn limit"}.get(
        reason, "by forfeit"
    )
    if winner is None:
        outcome = "A draw"
    else:
        names = dict.fromkeys(seat.name for seat in record.seats[winner::2])
        outcome = f"Team {winner} ({', '.join(names)}) wins"
    lines.append(f"{outcome} {how}, in turn {turns}. Cards left: {even} and {odd}.")
    return "\n".join(lines)
