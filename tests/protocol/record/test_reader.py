"""Records as people save, edit and damage them."""

import codecs
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_protocol.errors import RecordError
from grabuge_protocol.record.reader import MAX_RECORD_BYTES, MAX_RECORD_LINE, read_record
from grabuge_protocol.record.replay import steps, wire_lines
from grabuge_protocol.record.writer import format_record
from grabuge_protocol.text import printable
from tests.protocol.playouts import SEEDED

FIXTURES = Path(__file__).parent.parent / "fixtures"
TEXTS = {path.stem: path.read_text(encoding="utf-8") for path in sorted(FIXTURES.glob("*.txt"))}
CLEAN = TEXTS["penalties"]


def refusal(data):
    with pytest.raises(RecordError) as caught:
        read_record(data.encode() if isinstance(data, str) else data, "game.txt")
    return str(caught.value)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF8 * 2, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
    ],
)
def test_any_editors_encoding_and_line_ending_gives_the_same_game(mark, encoding, ending):
    data = mark + CLEAN.replace("\n", ending).encode(encoding)
    assert read_record(data) == read_record(CLEAN.encode())


def test_comments_indents_tabs_and_a_missing_last_line_ending_change_nothing():
    text = "# a fine game\n\n" + CLEAN.replace("\n", " \n  # so\n\t").replace(" @", "\t @").rstrip()
    assert read_record(text.removesuffix("\n  # so").encode()) == read_record(CLEAN.encode())


def test_a_legacy_code_page_is_named_with_its_line():
    line = CLEAN[: CLEAN.index("é")].count("\n") + 1
    message = f"game.txt: line {line} is not UTF-8 text: save the file as UTF-8"
    assert refusal(CLEAN.encode("cp1252")) == message


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("crash", "grabuge-record 1", "name: league", "1: not a game record"),
        ("crash", "record 1", "record 3", "1: this record has format 3"),
        ("clocks", "record 2", "record 1", '4: expected a "clock" line'),
        ("clocks", "clock turntime 200\n", "", '5: expected a "clock" line'),
        ("clocks", "d6d d5a\n", "d6d d5a\nspent 1\n", '20: expected a "result" line'),
        ("crash", "seed 6", "seed six", '2: "six" is not a whole number'),
        ("crash", " seed 6", "", "2: can't read"),
        ("crash", "seed 6", "seed 7", "7: "),
        ("crash", "players 2", "players 3", "3: players must be"),
        ("crash", "players 2", "players 4", '7: expected a "seat" line'),
        ("crash", "seat 1 seed", "seat 0 seed", '6: expected "seat 1 seed'),
        ("crash", "turn 2 seat 1", "turn 2 seat 0", '8: expected "turn 2 seat 1"'),
        ("crash", " hA", " hK", '8: "hK" is not legal'),
        ("crash", " m @999", " m", '7: a reply stops after this "m"'),
        ("crash", "dJa", "dJa @5 d3b", "8: turn 2 is over"),
        ("crash", "winner 0", "winner 1", "12: the moves give another result"),
        ("crash", "reason crash", "reason magazine", "12: the game isn't over"),
        ("crash", "reason crash", "reason talk", "12: the game isn't over"),
        ("crash", "turn 4 seat 1 @999\n", "", "11: the game isn't over"),
        ("crash", "turns 4\n", "turns 4\n\ngrabuge-record 1", "14: a record holds one game"),
        ("talk", "seat 1 @10100", "seat 1 @10100 d5a", '12: "d5a" is not legal'),
        ("talk", "cause", "turn 3 seat 1 @1\ncause", "13: the game is over"),
        ("penalties", "info 11 moves, é\nturn 18", "say again\nturn 18", "only the first"),
    ],
)
def test_an_edited_record_is_refused_at_its_first_bad_line(name, old, new, message):
    assert old in TEXTS[name]
    refused = refusal(TEXTS[name].replace(old, new, 1))
    assert re.match(r"game\.txt:\d+: ", refused)
    assert (f":{message}" if message[0].isdigit() else message) in refused


def test_a_record_cut_short_anywhere_is_refused():
    text = TEXTS["illegal"].rstrip()
    for size in range(len(text)):
        assert refusal(text[:size]).startswith("game.txt:")
    assert "cut short" in refusal(text.rpartition("\n")[0])


def test_the_limits_are_stated():
    assert "over 64 MiB" in refusal(bytes(MAX_RECORD_BYTES + 1))
    long_line = CLEAN.replace("info ", "info " + "x" * MAX_RECORD_LINE, 1)
    assert "over 1,000,000 characters" in refusal(long_line)


def read_or_refuse(data):
    """A record that is accepted must also replay, and survive being written again."""
    try:
        record = read_record(data)
    except RecordError as error:
        assert printable(str(error)) == str(error)
        return
    assert len(list(steps(record))) >= len(record.replies)
    assert b"".join(wire_lines(record, 0)).startswith(b"grabuge 1\n")
    written = format_record(record)
    assert written.replace("\n", "").isprintable()
    assert read_record(written.encode()) == record


@settings(SEEDED, max_examples=200)
@given(
    st.sampled_from(["", "grabuge-record 1\n", CLEAN[:300]]),
    st.binary() | st.text().map(str.encode),
)
def test_any_bytes_give_a_record_or_our_own_error(start, data):
    read_or_refuse(start.encode() + data)


ODD = ["", "-1", "0", "²", "٣", "9" * 5000, "@", "#", "\n", "\x1b", "\u2028", "\x85", "\0", "m"]
LINES = ["\nsay x\n", "\ninfo\n", "\noption\n", "\ncause\n", "\nresult\n", "\nturn\n", " @1 "]


@settings(SEEDED, max_examples=500)
@given(st.sampled_from(["crash", "draw", "illegal", "talk", "penalties"]), st.data())
def test_any_mutation_gives_a_record_or_our_own_error(name, data):
    parts = re.split(data.draw(st.sampled_from([r"(\s)", r"(\n)"])), TEXTS[name])
    for _ in range(data.draw(st.integers(1, 2))):
        index = data.draw(st.integers(0, len(parts) - 1))
        new = data.draw(st.sampled_from([*ODD, *LINES]) | st.sampled_from(parts) | st.text())
        parts[index] = new + parts[index] if data.draw(st.booleans()) else new
    read_or_refuse("".join(parts).encode())
