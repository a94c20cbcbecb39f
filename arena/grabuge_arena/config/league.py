"""A league: its settings, and reading them from a file or a dict."""

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from grabuge_arena.config.bot import BOT_KEYS, MAX_BOTS, name_key, named_bot, read_bot, read_name
from grabuge_arena.config.document import Node, parse_document, read_file, tree_of
from grabuge_arena.config.entries import read_entries
from grabuge_arena.config.fields import Fields, shown
from grabuge_arena.config.partners import Partners, gauntlet_bots, read_partners
from grabuge_arena.config.roster import Roster, read_roster
from grabuge_arena.config.settings import MAX_DEALS as MAX_DEALS
from grabuge_arena.config.settings import SETTINGS, SWITCH, checked
from grabuge_arena.config.spec import BotSpec, GameSettings
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

MAX_FILE_BYTES = 1024 * 1024


class TooFewBotsError(GrabugeError):
    """The league lacks two bots that can play, which hand-ins may yet mend."""


@dataclass(frozen=True)
class League:
    """A league's bots and settings, checked, with defaults filled in.

    Make one with `load` or `from_dict`. Its fields are not public.
    """

    path: Path | None  # the file, as the user named it, if there is one
    name: str
    bots: tuple[BotSpec, ...]
    settings: GameSettings = field(default_factory=GameSettings)
    folder: Path = field(default_factory=Path.cwd)  # from which its relative paths start
    partners: Partners = "mixed"
    gauntlet: frozenset[str] = frozenset()  # if any: only matches with one of these bots are played
    anchor: str | None = None  # the bot against which the standings give every other
    deals: int = 50
    matches_per_bot: int = 30
    seed: int | None = None  # None for a secret one, kept with the results
    cards: Literal["fresh", "shared"] = "fresh"  # shared: deal N is the same in every match
    concurrency: int | None = None
    affinity: bool = False
    sandbox: bool = False  # true by default with `bots_from`
    sandbox_declined: bool = False  # the file says `sandbox: false`
    search_path: tuple[Path, ...] = ()  # the key `path`
    report_info: bool = False  # the report holds options, `info`, `say` and the wire
    broken: Literal["stop", "skip"] = "stop"
    unreadable: Mapping[str, str] = field(default_factory=dict)  # entries in a wrong place: why
    passed_over: Mapping[str, str] = field(default_factory=dict)  # a hand-in that is no entry: why
    absent_folders: tuple[Path, ...] = ()  # of hand-ins, and of bots that don't play
    entries: tuple[str, ...] = ()  # the names of all the folders of `bots_from`, broken ones too
    roster: Roster | None = None
    labels: Mapping[str, str] | None = None  # with a roster: the bots to publish, and as what
    private_warnings: tuple[str, ...] = ()  # for the operator alone, since they may name a student

    @staticmethod
    def load(path: str | os.PathLike[str], *, to_play: bool = True) -> "League":
        """Read a league file, or standard input for `-`. Raises GrabugeError.

        Unless it is `to_play`, a league with a roster may have lost all its students' folders.
        """
        path = Path(path)
        if str(path) == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
            return _read(parse_document(data, "<stdin>", MAX_FILE_BYTES), None, Path(), to_play)
        file = printable(str(path))
        data = read_file(path, file, MAX_FILE_BYTES)
        return _read(parse_document(data, file, MAX_FILE_BYTES), path, path.parent, to_play)

    @staticmethod
    def from_dict(data: Mapping[str, object], folder: str | os.PathLike[str] = ".") -> "League":
        """The league of a file `league.yaml` in `folder` with these keys. Raises GrabugeError."""
        return _read(tree_of(data, "league"), None, Path(folder))

    def with_gauntlet(self, typed: str | Iterable[str] | None) -> "League":
        """The league with these bots, if there are any, as its gauntlet. Raises GrabugeError."""
        names = [*(bot.name for bot in self.bots), *self.unreadable]
        listed = [typed] if isinstance(typed, str) else map(str, typed or ())
        try:
            chosen = gauntlet_bots(listed, names, self.partners)
        except GrabugeError as error:
            raise GrabugeError(f"--gauntlet: {error}") from None
        return replace(self, gauntlet=chosen or self.gauntlet)

    def overridden(self, /, **given: Any) -> "League":
        """The league with these flags or keywords in place of its settings. Raises GrabugeError.

        None leaves a setting as it is, a switch can only be turned on, and other names are ignored.
        """
        values = {
            name: checked(name, value)
            for name, value in given.items()
            if name in SETTINGS and value is not None and (value or SETTINGS[name] is not SWITCH)
        }
        own = {name: values[name] for name in _PLAIN_KEYS if name in values}
        return replace(self, settings=self.settings.with_values(values), **own)

    @property
    def results_name(self) -> str:
        """The name of the folder beside it that holds its results, unless another is chosen."""
        return f"{self.path.stem if self.path else 'league'}.results"

    @property
    def label(self) -> str:
        """What messages call it."""
        return printable(str(self.path or "the league"))


_RULE_KEYS = ("magazine", "discard", "turn_limit", "talk")
_GAME_KEYS = ("players", "time", *(key for key in GameSettings.__annotations__ if key in SETTINGS))
_PLAIN_KEYS = tuple(key for key in League.__annotations__ if key in SETTINGS)
_OTHER_KEYS = (
    *("name", "partners", "gauntlet", "anchor", "rules"),
    *("bots", "bots_from", "roster", "path"),
)
_KEYS = (*_GAME_KEYS, *_PLAIN_KEYS, *_OTHER_KEYS)


def _read(root: Node, path: Path | None, folder: Path, to_play: bool = True) -> League:
    fields = Fields(root, "a league file" if root.line else "a league")
    fields.refuse_unknown(
        _KEYS,
        dict.fromkeys(BOT_KEYS, 'under a bot in "bots"')
        | dict.fromkeys(_RULE_KEYS, 'under "rules"'),
    )
    folder = Path(os.path.realpath(folder))
    settings = _settings(fields)
    bots = _listed_bots(fields, folder)
    found = read_entries(fields, folder, bots)
    entries, unreadable, passed_over, absent_folders, strays, unmatched = found
    needs_entries = to_play or not fields.get("roster")
    if unmatched and needs_entries:
        raise TooFewBotsError(unmatched[0])
    entered = (*(bot.name for bot in entries), *unreadable, *passed_over)
    roster, labels = _roster(fields, folder), None
    if roster:
        own = {bot.name: bot.name for bot in bots}
        labels = own | roster.labels(entered, own)
        unlisted = (quoted(name) for name in entered if name not in labels)
        strays += [f"{x} is not on the roster, so it isn't published or graded" for x in unlisted]
    search_path = _search_path(fields, folder)
    bots = [replace(bot, search_path=search_path) for bot in (*bots, *entries)]
    names = [*(bot.name for bot in bots), *unreadable]
    if len(names) < 2 and needs_entries:
        error = fields.error(
            "bots" if bots and not entries else "bots_from",
            f'a league needs at least two bots, from "bots" or "bots_from", and has {len(names)}'
            + "".join(f"\n{why}" for why in (*passed_over.values(), *strays)),
        )
        raise TooFewBotsError(str(error)) if fields.get("bots_from") else error
    if fields.get("bots_from") and fields.value("cards", "fresh") == "shared":
        cause = 'cards: shared can\'t go with "bots_from": an entrant could learn the cards'
        raise fields.error(
            "cards", f"{cause} from its own games, and hand in a bot that knows them"
        )
    partners = read_partners(fields, settings.rules.players, names, complete=not unreadable)
    gauntlet, anchor = fields.texts("gauntlet") or (), fields.text("anchor")
    with fields.blaming("gauntlet", "gauntlet: "):
        chosen = gauntlet_bots(gauntlet, names, partners)
    with fields.blaming("anchor", "anchor: "):
        anchor = named_bot(anchor, names) if anchor else None
    plain: dict[str, Any] = {"sandbox": bool(fields.get("bots_from")), **fields.values(_PLAIN_KEYS)}
    return League(
        path=path,
        name=read_name(fields) or (printable(path.stem) if path else "league"),
        bots=tuple(bots),
        settings=settings,
        folder=folder,
        partners=partners,
        gauntlet=chosen,
        anchor=anchor,
        unreadable=unreadable,
        passed_over=passed_over,
        absent_folders=absent_folders,
        entries=entered,
        roster=roster,
        labels=labels,
        private_warnings=(*unmatched, *strays),
        search_path=search_path,
        sandbox_declined=not fields.value("sandbox", True),
        **plain,
    )


def _roster(fields: Fields, folder: Path) -> Roster | None:
    if not (typed := fields.text("roster")):
        return None
    if not fields.get("bots_from"):
        raise fields.error("roster", 'a roster needs "bots_from", to find the students\' folders')
    return read_roster(folder / os.path.expanduser(typed), printable(typed))


def _search_path(fields: Fields, folder: Path) -> tuple[Path, ...]:
    found = []
    for typed in fields.texts("path") or ():
        found.append(Path(os.path.abspath(folder / os.path.expanduser(typed))))
        if os.pathsep in str(found[-1]):
            raise fields.error("path", f'path: {quoted(str(found[-1]))} may not hold a ":"')
        if not typed or not os.path.isdir(found[-1]):
            raise fields.error("path", f"path: there is no folder {quoted(typed)}")
    return tuple(found)


def _settings(league: Fields) -> GameSettings:
    values = league.values(_GAME_KEYS)
    if node := league.get("rules"):
        rules = Fields(node, "rules")
        rules.label = "rules: "
        rules.refuse_unknown(_RULE_KEYS, dict.fromkeys(_KEYS, 'outside "rules"'))
        values |= rules.values(_RULE_KEYS)
    return GameSettings().with_values(values)


def _listed_bots(fields: Fields, folder: Path) -> list[BotSpec]:
    if not (node := fields.get("bots")):
        return []
    if not isinstance(node.value, list):
        cause = f'bots must be a list, with "- " before each bot, not {shown(node)}'
        raise fields.error("bots", cause)
    if len(node.value) > MAX_BOTS:
        raise node.value[MAX_BOTS].error(f"over the limit of {MAX_BOTS} bots")
    seen: dict[str, tuple[BotSpec, str]] = {}
    for item in node.value:
        bot = read_bot(item, folder)
        if (key := name_key(bot.name)) in seen:
            first, place = seen[key]
            alike = "" if first.name == bot.name else f", too much like {quoted(bot.name)}"
            raise item.error(
                f"the bot {place} is already called {quoted(first.name)}{alike}:"
                ' give each bot a "name" of its own'
            )
        seen[key] = bot, item.place
    return [bot for bot, _ in seen.values()]
