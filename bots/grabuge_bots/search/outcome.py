"""The trainer's names for the kit's types."""

from grabuge_bots.kit.outcome import DRAW, END, MAGAZINE, Outcome, Plan

__all__ = ["DRAW", "END", "MAGAZINE", "Outcome", "Plan"]
