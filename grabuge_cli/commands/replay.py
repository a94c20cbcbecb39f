"""`grabuge replay`."""

import os
import sys
from typing import BinaryIO

import click

from grabuge_cli import flags
from grabuge_cli.draw.story import Narrator, opening, verdict
from grabuge_protocol import GrabugeError
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.reader import MAX_RECORD_BYTES, read_record
from grabuge_protocol.record.replay import wire_lines


@click.command()
@click.argument("file", metavar="RECORD", type=click.File("rb"))
@click.option("--wire", type=int, metavar="SEAT", help="Print exactly what that seat was sent.")
@click.option("--move", type=int, metavar="N", help="Draw the table after move N (0 is the deal).")
@click.option("--seat", type=int, metavar="SEAT", help="Show only the cards that this seat sees.")
@click.option(
    "--html",
    type=flags.NamedPath(dir_okay=False, allow_dash=True, readable=False),
    metavar="FILE",
    help="Write a page that replays the game (- for standard output).",
)
def replay(
    file: BinaryIO, wire: int | None, move: int | None, seat: int | None, html: str | None
) -> None:
    """Check a record against the rules, and show its game.

    RECORD is a file from `grabuge game --record` or `grabuge-arena export --game`, or - for
    standard input.
    """
    if wire is not None and (move, seat) != (None, None):
        raise GrabugeError("--wire prints a seat's whole game: leave out --move and --seat")
    if html is not None and (wire, move, seat) != (None, None, None):
        raise GrabugeError(
            "--html writes the whole game: leave out --wire, --move and --seat."
            " A link such as game.html#move=12&seat=1 opens one moment"
        )
    record = read_record(file.read(MAX_RECORD_BYTES + 1), file.name)
    if html is not None:
        _write_page(record, html, file)
    elif wire is not None:
        sys.stdout.buffer.writelines(wire_lines(record, _seat(record, wire)))
    elif move is not None:
        from grabuge_cli.draw.moment import show_moment

        show_moment(record, move, None if seat is None else _seat(record, seat))
    else:
        _tell(record, None if seat is None else _seat(record, seat))


def _write_page(record: Record, path: str, source: BinaryIO) -> None:
    from grabuge_arena.report.replay import replay_page  # loads Jinja2

    if os.path.isfile(path) and os.path.samestat(os.stat(path), os.fstat(source.fileno())):
        raise GrabugeError(f"--html {path} would overwrite the record: choose another file")
    page = replay_page(record)
    with click.open_file(path, "wb") as file:
        file.write(page)


def _seat(record: Record, seat: int) -> int:
    if not 0 <= seat < record.rules.players:
        raise GrabugeError(f"there is no seat {seat}: seats are 0 to {record.rules.players - 1}")
    return seat


def _tell(record: Record, viewer: int | None) -> None:
    names = [seat.name for seat in record.seats]
    print(opening(record.rules, record.seed, names))
    narrator = Narrator(record.rules, record.seed, names, sys.stdout, viewer)
    for reply in record.replies:
        narrator.tell(reply)
    print(f"\n{verdict(record)}")
