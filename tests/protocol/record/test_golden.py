"""Golden games: `clocks` in format 2, and the others in format 1.

People hold records like these, so the fixtures never change.
"""

import hashlib
from pathlib import Path

import pytest

from grabuge_protocol.record.reader import read_record
from grabuge_protocol.record.replay import steps, wire_lines
from grabuge_protocol.record.writer import format_record
from tests.pages import code_blocks

FIXTURES = Path(__file__).parent.parent / "fixtures"

# The start of the SHA-256 of all that each seat was sent. It pins every card that was ever seen.
WIRE_DIGESTS = {
    "clocks": "08af4cba54ebfe55",
    "crash": "db1aef33914b5d25",
    "draw": "8d8dc4d0af30558c",
    "eight-players": "76ff49cf36b50403",
    "gathers": "f08feddc40fee5db",
    "illegal": "3eb31f24f3725657",
    "penalties": "1ec231a68d19bf2a",
    "protocol": "ff10af2967fb3302",
    "talk": "c1a12a7a04ce222a",
    "timeout": "6533f08994919bb0",
    "two-players": "3053497770a8dfd8",
}


def golden(name):
    return read_record((FIXTURES / f"{name}.txt").read_bytes())


def wire(name, seat):
    return b"".join(wire_lines(golden(name), seat)).decode().splitlines()


@pytest.mark.parametrize("name", sorted(path.stem for path in FIXTURES.glob("*.txt")))
def test_a_golden_game_reads_writes_and_replays_as_it_always_has(name):
    record = golden(name)
    assert format_record(record) == (FIXTURES / f"{name}.txt").read_text(encoding="utf-8")
    sent = b"".join(b"".join(wire_lines(record, seat)) for seat in range(record.rules.players))
    assert hashlib.sha256(sent).hexdigest()[:16] == WIRE_DIGESTS[name]


def test_one_seats_lines_are_pinned_in_full_so_that_a_change_reads_as_a_diff():
    assert wire("penalties", 2) == (FIXTURES / "penalties.seat2").read_text().splitlines()


def test_a_golden_game_plays_on_after_a_gather():
    events = [event[2:] for step in steps(golden("gathers")) for event in step.events]
    assert events[events.index("gather") :].count("draw5") > 1


def test_names_options_info_and_talk_are_read():
    record = golden("penalties")
    assert record.seats[0] == ("my bot", 1766067965, (("Depth", "5"), ("Note", "two words")))
    assert record.seats[2].options == (("Note", ""),)
    assert [reply.say for reply in record.replies if reply.say] == ["I hold A56T", "I hold 68"]
    noted = next(reply for reply in record.replies if reply.info)
    assert noted == (12, 2, 10299, ("m",), ("23 moves, é",), None)


@pytest.mark.parametrize(
    ("fault", "last_word"),
    [
        ("illegal", "gameover"),
        ("protocol", "gameover"),
        ("timeout", "gameover"),
        ("crash", "go"),
        ("talk", "quit"),
    ],
)
def test_a_fault_is_recorded_and_the_offenders_lines_stop_where_they_did(fault, last_word):
    record = golden(fault)
    assert record.result[:3] == (0, fault, 1)
    assert record.cause
    assert wire(fault, 1)[-1].split()[0] == last_word
    assert wire(fault, 0)[-2].startswith(f"gameover result win reason {fault}")


def test_the_manuals_record_is_what_the_writer_writes():
    texts = code_blocks("docs/records.md", "record")
    assert texts and texts == [format_record(read_record(text.encode())) for text in texts]
