"""A seat that is played inside the referee's process, with no clock: a person's."""

from collections.abc import Callable

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.process.pipes import Channel
from grabuge_arena.process.player import Player
from grabuge_bots.kit.request import Memory, Request
from grabuge_protocol import Rules
from grabuge_protocol.errors import FaultError
from grabuge_protocol.wire.messages import parse_newgame
from grabuge_protocol.wire.reader import LineReader

# Gives the moves for a request, or none to leave the table, which forfeits the game.
Decide = Callable[[Request], list[str]]


class HumanPlayer(Player):
    """It is sent the same lines as a bot, so it can know no more than one."""

    def __init__(self, spec: BotSpec, decide: Decide) -> None:
        super().__init__(spec, _Direct(decide))

    def crash_cause(self) -> str:
        return "left the table"


class _Direct(Channel):
    """A channel with no pipes: each message is answered by a call."""

    def __init__(self, decide: Decide) -> None:
        self.reader, self.received, self.tap = LineReader(), b"", None
        self._decide = decide
        self._memory = Memory(Rules(), 0, {}, [])
        self._lines: dict[str, str] = {}  # the last of each kind
        self._answer = ""

    def send(self, message: bytes) -> None:
        for line in message.decode().splitlines():
            word, _, rest = line.partition(" ")
            self._lines[word] = line
            if word == "grabuge":
                self._answer = "grabugeok\n"
            elif word == "newgame":
                start = parse_newgame(line)
                self._memory = Memory(start.rules, start.seed, {}, [])
            elif word == "isready":
                self._answer = "readyok\n"
            elif word == "seen":
                self._memory.log += rest.split()
            elif word == "go":
                self._answer = f"bestmove {rest.split()[1]} {' '.join(self._moves())}\n"

    def _moves(self) -> list[str]:
        position, legal, go = (self._lines[word] for word in ("position", "legal", "go"))
        if moves := self._decide(Request(self._memory, position, legal.split()[1:], go, ())):
            return moves
        raise FaultError("crash", "left the table")

    def exchange(self, message: bytes, receive: Callable[[bytes], bool], allowance: float) -> float:
        self.send(message)
        self.received, self._answer = self._answer.encode(), ""
        receive(self.received)
        return 0.0
