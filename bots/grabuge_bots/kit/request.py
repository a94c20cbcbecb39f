"""What a bot is given each time that it must move."""

from collections.abc import Callable, Mapping, Sequence
from random import Random

from grabuge_protocol import Rules, View
from grabuge_protocol.wire.options import OptionValue


class Request:
    """All that the seat knows. The kit makes these; a bot only reads them."""

    __slots__ = (
        "_write",
        "heard",
        "inc",
        "legal",
        "log",
        "options",
        "rng",
        "rules",
        "time",
        "view",
    )

    def __init__(
        self,
        view: View,
        legal: list[str],
        rules: Rules,
        log: Sequence[str],
        heard: Sequence[tuple[int, str]],
        time: int,
        inc: int,
        options: Mapping[str, OptionValue],
        rng: Random,
        write: Callable[[str, str], None],
    ) -> None:
        self.view = view
        self.legal = legal  # never empty
        self.rules = rules
        self.log = log  # every public event of this game so far, such as "2:h4"
        self.heard = heard  # (seat, text) for each `say` since the last request
        self.time = time  # milliseconds on this seat's clock
        self.inc = inc
        self.options = options  # the value of each declared option
        self.rng = rng  # seeded by `newgame`, so that a game repeats
        self._write = write

    def info(self, text: object) -> None:
        """Leave a note for traces and replays. No other bot sees it."""
        self._write("info", str(text))

    def say(self, text: object) -> None:
        """Speak to the whole table. With partners this is a foul."""
        self._write("say", str(text))
