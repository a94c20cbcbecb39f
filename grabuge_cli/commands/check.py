"""`grabuge check`."""

import json
import sys
from contextlib import closing
from typing import Any

import click

from grabuge_arena.analysis.check import check_bot
from grabuge_cli import flags
from grabuge_cli.bots import BotArguments
from grabuge_cli.draw.colour import show
from grabuge_cli.draw.findings import draw_finding, draw_total
from grabuge_cli.entry import FAILED
from grabuge_protocol.game.rules import TABLE_SIZES


@click.command()
@click.argument("bot")
@click.option("--players", type=click.Choice(TABLE_SIZES), help="Test only this table size.")
@flags.bot_flags
@flags.startup_flag
@flags.json_flag
def check(bot: str, players: int | None, as_json: bool, **given: Any) -> None:
    """Test a bot against the protocol, up to its first failure.

    BOT is a built-in's name, a folder with a bot.yaml, FOLDER@REV for that folder at a git
    revision, or a command line in quotes. --startup is also how long it may take over any answer.
    With --league, it is tested at that league's table and under its rules.
    """
    named = BotArguments([bot], given)
    [spec] = named.ready(named.specs)
    findings = []
    table = named.settings.rules._asdict() if named.league else {}
    table.pop("turn_limit", None)  # Each step plays for as long as it needs.
    table |= {"players": players} if players else {}
    steps = check_bot(spec, named.settings.startup, table, named.sandbox)
    with closing(steps):
        for finding in steps:
            findings.append(finding)
            if not as_json and finding.status != "skipped":
                show(draw_finding(finding))
    passed = all(finding.status != "failed" for finding in findings)
    if as_json:
        listed = [finding._asdict() for finding in findings]
        print(json.dumps({"command": spec.command_text, "passed": passed, "steps": listed}))
    else:
        show(f"\n{draw_total(findings)}")
    if not passed:
        sys.exit(FAILED)
