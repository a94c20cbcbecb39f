"""Games that pin the play of the built-ins that search, and the plans of `best_plans`.

A change of play needs a new revision in BUILTINS, and new digests:
`python tests/bots/golden.py > tests/bots/fixtures/golden.json`.
"""

import json
from hashlib import sha256
from random import Random

from grabuge_bots import Bot, best_plans, play_game
from grabuge_bots.builtin import load_builtin
from grabuge_protocol import Rules

ENDLESS = 10**12  # milliseconds: no search is cut short


class Witness(Bot):
    """Plays as a built-in, and keeps each reply and its `info`. It may speak, or move singly."""

    def __init__(self, name, heard, talk=0.0, singly=False):
        self.bot, self.heard, self.talk, self.singly = load_builtin(name), heard, talk, singly
        self.options = self.bot.options

    def choose(self, request):
        moves = self.bot.choose(request)
        self.heard.append([moves, list(request._memory.notes)])
        if request.rng.random() < self.talk:
            request.say("hello")
        return moves[:1] if self.singly else moves


class Asker(Bot):
    """Keeps several plans for each request, and plays the last of them."""

    def __init__(self, judge, heard, nodes):
        self.judge, self.heard, self.nodes = judge, heard, nodes

    def choose(self, request):
        plans = best_plans(request, 4, judge=self.judge, nodes=self.nodes)
        self.heard.append(plans)
        if request.rng.random() < 0.2:
            request.say("hello")
        return plans[-1].moves


def short_piles(view, outcomes):
    """A judge with many ties, which also sees the order of the piles."""
    return [
        (kind != "end") - len(hand) / 8 - len(piles[0]) / 4 + (piles[3][-1:] > "7") / 16
        for kind, hand, _, piles, _ in outcomes
    ]


def built_in(name, rules, seed, options, against=None, **manner):
    heard = []
    bots = [Witness(name, heard, **manner) for _ in range(2)]
    play_game([bots[0], against or bots[1]], rules, seed, time=ENDLESS,
              options=[options, {} if against else options])  # fmt: skip
    return heard


def asked(judge, rules, seed, nodes):
    heard = []
    play_game([Asker(judge, heard, nodes) for _ in range(2)], rules, seed, time=ENDLESS)
    return heard


def cases():
    """Each case's name, and a function that plays it."""
    found, rng = {}, Random(0)

    def add(title, play, *arguments, **keywords):
        found[title] = lambda: play(*arguments, **keywords)

    for name in "planner", "expert", "master":
        for players in 2, 4, 6, 8:
            for discard in "many", "one":
                rules, title = Rules(players, 12, discard, 150), f"{name} {players} {discard}"
                add(title, built_in, name, rules, len(found), {})
                nodes = rng.choice([1, 2, 7, 30, 99])
                options = {"Nodes": nodes}
                add(f"{title} talk {nodes}", built_in, name, rules, len(found), options, talk=0.3)
            rules = Rules(players, 6)
            add(f"{name} {players} singly", built_in, name, rules, len(found), {}, singly=True)
            # Against `random`, and with long magazines, piles grow tall and the stock runs out.
            rules, options = Rules(players, 60, turn_limit=120), {"Nodes": 40}
            add(f"{name} {players} long", built_in, name, rules, len(found), options, "random")
        for players, nodes, turns in (2, 3000, 40), (4, 20_000, 30), (8, 100_000, 28):
            rules, options = Rules(players, turn_limit=turns), {"Nodes": nodes}
            add(f"{name} {players} {nodes}", built_in, name, rules, len(found), options, talk=0.1)
    weights = load_builtin("planner").options[1:]
    for number in range(12):
        options = {
            option.name: rng.choice([option.min, option.max, rng.randint(option.min, option.max)])
            for option in weights
        }
        rules = Rules(2 + number % 4 * 2, 8, "one" if number % 3 == 2 else "many", 60)
        add(f"planner options {number}", built_in, "planner", rules, number, options, talk=0.1)
    for judge in "planner", "expert", "master", short_piles:
        for rules, nodes in (Rules(2, turn_limit=40), 200), (Rules(6, 9, "one", 40), 25):
            title = f"plans {getattr(judge, '__name__', judge)} {rules.players}"
            add(title, asked, judge, rules, len(found), nodes)
    return found


def digest(heard):
    return f"{len(heard)} requests {sha256(json.dumps(heard).encode()).hexdigest()[:12]}"


if __name__ == "__main__":
    print(json.dumps({title: digest(play()) for title, play in cases().items()}, indent=0))
