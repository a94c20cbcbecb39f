"""What a bot is given each time that it must move."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random

from grabuge_protocol import Game, GrabugeError, Magazine, Option, Rules, View, parse_position
from grabuge_protocol.wire.messages import pairs
from grabuge_protocol.wire.options import OptionValue
from grabuge_protocol.wire.position import format_position

TYPE_CHECKING = False
if TYPE_CHECKING:  # A bot that never samples doesn't load these.
    from grabuge_bots.kit.hidden import HiddenCards
    from grabuge_bots.kit.tracker import Tracker


class Memory:
    """What one seat keeps from request to request in one game."""

    __slots__ = ("glimpses", "last", "log", "notes", "options", "rng", "rules", "tracker")

    def __init__(
        self, rules: Rules, seed: int, options: Mapping[str, OptionValue], log: list[str]
    ) -> None:
        self.rules = rules
        self.rng = Random(seed)
        self.options = options
        self.log = log  # grows as the game goes on
        self.notes: list[tuple[str, str]] = []  # `info` and `say` for the open request
        self.last: Request | None = None
        self.glimpses: dict[int, tuple[Magazine, Magazine]] = {}  # by the log's length
        self.tracker: Tracker | None = None

    def remember_magazines(self) -> None:
        """Keep the tops that the seat last saw: the log won't say what a penalty card covers."""
        if self.last:
            self.glimpses[self.last._events] = self.last.view.magazines


class Request:
    """All that the seat knows. Each part is worked out when it is first read."""

    __slots__ = ("_events", "_go", "_hidden", "_log", "_memory", "_view", "heard", "legal", "rng")

    def __init__(
        self,
        memory: Memory,
        position: View | str,
        legal: list[str],
        go: str,
        heard: Sequence[tuple[int, str]],
    ) -> None:
        """For the kit. Tests use `from_position`."""
        self.legal = legal  # never empty
        self.heard = heard  # (seat, text) for each `say` since the last request
        self.rng = memory.rng  # seeded by `newgame`, so that a game repeats
        self._memory = memory
        self._view = position
        self._go = go
        self._events = len(memory.log)
        self._log: list[str] | None = None
        self._hidden: HiddenCards | None = None
        memory.last = self

    @classmethod
    def from_position(
        cls,
        line: str,
        rules: Rules | None = None,
        *,
        options: Mapping[str, OptionValue] | Sequence[Option] = (),
        seed: int = 0,
        time: int = 10_000,
        inc: int = 100,
    ) -> Request:
        """The request for a `position` line, with an empty log: for a bot's unit tests.

        `options` is their values, or a bot's `options` to take the defaults.
        """
        from grabuge_bots.kit.hidden import check_position

        view = parse_position(line)
        rules = rules or Rules(players=view.players)
        check_position(view, rules)
        memory = Memory(rules, seed, _values(options), [])
        request = cls(memory, view, [], f"go time {time} inc {inc}", ())
        request.legal = request.sample().legal_moves()
        request.rng.seed(seed)
        return request

    @classmethod
    def from_game(
        cls,
        game: Game,
        *,
        options: Mapping[str, OptionValue] | Sequence[Option] = (),
        seed: int = 0,
        time: int = 10_000,
        inc: int = 100,
    ) -> Request:
        """The mover's request. It has the game's log, and none of its hidden cards."""
        if game.result:
            raise GrabugeError("the game is over, so no seat is asked to move")
        memory = Memory(game.rules, seed, _values(options), game.log[:])
        return cls(memory, game.view(), game.legal_moves(), f"go time {time} inc {inc}", ())

    @property
    def position(self) -> str:
        """The `position` line."""
        view = self._view
        return view if isinstance(view, str) else format_position(view)

    @property
    def view(self) -> View:
        """The table as this seat sees it."""
        view = self._view
        if isinstance(view, str):
            view = self._view = parse_position(view)
        return view

    @property
    def rules(self) -> Rules:
        """This game's settings."""
        return self._memory.rules

    @property
    def options(self) -> Mapping[str, OptionValue]:
        """The value of each declared option."""
        return self._memory.options

    @property
    def log(self) -> Sequence[str]:
        """Every public event of this game so far, such as "2:h4"."""
        if self._log is None:
            self._log = self._memory.log[: self._events]
        return self._log

    @property
    def time(self) -> int:
        """The milliseconds on this seat's clock when the request was written."""
        return int(pairs(self._go).get("time", 0))

    @property
    def inc(self) -> int:
        """The milliseconds that each of this seat's turns adds to its clock."""
        return int(pairs(self._go).get("inc", 0))

    @property
    def turntime(self) -> int | None:
        """Under a fixed time for each turn, its milliseconds. `time` is what is left of them."""
        text = pairs(self._go).get("turntime")
        return None if text is None else int(text)

    def metric(self, **figures: float) -> None:
        """Report numbers about this request, such as `nodes=72`, for the arena to average."""
        for name, value in figures.items():
            self.info(f"metric {'_'.join(name.split())} {float(value):.15g}")

    def info(self, text: object) -> None:
        """Leave a note for traces and replays. No other bot sees it."""
        self._memory.notes.append(("info", str(text)))

    def say(self, text: object) -> None:
        """Speak to the whole table. With partners this is a foul."""
        self._memory.notes.append(("say", str(text)))

    def sample(self) -> Game:
        """A whole game, hidden cards and all, that agrees with everything this seat has seen."""
        memory = self._memory
        if self._hidden is None:
            from grabuge_bots.kit.hidden import HiddenCards
            from grabuge_bots.kit.tracker import Tracker

            if memory.tracker is None or memory.tracker.events > self._events:
                memory.tracker = Tracker(memory.rules)
            memory.tracker.read(memory.log, self._events, memory.glimpses)
            self._hidden = HiddenCards(memory.tracker, self.view)
        speaking = memory.last is self and any(word == "say" for word, _ in memory.notes)
        return self._hidden.deal(self.rng, speaking)


def _values(options: Mapping[str, OptionValue] | Sequence[Option]) -> Mapping[str, OptionValue]:
    if isinstance(options, Mapping):
        return options
    return {option.name: option.default for option in options}
