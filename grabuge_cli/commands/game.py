"""`grabuge game`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from grabuge_arena.config.overrides import override_settings
from grabuge_arena.config.spec import GameSettings
from grabuge_arena.entrants.arguments import STDIO, read_bots
from grabuge_arena.referee.single import play_single, random_seed, seat_bots
from grabuge_arena.referee.summary import summarise
from grabuge_arena.referee.wording import evidence_lines, with_clocks
from grabuge_cli import flags
from grabuge_cli.bots import ready_bots
from grabuge_cli.draw.story import Narrator, opening, verdict
from grabuge_cli.draw.trace import Tracer
from grabuge_cli.entry import FAILED
from grabuge_cli.saving import RECORD_FILE, save
from grabuge_protocol import GrabugeError
from grabuge_protocol.record.writer import format_record

if TYPE_CHECKING:
    from grabuge_arena.config.league import League


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT BOT...")
@flags.option_flag
@flags.league_flag
@flags.rules_flags
@flags.clock_flags
@flags.seed_flag
@flags.sandbox_flag
@click.option("--trace", is_flag=True, help="Show every line to, from and logged by each bot.")
@click.option(
    "--record",
    "record_file",
    type=RECORD_FILE,
    help="Save the game for `grabuge replay` (- for standard output).",
)
@flags.json_flag
def game(
    bots: tuple[str, ...],
    option: tuple[str, ...],
    league: "League | None",
    seed: int | None,
    sandbox: bool,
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
    base = league.settings if league else GameSettings()
    players = given["players"] or (base.rules.players if league and len(bots) == 2 else None)
    specs = seat_bots(read_bots(bots, league, [option]), players)
    settings = override_settings(base, {**given, "players": len(specs)})
    if record_file == "-" and as_json:
        raise GrabugeError("--json and --record - both want standard output: record to a file")
    specs, checked_sandbox = ready_bots(specs, league, sandbox)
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
            specs, settings, seed, sandbox=checked_sandbox, trace=tracer, on_reply=told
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
        import json

        print(json.dumps(summarise(record)._asdict()), file=results)
    print(
        f"\n{verdict(record)}",
        *(evidence_lines(evidence) if evidence else ()),
        sep="\n",
        file=story,
    )
    if evidence:
        sys.exit(FAILED)
