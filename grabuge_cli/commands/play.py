"""`grabuge play`."""

from typing import Any

import click

from grabuge_arena.config.spec import STDIO, BotSpec, with_distinct_names
from grabuge_arena.referee.human import HumanPlayer
from grabuge_arena.referee.single import play_single, random_seed
from grabuge_arena.referee.wording import evidence_lines, forfeit_line
from grabuge_cli import flags
from grabuge_cli.bots import BotArguments
from grabuge_cli.draw.colour import say, show
from grabuge_cli.draw.table import draw_table
from grabuge_cli.person.commentary import Commentator
from grabuge_cli.person.prompt import Prompt
from grabuge_cli.saving import RECORD_FILE, save
from grabuge_protocol import GrabugeError
from grabuge_protocol.game.rules import TABLE_SIZES
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.writer import format_record

DEFAULT_BOT = "book"


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@flags.bot_flags
@flags.rules_flags
@flags.clock_flags
@flags.seed_flag
@click.option("--record", "record_file", type=RECORD_FILE, help="Save the game.")
def play(bots: tuple[str, ...], seed: int | None, record_file: str | None, **given: Any) -> None:
    """Take seat 0 yourself, with bots in the others. Only they have a clock.

    Give one BOT for all the other seats (default: book), or two for your opponents and your
    partners, or one for each seat from 1 up. There are four seats unless you ask for more or fewer.
    """
    if STDIO in bots:
        raise GrabugeError('no BOT can be "-" here: standard input is yours')
    named = BotArguments(bots or [DEFAULT_BOT], given)
    others, usual = named.specs, named.settings.rules.players
    players = given["players"] or (len(others) + 1 if len(others) > 2 else usual)
    specs = with_distinct_names([BotSpec("you"), *_other_seats(others, players)])
    settings = named.settings.with_values({"players": players})
    if record_file == STDIO:
        raise GrabugeError("the table is drawn on standard output: give --record a file")
    specs[1:] = named.ready(specs[1:])
    seed = random_seed() if seed is None else seed
    names = [spec.name for spec in specs]

    say(f"Seed {seed}. You are seat 0. Even seats are team 0, and odd seats team 1.")
    say("The first team to play its whole magazine wins. Type rules, help, hint or quit.")
    show()
    commentator = Commentator(settings.rules, seed, names, listener=0)
    human = HumanPlayer(specs[0], Prompt(names).decide)
    record, evidence = play_single(
        specs, settings, seed, sandbox=named.sandbox, on_reply=commentator.follow, human=human
    )
    if record_file:
        save(format_record(record).encode(), record_file)
    game, offender = commentator.game, record.result.offender
    if offender != 0:
        commentator.tell(game.seat)
        show(f"\n{draw_table(game.view(), names, game.hands, None)}\n")
    if offender and evidence:
        say(forfeit_line(offender, names[offender], record.result.reason, record.cause))
        show("\n".join(evidence_lines(evidence)))
    say(_outcome(record))


def _other_seats(bots: list[BotSpec], players: int) -> list[BotSpec]:
    if players not in TABLE_SIZES or len(bots) not in (1, min(2, players - 1), players - 1):
        raise GrabugeError(
            f"{len(bots)} BOTs can't fill the other seats: give one for them all, two for opponents"
            " and partners, or one for each at a table of 2, 4, 6 or 8"
        )
    return [bots[index % len(bots)] for index in range(players - 1)]


def _outcome(record: Record) -> str:
    winner, reason, offender, (ours, theirs), turns = record.result
    outcome = {0: "You win", 1: "You lose", None: "A draw"}[winner]
    how = " at the turn limit," if reason == "limit" else ""
    return (
        f"{'You leave the table' if offender == 0 else outcome}{how} in turn {turns}."
        f" Cards left: {ours} to your team, {theirs} to theirs."
    )
