"""The kit for writing a Grabuge bot in Python. docs/python-kit.md is its manual."""

from grabuge_bots.core.outcome import Outcome, Plan
from grabuge_bots.kit.bot import Bot
from grabuge_bots.kit.plans import best_plans, play_out
from grabuge_bots.kit.request import Request
from grabuge_bots.kit.serve import serve
from grabuge_bots.play import play_game
from grabuge_protocol import Option
from grabuge_protocol.wire.messages import GameOver, NewGame

__all__ = [
    "Bot",
    "GameOver",
    "NewGame",
    "Option",
    "Outcome",
    "Plan",
    "Request",
    "best_plans",
    "play_game",
    "play_out",
    "serve",
]
