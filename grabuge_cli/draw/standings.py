"""The standings for a terminal, a spreadsheet or a Markdown page. A bot's name stays text."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from grabuge_arena.results.notes import EFFECT_MEANING, RANKING_RULE
from grabuge_arena.results.rows import Row
from grabuge_cli.draw.columns import (
    Line,
    chance,
    elo_range,
    estimate,
    paragraphs,
    table,
    table_width,
)
from grabuge_cli.draw.csv import write_csv
from grabuge_cli.entry import warn
from grabuge_protocol.text import counted, printable

if TYPE_CHECKING:
    from grabuge_arena.results.standings import Standings

_SPARE = ("W-D-L", "likely ranks", "Elo range")
_NO_GAMES = dict.fromkeys(("games", "wins", "draws", "losses", "faults"), 0)
_MEANINGS = {
    "skill": "TrueSkill fitted to all games at once ({held} is 25), and its 95% interval.",
    "Elo": "its lead over {anchor}, the anchor, and its 95% interval. 100 is a score of 64%.",
    ">anchor": "the chance that it is stronger than {anchor}.",
    "score": "the share of its games that its side won. A draw is half a win.",
    "likely ranks": "where it may truly rank, allowing for luck.",
    "faults": "the games that it forfeited. Each is a loss for its side.",
    ">next": "the chance that it is stronger than the bot on the next line.",
    "rating": "mu - 3 sigma, from TrueSkill taken game by game. It decides no rank.",
}


def show_standings(
    standings: "Standings", form: str, keys: dict[str, Any] | None = None, *, full: bool = False
) -> None:
    """Print the standings as a `table`, `csv` or `markdown`, or as `json` with more `keys`."""
    if form in ("table", "markdown"):
        print("\n".join((_terminal if form == "table" else _markdown)(standings, full)))
        return
    for text in standings.warnings if standings.anchor else ():  # Grades are at stake.
        warn(f"Warning: {text}")
    if form == "json":
        print(json.dumps(standings.to_dict() | (keys or {})))
        return
    columns, rows = standings.columns, [vars(row) for row in standings.rows]
    if standings.anchor:  # A sheet of grades also lists those who never started.
        unrated = {x.name for x in standings.absent} - {row.name for row in standings.rows}
        rows += [{"name": name, "status": "absent", **_NO_GAMES} for name in sorted(unrated)]
    write_csv([columns, *(map(row.get, columns) for row in rows)])


def _terminal(standings: "Standings", full: bool) -> Iterator[str]:
    lines = [_line(row, standings) for row in standings.rows]
    yield f"Standings after {counted(standings.games, 'game')}"
    yield from table(lines, ["bot"], _SPARE) if lines else ()
    if standings.absent:
        yield from ("", "Never played", *paragraphs(_absent(standings), "- "))
    if full and standings.games:
        details = [_details(row, standings) for row in standings.rows]
        yield from ("", *table(details, ["bot"]))
        yield from ("", *paragraphs(_legend(standings, {**lines[0], **details[0]})))
        yield from _head_to_head(standings)
        yield from _partnerships(standings)
    if notes := _notes(standings, full):
        yield from ("", *paragraphs(notes, "- " * full))


def _markdown(standings: "Standings", full: bool) -> Iterator[str]:
    lines = [
        {**_line(row, standings), **(_details(row, standings) if full else {})}
        for row in standings.rows
    ]
    headings = list(lines[0]) if lines else []
    rule = {heading: "---" if heading == "bot" else "--:" for heading in headings}
    escaped = ({**line, "bot": _escape(line["bot"])}.values() for line in lines)
    yield from (f"| {' | '.join(cells)} |" for cells in (headings, rule.values(), *escaped))
    for title, items in (
        ("Never played:", _absent(standings)),
        ("How to read the table:", _legend(standings, headings) if standings.games else []),
        ("Notes:", _notes(standings, full)),
    ):
        if items:
            yield from ("", title, "", *(f"- {_escape(item)}" for item in items))


def _escape(text: str) -> str:
    """Escape inline markup, bare links, and whatever could open a block at the start."""
    markup = r"[\\`*_\[\]<>|&~$#@]|^[-+=]|:(?=\S)|(?<=www)\."
    escaped = re.sub(markup, r"\\\g<0>", text.strip(), flags=re.IGNORECASE)
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", escaped)


def _label(row: Row) -> dict[str, str]:
    marks = f" ({', '.join(row.marks)})" if row.marks else ""
    return {"#": str(row.rank or "-"), "bot": printable(row.name + marks)}


def _line(row: Row, standings: "Standings") -> Line:
    line = _label(row)
    if standings.anchored:
        line |= elo_range(row.elo, row.elo_low, row.elo_high)
    else:
        line["skill"] = estimate(row.skill, row.skill_high)
    line["score"] = "-" if row.score is None else f"{row.score:.1%}"
    line["W-D-L"] = f"{row.wins}-{row.draws}-{row.losses}"
    ranks = dict.fromkeys([row.rank_low, row.rank_high])
    line["likely ranks"] = "-".join(map(str, ranks)) if row.games else "-"
    if any(each.faults for each in standings.rows):
        line["faults"] = str(row.faults)
    return line


def _details(row: Row, standings: "Standings") -> Line:
    line = _label(row)
    if standings.anchored:
        line["skill"] = estimate(row.skill, row.skill_high)
        line[">anchor"] = chance(row.chance_above_anchor)
    line[">next"] = chance(row.chance_above_next)
    return line | {name: f"{getattr(row, name):z.2f}" for name in ("rating", "mu", "sigma")}


def _notes(standings: "Standings", full: bool) -> list[str]:
    if full:
        return list(standings.notes)
    return [*filter(None, [standings.best_partnership, standings.too_close]), *standings.warnings]


def _legend(standings: "Standings", headings: Iterable[str]) -> list[str]:
    """How the bots are ranked, and what these columns mean."""
    anchor = printable(standings.anchor or "")
    words = {"anchor": anchor, "held": anchor if standings.anchored else "the mean"}
    lines = [f"{x}: {_MEANINGS[x].format_map(words)}" for x in headings if x in _MEANINGS]
    if (version := max(row.version for row in standings.rows)) > 1:
        lines.append(f"v{version}: version {version} of that bot. Only that version's games count.")
    return [RANKING_RULE, *lines]


def _absent(standings: "Standings") -> list[str]:
    return [
        printable(f"{name}: {(cause.strip() or summary).splitlines()[0]}")
        for name, cause, summary in standings.absent
    ]


def _head_to_head(standings: "Standings") -> Iterator[str]:
    """A grid, if it fits. Bots may share a rank, so its lines and columns are numbered afresh."""
    names = [row.name for row in standings.rows if row.games]
    if (len(names) + 3) * len("  100") > table_width():
        yield from ("", *paragraphs(["The grid of opponents is too wide: send this to a file."]))
        return
    lines = []
    for number, name in enumerate(names, 1):
        scores = enumerate((standings.head_to_head.get((name, other)) for other in names), 1)
        shares = {str(at): f"{100 * score.share:.0f}" if score else "-" for at, score in scores}
        lines.append({"no.": str(number), "bot": printable(name), **shares})
    yield from ("", "Head to head: each bot's score against each other, in percent")
    yield from table(lines, ["bot"])


def _partnerships(standings: "Standings") -> Iterator[str]:
    if not standings.side_records:
        return
    lines, effects = [], {each.bots: each for each in standings.partnerships}
    for side, score in standings.side_records.items():
        each = effects.get(side)
        line = {"partnership": printable(" + ".join(side)), "W-D-L": "-".join(map(str, score))}
        line["score"] = f"{score.share:.1%}"
        if standings.partnerships:
            line["effect"] = f"{'*' * each.stands_out}{each.effect:+z.2f}" if each else "-"
            line["95% interval"] = f"{each.low:+z.2f} to {each.high:+z.2f}" if each else "-"
        lines.append(line)
    yield from ("", "Partnerships, by score", *table(lines, ["partnership"], ["95% interval"]))
    effect = f"effect: {EFFECT_MEANING} A * marks an effect that is too large to be luck."
    if standings.no_partnerships:
        effect = f"The schedule can't show which bots suit each other. {standings.no_partnerships}"
    yield from paragraphs([standings.best_partner, effect])
