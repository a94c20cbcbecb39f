"""Choosing a plan: the moves up to the next hidden card whose outcome a judge likes best."""

from collections.abc import Callable, Sequence
from heapq import nlargest
from time import monotonic

from grabuge_bots.search.discards import Layout, discard_moves, first_layout, near_layouts
from grabuge_bots.search.outcome import DRAW, END, MAGAZINE, Outcome, Plan
from grabuge_bots.search.plays import Line, Node, Plays, build, recycled
from grabuge_protocol import Magazine, Rules, View
from grabuge_protocol.game.cards import BELOW

# A judge is made for one view. It gives outcomes their worth to the mover's team, in magazine
# cards. Equal outcomes must get equal values on every machine, or games would not repeat.
Judge = Callable[[Sequence[Outcome]], list[float]]
MakeJudge = Callable[[View, Rules], Judge]

WON = 1000.0
_DISCARD_GAIN = 0.5  # A better layout is seldom worth more than this.
_NODES_A_CLIMB = 100
_CLOCK_SHARE = 20  # One request may take this fraction of the clock.


def clock_share_used(milliseconds: int) -> Callable[[], bool]:
    """A test of whether a search that starts now has had its share of the time on the clock."""
    deadline = monotonic() + milliseconds / 1000 / _CLOCK_SHARE
    return lambda: monotonic() >= deadline


def find_plans(
    view: View,
    rules: Rules,
    make_judge: MakeJudge,
    nodes: int,
    late: Callable[[], bool],
    count: int = 1,
) -> list[Plan]:
    """The `count` best plans that about `nodes` positions show, or else one that wins the game.

    Once `late`, it finishes in haste.
    """
    if view.phase == "penalty":
        return _penalty_plans(view, rules, make_judge, nodes, late, count)
    plays = Plays(view)
    if view.phase == "play":
        plays.explore(nodes, late)
    choice = _Choice(make_judge(view, rules), rules.discard == "one")
    own = view.magazines[view.team]
    for node, line in plays.lines.items():
        hand, centre, piles, stock = node
        if BELOW[own.top] in centre and view.phase == "play":
            stock += recycled(own.top)
            outcome = Outcome(MAGAZINE, hand, build(centre, own.top), piles, stock)
            if own.size == 1:
                return [Plan((*line, "m"), outcome, WON, len(plays.lines))]
            choice.play_on(outcome, (*line, "m"))
        elif stock and not hand:
            choice.play_on(Outcome(DRAW, *node), line)
        else:
            choice.stop(node, line)
    choice.judge()
    choice.improve_discards(nodes, late)
    return choice.best(count)


def _penalty_plans(
    view: View,
    rules: Rules,
    make_judge: MakeJudge,
    nodes: int,
    late: Callable[[], bool],
    count: int,
) -> list[Plan]:
    """Plan the turn after each card that could be given. Declining is a gift, so it isn't tried."""
    cards = dict.fromkeys(view.hand)
    plans, judged = [], 0
    for card in cards:
        magazines = list(view.magazines)
        magazines[1 - view.team] = Magazine(card, magazines[1 - view.team].size + 1)
        after = view._replace(
            phase="play",
            hand=view.hand.replace(card, "", 1),
            magazines=(magazines[0], magazines[1]),
            hands=tuple(size - (seat == view.seat) for seat, size in enumerate(view.hands)),
        )
        found = find_plans(after, rules, make_judge, nodes // len(cards), late, count)
        plans += [plan._replace(moves=("p" + card, *plan.moves)) for plan in found]
        judged += found[0].nodes
    best = nlargest(count, plans, key=lambda plan: plan.value)
    return [plan._replace(nodes=judged) for plan in best[: 1 if best[0].value == WON else count]]


class _Choice:
    """The outcomes on offer, how each comes about, and the values of those that were judged."""

    def __init__(self, judge: Judge, single: bool) -> None:
        self._judge = judge
        self._single = single
        self._lines: dict[Outcome, Line] = {}
        self._layouts: dict[Outcome, tuple[Node, Layout]] = {}
        self._values: dict[Outcome, float] = {}

    def play_on(self, outcome: Outcome, line: Line) -> None:
        self._lines.setdefault(outcome, line)

    def stop(self, node: Node, line: Line, layout: Layout | None = None) -> Outcome:
        hand, centre, piles, stock = node
        a, b, c, d = piles[:4]
        layout = layout or first_layout(hand, (a[-1:], b[-1:], c[-1:], d[-1:]), self._single)
        kept, (on_a, on_b, on_c, on_d) = layout
        # Sorted, so that layouts which differ only in the piles' letters are judged once.
        laid = (*sorted((a + on_a, b + on_b, c + on_c, d + on_d)), *piles[4:])
        outcome = Outcome(END, kept, centre, laid, stock)
        if outcome not in self._lines:
            self._lines[outcome] = line
            self._layouts[outcome] = node, layout
        return outcome

    def judge(self) -> None:
        """Value the new outcomes in one call: a network's cost is mostly for the call."""
        fresh = list(self._lines)[len(self._values) :]
        if fresh:
            self._values.update(zip(fresh, self._judge(fresh), strict=True))

    def improve_discards(self, nodes: int, late: Callable[[], bool]) -> None:
        """From the best places to stop, change the layout for as long as that helps."""
        value = self._values.__getitem__
        climbers = sorted(self._layouts, key=value, reverse=True)[: 1 + nodes // _NODES_A_CLIMB]
        limit = len(self._values) + nodes
        while climbers and len(self._values) < limit and not late():
            floor = max(self._values.values()) - _DISCARD_GAIN
            steps = {start: self._near(start) for start in climbers if value(start) > floor}
            self.judge()
            tops = [max([start, *near], key=value) for start, near in steps.items()]
            climbers = [top for top in tops if top not in steps and not self._single]
            climbers = sorted(climbers, key=value, reverse=True)[: (len(steps) + 1) // 2]

    def _near(self, outcome: Outcome) -> list[Outcome]:
        node, layout = self._layouts[outcome]
        line = self._lines[outcome]
        return [self.stop(node, line, near) for near in near_layouts(layout, self._single)]

    def best(self, count: int) -> list[Plan]:
        plans = []
        for outcome in nlargest(count, self._values, key=self._values.__getitem__):
            moves = self._lines[outcome]
            if outcome in self._layouts:
                moves += discard_moves(self._layouts[outcome][1], self._single)
            plans.append(Plan(moves, outcome, self._values[outcome], len(self._values)))
        return plans
