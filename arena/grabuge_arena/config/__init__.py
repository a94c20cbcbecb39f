"""The league file: docs/league-file.md is its reference."""

from importlib.resources import files

from grabuge_arena.config.reader import load_league

__all__ = ["load_league", "starter_league"]


def starter_league() -> str:
    """A commented league file that runs as it is."""
    return files(__name__).joinpath("starter.yaml").read_text(encoding="utf-8")
