"""`grabuge game`."""

import json
import sys
from typing import Any

import click

from grabuge_arena.config.spec import STDIO
from grabuge_arena.referee.single import play_single, random_seed, seat_bots
from grabuge_arena.referee.summary import summarise
from grabuge_arena.referee.wording import evidence_lines, with_clocks
from grabuge_cli import flags
from grabuge_cli.bots import BotArguments
from grabuge_cli.draw.story import Narrator, opening, verdict
from grabuge_cli.draw.trace import Tracer
from grabuge_cli.entry import FAILED
from grabuge_cli.saving import RECORD_FILE, save
from grabuge_protocol import GrabugeError
from grabuge_protocol.record.writer import format_record


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT BOT...")
@flags.bot_flags
@flags.rules_flags
@flags.clock_flags
@flags.seed_flag
@click.option("--trace", is_flag=True, help="Show every line to, from and logged by each bot.")
@click.option("--record", "record_file", type=RECORD_FILE, help="Save the game (- to print it).")
@flags.json_flag
def game(
    bots: tuple[str, ...],
    seed: int | None,
    trace: bool,
    record_file: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Play one game, told move by move.

    A BOT is a built-in's name, a folder with a bot.yaml, FOLDER@REV for that folder at a git
    revision, a command line in quotes, or - to play that seat over standard input and output. Give
    one for each seat, or two and --players to fill the two sides.
    """
    named = BotArguments(bots, given)
    fixed = given["players"] or (named.league and len(bots) == 2)
    specs = seat_bots(named.specs, named.settings.rules.players if fixed else None)
    settings = named.settings.with_values({"players": len(specs)})
    if record_file == "-" and as_json:
        raise GrabugeError("--json and --record - both want standard output: record to a file")
    specs = named.ready(specs)
    seed = random_seed() if seed is None else seed
    names = with_clocks([x.name for x in specs], list(map(settings.clock_of, specs)))
    results = sys.stderr if STDIO in bots else sys.stdout
    for_a_program = as_json or record_file == "-"
    story = sys.stderr if for_a_program else results

    print(opening(settings.rules, seed, names), file=story, flush=True)
    tracer = Tracer(story) if trace else None
    told = None if for_a_program or trace else Narrator(settings.rules, seed, names, story).tell
    try:
        record, evidence = play_single(
            specs, settings, seed, sandbox=named.sandbox, trace=tracer, on_reply=told
        )
    finally:
        if tracer:
            tracer.finish()
    if record_file == "-":
        results.buffer.write(format_record(record).encode())
        results.flush()
    elif record_file:
        save(format_record(record).encode(), record_file)
    if as_json:
        print(json.dumps(summarise(record)._asdict()), file=results)
    print(f"\n{verdict(record)}", file=story)
    if evidence:
        print(*evidence_lines(evidence), sep="\n", file=story)
        sys.exit(FAILED)
