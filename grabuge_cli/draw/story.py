"""A game told move by move."""

from collections.abc import Sequence
from typing import TextIO

from grabuge_arena.referee.wording import describe_event, describe_result, forfeit_line
from grabuge_protocol import Game, Rules
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.replay import Step, reply_steps
from grabuge_protocol.wire.replies import Reply


class Narrator:
    """Tells each reply as it comes, from its own copy of the game.

    Moves are numbered as `steps` yields them, from 1. With `seat`, it tells only what that sees.
    """

    def __init__(
        self, rules: Rules, seed: int, names: Sequence[str], out: TextIO, seat: int | None = None
    ) -> None:
        self._game = Game(rules, seed)
        self._names = names
        self._out = out
        self._seat = seat
        self._turn = self._moves = 0

    def tell(self, reply: Reply) -> None:
        """Print one reply's moves."""
        lines = []
        if reply.turn != self._turn:
            self._turn = reply.turn
            lines += ["", self._heading(reply)]
        if self._seat in (None, reply.seat):
            lines += [f"      info     {text}" for text in reply.info]
        if reply.say is not None:
            lines.append(f'      say      "{reply.say}"')
        for step in reply_steps(self._game, reply):
            self._game = step.game
            self._moves += 1
            lines.append(
                f"{self._moves:>4}  {step.move or '-':<8} {describe_step(step, self._seat)}"
            )
        print(*lines, sep="\n", file=self._out, flush=True)

    def _heading(self, reply: Reply) -> str:
        view = self._game.view()
        hand = view.hand if self._seat in (None, view.seat) else "?" * len(view.hand)
        magazines = " v ".join(f"{top} ({size})" for top, size in view.magazines)
        return (
            f"Turn {reply.turn}, seat {reply.seat} ({self._names[reply.seat]}):"
            f" hand {hand or '-'}, centre {view.centre or '-'}, magazines {magazines}"
        )


def describe_step(step: Step, viewer: int | None = None) -> str:
    """What one move did. It shows the cards that are drawn, if the `viewer` may see them."""
    if not step.move:
        return "forfeits"
    phrases = []
    for event in step.events:
        seat, what = event.split(":")
        if what.startswith("draw"):
            who = "" if int(seat) == step.reply.seat else f"seat {seat} "
            hand = step.game.hands[int(seat)]
            phrases.append(f"{who}draws {hand if viewer in (None, int(seat)) else '?' * len(hand)}")
        elif what != "say":
            phrases.append(describe_event(what))
    return "; ".join(phrases)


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


def verdict(record: Record) -> str:
    """The lines after a game."""
    winner, reason, offender, (even, odd), _ = record.result
    lines = []
    if offender is not None:
        lines.append(forfeit_line(offender, record.seats[offender].name, reason, record.cause))
    names = dict.fromkeys(seat.name for seat in record.seats[winner or 0 :: 2])
    outcome = describe_result(record.result, ", ".join(names))
    lines.append(f"{outcome} Cards left: {even} and {odd}.")
    return "\n".join(lines)
