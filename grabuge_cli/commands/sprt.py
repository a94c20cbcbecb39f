"""`grabuge-arena sprt`."""

import json
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from grabuge_arena.arena import Season, open_season, open_workers
from grabuge_arena.config import load_league
from grabuge_arena.pairing.matches import Sides
from grabuge_arena.ratings.sprt import SequentialTest
from grabuge_arena.sequential import NO_LEAGUE, duel_league, run_duel
from grabuge_arena.store.folder import ResultsFolder
from grabuge_cli import flags
from grabuge_cli.draw.progress import LiveLine
from grabuge_cli.draw.story import evidence_lines, forfeit_line
from grabuge_cli.entry import FAILED, UNDECIDED, warn


@click.command()
@click.argument("new")
@click.argument("old")
@click.option("--elo0", default=0.0, show_default=True, help="NEW's lead under H0.")
@click.option("--elo1", default=20.0, show_default=True, help="NEW's lead under H1.")
@click.option("--alpha", default=0.05, show_default=True, help="The risk of a wrong H1.")
@click.option("--beta", default=0.05, show_default=True, help="The risk of a wrong H0.")
@click.option(
    "--max-deals", type=click.IntRange(1, 10**9), metavar="N", default=5000, show_default=True
)
@click.option("--partner", metavar="BOT", help="Fills the other seats of both sides.")
@click.option(
    "--league",
    "league_file",
    type=flags.NamedPath(path_type=Path),
    metavar="FILE",
    help="Take the settings from this file, and let a BOT name its entries.",
)
@click.option(
    "--out",
    type=flags.NamedPath(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Keep the games here, and resume from them.",
)
@flags.fresh_flag
@flags.rules_flags
@flags.clock_flags
@flags.seed_flag
@flags.concurrency_flag
@flags.cluster_flags
@flags.sandbox_flag
@flags.json_flag
def sprt(
    new: str,
    old: str,
    partner: str | None,
    league_file: Path | None,
    out: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Play until it is clear whether NEW is stronger than OLD.

    The exit status is 0 for H1 (stronger), 1 for H0, and 3 if it is still undecided.
    """
    test = SequentialTest(given["elo0"], given["elo1"], given["alpha"], given["beta"])
    base = load_league(league_file) if league_file else NO_LEAGUE
    base = replace(
        base,
        settings=flags.settings_from(given, base.settings),
        deals=given["max_deals"],
        seed=base.seed if given["seed"] is None else given["seed"],
        concurrency=given["concurrency"] or base.concurrency,
        sandbox=given["sandbox"] or base.sandbox,
    )
    league, match = duel_league(base, [new, old] if partner is None else [new, old, partner])
    line = LiveLine()
    with ExitStack() as stack:
        folder = ResultsFolder(out or Path(stack.enter_context(tempfile.TemporaryDirectory())))
        try:
            workers = stack.enter_context(
                open_workers(league, folder, line.tell, given["scheduler"], given["insecure"])
            )
            season = stack.enter_context(
                open_season(league, folder, line.tell, fresh=given["fresh"], duel=match)
            )
            warn(f"Testing {' + '.join(match[0])} against {' + '.join(match[1])}")
            run_duel(season, workers, test, league.deals, lambda: line.show(lambda _: _state(test)))
        except KeyboardInterrupt as interrupt:
            without = " (without --fresh)" if given["fresh"] else ""
            resume = f"Run the same command again{without} to resume"
            again = resume if out else "With --out it could resume"
            interrupt.add_note(f"{_state(test)}. {again}.")
            raise
        finally:
            line.clear()
        _tell_forfeits(season)
    verdict = _verdict(test, match, list(season.runner.benched))
    print(_as_json(test) if as_json else f"{_state(test)}\n{verdict}")
    sys.exit({"H1": 0, "H0": FAILED, None: UNDECIDED}[test.verdict])


def _state(test: SequentialTest) -> str:
    elo, low, high = test.elo
    lower, upper = test.bounds
    return (
        f"{test.deals:,} deal{'' if test.deals == 1 else 's'},"
        f" LLR {test.llr:+.2f} ({lower:+.2f}, {upper:+.2f}),"
        f" Elo {elo:+.1f} (95%: {low:+.1f} to {high:+.1f})"
    )


def _verdict(test: SequentialTest, match: Sides, benched: list[str]) -> str:
    new, old = (side[0] for side in match)
    if test.verdict is None and benched:
        return f"Undecided: the test stopped early, with {' and '.join(benched)} benched."
    if test.verdict is None:
        return "Undecided: the deals played fit both hypotheses. A higher --max-deals plays more."
    better, worse = (test.elo1, test.elo0) if test.verdict == "H1" else (test.elo0, test.elo1)
    return f"{test.verdict}: {new} against {old} fits {better:+g} Elo better than {worse:+g}."


def _as_json(test: SequentialTest) -> str:
    elo = dict(zip(("elo", "elo_low", "elo_high"), test.elo, strict=True))
    return json.dumps({"verdict": test.verdict, "llr": test.llr, "deals": test.deals, **elo})


def _tell_forfeits(season: Season) -> None:
    """Forfeits sway the verdict, so show the first of each kind and count the rest."""
    counts: Counter[tuple[str, str]] = Counter()
    for slot, game in season.store.games(season.fixtures, forfeits_only=True):
        assert game.offender is not None
        kind = game.seats[game.offender], game.reason
        if not counts[kind]:
            cause, evidence = season.store.forfeit(slot)
            warn("\n".join([forfeit_line(game.offender, *kind, cause), *evidence_lines(evidence)]))
        counts[kind] += 1
    for (name, reason), count in counts.items():
        warn(f"Warning: {name} forfeited {count:,} games ({reason}), each a loss for its side")
