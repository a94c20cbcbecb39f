"""The steps, in order: each adds one thing to those before, so a failure points at its cause."""

from collections.abc import Callable
from typing import NamedTuple

from grabuge_arena.analysis.check.probe import Probe, StepFailedError
from grabuge_arena.analysis.check.scenes import (
    Scene,
    confer,
    crash,
    hoard,
    pile_up,
    short,
    with_unknown_keys,
    with_unknown_lines,
)
from grabuge_arena.config.spec import GameSettings
from grabuge_arena.process.launcher import QUIT_GRACE
from grabuge_protocol import Game, GrabugeError, Rules
from grabuge_protocol.game.rules import MAX_MAGAZINE, TABLE_SIZES
from grabuge_protocol.text import quoted
from grabuge_protocol.wire.options import format_value, parse_value

TALL = 70  # cards in one pile
_DEALS = 20  # how many to try, should the bot's own play keep a rare position from arising
_HOPELESS = 1.0  # seconds: so far past the margin that no load on the machine explains it
_SEAT_1_FIRST = 9  # a seed with which seat 1 moves first at every table
_STARVED = Rules(6, MAX_MAGAZINE, turn_limit=120)  # The deal leaves a stock of six.


class CheckStep(NamedTuple):
    """`run` raises StepFailedError, or returns a remark, or None if there is nothing to say."""

    name: str
    about: str
    run: Callable[[Probe], str | None]
    hint: str = ""  # the likely cause of a failure


def _handshake(probe: Probe) -> None:
    probe.start()


def _games(*scenes: Scene, one_process: bool = False) -> Callable[[Probe], None]:
    """These games, each in a new process unless they share `one_process`."""

    def run(probe: Probe) -> None:
        for number, scene in enumerate(scenes):
            if not (number and one_process):
                probe.start()
            probe.play(scene)

    return run


def _reach(scene: Scene, goal: Callable[[Game], bool]) -> Callable[[Probe], str | None]:
    """Games until the bot has answered in a position that `goal` is true of."""

    def run(probe: Probe) -> str | None:
        for seed in range(1, _DEALS + 1):
            probe.start()
            answers = probe.play(scene._replace(seed=seed, goal=goal))
            if any(answer.at_goal for answer in answers):
                return None
        return f"not tested: this did not arise in {_DEALS} deals"

    return run


def _after_talk(game: Game) -> bool:
    """A penalty is on offer, or else the table is of two, where talk is heard and is no foul."""
    return game.turn > 4 and (game.phase == "penalty" or game.rules.players == 2)


def _options(probe: Probe) -> None:
    declared = probe.start()
    for line in declared.malformed:
        raise StepFailedError(
            f"{quoted(line)} can't be read, so a league would ignore it",
            'One looks like "option name Depth type spin default 3 min 1 max 9". A name is one'
            " word, and the types are check, spin, float, combo and string.",
        )
    defaults = {name: format_value(option.default) for name, option in declared.options.items()}
    try:
        for name, text in defaults.items():
            parse_value(declared.options[name], text)
    except GrabugeError as error:
        raise StepFailedError(str(error), "An option must allow its own default.") from None
    if defaults:
        probe.start(defaults)
        probe.play(Scene(short()))


def _little_time(probe: Probe) -> str | None:
    probe.start()
    rules = Rules(2, turn_limit=12)
    scene = Scene(rules, clock=(1000, 50, 5, 1, 0))
    answers = probe.play(scene, lambda answer: not answer.shown and answer.seconds > _HOPELESS)
    slowest = max((answer.seconds for answer in answers if not answer.shown), default=0)
    said = f"it took {slowest:.2f} s to answer with no time on its clock"
    if slowest > _HOPELESS:
        raise StepFailedError(said, 'Plan from the "time" in "go", and answer at once if it is 0.')
    return (
        f"{said}; a league's margin is {GameSettings.margin:g} s"
        if slowest > GameSettings.margin
        else None
    )


def _leaves(*, say_quit: bool) -> Callable[[Probe], str | None]:
    def run(probe: Probe) -> str | None:
        probe.start()
        probe.play(Scene(short()))
        ending, seconds = probe.await_exit(say_quit=say_quit)
        if seconds > QUIT_GRACE:
            return (
                f"it took {seconds:.1f} s to exit, and a league kills it after {QUIT_GRACE:g} s:"
                " anything that it saves then may be lost"
            )
        return f"{ending}, which costs it nothing in a league" if ending.code else None

    return run


def _repeats(probe: Probe) -> str | None:
    scene = Scene(Rules(turn_limit=16), seat=1, clock=(1000,))

    def moves(*earlier: Scene) -> list[tuple[str, ...]]:
        probe.start()
        for other in earlier:
            probe.play(other)
        return [answer.moves for answer in probe.play(scene)]

    first = moves()
    if first == moves(Scene(short(), seat=2, seed=2)):
        return None
    if first == moves():
        return (
            "it repeats itself only in a new process, so it carries something from game to game:"
            ' take the seat and the seed from each "newgame"'
        )
    return (
        "it played the same game differently, so its games can't be run again. To change that,"
        ' seed its random choices from "newgame" and count its work, not its time'
    )


STEPS = (
    CheckStep(
        "handshake",
        'answers "grabuge 1" with "grabugeok"',
        _handshake,
        'A bot starts by reading "grabuge 1", then writes "grabugeok 1" as a line.',
    ),
    CheckStep(
        "ready",
        'takes "newgame", and answers "isready"',
        _games(Scene(short(), others=crash, seed=_SEAT_1_FIRST)),
        'Answer every "isready" with the line "readyok".',
    ),
    CheckStep(
        "moves",
        "gives one legal reply to each request",
        _games(Scene(Rules(turn_limit=12))),
        'Answer each "go" once with "bestmove ID MOVE". ID is the id in that "go", and'
        ' MOVE is from the "legal" line before it.',
    ),
    CheckStep(
        "options",
        "declares any options well, and takes their defaults",
        _options,
        'Each option is set by "setoption name NAME value VALUE", which has no answer.',
    ),
    CheckStep(
        "unknown lines",
        "ignores lines that it doesn't know",
        _games(Scene(short(), dress=with_unknown_lines)),
        "Compare a line's whole first word, and skip the line if you don't know that word.",
    ),
    CheckStep(
        "unknown keys",
        "ignores keys that it doesn't know",
        _games(Scene(short(), dress=with_unknown_keys)),
        "Read the keys and values into a dictionary: don't count on their places in the line.",
    ),
    CheckStep(
        "table sizes",
        "plays at {tables}",
        _games(*(Scene(short(players), seed=3) for players in TABLE_SIZES if players != 4)),
        '"tables" and "hands" have an entry for each of up to eight seats. Eight use four decks.'
        " To check a bot that is made for one size, give --players.",
    ),
    CheckStep(
        "one discard",
        "plays under {discards}",
        _games(Scene(short(discard="one"))),
        'Under "discard one" the first discard ends the turn, and the hand keeps its other cards.',
    ),
    CheckStep(
        "penalty",
        "hears a foul, and takes or declines the penalty",
        _reach(Scene(Rules(), others=confer), _after_talk),
        'After another seat speaks come "heard" lines, whose text may be empty. In phase "penalty"'
        ' the only moves are those like "p7", and "decline".',
    ),
    CheckStep(
        "empty stock",
        "plays on with no card to draw",
        _reach(Scene(_STARVED, others=hoard), lambda game: not game.stock),
        "The stock may run out, and then a hand isn't refilled.",
    ),
    CheckStep(
        "no hand",
        "moves with no card in its hand",
        _reach(Scene(_STARVED, others=hoard), lambda game: not game.hands[game.seat]),
        'An empty hand is written "-". There is then nothing to discard, and "end" ends the turn.',
    ),
    CheckStep(
        "gather",
        "plays on after a dead table is gathered",
        _reach(Scene(_STARVED, others=hoard), lambda g: any("gather" in e for e in g.log)),
        'After a round of idle turns "seen" says "gather": the centre and all the table piles'
        " have become the stock.",
    ),
    CheckStep(
        "tall piles",
        f"reads a pile of {TALL} cards",
        _reach(
            Scene(Rules(2, 11, turn_limit=200), others=pile_up),
            lambda game: max(map(len, game.piles)) >= TALL,
        ),
        "Is a buffer too small? Allow 208 cards for a pile, and 65,536 bytes for a line.",
    ),
    CheckStep(
        "little time",
        "answers at once with no time left",
        _little_time,
        '"time" and "inc" may be 0. Have a move ready even if there is no time to search.',
    ),
    CheckStep(
        "several games",
        "plays whole games in a row, in one process",
        _games(
            Scene(Rules(magazine=5), seed=4),
            Scene(short(), others=crash),
            Scene(Rules(2, 1, "one", 60, "forfeit"), seed=5),
            Scene(Rules(turn_limit=1)),
            Scene(Rules(), seed=6),
            one_process=True,
        ),
        'Stay after "gameover", and start afresh at each "newgame": ids count from 1 again, and'
        " the settings may differ.",
    ),
    CheckStep(
        "seats",
        'follows each "newgame" to another seat',
        _games(
            *(
                Scene(Rules(players, turn_limit=5 * players), seat, seed=7 + seat)
                for players, seat in ((4, 0), (4, 3), (8, 6), (2, 1), (8, 7))
            ),
            one_process=True,
        ),
        'A league moves one process from seat to seat. Take your seat from each "newgame", and'
        " your team from the seat: even or odd.",
    ),
    CheckStep("quit", 'exits on "quit"', _leaves(say_quit=True), 'Exit when you read "quit".'),
    CheckStep(
        "end of input",
        "exits at the end of its input",
        _leaves(say_quit=False),
        "Does the loop go on when reading gives nothing? Exit at the end of the input.",
    ),
    CheckStep(
        "repeatability",
        "makes the same moves for the same seed",
        _repeats,
        "These games were like those of earlier steps, so the fault may come and go.",
    ),
)
