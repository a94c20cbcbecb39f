"""Which partnerships meet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, islice
from math import comb

from grabuge_arena.config.league import League
from grabuge_arena.config.spec import Side, Sides
from grabuge_arena.modes.round_robin.balance import balanced_matches
from grabuge_protocol import GrabugeError

MAX_MATCHES = 125_000  # room for 500 bots to meet one another


def new_matches(league: League, names: Sequence[str], stored: Sequence[Sides]) -> list[Sides]:
    """The matches to add, given the bots that play and the stored matches among them."""
    bots = sorted(set(names))
    seats = league.settings.rules.players // 2
    present = set(bots)
    leads = [bot for bot in bots if bot in league.gauntlet] if league.gauntlet else bots
    if not leads:
        return []
    known = {match for match in stored if present.issuperset(match[0] + match[1])}
    wanted: Iterable[Sides]
    if not isinstance(league.partners, str):
        wanted = _round_robin(side for side in league.partners if present.issuperset(side))
    elif league.partners == "same" or seats == 1:
        wanted = _round_robin((bot,) * seats for bot in bots)
    elif _mixed_matches_per_bot(len(bots), seats) <= league.matches_per_bot:
        wanted = _mixed_round_robin(bots, seats)
    elif len(leads) * league.matches_per_bot > MAX_MATCHES * _leads_at_a_table(leads, bots, seats):
        raise _too_many(league)
    else:
        gauntlet = leads if leads != bots else []
        wanted = balanced_matches(bots, seats, league.matches_per_bot, known, gauntlet)
    room = max(MAX_MATCHES - len(known), 0)
    new = (match for match in wanted if match not in known and in_gauntlet(league, match))
    added = list(islice(new, room + 1))
    if len(added) > room:
        raise _too_many(league)
    return added


def in_gauntlet(league: League, match: Sides) -> bool:
    """Whether one of the gauntlet's bots plays in the match. Without a gauntlet, true of all."""
    return not league.gauntlet or not league.gauntlet.isdisjoint(match[0] + match[1])


def _leads_at_a_table(leads: list[str], bots: list[str], seats: int) -> float:
    """How many of the bots that need their share sit in a match that is made for one of them."""
    return 1 + (2 * seats - 1) * (len(leads) - 1) / (len(bots) - 1)


def _too_many(league: League) -> GrabugeError:
    remedy = "lower matches_per_bot" if league.partners == "mixed" else "list fewer partnerships"
    return GrabugeError(f"{league.label}: over the limit of {MAX_MATCHES:,} matches: {remedy}")


def _round_robin(sides: Iterable[Side]) -> Iterator[Sides]:
    for one, other in combinations(sorted(set(sides)), 2):
        if set(one).isdisjoint(other):
            yield one, other


def _mixed_round_robin(bots: list[str], seats: int) -> Iterator[Sides]:
    if len(bots) < 2 * seats:
        yield from _round_robin(combinations_with_replacement(bots, seats))
        return
    for table in combinations(bots, 2 * seats):
        for partners in combinations(table[1:], seats - 1):
            yield (table[0], *partners), tuple(bot for bot in table[1:] if bot not in partners)


def _mixed_matches_per_bot(bots: int, seats: int) -> int:
    """A bot's sides, times the sides that the other bots can field against each."""
    if bots < 2:
        return 0
    if bots >= 2 * seats:
        return comb(bots - 1, seats - 1) * comb(bots - seats, seats)
    # `size` different bots can share a side's seats in comb(seats - 1, size - 1) ways.
    return sum(
        comb(bots - 1, size - 1) * comb(seats - 1, size - 1) * comb(bots - size + seats - 1, seats)
        for size in range(1, min(seats, bots - 1) + 1)
    )
