"""The Gymnasium environments, which the core steps, against the referee's rules and bots."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from grabuge_bots import Request, play_game, rl
from grabuge_bots.builtin import BUILTINS, load_builtin
from grabuge_bots.builtin.book import MAXIMS
from grabuge_bots.kit.request import Memory
from grabuge_protocol import Game, GrabugeError, IllegalMoveError, Rules
from grabuge_protocol.game.shuffle import derive
from tests.protocol.positions import at, play

ID = "grabuge_bots.rl:Grabuge-v0"
END = 82
every_table = pytest.mark.parametrize("players", [2, 4, 6, 8])


class Reference:
    """What the manual says of one game, in terms of the referee's Game and the Python bots."""

    def __init__(self, rules, seed, opponent, options, start=None):
        self.game = game = start.copy() if start else Game(rules, seed)
        self.seed, self.seat, self.told = seed, 0, self.lead(0)
        self.over = self.illegal = False
        self.bot = opponent and load_builtin(opponent)
        if opponent:
            values = {option.name: option.default for option in self.bot.options} | options
            seeds = [derive(seed, f"seat {seat}", 31) for seat in range(rules.players)]
            self.memories = [Memory(rules, each, values, game.log) for each in seeds]
        self.answer()

    def lead(self, team):
        return len(self.game.magazines[1 - team]) - len(self.game.magazines[team])

    def answer(self):
        game = self.game
        while self.bot and game.seat % 2 and not game.result:
            memory, go = self.memories[game.seat], "go time 1000000000"
            reply = self.bot.choose(Request(memory, game.view(), game.legal_moves(), go, ()))
            for move in reply.split() if isinstance(reply, str) else reply:
                if game.apply(move):
                    break
        self.seat = self.seat if game.result else game.seat

    def step(self, action):
        """The margin that it gains."""
        game, team = self.game, self.seat % 2
        try:
            if not game.result:
                game.apply(rl.move_for(game.view(), action))
                self.answer()
        except IllegalMoveError:
            self.illegal = True
            game.forfeit("illegal")
        gain = self.lead(team) - (-self.told if team else self.told)
        self.told, self.over = self.lead(0), bool(game.result)
        return gain - self.illegal * len(game.magazines[1 - team])

    def check(self, observation, info):
        game = self.game
        seen = rl.observe(game.view(self.seat), game.legal_moves() or ["end"])
        assert observation.tobytes() == seen["observation"].tobytes()
        assert info["action_mask"].tobytes() == seen["action_mask"].tobytes()
        winner = game.result.winner if self.over else None
        result = 0 if winner is None else 1 if winner == self.seat % 2 else -1
        told = {"seat": self.seat, "seed": self.seed, "result": result, "illegal": self.illegal}
        assert {key: info[key] for key in told} == told


def some_actions(masks, rng, slips=0.0):
    """Often the first legal one, since pure chance rarely builds as far as a king."""
    count = len(masks)
    actions = (masks * rng.random(masks.shape)).argmax(1)
    actions = np.where(rng.random(count) < 0.7, masks.argmax(1), actions)
    return np.where(rng.random(count) < slips, rng.integers(97, size=count), actions)


def compare(rules, opponent, steps, *, count=3, options=None, reward="margin", slips=0, start=None):
    """Step a batch beside the reference. Gives every game that was begun."""
    settings = {"rules": rules, "opponent": opponent, "opponent_options": options, "reward": reward}
    envs, rng = DictInfoToList(gymnasium.make_vec(ID, count, **settings)), np.random.default_rng(1)
    observations, infos = envs.reset(seed=7, options={"game": start})
    references = [Reference(rules, 7 + i, opponent, options or {}, start) for i in range(count)]
    games = [reference.game for reference in references]
    for _ in range(steps):
        for reference, observation, info in zip(references, observations, infos, strict=True):
            reference.check(observation, info)
        actions = some_actions(envs.unwrapped.action_masks(), rng, slips)
        observations, rewards, terminated, truncated, infos = envs.step(actions)
        for i, reference in enumerate(references):
            if reference.over:
                seed = derive(reference.seed, "next game", 64)
                references[i], gain = Reference(rules, seed, opponent, options or {}), 0
                games.append(references[i].game)
            else:
                gain = reference.step(actions[i])
            assert rewards[i] == (gain if reward == "margin" else infos[i]["result"])
            assert (terminated[i], truncated[i]) == (references[i].over, False)
    return games


def reasons(games):
    return {game.result.reason for game in games if game.result}


@every_table
def test_the_batch_plays_the_referees_games(players):
    games = compare(Rules(players, magazine=4), None, 400)
    games += compare(Rules(players, 60, turn_limit=150), None, 500, count=2)
    games += compare(Rules(players, 2, "one", 20), None, 200, reward="win", slips=0.01)
    assert reasons(games) == {"magazine", "limit", "illegal"}
    events = {event.partition(":")[2][:2] for game in games for event in game.log}
    assert {"ga", "hK", f"t{players - 1}"} <= events  # a gather, a king and the last seat's pile


@every_table
@pytest.mark.parametrize("opponent", BUILTINS)
def test_an_opponent_plays_as_the_builtin_does(opponent, players):
    options = {"Nodes": 20} if players == 8 and opponent in ("planner", "master") else None
    games = compare(Rules(players, 3, turn_limit=60), opponent, 120, options=options)
    games += compare(Rules(players, 55, "one", 50), opponent, 60, count=1, reward="win", slips=0.02)
    assert reasons(games)


@pytest.mark.parametrize("maxim", ["", *MAXIMS])
def test_book_follows_each_of_its_options(maxim):
    compare(Rules(), "book", 300, options={maxim: False} if maxim else {})


@pytest.mark.parametrize("opponent", [None, *BUILTINS])
@pytest.mark.parametrize("seat", [0, 1])
def test_a_chosen_start_may_have_a_penalty_on_offer(opponent, seat):
    start = at(f"seat {seat} hand 3K centre 4", magazine=20)
    play(start, "say d3a dKa")
    compare(Rules(), opponent, 8, count=6, start=start)


def test_a_winning_king_stays_in_the_centre():
    start = at("hand 3 centre Q magazines K:1,2:5")
    assert reasons(compare(Rules(), "greedy", 3, start=start)) == {"magazine"}


def test_a_game_that_ends_before_the_agents_first_move_still_counts():
    games = compare(Rules(2, 1, turn_limit=1), "greedy", 60)
    assert any(game.dealer == 0 and game.result.winner == 1 for game in games[:-3])


@every_table
def test_a_policy_bot_sees_what_the_single_environment_showed(players):
    rules, trained, served = Rules(players, magazine=5), [], []
    env, total, over = gymnasium.make(ID, rules=rules, opponent="book", reward="margin"), 0, False
    observation, info = env.reset(seed=3)
    while not over:
        trained.append(observation.tobytes())
        assert list(env.action_masks()) == list(info["action_mask"])
        observation, reward, over, _, info = env.step(info["action_mask"].argmax())
        total += reward

    def policy(seen):
        served.append(seen["observation"].tobytes())
        return seen["action_mask"].argmax()

    result = play_game([rl.policy_bot(policy), "book"], rules, 3, time=10**9)
    assert served == trained
    assert total == result.magazines[1] - result.magazines[0]
    assert info["result"] == (-1 if result.winner else 1)


@every_table
@pytest.mark.filterwarnings("error")
def test_gymnasiums_own_checks_pass(players):
    for opponent in (None, "greedy"):
        check_env(gymnasium.make(ID, rules=Rules(players), opponent=opponent).unwrapped)


def assert_same(ours, theirs):
    """Two results of `reset` or `step`, whose `info` is a list."""
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = list(ours.values()), [theirs[key] for key in ours]
    if isinstance(ours, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_is_that_of_gymnasiums_own_vector_environment(mode):
    settings, rng, ended = {"rules": Rules(2, 2)}, np.random.default_rng(1), 0
    ours = gymnasium.make_vec(ID, 3, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **settings)
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    pair = DictInfoToList(ours), DictInfoToList(theirs)
    assert_same(*(envs.reset(seed=[5, 2**64 - 1, 0]) for envs in pair))
    for _ in range(150):
        actions = some_actions(ours.action_masks(), rng)
        steps = [envs.step(actions) for envs in pair]
        assert_same(*steps)
        over = steps[0][2]
        ended += over.sum()
        if mode is AutoresetMode.DISABLED and over.any():
            with pytest.raises(GrabugeError, match="reset_mask"):
                ours.step(actions)
            assert_same(*(envs.reset(options={"reset_mask": over})[0] for envs in pair))
    assert ended > 5


def test_gymnasiums_statistics_add_up_the_rewards():
    envs = RecordEpisodeStatistics(gymnasium.make_vec(ID, 8, rules=Rules(2, 1)))
    _, info = envs.reset(seed=1)
    for _ in range(60):
        *_, info = envs.step(info["action_mask"].argmax(1))
    assert set(envs.return_queue) == {-1, 1}


def test_what_a_step_returns_is_never_written_again():
    envs = gymnasium.make_vec(ID, 4, rules=Rules(2, 1), autoreset_mode="SameStep")
    steps = [(envs.reset(seed=1)[1],)]
    copies = copy.deepcopy(steps)
    for _ in range(40):
        steps.append(envs.step(steps[-1][-1]["action_mask"].argmax(1)))
        copies.append(pickle.dumps(steps[-1]))
    assert list(map(pickle.dumps, steps[1:])) == copies[1:]


@pytest.mark.parametrize("opponent", ["random", "master"])
def test_a_copy_goes_on_as_the_original_does(opponent):
    def ending(envs):
        return [envs.step(envs.action_masks().argmax(1))[0].tobytes() for _ in range(20)]

    envs = gymnasium.make_vec(ID, 2, opponent=opponent)
    envs.reset(seed=1)
    ending(envs)
    twins = copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))
    expected = ending(envs)
    del envs
    assert list(map(ending, twins)) == [expected] * 2


def test_without_a_seed_every_game_is_another():
    first = gymnasium.make_vec(ID, 2)
    seeds = [envs.reset()[1]["seed"] for envs in (copy.deepcopy(first), first, first)]
    assert len(set(np.concatenate(seeds))) == 6


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"rules": Rules(3)}, "players must be"),
        ({"rules": {"players": 2}}, "must be a Rules"),
        ({"num_envs": 0}, "num_envs must be"),
        ({"num_envs": 10**9}, "num_envs must be"),
        ({"reward": "cards"}, '"win" or "margin"'),
        ({"opponent": "gredy"}, "try random, greedy"),
        ({"opponent": print}, "a built-in's name"),
        ({"opponent": "master", "opponent_options": {"Depth": 1}}, "It declares"),
        ({"opponent": "master", "opponent_options": {"Nodes": 0}}, "Nodes"),
        ({"opponent": None, "opponent_options": {"Nodes": 1}}, "needs an opponent"),
        ({"opponent": "master", "opponent_options": "Nodes=1"}, "must be a dict"),
        ({"autoreset_mode": "never"}, "NextStep"),
        ({"render_mode": "human"}, "doesn't render"),
    ],
)
def test_a_bad_setting_names_the_cause(settings, said):
    with pytest.raises(GrabugeError, match=said):
        gymnasium.make_vec(ID, **settings)


def test_misuse_names_the_cause_and_changes_no_game():
    envs = gymnasium.make_vec(ID, 2)
    for use in (envs.action_masks, lambda: envs.step([0, 0])):
        with pytest.raises(GrabugeError, match="call reset"):
            use()
    envs.reset(seed=1)
    before, legal = pickle.dumps(envs._batch.games), envs.action_masks()[0].argmax()
    for actions in ([legal, 97], [legal, -1], [legal, 2**63], [1.0, 2.0], ["m", "m"], [0], 0, None):
        with pytest.raises(GrabugeError, match=r"from 0 to 96|for each game"):
            envs.step(actions)
    for seed in (-1, 2**64 - 1, [1], [1, 0.5], "7"):
        with pytest.raises(GrabugeError, match="seed"):
            envs.reset(seed=seed)
    with pytest.raises(GrabugeError, match="reset_mask needs"):
        envs.reset(options={"reset_mask": [True]})
    with pytest.raises(GrabugeError, match="options must be a dict"):
        envs.reset(options=Game(Rules(), 1))
    assert pickle.dumps(envs._batch.games) == before


def test_the_single_environment_takes_one_action_between_reset_and_the_end():
    env = gymnasium.make(ID)
    with pytest.raises(GrabugeError, match=r"call reset\(\) before"):
        env.step(END)
    env.reset(seed=1)
    with pytest.raises(GrabugeError, match=r"from 0 to 96, not \[82\]"):
        env.step([END])
    _, reward, over, _, info = env.step(np.array(END))
    assert (reward, over, info["illegal"]) == (-1, True, True)
    with pytest.raises(GrabugeError, match="the game is over"):
        env.step(END)


@pytest.mark.parametrize("first", ["from grabuge_bots import rl", ""])
def test_the_id_is_found_whatever_is_imported_first(first):
    script = f"{first}\nimport gymnasium\ngymnasium.make({ID!r}).reset()"
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)
