"""The standings for a terminal, a spreadsheet or a Markdown page. A bot's name stays text."""

import csv
import io
import re
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from grabuge_arena.ratings.partnerships import EFFECT_MEANING
from grabuge_arena.ratings.ranks import RANKING_RULES
from grabuge_arena.ratings.rows import Row
from grabuge_arena.ratings.side_records import name_best_partner
from grabuge_arena.ratings.standings import Standings
from grabuge_cli.draw.csv import csv_cell
from grabuge_protocol.text import printable

# A table is its heading and then its lines, each a list of cells.
Cells = list[list[str]]

_MOST_PARTNERSHIPS = 6
_NAME_ROOM = 12  # columns are dropped before a name is folded to less than this
_DROPPED_FIRST = (
    ("games",),
    ("mu", "sigma"),
    ("rating",),
    ("W-D-L",),
    (">next",),
    ("faults",),
    ("ranks",),
    ("skill",),
    ("Elo range",),
    (">anchor",),
)
_MINOR = ("rating", "mu", "sigma")
_NO_GAMES = dict.fromkeys(("games", "wins", "draws", "losses", "faults"), 0)
_MEANINGS = {
    "skill": "TrueSkill fitted to all games at once ({held} 25), and its 95% interval.",
    "Elo": "its lead over {anchor}, the anchor. A lead of 100 is a score of 64%.",
    "Elo range": "the 95% interval of that lead.",
    ">anchor": "the chance that it is stronger than {anchor}.",
    "score": "the share of its games that it won. A draw is half a win.",
    "ranks": "where it may truly rank, allowing for luck.",
    ">next": "the chance that it is stronger than the bot on the next line.",
    "rating": "mu - 3 sigma, from TrueSkill taken game by game. It decides no rank.",
}


def print_standings(standings: Standings, console: Console) -> None:
    """The table, the head-to-head scores if they fit, notable partnerships, and the notes."""
    cells = _ranking(standings, "+-" if console.options.ascii_only else "±")
    if not any(row.faults for row in standings.ranked):
        cells = _without(cells, ["faults"])
    for headings in _DROPPED_FIRST:
        if not _fits(cells, 1, console.width):
            cells = _without(cells, headings)
    _print_heading(
        f"Standings after {standings.games:,} game{'s' * (standings.games != 1)}", console
    )
    _print_table(cells, 1, console)
    if standings.games:
        console.print()
        _print_list(_legend(standings, cells[0]), "", console, style="dim")
    if standings.absent:
        console.print()
        _print_heading("Never played", console)
        _print_list(_absent(standings), "- ", console)
    if standings.games:
        _print_head_to_head(standings, console)
    if standings.side_records:
        _print_partnerships(standings, console)
    if standings.notes:
        console.print()
    _print_list(standings.notes, "- ", console)


def standings_csv(standings: Standings) -> str:
    """A line for each bot, in order of rating, with the columns named as in the JSON.

    With an anchor it is a sheet of grades, so those who never started follow, as `absent`.
    """
    columns, rows = standings.columns, standings.to_dict()["standings"]
    if standings.anchor:
        rated = {row.name for row in standings.rows}
        unrated = (each.name for each in standings.absent if each.name not in rated)
        rows += [{"name": name, "status": "absent", **_NO_GAMES} for name in unrated]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([csv_cell(row.get(key)) for key in columns] for row in rows)
    return text.getvalue()


def standings_markdown(standings: Standings) -> str:
    """The table with all its columns, then lists of absent bots, meanings and notes."""
    heading, *rows = _ranking(standings, "±")
    rule = ["---" if title == "bot" else "--:" for title in heading]
    escaped = [[rank, _markdown(name), *numbers] for rank, name, *numbers in rows]
    lines = [f"| {' | '.join(cells)} |" for cells in (heading, rule, *escaped)]
    for title, items in (
        ("Never played:", _absent(standings)),
        ("How to read the table:", _legend(standings, heading) if standings.games else []),
        ("Notes:", standings.notes),
    ):
        if items:
            lines += ["", title, "", *(f"- {_markdown(item)}" for item in items)]
    return "\n".join(lines) + "\n"


def _markdown(text: str) -> str:
    """Escape inline markup, bare links, and whatever could open a block at the start."""
    markup = r"[\\`*_\[\]<>|&~$#@]|^[-+=]|:(?=\S)|(?<=www)\."
    escaped = re.sub(markup, r"\\\g<0>", printable(text).strip(), flags=re.IGNORECASE)
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", escaped)


def _ranking(standings: Standings, plus_minus: str) -> Cells:
    cells = [["#", "bot", "skill", "score", "ranks", ">next", "games", "W-D-L", "faults", *_MINOR]]
    for row in standings.ranked:
        skill = ranks = "-"
        if row.skill is not None and row.skill_high is not None:
            skill = f"{row.skill:z.2f} {plus_minus}{row.skill_high - row.skill:.2f}"
            ranks = f"{row.rank_low}" + f"-{row.rank_high}" * (row.rank_high != row.rank_low)
        cells.append(
            [
                str(row.rank or "-"),
                printable(row.name) + (f" ({', '.join(row.marks)})" if row.marks else ""),
                skill,
                "-" if row.score is None else f"{row.score:.1%}",
                ranks,
                _chance(row.chance_above_next),
                str(row.games),
                f"{row.wins}-{row.draws}-{row.losses}",
                str(row.faults),
                f"{row.rating:z.2f}",
                f"{row.mu:z.2f}",
                f"{row.sigma:.2f}",
            ]
        )
        if standings.anchor:
            cells[-1][3:3] = _against_anchor(row, standings.anchor)
    if standings.anchor:
        cells[0][3:3] = ["Elo", "Elo range", ">anchor"]
    return cells


def _against_anchor(row: Row, anchor: str) -> list[str]:
    if row.elo is None:
        return ["-", "-", "-"]
    if row.name == anchor:
        return ["0", "anchor", "-"]
    interval = f"{row.elo_low:+z.0f} to {row.elo_high:+z.0f}"
    return [f"{row.elo:+z.0f}", interval, _chance(row.chance_above_anchor)]


def _legend(standings: Standings, headings: Sequence[str]) -> list[str]:
    """How the bots are ranked, and what the columns that are shown mean."""
    lines = [RANKING_RULES[standings.ranked_by]]
    anchor = printable(standings.anchor or "")
    words = {"anchor": anchor, "held": f"{anchor} is" if standings.anchored else "mean"}
    lines += [f"{x}: {_MEANINGS[x].format_map(words)}" for x in headings if x in _MEANINGS]
    if (version := max(row.version for row in standings.ranked)) > 1:
        lines.append(f"v{version}: version {version} of that bot. Only that version's games count.")
    return lines


def _absent(standings: Standings) -> list[str]:
    return [
        printable(f"{name}: {(cause.strip() or summary).splitlines()[0]}")
        for name, cause, summary in standings.absent
    ]


def _chance(chance: float | None) -> str:
    if chance is None:
        return "-"
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def _print_head_to_head(standings: Standings, console: Console) -> None:
    ranked = [(str(row.rank), row.name) for row in standings.ranked if row.games]
    if len(ranked) * len("  50") > console.width:
        return
    cells = [["#", "bot", *(rank for rank, _ in ranked)]]
    for rank, name in ranked:
        scores = [standings.head_to_head.get((name, other)) for _, other in ranked]
        shares = [f"{100 * score.share:.0f}" if score else "-" for score in scores]
        cells.append([rank, printable(name), *shares])
    if _fits(cells, 1, console.width):
        console.print()
        _print_heading("Head to head: each bot's score against each other, in percent", console)
        _print_table(cells, 1, console)


def _print_partnerships(standings: Standings, console: Console) -> None:
    sides = standings.notable_sides(_MOST_PARTNERSHIPS)
    cells = [["partnership", "W-D-L", "score", "effect", "95% interval"]]
    for side, score, each in sides:
        effect = ["-", "-"]
        if each:
            mark = "*" * each.stands_out
            effect = [f"{mark}{each.effect:+z.2f}", f"{each.low:+z.2f} to {each.high:+z.2f}"]
        record = "-".join(map(str, score))
        cells.append([printable(" + ".join(side)), record, f"{score.share:.1%}", *effect])
    if not standings.partnerships:
        cells = _without(cells, ["effect", "95% interval"])
    for heading in ("95% interval", "score"):
        if not _fits(cells, 0, console.width):
            cells = _without(cells, [heading])
    clear = sum(each.stands_out for each in standings.partnerships)
    title = "Partnerships, by score"
    if len(sides) < len(standings.side_records):
        title += f": the best {_MOST_PARTNERSHIPS} of {len(standings.side_records):,}"
        title += ", and the clearest effects" * (len(sides) > _MOST_PARTNERSHIPS)
    console.print()
    _print_heading(title, console)
    _print_table(cells, 0, console)
    if best := name_best_partner(standings.ranked, standings.best_partners):
        _print_list([printable(best)], "", console)
    if standings.partnerships:
        luck = "Luck could explain every effect."
        if clear:
            luck = f"* marks an effect too large to be luck: {clear:,} in all, which --json lists."
        _print_list([f"effect: {EFFECT_MEANING} {luck}"], "", console, style="dim")


def _print_heading(heading: str, console: Console) -> None:
    console.print(Text(heading, style="bold"))


def _print_list(items: Sequence[str], bullet: str, console: Console, style: str = "") -> None:
    for item in items:
        for number, line in enumerate(Text(item).wrap(console, max(console.width - 2, 1))):
            console.print(Text(("  " if number else bullet) + line.plain.rstrip(), style=style))


def _print_table(cells: Cells, names: int, console: Console) -> None:
    """Numbers are never cut: the column of names takes the room that is left, and folds."""
    widths = _widths(cells)
    widths[names] = max(min(widths[names], _room(widths, names, console.width)), 4)
    table = Table(box=None, pad_edge=False, header_style="bold", width=_span(widths))
    for column, (title, width) in enumerate(zip(cells[0], widths, strict=True)):
        table.add_column(
            Text(title),
            justify="left" if column == names else "right",
            width=width,
            style="dim" if title in _MINOR else "",
            overflow="fold",
        )
    for line in cells[1:]:
        table.add_row(*map(Text, line))
    console.print(table, crop=False)


def _fits(cells: Cells, names: int, width: int) -> bool:
    widths = _widths(cells)
    return _room(widths, names, width) >= min(widths[names], _NAME_ROOM)


def _room(widths: Sequence[int], names: int, width: int) -> int:
    return width - _span(widths) + widths[names]


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + 2 * (len(widths) - 1)


def _widths(cells: Cells) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*cells, strict=True)]


def _without(cells: Cells, headings: Sequence[str]) -> Cells:
    kept = [column for column, title in enumerate(cells[0]) if title not in headings]
    return [[line[column] for column in kept] for line in cells]
