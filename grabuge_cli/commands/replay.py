"""`grabuge replay`."""

import sys
from itertools import islice
from typing import BinaryIO

import click

from grabuge_arena.referee.wording import with_clocks
from grabuge_cli.draw.story import Narrator, opening, verdict
from grabuge_cli.entry import warn
from grabuge_cli.saving import OutputFile
from grabuge_protocol import Game, GrabugeError
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.reader import MAX_RECORD_BYTES, read_record
from grabuge_protocol.record.replay import count_moves, steps, wire_lines
from grabuge_protocol.wire.position import format_position


@click.command()
@click.argument("file", metavar="RECORD", type=click.File("rb"))
@click.option(
    "--wire", type=int, metavar="SEAT", help="Print exactly what that seat was sent, up to --move."
)
@click.option("--move", type=int, metavar="N", help="Draw the table after move N (0 is the deal).")
@click.option("--seat", type=int, metavar="SEAT", help="Show only the cards that this seat sees.")
@click.option(
    "--position",
    is_flag=True,
    help="Print the position line after --move, or else that of every request, for `grabuge ask`.",
)
@click.option(
    "--html",
    type=OutputFile("a page", "<!doctype html>"),
    metavar="FILE",
    help="Write a page that replays the game (- for standard output).",
)
def replay(
    file: BinaryIO,
    wire: int | None,
    move: int | None,
    seat: int | None,
    position: bool,
    html: str | None,
) -> None:
    """Check a record against the rules, and show its game.

    RECORD is a file from `grabuge game --record` or `grabuge-arena export --game`, or - for
    standard input.
    """
    if wire is not None and (seat is not None or position):
        raise GrabugeError(
            "--wire prints all that a seat was sent: leave out --seat and --position"
        )
    if html is not None and (position or (wire, move, seat) != (None, None, None)):
        others = "--position" if position else "--wire, --move and --seat"
        raise GrabugeError(
            f"--html writes the whole game: leave out {others}."
            " A link such as game.html#move=12&seat=1 opens one moment"
        )
    record = read_record(file.read(MAX_RECORD_BYTES + 1), file.name)
    _check_numbers(record, move, seat if wire is None else wire)
    if html is not None:
        _write_page(record, html)
    elif wire is not None:
        _write_wire(record, wire, move)
    elif position and move is not None:
        print(_position_after(record, move, seat))
    elif position:
        for decision in record.decisions():
            if seat in (None, decision.seat):
                print(decision.position)
    elif move is not None:
        from grabuge_cli.draw.moment import show_moment

        show_moment(record, move, seat)
    else:
        _tell(record, seat)


def _check_numbers(record: Record, move: int | None, seat: int | None) -> None:
    if seat is not None and not 0 <= seat < record.rules.players:
        raise GrabugeError(f"there is no seat {seat}: seats are 0 to {record.rules.players - 1}")
    total = count_moves(record)
    if move is not None and not 0 <= move <= total:
        raise GrabugeError(f"there is no move {move}: this game has 0 (the deal) to {total}")


def _game_after(record: Record, move: int) -> Game | None:
    """The game after so many moves, or None if they are all its moves."""
    if move == count_moves(record):
        return None
    if move == 0:
        return Game(record.rules, record.seed)
    return next(islice(steps(record), move - 1, None)).game


def _position_after(record: Record, move: int, seat: int | None) -> str:
    game = _game_after(record, move)
    if game is None:
        raise GrabugeError(f"the game is over after move {move}: nobody is to move")
    if seat not in (None, game.seat):
        raise GrabugeError(f"seat {game.seat} is to move after move {move}, not seat {seat}")
    return format_position(game.view())


def _write_wire(record: Record, seat: int, move: int | None) -> None:
    if move is not None and (game := _game_after(record, move)) and game.seat != seat:
        warn(
            f"Warning: seat {game.seat} is to move after move {move}."
            f" This is what seat {seat} had been sent by then."
        )
    sys.stdout.buffer.writelines(wire_lines(record, seat, move))


def _write_page(record: Record, path: str) -> None:
    from grabuge_arena.web.replays import replay_page  # loads Jinja2

    page = replay_page(record)
    with click.open_file(path, "wb") as file:
        file.write(page)


def _tell(record: Record, viewer: int | None) -> None:
    names = with_clocks([seat.name for seat in record.seats], record.clocks)
    print(opening(record.rules, record.seed, names))
    narrator = Narrator(record.rules, record.seed, names, sys.stdout, viewer)
    for reply in record.replies:
        narrator.tell(reply)
    print(f"\n{verdict(record)}")
