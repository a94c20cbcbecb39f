"""Whole games in one process, for unit tests and training."""

from collections.abc import Mapping, Sequence

from grabuge_bots.builtin import BUILTINS, load_builtin
from grabuge_bots.kit.bot import Bot, Choose, as_bot, reply_text
from grabuge_bots.kit.request import Memory, Request
from grabuge_protocol import Game, GrabugeError, IllegalMoveError, Result, Rules
from grabuge_protocol.game.shuffle import derive
from grabuge_protocol.text import quoted
from grabuge_protocol.wire.messages import BOT_SEED_BITS, NewGame, game_over_for, speakable
from grabuge_protocol.wire.options import (
    OptionValue,
    describe_option,
    format_value,
    match_name,
    parse_value,
)
from grabuge_protocol.wire.position import format_position


def play_game(
    bots: Sequence[Bot | type[Bot] | Choose | str],
    rules: Rules | None = None,
    seed: int = 0,
    *,
    start: Game | None = None,
    options: Sequence[Mapping[str, OptionValue]] = (),
    time: int = 10_000,
    inc: int = 100,
) -> Result:
    """Play the game that `grabuge game --seed SEED` would, with no pipes and a stopped clock.

    Give a bot for each seat, or two to fill the two sides, and `options` in the same order.
    A class, or a built-in's name, makes a new bot for each seat that it fills.
    With `start`, a copy of that game is played on, and `seed` seeds only the bots.
    Raises IllegalMoveError where the referee would give a forfeit for a move.
    """
    if start is None:
        game = Game(rules or Rules(players=len(bots)), seed)
    elif not isinstance(start, Game) or rules not in (None, start.rules):
        raise GrabugeError("start must be a Game, and it brings its own rules")
    else:
        game = start.copy()
        game.log += start.log
    rules = game.rules
    if len(bots) not in (2, rules.players):
        raise GrabugeError(f"give 2 bots or one for each of {rules.players} seats, not {len(bots)}")
    if len(options) not in (0, len(bots)):
        raise GrabugeError(f"give options for each of the {len(bots)} bots, with {{}} for none")
    seated, memories = [], []
    for seat in range(rules.players):
        bot = load_bot(bots[seat % len(bots)])
        values = option_values(bot, options[seat % len(bots)] if options else {}, f"seat {seat}")
        new = NewGame(rules, seat, game.dealer, derive(seed, f"seat {seat}", BOT_SEED_BITS))
        bot._load_options(values)
        bot.new_game(new)
        seated.append(bot)
        memories.append(Memory(rules, new.seed, values, game.log))
    result = _play(game, seated, memories, f"go time {time + inc} inc {inc}")
    for seat, bot in enumerate(seated):
        bot.game_over(game_over_for(result, seat))
    return result


def _play(game: Game, bots: list[Bot], memories: list[Memory], go: str) -> Result:
    heard: list[tuple[tuple[int, str], ...]] = [()] * len(bots)
    while not game.result:
        seat, view = game.seat, game.view()
        memory = memories[seat]
        moves = bots[seat].choose(Request(memory, view, game.legal_moves(), go, heard[seat]))
        heard[seat] = ()
        if view.phase == "penalty":
            for other in memories:
                other.remember_magazines()
        if memory.notes:
            for word, text in memory.notes:
                if word == "say" and game.say():
                    words = ((seat, speakable(" ".join(text.splitlines()))),)
                    heard = [old + words for old in heard]
                    heard[seat] = ()
            memory.notes.clear()
            if game.result:
                break
        reply = moves if isinstance(moves, str) else reply_text(moves)
        try:
            for move in reply.split() or ("",):
                if game.apply(move):
                    break
        except IllegalMoveError as error:
            name = f" ({bots[seat].name})" if bots[seat].name else ""
            raise IllegalMoveError(
                f"seat {seat}{name} replied {quoted(reply)}: {error}."
                f" Legal: {' '.join(game.legal_moves())}\nIt was asked: {format_position(view)}"
            ) from None
    return game.result


def load_bot(player: Bot | type[Bot] | Choose | str) -> Bot:
    """The bot for a built-in's name, a class or a function."""
    if not isinstance(player, str):
        return as_bot(player)
    if player not in BUILTINS:
        raise GrabugeError(f"no built-in bot is called {quoted(player)}: try {', '.join(BUILTINS)}")
    return load_builtin(player)


def option_values(bot: Bot, wanted: Mapping[str, OptionValue], who: str) -> dict[str, OptionValue]:
    """The value of each of the bot's options. An error calls the bot `who`."""
    declared = {option.name: option for option in bot.options}
    values = {option.name: option.default for option in bot.options}
    for typed, value in wanted.items():
        name = match_name(typed, tuple(declared))
        if name is None:
            allowed = ", ".join(map(describe_option, bot.options)) or "no options"
            raise GrabugeError(f"{who} has no option {quoted(typed)}. It declares {allowed}")
        values[name] = parse_value(declared[name], format_value(value))
    return values
