"""The adapters, held to Gymnasium's and PettingZoo's own checks."""

import pickle

import gymnasium
import numpy as np
import pytest
import tianyuan.gymnasium
import tianyuan.pettingzoo
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, render_test, seed_test

from nets import blank

NAME = "tianyuan/Go-v0"


@pytest.mark.filterwarnings("error::UserWarning", "error::DeprecationWarning")
@pytest.mark.parametrize(
    "settings",
    [{}, {"opponent": None, "dtype": "float32"}, {"opponent": "built-in@2", "planes": "trainer"}],
)
def test_gymnasiums_checker_passes(settings):
    check_env(gymnasium.make(NAME, size=5, **settings).unwrapped)


@pytest.mark.parametrize("opponent", ["random", blank])
def test_a_single_agent_keeps_its_side_and_is_rewarded_for_that_sides_wins(opponent):
    env = gymnasium.make(NAME, size=3, komi=0.5, max_moves=9, opponent=opponent, color="random")
    env.action_space.seed(0)
    endings = set()
    for seed in range(150):
        side, is_over = env.reset(seed=seed)[1]["to_move"], False
        while not is_over:
            game = env.unwrapped.batch.game(0)
            assert game.to_move == ["black", "white"][side]
            assert np.array_equal(env.unwrapped.action_masks(), game.legal_mask())
            _, reward, is_over, is_cut, info = env.step(env.action_space.sample())
        lead = np.subtract(*env.unwrapped.batch.game(0).count(dead=[]).area) - 0.5
        assert (reward, info["black_lead"]) == (np.sign(lead) * (1 - 2 * int(side)), lead)
        endings.add((side, reward, is_cut))
    assert len(endings) == 8


def pass_at_once(_, legal):
    return np.ones(legal.shape) * 100 * (np.arange(10) == 9), np.zeros(len(legal))


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "settings", [{"opponent": None}, {"opponent": pass_at_once, "color": "white"}]
)
def test_the_vector_env_does_what_gymnasiums_own_makes_of_single_games(mode, settings):
    settings = settings | {"size": 3, "komi": 0.5, "max_moves": 8}
    ours = gymnasium.make_vec(NAME, 4, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(NAME, 4, "sync", {"autoreset_mode": mode}, **settings)
    assert isinstance(ours, tianyuan.gymnasium.GoVectorEnv)
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert data_equivalence(ours.reset(seed=1), theirs.reset(seed=1))
    ours.action_space.seed(1)
    endings = np.zeros(2, int)
    for _ in range(300):
        actions = ours.action_space.sample()
        (*got, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        assert all(np.array_equal(a, b) for a, b in zip(got, expected, strict=True))
        assert data_equivalence(info, their_info)
        endings += np.sum(got[2:], axis=1)
        if mode == AutoresetMode.DISABLED and (ended := got[2] | got[3]).any():
            firsts = [env.reset(options={"reset_mask": ended})[0] for env in (ours, theirs)]
            assert np.array_equal(*firsts)
    assert endings.all()


def test_a_model_beats_a_random_agent_and_is_pickled_with_its_games():
    envs, rewards = gymnasium.make_vec(NAME, 4, size=7, opponent="built-in", color="random"), []
    envs.reset(seed=0)
    envs.action_space.seed(0)
    twin = pickle.loads(pickle.dumps(envs))
    while len(rewards) < 12:
        actions = envs.action_space.sample()
        planes, reward, ended, *_ = envs.step(actions)
        assert np.array_equal(twin.step(actions)[0], planes)
        rewards += reward[ended].tolist()
    assert np.mean(rewards) < -0.6


def test_gymnasiums_own_spaces_take_the_mask():
    envs = gymnasium.make_vec(NAME, 2, "sync", size=2)
    _, info = envs.reset(seed=0)
    for _ in range(50):
        actions = envs.action_space.sample(tuple(info["action_mask"]))
        assert info["action_mask"][[0, 1], actions].all()
        *_, info = envs.step(actions)


def test_gymnasiums_wrappers_take_the_vector_env():
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(
        gymnasium.make_vec(NAME, 2, size=3, opponent=None)
    )
    envs.reset()
    envs.step(np.array([9, 4]))
    episode = envs.step(np.array([9, 9]))[4]["episode"]
    assert (episode["r"][0], episode["l"][0]) == (1, 2)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_checks_pass():
    def make(**settings):
        return tianyuan.pettingzoo.env(size=5, **settings)

    api_test(make(), num_cycles=300)
    seed_test(make, num_cycles=100)
    render_test(make)


def test_each_pettingzoo_agent_gets_its_own_reward():
    env, actions, rewards = tianyuan.pettingzoo.env(size=3, komi=0.5), iter([4, 9, 9]), {}
    env.reset()
    for agent in env.agent_iter():
        _, rewards[agent], terminated, _, _ = env.last()
        env.step(None if terminated else next(actions))
    assert rewards == {"black_0": 1, "white_0": -1}
