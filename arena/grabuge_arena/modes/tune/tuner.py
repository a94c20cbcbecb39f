"""`tune`: searching a bot's numeric options, and playing the result against the start."""

import hashlib
import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from grabuge_arena.config.league import League
from grabuge_arena.config.options import GivenOptions
from grabuge_arena.config.overrides import override_league
from grabuge_arena.config.settings import checked
from grabuge_arena.entrants.arguments import league_of_bots, with_distinct_names
from grabuge_arena.entrants.cache import described
from grabuge_arena.modes.tune.failures import describe_failures
from grabuge_arena.modes.tune.findings import find
from grabuge_arena.modes.tune.mode import Tuning
from grabuge_arena.modes.tune.model import Point
from grabuge_arena.modes.tune.result import Failure, TuneResult
from grabuge_arena.ratings.sprt import elo_interval
from grabuge_arena.referee.wording import evidence_lines
from grabuge_arena.results.results import Results
from grabuge_arena.run.run import Run
from grabuge_arena.schedule import parse_game_id
from grabuge_arena.web.tuning import write_tuning_page

log = logging.getLogger(__name__)


def tune(
    bot: str,
    *,
    param: str | Iterable[str] | None = None,
    deals: int = 1000,
    against: str | None = None,
    option: GivenOptions = None,
    league: League | str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    players: int | None = None,
    magazine: int | None = None,
    discard: str | None = None,
    turn_limit: int | None = None,
    talk: str | None = None,
    time: str | None = None,
    margin: float | None = None,
    startup: float | None = None,
    seed: int | None = None,
    concurrency: int | None = None,
    affinity: bool = False,
    scheduler: str | None = None,
    insecure: bool = False,
    sandbox: bool = False,
) -> TuneResult:
    """Search for better values of a bot's numeric options. Raises GrabugeError.

    The arguments are those of `grabuge-arena tune`.
    """
    deals = checked("deals", deals)
    wanted = [param] if isinstance(param, str) else list(map(str, param or ()))
    rules = {"players": players, "magazine": magazine, "discard": discard, "talk": talk}
    clock = {"turn_limit": turn_limit, "time": time, "margin": margin, "startup": startup}
    machine = {"concurrency": concurrency, "affinity": affinity, "sandbox": sandbox}
    bots = league_of_bots("tune", [bot] if against is None else [bot, against], league, [option])
    bots = _with_copy(described(override_league(bots, seed=seed, **rules, **clock, **machine)))
    mode = Tuning(bots.bots, bots.settings.rules.players // 2, wanted, deals)
    folder = _usual_folder(bots, mode) if out is None else out
    with Run(bots, mode, out=folder, fresh=fresh, scheduler=scheduler, insecure=insecure) as run:
        name, count = bots.bots[0].name, len(mode.search.parameters)
        log.info(
            f'Tuning {count} option{"s" * (count > 1)} of "{name}", with the games in {folder}'
        )
        mode.stored_options = _stored_options(Results.open(bots, out=folder), name)
        if not sum(1 for _ in run.play()):
            log.info("All the games were stored already. To search again, use `fresh=True`")
        result = _result(name, mode, Results.open(bots, out=folder))
        write_tuning_page(result)
    log.info(f"Page: {result.page}")
    return result


def _with_copy(league: League) -> League:
    """The league with a second bot: the other side of a trial, and the start in the last match."""
    bot, *opponent = league.bots
    bots = [bot, replace(bot, name=f"{bot.name}-start"), *opponent]
    return replace(league, bots=tuple(with_distinct_names(bots, merge=False)))


def _usual_folder(league: League, mode: Tuning) -> Path:
    """One for each bot and settings, so that the same command resumes, and no other is refused."""
    bots = [(x.name, x.command, x.options) for x in league.bots]
    settings = league.settings
    terms = bots, mode.terms, league.seed, settings.rules, settings.clock, settings.margin
    word = re.sub(r"[^\w-]+", "_", league.bots[0].name)[:40]
    return Path("tune.results", f"{word}-{hashlib.sha256(ascii(terms).encode()).hexdigest()[:8]}")


def _stored_options(results: Results, bot: str) -> dict[str, str] | None:
    """The bot's options in the last match, if an earlier run has begun that."""
    for game in results.iter_games():
        return dict(results.record(game.id).seats[game.seats.index(bot)].options)
    return None


def _result(bot: str, mode: Tuning, results: Results) -> TuneResult:
    search, match = mode.search, mode.last_match
    assert match is not None
    by_score = Counter(match.deal_scores)
    failures = _failures(mode, results)
    points = [point for card in mode.trials if not card.failed for point in card.points]
    played = [point for point in points if point and point not in failures]
    return TuneResult(
        bot,
        mode.given,
        find(search),
        mode.trial_deals,
        by_score.total(),
        *elo_interval([by_score[score] for score in range(5)]),
        list(failures.values()),
        describe_failures(search.parameters, list(failures), played),
        0 in match.failed,
        results.folder.tuning_page,
    )


def _failures(mode: Tuning, results: Results) -> dict[Point, Failure]:
    """The first failure at each set of values. The first of each kind is logged, with its cause."""
    assert mode.last_match is not None
    search, failures, others = mode.search, dict[Point, Failure](), Counter[str]()

    def add(point: Point, reason: str, game: str | None, lines: Sequence[str]) -> None:
        if all(failure.reason != reason for failure in failures.values()):
            what = f"forfeited game {game} ({reason})" if game else "didn't start"
            log.info(f"With {search.describe(point)} the bot {what}: " + "\n".join(lines))
        options = dict(zip((x.name for x in search.parameters), search.values(point), strict=True))
        failures.setdefault(point, Failure(options, reason, game, lines[0]))

    with results.store() as store:
        for card in (*mode.trials, mode.last_match):
            for side, game in card.forfeits:
                point, game_id = card.points[side], parse_game_id(game.id)
                if point is None:
                    others[card.match.sides[side][0]] += 1
                elif game_id and point not in failures:
                    cause, evidence = store.games.forfeit(game_id)
                    add(point, game.reason, game.id, [cause, *evidence_lines(evidence)])
            if card.start_failure:
                side, cause = card.start_failure
                if point := card.points[side]:
                    add(point, "start", None, [cause])
                else:
                    log.warning(f"at its starting values the bot didn't start: {cause}")
    for name, count in others.items():
        log.warning(f"{name} forfeited {count:,} games, each a loss for its side")
    return failures
