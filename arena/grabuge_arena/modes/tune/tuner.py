"""`tune`: it runs the search, and says what came of it and what to do next."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from grabuge_arena.config.league import League
from grabuge_arena.config.options import GivenOptions, parse_options
from grabuge_arena.config.settings import MAX_DEALS, checked
from grabuge_arena.config.spec import with_distinct_names
from grabuge_arena.modes.experiment import (
    Setup,
    command_line,
    league_of,
    open_run,
    results_path,
    texts,
)
from grabuge_arena.modes.tune.mode import Names, Tuning
from grabuge_arena.modes.tune.model import Point
from grabuge_arena.modes.tune.page import write_tuning_page
from grabuge_arena.modes.tune.parameters import NumberParameter
from grabuge_arena.modes.tune.result import SMALL_GAIN, Failure, Finding, Step, TuneResult, find
from grabuge_arena.modes.tune.search import describe_failures
from grabuge_arena.ratings.sprt import elo_of_score, mean_interval
from grabuge_arena.referee.wording import evidence_lines
from grabuge_arena.schedule import parse_game_id
from grabuge_arena.store import read_store
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol.text import counted, listed
from grabuge_protocol.wire.options import Option, format_value

log = logging.getLogger(__name__)
_LONGER = 4  # times the deals, which halves the intervals


def tune(
    bot: str,
    *,
    param: str | Iterable[str] | None = None,
    deals: int = 1000,
    against: str | Iterable[str] | None = None,
    option: GivenOptions = None,
    **setup: Unpack[Setup],
) -> TuneResult:
    """Search for better values of a bot's options. Raises GrabugeError.

    The arguments are those of `grabuge-arena tune`.
    """
    deals, wanted, opponents = checked("deals", deals), texts(param), texts(against)
    league = league_of("tune", [bot, *opponents], [option], setup)
    terms = {
        "param": " ".join(sorted(wanted)) or "every number",
        "against": " and ".join(x.name for x in league.bots[1:]) or "itself",
        **({"scores": "raw"} if setup.get("raw") else {}),
    }
    folder = ResultsFolder(results_path("tune", league, league.bots[0], terms, setup))
    asked = [*([] if setup.get("fresh") else _earlier_totals(folder)), deals]
    league, names = _with_copies(league, None if deals == asked[0] else deals)
    mode = Tuning(league, names, wanted, _totals_up_to(deals, asked))
    mode.terms = {"deals": asked[0], **terms}
    with open_run(league, mode, folder.path, setup) as run:
        options = counted(len(mode.search.parameters), "option")
        log.info(f'Tuning {options} of "{names.bot}", with the games in {folder.path}')
        if not run.play_all():
            log.info("All the games were stored already. To search again, use `fresh=True`")
        result = _result(names.bot, mode, folder)
        keywords = {"param": wanted, "deals": deals, "against": opponents, "option": option}
        steps = next_steps(result, mode.declared, str(bot), {**keywords, **setup})
        write_tuning_page(result := replace(result, steps=list(steps)))
    log.info(f"Page: {result.page}")
    return result


def _earlier_totals(folder: ResultsFolder) -> list[int]:
    """The `deals` of the searches that have been begun in the folder, in order."""
    with read_store(folder.database) as (catalog, games):
        settings = catalog.settings()
        if not (settings and settings.command == Tuning.command and games.last_record()):
            return []
        return [settings.terms["deals"], *catalog.run_setting("search_deals").values()]


def _totals_up_to(deals: int, asked: Sequence[int]) -> list[int]:
    """A search extends the longest of the shorter ones that were `asked` for before it."""
    shorter = [total for total in asked[: asked.index(deals)] if total < deals]
    return [*_totals_up_to(max(shorter), asked), deals] if shorter else [deals]


def _with_copies(league: League, deals: int | None) -> tuple[League, Names]:
    """The league with the bot's copies. `deals` names the tuned one of a folder's later search.

    So each name has one set of values in the last matches, and each of those has new cards.
    """
    bot, *opponents = league.bots
    later = [replace(bot, name=f"{bot.name}-after-{deals}")] if deals else []
    start = replace(bot, name=f"{bot.name}-start")
    bots = with_distinct_names([bot, start, *opponents, *later], merge=False)
    names = [each.name for each in bots]
    return (
        replace(league, bots=tuple(bots), cards="fresh"),
        Names(names[0], names[1], names[-1 if later else 0], names[2 : 2 + len(opponents)]),
    )


def _result(bot: str, mode: Tuning, folder: ResultsFolder) -> TuneResult:
    search, match = mode.search, mode.last_match
    assert match is not None
    elo, low, high = map(elo_of_score, mean_interval(Counter(match.scores)))
    failures = _failures(mode)
    points = [point for card in mode.trials if not card.failed for point in card.points]
    played = [point for point in points if point and point not in failures]
    return TuneResult(
        bot,
        mode.given,
        find(search),
        mode.trial_deals,
        len(match.scores),
        elo,
        low,
        high,
        list(failures.values()),
        describe_failures(search.parameters, list(failures), played),
        0 in match.failed,
        folder.tuning_page,
    )


def _failures(mode: Tuning) -> dict[Point, Failure]:
    """The first failure at each set of values. The first of each kind is logged, with its cause."""
    assert mode.last_match is not None
    search, failures, others = mode.search, dict[Point, Failure](), Counter[str]()

    def add(point: Point, reason: str, game: str | None, lines: Sequence[str]) -> None:
        if all(failure.reason != reason for failure in failures.values()):
            what = f"forfeited game {game} ({reason})" if game else "didn't start"
            log.info(f"With {search.describe(point)} the bot {what}: " + "\n".join(lines))
        failures.setdefault(point, Failure(search.options(point), reason, game, lines[0]))

    for card in (*mode.trials, mode.last_match):
        for side, game in card.forfeits:
            point, game_id = card.points[side], parse_game_id(game.id)
            if point is None:
                others[card.match.sides[side][0]] += 1
            elif game_id and point not in failures:
                cause, evidence = mode.store.games.forfeit(game_id)
                add(point, game.reason, game.id, [cause, *evidence_lines(evidence)])
        if card.start_failure:
            side, cause = card.start_failure
            if point := card.points[side]:
                add(point, "start", None, [cause])
            else:
                log.warning(f"at its starting values the bot didn't start: {cause}")
    for name, count in others.items():
        log.warning(f"{name} forfeited {counted(count, 'game')}, each a loss for its side")
    return failures


def next_steps(
    result: TuneResult, declared: Mapping[str, Option], bot: str, keywords: Mapping[str, Any]
) -> Iterator[Step]:
    """`bot` and `keywords` are the arguments of the search, and `declared` the bot's options."""
    same = {**keywords, "option": parse_options(keywords["option"]), "fresh": False}
    tuned = result.given | result.options
    stronger, weaker = result.tested and result.elo_low > 0, result.tested and result.elo_high < 0
    if stronger:
        yield Step("Paste the options into the bot's bot.yaml, or its entry in a league file.")
    elif result.match_deals or result.fails:
        yield Step("Keep the starting values for now.")
    else:
        yield Step("Paste the options into the bot's bot.yaml, and try them in a league.")
    if game := next((failure.game for failure in result.failures if failure.game), None):
        export = command_line("export", str(result.page.parent), game=game)
        yield Step("To see a game in which the bot failed:", f"{export} | grabuge replay -")
    if result.fails:
        return
    if result.tested and not (stronger or weaker):
        table = {x: same[x] for x in same if x in Setup.__annotations__ and x != "out"}
        test = command_line("sprt", bot, bot, option=tuned, old_option=same["option"], **table)
        yield Step("To tell whether the tuned values are stronger, play until it is clear:", test)
    if (weaker or result.possible_gain >= SMALL_GAIN) and _LONGER * result.deals <= MAX_DEALS:
        longer = command_line("tune", bot, **same | {"deals": _LONGER * result.deals})
        yield Step("To narrow the values down, go on with this search. Its games count:", longer)
    bound = [x for x in result.findings if x.bound]
    ranges = {x.parameter.name: _range(x, declared[x.parameter.name]) for x in result.findings}
    wider = [x.parameter.name for x in bound if ranges[x.parameter.name] != _range(x, None)]
    if wider:
        param = [f"{name}={text}" for name, text in ranges.items()]
        again = command_line("tune", bot, **same | {"option": tuned, "param": param, "out": None})
        yield Step(f"To search from these values, with more room for {listed(wider)}:", again)
    if stuck := [x.parameter.name for x in bound if x.parameter.name not in wider]:
        yield Step(f"The bot allows nothing further for {listed(stuck)}: widen what it declares.")


def _range(finding: Finding, option: Option | None) -> str:
    """Its range, for `--param`. With `option`, it is doubled past a bound, if the bot allows."""
    parameter = finding.parameter
    if not isinstance(parameter, NumberParameter):
        return ",".join(map(format_value, parameter.values))
    low, high = parameter.low, parameter.high
    if option and finding.bound == "lower":
        low = round(2 * low - high, 12)
        low = low if option.min is None else max(low, option.min)
    elif option and finding.bound == "upper":
        high = round(2 * high - low, 12)
        high = high if option.max is None else min(high, option.max)
    return f"{low}:{high}"
