"""`grabuge ask`."""

import io
import json
import sys
from functools import partial
from typing import Any

import click

from grabuge_arena.analysis.ask import Answer, answer_all, read_positions
from grabuge_arena.config.spec import STDIO
from grabuge_arena.process.launcher import BotLauncher
from grabuge_cli import flags
from grabuge_cli.bots import BotArguments
from grabuge_cli.draw.trace import Tracer
from grabuge_cli.entry import FAILED, warn
from grabuge_protocol import GrabugeError, Rules
from grabuge_protocol.wire.messages import BOT_SEED_BITS


@click.command()
@click.argument("bot")
@click.argument("file", type=click.File("rb"), default="-")
@flags.bot_flags
@flags.rules_flags
@flags.clock_flags
@click.option(
    "--seed",
    type=click.IntRange(0, 2**BOT_SEED_BITS - 1),
    default=0,
    metavar="N",
    help="For the bot's own random choices (default 0).",
)
@click.option("--trace", is_flag=True, help="Show every line to, from and logged by the bot.")
@flags.json_flag
def ask(
    bot: str, file: io.BufferedReader, seed: int, trace: bool, as_json: bool, **given: Any
) -> None:
    """Print a bot's reply to each position line of FILE, or of standard input.

    BOT is a built-in's name, a folder with a bot.yaml, or a command line in quotes. `grabuge replay
    --position`, `grabuge-arena analyse` and `grabuge-arena export --decisions` give positions.
    """
    if bot == STDIO:
        raise GrabugeError('the BOT can\'t be "-": name a bot, and then the file of positions')
    named = BotArguments([bot], given)
    settings = named.settings
    fixed = {key: given[key] for key in Rules._fields if given[key] is not None}
    tap = partial(Tracer(sys.stderr), 0) if trace else None
    faulted = False
    [spec] = named.ready(named.specs)
    with BotLauncher(named.sandbox) as launcher:
        if file.isatty():
            warn("Type or paste position lines, and end with Ctrl-D.")
        questions = read_positions(file, settings.rules, fixed)
        for answer in answer_all(questions, partial(launcher.start, spec, tap), settings, seed):
            print(_as_json(answer) if as_json else _as_text(answer), flush=True)
            if answer.fault:
                faulted = True
                log = [f"    {line}" for line in answer.log.splitlines()]
                warn("\n".join([f"{answer.question.where}: {answer.fault}", *log]))
    if faulted:
        sys.exit(FAILED)


def _as_json(answer: Answer) -> str:
    question, reply, info, fault, _ = answer
    return json.dumps({"position": question.position, "reply": reply, "info": info, "fault": fault})


def _as_text(answer: Answer) -> str:
    notes = " | ".join([*answer.info, *([f"fault: {answer.fault}"] if answer.fault else [])])
    return (" ".join(answer.reply) or "-") + (f"  # {notes}" if notes else "")
