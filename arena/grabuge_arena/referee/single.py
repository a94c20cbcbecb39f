"""One game outside any league."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from grabuge_arena.config.spec import STDIO, BotSpec, GameSettings, with_distinct_names
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.player import Player
from grabuge_arena.referee.game import Evidence, GameSetup, referee_game
from grabuge_protocol import GrabugeError
from grabuge_protocol.game.rules import TABLE_SIZES
from grabuge_protocol.game.shuffle import derive
from grabuge_protocol.record.model import Record
from grabuge_protocol.wire.messages import BOT_SEED_BITS
from grabuge_protocol.wire.replies import Reply

if TYPE_CHECKING:
    from grabuge_arena.process.sandbox import Sandbox


def seat_bots(bots: Sequence[BotSpec], players: int | None) -> list[BotSpec]:
    """The bot for each seat, from one bot a seat, or from two that fill the two sides."""
    if players is not None and len(bots) == 2:
        bots = [*bots] * (players // 2)
    if len(bots) not in (TABLE_SIZES if players is None else (players,)):
        wanted = "2, 4, 6 or 8" if players is None else players
        raise GrabugeError(
            f"give one BOT for each of {wanted} seats, or two with --players, not {len(bots)}"
        )
    if sum(bot.command == (STDIO,) for bot in bots) > 1:
        raise GrabugeError('only one seat can be "-": name a BOT for each seat')
    return with_distinct_names(bots)


def random_seed() -> int:
    """A seed that is short enough to type again."""
    return int.from_bytes(os.urandom(4))


def single_game_setup(seed: int, players: int) -> GameSetup:
    """The game that a seed stands for outside a league."""
    bot_seeds = tuple(derive(seed, f"seat {seat}", BOT_SEED_BITS) for seat in range(players))
    return GameSetup(f"seed-{seed}", f"seed-{seed}", seed, bot_seeds)


def play_single(
    specs: Sequence[BotSpec],
    settings: GameSettings,
    seed: int,
    *,
    sandbox: "Sandbox | None" = None,
    trace: Callable[[int, str, bytes], None] | None = None,
    on_reply: Callable[[Reply], None] | None = None,
    human: Player | None = None,
) -> tuple[Record, Evidence | None]:
    """Start a process for each seat, play, and end them. `trace` is a Tap with the seat first.

    A `human` takes the seat whose spec is its own.
    """
    with BotLauncher(sandbox) as launcher:

        def player_for(seat: int) -> Player:
            if human and human.spec is specs[seat]:
                return human
            start = launcher.start_stdio if specs[seat].command == (STDIO,) else launcher.start
            return start(specs[seat], partial(trace, seat) if trace else None)

        return referee_game(
            settings, single_game_setup(seed, len(specs)), player_for, on_reply=on_reply
        )
