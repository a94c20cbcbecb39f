"""`grabuge-arena export`."""

import json
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.results.results import Results, find_results
from grabuge_arena.store.folder import ResultsFolder
from grabuge_cli import flags
from grabuge_cli.draw.csv import write_csv
from grabuge_cli.entry import warn
from grabuge_cli.saving import save
from grabuge_protocol import GrabugeError, read_record
from grabuge_protocol.record.model import Decision
from grabuge_protocol.text import counted, printable

_FOR_EACH_SEAT = ("seat", "version", "clock", "cpu")
_Records = Iterable[tuple[str, bytes]]  # each game's id, and the text of its record


@click.command()
@flags.league_argument
@flags.format_flag("json", "csv")
@click.option(
    "--bot", metavar="NAME", help="Only the games in which this bot plays, and only its decisions."
)
@click.option(
    "--game",
    "game_ids",
    metavar="ID",
    multiple=True,
    help="Print this game's record, for `grabuge replay`. May repeat.",
)
@click.option("--decisions", is_flag=True, help="Print one line for each request and its reply.")
@click.option(
    "--records", type=flags.FOLDER, metavar="DIR", help="Write each game's record to DIR/ID.txt."
)
@click.option(
    "--files",
    type=flags.FOLDER,
    metavar="DIR",
    help="Write the files of one version of --bot to DIR.",
)
@click.option(
    "--version", metavar="N", help="For --files: a number or a digest (default: the latest)."
)
def export(
    league_file: Path,
    out: Path | None,
    form: str,
    bot: str | None,
    game_ids: tuple[str, ...],
    decisions: bool,
    records: Path | None,
    files: Path | None,
    version: str | None,
) -> None:
    """Print one line for each game, in schedule order.

    --game and --bot also choose the games for --decisions and --records.
    """
    if records and (decisions or form != "json"):
        raise GrabugeError("--records writes record files: leave out --decisions and --format")
    if (version and not files) or (files and (not bot or records or decisions or game_ids)):
        raise GrabugeError("give --files DIR with --bot NAME and perhaps --version N, and no other")
    if files and bot:
        _save_files(find_results(league_file, out)[0], bot, version, files)
        return
    results = Results.open(league_file, out=out)
    bot = results.named(bot)
    if records:
        _save_records(_records(results, bot, game_ids), records)
    elif decisions:
        _write_decisions(_decisions(_records(results, bot, game_ids), bot), form)
    elif game_ids:
        sys.stdout.buffer.writelines(text for _, text in _records(results, bot, game_ids))
    elif form == "csv":
        _write_csv(_games(results, bot), results.settings.rules.players)
    else:
        for game in _games(results, bot):
            print(json.dumps(game))


def _games(results: Results, bot: str | None) -> Iterator[dict[str, Any]]:
    """Each game's JSON object. A time that the store didn't keep is None."""
    for game, facts in results.iter_facts(bot):
        unknown = [None] * len(game.seats)
        yield game._asdict() | {
            "versions": [results.histories[name].current for name in game.seats],
            "clocks": facts.clocks or unknown,
            "cpus": facts.cpus or unknown,
        }


def _records(results: Results, bot: str | None, game_ids: Sequence[str]) -> _Records:
    """Games that are named are all fetched first, so that a wrong id leaves no partial output."""
    if not game_ids:
        return ((game.id, text) for game, text in results.iter_record_texts(bot))
    texts = [results.record_text(game_id) for game_id in game_ids]
    return [(game_id.strip().lower(), text) for game_id, text in zip(game_ids, texts, strict=True)]


def _save_files(folder: ResultsFolder, bot: str, version: str | None, target: Path) -> None:
    from grabuge_arena.entrants.stored import export_files, find_version

    snapshot = find_version(folder, bot, version)
    cwd = export_files(snapshot, folder.copies, target)
    count = sum(file.is_stored for file in snapshot.files.values())
    warn(f"Wrote {counted(count, 'file')} to {target}. The digest is {snapshot.digest}")
    if not snapshot.bot_file:
        spec = snapshot.bot(BotSpec(bot))
        build = f", once built with: {shlex.join(spec.build)}" if spec.build else ""
        warn(printable(f"In {cwd} it runs as: {spec.command_text}{build}"))


def _save_records(records: _Records, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    count = 0
    for game_id, text in records:
        save(text, folder / f"{game_id}.txt")
        count += 1
    warn(f"Wrote {counted(count, 'record')} to {folder}")


def _decisions(records: _Records, bot: str | None) -> Iterator[list[Decision]]:
    for game_id, text in records:
        decisions = read_record(text, f"game {game_id}").decisions()
        yield decisions if bot is None else [each for each in decisions if each.bot == bot]


def _write_decisions(games: Iterable[list[Decision]], form: str) -> None:
    if form == "csv":
        write_csv(chain([Decision._fields], map(_decision_cells, chain.from_iterable(games))))
    else:
        for decisions in filter(None, games):
            # One call for a game takes half the time of one for each line. Inside a string,
            # a quote has a backslash before it, so only the list's own commas are replaced.
            listed = json.dumps([each._asdict() for each in decisions], check_circular=False)
            print(listed[1:-1].replace('}, {"game": ', '}\n{"game": '))


def _decision_cells(decision: Decision) -> Iterator[object]:
    lists = {"legal": " ", "reply": " ", "info": " | "}
    for key, value in (decision._asdict() | {"metrics": json.dumps(decision.metrics)}).items():
        yield lists[key].join(value) if key in lists else value


def _write_csv(games: Iterable[dict[str, Any]], players: int) -> None:
    """A key that holds a list has a column for each item."""
    seats, *more = ([f"{x}{seat}" for seat in range(players)] for x in _FOR_EACH_SEAT)
    outcome = ["winner", "reason", "offender", "magazine0", "magazine1", "turns", "requests"]
    cells = ((x if isinstance(x, list | tuple) else [x] for x in game.values()) for game in games)
    headings = ["id", "deal", *seats, *outcome, *chain(*more)]
    write_csv(chain([headings], map(chain.from_iterable, cells)))
