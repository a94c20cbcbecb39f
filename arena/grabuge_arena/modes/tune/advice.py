"""What to do after a search, with the commands."""

from collections.abc import Iterator, Mapping
from typing import Any

from grabuge_arena.config.options import parse_options
from grabuge_arena.config.settings import MAX_DEALS
from grabuge_arena.modes.experiment import Setup, command_line
from grabuge_arena.modes.tune.parameters import NumberParameter
from grabuge_arena.modes.tune.result import SMALL_GAIN, Finding, Step, TuneResult
from grabuge_protocol.text import listed
from grabuge_protocol.wire.options import Option, format_value

_LONGER = 4  # times the deals, which halves the intervals


def next_steps(
    result: TuneResult, declared: Mapping[str, Option], bot: str, keywords: Mapping[str, Any]
) -> Iterator[Step]:
    """`bot` and `keywords` are the arguments of the search, and `declared` the bot's options."""
    same = {**keywords, "option": parse_options(keywords["option"]), "fresh": False}
    tuned = result.given | result.options
    stronger, weaker = result.tested and result.elo_low > 0, result.tested and result.elo_high < 0
    if stronger:
        yield Step("Paste the lines above into the bot's bot.yaml, or its entry in a league file.")
    elif result.match_deals or result.fails:
        yield Step("Keep the starting values for now.")
    else:
        yield Step("Paste the lines above into the bot's bot.yaml, and try them in a league.")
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
