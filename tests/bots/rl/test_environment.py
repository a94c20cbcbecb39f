"""The PettingZoo environment, and the observations and actions."""

import copy
import pickle
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from pettingzoo.test.state_test import test_state as check_state

from grabuge_bots import Request, play_game, rl
from grabuge_protocol import RANKS, Game, GrabugeError, Rules
from tests.protocol.positions import at

every_table = pytest.mark.parametrize("players", [2, 4, 6, 8])


def first_action(seen):
    return seen["action_mask"].argmax()


def play_out(env, policy):
    """Each agent's reward and info at the end."""
    endings = {}
    for agent in env.agent_iter():
        seen, reward, over, cut_short, info = env.last()
        assert not cut_short
        assert over or reward == 0
        endings[agent] = reward, info
        env.step(None if over else policy(seen))
    return [endings[agent] for agent in env.possible_agents]


# PettingZoo warns of any dictionary observation but those of its own card games.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@every_table
def test_pettingzoos_own_tests_pass(players):
    rules = Rules(players, turn_limit=20)
    api_test(rl.env(rules), num_cycles=200)
    seed_test(lambda: rl.env(rules), num_cycles=100)
    check_state(rl.env(rules), num_cycles=20)


@every_table
def test_the_mask_is_the_legal_moves_and_only_the_mover_has_any(players):
    env, rng = rl.env(Rules(players, turn_limit=30)), Random(1)
    env.reset(seed=players)

    def policy(seen):
        game, actions = env.game, np.flatnonzero(seen["action_mask"])
        assert env.observation_space(env.agent_selection).contains(seen)
        assert sorted(rl.move_for(game.view(), a) for a in actions) == sorted(game.legal_moves())
        assert sorted(rl.action_for(game.view(), m) for m in game.legal_moves()) == list(actions)
        assert not env.observe(f"seat_{(game.seat + 1) % players}")["action_mask"].any()
        return rng.choice([actions[0], rng.choice(actions)])

    assert play_out(env, policy)[0][1] == {"reason": "limit"}


@every_table
def test_partners_share_a_reward_and_a_policy_bot_plays_the_same_game(players):
    env, seen_in_training, seen_as_a_bot = rl.env(Rules(players, magazine=5)), [], []

    def noting(notes):
        return lambda seen: notes.append(seen["observation"].tobytes()) or first_action(seen)

    env.reset(seed=3)
    rewards = [reward for reward, _ in play_out(env, noting(seen_in_training))]
    result = play_game([rl.policy_bot(noting(seen_as_a_bot))] * 2, env.game.rules, 3)
    assert result == env.game.result
    assert rewards == [1 if seat % 2 == result.winner else -1 for seat in range(players)]
    assert seen_as_a_bot == seen_in_training


def test_a_draw_rewards_nobody():
    env = rl.env(Rules(2, turn_limit=1))
    env.reset(seed=1)
    endings = play_out(env, lambda seen: np.flatnonzero(seen["action_mask"])[-1])
    assert endings == [(0, {"reason": "limit"})] * 2


def test_an_illegal_action_loses_and_says_why():
    env = rl.env(Rules(2))
    env.reset(seed=1)
    mover = env.game.seat
    endings = play_out(env, lambda seen: np.array(82))
    assert endings[1 - mover] == (1, {"reason": "illegal"})
    assert endings[mover][0] == -1
    assert "must discard one first" in endings[mover][1]["cause"]


def test_a_seed_deals_the_referees_cards_and_fixes_later_resets():
    def stocks():
        env, found = rl.env(), []
        for seed in (np.int64(5), None, None):
            env.reset(seed=seed)
            found.append(env.game.stock)
        return found

    assert stocks() == stocks()
    assert len(set(stocks())) == 3
    assert stocks()[0] == Game(Rules(), 5).stock


@pytest.mark.parametrize("used", [False, True])
def test_copies_of_an_unseeded_environment_deal_other_games(used):
    original = rl.env()
    if used:
        original.reset()
    copies = [original, copy.deepcopy(original), pickle.loads(pickle.dumps(original))]
    for env in copies:
        env.reset()
    assert len({env.game.stock for env in copies}) == 3


def test_the_layout_is_the_one_on_the_page():
    request = Request.from_position(
        "position seat 3 turn 7 phase play hand 33K centre 22 magazines 8:10,3:20"
        " tables -/-/-/-,-/A5A3/-/-,-/-/-/-,-/-/-/- hands 5,0,4,3 stock 50 idle 1"
    )
    seen = rl.observe(request.view, request.legal)
    vector, pile = seen["observation"], 60 + 2 * 209 + 1 + 52
    assert vector.shape == (60 + 4 * 209,)
    assert {place: vector[place] for place in np.flatnonzero(vector)} == pytest.approx(
        {2: 2, 12: 1, 14: 2, 28: 1, 46: 1, 53: 1, 55: 1, 56: 0.5, 57: 0.5, 58: 0.007, 59: 1}
        | {60: 3, 60 + 209: 5, 60 + 3 * 209: 4}
        | {pile: 2, pile + 2: 1, pile + 4: 1, pile + 13 + 2: 1, pile + 26: 1, pile + 39 + 4: 1}
    )
    assert list(np.flatnonzero(seen["action_mask"])) == [0, 3, 19, *range(38, 42), *range(78, 82)]
    assert [rl.move_for(request.view, action) for action in (83, 96)] == ["pA", "decline"]


def test_the_state_is_the_movers_observation_and_then_the_hidden_cards():
    env = rl.env(Rules(2))
    env.reset(options={"game": at("seat 1 hand 33K magazines 8:2,3:12", players=2, stock="A2")})
    seen, state = env.last()[0]["observation"], env.state()
    assert env.state_space.contains(state)
    assert list(state[: len(seen) + 2]) == [*seen, 0, 1]
    groups = state[len(seen) + 2 :].reshape(-1, 13).astype(int)
    assert ["".join(map(str.__mul__, RANKS, group)) for group in groups.tolist()] == [
        *("33K", "99999"),
        *("3" + "J" * 11, "3", *"J" * 9),
        *("8J", "8", "J", *[""] * 8),
        *("A2", "A", "2", *[""] * 8),
    ]


def test_a_game_starts_from_a_copy_of_a_chosen_one():
    env, game = rl.env(), at("seat 3 hand 7 centre 7 magazines 8:10,8:1")
    env.reset(options={"game": game})
    assert env.agent_selection == "seat_3"
    assert [reward for reward, _ in play_out(env, first_action)] == [-1, 1, -1, 1]
    assert not game.result
    for start, said in [(env.game, "is over"), (Game(Rules(2), 1), "2 seats"), ("x", "a Game")]:
        with pytest.raises(GrabugeError, match=said):
            env.reset(options={"game": start})


def test_use_before_reset_and_after_the_end_names_the_cause():
    env = rl.env(Rules(2, turn_limit=1))
    assert not hasattr(env, "agents")
    for use in (env.last, env.state, env.render, lambda: list(env.agent_iter())):
        with pytest.raises(GrabugeError, match=r"call reset\(\) before"):
            use()
    env.reset(seed=1)
    with pytest.raises(GrabugeError, match="the agents are seat_0, seat_1, not 0"):
        env.observe(0)
    env.step(96)
    with pytest.raises(GrabugeError, match="step each agent with None"):
        env.step(0)
    play_out(env, first_action)
    for use in (env.last, lambda: env.step(None)):
        with pytest.raises(GrabugeError, match="every agent has left"):
            use()


@pytest.mark.parametrize("move", ["t1a", "t7a", "t4a", "h7 m", "", 3, ["m"]])
def test_what_a_seat_can_never_do_has_no_action(move):
    with pytest.raises(GrabugeError, match=r"no partner|not one move"):
        rl.action_for(Game(Rules(), 1).view(0), move)


def test_the_table_renders_as_a_position_line(capsys):
    env = rl.env(render_mode="ansi")
    env.reset(seed=1)
    assert env.render().startswith("position seat 1 turn 1 ")
    env = rl.env(render_mode="human")
    env.reset(seed=1)
    env.step(first_action(env.last()[0]))
    assert capsys.readouterr().out.startswith("position seat 1 turn 1 ")


def test_misuse_names_the_cause():
    with pytest.raises(GrabugeError, match="players must be"):
        rl.env(Rules(3))
    with pytest.raises(GrabugeError, match="must be a Rules"):
        rl.env(2)
    with pytest.raises(GrabugeError, match="render_mode must be"):
        rl.env(render_mode="rgb_array")
    env = rl.env()
    with pytest.raises(GrabugeError, match="call reset"):
        env.step(0)
    env.reset(seed=1)
    for action in (-1, 97, None, 1.5, "m", [0, 1]):
        with pytest.raises(GrabugeError, match="from 0 to 96"):
            env.step(action)


def test_without_pettingzoo_the_error_names_the_extra():
    script = "import sys; sys.modules['pettingzoo'] = None; from grabuge_bots import rl; rl.env()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "GrabugeError: the learning environment needs PettingZoo" in done.stderr
    assert "[rl]" in done.stderr
