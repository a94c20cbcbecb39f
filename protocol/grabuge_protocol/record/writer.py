"""A record as text. docs/records.md describes the format."""

from grabuge_protocol.game.state import Result
from grabuge_protocol.record.model import Record
from grabuge_protocol.wire.clock import Clock, TimeControl

MAGIC = "grabuge-record"
FORMAT_VERSION = 2


def format_record(record: Record) -> str:
    """The text of a record: a header, a line for each turn, and the result.

    It has format 1 wherever that can hold it, so that earlier releases read it.
    """
    rules, clocks, spent = record.rules, record.clocks, record.spent
    version = 1 if isinstance(clocks[0], TimeControl) and len(set(clocks)) == 1 else 2
    parts = [
        f"{MAGIC} {version}\n"
        f"game id {record.id} deal {record.deal} seed {record.seed}\n"
        f"rules players {rules.players} magazine {rules.magazine} discard {rules.discard}"
        f" limit {rules.turn_limit} talk {rules.talk}"
    ]
    if version == 1:
        parts.append(_clock_line(clocks[0]))
    for number, player in enumerate(record.seats):
        parts.append(f"\nseat {number} seed {player.seed} name {player.name}")
        if version == 2:
            parts.append(_clock_line(clocks[number]))
        parts += (f"\noption {name} {value}".rstrip() for name, value in player.options)
    open_turn = 0
    for turn, seat, time, answers, info, say in record.replies.runs:
        if turn != open_turn and open_turn in spent:
            parts.append(f"\nspent {spent[open_turn]}")
        if turn != open_turn or info or say is not None:
            for text in info:
                parts.append(f"\ninfo {text}".rstrip())
            if say is not None:
                parts.append(f"\nsay {say}".rstrip())
            parts.append(f"\nturn {turn} seat {seat}")
            open_turn = turn
        at = f" @{time} "
        parts.append((at + at.join(answers)).rstrip())  # Only a game's last reply can be empty.
    if open_turn in spent:
        parts.append(f"\nspent {spent[open_turn]}")
    if record.cause:
        parts.append(f"\ncause {record.cause}")
    parts.append(f"\n{format_result(record.result)}\n")
    return "".join(parts)


def _clock_line(clock: Clock) -> str:
    if isinstance(clock, TimeControl):
        return f"\nclock time {clock.time} inc {clock.inc}"
    return f"\nclock turntime {clock.turntime}"


def format_result(result: Result) -> str:
    """A record's last line."""
    winner, reason, offender, (even, odd), turns = result
    return (
        f"result winner {'-' if winner is None else winner} reason {reason}"
        f" offender {'-' if offender is None else offender} magazines {even},{odd} turns {turns}"
    )
