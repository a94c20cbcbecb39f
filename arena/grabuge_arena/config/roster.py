"""The key `roster`: a class's roll, as a spreadsheet saves it."""

import csv
import io
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from grabuge_arena.config.bot import MAX_BOTS, MAX_NAME, name_key
from grabuge_arena.config.document import read_file
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import decode_file, printable, quoted

MAX_ROLL_BYTES = 1024 * 1024
GRADE_COLUMNS = (
    *("name", "status", "summary", "handed_in", "version", "digest", "games"),
    *("score", "score_low", "score_high", "elo", "forfeits", "plays_like"),
)


@dataclass(frozen=True)
class Student:
    """One row of the roll."""

    place: str  # the file and the line, for messages
    folder: str  # a name or a glob
    alias: str
    columns: Mapping[str, str]  # every cell, by its column's heading

    def folders(self, names: Iterable[str]) -> list[str]:
        """Those of the entries' `names` that are this student's."""
        wanted = name_key(PurePath(self.folder).name)
        keys = {name: name_key(name) for name in names}
        exact = [name for name, key in keys.items() if key == wanted]
        return exact or [name for name, key in keys.items() if fnmatchcase(key, wanted)]


@dataclass(frozen=True)
class Roster:
    """The students, in the order of the file."""

    path: Path
    students: tuple[Student, ...]

    def labels(self, entries: Collection[str], others: Iterable[str]) -> dict[str, str]:
        """What everyone calls each entry that is on the roll. `others` are the league's own bots.

        Raises GrabugeError unless each folder has one student, and each student one label.
        """
        owners: dict[str, Student] = {}
        taken = {name_key(name): "a bot of the league file" for name in others}
        for student in self.students:
            folders = student.folders(entries)
            where = f"{student.place}: {quoted(student.folder)} matches"
            if len(folders) > 1:
                raise GrabugeError(
                    f"{where} both {quoted(folders[0])} and {quoted(folders[1])}, and so is"
                    " ambiguous: write more of the name, or remove one of the folders"
                )
            if folders and (first := owners.setdefault(folders[0], student)) is not student:
                raise GrabugeError(
                    f"{where} {quoted(folders[0])}, as {first.place} does, and so is ambiguous:"
                    " write more of the name"
                )
            label = student.alias or (folders[0] if folders else student.folder)
            if owner := taken.get(name_key(label)):
                raise GrabugeError(f"{student.place}: {quoted(label)} already names {owner}")
            taken[name_key(label)] = f"the student of {student.place}"
        return {name: student.alias or name for name, student in owners.items()}


def read_roster(path: Path, file: str) -> Roster:
    """`file` is what messages call it. Raises GrabugeError."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise GrabugeError(f"{file}: this is a workbook: save the roll as CSV, in UTF-8")
    if len(data := read_file(path, file, MAX_ROLL_BYTES)) > MAX_ROLL_BYTES:
        raise GrabugeError(f"{file}: the file is over the limit of {MAX_ROLL_BYTES // 1024:,} KiB")
    try:
        (_, headings), *rows = _rows(decode_file(data))
    except (GrabugeError, csv.Error) as error:
        raise GrabugeError(f"{file}: {error}") from None
    if not 0 < len(rows) <= MAX_BOTS:
        raise GrabugeError(f"{file}: a roll has 1 to {MAX_BOTS} students, and not {len(rows):,}")
    headings = [x.lower() if x.lower() in ("folder", "alias") else x for x in headings]
    for heading in filter(None, headings):
        if heading.lower() in GRADE_COLUMNS or headings.count(heading) > 1:
            raise GrabugeError(
                f"{file}: the grade sheet has a column {quoted(heading)} already:"
                f" rename this one, as in {quoted(f'student {heading}')}"
            )
    return Roster(path, tuple(_student(f"{file}:{line}", headings, cells) for line, cells in rows))


def _rows(text: str) -> list[tuple[int, list[str]]]:
    """The rows that aren't blank, from the headings on, each with the number of its line."""
    for delimiter in ",;\t":  # A spreadsheet's choice depends on its language.
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        rows = [row for row in rows if any(row[1])]
        for start, (_, cells) in enumerate(rows):  # A title may come first.
            if "folder" in map(str.lower, cells):
                return rows[start:]
    raise GrabugeError('a row must name the columns, and one of them must be "folder"')


def _student(place: str, headings: list[str], cells: list[str]) -> Student:
    columns = dict.fromkeys(filter(None, headings), "")
    for index, cell in enumerate(cells):
        if index < len(headings) and headings[index]:
            columns[headings[index]] = cell
        elif cell:
            raise GrabugeError(f"{place}: {quoted(cell)} is in a column that has no heading")
    if not columns["folder"] or "\n" in columns["folder"]:
        raise GrabugeError(f'{place}: "folder" must hold one folder\'s name, or a glob')
    alias = columns.get("alias", "").replace("\xa0", " ")
    if printable(alias) != alias or len(alias) > MAX_NAME:
        raise GrabugeError(f"{place}: an alias is one line of at most {MAX_NAME} characters")
    return Student(place, columns["folder"], alias, columns)
