"""A record as text. docs/records.md describes the format."""

from grabuge_protocol.game.state import Result
from grabuge_protocol.record.model import Record

MAGIC = "grabuge-record"
FORMAT_VERSION = 1


def format_record(record: Record) -> str:
    """The text of a record: a header, a line for each turn, and the result."""
    rules = record.rules
    parts = [
        f"{MAGIC} {FORMAT_VERSION}\n"
        f"game id {record.id} deal {record.deal} seed {record.seed}\n"
        f"rules players {rules.players} magazine {rules.magazine} discard {rules.discard}"
        f" limit {rules.turn_limit} talk {rules.talk}\n"
        f"clock time {record.clock.time} inc {record.clock.inc}"
    ]
    for number, player in enumerate(record.seats):
        parts.append(f"\nseat {number} seed {player.seed} name {player.name}")
        parts += (f"\noption {name} {value}".rstrip() for name, value in player.options)
    open_turn = 0
    for turn, seat, time, answers, info, say in record.replies.runs:
        if turn != open_turn or info or say is not None:
            for text in info:
                parts.append(f"\ninfo {text}".rstrip())
            if say is not None:
                parts.append(f"\nsay {say}".rstrip())
            parts.append(f"\nturn {turn} seat {seat}")
            open_turn = turn
        at = f" @{time} "
        parts.append((at + at.join(answers)).rstrip())  # Only a game's last reply can be empty.
    if record.cause:
        parts.append(f"\ncause {record.cause}")
    parts.append(f"\n{format_result(record.result)}\n")
    return "".join(parts)


def format_result(result: Result) -> str:
    """A record's last line."""
    winner, reason, offender, (even, odd), turns = result
    return (
        f"result winner {'-' if winner is None else winner} reason {reason}"
        f" offender {'-' if offender is None else offender} magazines {even},{odd} turns {turns}"
    )
