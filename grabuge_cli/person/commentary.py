"""What the other seats do, told a turn at a time from the public log."""

from collections.abc import Sequence
from itertools import groupby

from grabuge_arena.referee.wording import describe_event
from grabuge_cli.draw.colour import say
from grabuge_protocol import Game, Rules
from grabuge_protocol.record.replay import reply_steps
from grabuge_protocol.wire.replies import Reply


class Commentator:
    """Follows the replies in `game`, its own copy."""

    def __init__(self, rules: Rules, seed: int, names: Sequence[str], listener: int) -> None:
        self.game = Game(rules, seed)
        self._names, self._listener = names, listener
        self._untold: list[str] = []  # this turn's events

    def follow(self, reply: Reply) -> None:
        """Take a reply, and tell its turn if that is over."""
        if reply.say is not None:
            self._untold.append(f"say {reply.say}")
        for step in reply_steps(self.game, reply):
            self.game = step.game
            for seat, event in (event.split(":") for event in step.events):
                if event == "end":
                    self.tell(int(seat), idle="passes")
                elif event == "gather":
                    say("No card moved for a round, so the centre and the piles are a new stock.")
                elif event != "say":
                    self._untold.append(event)

    def tell(self, seat: int, idle: str = "") -> None:
        """Tell what `seat` has done in this turn, or else `idle`."""
        told = in_words(self._untold) or idle
        self._untold.clear()
        if seat != self._listener and told:
            say(f"Seat {seat} ({self._names[seat]}) {told}.")


def in_words(events: Sequence[str]) -> str:
    """One seat's events, as in "plays 3, 4 from the magazine; discards K on a"."""
    return "; ".join(
        f"{verb} {', '.join(what for _, what in group)}".strip()
        for verb, group in groupby(map(_phrase, events), key=lambda phrase: phrase[0])
    )


def _phrase(event: str) -> tuple[str, str]:
    kind = event[0]
    if event.startswith("say "):
        return "says", f'"{event[4:]}"'
    if event.startswith(("draw", "decline", "end", "p")):
        return describe_event(event), ""
    if kind == "d":
        return "discards", f"{event[1]} on {event[2]}"
    source = {"m": " from the magazine", "t": f" from {event[1:3]}"}.get(kind, "")
    return "plays", event[-1] + source
