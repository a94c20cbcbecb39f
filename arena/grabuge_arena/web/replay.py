"""The page of one game."""

from grabuge_arena.web.frames import game_frames, side_name
from grabuge_arena.web.page import render_page, script_json
from grabuge_protocol.record.model import Record

VIEWER_STYLES = ("page.css", "viewer.css", "table.css")
VIEWER_SCRIPTS = ("dom.js", "tape.js", "table.js", "commentary.js", "viewer.js")


def replay_page(record: Record) -> bytes:
    """The viewer, with the whole of this game."""
    return render_page(
        "replay.html",
        VIEWER_STYLES,
        (*VIEWER_SCRIPTS, "replay.js"),
        title=f"{side_name(record, 0)} v {side_name(record, 1)}",
        record=record,
        frames=script_json(game_frames(record)),
    )
