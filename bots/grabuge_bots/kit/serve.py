"""The bot's side of the protocol, on standard input and output."""

import sys
from random import Random

from grabuge_bots.kit.bot import Bot
from grabuge_bots.kit.request import Request
from grabuge_protocol import Rules, parse_position
from grabuge_protocol.wire.messages import pairs, parse_gameover, parse_newgame
from grabuge_protocol.wire.options import format_option, parse_value


def serve(bot: Bot) -> None:
    """Play until `quit` or the end of the input."""
    declared = {option.name: option for option in bot.options}
    options = {option.name: option.default for option in bot.options}
    rules, rng = Rules(), Random(0)
    log: list[str] = []

    def write(word: str, text: str) -> None:
        print(word, text, flush=True)

    for line in sys.stdin:
        word, _, rest = line.strip().partition(" ")
        if word == "position":
            view = parse_position(line)
        elif word == "legal":
            legal = rest.split()
        elif word == "seen":
            log += rest.split()
        elif word == "go":
            go = pairs(line)
            time, inc = int(go["time"]), int(go["inc"])
            moves = bot.choose(Request(view, legal, rules, log, (), time, inc, options, rng, write))
            write(f"bestmove {go['id']}", moves if isinstance(moves, str) else " ".join(moves))
        elif word == "grabuge":
            for option in bot.options:
                print(format_option(option))
            write("grabugeok", "1")
        elif word == "setoption":
            _, name, _, value = rest.split(" ", 3)
            options[name] = parse_value(declared[name], value)
        elif word == "newgame":
            start = parse_newgame(line)
            rules, rng, log = start.rules, Random(start.seed), []
            bot.new_game(start)
        elif word == "isready":
            print("readyok", flush=True)
        elif word == "gameover":
            bot.game_over(parse_gameover(line))
        elif word == "quit":
            return
