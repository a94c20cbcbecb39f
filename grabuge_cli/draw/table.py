"""The table at one moment, in 80 columns however many play and however tall the piles."""

from collections.abc import Sequence
from itertools import zip_longest

import click
from rich.cells import cell_len, set_cell_size

from grabuge_cli.draw.colour import WIDTH
from grabuge_protocol import RANKS, View
from grabuge_protocol.game.cards import BELOW, PILES

_NAME = 12
_UNDER = 9  # cards under a pile's top on one line; the rest go on the lines below
_PILE = _UNDER + 4
_TEAM_COLOURS = ("cyan", "magenta")


def draw_table(view: View, names: Sequence[str], hands: Sequence[str], mover: int | None) -> str:
    """What `view` shows in public, with these `hands`. The top cards that fit are green."""
    wanted = [rank for rank in RANKS if BELOW[rank] in view.centre]
    rule = f"-- Turn {view.turn} -- stock {view.stock} ".ljust(WIDTH, "-")
    piles = "".join(f"pile {pile}".ljust(_PILE) for pile in PILES)
    lines = [
        click.style(rule, dim=True),
        *_spread("Centre", view.centre or "-"),
        *_spread("It takes", "".join(wanted)),
        *(_magazine(view, team, wanted) for team in (0, 1)),
        "",
        click.style(f"  {'seat':<{_NAME + 3}} hand    {piles}".rstrip(), dim=True),
    ]
    for seat, name in enumerate(names):
        label = click.style(f"{seat} {_fit(name)}", fg=_TEAM_COLOURS[seat % 2], bold=seat == mover)
        head = f"{'>' if seat == mover else ' '} {label}  {hands[seat] or '-':<8}"
        columns = [_pile(pile, wanted) for pile in view.tables[seat]]
        for cells in zip_longest(*columns, fillvalue=" " * _PILE):
            lines.append((head + "".join(cells)).rstrip())
            head = " " * (_NAME + 14)
    lines.append(click.style("  A pile reads from its [top] card down.", dim=True))
    return "\n".join(lines)


def hands_seen(view: View) -> list[str]:
    """Each seat's hand, with a ? for each card that the view doesn't show."""
    return [view.hand if seat == view.seat else "?" * size for seat, size in enumerate(view.hands)]


def _spread(title: str, cards: str) -> list[str]:
    rows = (" ".join(cards[start : start + 32]) for start in range(0, len(cards), 32))
    return [f"{'' if index else title:<12}{row}" for index, row in enumerate(rows)]


def _magazine(view: View, team: int, wanted: Sequence[str]) -> str:
    top, size = view.magazines[team]
    seats = ", ".join(map(str, range(team, view.players, 2)))
    owners = click.style(
        f"team {team}, seat{'s' * (view.players > 2)} {seats}", _TEAM_COLOURS[team]
    )
    return f"{'' if team else 'Magazines':<12}{_top(top or '-', wanted)} {size:2} left   {owners}"


def _pile(cards: str, wanted: Sequence[str]) -> list[str]:
    if not cards:
        return [" -".ljust(_PILE)]
    under = cards[-2::-1] if len(cards) > 1 else ""
    rows = [under[start : start + _UNDER] for start in range(0, len(under), _UNDER)] or [""]
    tops = [_top(cards[-1], wanted)]
    return [f"{top}{row:<{_UNDER + 1}}" for top, row in zip_longest(tops, rows, fillvalue="   ")]


def _top(card: str, wanted: Sequence[str]) -> str:
    return click.style(f"[{card}]", fg="green" if card in wanted else None, bold=True)


def _fit(name: str) -> str:
    if cell_len(name) > _NAME:
        return set_cell_size(name, _NAME - 1) + "~"
    return set_cell_size(name, _NAME)
