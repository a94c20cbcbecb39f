"""One moment of a recorded game: the move just made, the table, and the move to come."""

from itertools import islice

from grabuge_arena.analysis.review import review_game
from grabuge_arena.analysis.wording import TITLES, describe_moment
from grabuge_cli.draw.colour import say, show
from grabuge_cli.draw.story import describe_step, verdict
from grabuge_cli.draw.table import draw_table, hands_seen
from grabuge_protocol import Game
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.replay import Step, count_moves, steps


def show_moment(record: Record, move: int, viewer: int | None) -> None:
    """The state after `move` steps, as `viewer` sees it, or with every hand open."""
    total = count_moves(record)
    names = [seat.name for seat in record.seats]
    near = dict(islice(enumerate(steps(record), 1), max(0, move - 1), move + 1))
    last, following = near.get(move), near.get(move + 1)
    game = last.game if last else Game(record.rules, record.seed)
    view = game.view(viewer)
    hands = game.hands if viewer is None else hands_seen(view)
    say(f"Move {move} of {total}: {_told(last, names, viewer) if last else 'the deal'}")
    show(f"{draw_table(view, names, hands, game.seat if following else None)}\n")
    say(f"Next: {_told(following, names, viewer)}" if following else verdict(record))
    if following and viewer in (None, game.seat):
        for moment in review_game(record, [names[game.seat]]).moments:
            if moment.move == move:
                say(f"{TITLES[moment.kind]}. {describe_moment(moment)}")


def _told(step: Step, names: list[str], viewer: int | None) -> str:
    seat, reply = step.reply.seat, step.reply
    lines = [f"seat {seat} ({names[seat]}) {describe_step(step, viewer)}"]
    if step.first and reply.say is not None:
        lines.append(f'  say "{reply.say}"')
    if step.first and viewer in (None, seat):
        lines += [f"  info {text}" for text in reply.info]
    return "\n".join(lines)
