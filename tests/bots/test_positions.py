"""`grabuge positions`, used as its readers use it: to test a second implementation of the rules.

That one is written from docs/rules.md and reads nothing but a vector. It can be given a mistake in
any rule, and the first vectors must then show that mistake.
"""

import json
from collections import Counter
from itertools import islice

import pytest

from grabuge_bots.positions import CASES, vectors
from grabuge_protocol import RANKS, Game, Rules, parse_position
from grabuge_protocol.game.shuffle import shuffled
from tests.pages import page_text
from tests.programs import command

MISTAKES = {
    5: ["raises both equal piles", "takes from its own pile", "keeps the magazine card"],
    6: ["no shuffle", "king goes to the front", "magazine king stays"],
    7: [
        "no draw after a play",
        "no draw after a discard",
        "no draw as a turn begins",
        "no short draw",
        "draws before the king goes back",
    ],
    8: ["one discard is many", "many discards are one"],
    10: ["winning king goes back"],
    11: ["idle is never reset", "a play is idle", "gather leaves the centre", "no gather"],
    12: ["longer magazine wins", "no drawn game", "gathers before the limit"],
    13: ["second say undoes the first", "foul at a table of two"],
    14: [
        "talk never loses",
        "penalty without a card",
        "penalty before the draw",
        "penalty card goes under",
        "no draw after a penalty",
        "declining moves a card",
    ],
}


def ascending(cards):
    return "".join(sorted(cards, key=RANKS.index))


class Table:
    def __init__(self, vector, state, mistake=None):
        view = parse_position(state["position"])
        self.rules, self.seed, self.mistake = vector["rules"], vector["seed"], mistake
        self.seat, self.turn, self.phase, self.idle = view.seat, view.turn, view.phase, view.idle
        self.centre, self.piles = view.centre, [list(piles) for piles in view.tables]
        self.hands, self.magazines = state["hands"][:], state["magazines"][:]
        for key in ("stock", "shuffles", "moved", "spoke", "result"):
            setattr(self, key, state[key])

    def __eq__(self, other):
        return {**vars(self), "mistake": None} == vars(other)

    def errs(self, mistake):
        assert any(mistake in mistakes for mistakes in MISTAKES.values())
        return mistake == self.mistake

    def legal(self):
        hand = list(dict.fromkeys(self.hands[self.seat]))
        discards = [f"d{card}{pile}" for card in hand for pile in "abcd"]
        if self.result:
            return []
        if self.phase != "play":
            penalties = [*(f"p{card}" for card in hand), "decline"]
            return penalties if self.phase == "penalty" else [*discards, "end"]
        cards = {"m": self.magazines[self.seat % 2][0]} | {f"h{card}": card for card in hand}
        for seat in range(self.seat % 2, self.rules["players"], 2):
            piles = zip("abcd", self.piles[seat], strict=True)
            cards |= {f"t{seat}{name}": pile[-1] for name, pile in piles if pile}
        takes = {"A", *(RANKS[RANKS.index(top) + 1] for top in self.centre)}
        return [move for move, card in cards.items() if card in takes] + (discards or ["end"])

    def apply(self, move):
        if move == "say":
            self.spoke = not (self.spoke and self.errs("second say undoes the first"))
            if (
                self.rules["talk"] == "forfeit"
                and self.foul()
                and not self.errs("talk never loses")
            ):
                self.result = {"winner": 1 - self.seat % 2, "reason": "talk"}
        elif move == "decline":
            self.phase = "play"
            self.moved |= self.errs("declining moves a card")
        elif move == "end":
            self.end_turn()
        else:
            self.moved = move[0] in "dp" or not self.errs("a play is idle")
            {"d": self.discard, "p": self.punish}.get(move[0], self.play)(move)

    def foul(self):
        return self.spoke and (self.rules["players"] > 2 or self.errs("foul at a table of two"))

    def from_hand(self, card):
        self.hands[self.seat] = self.hands[self.seat].replace(card, "", 1)
        return card

    def play(self, move):
        team = self.seat % 2
        if move == "m":
            card = self.magazines[team][0]
            self.magazines[team] = self.magazines[team][not self.errs("keeps the magazine card") :]
        elif move[0] == "h":
            card = self.from_hand(move[1])
        else:
            piles, index = self.piles[int(move[1])], "abcd".index(move[2])
            card = piles[index][-1]
            piles = self.piles[self.seat] if self.errs("takes from its own pile") else piles
            piles[index] = piles[index][:-1]
        below = RANKS[RANKS.index(card) - 1]
        raised = self.centre.replace(below, card, 9 if self.errs("raises both equal piles") else 1)
        self.centre = ascending(self.centre + card if card == "A" else raised)
        if not self.magazines[team]:
            self.result = {"winner": team, "reason": "magazine"}
            if not self.errs("winning king goes back"):
                return
        if self.errs("draws before the king goes back"):
            self.draw()
        if card == "K" and not (move == "m" and self.errs("magazine king stays")):
            self.centre = self.centre[:-1]
            cards = RANKS if self.errs("no shuffle") else self.shuffle(RANKS)
            front = self.errs("king goes to the front")
            self.stock = cards + self.stock if front else self.stock + cards
        if not self.errs("no draw after a play") and not self.errs(
            "draws before the king goes back"
        ):
            self.draw()

    def shuffle(self, cards):
        self.shuffles += 1
        return shuffled(ascending(cards), self.seed, f"stock {self.shuffles}")

    def draw(self):
        if not self.hands[self.seat] and not (len(self.stock) < 5 and self.errs("no short draw")):
            self.hands[self.seat], self.stock = ascending(self.stock[:5]), self.stock[5:]

    def discard(self, move):
        self.piles[self.seat]["abcd".index(move[2])] += self.from_hand(move[1])
        one = self.rules["discard"] == "one" and not self.errs("one discard is many")
        if self.hands[self.seat] and not one and not self.errs("many discards are one"):
            self.phase = "discard"
            return
        if not self.errs("no draw after a discard"):
            self.draw()
        self.end_turn()

    def punish(self, move):
        card, theirs = self.from_hand(move[1]), self.magazines[1 - self.seat % 2]
        under = self.errs("penalty card goes under")
        self.magazines[1 - self.seat % 2] = theirs + card if under else card + theirs
        self.phase = "play"
        if not self.errs("no draw after a penalty"):
            self.draw()

    def end_turn(self):
        players = self.rules["players"]
        idle = self.idle * self.errs("idle is never reset") if self.moved else self.idle + 1
        if self.turn == self.rules["turn_limit"]:
            even, odd = map(len, self.magazines)
            drawn = even == odd and not self.errs("no drawn game")
            winner = (odd < even) ^ self.errs("longer magazine wins")
            self.result = {"winner": None if drawn else int(winner), "reason": "limit"}
            if idle == players and self.errs("gathers before the limit"):
                self.gather()
            return
        self.idle = idle
        if idle == players and not self.errs("no gather"):
            self.gather()
        foul = self.foul()
        self.seat, self.turn = (self.seat + 1) % players, self.turn + 1
        self.moved = self.spoke = False
        held = self.hands[self.seat]
        if not self.errs("no draw as a turn begins"):
            self.draw()
        held = held if self.errs("penalty before the draw") else self.hands[self.seat]
        self.phase = "penalty" if foul and (held or self.errs("penalty without a card")) else "play"

    def gather(self):
        cards = "".join(pile for piles in self.piles for pile in piles)
        if not self.errs("gather leaves the centre"):
            cards += "".join(RANKS[: RANKS.index(top) + 1] for top in self.centre)
            self.centre = ""
        self.stock += self.shuffle(cards)
        self.piles, self.idle = [[""] * 4 for _ in self.piles], 0


def agrees(vector, mistake=None):
    table = Table(vector, vector, mistake)
    legal = table.legal()
    table.apply(vector["move"])
    return table == Table(vector, vector["next"]) and (legal, table.legal()) == (
        vector["legal"],
        vector["next"]["legal"],
    )


@pytest.fixture(scope="module")
def printed():
    return list(map(json.loads, command("grabuge", "positions").stdout.splitlines()))


def test_a_right_implementation_agrees_with_every_vector(printed):
    assert len(printed) == 1000
    assert [vector for vector in printed if not agrees(vector)] == []


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_first_vectors_have_every_case_and_show_each_mistake(seed):
    first = list(islice(vectors(seed), len(CASES)))
    assert Counter(vector["case"] for vector in first) == Counter(list(CASES))
    assert {vector["rule"] for vector in first} == set(range(4, 15))
    mistakes = [mistake for mistakes in MISTAKES.values() for mistake in mistakes]
    assert [m for m in mistakes if all(agrees(vector, m) for vector in first)] == []


def test_every_table_and_setting_comes_up_and_a_first_move_shows_the_deal(printed):
    settings = {(v["rules"]["players"], v["rules"]["discard"]) for v in printed}
    assert len(settings) == 8
    deals = [vector for vector in printed if vector["case"] == "first move"]
    assert {vector["rules"]["players"] for vector in deals} == {2, 4, 6, 8}
    for vector in deals:
        game = Game(Rules(**vector["rules"]), vector["seed"])
        assert (game.view(), game.stock) == (parse_position(vector["position"]), vector["stock"])


def test_a_seed_fixes_the_vectors_and_too_few_get_a_warning(printed):
    few = command("grabuge", "positions", "--count", 3)
    assert list(map(json.loads, few.stdout.splitlines())) == printed[:3]
    assert f"--count {len(CASES)}" in few.stderr
    assert f"The first {len(CASES)} have" in page_text("docs/writing-bots.md")
    assert command("grabuge", "positions", "--count", 3, "--seed", 1).stdout != few.stdout
