"""Choosing a plan: the moves up to the next hidden card whose outcome a judge likes best."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from grabuge_bots.search.discards import Layout, discard_moves, first_layout, near_layouts
from grabuge_bots.search.plays import Line, Node, Plays, build, recycled
from grabuge_protocol import Magazine, Rules, View
from grabuge_protocol.game.cards import BELOW

# Why a plan stops: a magazine card is turned up, the mover draws and plays on, or the turn is over.
MAGAZINE, DRAW, END = range(3)

# One of those three, then the parts of a Node, as they are before any hidden card is seen.
Outcome = tuple[int, str, str, tuple[str, ...], int]

# A judge is made for one view. It gives outcomes their worth to the mover's team, in magazine
# cards. Equal outcomes must get equal values on every machine, or games would not repeat.
Judge = Callable[[Sequence[Outcome]], list[float]]
MakeJudge = Callable[[View, Rules], Judge]

WON = 1000.0
_DISCARD_GAIN = 0.5  # A better layout is seldom worth more than this.
_NODES_A_CLIMB = 100


class Plan(NamedTuple):
    """One reply, and what the search expects of it."""

    moves: Line
    outcome: Outcome
    value: float
    nodes: int  # the outcomes that were judged


def find_plan(
    view: View, rules: Rules, make_judge: MakeJudge, nodes: int, late: Callable[[], bool]
) -> Plan:
    """The best plan that about `nodes` positions show. Once `late`, it finishes in haste."""
    if view.phase == "penalty":
        return _penalty_plan(view, rules, make_judge, nodes, late)
    plays = Plays(view)
    if view.phase == "play":
        plays.explore(nodes, late)
    choice = _Choice(make_judge(view, rules), rules.discard == "one")
    own = view.magazines[view.team]
    for node, line in plays.lines.items():
        hand, centre, piles, stock = node
        if BELOW[own.top] in centre and view.phase == "play":
            outcome = MAGAZINE, hand, build(centre, own.top), piles, stock + recycled(own.top)
            if own.size == 1:
                return Plan((*line, "m"), outcome, WON, len(plays.lines))
            choice.play_on(outcome, (*line, "m"))
        elif stock and not hand:
            choice.play_on((DRAW, *node), line)
        else:
            choice.stop(node, line)
    choice.judge()
    choice.improve_discards(nodes, late)
    return choice.best()


def _penalty_plan(
    view: View, rules: Rules, make_judge: MakeJudge, nodes: int, late: Callable[[], bool]
) -> Plan:
    """Plan the turn after each card that could be given. Declining is a gift, so it isn't tried."""
    cards = dict.fromkeys(view.hand)
    plans = []
    for card in cards:
        magazines = list(view.magazines)
        magazines[1 - view.team] = Magazine(card, magazines[1 - view.team].size + 1)
        after = view._replace(
            phase="play",
            hand=view.hand.replace(card, "", 1),
            magazines=(magazines[0], magazines[1]),
            hands=tuple(size - (seat == view.seat) for seat, size in enumerate(view.hands)),
        )
        plan = find_plan(after, rules, make_judge, nodes // len(cards), late)
        plans.append(plan._replace(moves=("p" + card, *plan.moves)))
    best = max(plans, key=lambda plan: plan.value)
    return best._replace(nodes=sum(plan.nodes for plan in plans))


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
        outcome = END, kept, centre, laid, stock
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

    def best(self) -> Plan:
        outcome = max(self._values, key=self._values.__getitem__)
        moves = self._lines[outcome]
        if outcome in self._layouts:
            moves += discard_moves(self._layouts[outcome][1], self._single)
        return Plan(moves, outcome, self._values[outcome], len(self._values))
