"""The league's own keys."""

import os
import sys
from pathlib import Path

from grabuge_arena.config.bot import BOT_KEYS, MAX_BOTS, name_key, read_bot, read_name
from grabuge_arena.config.document import parse_document, read_file
from grabuge_arena.config.entries import read_entries
from grabuge_arena.config.fields import Fields, shown
from grabuge_arena.config.league import League
from grabuge_arena.config.partners import read_partners
from grabuge_arena.config.spec import BotSpec, GameSettings
from grabuge_protocol import GrabugeError, Rules
from grabuge_protocol.game.rules import (
    DISCARD_SETTINGS,
    MAX_MAGAZINE,
    MAX_TURN_LIMIT,
    TALK_SETTINGS,
)
from grabuge_protocol.text import printable, quoted
from grabuge_protocol.wire.clock import MAX_SECONDS, TimeControl, parse_time_control

MAX_FILE_BYTES = 1024 * 1024
MAX_DEALS = 10**9
MAX_MATCHES_PER_BOT = 100_000
MAX_CONCURRENCY = 4096
MAX_SEED_BITS = 256

_RULE_KEYS = ("magazine", "discard", "turn_limit", "talk")
_KEYS = (
    *("name", "players", "partners", "deals", "matches_per_bot", "seed", "time", "margin"),
    *("startup", "concurrency", "sandbox", "broken", "bots_from", "rules", "bots"),
)


def load_league(path: Path) -> League:
    """Read and check a league file, or standard input for `-`. Raises GrabugeError."""
    if str(path) == "-":
        file, stem = "<stdin>", "league"
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
    else:
        file, stem = printable(str(path)), printable(path.stem)
        data = read_file(path, file, MAX_FILE_BYTES)
    fields = Fields(parse_document(data, file, MAX_FILE_BYTES), "a league file")
    fields.refuse_unknown(
        _KEYS,
        dict.fromkeys(BOT_KEYS, 'under a bot in "bots"')
        | dict.fromkeys(_RULE_KEYS, 'under "rules"'),
    )
    folder = Path(os.path.realpath(path.parent))
    settings = _settings(fields)
    bots = _listed_bots(fields, folder)
    entries, unreadable, absent_folders = read_entries(fields, folder, bots)
    bots += entries
    names = [*(bot.name for bot in bots), *unreadable]
    if len(names) < 2:
        raise fields.error(
            "bots" if bots and not entries else "bots_from",
            f'a league needs at least two bots, from "bots" or "bots_from", and has {len(names)}',
        )
    return League(
        path=path,
        name=read_name(fields) or stem,
        bots=tuple(bots),
        settings=settings,
        partners=read_partners(fields, settings.rules.players, names, complete=not unreadable),
        deals=fields.whole("deals", League.deals, range(1, MAX_DEALS + 1)),
        matches_per_bot=fields.whole(
            "matches_per_bot", League.matches_per_bot, range(1, MAX_MATCHES_PER_BOT + 1)
        ),
        seed=fields.whole(
            "seed",
            None,
            range(2**MAX_SEED_BITS),
            f"a whole number from 0, of up to {MAX_SEED_BITS} bits",
        ),
        concurrency=fields.whole("concurrency", None, range(1, MAX_CONCURRENCY + 1)),
        sandbox=fields.flag("sandbox", League.sandbox),
        broken=fields.choice("broken", League.broken, ("stop", "skip")),
        unreadable=unreadable,
        absent_folders=absent_folders,
    )


def _settings(fields: Fields) -> GameSettings:
    return GameSettings(
        _rules(fields),
        _clock(fields),
        margin=fields.seconds("margin", GameSettings.margin, 0, MAX_SECONDS),
        startup=fields.seconds("startup", GameSettings.startup, 0.001, MAX_SECONDS),
    )


def _clock(fields: Fields) -> TimeControl:
    text = fields.text("time")
    try:
        return parse_time_control(text) if text else TimeControl()
    except GrabugeError as error:
        raise fields.error("time", f"time: {error}") from None


def _rules(league: Fields) -> Rules:
    usual = Rules()
    players = league.whole("players", usual.players, range(2, 9, 2), "2, 4, 6 or 8")
    if not (node := league.get("rules")):
        return Rules(players)
    fields = Fields(node, "rules")
    fields.label = "rules: "
    fields.refuse_unknown(_RULE_KEYS, dict.fromkeys(_KEYS, 'outside "rules"'))
    return Rules(
        players,
        fields.whole("magazine", usual.magazine, range(1, MAX_MAGAZINE + 1)),
        fields.choice("discard", usual.discard, DISCARD_SETTINGS),
        fields.whole("turn_limit", usual.turn_limit, range(1, MAX_TURN_LIMIT + 1)),
        fields.choice("talk", usual.talk, TALK_SETTINGS),
    )


def _listed_bots(fields: Fields, folder: Path) -> list[BotSpec]:
    if not (node := fields.get("bots")):
        return []
    if not isinstance(node.value, list):
        cause = f'bots must be a list, with "- " before each bot, not {shown(node)}'
        raise fields.error("bots", cause)
    if len(node.value) > MAX_BOTS:
        raise node.value[MAX_BOTS].error(f"over the limit of {MAX_BOTS} bots")
    seen: dict[str, tuple[BotSpec, int]] = {}
    for item in node.value:
        bot = read_bot(item, folder)
        if (key := name_key(bot.name)) in seen:
            first, line = seen[key]
            alike = "" if first.name == bot.name else f", too much like {quoted(bot.name)}"
            raise item.error(
                f"the bot on line {line} is already called {quoted(first.name)}{alike}:"
                ' give each bot a "name" of its own'
            )
        seen[key] = bot, item.line
    return [bot for bot, _ in seen.values()]
